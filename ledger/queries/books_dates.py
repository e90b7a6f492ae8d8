"""Works out how far forward each customer's books go, and how far back the ledger's records go."""

from collections.abc import Collection
from datetime import date

from django.db.models import F, Max, Min, Q, QuerySet, Sum

from ledger.intake.records import NOT_THE_BOOKS, Channel
from ledger.models import Allocation, Credit, Extract, ImportBatch, Invoice, Party, Report
from ledger.queries.snapshots import snapshots
from tenants.context import current_tenant

_FOR_EVERYONE = (Report.COVERS & Q(coverage__parties=None)) | Q(channel=Channel.CARRIED)


def has_books() -> bool:
    """Say whether the firm's books come from an accounting system, and are not only typed into Munshi."""
    return current_tenant().books_date is not None or Report.objects.filter(Report.FROM_BOOKS).exists()


def books_dates(parties: Collection[int] | None) -> dict[int, date]:
    """Return the books' date of each of these customers, or of all, whose books stop before the firm's do.

    A report moves the date only for the customers that it covers.
    """
    firms = current_tenant().books_date
    if firms is None:
        return {}
    dated = Report.objects.filter(withdrawn=False, complete_to__isnull=False)
    feeds = dated.values("channel", "source").annotate(
        first=Min("complete_to"), last=Max("complete_to"), all=Max("complete_to", filter=_FOR_EVERYONE)
    )
    if all(feed["last"] < firms for feed in feeds):  # A person has set the date.
        return {}
    # A sync speaks for every customer that its source has sent, and a group's snapshot for the whole group.
    sources = {feed["source"]: feed["last"] for feed in feeds if feed["channel"] == Channel.SYNC}
    everyones = max(feed["all"] or date.min for feed in feeds)
    earliest = min(feed["last" if feed["channel"] == Channel.SYNC else "first"] for feed in feeds)
    if (everyones if everyones > date.min else earliest) >= firms:  # No customer can be behind.
        return {}
    extracts = Extract.objects.filter(report__withdrawn=False).exclude(report__channel=Channel.TYPED)
    if parties is not None:
        merged = Party.everyone.filter(merged_into__in=parties).values_list("pk", flat=True)
        extracts = extracts.filter(party__in=[*parties, *merged])  # With an OR, every extract would be read.
    rows = extracts.values_list("party", "party__merged_into", "report__channel", "report__source")
    found: dict[int, date] = {}
    for party, into, channel, source, day in rows.annotate(Max("report__complete_to")):
        day = sources.get(source) if channel == Channel.SYNC else day
        found[into or party] = max(found.get(into or party, everyones), day or everyones)
    for members, day in dated.filter(Report.COVERS, complete_to__gt=everyones).values_list(
        "coverage__parties", "complete_to"
    ):
        found |= {party: max(found[party], day or everyones) for party in members or () if party in found}
    return {party: day for party, day in found.items() if date.min < day < firms}


def records_begin() -> date | None:
    """Return the first day for which the ledger can tell what was owed, or None if it has no records.

    A list of open items begins on its own day, however old its bills are, because it leaves out those that had been
    paid. A Day Book begins with its period, and every other source at its earliest document.
    """
    open_lists = dict(_lists_of_open_items().values_list("pk", "books_date"))
    invoices = Invoice.objects.filter(kind=Invoice.Kind.ISSUED, implied=False).exclude(reversed_on=F("issue_date"))
    movements = ImportBatch.objects.filter(state=ImportBatch.State.LOADED, balances__isnull=True)
    days = [
        *open_lists.values(),
        invoices.exclude(batch__in=open_lists).aggregate(day=Min("issue_date"))["day"],
        movements.aggregate(day=Min("period_start"))["day"],
    ]
    if not open_lists:  # Beside such a list, earlier payments alone do not tell which bills were owed.
        days.append(Credit.objects.exclude(reversed_on=F("date")).aggregate(day=Min("date"))["day"])
    return min(filter(None, days), default=None)


def records_begin_after(as_of: date) -> date | None:
    """Return the day on which the records begin, if `as_of` is a past day before it."""
    if as_of >= current_tenant().today():
        return None
    first_day = records_begin()
    return first_day if first_day and as_of < first_day else None


def _lists_of_open_items() -> QuerySet[ImportBatch]:
    """Return the loaded files that state balances, and that brought no bill which was already settled."""
    # Money counts if that file showed it, or if it is the books' own record, which takes the place of what a file
    # showed. What was typed, or what another list implies, says nothing of this one.
    lists = list(snapshots().values_list("pk", flat=True))
    of_the_file = Q(credit__batch=F("invoice__batch"))
    recorded = ~Q(credit__batch__in=lists) & ~Q(credit__source__in=NOT_THE_BOOKS)
    by_then = Q(invoice__batch__in=lists, date__lte=F("invoice__batch__books_date"), reversed_on=None)
    allocations = Allocation.objects.filter(by_then, of_the_file | recorded)
    bills = allocations.values("invoice", "invoice__amount").annotate(settled=Sum("amount"))
    with_history = bills.filter(settled__gte=F("invoice__amount")).values_list("invoice__batch", flat=True)
    return snapshots().exclude(pk__in=set(with_history.distinct()))
