"""Reads each voucher into typed values, without yet deciding whose debts they move."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar
from xml.etree.ElementTree import Element

from ledger.importing.errors import BadValueError, quote
from ledger.importing.findings import Findings
from ledger.importing.limits import MAX_NAME_LENGTH, MAX_NUMBER_LENGTH
from ledger.importing.rows.entries import limited_text
from ledger.importing.tables.table import cell_text
from ledger.importing.tally.figures import Figure, due_after, parse_day, parse_figure
from ledger.importing.tally.markup import line_of, text_of
from ledger.importing.tally.masters import Masters, name_of
from ledger.importing.values.statuses import key_of
from ledger.importing.words import word_file, word_key
from ledger.names import name_key

Value = TypeVar("Value")

AGAINST = "agstref"
OPENING = "opening"
# Leaves room in an external id for what tells a voucher's records apart.
MAX_ID_LENGTH = 70
MAX_FIGURE = Decimal(10**12)
TYPE_CHOICES = {
    "sale": "A sale, which the customer owes",
    "receipt": "Money received",
    "none": "Nothing that changes what is owed",
}


class UnreadableError(Exception):
    """A voucher or a ledger cannot be read. Its message names the tag, its value and the cause."""


@dataclass(frozen=True, slots=True)
class Share:
    """The part of an entry that goes to one bill. On account, it has no name."""

    name: str
    is_against: bool  # It refers to a bill that was already there.
    figure: Figure
    issue_date: date
    due_date: date | None = None


@dataclass(slots=True)
class Posting:
    """One ledger's entry in a voucher."""

    ledger: str
    key: str
    is_party: bool
    figure: Figure
    shares: list[Share]
    nature: str = ""  # A key of `ledger_patterns` in tally.toml, or empty.


@dataclass(slots=True)
class Voucher:
    line: int
    id: str
    type_name: str
    type: str  # A key of `voucher_types` in tally.toml, OPENING, or empty if it is not known.
    number: str
    date: date
    postings: list[Posting]
    reference: str = ""


def first_match(name: str, section: str) -> str:
    patterns: dict[str, str] = word_file("tally")[section]
    return next((meaning for meaning, pattern in patterns.items() if re.search(pattern, name, re.IGNORECASE)), "")


@lru_cache(maxsize=1024)
def guess_type(name: str) -> str:
    return first_match(name, "type_patterns")


@lru_cache(maxsize=1024)
def guess_ledger(name: str) -> str:
    return first_match(name, "ledger_patterns")


def value_of(element: Element, tag: str, parser: Callable[[str], Value]) -> Value:
    text = text_of(element, tag)
    try:
        return parser(text)
    except BadValueError as cause:
        raise UnreadableError(f"{tag}: {quote(text)} {cause}") from None


def figure_of(element: Element, tag: str) -> Figure:
    figure = value_of(element, tag, parse_figure)
    if max(abs(figure.home), abs(figure.foreign or figure.home)) >= MAX_FIGURE:
        raise UnreadableError(f"{tag}: {quote(text_of(element, tag))} is too large to be an amount of money")
    return figure


def short_name(text: str) -> str:
    return limited_text(text, MAX_NUMBER_LENGTH)


def is_yes(element: Element, tag: str) -> bool:
    return text_of(element, tag).casefold() == "yes"


def is_withdrawn(voucher: Element) -> bool:
    is_marked = any(is_yes(voucher, tag) for tag in ("ISCANCELLED", "ISOPTIONAL", "ISDELETED"))
    return is_marked or voucher.get("ACTION", "").casefold() in ("cancel", "delete")


