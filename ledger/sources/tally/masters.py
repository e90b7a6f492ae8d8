"""Reads Tally's groups, voucher types and ledgers: who the parties are, and what Tally says that each owes."""

from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element, SubElement

from ledger.importing.findings import Findings
from ledger.importing.tally.markup import text_of
from ledger.importing.tally.masters import Masters, built_in, name_of, profile_in
from ledger.importing.tally.vouchers import (
    UnreadableError,
    Voucher,
    VoucherReader,
    digest,
    figure_of,
    is_yes,
)
from ledger.sources.connections.protocol import Entry, Person, Profile, SyncError
from ledger.sources.tally.answers import EMPTY
from ledger.sources.tally.facts import MONEY, LedgerFacts, entry_of

TypeRow = tuple[str, str, str]  # A voucher type's name, reserved name and parent.


@dataclass(slots=True)
class Chart:
    types: list[TypeRow]
    money: list[str] = field(default_factory=list)  # The digests of the names of cash and the banks.
    profiles: list[Profile] = field(default_factory=list)
    ledgers: list[Entry] = field(default_factory=list)  # Those of parties.
    listed: set[str] = field(default_factory=set)  # The GUID of every ledger.


def name_digest(name: str) -> str:
    """Return what stands for a ledger's name. Two ledgers may differ only in their spaces, so those count."""
    return digest(name.strip().casefold())


def masters_of(types: list[TypeRow]) -> Masters:
    root = Element("COLLECTION")
    for name, reserved, parent in types:
        SubElement(SubElement(root, "VOUCHERTYPE", NAME=name, RESERVEDNAME=reserved), "PARENT").text = parent
    return Masters(root)


def read_chart(groups: Element, types: Element, ledgers: Element, *, start: date, currency: str) -> Chart:
    if not (len(groups) and len(types) and len(ledgers)):  # Every company has some of each.
        raise SyncError(EMPTY)
    chart = Chart([(name_of(each), each.get("RESERVEDNAME", ""), text_of(each, "PARENT")) for each in types])
    masters = Masters(groups)
    for ledger in ledgers.findall("LEDGER"):
        role = built_in(text_of(ledger, "PARENT"), masters.groups, "groups")
        name, is_debtor = name_digest(ledger.get("NAME") or name_of(ledger)), role == "customer"
        chart.listed.add(guid := text_of(ledger, "GUID") or name)
        if role == MONEY:
            chart.money.append(name)
        elif role in ("customer", "supplier") or (not role and is_yes(ledger, "ISBILLWISEON")):
            facts = LedgerFacts(
                name=name, is_debtor=is_debtor, currency=currency, openings=_openings(ledger, guid, start)
            )
            chart.ledgers.append(entry_of(guid, (guid,), facts))
            chart.profiles.append(_profile(ledger, guid, currency, is_debtor=is_debtor))
    chart.profiles.sort(key=lambda profile: profile.is_vendor)
    return chart


def _profile(ledger: Element, guid: str, currency: str, *, is_debtor: bool) -> Profile:
    terms = profile_in(ledger)
    phone, email = text_of(ledger, "LEDGERMOBILE") or text_of(ledger, "LEDGERPHONE"), text_of(ledger, "EMAIL")
    person = Person(id="main", name=text_of(ledger, "LEDGERCONTACT"), phone=phone, email=email)
    return Profile(
        id=guid,
        name=name_of(ledger),
        is_vendor=not is_debtor,
        credit_days=terms.credit_days if is_debtor else None,
        credit_limit=terms.credit_limit if is_debtor else None,
        people=(person,) if phone or email else (),
        balance=_balance(ledger, currency) if is_debtor else None,
    )


def _balance(ledger: Element, currency: str) -> dict[str, Decimal]:
    """Return the closing balance. A blank one vouches for no debt, so a customer who owes anything is reviewed."""
    try:
        closing = figure_of(ledger, "CLOSINGBALANCE")
    except UnreadableError:
        return {}
    return {closing.currency: closing.foreign} if closing.foreign else {currency: closing.home}


def _openings(ledger: Element, guid: str, start: date) -> list[Voucher]:
    """Return the bills from before the books began, and one more for what they leave of the opening balance."""
    try:
        bills = list(VoucherReader(masters_of([]), Findings("Tally")).opening_bills(ledger, start))
    except UnreadableError:
        return []  # The tie-out shows what is missing.
    return [
        replace(bill, line=0, id=digest(bill.number), postings=[replace(bill.postings[0], ledger=guid, key=guid)])
        for bill in bills
    ]
