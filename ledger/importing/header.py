"""Finds the row of headings in a table, and what each column holds."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, zip_longest
from weakref import WeakKeyDictionary

from ledger.importing.amounts import parse_amount
from ledger.importing.currencies import currencies_for
from ledger.importing.dates import parse_date
from ledger.importing.errors import BadValueError
from ledger.importing.table import Table, cell_text
from ledger.importing.words import meanings, word_file, word_key

# Company, address, report name and filters take ten rows or so.
MAX_TITLE_ROWS = 100
MAX_HEADING_LENGTH = 100
# Enough cells to tell dates from amounts.
SAMPLE_CELLS = 50
AMOUNT_FIELDS = ("amount", "balance", "paid")
DATE_FIELDS = ("issue_date", "due_date", "paid_date")

# "Amount (INR)", "Amount in Rs." and "amount_inr", then "INR amount".
WITH_CURRENCY = (
    re.compile(r"(?P<words>.+?)[ _]*[(\[ _](?:in[ _])?(?P<sign>[^ _()\[\]]+)[)\]]?", re.IGNORECASE),
    re.compile(r"(?P<words>.+?)(?:In)?(?P<sign>[A-Z][A-Za-z]{2}|[^\w\s])"),
    re.compile(r"(?P<sign>[^ _]+)[ _](?P<words>.+)"),
)
DATE_FORMAT = re.compile(r"(?P<words>.+?) ?[(\[][dmy]{1,4}(?:[-/. ][dmy]{1,4}){2}[)\]]", re.I)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """What one kind of list calls its columns. Each kind of document has a field called "number"."""

    noun: str
    word_file: str
    party_field: str
    date_fields: tuple[str, ...]  # The first is the document's own date.
    amount_fields: tuple[str, ...]


INVOICES = Vocabulary("invoice", "headings", "customer", DATE_FIELDS, AMOUNT_FIELDS)


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    heading: str
    currency_sign: str = ""


@dataclass(frozen=True, slots=True)
class Header:
    index: int
    headings: list[str]
    columns: dict[str, Column]  # By field.
    vocabulary: Vocabulary

    def names(self, *headings: str) -> bool:
        """Whether it has all of these headings."""
        return set(map(word_key, headings)) <= set(map(word_key, self.headings))

    def reading(self, wanted: Mapping[str, Sequence[str]]) -> "Header":
        """Each field is taken from the first of its headings that is here. A field with no headings is not read."""
        keys = [word_key(heading) for heading in self.headings]
        chosen = {}
        for field, headings in wanted.items():
            if key := next((key for key in map(word_key, headings) if key in keys), None):
                chosen[field] = Column(keys.index(key), self.headings[keys.index(key)])
        taken = {column.index for column in chosen.values()}
        kept = {field: column for field, column in self.columns.items() if wanted.get(field, True)}
        return replace(self, columns={field: each for field, each in kept.items() if each.index not in taken} | chosen)

    def fields_by_heading(self) -> dict[str, str]:
        return {column.heading: field for field, column in sorted(self.columns.items(), key=lambda pair: pair[1].index)}


# Every layout asks about the same table in turn.
HEADERS_FOUND: WeakKeyDictionary[Table, dict[Vocabulary, Header]] = WeakKeyDictionary()


@cache
def known_headings(vocabulary: Vocabulary) -> dict[str, tuple[str, int]]:
    """From the key of a heading to its field and its rank there. The lowest rank is read."""
    fields: dict[str, list[str]] = word_file(vocabulary.word_file)["fields"]
    return {word_key(word): (field, rank) for field, words in fields.items() for rank, word in enumerate(words)}


@cache
def content_headings(vocabulary: Vocabulary) -> dict[str, dict[str, str]]:
    return {word_key(word): fields for word, fields in word_file(vocabulary.word_file).get("by_content", {}).items()}


def find_header(table: Table, vocabulary: Vocabulary = INVOICES) -> Header:
    """The first of the rows near the top that name the most fields. It may name none."""
    found = HEADERS_FOUND.setdefault(table, {})
    if vocabulary not in found:
        rows = range(min(len(table.rows), MAX_TITLE_ROWS))
        headers = (read_header(table, index, vocabulary) for index in rows if any(table.rows[index]))
        found[vocabulary] = max(headers, key=lambda header: len(header.columns), default=Header(0, [], {}, vocabulary))
    return found[vocabulary]


def headings_at(table: Table, index: int) -> list[str]:
    """With the row below, when that only finishes them, as "Amount" does under "Pending"."""
    headings = [cell_text(cell)[:MAX_HEADING_LENGTH] for cell in table.rows[index]]
    below = next(filter(any, table.rows[index + 1 : index + 1 + MAX_TITLE_ROWS]), [])
    if sum(map(bool, headings)) > 2 and all(word_key(cell_text(cell)) in heading_endings() for cell in below):
        return [f"{top} {end}".strip() for top, end in zip_longest(headings, map(cell_text, below), fillvalue="")]
    return headings


@cache
def heading_endings() -> set[str]:
    return {"", *map(word_key, word_file("headings")["endings"])}


def read_header(table: Table, index: int, vocabulary: Vocabulary) -> Header:
    known, by_content = known_headings(vocabulary), content_headings(vocabulary)
    headings = headings_at(table, index)
    fits: list[tuple[int, int, str, str]] = []
    for position, heading in enumerate(headings):
        for words, sign in spellings(heading):
            key = word_key(words)
            field, rank = known.get(key, ("", len(known)))
            if key in by_content:
                field = by_content[key].get(content_under(table, index, position), "")
            if field and (not sign or field in vocabulary.amount_fields):
                fits.append((rank, position, field, sign))
                break
    columns: dict[str, Column] = {}
    for _, position, field, sign in sorted(fits):
        columns.setdefault(field, Column(position, headings[position], sign))
    return Header(index, headings, columns, vocabulary)


def spellings(heading: str) -> Iterator[tuple[str, str]]:
    """The heading's words and currency sign, in each way that it can be split."""
    for pattern in WITH_CURRENCY:
        if (parts := pattern.fullmatch(heading)) and currencies_for(parts["sign"]):
            yield parts["words"], parts["sign"]
    dated = DATE_FORMAT.fullmatch(heading)
    yield dated["words"] if dated else heading, ""


def content_under(table: Table, index: int, position: int) -> str:
    """Whether a column holds mostly "dates", "amounts" or "words"."""
    cells = (row[position] for row in islice(table.rows, index + 1, None) if position < len(row))
    sample = [cell_text(cell) for cell in islice((cell for cell in cells if cell not in ("", "-")), SAMPLE_CELLS)]
    if "1" in sample and set(sample) <= {"0", "1"}:
        return "words"
    kinds = Counter(map(content_of, sample))
    return max(("dates", "amounts", "words"), key=lambda kind: kinds[kind])


def content_of(text: str) -> str:
    for kind, parse in (("amounts", parse_amount), ("dates", parse_date)):
        with suppress(BadValueError):
            parse(text)
            return kind if word_key(text) else ""
    return "words" if word_key(text) in meanings("values", "statuses") else ""
