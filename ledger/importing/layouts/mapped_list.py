"""A list with headings that we do not know, read as a person has mapped them."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from ledger.importing.errors import Outline, quote
from ledger.importing.header import (
    INVOICES,
    MAX_HEADING_LENGTH,
    MAX_TITLE_ROWS,
    Column,
    Header,
    content_of,
    read_header,
)
from ledger.importing.layouts.base import REQUIRED, Layout
from ledger.importing.options import MAPPABLE_FIELDS, check_mapping
from ledger.importing.table import Cell, Table, cell_text
from ledger.importing.words import word_key
from ledger.names import name_key
from tenants.errors import MunshiError

SAMPLE_ROWS = 5


class MappedList(Layout):
    name = "mapped_list"
    title = "List of invoices, with your columns"

    def __init__(self, mappings: Mapping[str, Mapping[str, str]]) -> None:
        self.mappings = mappings

    def fit(self, table: Table) -> int:
        header = likely_header(table) if self.mappings else None
        return len(header.headings) if header and self.recognises(table, header) else 0

    def recognises(self, table: Table, header: Header) -> bool:
        return signature_of(header) in self.mappings

    def header(self, table: Table) -> Header:
        header = likely_header(table)
        mapping = self.mappings[signature_of(header)]
        check_mapping(mapping)
        places = {name_key(heading): index for index, heading in enumerate(header.headings)}
        signs = {column.index: column.currency_sign for column in header.columns.values()}
        columns = {}
        for field, heading in mapping.items():
            if (index := places.get(name_key(heading))) is not None:
                columns[field] = Column(index, header.headings[index], signs.get(index, ""))
            elif heading:
                raise MunshiError(f"The file has no column headed {quote(heading)}.")
        return replace(header, columns=columns)


def likely_header(table: Table) -> Header:
    """The first row with the most cells that are words. Its headings are made distinct."""
    rows = table.rows[:MAX_TITLE_ROWS]
    if not rows:
        return Header(0, [], {}, INVOICES)
    header = read_header(table, max(range(len(rows)), key=lambda index: count_words(rows[index])), INVOICES)
    seen: Counter[str] = Counter()
    headings = []
    for position, heading in enumerate(header.headings, 1):
        seen[name_key(heading)] += 1
        headings.append(
            heading if heading and seen[name_key(heading)] == 1 else f"{heading} (column {position})".strip()
        )
    while headings and not header.headings[len(headings) - 1]:
        headings.pop()
    return replace(header, headings=headings)


def count_words(cells: list[Cell]) -> int:
    texts = (cell_text(cell)[:MAX_HEADING_LENGTH] for cell in cells)
    return sum(bool(word_key(text)) and content_of(text) not in ("dates", "amounts") for text in texts)


def signature_of(header: Header) -> str:
    return hashlib.blake2b("\n".join(sorted(map(name_key, header.headings))).encode(), digest_size=16).hexdigest()


def outline_of(table: Table) -> Outline | None:
    """None if the table has too little in it to be a list of invoices."""
    header = likely_header(table)
    width = len(header.headings)
    filled = (cells for cells in islice(table.rows, header.index + 1, None) if sum(map(bool, cells)) > 2)
    rows = [
        [cell_text(cell)[:MAX_HEADING_LENGTH] for cell in [*cells, *[""] * width][:width]]
        for cells in islice(filled, SAMPLE_ROWS)
    ]
    if not rows or count_words(table.rows[header.index]) < len(REQUIRED):
        return None
    guesses = {field: header.headings[each.index] for field, each in header.columns.items() if field in MAPPABLE_FIELDS}
    return Outline(signature_of(header), header.headings, rows, guesses)
