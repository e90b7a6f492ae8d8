"""Reads a page of Tally's vouchers into entries, with the reader that Day Book files go through."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element

from ledger.importing.errors import BadValueError
from ledger.importing.findings import Findings
from ledger.importing.tally.figures import due_after, parse_day
from ledger.importing.tally.markup import text_of
from ledger.importing.tally.masters import built_in
from ledger.importing.tally.roles import type_by_shape
from ledger.importing.tally.vouchers import VoucherReader, digest, figure_of, guess_ledger, value_of
from ledger.importing.words import word_key
from ledger.names import name_key
from ledger.sources.connections.protocol import Entry
from ledger.sources.tally.answers import count_in
from ledger.sources.tally.facts import MONEY, StockLine, VoucherFacts, entry_of
from ledger.sources.tally.masters import TypeRow, masters_of, name_digest

QUANTITY = re.compile(r"-?(?P<count>\d[\d,]{0,14}(?:\.\d{1,6})?) ?(?P<unit>[^\s=]*)")  # Such as "12.5 Kg = 1 Bag".
NOT_APPLICABLE = "notapplicable"
OTHER = "other"  # In place of a GUID, for sales, tax and every other ledger that is no party's.


class EntryReader:
    def __init__(self, types: list[TypeRow], parties: Mapping[str, str], money: Collection[str]) -> None:
        """`parties` has each party's GUID by the digest of its name."""
        self.masters, self.parties, self.money = masters_of(types), parties, money
        self.reader = VoucherReader(self.masters, Findings("Tally"))

    def entry(self, element: Element) -> Entry | None:
        """Return the voucher as an entry, or None if it is cancelled or optional, or concerns no party."""
        guid, vendor = text_of(element, "GUID"), self.parties.get(name_digest(element.findtext("PARTYLEDGERNAME", "")))
        natures = self._mask_ledgers(element)
        voucher = self.reader.voucher(element)
        if guid in self.reader.voided_ids:
            return None
        day = value_of(element, "DATE", parse_day)
        facts = VoucherFacts(
            altered=count_in(element, "ALTERID"),
            entered=count_in(element, "MASTERID"),
            date=day,
            number=text_of(element, "VOUCHERNUMBER"),
        )
        if voucher:
            postings = [replace(each, nature=natures.get(each.ledger, "")) for each in voucher.postings]
            base = voucher.type or type_by_shape(voucher, {MONEY})
            facts = replace(
                facts, reference=voucher.reference, type=base, type_name=voucher.type_name, postings=postings
            )
        movement = built_in(text_of(element, "VOUCHERTYPENAME"), self.masters.types, "stock_types")
        if vendor and movement and (stock := list(_stock(element, day))):
            facts = replace(facts, vendor=vendor, movement=movement, stock=stock)
        accounts = {facts.vendor, *(each.ledger for each in facts.postings if each.ledger not in natures)} - {""}
        return entry_of(guid, tuple(sorted(accounts)), facts) if accounts else None

    def _mask_ledgers(self, element: Element) -> dict[str, str]:
        """Put a party's GUID in place of its name, and the kind of any other ledger. Return the nature of each kind."""
        natures = {}
        for name in element.iter("LEDGERNAME"):
            known_as, nature = name_digest(name.text or ""), guess_ledger(name.text or "")
            if known_as in self.parties:
                name.text = self.parties[known_as]
            elif name.text:
                nature = MONEY if known_as in self.money else "" if nature == MONEY else nature
                name.text = nature or OTHER
                natures[name.text] = nature
        return natures


def _stock(voucher: Element, day: date) -> Iterator[StockLine]:
    for entry in voucher.findall("ALLINVENTORYENTRIES.LIST") or voucher.findall("INVENTORYENTRIES.LIST"):
        for batch in entry.findall("BATCHALLOCATIONS.LIST") or [entry]:
            counted = QUANTITY.match(text_of(batch, "ACTUALQTY") or text_of(batch, "BILLEDQTY"))
            item = text_of(entry, "STOCKITEMNAME")
            if item and counted and (quantity := _count(counted)):
                figure = figure_of(batch, "AMOUNT")
                yield StockLine(
                    item=item,
                    key=digest(name_key(item)),
                    quantity=quantity,
                    unit=counted["unit"],
                    order=_number(batch, "ORDERNO"),
                    tracking=_number(batch, "TRACKINGNUMBER"),
                    due_date=_due_date(batch, day),
                    amount=abs(figure.foreign or figure.home) or None,
                    currency=figure.currency,
                    closed=_count(QUANTITY.match(text_of(batch, "ORDERPRECLOSUREQTY"))),
                    closed_on=_closing_date(batch),
                )


def _count(counted: re.Match[str] | None) -> Decimal:
    return round(Decimal(counted["count"].replace(",", "")), 3) if counted else Decimal(0)


def _closing_date(batch: Element) -> date | None:
    try:
        return parse_day(text) if (text := text_of(batch, "ORDERPRECLOSUREDATE")) else None
    except BadValueError:
        return None


def _number(batch: Element, tag: str) -> str:
    number = text_of(batch, tag)
    return "" if word_key(number) == NOT_APPLICABLE else number


def _due_date(batch: Element, day: date) -> date | None:
    """Return the promised day. Where nobody has entered one, Tally gives the order's own date, which is no promise."""
    try:
        due_date = due_after(text_of(batch, "ORDERDUEDATE"), day)
    except BadValueError:
        return None
    return due_date if due_date and due_date > day else None
