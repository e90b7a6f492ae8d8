from dataclasses import dataclass
from datetime import date
from enum import auto
from typing import Any

from django.db import transaction

from ledger.bulk import forget_plans
from ledger.changes import EventChange, LedgerChange, PurchaseChange
from ledger.garbage import without_collecting
from ledger.loading.parties import lock_accounts
from ledger.models import Invoice
from ledger.syncing.activity import Events, Interactions
from ledger.syncing.allocations import allocate
from ledger.syncing.control import check_control
from ledger.syncing.credits import CreditNotes, Receipts
from ledger.syncing.files import fit_to_files, warn_of_unsent_invoices
from ledger.syncing.invoices import Invoices
from ledger.syncing.parties import Contacts, Parties
from ledger.syncing.problems import BadBatchError, Problem
from ledger.syncing.purchases import Deliveries, Orders
from ledger.syncing.reading import read_batch
from ledger.syncing.sync import Sync
from ledger.syncing.upserts import NOT_YET, Section, Upserted
from tenants.actions import advance_books_date
from tenants.changes import Change, announce, record_change
from tenants.context import current_tenant

OUTCOMES = ("created", "updated", "unchanged", "stale")
FEW_RECORDS = 20  # Up to this many, only their parties are looked at again, and not the whole firm.

# In this order, so that each can refer to those before it. With each, what it announces.
_SECTIONS: dict[type[Section[Any, Any]], Change] = {
    Parties: LedgerChange.BOOKS_IMPORTED,
    Contacts: LedgerChange.BOOKS_IMPORTED,
    Invoices: LedgerChange.BOOKS_IMPORTED,
    Receipts: LedgerChange.BOOKS_IMPORTED,
    CreditNotes: LedgerChange.BOOKS_IMPORTED,
    Interactions: LedgerChange.BOOKS_IMPORTED,
    Orders: PurchaseChange.ORDERS_IMPORTED,
    Deliveries: PurchaseChange.ORDERS_IMPORTED,
    Events: EventChange.EVENTS_IMPORTED,
}


class SyncChange(Change):
    BATCH_SYNCED = auto()


@dataclass(frozen=True)
class Synced:
    dry_run: bool
    books_date: date | None
    counts: dict[str, dict[str, int]]  # By section, and then by outcome.
    warnings: list[Problem]


@without_collecting()
@transaction.atomic
def sync_batch(*, sent: Any) -> Synced:
    """All of it or none. A dry run does the same work and takes it back, so it finds exactly the same problems."""
    sync, firm = read_batch(sent), current_tenant()
    batch = sync.batch
    if batch.books_date and batch.books_date > firm.today():
        sync.problems.append(Problem(None, None, "books_date", NOT_YET))
    lock_accounts()
    forget_plans()
    sections = [section(sync) for section in _SECTIONS]
    saved = {section.name: section.upsert() for section in sections}
    credits = {name: saved[name] for name in ("receipts", "credit_notes")}
    allocate(sync, saved["invoices"], credits)
    if sync.problems:
        raise BadBatchError(sync.problems)
    fit_to_files(sync, saved["invoices"], credits)
    if batch.control:
        check_control(batch.source, batch.control)
        warn_of_unsent_invoices(sync)
    for section in sections:
        section.count(saved[section.name])

    complete_to = batch.books_date or (firm.today() if batch.control else _evident_books_date(saved))
    if batch.dry_run:
        transaction.set_rollback(True)
    else:
        _tell(sync, books_moved=complete_to is not None and advance_books_date(to=complete_to))
    counts = {name: {outcome: own[outcome] for outcome in OUTCOMES} for name, own in sync.counts.items()}
    books_date = max(filter(None, (firm.books_date, complete_to)), default=None)
    return Synced(batch.dry_run, books_date, counts, sync.warnings)


def _evident_books_date(saved: dict[str, list[Upserted[Any, Any]]]) -> date | None:
    """The latest day on which the batch shows money moving: the books are complete at least that far."""
    days = [each.row.issue_date for each in saved["invoices"] if each.row.kind == Invoice.Kind.ISSUED]
    days += [each.row.date for each in saved["receipts"] + saved["credit_notes"]]
    today = current_tenant().today()
    return max((day for day in days if day <= today), default=None)


def _tell(sync: Sync, *, books_moved: bool) -> None:
    changed = {
        f"{name} {outcome}": own[outcome]
        for name, own in sync.counts.items()
        for outcome in ("created", "updated")
        if own[outcome]
    }
    if changed or books_moved:
        record_change(SyncChange.BATCH_SYNCED, current_tenant(), source=sync.batch.source, **changed)
    for change in dict.fromkeys(_SECTIONS.values()):
        parties = {pk for each, told in _SECTIONS.items() if told is change for pk in sync.affected[each.name]}
        if (parties and sum(changed.values()) > FEW_RECORDS) or (books_moved and change is LedgerChange.BOOKS_IMPORTED):
            announce(change)
        else:
            for party in sorted(parties):
                announce(change, subject=party)
