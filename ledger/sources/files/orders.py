"""Loads a list of purchase orders. A file corrects what files have said, and nothing that a person has."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from hashlib import sha256
from typing import Any

from django.db.models import Model

from ledger.bulk import insert_all, update_all
from ledger.erasure.names import ErasedNames
from ledger.importing.errors import BadFile
from ledger.importing.findings import Findings
from ledger.importing.limits import MAX_ITEM_LENGTH, MAX_NUMBER_LENGTH
from ledger.importing.records import OrderRecord, Orders
from ledger.intake.settling.matching import REDATED_WITHIN
from ledger.models import Delivery, Erasure, ImportBatch, PurchaseOrder
from ledger.models.base import TYPED
from ledger.names import name_key
from ledger.relations import note_named
from ledger.sources.files.parties import match_parties
from tenants.context import current_tenant

ORDER_FACTS = ("date", "quantity", "unit", "promised_date", "amount")
DELIVERY_FACTS = ("date", "quantity", "rejected", "cause", "note")


def load_orders(orders: Orders, batch: ImportBatch) -> tuple[Counter[str], list[str]]:
    """Load the orders. Return what changed, by its name on the page, and the warnings."""
    refuse_future_dates(orders.records, batch.file_name, order_date="was ordered on", delivered_date="was delivered on")
    origin = {"source": orders.layout, "batch_id": batch.pk}
    parties, new_parties = match_parties([record.vendor for record in orders.records], origin)
    stated = [(record, as_order(record, parties[name_key(record.vendor)].pk, origin)) for record in orders.records]
    if erased := ErasedNames.by_party():
        stated = [without_names(record, order, erased.get(order.party_id)) for record, order in stated]
    history: dict[int, list[Delivery]] = defaultdict(list)
    for delivery in Delivery.objects.order_by("pk").iterator():
        history[delivery.order_id].append(delivery)
    matches = match_orders(stated, history)

    findings = Findings(batch.file_name)
    new_orders, corrected_orders, deliveries, replaced = [], [], [], []
    for record, order in stated:
        known = matches.get(record.row)
        ordered_before = known.quantity if known else None
        if record.came_undated:
            findings.warn(
                "delivered on a day that the file does not give, so it teaches nothing of lateness.", record.row
            )
        if known is None:
            new_orders.append(order)
        elif known.source != TYPED and correct_order(known, order, history[known.pk]):
            corrected_orders.append(known)
        earlier = history[known.pk] if known else []
        if outcome := next_delivery(record, known or order, earlier, ordered_before, findings):
            outcome.source, outcome.batch_id = orders.layout, batch.pk
            deliveries.append(outcome)
            replaced += [delivery for delivery in earlier if not delivery.reversed_on]
    for delivery in replaced:
        delivery.reversed_on, delivery.reversal_reason = delivery.date, "Corrected by a later file"

    insert_all(new_orders)
    note_named((record.vendor, order) for record, order in stated)
    update_all(corrected_orders, [*ORDER_FACTS, "currency", "came_undated"])
    update_all(replaced, ["reversed_on", "reversal_reason"])
    insert_all(deliveries)
    counts = {
        "new vendors": new_parties,
        "new orders": len(new_orders),
        "corrected orders": len(corrected_orders),
        "new deliveries": len(deliveries) - len(replaced),
        "corrected deliveries": len(replaced),
    }
    return Counter(counts), findings.warnings()


def refuse_future_dates(records: Iterable[Any], name: str, **said: str) -> None:
    """Refuse the file if a record has a later date than today in any field of `said`, which has the words for each."""
    today = current_tenant().today()
    problems = [
        f"Row {record.row} {words} {day.day} {day:%B %Y}, which has not come yet."
        for record in records
        for field, words in said.items()
        if (day := getattr(record, field)) and day > today
    ]
    if problems:
        raise BadFile(name, problems)


def as_order(record: OrderRecord, party_id: int, origin: dict[str, Any]) -> PurchaseOrder:
    item_key = name_key(record.item)
    # Exports may each number their lines from 1, so an id is trusted only among one order's lines for one item.
    identity = "\n".join((str(party_id), record.number, item_key, str(record.order_date), record.line_id))
    return PurchaseOrder(
        party_id=party_id,
        number=record.number,
        item=record.item,
        item_key=item_key,
        quantity=record.quantity,
        unit=record.unit,
        date=record.order_date,
        promised_date=record.promised_date,
        currency=record.currency,
        amount=record.amount,
        came_undated=record.came_undated,
        external_id=sha256(identity.encode()).hexdigest() if record.line_id else "",
        **origin,
    )


def without_names(
    record: OrderRecord, order: PurchaseOrder, names: ErasedNames | None
) -> tuple[OrderRecord, PurchaseOrder]:
    """Take an erased vendor's names out of their order, and drop its note."""
    if names is None:
        return record, order
    order.number = names.replace(order.number)[:MAX_NUMBER_LENGTH]
    order.item = names.replace(order.item)[:MAX_ITEM_LENGTH]
    order.item_key = name_key(order.item)
    return replace(record, note=""), order


