"""What it means when a list of all that is unpaid leaves an invoice out."""

from collections.abc import Iterable
from datetime import date

from ledger.bulk import update_all
from ledger.loading.load import Load, Statement
from ledger.models import Allocation, Invoice
from ledger.models.base import EVER
from ledger.queries.balances import receivables
from ledger.queries.snapshots import Snapshot, snapshots
from ledger.wording import counted

UNLISTED = "unlisted"  # In place of a digest.
STATED = ("stated_on", "statement_digest", "stated_balance", "stated_until")


def settle_unlisted(load: Load, unlisted: list[Invoice]) -> list[Statement]:
    """A plain list may be one month's or one customer's, so a missing invoice means nothing unless it is complete."""
    earlier = [each for each in unlisted if _was_known_by(each, load.books_date)]
    if not earlier or not load.states_balances:
        return []
    unpaid = set(receivables(EVER).filter(open_amount__gt=0).values_list("pk", flat=True))
    gone = []
    if load.batch.lists_all_unpaid:
        snapshot = Snapshot(load.batch)
        typed = Allocation.objects.filter(reversed_on=None, credit__provisional=True)
        unconfirmed = unpaid.union(typed.values_list("invoice", flat=True))
        gone = [each for each in earlier if each.pk in unconfirmed and snapshot.covers(each.party_id)]
    if missing := len(unpaid.intersection(each.pk for each in earlier).difference(each.pk for each in gone)):
        advice = "If this file lists everything that is unpaid, load it again and say so (--all-unpaid)."
        if load.batch.lists_all_unpaid:
            advice = "Their customers have not been seen in this group of ledgers."
        load.warnings.append(
            f"Not in this file, and still counted as owed: {counted(missing, 'invoice')} from earlier files. {advice}"
        )
    return _settle((each, load.books_date) for each in gone)


def settle_by_later_snapshots(load: Load, invoices: Iterable[Invoice]) -> list[Statement]:
    """This file's invoices that a newer complete list, loaded before it, left out."""
    waiting = [each for each in invoices if each.stated_balance != 0 and _was_known_by(each, EVER)]
    since = min((each.stated_on or each.issue_date for each in waiting), default=EVER)
    gone: dict[Invoice, date] = {}
    later = snapshots().filter(lists_all_unpaid=True, books_date__gt=since).exclude(pk=load.batch.pk)
    for snapshot in map(Snapshot, later.reverse()):
        for invoice in waiting:
            if (invoice.stated_on or invoice.issue_date) < snapshot.date and snapshot.covers(invoice.party_id):
                gone[invoice] = snapshot.date
        waiting = [each for each in waiting if each not in gone]
    return _settle(gone.items())


def _was_known_by(invoice: Invoice, day: date) -> bool:
    """Whether files show that the books had it by then. One raised on that very day may be later than the export."""
    if invoice.kind != Invoice.Kind.ISSUED or invoice.reversed_on or invoice.statement_digest == UNLISTED:
        return False
    return invoice.stated_on <= day if invoice.stated_on else bool(invoice.batch_id) and invoice.issue_date < day


def _settle(gone: Iterable[tuple[Invoice, date]]) -> list[Statement]:
    statements = []
    for invoice, day in gone:
        statements.append(Statement(invoice, invoice.amount, None, invoice.balance_stated_on))
        invoice.stated_on = invoice.stated_until = day
        invoice.stated_balance, invoice.statement_digest = 0, UNLISTED
    update_all((each.invoice for each in statements), STATED)
    return statements
