"""How an order ended, for code that knows nothing of the database."""

from dataclasses import dataclass
from datetime import date

from ledger.purchases import Line
from ledger.wording import counted


@dataclass(frozen=True, slots=True)
class Purchase:
    """An order as it stood at the end of some day."""

    id: int
    party_id: int
    number: str
    item: str
    quantity: float | None
    unit: str
    order_date: date
    promised_date: date | None
    currency: str
    amount: int | None
    ended_on: date | None = None  # Its last delivery, or its cancellation.
    failed: bool = False  # Cancelled because of the vendor.
    withdrawn: bool = False  # Cancelled for our own reasons, so it says nothing about the vendor.
    delivered: float | None = None
    rejected_share: float | None = None
    cause: str = ""
    note: str = ""

    @property
    def days_late(self) -> int | None:
        """None unless it has ended and had a promised date. An order that the vendor failed is at least a day late."""
        if self.ended_on is None or self.promised_date is None or self.withdrawn:
            return None
        return max((self.ended_on - self.promised_date).days, int(self.failed))

    @property
    def on_time_in_full(self) -> bool:
        short = self.quantity is not None and self.delivered is not None and self.delivered < self.quantity
        return self.days_late == 0 and not short

    @property
    def summary(self) -> str:
        """Such as "22 days late, 12% rejected"."""
        if self.failed or self.withdrawn or self.ended_on is None:
            return "cancelled because of them" if self.failed else "cancelled by us" if self.withdrawn else "still open"
        timing = (
            "delivered"
            if self.days_late is None
            else f"{counted(self.days_late, 'day')} late"
            if self.days_late
            else "on time"
        )
        return f"{timing}, {self.rejected_share:.0%} rejected" if self.rejected_share else timing

    def is_overdue(self, as_of: date) -> bool:
        return self.ended_on is None and self.promised_date is not None and self.promised_date < as_of

    def as_line(self) -> Line:
        """A delay of our own making is not the vendor's."""
        promised, ended = self.promised_date, self.ended_on
        if ended and promised and (self.cause == "ours" or (self.failed and ended <= promised)):
            promised = ended if self.cause == "ours" else date.fromordinal(ended.toordinal() - 1)
        return Line(
            str(self.id),
            self.number,
            str(self.party_id),
            self.item,
            self.quantity,
            self.order_date,
            promised,
            ended,
            self.rejected_share,
        )
