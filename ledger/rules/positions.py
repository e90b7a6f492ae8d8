"""Defines the values that the ledger's queries hand to code without a database. Amounts are minor units."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

ON_TIME_DAYS = 2  # Either side of the due date: a weekend, or a cheque clearing.
RESPONSE_DAYS = 10  # Money that comes later than this owes little to the reminder.
HABIT_INVOICES = 3  # Fewer than this is an anecdote.


@dataclass(frozen=True, slots=True)
class OpenItem:
    """The unpaid part of an invoice, or of one of its instalments."""

    invoice_id: int
    party_id: int
    number: str
    issue_date: date
    due_date: date
    due_assumed: bool
    currency: str
    open_amount: int
    invoice_amount: int = 0
    whole_instalment: bool = False  # An instalment of which nothing has been paid.

    def days_overdue(self, as_of: date) -> int:
        return (as_of - self.due_date).days

    def is_under_dispute(self, invoice_id: int | None, day: date) -> bool:
        """Say whether a dispute raised on `day` covers this item.

        One that names no invoice covers all billed by then.
        """
        return self.invoice_id == invoice_id if invoice_id else self.issue_date <= day


@dataclass(frozen=True, slots=True)
class Unapplied:
    """What is left of a receipt or a credit note."""

    is_receipt: bool
    reference: str
    day: date
    currency: str
    amount: int
    is_part: bool = False  # The rest has been set against bills.


@dataclass(frozen=True, slots=True)
class Told:
    """Something that a customer has told the firm and that still applies, such as that they have paid."""

    kind: str
    day: date
    payable_on: date | None = None
    amount: int | None = None  # Of a payment: what the books have yet to show. None if they named no amount.
    currency: str = ""
    note: str = ""
    owner: str = ""
    due_on: date | None = None
    may_be_booked: bool = False  # The books already had a payment of the same amount.


@dataclass(frozen=True, slots=True)
class Billed:
    """An invoice and how it ended. `paid_on` is None while it is open, and if it closed in some other way."""

    party_id: int
    issue_date: date
    due_date: date
    currency: str
    amount: int
    open_amount: int
    paid_on: date | None
    payments: int
    invoice_id: int = 0
    number: str = ""
    part_payments: tuple[tuple[date, int], ...] = ()  # The day and amount of each receipt that left some of it open.
    closed_on: date | None = None  # When a credit note or a write-off closed it.
    paid_undated: bool = False  # It was settled, and the books do not say when.

    @property
    def days_late(self) -> int:
        """Count the days by which a paid invoice was paid late."""
        assert self.paid_on
        return (self.paid_on - late_from(self.issue_date, self.due_date)).days


def late_from(issue_date: date, due_date: date) -> date:
    """Return the day from which lateness counts.

    An invoice that was booked already overdue could not have been paid before it was booked.
    """
    return max(issue_date, due_date)


def timeliness(days_late: int) -> Literal["early", "on_time", "late"]:
    return "on_time" if abs(days_late) <= ON_TIME_DAYS else "late" if days_late > 0 else "early"


def was_followed_by_payment(reminded_on: date, invoices: Iterable[Billed]) -> bool:
    """Say whether money came soon after a reminder, for an invoice that was overdue or, if none was, open."""
    unpaid = [invoice for invoice in invoices if (invoice.paid_on or invoice.closed_on or reminded_on) >= reminded_on]
    overdue = [invoice for invoice in unpaid if invoice.due_date <= reminded_on and not invoice.paid_undated]
    about = overdue or [invoice for invoice in unpaid if invoice.issue_date <= reminded_on]
    days = (day for invoice in about for day in (invoice.paid_on, *(day for day, _ in invoice.part_payments)) if day)
    return any(0 <= (day - reminded_on).days <= RESPONSE_DAYS for day in days)


class Sale(NamedTuple):
    """What a customer bought on one day, in minor units of one currency. Both are blank where only the day is known."""

    day: date
    currency: str
    amount: int
