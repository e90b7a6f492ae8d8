"""The steps that move money between documents. Actions and imports build on them, with the account locked.

They keep one rule: on no day, past or future, is more allocated from a credit or to an invoice than its amount.
"""

from collections.abc import Iterable
from copy import copy
from datetime import date

from django.db.models import F, Max, QuerySet, Sum

from ledger.models import Allocation, Credit, Invoice
from ledger.models.base import TYPED

CORRECTED = "Corrected by the books"
BOUNCED = "Bounced"
UNPLACED = "unplaced"  # In place of a digest, for a synced credit whose allocations have never been sent.


def unallocated(document: Invoice | Credit) -> int:
    allocated: int = document.allocations.filter(reversed_on=None).aggregate(total=Sum("amount", default=0))["total"]
    return document.amount - allocated


def open_since(document: Invoice | Credit) -> date:
    """The first day from which all that is now unallocated was so. A reversed allocation held its share until then."""
    dated = document.issue_date if isinstance(document, Invoice) else document.date
    freed_on = document.allocations.filter(reversed_on__gt=F("date")).aggregate(day=Max("reversed_on"))["day"]
    return max(dated, freed_on or dated)


def is_from_books(allocation: Allocation) -> bool:
    """Whether it and its credit are only what a file said had been settled of this invoice."""
    credit = allocation.credit
    unnamed = bool(credit.batch_id) and not credit.external_id
    return unnamed and credit.kind != Credit.Kind.CREDIT_NOTE and credit.amount == allocation.amount


def allows_for(stand_in: Allocation, invoice: Invoice, day: date) -> bool:
    """Whether money of that day, of any kind, may be what a file said had been settled."""
    return day <= max(stand_in.credit.date, invoice.stated_until or date.min)


def is_recorded(allocation: Allocation) -> bool:
    """Whether it is the books' own record of a payment or a credit note, and of where that went."""
    credit = allocation.credit
    return bool(credit.external_id) and credit.source != TYPED and not allocation.by_hand


def recorded_credits() -> QuerySet[Credit]:
    """The books' own, as opposed to those typed in and those that a balance implied."""
    return Credit.objects.exclude(source=TYPED).exclude(external_id="")


def total(rows: Iterable[Allocation | Credit]) -> int:
    return sum(each.amount for each in rows)


def copy_of(credit: Credit, amount: int) -> Credit:
    """An unsaved credit, to stand for part of one that is being reversed."""
    part = copy(credit)
    part.pk, part.external_id, part.amount = None, "", amount
    part.reversed_on, part.reversal_reason, part.replaced_by = None, "", None
    return part


def post_allocation(credit: Credit, invoice: Invoice, amount: int, *, by_hand: bool = False) -> Allocation:
    day = max(open_since(credit), open_since(invoice))
    return Allocation.objects.create(credit=credit, invoice=invoice, amount=amount, date=day, by_hand=by_hand)


def release(allocation: Allocation, *, on: date = date.min, reason: str) -> None:
    """Undo an allocation from that day; by default, as if it had never been made."""
    allocation.mark_reversed(max(on, allocation.date), reason)


def cancel(credit: Credit, *, on: date = date.min, reason: str, replaced_by: Credit | None = None) -> None:
    """Reverse a credit and its allocations from that day; by default, as if it had never been recorded."""
    credit.reversed_on, credit.reversal_reason, credit.replaced_by = max(on, credit.date), reason, replaced_by
    credit.save(update_fields=["reversed_on", "reversal_reason", "replaced_by"])
    # Including any that were undone only on a later day: none may outlast its credit.
    for allocation in credit.allocations.exclude(reversed_on__lte=credit.reversed_on):
        release(allocation, on=credit.reversed_on, reason=reason)


def detach_credits(invoice: Invoice, *, on: date = date.min, reason: str) -> None:
    """Receipts and credit notes become unapplied money. What belonged to this invoice alone is reversed."""
    counted = invoice.allocations.exclude(reversed_on__lte=on).exclude(reversed_on=F("date"))
    for allocation in counted.select_related("credit"):
        if allocation.credit.stands_alone:
            release(allocation, on=on, reason=reason)
        else:
            cancel(allocation.credit, on=on, reason=reason)
