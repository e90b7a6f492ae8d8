"""How likely one vendor is to let one request down. Pure functions: no database, and no clock."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from math import exp
from statistics import fmean, median

from decisions.buy.answers import Need, Risk, Scorecard
from ledger.orders import Purchase

RECENCY = 0.7  # Each later order leaves an earlier one this much of its weight. Time alone takes nothing away.
ASSUMED_DELAY = 7  # Days, for a late order at a firm that has had none.
ASSUMED_REJECTED = 0.03
FIRM_WEIGHT = 0.7  # The firm's own average counts as this many of the vendor's orders, so a new vendor is not perfect.
OUTSIDE_WEIGHT = 0.5  # A flood says less about the next order than a production fault does.
NEVER_CERTAIN = 0.01  # However good the record, and however much the slack.
TOO_LATE = 0.95  # The chance of missing the date when the promise itself is after it.
# A note on the same difficulty has a similarity of about 0.25 to 0.45 to a request, and an unrelated one mostly less.
UNRELATED, THE_SAME, LEAST_WEIGHT = 0.15, 0.45, 0.25
MOST_PRECEDENTS = 5
FORECAST_WEIGHT = 2  # What the forecast so far counts for, beside precedents that weigh up to 1 each.
FURTHEST_MOVE = 0.25  # In the chance of missing the date.


@dataclass(frozen=True)
class Vendor:
    party_id: int
    name: str
    price: int | None
    promised_date: date | None
    chance_late: float  # From the delivery forecast.
    purchases: Sequence[Purchase]
    similarities: Mapping[int, float] = field(default_factory=dict)  # To the request, by order id.

    @cached_property
    def orders(self) -> list[list[Purchase]]:
        """The finished lines of each order, by when the last of them ended."""
        lines = defaultdict(list)
        for each in sorted((each for each in self.purchases if each.ended_on and not each.withdrawn), key=_ending):
            lines[each.number].append(each)
        return sorted(lines.values(), key=lambda order: _ending(order[-1]))

    @cached_property
    def ended(self) -> list[Purchase]:
        """The orders that had a promised date. Of one with several lines, the worst line stands for it."""
        judged = ([each for each in order if each.days_late is not None] for order in self.orders)
        return [max(lines, key=_badness) for lines in judged if lines]


def _badness(purchase: Purchase) -> tuple[bool, int, bool]:
    return purchase.failed, their_delay(purchase), not purchase.on_time_in_full


def _ending(purchase: Purchase) -> tuple[date | None, int]:
    return purchase.ended_on, purchase.id


def their_delay(purchase: Purchase) -> int:
    return 0 if purchase.cause == "ours" else purchase.days_late or 0


def scorecard(vendor: Vendor, need: Need, as_of: date) -> Scorecard:
    ended = vendor.ended
    leads = [(each.promised_date - each.order_date).days for each in vendor.purchases if each.promised_date]
    days_left = (need.need_by - as_of).days
    if vendor.promised_date:
        slack = (need.need_by - vendor.promised_date).days
    else:  # They would be asked to meet the date, so a long usual lead time only means that there is no slack.
        slack = max(days_left - round(median(leads)), 0) if leads else 0
    slack = min(slack, days_left)  # Nothing can come before today, whatever was quoted.
    rejections = [each.rejected_share for each in vendor.purchases if each.rejected_share is not None]
    return Scorecard(
        party_id=vendor.party_id,
        name=vendor.name,
        price=vendor.price,
        promised_date=vendor.promised_date,
        slack=slack,
        orders=len(ended),
        mean_delay=round(fmean(each.days_late or 0 for each in ended), 1) if ended else None,
        on_time_in_full=round(fmean(each.on_time_in_full for each in ended), 3) if ended else None,
        rejected=round(fmean(rejections), 3) if rejections else None,
        over_budget=vendor.price is not None and need.budget is not None and vendor.price > need.budget,
        too_late=slack < 0,
    )


def _missed(purchase: Purchase, slack: int) -> bool:
    return purchase.failed or their_delay(purchase) > slack


def _risk(card: Scorecard, miss: float, delay: float, rejected: float) -> Risk:
    rejected = min(rejected, 0.9)
    cost = None if card.price is None else round(card.price / (1 - rejected))
    miss = max(miss, TOO_LATE) if card.too_late else miss
    return Risk(
        party_id=card.party_id, miss=round(miss, 3), delay=round(delay, 1), rejected=round(rejected, 3), cost=cost
    )


def from_figures(vendor: Vendor, card: Scorecard) -> Risk:
    """Plain averages. With no orders, it is a toss-up."""
    miss = fmean(each.failed or (each.days_late or 0) > card.slack for each in vendor.ended) if card.orders else 0.5
    return _risk(card, miss, card.mean_delay or 0, card.rejected or 0)


def from_record(vendor: Vendor, card: Scorecard, everyone: Sequence[Purchase]) -> Risk:
    """The chance of being late at all, times the chance that a late order of theirs is later than the slack."""
    weighted = [(each, _weight(each, age)) for age, each in enumerate(reversed(vendor.ended))]
    usual_delay = median([delay for each in everyone if (delay := their_delay(each))] or [ASSUMED_DELAY])
    late = [(each, weight) for each, weight in weighted if their_delay(each)]
    late_by = _shrunk([(their_delay(each), weight) for each, weight in late], usual_delay, FIRM_WEIGHT)
    beyond_slack = _shrunk(
        [(1 if each.failed else _chance_beyond(card.slack, their_delay(each)), weight) for each, weight in late],
        _chance_beyond(card.slack, usual_delay),
        FIRM_WEIGHT,
    )
    usual_rejected = fmean(
        [each.rejected_share for each in everyone if each.rejected_share is not None] or [ASSUMED_REJECTED]
    )
    rejections = [
        (each.rejected_share, _weight(each, age) / len(order))
        for age, order in enumerate(reversed(vendor.orders))
        for each in order
        if each.rejected_share is not None
    ]
    miss = max(vendor.chance_late * beyond_slack, NEVER_CERTAIN)
    return _risk(card, miss, vendor.chance_late * late_by, _shrunk(rejections, usual_rejected, FIRM_WEIGHT))


def _weight(purchase: Purchase, later_orders: int) -> float:
    return RECENCY**later_orders * (OUTSIDE_WEIGHT if purchase.cause == "outside" else 1)


def _chance_beyond(slack: int, delay: float) -> float:
    """One delay is only a guide to the next, so it is taken as the mean of an exponential spread."""
    return exp(-max(slack, 0) / delay)


def _shrunk(observations: Sequence[tuple[float, float]], prior: float, prior_weight: float) -> float:
    total = sum(value * weight for value, weight in observations) + prior * prior_weight
    return total / (sum(weight for _, weight in observations) + prior_weight)


def precedents(vendor: Vendor) -> list[tuple[Purchase, float]]:
    ended = (each for each in vendor.purchases if each.days_late is not None)
    weighed = (
        (each, min((vendor.similarities.get(each.id, 0) - UNRELATED) / (THE_SAME - UNRELATED), 1)) for each in ended
    )
    return sorted((pair for pair in weighed if pair[1] >= LEAST_WEIGHT), key=lambda pair: -pair[1])[:MOST_PRECEDENTS]


def from_precedents(risk: Risk, vendor: Vendor, card: Scorecard) -> Risk:
    found = precedents(vendor)
    miss = _shrunk([(_missed(each, card.slack), weight) for each, weight in found], risk.miss, FORECAST_WEIGHT)
    rejections = [(each.rejected_share, weight) for each, weight in found if each.rejected_share is not None]
    return _risk(
        card,
        min(max(miss, risk.miss - FURTHEST_MOVE, NEVER_CERTAIN), risk.miss + FURTHEST_MOVE),
        _shrunk([(their_delay(each), weight) for each, weight in found], risk.delay, FORECAST_WEIGHT),
        _shrunk(rejections, risk.rejected, FORECAST_WEIGHT),
    )
