"""Where a file came first: its balances stood in for money, and that money must count once when it is synced."""

from collections import defaultdict
from datetime import date

from django.db.models import Max

from ledger.bulk import insert_all
from ledger.loading.credit_notes import remainders
from ledger.loading.fitting import fit_invoices
from ledger.loading.load import Load
from ledger.loading.parties import Bill, perhaps_one, under_other_names
from ledger.loading.unapplied import fit_unapplied
from ledger.models import Allocation, Credit, Distinction, Erasure, ImportBatch, ImportTrace, Invoice, Party
from ledger.models.base import EVER, SYNCED
from ledger.names import number_key
from ledger.posting import UNPLACED
from ledger.queries.balances import receivables, unapplied_credits
from ledger.syncing.problems import Problem
from ledger.syncing.records import CreditItem, InvoiceItem
from ledger.syncing.sync import Sync
from ledger.syncing.upserts import Upserted
from ledger.wording import counted


def warn_of_other_names(sync: Sync) -> None:
    """A merge cannot be undone, and sister firms can look this much alike, so it is left to a person."""
    if not sync.batch.invoices or not (others := list(Party.objects.exclude(SYNCED))):
        return
    parties = sync.fetch("parties", (item.party for item in sync.batch.invoices if item.party))
    bills: dict[str, set[Bill]] = defaultdict(set)
    by_name = {}
    for item in sync.batch.invoices:
        if (party := parties.get(item.party or "")) and not party.merged_into_id and item.number and item.issue_date:
            bills[party.name].add((number_key(item.number), item.issue_date, None))
            by_name[party.name] = party
    for name, other in under_other_names(bills, others):
        pair = [other, by_name[name]]
        if not (Distinction.objects.filter(party__in=pair, other__in=pair) or Erasure.objects.filter(party__in=pair)):
            sync.warnings.append(Problem(None, by_name[name].external_id, "parties", perhaps_one(name, other)))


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


def fit_to_files(
    sync: Sync, invoices: list[Upserted[InvoiceItem, Invoice]], credits: dict[str, list[Upserted[CreditItem, Credit]]]
) -> None:
    """`credits` is by section."""
    if not sync.follows_files:
        return
    news = [(section, each) for section, own in credits.items() for each in own if each.outcome != "unchanged"]
    parties = {each.row.party_id for _, each in news} | {each.row.party_id for each in invoices if each.adopted}
    load = Load.without_a_file(sync.batch.source)
    # A bill that was known only from some money is no longer there for what the sync has set elsewhere.
    for invoice in receivables(EVER, parties).filter(implied=True, open_amount__gt=0):
        load.refit(invoice)
    # Money that came with no allocations was only guessed to be what had settled these.
    resent = [each.row for _, each in news if not (each.is_new or each.row.reversed_on)]
    guessed = Allocation.objects.filter(credit__replaced_by__in=resent).values("invoice")
    for invoice in receivables(EVER, parties).filter(pk__in=guessed, stated_balance__isnull=False):
        load.refit(invoice)
    refitted = fit_invoices(load, {})
    waiting = remainders() | Credit.objects.filter(statement_digest=UNPLACED)
    fit_unapplied(load, set(waiting.filter(party__in=parties).values_list("party", flat=True)))
    if refitted or load.counts:
        ImportTrace.objects.all().delete()  # Undoing a file would leave behind what now stands for its credits.
    unplaced = [(section, each.row) for section, each in news if each.is_new and each.item.allocations is None]
    _warn_if_counted_already(sync, unplaced)


def _warn_if_counted_already(sync: Sync, unplaced: list[tuple[str, Credit]]) -> None:
    """What a file's balance leaves out is unknown until the invoice's own amount is."""
    parties = {credit.party_id for _, credit in unplaced}
    balances = Invoice.objects.filter(party__in=parties, amount_known=False, implied=False, reversed_on=None)
    stated_until = dict(balances.values_list("party").annotate(Max("stated_until")))
    left = set(unapplied_credits(EVER, stated_until).values_list("pk", flat=True))
    for section, credit in unplaced:
        if credit.pk in left and credit.date <= (stated_until[credit.party_id] or date.min):
            advice = "A file's balances may already allow for this money. Send its invoices, so that it counts once."
            sync.warn((section, credit.external_id), "allocations", advice)


def warn_of_unsent_invoices(sync: Sync) -> None:
    """The control figures cover only what was synced, so they agree even if a bill is also here under another name."""
    if count := receivables(EVER).filter(batch__isnull=False, open_amount__gt=0).count():
        message = (
            f"Also counted as owed: {counted(count, 'invoice')} from files, which this source has not sent. "
            "Look for a customer or an invoice that is there twice."
        )
        sync.warnings.append(Problem(None, None, "control.invoices", message))
