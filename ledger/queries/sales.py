"""Lists when customers bought, and what else they did on the way, as it was known at the end of a given day."""

from collections import defaultdict
from datetime import date

from django.db.models import F, Max, Q, QuerySet, Sum

from ledger.models import CustomerEvent, Invoice
from ledger.models.base import TYPED, standing
from ledger.queries.balances import PartyIds, of_parties
from ledger.queries.history import real_bills
from ledger.rules.positions import Sale
from tenants.context import current_tenant


def customer_events(as_of: date, parties: PartyIds = None) -> QuerySet[CustomerEvent]:
    """Return the events that stand on that day, oldest first."""
    events = of_parties(CustomerEvent.objects.filter(standing(as_of)), parties)
    return events.order_by("date", F("time").asc(nulls_first=True), "pk")


def open_complaints(as_of: date, parties: PartyIds = None) -> QuerySet[CustomerEvent]:
    unresolved = Q(resolved_on=None) | Q(resolved_on__gt=as_of)
    return customer_events(as_of, parties).filter(unresolved, kind=CustomerEvent.Kind.COMPLAINT)


def sales_history(as_of: date, parties: PartyIds = None) -> dict[int, list[Sale]]:
    """Return each party's sales, oldest first. An order that was logged as an event counts too, with no amount."""
    sales = defaultdict(list)
    days = of_parties(real_bills(as_of), parties).values_list("party", "issue_date", "currency")
    for party, day, currency, amount in days.annotate(Sum("amount")):
        sales[party].append(Sale(day, currency, amount))
    orders = customer_events(as_of, parties).filter(kind=CustomerEvent.Kind.ORDER)
    for party, day in orders.values_list("party", "date"):
        sales[party].append(Sale(day, "", 0))
    return {party: sorted(own) for party, own in sales.items()}


def sales_known_to(as_of: date) -> date:
    """Return the last day, up to `as_of`, for which every sale is known.

    Silence after it may be a file not yet imported.
    """
    books_date = current_tenant().books_date
    invoices = Invoice.objects.filter(issue_date__lte=current_tenant().today())
    imported = ~Q(source=TYPED)
    last = invoices.aggregate(imported=Max("issue_date", filter=imported), any=Max("issue_date"))
    if books_date:
        return min(max(books_date, last["imported"] or books_date), as_of)
    return min(last["any"], as_of) if last["imported"] else as_of
