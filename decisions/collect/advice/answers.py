"""What a Collect decision stores. A new field needs a default, so that earlier decisions still open."""

from datetime import date
from enum import StrEnum
from typing import Literal

from decisions.adjustments import Stored
from decisions.forecasting.conditional import Basis

Priority = Literal["high", "medium", "low"]
Channel = Literal["call", "whatsapp", "email"]
Tone = Literal["gentle", "direct", "firm", "insistent"]
TONES: tuple[Tone, ...] = ("gentle", "direct", "firm", "insistent")


class Expectation(Stored):
    """Four times in five, the money comes between `earliest` and `latest`."""

    earliest: date
    day: date
    latest: date
    unlikely_soon: bool


class Answer(Stored):
    expected: Expectation
    priority: Priority
    channel: Channel
    tone: Tone
    forecasts: tuple[Expectation, ...]  # One for each of the situation's bills, in order.


class Bill(Stored):
    invoice_id: int
    number: str
    issue_date: date
    due_date: date
    due_assumed: bool
    currency: str
    open_amount: int
    basis: Basis


class Debt(Stored):
    currency: str
    invoices: int
    open_amount: int
    overdue_amount: int
    unapplied: int


class HoldKind(StrEnum):
    NEVER_CHASE = "never_chase"
    CALL_BACK = "call_back"
    PROMISE = "promise"
    COVERED = "covered"
    NOT_DUE = "not_due"
    GRACE = "grace"
    VERY_OLD = "very_old"
    REMINDED = "reminded"


class Hold(Stored):
    kind: HoldKind
    reason: str


class Situation(Stored):
    debts: tuple[Debt, ...]  # One for each currency.
    bills: tuple[Bill, ...]
    hold: Hold | None
