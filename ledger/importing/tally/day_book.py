"""Turns the Day Book's vouchers into each customer's invoices, and the receipts and credits allocated to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element

from ledger.importing.errors import BadFile, BadValueError
from ledger.importing.findings import Findings
from ledger.importing.options import Options
from ledger.importing.records import Books, Coverage, CreditKind
from ledger.importing.tally.accounts import Account, Move
from ledger.importing.tally.figures import Figure, parse_day
from ledger.importing.tally.markup import text_of
from ledger.importing.tally.masters import Masters
from ledger.importing.tally.openings import count_openings, eve_of_the_year
from ledger.importing.tally.roles import Roles, find_roles
from ledger.importing.tally.vouchers import OPENING, Posting, Share, Voucher, VoucherReader
from ledger.importing.values.currencies import NO_CURRENCY
from ledger.money import to_minor
from ledger.names import name_key

BillKey = tuple[str, str]  # The ledger and the bill's name, each by `name_key`.
DEBIT = "debit"  # In the id of a bill that no sale opened.


def read_day_book(root: Element, findings: Findings, options: Options) -> Books:
    masters = Masters(root)
    reader = VoucherReader(masters, findings)
    vouchers = list(reader.vouchers(root))
    roles = find_roles(vouchers, masters, findings, options)
    openings = list(reader.openings(roles.customers, eve_of_the_year(vouchers)))
    if openings and not count_openings(openings, vouchers, findings, options):
        openings = []
    findings.raise_problems()
    if not options.currency:
        findings.warn(f"No currency is stated, so {NO_CURRENCY} stands for it. Give one with --currency.")
    vouchers.sort(key=lambda voucher: (voucher.date, voucher.type != "sale"))
    day_book = DayBook([*openings, *vouchers], roles, options.currency or NO_CURRENCY, findings)
    accounts = day_book.post()
    ids = Ids()
    receipts = sorted(
        (
            account.receipt(credit, ids.next(credit.voucher, credit.kind))
            for account in accounts
            for credit in account.credits
        ),
        key=lambda receipt: receipt.row,
    )
    books = Books(
        "tally_day_book",
        sorted(
            (
                account.invoice(bill, ids.next(bill.voucher, bill_kind(bill.voucher)))
                for account in accounts
                for bill in account.bills
            ),
            key=lambda invoice: invoice.row,
        ),
        receipts=[receipt for receipt in receipts if receipt.amount],
        refunded=[receipt for receipt in receipts if not receipt.amount],
        contacts=list(masters.contacts(roles.customers)),
        profiles=list(masters.profiles(roles.customers)),
        voided_ids=reader.voided_ids,
        voucher_ids=day_book.posted_ids,
        package="tally",
        title="Tally: Day Book (XML)",
        coverage=Coverage.MOVEMENTS,
        lists_every=("issued", "receipt", "credit_note"),
        lacks=lacking(reader.types),
        period_start=stated_day(root, "SVFROMDATE") or (vouchers[0].date if vouchers else None),
        as_of=stated_day(root, "SVTODATE"),
    )
    if not (books.invoices or books.receipts or books.contacts or books.profiles or books.voided_ids):
        raise BadFile(findings.name, ["No voucher in it is a sale on credit, or a receipt from a customer."])
    return books


def lacking(types: set[str]) -> tuple[str, ...]:
    """Return the kinds of document that may have been filtered out, as in a Sales Register or a Receipt Register."""
    kinds = {"sale": "issued", "receipt": "receipt", "credit_note": "credit_note"}
    return () if {"sale", "receipt"} <= types else tuple(kind for base, kind in kinds.items() if base not in types)


def bill_kind(voucher: Voucher) -> str:
    return "bill" if voucher.type in ("sale", OPENING) else DEBIT


def stated_day(root: Element, tag: str) -> date | None:
    with suppress(BadValueError):
        return parse_day(text_of(root, f".//{tag}"))
    return None


class Ids:
    """Gives each record an id made from its voucher's, which is the same in the next export."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def next(self, voucher: Voucher, kind: str) -> str:
        stem = f"{voucher.id}:{kind}"
        self._used[stem] += 1
        return stem if self._used[stem] == 1 else f"{stem}:{self._used[stem]}"


