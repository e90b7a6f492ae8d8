"""What the advice is worked out from: one customer's account, and the firm's settings."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median

from decisions.credit.advice.answers import tidy_money
from decisions.forecasting.payments.forecast import PaymentModel
from ledger.money import format_whole_money
from ledger.rules.disputes import Disputed
from ledger.rules.orders import Purchase
from ledger.rules.positions import Billed, OpenItem
from ledger.rules.promises import Verdict
from ledger.wording import format_day
from memory.episodes.remarks import Remark
from memory.playbook.rules import Guidance

YEAR = timedelta(days=365)
LATEST_BILLS = 500  # The firm's usual bill is the median of this many.


@dataclass(frozen=True, slots=True)
class Loss:
    """A payment that bounced, or a debt that was written off."""

    credit_id: int
    day: date
    currency: str
    amount: int


@dataclass
class Account:
    """A customer as they stood at the end of the as-of date. Each list is oldest first, and `items` earliest due."""

    party_id: int
    credit_days: int
    limit: int | None = None
    items: list[OpenItem] = field(default_factory=list)
    unapplied: Counter[str] = field(default_factory=Counter)  # By currency.
    unbilled: int = 0  # Orders that this desk has let go, and that the books do not show yet.
    advances: int = 0  # Asked for on those orders.
    disputes: list[Disputed] = field(default_factory=list)
    history: list[Billed] = field(default_factory=list)
    last_paid: date | None = None  # Also on account, or against a balance, which `history` does not show.
    promises: list[Verdict] = field(default_factory=list)
    bounces: list[Loss] = field(default_factory=list)
    write_offs: list[Loss] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    recalls: dict[str, dict[str, float]] = field(default_factory=dict)  # What memory found for each remark.
    purchases: list[Purchase] = field(default_factory=list)  # What the firm has ordered from them.
    books_date: date | None = None
    books_are_stale: bool = False
    is_under_review: bool = False
    is_syncing: bool = False  # A connection has not finished bringing their account.
    has_alarm: bool = False  # Of insolvency, or a lawyer's notice.
    is_slipping: bool = False  # And valuable.

    def balance(self, currency: str) -> int:
        return sum(item.open_amount for item in self.items if item.currency == currency) - self.unapplied[currency]

    def usual_bill(self, currency: str) -> float:
        return median([bill.amount for bill in self.history if bill.currency == currency] or [0])


@dataclass(frozen=True)
class Firm:
    currency: str
    locale: str
    as_of: date
    grace_days: int = 0
    usual_bill: int = 0  # The median to all customers, or zero if it is not known.
    model: PaymentModel | None = None  # With none, no date is forecast.
    trust_in_slips: float = 1  # How far missed promises have earned the right to move a date, from 0 to 1.
    guidance: tuple[Guidance, ...] = ()

    def money(self, amount: int, currency: str = "") -> str:
        return tidy_money(amount, currency or self.currency, self.locale)

    def whole_money(self, amount: int) -> str:
        return format_whole_money(amount, self.currency, self.locale)

    def day(self, day: date) -> str:
        return format_day(day, self.locale)
