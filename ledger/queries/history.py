"""Lists what parties were billed and how they paid, as it was known at the end of a given day."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

from django.db.models import F, Q, QuerySet, Sum, Value
from django.db.models.functions import Greatest

from ledger.models import Allocation, Credit, Invoice
from ledger.models.base import standing
from ledger.queries.balances import PartyIds, of_parties
from ledger.rules.positions import Billed

# An invoice counts as paid when receipts met this much of it; the rest may be a discount or tax withheld.
PAID_SHARE = 0.8


def real_bills(as_of: date) -> QuerySet[Invoice]:
    """Return the invoices that stood on that day, without drafts and those that only stand in for a balance."""
    return Invoice.objects.filter(standing(as_of, "issue_date"), implied=False).exclude(kind=Invoice.Kind.DRAFT)


def billing_history(as_of: date, parties: PartyIds = None, *, only: Collection[int] | None = None) -> list[Billed]:
    """Return each invoice and how it ended, oldest first.

    `only` narrows them to those ids. Sales history is included, as invoices that were never open.
    """
    invoices = of_parties(real_bills(as_of), parties)
    allocations = Allocation.objects.filter(standing(as_of))
    if parties is not None:
        allocations = allocations.filter(credit__party__in=parties)
    if only is not None:
        invoices, allocations = invoices.filter(pk__in=only), allocations.filter(invoice__in=only)
    credited = defaultdict(list)
    for invoice_id, day, kind, amount in allocations.values_list(
        "invoice_id", "credit__date", "credit__kind", "amount"
    ):
        credited[invoice_id].append((day, kind, amount))
    fields = ("pk", "party_id", "number", "kind", "issue_date", "due_date", "currency", "amount")
    rows = invoices.order_by("issue_date", "pk").values_list(*fields, named=True)
    return [_billed(invoice, sorted(credited.get(invoice.pk, ()))) for invoice in rows]


def _billed(invoice: Any, credits: list[tuple[date, str, int]]) -> Billed:
    """Work out how an invoice ended from its credits, each of which is a day, a kind and an amount."""
    receipts, received, credited = [], 0, 0
    for day, kind, amount in credits:
        credited += amount
        if kind == Credit.Kind.RECEIPT:
            receipts.append((day, amount))
            received += amount
    owed = invoice.amount - credited if invoice.kind == Invoice.Kind.ISSUED else 0
    closed = bool(credits) and not owed
    paid = closed and received >= PAID_SHARE * invoice.amount
    undated = closed and not paid and any(kind == Credit.Kind.INFERRED for _, kind, _ in credits)
    return Billed(
        party_id=invoice.party_id,
        issue_date=invoice.issue_date,
        due_date=invoice.due_date,
        currency=invoice.currency,
        amount=invoice.amount,
        open_amount=owed,
        paid_on=receipts[-1][0] if paid else None,
        payments=len(receipts),
        invoice_id=invoice.pk,
        number=invoice.number,
        part_payments=tuple(receipts[:-1] if paid else receipts),
        closed_on=credits[-1][0] if closed and not paid and not undated else None,
        paid_undated=undated,
    )


def payments(as_of: date, parties: Collection[int], *, or_bounced: bool = False) -> QuerySet[Credit]:
    """Return the parties' receipts, whether or not they were set against a bill, and settlements with no known day."""
    counted = standing(as_of) | bounced_by(as_of) if or_bounced else standing(as_of)
    return Credit.objects.filter(counted, party__in=parties, kind__in=[Credit.Kind.RECEIPT, Credit.Kind.INFERRED])


def bounced_by(as_of: date) -> Q:
    """Return a filter for the receipts that had bounced by then. One reversed on its own date was our mistake."""
    return Q(kind=Credit.Kind.RECEIPT, reversed_on__gt=F("date"), reversed_on__lte=as_of)


def daily_totals(documents: QuerySet[Any], dated: str, since: date) -> dict[tuple[int, str], list[tuple[date, int]]]:
    """Add up the documents of each day, by party and currency. Whatever came before `since` is counted on that day."""
    totals = defaultdict(list)
    days = documents.values_list("party", "currency", Greatest(dated, Value(since)))
    for party, currency, day, amount in days.annotate(Sum("amount")):
        totals[party, currency].append((day, amount))
    return totals
