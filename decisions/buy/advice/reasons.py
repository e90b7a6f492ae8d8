"""This module says why a vendor stands where they do, beginning with what decided it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from statistics import fmean

from decisions.buy.advice.answers import Need, Scorecard
from decisions.buy.advice.ranking import Entrant, Factor, what_decided
from decisions.buy.advice.risks import BADLY_REJECTED, Vendor
from ledger.wording import counted

THIN_BELOW = 4  # Orders.
REJECTS_WORTH_SAYING = 0.05
VENDOR = "[VENDOR]"  # Stands for the name in an assessment, which a language model may be given.


def reasons(vendor: Vendor, need: Need, own: Entrant, ranking: Sequence[Entrant], *, is_tied: bool) -> tuple[str, ...]:
    """List a vendor's reasons. The leader is compared with the next vendor, and everyone else with the leader."""
    leads = own is ranking[0]
    factor, compared = None, []
    if len(ranking) > 1 and not is_tied:
        other = ranking[1 if leads else 0]
        factor = what_decided(own, other) if leads else what_decided(other, own)
        if factor is None:
            compared = list(_tier_comparison(own, other, leads=leads))
        elif leads or not _record_explains(factor, vendor, own, other):
            compared = [_comparison(factor, own, other, leads=leads)]
    deliveries, rejects = list(_deliveries(vendor)), list(_rejects(vendor))
    only_rejects = not any(order.fell_short for order in vendor.timed)
    record = rejects + deliveries if factor == Factor.REJECTS or only_rejects else deliveries + rejects
    return (*_flags(vendor, own.card, need), *compared, *record, *_weight_of_evidence(vendor))


def assessment(best: Entrant, said: Sequence[str], tied: Sequence[Entrant]) -> str:
    if best.card.price is None:
        ask = (
            f"It is too close to call who would meet your date, so ask {VENDOR} and the others."
            if tied
            else f"Ask {VENDOR} first."
        )
        verdict = f"Nobody has quoted yet. {ask}"
    elif best.card.too_late:
        verdict = f"{VENDOR} comes first, though their quote misses your date."
    elif tied:
        verdict = f"It is too close to call between {counted(len(tied), 'quote')}, one of them from {VENDOR}."
    else:
        verdict = f"{VENDOR} is the best choice for this request."
    return " ".join([verdict, *said])


def _flags(vendor: Vendor, card: Scorecard, need: Need) -> Iterator[str]:
    if need.need_by < vendor.as_of:
        yield f"You needed it {counted((vendor.as_of - need.need_by).days, 'day')} ago."
    elif card.too_late:
        yield f"Their date is {counted(-card.slack, 'day')} after you need it."
    elif card.promised_date and card.promised_date < vendor.as_of:
        yield "Their quoted date has passed, so ask for a new one."
    if card.over_budget and card.payable and need.budget:
        yield f"Their quote is {_per_cent(card.payable / need.budget - 1)} over the budget."


def _per_cent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _record_explains(factor: Factor, vendor: Vendor, own: Entrant, leader: Entrant) -> bool:
    """Tell whether a vendor's own record shows why they are behind, so that no comparison is needed."""
    if factor == Factor.REJECTS:
        return any(_rejects(vendor))
    has_failed = any(order.fell_short for order in vendor.timed)
    return factor == Factor.DELIVERY and has_failed and own.card.slack >= leader.card.slack


def _comparison(factor: Factor, own: Entrant, other: Entrant, *, leads: bool) -> str:
    which = "the next" if leads else "the leading"
    if factor == Factor.PRICE and own.card.landed and other.card.landed:
        gap = _per_cent(abs(own.card.landed / other.card.landed - 1))
        return f"Their landed cost is {gap} {'below' if leads else 'above'} {which} quote."
    if factor == Factor.REJECTS:
        ours, theirs = own.risk.rejected or 0, other.risk.rejected or 0
        return f"Rejects decide it: expect about {ours:.0%} from them, against {theirs:.0%} from {which} vendor."
    if own.card.too_late and (days := abs(own.card.slack - other.card.slack)):
        return f"Delivery decides it: {counted(days, 'day')} {'sooner' if leads else 'later'} than {which} vendor."
    chances = f"{own.risk.miss:.0%} chance of missing the date, against {other.risk.miss:.0%} for {which} vendor"
    return f"Delivery decides it: {chances}."


def _tier_comparison(own: Entrant, other: Entrant, *, leads: bool) -> Iterator[str]:
    """Say what keeps two vendors in different tiers, unless this vendor's own flags or want of a quote say it."""
    ours, theirs = own.tier, other.tier
    if ours.has_no_quote != theirs.has_no_quote:
        return
    if ours.is_ruled_last != theirs.is_ruled_last:
        yield f"A rule of your playbook ranks {'the next vendor' if leads else 'them'} last."
    elif ours.is_too_late != theirs.is_too_late:
        if leads:
            yield "The next quote comes after you need it."
    elif ours.is_over_budget != theirs.is_over_budget:
        if leads:
            yield "The next quote is over the budget."
    else:
        yield f"A rule of your playbook ranks {'them' if leads else 'the leading vendor'} first."


def _deliveries(vendor: Vendor) -> Iterator[str]:
    timed = vendor.timed
    if not timed:
        if vendor.purchases:
            yield "No order has yet been held to a promised date, so their timing is taken to be a usual vendor's."
        else:
            yield "No orders on record, so they are unknown, and are taken to be like a usual vendor."
        return
    orders = counted(len(timed), "order")
    if short := [order.worst for order in timed if order.worst.short_share]:
        yield f"Short on {len(short)} of {orders}, by up to {max(line.short_share for line in short):.0%}."
    if late := [order for order in timed if order.delay]:
        longest = max((order.delay or 0 for order in late if not order.worst.failed), default=0)
        by = f", by up to {counted(longest, 'day')}" if longest else ""
        yield f"Late on {len(late)} of {orders}{by}."
    if failed := sum(order.worst.failed for order in timed):
        yield f"{counted(failed, 'order')} had to be cancelled because of them."
    if overdue := {line.number for line in vendor.purchases if line.is_overdue(vendor.as_of)}:
        yield f"They have {counted(len(overdue), 'order')} overdue now."
    elif len(timed) > 1 and timed[-1].delay and not timed[-1].worst.failed:
        yield f"Their latest was {counted(timed[-1].delay, 'day')} late."
    if not any(order.let_down for order in timed):
        yield f"On time and in full on {orders}."


def _rejects(vendor: Vendor) -> Iterator[str]:
    if not (shares := vendor.inspected):
        return
    if len(shares) > 1 and shares[-1] >= BADLY_REJECTED:
        yield f"{shares[-1]:.0%} of their latest delivery was rejected, and {fmean(shares):.0%} on average."
    elif fmean(shares) >= REJECTS_WORTH_SAYING:
        yield f"{fmean(shares):.0%} of their goods were rejected, over {counted(len(shares), 'order')}."


def _weight_of_evidence(vendor: Vendor) -> Iterator[str]:
    bad = [order.let_down for order in vendor.timed]
    recent = len(list(takewhile(lambda let_down: not let_down, reversed(bad))))
    if 0 < recent < THIN_BELOW and len(bad) > recent + 1 and bad[-recent - 2]:
        last = "order" if recent == 1 else f"{recent} orders"
        yield f"They have recovered on their last {last}, which is encouraging but thin evidence."
    elif 0 < len(bad) < THIN_BELOW:
        yield "That is thin evidence."
