from dataclasses import dataclass, field
from datetime import date

from pydantic import Field

from decisions.adjustments import Stored
from ledger.money import format_money
from ledger.positions import OpenItem, Unapplied
from ledger.promises import Verdict
from ledger.wording import format_day


@dataclass(frozen=True, slots=True)
class Approach:
    """A reminder, or a try at one."""

    day: date
    reached: bool


@dataclass(frozen=True, slots=True)
class Pause:
    """A person's instruction: call back on a day or, with none, never chase."""

    since: date
    until: date | None
    note: str


@dataclass
class Account:
    """A customer who owes, as they stood at the end of the as-of date. Each list is oldest first."""

    name: str
    language: str
    items: list[OpenItem] = field(default_factory=list)
    credits: list[Unapplied] = field(default_factory=list)
    days_late: list[int] = field(default_factory=list)
    promises: list[Verdict] = field(default_factory=list)
    approaches: list[Approach] = field(default_factory=list)
    pauses: list[Pause] = field(default_factory=list)
    has_phone: bool = False


class Baseline(Stored):
    """The whole firm's figures. They are fixed with the day's plan, so that one customer's news moves no other."""

    days_late: dict[int, int] = Field(default_factory=dict)
    promises_judged: int = 0
    promises_kept: float = 0
    days_slipped: int = 0
    promises_missed: int = 0
    # For ranking only: what one minor unit of each currency weighs, judged by the firm's typical invoice in it.
    currency_weights: dict[str, float] = Field(default_factory=dict)
    high_stake: int = 0
    medium_stake: int = 0


@dataclass(frozen=True)
class Firm:
    name: str
    locale: str
    grace_days: int
    as_of: date
    books_date: date
    baseline: Baseline

    def money(self, amount: int, currency: str) -> str:
        return format_money(amount, currency, self.locale)

    def day(self, day: date) -> str:
        return format_day(day, self.locale)

    def is_chaseable(self, item: OpenItem) -> bool:
        return item.days_overdue(self.as_of) > self.grace_days
