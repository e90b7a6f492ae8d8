"""Recording the advice on an open request, and how a decided one turned out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from decisions.buy.answers import Answer
from decisions.buy.evaluation import METHOD, evaluate
from decisions.buy.models import Candidate, PurchaseRequest
from decisions.buy.risks import Vendor
from decisions.cases import new_decision, record_decision
from decisions.forecasting.deliveries import DeliveryModel, chances_late
from decisions.models import Case, Decision, Desk, Outcome
from ledger.orders import Purchase
from ledger.purchases import Line
from ledger.queries.purchases import purchase_history
from memory.playbook.queries import guidance_for


def as_lines(history: Sequence[Purchase]) -> list[Line]:
    return [each.as_line() for each in history if not each.withdrawn]


def decide(
    request: PurchaseRequest,
    history: Sequence[Purchase],
    model: DeliveryModel,
    recalled: Mapping[int, Mapping[int, float]] | None,
    today: date,
) -> None:
    """`recalled` has, for each vendor, their noted orders' similarity to the request. None if memory was not asked."""
    candidates = list(request.candidates.select_related("party").order_by("party__name_key", "pk"))
    theirs = defaultdict(list)
    for purchase in history:
        theirs[purchase.party_id].append(purchase)
    questions = [_as_ordered(request, each, today) for each in candidates]
    vendors = [
        Vendor(
            each.party_id,
            each.party.name,
            each.price,
            each.promised_date,
            chance,
            theirs[each.party_id],
            (recalled or {}).get(each.party_id, {}),
        )
        for each, chance in zip(candidates, chances_late(model, questions, as_lines(history), today), strict=True)
    ]
    noted = any(each.note for vendor in vendors for each in vendor.purchases)
    evaluation = evaluate(
        request.need, vendors, history, today, awaits_memory=noted and recalled is None, guidance=guidance_for(Desk.BUY)
    )
    compared = ["Compared the request with the notes on them."] if noted and recalled else []
    decision = new_decision(
        METHOD,
        situation=evaluation.situation,
        figures_alone=evaluation.figures_alone,
        with_memory=evaluation.with_memory,
        adjustments=evaluation.adjustments,
        steps=["Read each vendor's orders.", *compared],
    )
    record_decision(request, decision, as_of=today)


def _as_ordered(request: PurchaseRequest, candidate: Candidate, today: date) -> Line:
    """The order that approving them today would record."""
    promised = max(candidate.promised_date or request.need_by, today)
    return Line("", "", str(candidate.party_id), request.item, float(request.quantity), today, promised, None, None)


def settle_requests(today: date, party_id: int | None) -> None:
    """Score the chosen vendor's chance of missing the date, as it stood at approval. A correction scores it again."""
    decided = PurchaseRequest.objects.exclude(order=None).select_related("case__outcome", "order")
    requests = list(decided.filter(order__party=party_id) if party_id else decided)
    if not requests:
        return
    vendors = {request.order.party_id for request in requests if request.order}
    purchases = {each.id: each for each in purchase_history(today, vendors)}
    for request in requests:
        purchase = purchases.get(request.order_id or 0)
        result = _result(request, purchase) if purchase and purchase.ended_on else None
        recorded = getattr(request.case, "outcome", None)
        if result == (recorded and recorded.result):
            continue
        Outcome.objects.filter(case=request.case_id).delete()
        Case.objects.filter(pk=request.case_id).update(closed_on=purchase and purchase.ended_on)
        if purchase and result and (decision := request.decision()):
            _outcome(decision, purchase, result).save()


def _result(request: PurchaseRequest, purchase: Purchase) -> dict[str, object]:
    assert purchase.ended_on
    missed = None if purchase.withdrawn else purchase.failed or purchase.ended_on > request.need_by
    return {"ended_on": purchase.ended_on.isoformat(), "missed": missed}


def _outcome(decision: Decision, purchase: Purchase, result: dict[str, object]) -> Outcome:
    informed, plain = (
        Answer.model_validate(decision.with_memory),
        Answer.model_validate(decision.figures_alone).of(purchase.party_id),
    )
    assert plain
    assert purchase.ended_on
    chances = {"figures": plain.miss} | {
        source: each[purchase.party_id] for source, each in informed.miss_after.items()
    }
    # The Brier score, out of 100: it is lowest for chances that are honest.
    errors = {source: round(100 * (chance - bool(result["missed"])) ** 2, 2) for source, chance in chances.items()}
    return Outcome(
        case_id=decision.case_id,
        date=purchase.ended_on,
        result=result,
        errors={} if result["missed"] is None else errors,
        followed=informed.ranking[0].party_id == purchase.party_id,
    )
