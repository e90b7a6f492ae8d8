"""What a preview says that a file holds. Every kind of file is described in the same shape, as text ready to show."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from ledger.importing.mappings import KINDS
from ledger.importing.records import Books, Contacts, Events, Orders
from ledger.importing.summary import net_owed, summarise, summarise_contacts, summarise_events, summarise_orders
from ledger.models import CustomerEvent
from ledger.money import decimals, format_money
from ledger.sources.files.claims import states_balances
from ledger.wording import counted, format_day
from tenants.context import current_tenant

SAMPLE_ROWS = 3


def describe(contents: Any) -> dict[str, Any]:
    """Its `title`; `facts`, each a label and its values; and a `sample` of rows under `headings`."""
    labels = KINDS[contents.outline.kind].fields if contents.outline else {}
    columns = [
        (heading, labels.get(field, field.replace("_", " ")).lower()) for heading, field in contents.columns.items()
    ]
    return {"columns": columns, "warnings": contents.warnings} | _DESCRIBERS[type(contents)](contents)


def _books(books: Books) -> dict[str, Any]:
    summary, ours = summarise(books), net_owed(books)
    facts = _counts(summary, invoices="Invoices", customers="Customers", payments="Dated payments")
    amounts = {
        f"Open, on {counted(summary['open_invoices'], 'invoice')}": summary["invoice_open_by_currency"],
        "Unapplied credit": summary["unapplied_credit_by_currency"],
        "Received": summary["received_by_currency"],
    }
    facts += [(label, [_total(*each) for each in totals.items()]) for label, totals in amounts.items() if totals]
    if books.invoices:
        headings = ["Number", "Customer", "Dated", "Due", "Paid", "Amount"]
        sample = [
            [each.number, each.customer, *map(_day, (each.issue_date, each.due_date, each.paid_date)), _money(each)]
            for each in books.invoices[:SAMPLE_ROWS]
        ]
    else:
        headings = ["Number", "Customer", "Dated", "Amount"]
        sample = [[each.number, each.customer, _day(each.date), _money(each)] for each in books.receipts[:SAMPLE_ROWS]]
    totals = [
        {"currency": currency, "ours": ours.get(currency, 0), "stated": stated, "gap": ours.get(currency, 0) - stated}
        for currency, stated in sorted(books.stated_totals.items())
    ]
    return {
        "title": " · ".join(filter(None, [books.title, books.company, books.group])),
        "facts": facts,
        "headings": headings,
        "sample": sample,
        "totals": totals,
        "is_dated": True,
        "states_balances": states_balances(books),
    }


def _orders(orders: Orders) -> dict[str, Any]:
    return {
        "title": "List of purchase orders",
        "facts": _counts(summarise_orders(orders), orders="Order lines", vendors="Vendors", deliveries="Delivered"),
        "headings": ["Number", "Vendor", "Item", "Ordered", "Promised", "Delivered", "Amount"],
        "sample": [
            [
                each.number,
                each.vendor,
                each.item,
                *map(_day, (each.order_date, each.promised_date, each.delivered_date)),
                _money(each),
            ]
            for each in orders.records[:SAMPLE_ROWS]
        ],
    }


def _contacts(contacts: Contacts) -> dict[str, Any]:
    return {
        "title": "List of contacts",
        "facts": _counts(summarise_contacts(contacts), contacts="Contacts", customers="Names"),
        "headings": ["Name", "Person", "Phone", "E-mail"],
        "sample": [[each.party, each.person, each.phone, each.email] for each in contacts.records[:SAMPLE_ROWS]],
    }


def _events(events: Events) -> dict[str, Any]:
    return {
        "title": "List of customer events",
        "facts": _counts(summarise_events(events), events="Events", customers="Customers"),
        "headings": ["Customer", "Date", "What happened", "Page or product", "Note"],
        "sample": [
            [each.customer, _day(each.date), str(CustomerEvent.Kind(each.kind).label), each.about, each.note]
            for each in events.records[:SAMPLE_ROWS]
        ],
    }


_DESCRIBERS: dict[type, Callable[[Any], dict[str, Any]]] = {
    Books: _books,
    Orders: _orders,
    Contacts: _contacts,
    Events: _events,
}


def _counts(summary: dict[str, Any], **labels: str) -> list[tuple[str, list[str]]]:
    return [(label, [f"{summary[key]:,}"]) for key, label in labels.items() if summary[key]]


def _day(day: date | None) -> str:
    return format_day(day, current_tenant().locale) if day else ""


def _money(record: Any) -> str:
    return "" if record.amount is None else format_money(record.amount, record.currency, current_tenant().locale)


def _total(currency: str, amount: str) -> str:
    """A total may be more than `to_minor` allows."""
    return format_money(int(Decimal(amount).scaleb(decimals(currency))), currency, current_tenant().locale)
