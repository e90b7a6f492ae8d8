"""Plays out an invented firm's past orders, and raises the request that it is deciding on today."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from decisions.buy.actions import raise_request, set_quote
from ledger.actions.parties import add_vendor
from ledger.actions.purchases import record_delivery, record_order
from ledger.models import PurchaseOrder
from ledger.money import to_minor
from tenants.context import current_tenant

LEAD_TIME, ORDERS_APART = timedelta(days=18), timedelta(days=70)


def load_purchases(purchases: dict[str, Any]) -> None:
    """`purchases` is one such table of firms.toml."""
    today, currency = current_tenant().today(), current_tenant().currency
    goods = {
        "item": purchases["item"],
        "quantity": Decimal(purchases["quantity"]),
        "unit": purchases["unit"],
        "currency": currency,
    }
    quotes = {}
    for vendor in purchases["vendors"]:
        party = add_vendor(name=vendor["name"])
        quotes[party] = price = to_minor(Decimal(vendor["price"]), currency)
        for count, past in enumerate(vendor["orders"], start=1):
            ordered = today - ORDERS_APART * (len(vendor["orders"]) + 1 - count)
            order = record_order(
                party=party,
                number=f"P/{PurchaseOrder.objects.count() + 101}",
                day=ordered,
                promised_date=ordered + LEAD_TIME,
                amount=price,
                **goods,
            )
            record_delivery(
                order=order,
                day=ordered + LEAD_TIME + timedelta(past["late"]),
                rejected=goods["quantity"] * past["rejected"] / 100,
                cause=past.get("cause", ""),
                note=past.get("note", ""),
            )
    budget = to_minor(Decimal(purchases["budget"]), currency)
    request = raise_request(
        need_by=today + LEAD_TIME + timedelta(3), budget=budget, priority="high", notes=purchases["notes"], **goods
    )
    for party, price in quotes.items():
        set_quote(request=request, party=party, price=price, promised_date=today + LEAD_TIME)
