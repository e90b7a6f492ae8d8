from collections import Counter
from collections.abc import Iterable
from typing import Any

from ledger.importing.records import Books, Contacts, Orders, Standing
from ledger.money import to_decimal
from ledger.names import name_key


def summarise(books: Books) -> dict[str, Any]:
    """What an import would load, ready for JSON. Drafts and voids are not counted, and sales history is never open."""
    invoices = [invoice for invoice in books.invoices if invoice.standing in (Standing.ISSUED, Standing.SALE)]
    owed = [
        (invoice.currency, left)
        for invoice in invoices
        if invoice.standing is Standing.ISSUED and (left := invoice.amount - (invoice.settled or 0))
    ]
    payments = [(invoice.currency, invoice.settled) for invoice in invoices if invoice.settled and invoice.paid_date]
    names = {invoice.customer for invoice in invoices} | {credit.customer for credit in books.credits}
    return {
        "layout": books.layout,
        "invoices": len(invoices),
        "open_invoices": len(owed),
        "customers": len(set(map(name_key, names))),
        "earliest_invoice_date": min(invoice.issue_date for invoice in invoices).isoformat() if invoices else None,
        "invoice_open_by_currency": by_currency(owed),
        "unapplied_credit_by_currency": by_currency((credit.currency, credit.unapplied) for credit in books.credits),
        "payments": len(payments),
        "received_by_currency": by_currency(payments),
        "warnings": list(books.warnings),
    }


def summarise_orders(orders: Orders) -> dict[str, Any]:
    """With every key that invoices have, so that one script can read both."""
    return summarise(Books(orders.layout, [], warnings=orders.warnings)) | {
        "orders": len(orders.records),
        "vendors": len({name_key(record.vendor) for record in orders.records}),
        "deliveries": sum(record.delivered_date is not None for record in orders.records),
    }


def summarise_contacts(contacts: Contacts) -> dict[str, Any]:
    return summarise(Books(contacts.layout, [], warnings=contacts.warnings)) | {
        "customers": len({name_key(record.party) for record in contacts.records}),
        "contacts": len(contacts.records),
    }


def by_currency(amounts: Iterable[tuple[str, int]]) -> dict[str, str]:
    totals: Counter[str] = Counter()
    for currency, amount in amounts:
        totals[currency] += amount
    return {currency: f"{to_decimal(total, currency):f}" for currency, total in sorted(totals.items()) if total}
