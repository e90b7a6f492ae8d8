"""A Collect decision stores these types. A new field needs a default, so that earlier decisions still open."""

from datetime import date
from enum import StrEnum
from typing import Literal

from decisions.adjustments import Stored
from decisions.forecasting.outlook import Basis

Priority = Literal["high", "medium", "low"]
Channel = Literal["call", "whatsapp", "email"]
Tone = Literal["gentle", "direct", "firm", "insistent"]
TONES: tuple[Tone, ...] = ("gentle", "direct", "firm", "insistent")
PRIORITIES: tuple[Priority, ...] = ("low", "medium", "high")
CHANNELS = {"call": "phone", "whatsapp": "WhatsApp", "email": "e-mail"}  # As in "by phone".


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
    days_after: dict[str, tuple[date, ...]] = {}  # Each bill's expected day after each source of memory, for scoring.


class Bill(Stored):
    invoice_id: int
    number: str
    issue_date: date
    due_date: date
    due_assumed: bool
    currency: str
    open_amount: int
    basis: Basis
    disputed: int = 0
    withheld: int = 0  # It looks like tax deducted at source.
    claimed: int = 0  # They say that they have paid it.
    deferred: int = 0  # It belongs to instalments whose days have not come.


class Debt(Stored):
    currency: str
    invoices: int
    open_amount: int
    overdue_amount: int
    unapplied: int


class HoldKind(StrEnum):
    NEVER_CHASE = "never_chase"
    CALL_BACK = "call_back"
    OPT_OUT = "opt_out"
    ALARM = "alarm"
    REQUEST = "request"
    REVIEW = "review"
    SYNCING = "syncing"
    PROMISE = "promise"
    PAID = "paid"
    CHEQUE = "cheque"
    DISPUTE = "dispute"
    TDS = "tds"
    SMALL = "small"
    STALE_BOOKS = "stale_books"
    COVERED = "covered"
    NOT_DUE = "not_due"
    GRACE = "grace"
    VERY_OLD = "very_old"
    REMINDED = "reminded"
    RULE = "rule"


class Hold(Stored):
    kind: HoldKind
    reason: str


class Care(Stored):
    """This says who looks after a customer while the schedule is on, and why."""

    by: Literal["schedule", "their_run", "person"]
    reason: str
    is_from_memory: bool = False
    allows_email: bool = False


class Situation(Stored):
    debts: tuple[Debt, ...]  # One for each currency.
    bills: tuple[Bill, ...]
    hold: Hold | None
    awaits_memory: bool = False  # Their latest remark has not been compared with earlier ones.
    tips: tuple[str, ...] = ()  # The playbook's plays that apply.
    to_send: str = ""  # What they have asked us for, if we are free to send it.
    is_doubtful: bool = False  # An alarm stands, so none of the money is expected.
    addressee: str = ""  # The contact whom the draft greets by name.
    has_address: bool = True


class Headline(Stored):
    """A headline is kept with a plan's row, so that a list need not read decisions, which grow with the bills."""

    debts: tuple[Debt, ...]
    expected: Expectation
    priority: Priority
    channel: Channel
    tone: Tone
    expects_money: bool  # Not where what is overdue will be settled in the ledger, rather than paid.
    is_guess: bool  # The expected date rests on due dates alone.
    awaits_memory: bool
    differences: tuple[str, ...]  # How the advice differs from that of the figures alone.
    changed_by: Literal["memory", "playbook", "both"]
    hold: HoldKind | None = None
    is_awaited: bool = False  # They are waiting for something that they asked us for.
    has_address: bool = True
    gist: str = ""  # The reason without its amount, unless a hold is the reason.
    asked: dict[str, int] = {}  # What a reminder would ask for, by currency.
    care: Care | None = None
    is_optional: bool = False  # They need no reminder, but nothing stands in the way of one.
    own_subject: str = ""  # Given when the draft is from the firm's own template.
