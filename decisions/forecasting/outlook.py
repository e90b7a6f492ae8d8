"""When money will come, as a distribution over days."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Chances = NDArray[np.float64]

HORIZON = 730  # Days. The last one stands for "then or later".


@dataclass(frozen=True, eq=False)
class Outlook:
    """`chances[0]` is the chance of payment tomorrow. They add up to one."""

    chances: Chances

    @classmethod
    def on_day(cls, days: int) -> "Outlook":
        chances = np.zeros(HORIZON)
        chances[min(max(days, 1), HORIZON) - 1] = 1
        return cls(chances)

    @classmethod
    def blend(cls, parts: Sequence[tuple["Outlook", float]]) -> "Outlook":
        outlooks, weights = zip(*parts, strict=True)
        return cls(np.average([outlook.chances for outlook in outlooks], axis=0, weights=np.array(weights, float)))

    def days_until(self, *probabilities: float) -> list[int]:
        """For each, the first day by which payment is at least that likely."""
        reached = np.searchsorted(np.cumsum(self.chances), np.array(probabilities) - 1e-9)
        return [min(int(index) + 1, HORIZON) for index in reached]

    def chance_within(self, days: int) -> float:
        return float(self.chances[:days].sum())

    def delayed(self, days: int) -> "Outlook":
        days = min(days, HORIZON - 1)
        chances = np.zeros(HORIZON)
        chances[days:] = self.chances[: HORIZON - days]
        chances[-1] += self.chances[HORIZON - days :].sum()
        return Outlook(chances)


class Basis(StrEnum):
    OWN = "own"  # Mostly this customer's payments.
    FIRM = "firm"  # Mostly other customers'.
    GUESS = "guess"  # The due date alone.
    BEYOND = "beyond"  # Already later than anything that the firm has seen paid.


@dataclass(frozen=True)
class Forecast:
    outlook: Outlook
    basis: Basis
