"""Where a file came first: its balances stood in for money, and that money must count once when it is synced."""

from datetime import date

from django.db.models import Max

from ledger.bulk import insert_all
from ledger.importing.records import Books
from ledger.loading.credit_notes import remainders
from ledger.loading.load import Load
from ledger.loading.unapplied import fit_unapplied
from ledger.models import Allocation, Credit, ImportBatch, ImportTrace, Invoice
from ledger.models.base import EVER
from ledger.queries.balances import receivables
from ledger.queries.snapshots import snapshots
from ledger.syncing.problems import Problem
from ledger.syncing.records import CreditItem, InvoiceItem
from ledger.syncing.sync import Sync
from ledger.syncing.upserts import Upserted
from ledger.wording import counted
from tenants.context import current_tenant


def is_only_a_balance(invoice: Invoice) -> bool:
    """A file said what was left of it, and not what had been billed."""
    from_a_list = bool(invoice.batch_id) and invoice.stated_balance is not None
    return from_a_list and not invoice.amount_known and not invoice.implied


def settle_what_was_unseen(completed: list[Upserted[InvoiceItem, Invoice]]) -> None:
    """Whatever was billed beyond a file's balance had been settled by the day of that file."""
    batches = ImportBatch.objects.filter(pk__in={each.changes["batch_id"][0] for each in completed})
    first_seen = dict(batches.values_list("pk", "books_date"))
    allocations = []
    for each in completed:
        invoice, batch_id = each.row, each.changes["batch_id"][0]
        credit = Credit(party_id=invoice.party_id, kind=Credit.Kind.INFERRED, source=invoice.source, batch_id=batch_id)
        credit.currency, credit.amount = invoice.currency, invoice.amount - each.changes["amount"][0]
        credit.earliest_date = invoice.issue_date
        credit.date = max(first_seen[batch_id] or date.min, invoice.issue_date)
        allocations.append(Allocation(credit=credit, invoice_id=invoice.pk, amount=credit.amount, date=credit.date))
    insert_all(each.credit for each in allocations)
    insert_all(allocations)


def fit_to_files(sync: Sync, credits: dict[str, list[Upserted[CreditItem, Credit]]]) -> None:
    """`credits` is by section."""
    news = [(section, each) for section, own in credits.items() for each in own if each.outcome != "unchanged"]
    if not news or not (latest := snapshots().first()):
        return
    if remainders().filter(party__in={each.row.party_id for _, each in news}).exists():
        today = current_tenant().today()
        fit_unapplied(load := Load(Books("sync", []), latest, today, today))
        if load.counts:
            ImportTrace.objects.all().delete()  # Undoing a file would leave behind what now stands for its credits.
    unplaced = [(section, each) for section, each in news if each.is_new and each.item.allocations is None]
    _warn_if_counted_already(sync, [(section, each.row) for section, each in unplaced if not each.row.reversed_on])


def _warn_if_counted_already(sync: Sync, unplaced: list[tuple[str, Credit]]) -> None:
    implied = Credit.objects.filter(batch__isnull=False, external_id="", reversed_on=None)
    implied = implied.filter(party__in={credit.party_id for _, credit in unplaced})
    stated_until = dict(implied.values_list("party").annotate(Max("allocations__invoice__stated_until")))
    for section, credit in unplaced:
        if credit.date <= (stated_until.get(credit.party_id) or date.min):
            advice = "A file's balances may already allow for this money. Give its allocations, so that it counts once."
            sync.warn((section, credit.external_id), "allocations", advice)


def warn_of_unsent_invoices(sync: Sync) -> None:
    """The control figures cover only what was synced, so they agree even if a bill is also here under another name."""
    if count := receivables(EVER).filter(batch__isnull=False, open_amount__gt=0).count():
        message = (
            f"Also counted as owed: {counted(count, 'invoice')} from files, which this source has not sent. "
            "Look for a customer or an invoice that is there twice."
        )
        sync.warnings.append(Problem(None, None, "control.invoices", message))
