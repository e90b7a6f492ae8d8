"""This module works out how likely one vendor is to let one request down."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from math import exp
from statistics import fmean, median

from decisions.buy.advice.answers import LastOrder, Need, Risk, Scorecard, Terms
from ledger.rules.orders import Purchase
from memory.grounding.text import folded_words

RECENCY = 0.7  # Each later order leaves an earlier one this much of its weight. Time alone takes nothing away.
ASSUMED_DELAY = 7  # Days, for a late order at a firm that has had too few.
FEWEST_DELAYS = 3  # Assumed ones make up the number, so that one short delay does not make any slack look safe.
ASSUMED_REJECTED = 0.03
ASSUMED_VENDORS = 2  # With that share. They keep one bad vendor from being taken for the usual kind.
BADLY_REJECTED = 0.1  # From this share, an order let the firm down even if it came on time.
SHORTEST_WORD = 3  # Shorter ones, such as "of" and "mm", say nothing about what an item is.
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
class Showing:
    """This holds how a vendor has done so far on one order, which need not have ended."""

    lines: Sequence[Purchase]
    worst: Purchase  # The line that stands for it.
    delay: int | None  # None if no line has been judged against a promised date.
    rejected: float | None

    @property
    def never_came(self) -> bool:
        """Say whether the order was cancelled or ended short, so that no slack would have been enough."""
        return self.worst.failed or bool(self.worst.short_share and self.worst.ended_on)

    @property
    def fell_short(self) -> bool:
        return bool(self.delay or self.worst.failed or self.worst.short_share)

    @property
    def let_down(self) -> bool:
        return self.fell_short or (self.rejected or 0) >= BADLY_REJECTED

    def missed(self, slack: int) -> bool:
        return self.never_came or (self.delay or 0) > slack


def showing(lines: Sequence[Purchase], as_of: date) -> Showing:
    delays = [delay for line in lines if (delay := line.delay(as_of)) is not None]
    shares = [line.rejected_share for line in lines if line.rejected_share is not None]
    worst = max(
        lines, key=lambda line: (line.failed, line.short_share, line.delay(as_of) or 0, line.rejected_share or 0)
    )
    return Showing(lines, worst, max(delays, default=None), fmean(shares) if shares else None)


@dataclass(frozen=True)
class Vendor:
    party_id: int
    name: str
    terms: Terms
    chance_late: float  # From the delivery forecast, in which a short order counts as late.
    purchases: Sequence[Purchase]
    as_of: date
    similarities: Mapping[int, float] = field(default_factory=dict)  # To the request, by order id.

    @cached_property
    def orders(self) -> list[Showing]:
        """List the orders of which anything is known, with the latest news last. An order's lines count as one."""
        lines = defaultdict(list)
        for line in sorted(self.purchases, key=_latest_news):
            if line.last_came or line.failed or line.is_overdue(self.as_of):
                lines[line.number].append(line)
        return [showing(order, self.as_of) for order in sorted(lines.values(), key=lambda own: _latest_news(own[-1]))]

    @cached_property
    def timed(self) -> list[Showing]:
        return [order for order in self.orders if order.delay is not None or order.fell_short]

    @cached_property
    def inspected(self) -> list[float]:
        return [order.rejected for order in self.orders if order.rejected is not None]


def _latest_news(line: Purchase) -> tuple[date, int]:
    return line.ended_on or line.last_came or line.promised_date or line.order_date, line.id


@dataclass(frozen=True)
class Usual:
    """This holds what to expect of a vendor before their own record is known."""

    delay: float  # Of an order that is late.
    rejected: float | None

    @classmethod
    def among(cls, everyone: Sequence[Purchase]) -> "Usual":
        delays = [line.days_late for line in everyone if line.days_late and line.cause != "ours" and not line.failed]
        delays += [ASSUMED_DELAY] * (FEWEST_DELAYS - len(delays))
        shares = defaultdict(list)
        for line in everyone:
            if line.rejected_share is not None:
                shares[line.party_id].append(line.rejected_share)
        rejected = median([*map(fmean, shares.values()), *[ASSUMED_REJECTED] * ASSUMED_VENDORS]) if shares else None
        return cls(median(delays), rejected)


def item_words(item: str) -> set[str]:
    words = (word for word in folded_words(item) if len(word) >= SHORTEST_WORD and word not in ("and", "for", "the"))
    return {word.removesuffix("s") for word in words}


def _last_order(vendor: Vendor, need: Need) -> LastOrder | None:
    """Find their latest priced order of the item that is most like this one."""
    wanted = item_words(need.item)
    shared = {item: len(wanted & item_words(item)) for item in {line.item for line in vendor.purchases}}
    placed = (line for line in vendor.purchases if not (line.failed or line.withdrawn))
    priced = [line for line in placed if line.amount and line.quantity and shared[line.item]]
    if not priced:
        return None
    last = max(priced, key=lambda line: (shared[line.item], line.order_date, line.id))
    goods = {"quantity": last.quantity, "unit": last.unit, "item": last.item}
    return LastOrder.model_validate({"day": last.order_date, "price": last.amount, "currency": last.currency, **goods})


