"""Putting vendors in order, and finding what decided it. Pure functions: no database, and no clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import log

from decisions.buy.answers import Risk, Scorecard

# An assumption: what missing the date costs, as a share of the order's price.
COST_OF_MISSING = {"high": 1.0, "normal": 0.35, "low": 0.05}
TOO_CLOSE = 0.01  # Of the expected cost. The forecasts cannot tell smaller gaps apart.
PADDING_ORDERS, PADDING_LET_DOWN = 3, 0.6  # Added to a record that breaks a tie, so that a short one does not win it.


class Factor(Enum):
    PRICE = auto()
    DELIVERY = auto()
    REJECTS = auto()


@dataclass(frozen=True)
class Entrant:
    card: Scorecard
    risk: Risk
    priority: str
    place: int = 0  # By a rule of the playbook: -1 for first, and 1 for last.

    @property
    def tier(self) -> tuple[bool, bool, bool, bool, int]:
        """No saving lifts a vendor out of their tier."""
        return self.card.price is None, self.place > 0, self.card.too_late, self.card.over_budget, self.place

    @property
    def costs(self) -> dict[Factor, float]:
        """The parts of the expected cost, as logarithms, so that they add up and a gap is a proportion."""
        return {
            Factor.PRICE: log(self.card.landed or 1),
            Factor.DELIVERY: log(1 + COST_OF_MISSING[self.priority] * self.risk.miss),
            Factor.REJECTS: -log(1 - (self.risk.rejected or 0)),
        }

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def long_record(self) -> float:
        return round((self.card.let_down + PADDING_LET_DOWN) / (self.card.orders + PADDING_ORDERS), 2)


def rank(entrants: Sequence[Entrant]) -> tuple[list[Entrant], list[Entrant]]:
    """Return everyone, best first, and those of them who tie for the lead. The whole record orders a tie."""
    ordered = sorted(entrants, key=lambda each: (each.tier, each.cost, each.long_record))
    tied = [each for each in ordered if each.tier == ordered[0].tier and each.cost - ordered[0].cost < TOO_CLOSE]
    tied.sort(key=lambda each: each.long_record)
    return tied + ordered[len(tied) :], tied if len(tied) > 1 else []


def what_decided(ahead: Entrant, behind: Entrant) -> Factor | None:
    """Return the factor that did most to put one ahead of the other, or None if their tiers did."""
    if ahead.tier != behind.tier:
        return None
    return max(Factor, key=lambda factor: behind.costs[factor] - ahead.costs[factor])