class DayBook:
    def __init__(self, vouchers: list[Voucher], roles: Roles, currency: str, findings: Findings) -> None:
        self.roles, self.currency, self.findings = roles, currency, findings
        self.vouchers = [(voucher, list(self.shares(voucher))) for voucher in vouchers]
        self.opened: defaultdict[str, set[str]] = defaultdict(set)  # By ledger: the bills that sales open.
        self.received: set[BillKey] = set()
        self.posted_ids: list[str] = []
        self.currencies: defaultdict[BillKey, set[str]] = defaultdict(set)
        for voucher, shares in self.vouchers:
            for posting, share in shares:
                key = (posting.key, name_key(share.name))
                if voucher.type in ("sale", OPENING) and share.figure.home > 0 and not share.is_against:
                    self.opened[posting.key].add(key[1])
                if voucher.type in ("receipt", "credit_note") and not share.is_against:
                    self.received.add(key)
                if voucher.type != "journal" or share.figure.foreign:
                    self.currencies[key].add(share.figure.currency)

    def shares(self, voucher: Voucher) -> Iterator[tuple[Posting, Share]]:
        """Yield each share of the customers' postings. What the bills leave of a posting is on account."""
        for posting in voucher.postings:
            if posting.key in self.roles.customers:
                yield from ((posting, share) for share in posting.shares)
                if rest := posting.figure.home - sum(share.figure.home for share in posting.shares):
                    if posting.shares:
                        self.findings.warn(
                            "the bills do not add up to the entry. The rest is on account.", voucher.line
                        )
                    yield posting, Share("", False, Figure(rest) if posting.shares else posting.figure, voucher.date)

    def post(self) -> list[Account]:
        accounts: dict[tuple[str, str], Account] = {}
        for voucher, shares in self.vouchers:
            moves: defaultdict[Account, list[Move]] = defaultdict(list)
            for posting, share in shares:
                if self.is_receivable(voucher, posting, share):
                    currency, amount = self.valued(voucher, posting, share)
                    if (posting.key, currency) not in accounts:
                        account = Account(posting.ledger, currency, self.opened[posting.key], self.findings)
                        accounts[posting.key, currency] = account
                    moves[accounts[posting.key, currency]].append(Move(share, to_minor(amount, currency)))
            self.posted_ids += [voucher.id] if moves else []
            kind, deductions = self.credit_kind(voucher), self.deductions(voucher, moves)
            for account, its_moves in moves.items():
                account.post(voucher, its_moves, kind, deductions[account])
        return list(accounts.values())

    def is_receivable(self, voucher: Voucher, posting: Posting, share: Share) -> bool:
        """Say whether the share is on the customer's side of a party's account.

        With a party that is a supplier too, only what sales and receipts began is the customer's side.
        """
        key = (posting.key, name_key(share.name))
        if posting.key not in self.roles.suppliers or voucher.type == "sale":
            return True
        if voucher.type in ("receipt", "credit_note"):
            return share.figure.home < 0 or key in self.received
        if voucher.type == OPENING:
            return share.figure.home > 0
        is_new_purchase = voucher.type == "purchase" and not share.is_against
        return bool(share.name) and not is_new_purchase and (key[1] in self.opened[key[0]] or key in self.received)

    def valued(self, voucher: Voucher, posting: Posting, share: Share) -> tuple[str, Decimal]:
        """Return the share's currency and amount.

        A bill is kept in a foreign currency when all its entries are, so that a change of rate leaves no balance.
        """
        figure, currencies = share.figure, self.currencies[posting.key, name_key(share.name)]
        if not share.name:
            return (figure.currency, figure.foreign) if figure.foreign else (self.currency, figure.home)
        if len(currencies) != 1 or currencies == {""}:
            return self.currency, figure.home
        if not figure.foreign:
            self.findings.warn("left out, as a difference of exchange on a bill in a foreign currency.", voucher.line)
        return next(iter(currencies)), figure.foreign or Decimal(0)

    def credit_kind(self, voucher: Voucher) -> CreditKind:
        banked = any(posting.key in self.roles.money and posting.figure.home > 0 for posting in voucher.postings)
        if voucher.type == "credit_note":
            return CreditKind.CREDIT_NOTE
        return CreditKind.RECEIPT if voucher.type == "receipt" or banked else CreditKind.ADJUSTMENT

    def deductions(self, voucher: Voucher, moves: dict[Account, list[Move]]) -> dict[Account, dict[CreditKind, int]]:
        """Share the tax withheld and the discounts, which are on ledgers of their own, among the customers credited."""
        shared: dict[Account, dict[CreditKind, int]] = {account: {} for account in moves}
        credited = {
            account: -sum(move.amount for move in its_moves if move.amount < 0)
            for account, its_moves in moves.items()
            if account.currency == self.currency and voucher.type != "credit_note"
        }
        for posting in voucher.postings if any(credited.values()) else ():
            kind = posting.nature
            if (
                kind in ("withheld", "adjustment")
                and posting.figure.home > 0
                and posting.key not in self.roles.customers
            ):
                left, whole = to_minor(posting.figure.home, self.currency), sum(credited.values())
                for account, amount in credited.items():
                    part = left * amount // whole if amount else 0
                    shared[account][CreditKind(kind)] = shared[account].get(CreditKind(kind), 0) + part
                    left, whole = left - part, whole - amount
        return shared
