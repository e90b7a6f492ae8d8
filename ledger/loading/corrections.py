"""Changing an invoice that the books now describe differently, and moving its money to suit."""

from datetime import date
from typing import Any

from ledger.bulk import insert_all
from ledger.importing.errors import BadFile, quote
from ledger.importing.records import InvoiceRecord, Standing
from ledger.loading.load import Load
from ledger.models import Allocation, Instalment, Invoice, InvoiceVersion
from ledger.posting import cancel, copy_of, detach_credits, is_from_books, post_allocation, unallocated
from tenants.saving import assign

_CORRECTED = "Its invoice was corrected"


def last_due_date(record: InvoiceRecord) -> date | None:
    return max((each.due_date for each in record.instalments), default=record.due_date)


def instalments_of(record: InvoiceRecord, invoice: Invoice) -> list[Instalment]:
    return [Instalment(invoice=invoice, due_date=each.due_date, amount=each.amount) for each in record.instalments]


def correct(load: Load, record: InvoiceRecord, invoice: Invoice) -> None:
    """What it said before is kept as a version."""
    if record.currency != invoice.currency and _held(invoice):
        problem = f"Row {record.row}: invoice {quote(record.number)} has been paid in {invoice.currency}, "
        raise BadFile(load.batch.file_name, [f"{problem}so it cannot become one in {record.currency}."])
    changes = assign(invoice, _corrections(record, invoice))
    if (record.instalments and record.amount == invoice.amount) or "amount" in changes:
        changes |= _reschedule(record, invoice)
    if not changes:
        return
    invoice.save()
    InvoiceVersion.objects.create(invoice=invoice, changes=changes)
    load.counts["corrected invoices"] += 1
    lowered = "amount" in changes and invoice.amount < changes["amount"][0]
    if lowered or changes.keys() & {"issue_date", "kind", "currency"}:
        _refit_credits(invoice)


def void(load: Load, invoice: Invoice) -> None:
    """Money that a person recorded becomes unapplied. If the books hold any for the customer, they list it."""
    day = max(load.books_date, invoice.issue_date)
    _cancel_payments_from_books(_held(invoice))
    detach_credits(invoice, on=day, reason="Its invoice was voided")
    invoice.mark_reversed(day, "Void in the books")
    load.counts["voided invoices"] += 1


def make_way(invoice: Invoice, *, reason: str = "Issued again in the books") -> None:
    """Another record takes its place, so it must count on no day itself."""
    freed = invoice.allocations.filter(credit__reversed_on=None).select_related("credit")
    _cancel_payments_from_books([each for each in freed if unallocated(each.credit) == each.credit.amount])
    detach_credits(invoice, reason=_CORRECTED)
    invoice.external_id, invoice.reversed_on = "", invoice.issue_date
    invoice.reversal_reason = reason
    invoice.save(update_fields=["external_id", "reversed_on", "reversal_reason"])


def fill_in(record: InvoiceRecord, invoice: Invoice) -> bool:
    """Add, unsaved, what the ledger never knew of it. No money has to move, and even an older file can tell."""
    alike = record.standing == Standing.ISSUED and record.currency == invoice.currency
    if invoice.amount_known or invoice.reversed_on or not alike or record.issue_date > invoice.issue_date:
        return False
    values: dict[str, Any] = {}
    if invoice.implied:
        due_date = invoice.due_date + (record.issue_date - invoice.issue_date)
        values |= {"implied": False, "issue_date": record.issue_date, "due_date": due_date}
    if record.due_date and invoice.due_assumed:
        values |= {"due_date": last_due_date(record), "due_assumed": False}
    if record.amount >= invoice.amount and (record.amount_known or invoice.implied):
        values |= {"amount": record.amount, "amount_known": record.amount_known}
    return bool(assign(invoice, values))


def _held(invoice: Invoice) -> list[Allocation]:
    return list(invoice.allocations.filter(reversed_on=None).select_related("credit").order_by("date", "pk"))


def _cancel_payments_from_books(allocations: list[Allocation]) -> None:
    for allocation in allocations:
        if is_from_books(allocation) and allocation.credit.stands_alone:
            cancel(allocation.credit, reason=_CORRECTED)


def _corrections(record: InvoiceRecord, invoice: Invoice) -> dict[str, Any]:
    """A blank is unknown, so it corrects nothing."""
    values: dict[str, Any] = {
        "kind": record.standing.value,
        "issue_date": record.issue_date,
        "currency": record.currency,
        "implied": False,
    }
    if record.due_date:
        values |= {"due_date": last_due_date(record), "due_assumed": False}
    elif invoice.due_assumed:
        values["due_date"] = invoice.due_date + (record.issue_date - invoice.issue_date)
    if record.amount_known or record.amount > invoice.amount:
        values |= {"amount": record.amount, "amount_known": record.amount_known}
    return values


def _reschedule(record: InvoiceRecord, invoice: Invoice) -> dict[str, Any]:
    old = list(invoice.instalments.values_list("due_date", "amount"))
    new = sorted((each.due_date, each.amount) for each in record.instalments)
    if sorted(old) == new:
        return {}
    invoice.instalments.all().delete()
    insert_all(instalments_of(record, invoice))
    return {"instalments": [old, new]}


def _refit_credits(invoice: Invoice) -> None:
    """Allocate the money again as far as it fits. What is over stays unapplied, if a person recorded it."""
    held = _held(invoice)
    _cancel_payments_from_books(held)
    detach_credits(invoice, reason=_CORRECTED)
    for allocation in held if invoice.kind == Invoice.Kind.ISSUED else []:
        credit = allocation.credit
        if not (share := min(allocation.amount, unallocated(invoice))):
            break
        if is_from_books(allocation) or not credit.stands_alone:  # Reversed just now, so a copy takes its place.
            credit = copy_of(credit, share)
            if not credit.stands_alone:
                credit.date = max(credit.date, invoice.issue_date)
            credit.save()
        post_allocation(credit, invoice, share, by_hand=allocation.by_hand)
