"""The conditional median: how late this customer and the firm's others have paid, keeping what is still possible."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from decisions.forecasting.outlook import HORIZON, Basis, Chances, Forecast, Outlook

__all__ = ["Basis", "Forecast", "Lateness", "forecast_payment"]

FIRM_WEIGHT = 3  # The firm's history counts as this many of the customer's own invoices.
GUESS_WEIGHT = 2  # The guess below counts as this many of the firm's.
# The guess has half of all invoices paid within about two weeks of the due date, and a long tail: the longer an
# invoice has gone unpaid, the longer it is likely to take.
GUESS_SCALE_DAYS = 30
GUESS_SHAPE = 1.5
ENOUGH_PAYMENTS = 20  # With this many, being later than all of them means something.


class Lateness:
    """How many invoices were paid how many days late. Early is negative."""

    def __init__(self, counts: Mapping[int, int]) -> None:
        self.days = np.fromiter(counts.keys(), np.int64)
        self.counts = np.fromiter(counts.values(), np.float64)
        self.total = sum(counts.values())

    @classmethod
    def of(cls, days_late: Iterable[int]) -> "Lateness":
        return cls(Counter(days_late))

    def after(self, days_late: int) -> Chances:
        """The counts that are still possible for an invoice this late, by the days left to wait."""
        possible = self.days > days_late
        waits = np.minimum(self.days[possible] - days_late, HORIZON)
        return np.bincount(waits - 1, self.counts[possible], HORIZON).astype(np.float64)


def _guess(days_late: int) -> Chances:
    days_past_due = np.maximum(np.arange(HORIZON) + days_late + 1, 0)
    unpaid = (1 + days_past_due / GUESS_SCALE_DAYS) ** -GUESS_SHAPE
    return -np.diff(unpaid, append=0)


def forecast_payment(days_late: int, own: Lateness, firm: Lateness) -> Forecast:
    """For an invoice that is unpaid at the end of a day on which it is `days_late`."""
    per_invoice = FIRM_WEIGHT / (firm.total + GUESS_WEIGHT)
    parts = {
        Basis.OWN: own.after(days_late),
        Basis.FIRM: firm.after(days_late) * per_invoice,
        Basis.GUESS: _guess(days_late) * GUESS_WEIGHT * per_invoice,
    }
    weights = {basis: float(part.sum()) for basis, part in parts.items()}
    basis = max(weights, key=lambda basis: weights[basis])
    if not weights[Basis.FIRM] and not weights[Basis.OWN] and firm.total >= ENOUGH_PAYMENTS:
        basis = Basis.BEYOND
    return Forecast(Outlook(np.sum(list(parts.values()), axis=0) / sum(weights.values())), basis)
