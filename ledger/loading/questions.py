"""What to ask before a file is loaded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from ledger.importing.records import Books, Coverage
from ledger.loading.books import evident_books_date
from ledger.loading.load import states_balances
from ledger.loading.parties import known_parties
from ledger.models import ImportBatch, Invoice
from ledger.names import bare_name, name_key
from ledger.queries.balances import receivables
from ledger.queries.snapshots import snapshots
from ledger.wording import counted, format_day
from tenants.context import current_tenant

ENOUGH_CUSTOMERS = 5  # With fewer on either side, having none in common says little.
FAMILIAR_SHARE = 0.1  # A firm's own file has at least this share of its customers in common with the ledger.
MISSING_SHARE = 0.5  # It is unusual for this many of those who owed to clear their accounts between two exports.


class Topic(StrEnum):
    OTHER_FIRM = "other_firm"
    OLDER = "older"
    PARTIAL = "partial"
    DUE_DATES = "due_dates"


@dataclass(frozen=True)
class Question:
    topic: str
    doubt: str
    yes: str
    no: str = ""  # Blank where the only other course is to leave the file out.
    unattended: bool | None = None  # The answer when there is nobody to ask, if any is safe.
    flag: str = ""  # Answers yes on the command line.


def questions_about(books: Books, batch: ImportBatch) -> list[Question]:
    """Those that have not been answered."""
    return [each for each in _doubts(books, batch) if each.topic not in batch.answers]


def _doubts(books: Books, batch: ImportBatch) -> Iterator[Question]:
    tenant = current_tenant()
    day = batch.books_date or evident_books_date(books, tenant.today())
    names = {each.customer for each in books.invoices} | {each.customer for each in books.receipts}
    keys = {name_key(name) for name in names | {each.customer for each in books.credits}}
    known = known_parties(keys)[0]
    named = {known[key].pk for key in keys if key in known}
    latest = snapshots().first()

    yield from _another_firms(books, len(keys), named)
    if latest and latest.books_date and day < latest.books_date and states_balances(books):
        ours, theirs = (format_day(each, tenant.locale) for each in (latest.books_date, day))
        doubt = f"This file goes up to {theirs}, and Munshi already has books up to {ours}."
        yield Question(Topic.OLDER, doubt, "Load it, leaving alone what newer books have described", unattended=True)
    elif batch.lists_all_unpaid is None and (doubt := _why_partial(books, day, named, latest)):
        yes = "It lists all that is unpaid, so settle what it leaves out"
        no = "It is only a part, so settle nothing that it leaves out"
        yield Question(Topic.PARTIAL, doubt, yes, no, unattended=False, flag="--all-unpaid")
    if books.due_dates_are_bill_dates:
        doubt = "Every due date in this file is its bill date, as when the books hold no credit period."
        yes, no = "The bills really are due on their own dates", "Use each customer's credit terms instead"
        yield Question(Topic.DUE_DATES, doubt, yes, no, unattended=False, flag="--due-on-bill-date")


def _another_firms(books: Books, customers: int, named: set[int]) -> Iterator[Question]:
    loaded = ImportBatch.objects.filter(state=ImportBatch.State.LOADED).exclude(company="").order_by("-pk")
    companies = list(loaded.values_list("company", flat=True))
    yes = "These are our own books"
    if books.company and companies:
        if _company_key(books.company) not in map(_company_key, companies):
            yield Question(
                Topic.OTHER_FIRM,
                f"This file is from “{books.company}”, and earlier ones were from “{companies[0]}”.",
                yes,
            )
        return
    billed = set(Invoice.objects.values_list("party", flat=True).distinct())
    fewer, shared = min(customers, len(billed)), len(named & billed)
    if fewer >= ENOUGH_CUSTOMERS and shared < FAMILIAR_SHARE * fewer:
        doubt = (
            f"Munshi knows {shared or 'none'} of the {customers:,} customers in this file. It may be another firm's."
        )
        yield Question(Topic.OTHER_FIRM, doubt, yes, unattended=True)


def _company_key(company: str) -> str:
    """Firms that open new books each year put the year in the name."""
    return bare_name(re.sub(r"\(.*|\bF\.?Y\b|\d", " ", company, flags=re.IGNORECASE))


def _why_partial(books: Books, day: date, named: set[int], latest: ImportBatch | None) -> str:
    if books.coverage != Coverage.OPEN_ITEMS:
        return ""  # Its silence settles nothing anyway.
    unpaid = receivables(day).filter(open_amount__gt=0).exclude(batch=None)
    owing = set(unpaid.values_list("party", flat=True))
    if missing := len(owing - named):
        left_out = f"It leaves out {missing:,} of the {counted(len(owing), 'customer')} who owed you."
        if latest and books.group and latest.group and name_key(books.group) != name_key(latest.group):
            return f"This file covers “{books.group}”, and the last covered “{latest.group}”. {left_out}"
        if missing >= MISSING_SHARE * len(owing):
            return f"This file may be only a part of the books. {left_out}"
    start = books.period_start
    if not start or any(each.issue_date < start for each in books.invoices):
        return ""
    before, since = unpaid.filter(issue_date__lt=start).count(), format_day(start, current_tenant().locale)
    return f"This file starts on {since}, and leaves out {counted(before, 'earlier unpaid invoice')}." if before else ""
