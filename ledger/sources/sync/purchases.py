from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from decimal import Decimal
from functools import cached_property
from typing import Any

from ledger.bulk import by_key, insert_all
from ledger.erasure.names import ErasedNames
from ledger.erasure.sealing import sealed_if_named
from ledger.importing.limits import MAX_ITEM_LENGTH, MAX_NUMBER_LENGTH
from ledger.intake.records import CORRECTED
from ledger.models import Delivery, Erasure, Party, PurchaseOrder
from ledger.names import name_key
from ledger.sources.sync.records import DeliveryItem, OrderItem
from ledger.sources.sync.upserts import Fault, Section, Upserted, money_of

Kind = Delivery.Kind


class Orders(Section[OrderItem, PurchaseOrder]):
    name, model = "purchase_orders", PurchaseOrder
    required = ("party", "number", "item", "date")
    copied = ("number", "item", "date", "promised_date", "quantity", "unit")
    likeness = ("party_id", "date")

    @cached_property
    def erased_names(self) -> ErasedNames:
        return ErasedNames(Erasure.objects.all())

    def looks(self, row: PurchaseOrder) -> tuple[Any, ...]:
        return self.erased_names.line_of(row), row.date

    def values(self, item: OrderItem, row: PurchaseOrder, parent: Party | None) -> dict[str, Any]:
        currency, amount = money_of(item, row)
        values: dict[str, Any] = {"currency": currency, "amount": amount, "item": item.item}
        if names := self.sync.erased.get(parent.pk if parent else row.party_id):
            values["number"] = item.number and names.replace(item.number)[:MAX_NUMBER_LENGTH]
            values["item"] = item.item and names.replace(item.item)[:MAX_ITEM_LENGTH]
            values["external_id"] = sealed_if_named(item.external_id, names)
        return values | {"item_key": values["item"] and name_key(values["item"])}

    def faults(self, item: OrderItem, row: PurchaseOrder) -> Iterator[Fault]:
        if row.quantity == 0:
            yield "quantity", "It must be more than zero."
        if row.promised_date and row.promised_date < row.date and (item.promised_date or item.date):
            yield "promised_date", "It cannot be promised for a day before it was ordered."

    def choose_twin(self, new: Upserted[OrderItem, PurchaseOrder], alike: list[PurchaseOrder]) -> PurchaseOrder:
        return min(alike, key=lambda order: order.quantity != new.row.quantity)


class Deliveries(Section[DeliveryItem, Delivery]):
    name, model, parent = "deliveries", Delivery, ("order", "purchase_orders")
    required = ("order", "date")
    copied = ("date", "quantity", "rejected", "cause", "note")
    likeness = ("order_id",)

    def values(self, item: DeliveryItem, row: Delivery, parent: PurchaseOrder | None) -> dict[str, Any]:
        values = {"kind": item.kind or row.kind or Kind.COMPLETE.value}
        if self.sync.erased and (names := self.sync.erased.get((parent or row.order).party_id)):
            values |= {"note": "", "external_id": sealed_if_named(item.external_id, names)}
        return values

    def faults(self, item: DeliveryItem, row: Delivery) -> Iterator[Fault]:
        if row.kind == Kind.PART and not row.quantity:
            yield "quantity", "Say how much came."

    def choose_twin(self, new: Upserted[DeliveryItem, Delivery], alike: list[Delivery]) -> Delivery | None:
        """Match a part delivery by its date, and an ending with any ending, since an order ends only once."""
        if new.row.kind == Kind.PART:
            return next((each for each in alike if (each.kind, each.date) == (Kind.PART, new.row.date)), None)
        return next((each for each in alike if each.kind != Kind.PART), None)

    def review(self, accepted: list[Upserted[DeliveryItem, Delivery]]) -> list[Upserted[DeliveryItem, Delivery]]:
        order_ids = {each.row.order_id for each in accepted}
        self.orders = {order.pk: order for order in by_key(PurchaseOrder, "id", order_ids)}
        resent = {each.row.pk for each in accepted}
        stored = [each for each in by_key(Delivery, "order_id", order_ids) if each.pk not in resent]
        standing = defaultdict(list)
        for delivery in (*stored, *(each.row for each in accepted)):
            if not delivery.reversed_on:
                standing[delivery.order_id].append(delivery)
        for each in accepted:
            others = [delivery for delivery in standing[each.row.order_id] if delivery is not each.row]
            for fault in self._faults_among(each, others):
                self.sync.refuse((self.name, each.item.external_id), *fault)
        return accepted

    def _faults_among(self, each: Upserted[DeliveryItem, Delivery], others: list[Delivery]) -> Iterator[Fault]:
        delivery, order = each.row, self.orders[each.row.order_id]
        if each.is_new and delivery.kind == Kind.COMPLETE and delivery.quantity is None and order.quantity:
            delivery.quantity = max(order.quantity - sum(other.quantity or 0 for other in others), Decimal())
        if (delivery.rejected or 0) > (delivery.quantity or 0):
            yield "rejected", "It must be part of the quantity delivered."
        if delivery.reversed_on:
            return
        if delivery.date < order.date:
            yield "date", "That is before it was ordered."
        if delivery.kind != Kind.PART and any(other.kind != Kind.PART for other in others):
            yield "kind", "Another delivery also ends this order. Send all but the last as `part`."

    def after_saving(self, saved: list[Upserted[DeliveryItem, Delivery]]) -> None:
        corrected = (each for each in saved if each.corrections.keys() - {"reversed_on", "reversal_reason"})
        insert_all(map(_as_it_was, corrected))

    def parties_of(self, each: Upserted[DeliveryItem, Delivery]) -> list[int]:
        moved_from = by_key(PurchaseOrder, "id", each.changes.get("order_id", [])[:1])
        return [order.party_id for order in (self.orders[each.row.order_id], *moved_from)]


def _as_it_was(each: Upserted[DeliveryItem, Delivery]) -> Delivery:
    """Return an unsaved copy with the old values, which counts on no day. The delivery itself keeps its id."""
    was = copy(each.row)
    vars(was).update({name: old for name, (old, _) in each.changes.items()}, id=None, external_id="", batch_id=None)
    was.reversed_on, was.reversal_reason = was.date, CORRECTED
    return was