def match_orders(
    stated: list[tuple[OrderRecord, PurchaseOrder]], history: dict[int, list[Delivery]]
) -> dict[int, PurchaseOrder]:
    """Return the ledger's order for each row that has one.

    An item may be on an order twice, so the closest matches are paired first. An erased party's name may have been
    replaced in any vendor's order, so orders are compared without such names.
    """
    unlisted = {order.pk: order for order in PurchaseOrder.objects.order_by("pk").iterator()}
    delivered = {order_id: deliveries[-1].date for order_id, deliveries in history.items()}
    matches: dict[int, PurchaseOrder] = {}
    names = ErasedNames(Erasure.objects.all())

    def pair_off(
        likeness: Callable[[PurchaseOrder, date | None], Hashable],
        allowed: Callable[[PurchaseOrder, PurchaseOrder], bool] = lambda _known, _order: True,
    ) -> None:
        alike: dict[Hashable, deque[PurchaseOrder]] = defaultdict(deque)
        for saved in unlisted.values():
            alike[names.line_of(saved), likeness(saved, delivered.get(saved.pk))].append(saved)
        for record, order in stated:
            if record.row not in matches:
                candidates = alike[names.line_of(order), likeness(order, record.delivered_date)]
                if known := next((saved for saved in candidates if allowed(saved, order)), None):
                    candidates.remove(known)
                    matches[record.row] = unlisted.pop(known.pk)

    pair_off(lambda order, _: order.external_id, lambda known, _: bool(known.external_id))
    pair_off(lambda order, came: (order.date, order.quantity, order.promised_date, order.amount, came))
    pair_off(lambda order, _: (order.date, order.quantity, order.promised_date))
    pair_off(lambda order, _: order.date, lambda known, order: not (known.external_id and order.external_id))
    pair_off(
        lambda order, _: (order.quantity, order.promised_date),
        lambda known, order: bool(order.promised_date) and abs(known.date - order.date) <= REDATED_WITHIN,
    )
    return matches


def changed_facts(stated: Model, known: Model, facts: tuple[str, ...]) -> dict[str, Any]:
    """Return those of the `facts` that a file states differently from the ledger. A blank changes nothing."""
    return {name: value for name in facts if (value := getattr(stated, name)) not in (None, "", getattr(known, name))}


def correct_order(known: PurchaseOrder, stated: PurchaseOrder, deliveries: list[Delivery]) -> bool:
    changes = changed_facts(stated, known, ORDER_FACTS if stated.amount is None else (*ORDER_FACTS, "currency"))
    if any(delivery.date < stated.date and not delivery.reversed_on for delivery in deliveries):
        changes.pop("date", None)
    if stated.came_undated and not known.came_undated:
        changes["came_undated"] = True
    for name, value in changes.items():
        setattr(known, name, value)
    return bool(changes)


def next_delivery(
    record: OrderRecord,
    order: PurchaseOrder,
    earlier: list[Delivery],
    ordered_before: Decimal | None,
    findings: Findings,
) -> Delivery | None:
    """Return the delivery to record in place of any that stands, if the row says something new."""
    if not record.delivered_date:
        return None
    delivery = Delivery(order=order, kind=Delivery.Kind.COMPLETE, date=record.delivered_date)
    delivery.quantity, delivery.rejected = record.delivered, record.rejected
    delivery.cause, delivery.note = record.cause, record.note
    if typed := [other for other in earlier if other.source == TYPED and not other.reversed_on]:
        if not any(other.kind == delivery.kind and other.date == delivery.date for other in typed):
            findings.warn("the outcome that was typed into Munshi differs, and was kept.", record.row)
        return None
    # Even one that a person withdrew: a file that only repeats it must not bring it back.
    if last := next((other for other in reversed(earlier) if other.source != TYPED), None):
        if delivery.quantity is None and last.quantity == ordered_before != order.quantity:
            delivery.quantity = order.quantity  # It came in full, and what that means has been corrected.
        changes = changed_facts(delivery, last, DELIVERY_FACTS)
        if not changes:
            return None
        for name in DELIVERY_FACTS:
            setattr(delivery, name, changes.get(name, getattr(last, name)))
    if delivery.quantity is None:
        delivery.quantity = record.quantity or order.quantity
    if delivery.date < order.date or (delivery.quantity is not None and (delivery.rejected or 0) > delivery.quantity):
        findings.warn(
            "the delivery was left out: it would come before its order, or have more rejected than came.", record.row
        )
        return None
    return delivery