def scorecard(vendor: Vendor, need: Need) -> Scorecard:
    timed, terms = vendor.timed, vendor.terms
    leads = [
        (purchase.promised_date - purchase.order_date).days for purchase in vendor.purchases if purchase.promised_date
    ]
    days_left = (need.need_by - vendor.as_of).days
    if terms.promised_date and terms.promised_date >= vendor.as_of:
        slack = (need.need_by - terms.promised_date).days
    elif terms.price is not None:  # With no date that still stands, it would be promised for the need-by date.
        slack = 0
    else:  # They would be asked to meet the date, so a long usual lead time only means that there is no slack.
        slack = max(days_left - round(median(leads)), 0) if leads else 0
    slack = min(slack, days_left)  # Nothing can come before today, whatever was quoted.
    return Scorecard(
        **dict(terms),
        party_id=vendor.party_id,
        name=vendor.name,
        slack=slack,
        orders=len(timed),
        let_down=sum(order.let_down for order in timed),
        mean_delay=round(fmean(order.delay or 0 for order in timed), 1) if timed else None,
        on_time_in_full=round(fmean(not order.fell_short for order in timed), 3) if timed else None,
        rejected=round(fmean(vendor.inspected), 3) if vendor.inspected else None,
        over_budget=terms.payable is not None and need.budget is not None and terms.payable > need.budget,
        too_late=slack < 0,
        last_order=_last_order(vendor, need),
    )


def _risk(card: Scorecard, miss: float, delay: float, rejected: float | None) -> Risk:
    rejected = rejected and round(min(rejected, 0.9), 3)
    cost = card.landed and round(card.landed / (1 - (rejected or 0)))
    miss = max(miss, TOO_LATE) if card.too_late else miss
    return Risk(party_id=card.party_id, miss=round(miss, 3), delay=round(delay, 1), rejected=rejected, cost=cost)


def from_figures(vendor: Vendor, card: Scorecard) -> Risk:
    """Estimate the risk from the vendor's plain averages. With no orders, the chance of a miss is a half."""
    miss = fmean(order.missed(card.slack) for order in vendor.timed) if card.orders else 0.5
    return _risk(card, miss, card.mean_delay or 0, card.rejected)


def from_record(vendor: Vendor, card: Scorecard, usual: Usual) -> Risk:
    """Estimate the risk as the chance of being late or short at all, times the chance that the slack is too little."""
    bad = [(order, weight) for order, weight in _weighted(vendor.timed) if order.fell_short]
    late_by = _shrunk([(order.delay, weight) for order, weight in bad if order.delay], usual.delay, FIRM_WEIGHT)
    beyond_slack = _shrunk(
        [
            (1 if order.never_came else _chance_beyond(card.slack, order.delay or usual.delay), weight)
            for order, weight in bad
        ],
        _chance_beyond(card.slack, usual.delay),
        FIRM_WEIGHT,
    )
    rejections = [(order.rejected, weight) for order, weight in _weighted(vendor.orders) if order.rejected is not None]
    rejected = None if usual.rejected is None else _shrunk(rejections, usual.rejected, FIRM_WEIGHT)
    return _risk(card, max(vendor.chance_late * beyond_slack, NEVER_CERTAIN), vendor.chance_late * late_by, rejected)


def _weighted(orders: Sequence[Showing]) -> list[tuple[Showing, float]]:
    return [
        (order, RECENCY**later * (OUTSIDE_WEIGHT if order.worst.cause == "outside" else 1))
        for later, order in enumerate(reversed(orders))
    ]


def _chance_beyond(slack: int, delay: float) -> float:
    """Return the chance that the next delay exceeds the slack, taking `delay` as the mean of an exponential spread."""
    return exp(-max(slack, 0) / delay)


def _shrunk(observations: Sequence[tuple[float, float]], prior: float, prior_weight: float) -> float:
    total = sum(value * weight for value, weight in observations) + prior * prior_weight
    return total / (sum(weight for _, weight in observations) + prior_weight)


def precedents(vendor: Vendor) -> list[tuple[Purchase, float]]:
    """List the vendor's ended orders whose notes most resemble the request, each with its weight."""
    ended = (purchase for purchase in vendor.purchases if purchase.days_late is not None)
    weighed = (
        (purchase, min((vendor.similarities.get(purchase.id, 0) - UNRELATED) / (THE_SAME - UNRELATED), 1))
        for purchase in ended
    )
    return sorted((pair for pair in weighed if pair[1] >= LEAST_WEIGHT), key=lambda pair: -pair[1])[:MOST_PRECEDENTS]


def from_precedents(risk: Risk, vendor: Vendor, card: Scorecard) -> Risk:
    """Move a risk toward what happened on the vendor's orders that resemble the request."""
    found = [(showing([line], vendor.as_of), weight) for line, weight in precedents(vendor)]
    miss = _shrunk([(order.missed(card.slack), weight) for order, weight in found], risk.miss, FORECAST_WEIGHT)
    rejections = [(order.rejected, weight) for order, weight in found if order.rejected is not None]
    return _risk(
        card,
        min(max(miss, risk.miss - FURTHEST_MOVE, NEVER_CERTAIN), risk.miss + FURTHEST_MOVE),
        _shrunk([(order.delay or 0, weight) for order, weight in found], risk.delay, FORECAST_WEIGHT),
        None if risk.rejected is None else _shrunk(rejections, risk.rejected, FORECAST_WEIGHT),
    )
