"""Plays out a year of one invented buyer's invoices, payments and promises."""

from calendar import monthrange
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle
from random import Random
from typing import Any

from django.utils.text import slugify

from decisions.collect.replies.actions import Meaning, record_reply
from decisions.language.replies.reading import Point, PointKind
from decisions.language.replies.rules import read_reply
from ledger.actions.conversations import log_interaction
from ledger.actions.credits import record_credit_note, record_receipt, reverse_credit, spread, write_off
from ledger.actions.invoices import record_invoice
from ledger.actions.parties import add_contact, add_party
from ledger.models import Channel, Interaction, Invoice, Party, Tone
from ledger.money import to_decimal, to_minor
from tenants.context import current_tenant, tenant_context


@dataclass(frozen=True)
class Buyer:
    """One entry of firms.toml. Times are in days."""

    name: str
    invoice_size: int
    overdue: int  # How far past its due date their oldest unpaid invoice is today.
    every: int = 30
    history: int = 365
    still_buying: bool = True
    late: int = 0
    scatter: int = 3
    habit: str = ""  # month_end or parts
    promises: str = ""  # keeps or breaks
    says: list[str] = field(default_factory=list)
    story: str = ""  # dispute, bounce, advance, residue, tds or promised
    currency: str = ""
    language: str = ""
    phone: str = ""
    same_books_as: str = ""


def load_buyer(buyer: Buyer, number: int) -> None:
    _Year(buyer, number).play()


class _Year:
    def __init__(self, buyer: Buyer, number: int) -> None:
        tenant = current_tenant()
        self.buyer, self.number, self.today = buyer, number, tenant.today()
        self.terms, self.currency = timedelta(tenant.credit_days), buyer.currency or tenant.currency
        self.random = Random(buyer.same_books_as or buyer.name)
        self.sayings = cycle(buyer.says or [""])
        self.party: Party = add_party(name=buyer.name, language=buyer.language)

    def play(self) -> None:
        buyer = self.buyer
        add_contact(
            party=self.party, name="Accounts", phone=buyer.phone, email=f"accounts@{slugify(buyer.name)}.example"
        )
        first_unpaid = self.today - timedelta(buyer.overdue) - self.terms
        start = first_unpaid - timedelta(buyer.history // buyer.every * buyer.every)
        end = self.today if buyer.still_buying else first_unpaid
        for count, days in enumerate(range(0, (end - start).days + 1, buyer.every), start=1):
            invoice = self._invoice(start + timedelta(days), count)
            if invoice.issue_date < first_unpaid:
                self._settle(invoice, count)
            elif invoice.issue_date == first_unpaid:
                self._leave_open(invoice)

    def _invoice(self, issued: date, count: int) -> Invoice:
        size = Decimal(round(self.buyer.invoice_size * self.random.uniform(0.6, 1.4), -1))
        return record_invoice(
            party=self.party,
            number=f"S/{self.number:02}{count:02}",
            issue_date=issued,
            due_date=issued + self.terms,
            amount=to_minor(size, self.currency),
            currency=self.currency,
        )

    def _settle(self, invoice: Invoice, count: int) -> None:
        buyer = self.buyer
        paid = invoice.due_date + timedelta(round(self.random.gauss(buyer.late, buyer.scatter)))
        if buyer.habit == "month_end":
            paid = invoice.due_date.replace(day=monthrange(invoice.due_date.year, invoice.due_date.month)[1])
        paid = min(max(paid, invoice.issue_date), self.today - timedelta(1))
        asked = invoice.due_date + timedelta(4)
        if buyer.promises and count % 2 and paid > asked + timedelta(3):
            kept = buyer.promises == "keeps" or count == 3
            self._promise(invoice, asked, paid if kept else asked + timedelta(3))
        left = invoice.amount
        if buyer.habit == "parts":
            left -= self._pay(invoice, min(invoice.due_date, paid), left // 2)
        if buyer.story == "residue" and count % 4 == 0:
            self._pay(invoice, paid, left - left // 400)
            write_off(invoice=invoice, day=paid, reason="Bank charges")
        else:
            self._pay(invoice, paid, left)

    def _leave_open(self, invoice: Invoice) -> None:
        buyer, party, due = self.buyer, self.party, invoice.due_date
        money: dict[str, Any] = {"party": party, "currency": self.currency}
        if buyer.habit == "parts":
            self._pay(invoice, due, invoice.amount // 2)
        if buyer.promises == "breaks":
            self._promise(invoice, due + timedelta(4), due + timedelta(7))
        match buyer.story:
            case "promised":
                self._promise(invoice, self.today - timedelta(2), self.today + timedelta(4))
            case "dispute":
                owner = current_tenant().memberships.get().user
                for days, said in zip((2, 11), buyer.says, strict=True):
                    day = due + timedelta(days)
                    points = [Point(PointKind.DISPUTE)] if days == 2 else []
                    meaning = Meaning(points, read_reply(said, day).reason, invoice=invoice)
                    with tenant_context(current_tenant(), actor=owner):
                        record_reply(party=party, day=day, channel=Channel.EMAIL, text=said, meaning=meaning)
                record_credit_note(
                    day=day, amount=invoice.amount // 10, reference="CN/7", reason="Damaged goods", **money
                )
            case "bounce":
                cheque = record_receipt(day=due, amount=invoice.amount, shares={invoice: invoice.amount}, **money)
                reverse_credit(credit=cheque, day=due + timedelta(4), reason="Cheque returned unpaid")
            case "tds":
                self._pay(invoice, due, invoice.amount - round(invoice.amount * 0.02 / 1.18))
            case "advance":
                record_receipt(day=self.today - timedelta(3), amount=invoice.amount, reference="On account", **money)

    def _pay(self, invoice: Invoice, day: date, amount: int) -> int:
        shares = spread(party=self.party, amount=amount, currency=self.currency, invoice=invoice)
        return record_receipt(party=self.party, day=day, amount=amount, currency=self.currency, shares=shares).amount

    def _promise(self, invoice: Invoice, day: date, due_date: date) -> None:
        log_interaction(
            party=self.party, day=day, kind=Interaction.Kind.REMINDER, channel=Channel.CALL, tone=Tone.GENTLE
        )
        said = next(self.sayings)
        promise = Point(PointKind.PROMISE, due_date, to_decimal(invoice.amount, self.currency))
        meaning = Meaning([promise], read_reply(said, day).reason, self.currency)
        record_reply(party=self.party, day=day, channel=Channel.CALL, text=said, meaning=meaning)
