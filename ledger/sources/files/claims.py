"""Works out what a file claims to show: the day for which it is true, and what it lists completely."""

from dataclasses import replace
from datetime import date
from typing import Any

from ledger.importing import records as read
from ledger.importing.records import Books, InvoiceRecord, Standing
from ledger.importing.summary import net_owed
from ledger.intake.completeness import Claim, examine
from ledger.intake.records import (
    EVERY_KIND,
    NOTHING,
    Channel,
    Coverage,
    Kind,
    Listing,
    View,
)
from ledger.models import ImportBatch, Report
from ledger.names import name_key
from ledger.queries.snapshots import Snapshot, snapshots
from ledger.wording import counted, format_day
from tenants.context import current_tenant
from tenants.errors import MunshiError

ROUNDING = 5  # In minor units. A total of unrounded figures can be this far from the total of the rounded ones.
ABSENT_TO_ONE_NAMED = 2  # With more customers who owe left out, a plain list is about a few of them only.


def states_balances(books: Books) -> bool:
    """Say whether the file states what is owed. Neither a list of sales nor a day book does."""
    if books.coverage == read.Coverage.LIST:
        return any(invoice.standing == Standing.ISSUED for invoice in books.invoices)
    return books.coverage == read.Coverage.OPEN_ITEMS


def evident_books_date(books: Books, today: date) -> date:
    """Return the day that the file states, or else the latest on which it shows something happening."""
    if books.as_of:
        return min(books.as_of, today)
    days = [
        day for invoice in books.invoices for day in (invoice.issue_date, invoice.paid_date, invoice.last_paid_date)
    ]
    days += [credit.date for credit in books.credits]
    for receipt in books.receipts:
        days += [receipt.date, receipt.reversed_on, *(allocation.date for allocation in receipt.allocations)]
    return max((day for day in days if day and day <= today), default=today)


def view_of_file(books: Books, batch: ImportBatch) -> View:
    """Return the day and the coverage of the file's report, and note them on the batch."""
    today = current_tenant().today()
    evident = evident_books_date(books, today)
    day = batch.books_date = batch.books_date or evident
    if day > today:
        raise MunshiError("The books cannot be complete up to a day that has not come yet.")
    if batch.lists_all_unpaid is None or not states_balances(books):
        batch.lists_all_unpaid = books.coverage == read.Coverage.OPEN_ITEMS
    source = books.package or books.layout
    batch.company, batch.group, batch.period_start = books.company[:200], books.group[:200], books.period_start
    batch.shows_credits, batch.stated_totals = books.shows_credits, books.stated_totals
    if books.may_show_credits and not books.shows_credits:  # If it listed some before, they have all been used.
        batch.shows_credits = snapshots().filter(shows_credits=True, reports__source=source).exists()
    coverage = NOTHING
    if batch.lists_all_unpaid:
        coverage = Coverage(
            balances=True, remainders=batch.shows_credits or (None if books.may_show_credits else False)
        )
    elif books.lists_every:
        first = min((receipt.date for receipt in books.receipts), default=day)
        coverage = Coverage(documents=frozenset(map(Kind, books.lists_every)), start=books.period_start or first)
    # With no date of its own, a list of balances may have been exported on any day since its last entry.
    is_proven = (
        books.as_of or books.receipts or any(invoice.paid_date or invoice.last_paid_date for invoice in books.invoices)
    )
    until = today if day == evident and not is_proven and states_balances(books) else day
    return View(channel=Channel.FILE, source=source, day=day, until=until, batch=batch.pk, coverage=coverage)


def claim_of(books: Books, view: View, listing: Listing, *, is_undeclared: bool) -> Claim:
    """Return what the file's silence would settle, and any reason to doubt that it should."""
    if view.coverage == NOTHING and states_balances(books):
        return _unclaimed(books, view, listing, may_ask=is_undeclared)
    claim = examine(view, listing, EVERY_KIND - set(books.lacks))
    return replace(claim, doubt=_why_partial(books, claim) or claim.doubt)


def _unclaimed(books: Books, view: View, listing: Listing, *, may_ask: bool) -> Claim:
    """Return the claim of a plain list, which settles nothing by silence.

    It may list all that is unpaid if it repeats most of that, or skips a customer's bill between others that it has. A
    person is then asked.
    """
    claim = examine(
        replace(view, coverage=Coverage(balances=True, remainders=books.shows_credits)), listing, EVERY_KIND
    )
    # A list that has paid invoices too may be an export of a period, and says nothing of those before it.
    start = min(invoice.issue_date for invoice in books.invoices) if any(map(_is_paid, books.invoices)) else date.min
    missing = sum(held.day >= start for held in claim.left_out)
    first = min(
        (invoice.issue_date for invoice in books.invoices if invoice.standing == Standing.ISSUED), default=date.max
    )
    has_gaps = claim.listed and any(held.day > first and held.party in listing for held in claim.left_out)
    is_broad = len({held.party for held in claim.left_out} - listing.keys()) <= ABSENT_TO_ONE_NAMED * len(listing)
    if may_ask and missing and (missing <= claim.listed or (has_gaps and is_broad)):
        part = "most" if missing <= claim.listed else "some"
        doubt = f"It has {part} of the invoices that were unpaid, and leaves out {missing:,}, which may have been paid."
        return replace(claim, doubt=doubt)
    return Claim(view, claim.left_out)


def _is_paid(invoice: InvoiceRecord) -> bool:
    return invoice.settled == invoice.amount


def _why_partial(books: Books, claim: Claim) -> str:
    """Return what the file itself shows of being only a part, if anything."""
    if not (claim.view.coverage.balances and claim.left_out):
        return ""
    ours, latest = net_owed(books), snapshots().first()
    if any(abs(ours.get(currency, 0) - stated) > ROUNDING for currency, stated in books.stated_totals.items()):
        return "Its rows do not add up to its own total."
    start = books.period_start or date.min
    if (before := sum(held.day < start for held in claim.left_out)) and all(
        invoice.issue_date >= start for invoice in books.invoices
    ):
        since = format_day(start, current_tenant().locale)
        return f"It starts on {since}, and leaves out {counted(before, 'earlier unpaid invoice')}."
    is_other_group = latest and books.group and name_key(books.group) != name_key(latest.group)
    if (
        is_other_group
        and claim.view.coverage.parties is None
        and len({invoice.customer for invoice in books.invoices}) == 1
    ):
        return f"It covers only “{books.group}”."
    return ""


def narrow_earlier_groups(batch: ImportBatch) -> None:
    """Limit each earlier snapshot of a group of ledgers to that group's customers, once a second group appears."""
    if batch.group and Snapshot(batch).members is not None:
        earlier: Any
        for earlier in Report.objects.filter(coverage__parties=None, coverage__balances=True).exclude(batch__group=""):
            earlier.coverage["parties"] = sorted(Snapshot(earlier.batch).members or ())
            earlier.save(update_fields=["coverage"])
