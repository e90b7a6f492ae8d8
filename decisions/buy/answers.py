"""What a Buy decision stores. A new field needs a default, so that earlier decisions still open."""

from datetime import date
from typing import Literal

from decisions.adjustments import Stored


class Need(Stored):
    item: str
    quantity: float
    unit: str
    need_by: date
    currency: str
    budget: int | None
    priority: str
    notes: str = ""


class Scorecard(Stored):
    """One vendor's quote, and the plain averages of their past orders."""

    party_id: int
    name: str
    price: int | None
    promised_date: date | None
    slack: int  # Days to spare before the need-by date: by their quote, or else by their usual lead time.
    orders: int
    mean_delay: float | None
    on_time_in_full: float | None
    rejected: float | None
    over_budget: bool
    too_late: bool


class Situation(Stored):
    need: Need
    vendors: tuple[Scorecard, ...]
    awaits_memory: bool = False


class Risk(Stored):
    party_id: int
    miss: float  # The chance of missing the need-by date.
    delay: float  # Days after the promised date, on average.
    rejected: float
    cost: int | None  # The price, grossed up for rejections.
    reasons: tuple[str, ...] = ()
    tips: tuple[str, ...] = ()  # The playbook's plays that apply.

    @property
    def level(self) -> Literal["low", "medium", "high"]:
        return "low" if self.miss < 0.2 else "medium" if self.miss < 0.35 else "high"


class Answer(Stored):
    ranking: tuple[Risk, ...]  # Best first.
    miss_after: dict[str, dict[int, float]] = {}  # Each vendor's chance after each source of memory, for scoring.
    assessment: str = ""

    def of(self, party_id: int) -> Risk | None:
        return next((risk for risk in self.ranking if risk.party_id == party_id), None)
