"""What is owed, as of the end of any day. Nothing here is stored: it is derived from documents and allocations."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

from django.db.models import BigIntegerField, F, Model, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from ledger.models import Allocation, Credit, Instalment, Invoice
from ledger.models.base import standing
from ledger.positions import OpenItem

PartyIds = Collection[int] | None  # None is every party.
Row = TypeVar("Row", bound=Model)

# Each bucket's name, and the most days past the due date that it holds.
BUCKETS = {"not_due": 0, "1_30": 30, "31_60": 60, "61_90": 90, "over_90": None}
AGEING_COLUMNS = (*BUCKETS, "unapplied", "total")


def of_parties(rows: QuerySet[Row], parties: PartyIds) -> QuerySet[Row]:
    return rows if parties is None else rows.filter(party__in=parties)


def has_invoices() -> bool:
    # With no order, PostgreSQL may read through other firms' invoices until it comes to one of ours.
    return Invoice.objects.order_by("tenant", "pk").values("pk").first() is not None


def left_after_allocations(document: str, as_of: date, **conditions: Any) -> Any:
    """An expression for an "invoice" or a "credit"."""
    allocations = Allocation.objects.filter(standing(as_of), **conditions, **{document: OuterRef("pk")})
    allocated = Subquery(allocations.values(document).annotate(total=Sum("amount")).values("total"))
    return F("amount") - Coalesce(allocated, 0, output_field=BigIntegerField())


def receivables(as_of: date, parties: PartyIds = None) -> QuerySet[Any]:
    """The invoices that are or were owed, each with its `open_amount`."""
    invoices = of_parties(Invoice.objects.filter(standing(as_of, "issue_date"), kind=Invoice.Kind.ISSUED), parties)
    annotated: QuerySet[Any] = invoices.annotate(open_amount=left_after_allocations("invoice", as_of))
    return annotated


def unapplied_credits(as_of: date, parties: PartyIds = None) -> QuerySet[Any]:
    """The receipts and credit notes with something left to allocate, which is their `unapplied`."""
    credits: QuerySet[Any] = of_parties(Credit.objects.filter(standing(as_of)), parties)
    left: QuerySet[Any] = credits.annotate(unapplied=left_after_allocations("credit", as_of))
    return left.filter(unapplied__gt=0).order_by("date", "pk")


def open_items(as_of: date, parties: PartyIds = None) -> list[OpenItem]:
    """Earliest due first."""
    unpaid = receivables(as_of, parties).filter(open_amount__gt=0)
    fields = ("pk", "party_id", "number", "issue_date", "due_date", "due_assumed", "currency", "open_amount")
    invoices = [OpenItem(*row) for row in unpaid.values_list(*fields, "amount")]
    instalments = defaultdict(list)
    for instalment in Instalment.objects.filter(invoice__in=[invoice.invoice_id for invoice in invoices]):
        instalments[instalment.invoice_id].append(instalment)
    items = [item for invoice in invoices for item in _by_instalment(invoice, instalments[invoice.invoice_id])]
    return sorted(items, key=lambda item: (item.due_date, item.invoice_id))


def _by_instalment(invoice: OpenItem, instalments: list[Instalment]) -> Iterator[OpenItem]:
    if not instalments:
        yield invoice
    unpaid = invoice.open_amount
    for instalment in reversed(instalments):
        if share := min(unpaid, instalment.amount):
            whole = share == instalment.amount
            yield replace(invoice, due_date=instalment.due_date, open_amount=share, whole_instalment=whole)
            unpaid -= share


def ageing_by_party(as_of: date, parties: PartyIds = None) -> dict[tuple[int, str], dict[str, int]]:
    """By party and currency. `unapplied` is zero or negative, and the parts add up to `total`."""
    return aged(open_items(as_of, parties), unapplied_credits(as_of, parties), as_of)


def aged(items: Iterable[OpenItem], credits: Iterable[Any], as_of: date) -> dict[tuple[int, str], dict[str, int]]:
    """The same, of open items and unapplied credits that have been read already."""
    lines: dict[tuple[int, str], dict[str, int]] = defaultdict(lambda: dict.fromkeys(AGEING_COLUMNS, 0))

    def add(party_id: int, currency: str, column: str, amount: int) -> None:
        lines[party_id, currency][column] += amount
        lines[party_id, currency]["total"] += amount

    for item in items:
        days = item.days_overdue(as_of)
        bucket = next(name for name, most in BUCKETS.items() if most is None or days <= most)
        add(item.party_id, item.currency, bucket, item.open_amount)
    for credit in credits:
        add(credit.party_id, credit.currency, "unapplied", -credit.unapplied)
    return dict(lines)


def ageing_totals(lines: dict[tuple[int, str], dict[str, int]]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(AGEING_COLUMNS, 0))
    for (_, currency), line in lines.items():
        for column, amount in line.items():
            totals[currency][column] += amount
    return dict(sorted(totals.items()))


def ageing(as_of: date, parties: PartyIds = None) -> dict[str, dict[str, int]]:
    """By currency."""
    return ageing_totals(ageing_by_party(as_of, parties))
