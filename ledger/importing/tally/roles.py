"""Decides which ledgers are customers. Masters say so, and without them the vouchers must show it."""

from dataclasses import dataclass

from ledger.importing.errors import quote
from ledger.importing.findings import Findings
from ledger.importing.options import Options
from ledger.importing.tally.masters import Masters
from ledger.importing.tally.strangers import customers_among
from ledger.importing.tally.vouchers import Posting, Voucher
from ledger.names import name_key


@dataclass(frozen=True, slots=True)
class Roles:
    """Sets of ledgers, by `name_key`. One may be both a customer and a supplier."""

    customers: set[str]
    suppliers: set[str]
    money: set[str]


def find_roles(vouchers: list[Voucher], masters: Masters, findings: Findings, options: Options) -> Roles:
    """Sort the ledgers into customers, suppliers and money.

    It also gives a type to each voucher whose type's name says nothing.
    """
    known = options.known_bills()
    stated = {key: masters.role(key) for key in masters.ledgers}
    money = money_ledgers(vouchers, stated)
    for voucher in vouchers:
        if not voucher.type:
            voucher.type = type_by_shape(voucher, money)
            reading = voucher.type.replace("_", " ")
            warning = f"the voucher type {quote(voucher.type_name)} is not known, and was read as a {reading}."
            findings.warn(f"{warning} Export the masters too, to be sure.", voucher.line)

    def parties(types: tuple[str, ...], *, debited: bool, billed_only: bool = False) -> set[str]:
        return {
            posting.key
            for voucher in vouchers
            if voucher.type in types
            for posting in voucher.postings
            if (posting.figure.home > 0) == debited and (posting.shares or (posting.is_party and not billed_only))
            if posting.key not in money and stated.get(posting.key) != "other"
        }

    sold_to = parties(("sale",), debited=True) | {key for key, role in stated.items() if role == "customer"}
    suppliers = parties(("purchase",), debited=False) | {key for key, role in stated.items() if role == "supplier"}
    paying = parties(("receipt",), debited=False, billed_only=True) | parties(("credit_note",), debited=False)
    paying |= {key for key, _ in known if not stated.get(key)} - money
    suppliers |= (bills_paid(vouchers, known) - sold_to) & paying
    customers = sold_to | (paying - suppliers)
    placed = customers | suppliers | money | {key for key, role in stated.items() if role}
    doubtful = {
        posting.key: posting.ledger
        for voucher in vouchers
        for posting in voucher.postings
        if posting.key not in placed and may_be_a_customers(voucher, posting)
    }
    why = "The file has entries that count only for a customer, and does not show who is one."
    roles = options.known_roles(doubtful.keys()) if doubtful and options.known_roles else None
    confirmed = customers_among(doubtful, why, findings, roles) or set()
    return Roles(customers | confirmed, suppliers | (confirmed & bills_paid(vouchers, known)), money)


def may_be_a_customers(voucher: Voucher, posting: Posting) -> bool:
    if voucher.type == "receipt":
        return posting.figure.home < 0 and not posting.nature
    return voucher.type in ("journal", "debit_note") and bool(posting.shares)


def bills_paid(vouchers: list[Voucher], known: set[tuple[str, str]]) -> set[str]:
    """Return the ledgers that the firm paid against a bill, unless that only returned their own payment."""

    def bills(*types: str) -> set[tuple[str, str]]:
        postings = (posting for voucher in vouchers if voucher.type in types for posting in voucher.postings)
        return {(posting.key, name_key(share.name)) for posting in postings for share in posting.shares if share.name}

    return {ledger for ledger, _ in bills("payment") - bills("receipt", "credit_note") - known}


def money_ledgers(vouchers: list[Voucher], stated: dict[str, str]) -> set[str]:
    """Return the ledgers of cash and banks, which take what is received, give what is paid, and never have bills."""
    billed = {posting.key for voucher in vouchers for posting in voucher.postings if posting.shares}
    money = {key for key, role in stated.items() if role == "money"}
    for voucher in vouchers:
        for posting in voucher.postings:
            if posting.key not in billed and not stated.get(posting.key) and holds_money(voucher, posting):
                money.add(posting.key)
    return money


def holds_money(voucher: Voucher, posting: Posting) -> bool:
    if posting.nature:
        return posting.nature == "money"
    debited = posting.figure.home > 0
    return voucher.type == "contra" or voucher.type == ("receipt" if debited else "payment")


def type_by_shape(voucher: Voucher, money: set[str]) -> str:
    billed = [posting for posting in voucher.postings if posting.shares]
    if banked := [posting for posting in voucher.postings if posting.key in money]:
        return "receipt" if banked[0].figure.home > 0 else "payment"
    if billed and any(share.name and not share.is_against for share in billed[0].shares):
        return "sale" if billed[0].figure.home > 0 else "purchase"
    return "journal"
