from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import count
from typing import Any

from django.db.models import Count

from decisions.buy.answers import Answer
from decisions.buy.changes import BuyChange
from decisions.buy.models import Candidate, PurchaseRequest
from decisions.cases.recording import make_choice
from decisions.models import Case, Choice, DeskName
from ledger.actions.purchases import record_order
from ledger.models import Party, PurchaseOrder
from memory.grounding.text import folded_words
from tenants.changes import record_change
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError
from tenants.saving import assign, require_storable, save_valid

REQUESTS = "purchase requests"  # A lock, held to raise one or to number its order.
MOST_SUGGESTED = 6
MOST_CANDIDATES = 20  # Each costs a recall whenever the request is evaluated.
SHORTEST_WORD = 3  # Shorter ones, such as "of" and "mm", say nothing about what an item is.


def raise_request(
    *,
    item: str,
    quantity: Decimal,
    need_by: date,
    currency: str,
    unit: str = "",
    budget: int | None = None,
    priority: str = PurchaseRequest.Priority.NORMAL,
    notes: str = "",
) -> PurchaseRequest:
    """Those who have supplied such items become its first candidates. Sent again on the same day, it is raised once."""
    today = current_tenant().today()
    _require_possible(quantity, need_by)
    require_storable(item, unit, currency, priority, notes)
    need = {"item": item, "quantity": quantity, "unit": unit, "need_by": need_by}
    need |= {"currency": currency, "budget": budget, "priority": priority, "notes": notes}
    lock(REQUESTS)
    if twin := PurchaseRequest.objects.filter(PurchaseRequest.OPEN, case__opened_on=today, **need).first():
        return twin
    request = PurchaseRequest(case=Case.objects.create(desk=DeskName.BUY, opened_on=today), **need)
    save_valid(request)
    _suggest_vendors(request)
    record_change(BuyChange.REQUEST_RAISED, request, subject=request.pk)
    return request


def edit_request(*, request: PurchaseRequest, **need: Any) -> PurchaseRequest:
    """Its quotes stay, and approval waits for the new ranking. The currency is theirs too, so it cannot change."""
    _lock_open(request)
    if changes := assign(request, need):
        _require_possible(request.quantity, request.need_by)
        record_change(BuyChange.REQUEST_EDITED, save_valid(request), subject=request.pk, **changes)
        if "item" in changes and not request.candidates.exists():
            _suggest_vendors(request)
    return request


def _require_possible(quantity: Decimal, need_by: date) -> None:
    if need_by < current_tenant().today() or quantity <= 0:
        raise MunshiError("A request needs a quantity above zero, and a date that has not passed.")


def _suggest_vendors(request: PurchaseRequest) -> None:
    Candidate.objects.bulk_create(Candidate(request=request, party_id=party) for party in _suppliers_of(request.item))


def _suppliers_of(item: str) -> list[int]:
    """Those whose items share most words with it, and then those with most such orders."""
    wanted = _words(item)
    shared: Counter[int] = Counter()
    orders: Counter[int] = Counter()
    for party, supplied, times in PurchaseOrder.objects.values_list("party", "item_key").annotate(Count("pk")):
        if common := len(wanted & _words(supplied)):
            shared[party], orders[party] = max(shared[party], common), orders[party] + times
    return sorted(shared, key=lambda party: (-shared[party], -orders[party], party))[:MOST_SUGGESTED]


def _words(item: str) -> set[str]:
    return {
        word.removesuffix("s")
        for word in folded_words(item)
        if len(word) >= SHORTEST_WORD and word not in ("and", "for", "the")
    }


def _lock_open(request: PurchaseRequest) -> None:
    if not PurchaseRequest.objects.select_for_update().filter(PurchaseRequest.OPEN, pk=request.pk).first():
        raise MunshiError("This request has already been decided.")
    request.refresh_from_db()


def set_quote(
    *, request: PurchaseRequest, party: Party, price: int | None = None, promised_date: date | None = None
) -> Candidate:
    """Adds the vendor if they are not yet a candidate."""
    _lock_open(request)
    if promised_date and promised_date < current_tenant().today():
        raise MunshiError("The promised date has already passed.")
    if request.candidates.exclude(party=party).count() >= MOST_CANDIDATES:
        raise MunshiError(f"A request can have {MOST_CANDIDATES} vendors at most.")
    quote = {"price": price, "promised_date": promised_date}
    candidate, _ = Candidate.objects.update_or_create(request=request, party=party, defaults=quote)
    record_change(BuyChange.QUOTE_CHANGED, candidate, subject=request.pk)
    return candidate


def remove_candidate(*, candidate: Candidate) -> None:
    _lock_open(candidate.request)
    record_change(BuyChange.QUOTE_CHANGED, candidate, subject=candidate.request_id, removed=True)
    candidate.delete()


def approve(*, candidate: Candidate, reason: str = "") -> PurchaseOrder:
    """Records a purchase order. Placing it with the vendor is the person's own job."""
    request, today = candidate.request, current_tenant().today()
    _lock_open(request)
    decision = request.decision()
    if not (current := request.candidates.filter(pk=candidate.pk).first()):
        raise MunshiError("This vendor has been left out.")
    if not decision or not request.is_assessed_by(decision):
        raise MunshiError("The quotes are still being assessed. Try again in a moment.")
    candidate, answer = current, Answer.model_validate(decision.with_memory)
    if answer.ranking[0].party_id != candidate.party_id and not reason.strip():
        raise MunshiError("Say why you are choosing a vendor other than the recommended one.")
    request.order = record_order(
        party=candidate.party,
        number=_unused_number(request),
        item=request.item,
        day=today,
        currency=request.currency,
        quantity=request.quantity,
        unit=request.unit,
        promised_date=max(candidate.promised_date or request.need_by, today),
        amount=candidate.price,
    )
    request.save(update_fields=["order"])
    Case.objects.filter(pk=request.case_id).update(party=candidate.party)
    make_choice(decision, Choice.Kind.APPROVED, note=reason)
    record_change(BuyChange.VENDOR_APPROVED, candidate, subject=request.pk)
    return request.order


def _unused_number(request: PurchaseRequest) -> str:
    """Orders that share a number count as one, and imported ones may be numbered as ours are."""
    lock(REQUESTS)
    taken = set(PurchaseOrder.objects.filter(number__startswith="PO-").values_list("number", flat=True))
    numbers = (f"PO-{each}" for each in count(PurchaseRequest.objects.filter(pk__lte=request.pk).count()))
    return next(number for number in numbers if number not in taken)


def drop_request(*, request: PurchaseRequest) -> None:
    _lock_open(request)
    request.dropped = True
    request.save(update_fields=["dropped"])
    Case.objects.filter(pk=request.case_id).update(closed_on=current_tenant().today())
    record_change(BuyChange.REQUEST_DROPPED, request, subject=request.pk)
