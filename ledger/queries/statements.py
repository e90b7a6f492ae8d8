"""A customer's account as the customer may see it: no notes, reasons, write-offs or assumed dates."""

from dataclasses import dataclass
from datetime import date, timedelta

from ledger.models import Credit, Party
from ledger.models.base import standing
from ledger.queries.balances import open_items, unapplied_credits

RECENT_PAYMENTS = timedelta(days=90)  # Enough for them to see that their last few payments were booked.


@dataclass(frozen=True)
class Line:
    """`amount` is what is open on an invoice or, below zero, what is left of a payment or a credit note."""

    day: date
    kind: str
    reference: str
    due_date: date | None
    days_overdue: int
    amount: int


@dataclass(frozen=True)
class Payment:
    day: date
    reference: str
    currency: str
    amount: int


@dataclass(frozen=True)
class Statement:
    customer: str
    as_of: date
    lines: dict[str, list[Line]]  # By currency, oldest first.
    payments: list[Payment]

    @property
    def balances(self) -> dict[str, int]:
        return {currency: sum(line.amount for line in lines) for currency, lines in self.lines.items()}

    @property
    def accounts(self) -> list[tuple[str, list[Line], int]]:
        return [(currency, self.lines[currency], balance) for currency, balance in self.balances.items()]


def statement(party: Party, as_of: date) -> Statement:
    lines: dict[str, list[Line]] = {}
    for item in open_items(as_of, [party.pk]):
        due_date, days = (None, 0) if item.due_assumed else (item.due_date, max(item.days_overdue(as_of), 0))
        line = Line(item.issue_date, "Invoice", item.number, due_date, days, item.open_amount)
        lines.setdefault(item.currency, []).append(line)
    for credit in unapplied_credits(as_of, [party.pk]):
        line = Line(credit.date, credit.get_kind_display(), credit.reference, None, 0, -credit.unapplied)
        lines.setdefault(credit.currency, []).append(line)
    receipts = party.credits.filter(standing(as_of), kind=Credit.Kind.RECEIPT, date__gte=as_of - RECENT_PAYMENTS)
    payments = receipts.order_by("date", "pk").values_list("date", "reference", "currency", "amount")
    in_order = {currency: sorted(lines[currency], key=lambda line: line.day) for currency in sorted(lines)}
    return Statement(party.name, as_of, in_order, [Payment(*each) for each in payments])
