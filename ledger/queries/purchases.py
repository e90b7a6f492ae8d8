from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from ledger.models import Delivery, PurchaseOrder
from ledger.models.base import standing
from ledger.orders import Purchase
from ledger.queries.balances import PartyIds, of_parties

Kind = Delivery.Kind
_ORDER_FIELDS = ("pk", "party_id", "number", "item", "quantity", "unit", "date", "promised_date", "currency", "amount")
_DELIVERY_FIELDS = ("order_id", "kind", "date", "quantity", "rejected", "cause", "note")


def purchase_history(as_of: date, parties: PartyIds = None) -> list[Purchase]:
    """Oldest first."""
    orders = of_parties(PurchaseOrder.objects.filter(date__lte=as_of), parties)
    deliveries = defaultdict(list)
    known = Delivery.objects.filter(standing(as_of), order__in=orders).order_by("date", "pk")
    for delivery in known.values_list(*_DELIVERY_FIELDS, named=True):
        deliveries[delivery.order_id].append(delivery)
    rows = orders.order_by("date", "pk").values_list(*_ORDER_FIELDS, named=True)
    return [_purchase(order, deliveries[order.pk]) for order in rows]


def _purchase(order: Any, deliveries: Sequence[Any]) -> Purchase:
    purchase = Purchase(
        id=order.pk,
        party_id=order.party_id,
        number=order.number,
        item=order.item,
        quantity=float(order.quantity) if order.quantity else None,
        unit=order.unit,
        order_date=order.date,
        promised_date=order.promised_date,
        currency=order.currency,
        amount=order.amount,
    )
    if not deliveries:
        return purchase
    last = next((each for each in deliveries if each.kind != Kind.PART), None)
    counted = [each.quantity for each in deliveries if each.quantity is not None]
    inspected = [(each.rejected, each.quantity) for each in deliveries if each.rejected is not None and each.quantity]
    rejected, of = (sum(column) for column in zip(*inspected, strict=True)) if inspected else (0, 0)
    failed = last is not None and last.kind == Kind.FAILED
    # A part that we held up does not excuse their failing to deliver the rest.
    causes = [each.cause for each in deliveries if each.cause and not (failed and each.cause == Delivery.Cause.OURS)]
    return replace(
        purchase,
        ended_on=max(each.date for each in deliveries) if last else None,
        failed=failed,
        withdrawn=last is not None and last.kind == Kind.WITHDRAWN,
        delivered=float(sum(counted)) if counted else None,
        rejected_share=float(rejected / of) if of else None,
        cause=causes[-1] if causes else "",
        note=" ".join(each.note for each in deliveries if each.note),
    )


def open_orders() -> QuerySet[PurchaseOrder]:
    """Those longest past their date first."""
    ended = Delivery.objects.filter(order=OuterRef("pk"), reversed_on=None).exclude(kind=Kind.PART)
    return PurchaseOrder.objects.filter(~Exists(ended)).select_related("party").order_by("promised_date", "pk")
