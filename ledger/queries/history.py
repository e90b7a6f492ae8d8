"""How parties have behaved, as it was known at the end of a given day."""

from collections import defaultdict
from datetime import date, timedelta

from django.db.models import Count, Max, Q, QuerySet, Sum

from ledger.models import Credit, Invoice, Promise
from ledger.models.base import standing
from ledger.positions import Billed
from ledger.promises import Reduction, Terms, Verdict, judge
from ledger.queries.balances import PartyIds, of_parties
from tenants.context import current_tenant

# An invoice counts as paid when receipts met this much of it; the rest may be a discount or tax withheld.
PAID_SHARE = 0.8
PROVISIONAL_FOR = timedelta(days=7)  # By then the books should show a payment that was typed in.


def billing_history(as_of: date, parties: PartyIds = None) -> list[Billed]:
    """Oldest first. Sales history is included, as invoices that were never open."""
    allocated = standing(as_of, via="allocations__")
    received = allocated & Q(allocations__credit__kind=Credit.Kind.RECEIPT)
    invoices = Invoice.objects.filter(standing(as_of, "issue_date")).exclude(kind=Invoice.Kind.DRAFT)
    rows = (
        of_parties(invoices, parties)
        .annotate(
            settled=Sum("allocations__amount", filter=allocated, default=0),
            cash=Sum("allocations__amount", filter=received, default=0),
            last_paid=Max("allocations__credit__date", filter=received),
            payments=Count("allocations", filter=received),
        )
        .order_by("issue_date", "pk")
        .values_list(
            *("party_id", "kind", "issue_date", "due_date", "currency", "amount"),
            *("settled", "cash", "last_paid", "payments"),
        )
    )
    history = []
    for party_id, kind, issued, due, currency, amount, settled, cash, last_paid, payments in rows:
        open_amount = amount - settled if kind == Invoice.Kind.ISSUED else 0
        paid_on = last_paid if not open_amount and cash >= PAID_SHARE * amount else None
        history.append(Billed(party_id, issued, due, currency, amount, open_amount, paid_on, payments))
    return history


def promise_verdicts(as_of: date, parties: PartyIds = None) -> dict[int, list[Verdict]]:
    """By party, oldest first."""
    promises = list(of_parties(Promise.objects.filter(standing(as_of)), parties))
    moved_on = {promise.replaces_id: promise.date for promise in promises}
    terms = defaultdict(list)
    for each in promises:
        terms[each.party_id].append(
            Terms(
                each.pk,
                each.date,
                each.due_date,
                each.currency,
                each.amount,
                each.recorded_at,
                moved_on.get(each.pk),
                each.note,
            )
        )
    if not terms:
        return {}
    reductions = _reductions(as_of, list(terms), since=min(promise.date for promise in promises))
    books_date = current_tenant().books_cover(as_of)
    return {party: judge(made, reductions[party], as_of=as_of, books_date=books_date) for party, made in terms.items()}


def _reductions(as_of: date, parties: list[int], *, since: date) -> dict[int, list[Reduction]]:
    reductions = defaultdict(list)
    for credit in Credit.objects.filter(standing(as_of), party__in=parties, date__gte=since):
        is_payment = credit.kind in (Credit.Kind.RECEIPT, Credit.Kind.INFERRED)
        earliest = credit.earliest_date or credit.date
        reductions[credit.party_id].append(
            Reduction(earliest, credit.date, credit.currency, credit.amount, is_payment, credit.recorded_at)
        )
    voided = Invoice.objects.filter(party__in=parties, kind=Invoice.Kind.ISSUED, reversed_on__range=(since, as_of))
    for invoice in voided:
        assert invoice.reversed_on
        day = invoice.reversed_on
        reductions[invoice.party_id].append(
            Reduction(day, day, invoice.currency, invoice.amount, False, current_tenant().now())
        )
    return reductions


def receipts_to_review(today: date) -> QuerySet[Credit]:
    """Payments typed in that the books have contradicted, or have not shown within a week."""
    unconfirmed = Credit.objects.filter(provisional=True, reversed_on=None).select_related("party").order_by("date")
    return unconfirmed.filter(Q(doubtful=True) | Q(date__lte=today - PROVISIONAL_FOR, reviewed_on=None))
