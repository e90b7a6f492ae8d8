"""The advice is worked out from these types: one customer's account, and the firm that they owe."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from decisions.adjustments import Stored
from decisions.collect.advice.answers import Care
from decisions.forecasting.outlook import Forecast
from decisions.forecasting.payments.forecast import PaymentModel
from ledger.money import format_money
from ledger.rules.disputes import Disputed
from ledger.rules.positions import Billed, OpenItem, Told, Unapplied
from ledger.rules.promises import Verdict
from ledger.wording import format_day
from memory.episodes.remarks import Precedent, Remark, precedents
from memory.playbook.rules import Guidance
from memory.reflection.insights import Insight


@dataclass(frozen=True, slots=True)
class Approach:
    """An approach is a reminder, or a try at one that did not get through."""

    id: int
    day: date
    reached: bool
    channel: str
    tone: str


@dataclass(frozen=True, slots=True)
class Pause:
    """A pause is a person's instruction to call back on a day or, with no day, never to chase."""

    since: date
    until: date | None
    note: str


@dataclass(frozen=True, slots=True)
class Person:
    """A person is one of a customer's contacts."""

    name: str
    role: str
    phone: str
    working_email: str


class Wording(NamedTuple):
    """A wording is a reminder's template, with placeholders in braces."""

    subject: str
    body: str


@dataclass(frozen=True, slots=True)
class Routine:
    """A routine holds the settings of a schedule that is switched on."""

    steps: tuple[int, ...]  # Days after the due date, in order.
    started_on: date
    days_off: frozenset[int] = frozenset()  # Monday is 0.
    holidays: frozenset[date] = frozenset()


@dataclass(frozen=True, slots=True)
class Post:
    """This holds what has lately passed between us and a customer, as far as the schedule needs to know."""

    last_written: date | None = None  # When a message went, may have gone, or was withheld on purpose.
    scheduled: frozenset[int] = frozenset()  # The approaches that the schedule made.
    awaits_word: bool = False  # Nobody has said whether the last message went.
    was_refused: bool = False
    has_unread_reply: bool = False
    may_have_paid: bool = False  # A bank credit that is probably theirs waits to be confirmed.


@dataclass
class Account:
    """An account holds a customer who owes, as they stood at the end of the as-of date. Each list is oldest first."""

    name: str
    language: str
    items: list[OpenItem] = field(default_factory=list)
    forecasts: list[Forecast] = field(default_factory=list)  # From figures alone: one for each item.
    credits: list[Unapplied] = field(default_factory=list)
    history: list[Billed] = field(default_factory=list)
    promises: list[Verdict] = field(default_factory=list)
    approaches: list[Approach] = field(default_factory=list)
    pauses: list[Pause] = field(default_factory=list)
    notices: list[Told] = field(default_factory=list)
    payments: list[tuple[date, str, int]] = field(default_factory=list)  # Only if they have spoken of one.
    disputes: list[Disputed] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    recalls: dict[str, dict[str, float]] = field(default_factory=dict)  # What memory found for each remark.
    insight: Insight | None = None
    party_id: int = 0
    books_date: date = date.min  # The firm's, unless a later file or sync did not cover them.
    books_are_stale: bool = False
    is_under_review: bool = False
    is_syncing: bool = False
    is_slipping: bool = False  # They are valuable, and have gone quiet.
    contacts: list[Person] = field(default_factory=list)
    post: Post = Post()
    care: Care | None = None  # Only while the schedule is on.

    def told_of(self, kind: str) -> list[Told]:
        return [notice for notice in self.notices if notice.kind == kind]

    def can_use(self, channel: str | None) -> bool:
        """Say whether there is an address for the channel. With none for any, the row asks for one."""
        return not self.contacts or any(
            contact.working_email if channel == "email" else contact.phone for contact in self.contacts
        )

    @property
    def precedents(self) -> list[Precedent] | None:
        """Return the precedents of the customer's latest remark, or None until memory has been asked."""
        found = self.recalls.get(self.remarks[-1].document_id) if self.remarks else None
        return None if found is None else precedents(self.remarks[-1], self.remarks, found)

    @property
    def days_late(self) -> list[int]:
        return [invoice.days_late for invoice in self.history if invoice.paid_on]


class Trust(Stored):
    """Trust says how far, from 0 to 1, memory may move a date. The firm's own past promises decide it."""

    in_words: float = 1
    in_doubts: float = 1
    in_precedents: float = 1


class Baseline(Stored):
    """A baseline holds the whole firm's figures.

    It is fixed with the day's plan, so one customer's news moves no other.
    """

    model: PaymentModel = PaymentModel()
    slips: dict[int, int] = {}  # How many promises were met how many days late. A kept one is 0.
    trust: Trust = Trust()
    responses: dict[str, tuple[int, int]] = {}  # By channel and by tone: reminders followed by payment, and all.
    # For ranking only: what one minor unit of each currency weighs, judged by the firm's typical invoice in it.
    currency_weights: dict[str, float] = {}
    high_stake: int = 0
    medium_stake: int = 0


@dataclass(frozen=True)
class Firm:
    name: str
    locale: str
    currency: str
    grace_days: int
    smallest_chased: int  # In whole units.
    as_of: date
    books_date: date
    baseline: Baseline
    guidance: tuple[Guidance, ...] = ()
    routine: Routine | None = None
    wordings: Mapping[tuple[str, str], Wording] = field(default_factory=dict)  # Its own, by language and occasion.

    def looking_ahead(self, days: int) -> "Firm":
        """Return the firm as if it asked for whatever falls due within so many days."""
        return replace(self, grace_days=-days - 1)

    def money(self, amount: int, currency: str) -> str:
        return format_money(amount, currency, self.locale)

    def day(self, day: date) -> str:
        return format_day(day, self.locale)

    def is_chaseable(self, item: OpenItem) -> bool:
        return item.days_overdue(self.as_of) > self.grace_days
