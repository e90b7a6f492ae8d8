"""Decides what to ask before a file is loaded."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction

from ledger.actions.parties import PARTY_NAMES
from ledger.importing.records import Books
from ledger.intake.completeness import is_superseded
from ledger.models import ImportBatch, Invoice
from ledger.names import bare_name, name_key
from ledger.queries.balances import has_invoices
from ledger.queries.snapshots import snapshots
from ledger.sources.files import books as loading
from ledger.sources.files.claims import evident_books_date, states_balances
from ledger.sources.files.parties import known_parties
from ledger.wording import format_day
from tenants.context import current_tenant, lock

ENOUGH_CUSTOMERS = 5  # With fewer on either side, having none in common says little.
FAMILIAR_SHARE = 0.1  # A firm's own file has at least this share of its customers in common with the ledger.


class Topic(StrEnum):
    OTHER_FIRM = "other_firm"
    OLDER = "older"
    PARTIAL = loading.PARTIAL
    DUE_DATES = "due_dates"


@dataclass(frozen=True)
class Question:
    topic: str
    doubt: str
    yes: str
    no: str = ""  # Blank where the only other course is to leave the file out.
    unattended: bool | None = None  # The answer when there is nobody to ask, if any is safe.
    warning: str = ""  # What is then said.


def questions_about(books: Books, batch: ImportBatch, *, is_attended: bool = True) -> list[Question]:
    """Return the unanswered questions about a file. With nobody to ask, whether it is complete is left to a review."""
    questions = [question for question in _doubts(books, batch) if question.topic not in batch.answers]
    if is_attended and Topic.PARTIAL not in batch.answers and (doubt := _why_partial(books, batch)):
        yes, no = "It is complete, so settle what it leaves out", "It is only a part, so leave the rest as it is"
        questions.append(Question(Topic.PARTIAL, f"This file may be only a part of the books. {doubt}", yes, no))
    return questions


def _doubts(books: Books, batch: ImportBatch) -> Iterator[Question]:
    tenant, latest = current_tenant(), snapshots().first()
    day = batch.books_date or evident_books_date(books, tenant.today())
    yield from _another_firms(books)
    if latest and latest.books_date and day < latest.books_date and states_balances(books):
        ours, theirs = (format_day(dated, tenant.locale) for dated in (latest.books_date, day))
        doubt = f"This file goes up to {theirs}, and Munshi already has books up to {ours}."
        warning = "What newer books have described is left alone. If it is the newer, load it again with --books-date."
        yield Question(Topic.OLDER, doubt, "Load it, leaving alone what newer books have described", "", True, warning)
    if books.due_dates_are_bill_dates:
        doubt = "Every due date in this file is its bill date, as when the books hold no credit period."
        yes, no = "The bills really are due on their own dates", "Use each customer's credit terms instead"
        yield Question(
            Topic.DUE_DATES, doubt, yes, no, False, "Credit terms are used (--due-on-bill-date says otherwise)."
        )


def _another_firms(books: Books) -> Iterator[Question]:
    """Yield a question if the file's company, or its customers, suggest that it is another firm's."""
    loaded = ImportBatch.objects.filter(state=ImportBatch.State.LOADED).exclude(company="").order_by("-pk")
    companies = list(loaded.values_list("company", flat=True))
    yes = "These are our own books"
    if books.company and companies:
        if _company_key(books.company) not in map(_company_key, companies):
            doubt = f"This file is from “{books.company}”, and earlier ones were from “{companies[0]}”."
            yield Question(Topic.OTHER_FIRM, doubt, yes)
        return
    keys = set(
        map(name_key, {record.customer for part in (books.invoices, books.receipts, books.credits) for record in part})
    )
    known, billed = known_parties(keys)[0], set(Invoice.objects.values_list("party", flat=True).distinct())
    fewer, shared = min(len(keys), len(billed)), len(billed & {known[key].pk for key in keys if key in known})
    if fewer >= ENOUGH_CUSTOMERS and shared < FAMILIAR_SHARE * fewer:
        doubt = (
            f"Munshi knows {shared or 'none'} of the {len(keys):,} customers in this file. It may be another firm's."
        )
        yield Question(Topic.OTHER_FIRM, doubt, yes)


def _company_key(company: str) -> str:
    """Return a company's name without its year. Firms that open new books each year put the year in the name."""
    return bare_name(re.sub(r"\(.*|\bF\.?Y\b|\d", " ", company, flags=re.IGNORECASE))


def _why_partial(books: Books, batch: ImportBatch) -> str:
    """Return why the file looks like only a part of the books, or nothing.

    It is prepared as its load would prepare it, so that a renamed customer does not count as left out, and that is
    rolled back.
    """
    if not has_invoices():
        return ""
    with transaction.atomic():
        lock(PARTY_NAMES)
        claim = loading.prepare(books, copy(batch)).claim
        doubt = "" if is_superseded(claim) else claim.doubt
        transaction.set_rollback(True)
    return doubt