class VoucherReader:
    def __init__(self, masters: Masters, findings: Findings) -> None:
        self.masters, self.findings = masters, findings
        self.voided_ids: list[str] = []
        self.types: set[str] = set()  # Of every voucher, even one that is cancelled or concerns no customer.
        self._seen: Counter[str] = Counter()

    def vouchers(self, root: Element) -> Iterator[Voucher]:
        for element in filter(len, root.iter("VOUCHER")):
            try:
                if voucher := self.voucher(element):
                    yield voucher
            except UnreadableError as cause:
                self.findings.refuse(line_of(element), f"The voucher at line {line_of(element)}, {cause}.")

    def openings(self, parties: set[str], day: date | None) -> Iterator[Voucher]:
        """Yield a voucher for each bill from before the books began, which Tally keeps on the party's ledger."""
        for key, master in self.masters.ledgers.items():
            try:
                if key in parties:
                    yield from self.opening_bills(master, day)
            except UnreadableError as cause:
                self.findings.refuse(line_of(master), f"The ledger at line {line_of(master)}, {cause}.")

    def opening_bills(self, master: Element, day: date | None) -> Iterator[Voucher]:
        """Yield a ledger's opening bills, and one more, dated `day`, for what they leave of its opening balance."""
        line = line_of(master)
        ledger = name_of(master)[:MAX_NAME_LENGTH]
        opening = figure_of(master, "OPENINGBALANCE")
        rest = opening.home
        for bill in master.findall("BILLALLOCATIONS.LIST"):
            figure = figure_of(bill, "OPENINGBALANCE" if text_of(bill, "OPENINGBALANCE") else "AMOUNT")
            if figure.home:
                share = self.share(bill, line, figure, value_of(bill, "BILLDATE", parse_day))
                posting = Posting(ledger, name_key(ledger), True, figure, [share])
                identity = self.distinct(digest(OPENING, posting.key, share.name))
                yield Voucher(line, identity, "Opening", OPENING, share.name, share.issue_date, [posting])
                rest -= figure.home
        if not (rest and text_of(master, "OPENINGBALANCE")):
            return
        if day is None:
            self.findings.warn("its opening balance is in no bill. It loads only in a file that has vouchers.", line)
            return
        posting = Posting(ledger, name_key(ledger), True, opening if rest == opening.home else Figure(rest), [])
        yield Voucher(line, digest(OPENING, posting.key, ""), "Opening", OPENING, "Opening balance", day, [posting])

    def voucher(self, element: Element) -> Voucher | None:
        line, guid = line_of(element), text_of(element, "GUID") or cell_text(element.get("REMOTEID", ""))
        guid = guid if len(guid) <= MAX_ID_LENGTH else digest(guid)
        type_name = text_of(element, "VOUCHERTYPENAME") or cell_text(element.get("VCHTYPE", ""))
        base = self.masters.base_type(type_name) or self.guessed_type(element, type_name)
        self.types.add(base)
        if is_withdrawn(element):
            self.voided_ids += [guid] if guid else []
            return None
        if base == "none":
            if not self.masters.base_type(type_name):
                self.findings.warn(
                    f"left out, because {quote(type_name)} sounds like neither a sale nor a receipt.", line
                )
            return None
        if guid and self.distinct(guid) != guid:
            self.findings.warn("an earlier voucher has the same GUID, so it is counted once.", line)
            return None
        day, number = value_of(element, "DATE", parse_day), value_of(element, "VOUCHERNUMBER", short_name)
        identity = guid or self.distinct(digest(type_name, number, day.isoformat()))
        reference = text_of(element, ".//INSTRUMENTNUMBER") or text_of(element, "REFERENCE")
        postings = self.postings(element, line, day)
        return Voucher(line, identity, type_name, base, number, day, postings, reference[:MAX_NUMBER_LENGTH])

    def guessed_type(self, element: Element, type_name: str) -> str:
        """Guess a voucher's type from its name. Ask if it sounds like an order or a note, and yet moves a bill."""
        guess = guess_type(type_name)
        if guess != "none" or first_match(type_name, "sure_type_patterns"):
            return guess
        if is_withdrawn(element) or not any(map(bills_of, element)):
            return guess
        question = f"The voucher at line {line_of(element)} has bills. What is a {quote(type_name)}?"
        return self.findings.ask(key_of("voucher", type_name), question, TYPE_CHOICES) or guess

    def distinct(self, identity: str) -> str:
        self._seen[identity] += 1
        return identity if self._seen[identity] == 1 else f"{identity}~{self._seen[identity]}"

    def postings(self, element: Element, line: int, day: date) -> list[Posting]:
        """Return the voucher's entries.

        Where a voucher has both kinds of list, they are two views of the same entries.
        """
        views = (
            [entry for entry in element.findall(tag) if text_of(entry, "LEDGERNAME")]
            for tag in ("ALLLEDGERENTRIES.LIST", "LEDGERENTRIES.LIST")
        )
        entries = max(views, key=lambda view: (any(map(bills_of, view)), len(view)))
        figures = [figure_of(entry, "AMOUNT") for entry in entries]
        backwards = are_backwards(entries, figures)
        if backwards:
            self.findings.warn("every amount is signed against its debit or credit mark. The marks were used.", line)
        party = name_key(text_of(element, "PARTYLEDGERNAME"))
        postings = []
        for entry, figure in zip(entries, figures, strict=True):
            ledger = value_of(entry, "LEDGERNAME", lambda text: limited_text(text, MAX_NAME_LENGTH))
            parts = [(bill, figure_of(bill, "AMOUNT")) for bill in bills_of(entry)]
            shares = [self.share(bill, line, part.opposite() if backwards else part, day) for bill, part in parts]
            key = name_key(ledger)
            is_party = key == party or is_yes(entry, "ISPARTYLEDGER")
            signed = figure.opposite() if backwards else figure
            postings.append(Posting(ledger, key, is_party, signed, shares, guess_ledger(ledger)))
        return postings

    def share(self, bill: Element, line: int, figure: Figure, day: date) -> Share:
        kind = word_key(text_of(bill, "BILLTYPE"))
        name = "" if kind == "onaccount" else value_of(bill, "NAME", short_name)
        # The period's JD attribute is the bill's date, and not the due date.
        period = bill.find("BILLCREDITPERIOD")
        length = "" if period is None else cell_text(period.text or "") or cell_text(period.get("P", ""))
        try:
            due_date = due_after(length, day)
        except BadValueError:
            self.findings.warn("a credit period could not be read, so credit terms will supply the due date.", line)
            due_date = None
        return Share(name, kind == AGAINST and bool(name), figure, day, due_date)


def bills_of(entry: Element) -> list[Element]:
    return [bill for bill in entry.findall("BILLALLOCATIONS.LIST") if text_of(bill, "AMOUNT")]


def are_backwards(entries: list[Element], figures: list[Figure]) -> bool:
    """Say whether every amount is signed against its debit or credit mark.

    One entry against its mark is a discount or a rounding. When all are, a program fed them in wrongly.
    """
    marks = [text_of(entry, "ISDEEMEDPOSITIVE").casefold() for entry in entries]
    against = [
        mark == ("no" if figure.home > 0 else "yes") for mark, figure in zip(marks, figures, strict=True) if figure.home
    ]
    return len(against) > 1 and all(against)


def digest(*parts: str) -> str:
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=12).hexdigest()
