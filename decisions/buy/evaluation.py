"""Ranking the vendors for one request, and saying why. Pure functions: no database, and no clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from statistics import median

from decisions.adjustments import Adjustment, Evidence
from decisions.buy.answers import Answer, Need, Risk, Scorecard, Situation
from decisions.buy.risks import Vendor, from_figures, from_precedents, from_record, precedents, scorecard, their_delay
from ledger.orders import Purchase
from ledger.wording import counted
from memory.playbook.rules import Guidance, in_force, tips, vendor_figures

METHOD = "buy-3"  # Stored with each decision. Change it whenever the same inputs would give other advice.
# An assumption: what missing the date costs, as a share of the order's price.
COST_OF_MISSING = {"high": 1.0, "normal": 0.35, "low": 0.05}
THIN_BELOW = 4  # Orders.
WORTH_SAYING = 0.02  # A smaller change in a chance or a share is not shown as an adjustment.
ORDERS_CITED = 6
PLACES = {"rank_first": (-1, "first, among quotes that are in time and in budget"), "rank_last": (1, "last")}
VENDOR = "[VENDOR]"  # Stands for the name in an assessment, which a language model may be given.


@dataclass(frozen=True)
class Evaluation:
    situation: Situation
    figures_alone: Answer
    with_memory: Answer
    adjustments: list[Adjustment]


def evaluate(
    need: Need,
    vendors: Sequence[Vendor],
    everyone: Sequence[Purchase],
    as_of: date,
    *,
    awaits_memory: bool = False,
    guidance: Sequence[Guidance] = (),
) -> Evaluation:
    cards = {vendor.party_id: scorecard(vendor, need, as_of) for vendor in vendors}
    plain, recorded, informed = [], [], []
    adjustments: list[Adjustment] = []
    places: dict[int, int] = {}
    for vendor in vendors:
        card = cards[vendor.party_id]
        plain.append(from_figures(vendor, card))
        recorded.append(from_record(vendor, card, everyone))
        recalled = from_precedents(recorded[-1], vendor, card)
        figures = vendor_figures(vendor.party_id, vendor.purchases, as_of)
        words = {"reasons": tuple(_reasons(vendor, card, need, as_of)), "tips": tips(guidance, figures)}
        informed.append(recalled.model_copy(update=words))
        adjustments += _adjustments(vendor, as_of, plain[-1], recorded[-1], recalled)
        rules = in_force(guidance, figures)
        if rule := rules.get("rank_last") or rules.get("rank_first"):
            places[vendor.party_id], change = PLACES[rule.effect]
            moved = {"moved": "rank", "change": change, "because": rule.because, "party_id": vendor.party_id}
            adjustments.append(Adjustment.model_validate({"source": "rule", "evidence": (), **moved}))
    ranking = _ranked(informed, cards, need, places)
    miss_after = {
        source: {risk.party_id: risk.miss for risk in risks}
        for source, risks in (("record", recorded), ("precedents", informed))
    }
    return Evaluation(
        Situation(need=need, vendors=tuple(cards.values()), awaits_memory=awaits_memory),
        Answer(ranking=_ranked(plain, cards, need, {})),
        Answer(ranking=ranking, miss_after=miss_after, assessment=_assessment(ranking[0]) if ranking else ""),
        adjustments,
    )


def _ranked(risks: Sequence[Risk], cards: dict[int, Scorecard], need: Need, places: dict[int, int]) -> tuple[Risk, ...]:
    """By cost after rejections, with the chance of missing the date priced in. A flagged quote goes last."""
    unquoted = median([card.price for card in cards.values() if card.price is not None] or [1])

    def order(risk: Risk) -> tuple[bool, bool, bool, int, float]:
        card = cards[risk.party_id]
        cost = unquoted / (1 - risk.rejected) if risk.cost is None else risk.cost
        place = places.get(risk.party_id, 0)
        return (
            place > 0,
            card.too_late,
            card.over_budget,
            place,
            cost * (1 + COST_OF_MISSING[need.priority] * risk.miss),
        )

    return tuple(sorted(risks, key=order))


def _reasons(vendor: Vendor, card: Scorecard, need: Need, as_of: date) -> Iterator[str]:
    if need.need_by < as_of:
        yield f"You needed it {counted((as_of - need.need_by).days, 'day')} ago."
    elif card.too_late:
        yield f"Their date is {counted(-card.slack, 'day')} after you need it."
    elif card.promised_date and card.promised_date < as_of:
        yield "Their quoted date has passed, so ask for a new one."
    if card.over_budget:
        yield "Their quote is over the budget."
    if overdue := {each.number for each in vendor.purchases if each.is_overdue(as_of)}:
        yield f"They have {counted(len(overdue), 'order')} overdue now."
    yield from _record(vendor)


def _record(vendor: Vendor) -> Iterator[str]:
    delays = [their_delay(each) for each in vendor.ended]
    if not delays:
        lacking = "No finished order had a promised date" if vendor.purchases else "No orders on record"
        yield f"{lacking}, so they are unknown, and are taken to be like your other vendors."
        return
    late, recent = sum(map(bool, delays)), len(list(takewhile(lambda delay: not delay, reversed(delays))))
    if not late:
        yield f"On time on {counted(len(delays), 'order')}, and never late."
    else:
        longest = max((their_delay(each) for each in vendor.ended if not each.failed), default=0)
        by = f", by up to {counted(longest, 'day')}" if longest else ""
        yield f"Late on {late} of {counted(len(delays), 'order')}{by}."
        if failed := sum(each.failed for each in vendor.ended):
            yield f"{counted(failed, 'order')} had to be cancelled because of them."
        last = "order" if recent == 1 else f"{recent} orders"
        if not recent and not vendor.ended[-1].failed:
            yield f"Their latest was {counted(delays[-1], 'day')} late."
        elif 0 < recent < THIN_BELOW and len(delays) > recent + 1 and delays[-recent - 2]:
            yield f"They have recovered on their last {last}, which is encouraging but thin evidence."
            return
    if len(delays) < THIN_BELOW:
        yield "That is thin evidence."


def _adjustments(vendor: Vendor, as_of: date, plain: Risk, recorded: Risk, recalled: Risk) -> Iterator[Adjustment]:
    if change := _change(plain, recorded):
        finished = vendor.ended or [order[-1] for order in vendor.orders]
        cited = [*(each for each in vendor.purchases if each.is_overdue(as_of)), *reversed(finished)]
        because = (
            "Recent and overdue orders count for more, and a short record is pulled toward that of all your vendors."
        )
        yield _adjustment(vendor, "record", change, because, cited)
    if change := _change(recorded, recalled):
        cited = [each for each, _ in precedents(vendor)]
        because = f"What was noted on {counted(len(cited), 'earlier order')} resembles this request."
        yield _adjustment(vendor, "precedents", change, because, cited)


def _change(before: Risk, after: Risk) -> str:
    figures = {"chance of missing the date": (before.miss, after.miss), "rejections": (before.rejected, after.rejected)}
    return "; ".join(
        f"{name} {old:.0%} to {new:.0%}" for name, (old, new) in figures.items() if abs(new - old) >= WORTH_SAYING
    )


def _adjustment(vendor: Vendor, source: str, change: str, because: str, cited: Sequence[Purchase]) -> Adjustment:
    evidence = [
        Evidence(
            record=f"order-{each.id}",
            day=each.ended_on or each.order_date,
            text=f"Order {each.number}: {each.summary}.",
            words=each.note,
        )
        for each in cited[:ORDERS_CITED]
    ]
    values = {"source": source, "moved": "risk", "change": change, "because": because, "evidence": evidence}
    return Adjustment.model_validate(values | {"party_id": vendor.party_id})


def _assessment(best: Risk) -> str:
    risk = f"{VENDOR} is the best choice for this request. Their chance of missing the date is {best.miss:.0%}."
    return " ".join([risk, *best.reasons])
