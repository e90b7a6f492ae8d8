"""Making two parties one. Memory and the desks follow through their own `merging` jobs."""

from collections import defaultdict
from datetime import date

from django.db import transaction

from ledger.actions.guards import lock_account, require_not_erased
from ledger.actions.parties import PARTY_NAMES
from ledger.changes import LedgerChange, TidyingChange
from ledger.loading.credit_notes import RESTATED, remainders
from ledger.loading.fitting import fit_invoices
from ledger.loading.load import Load
from ledger.loading.omissions import UNLISTED
from ledger.loading.unapplied import fit_unapplied
from ledger.models import Allocation, Credit, Dispute, Distinction, ImportTrace, Invoice, Party
from ledger.models.base import SYNCED
from ledger.posting import (
    cancel,
    copy_of,
    detach_credits,
    is_from_books,
    is_recorded,
    post_allocation,
    recorded_credits,
    unallocated,
)
from ledger.queries.snapshots import Snapshot, snapshots
from ledger.relations import move_rows
from tenants.changes import record_change
from tenants.context import lock
from tenants.errors import MunshiError

_INHERITED = ("credit_days", "language", "credit_limit", "assigned_to_id")
_TWIN = "Listed under two names"

Document = tuple[str, date, str]  # Its number, date and currency.


@transaction.atomic
def merge_parties(*, party: Party, into: Party) -> None:
    """Its row stays, hidden, so that files and syncs which still name it find the other."""
    if party.pk == into.pk:
        raise MunshiError("Choose two different customers.")
    lock(PARTY_NAMES)
    for each in sorted((party, into), key=lambda each: -each.pk):
        lock_account(each.pk)
        require_not_erased(each.pk, "they cannot be merged")
        each.refresh_from_db()
    separate = _listed_under_both(party, into)
    twins = _twin_invoices(party, into, separate)
    _join_remainders(party, into, separate)
    if twins:
        _drop_what_was_also_synced(party, into)
    _remove_twin_contacts(party, into)
    Distinction.objects.filter(party__in=[party, into], other__in=[party, into]).delete()
    if refused := move_rows("ledger", Party.everyone.filter(pk=party.pk), into):
        raise MunshiError(f"Both have {refused[0]}, so they cannot be merged.")
    for name in _INHERITED:
        if getattr(into, name) in (None, ""):
            setattr(into, name, getattr(party, name))
    into.save(update_fields=_INHERITED)
    party.merged_into = into
    party.save(update_fields=["merged_into"])

    load = Load.without_a_file("merge")
    for kept, twin in twins:
        _fold(load, twin, kept)
    fit_unapplied(load)
    ImportTrace.objects.all().delete()  # They describe a ledger in which these were two.
    record_change(LedgerChange.PARTIES_MERGED, into, subject=into.pk, merged=party.name, twin_invoices=len(twins))


def keep_apart(*, party: Party, other: Party) -> None:
    if party.pk == other.pk:
        raise MunshiError("Choose two different customers.")
    lock_account(party.pk)
    if not Distinction.objects.filter(party=party, other=other).exists():
        record_change(TidyingChange.PARTIES_KEPT_APART, Distinction.objects.create(party=party, other=other))


def _listed_under_both(party: Party, into: Party) -> set[Document]:
    """What the latest file of balances has for each of them, such as "On account", is two sums in the books."""
    batch = snapshots().first()
    balances = Snapshot(batch).balances if batch else {}
    ours, theirs = (
        {(line.number, line.day, line.currency) for line in balances.get(each.pk, [])} for each in (party, into)
    )
    return ours & theirs


def _twin_invoices(party: Party, into: Party, separate: set[Document]) -> list[tuple[Invoice, Invoice]]:
    """One bill under both names, as after a renaming in the books. The better known of each pair comes first."""
    theirs = defaultdict(list)
    for invoice in into.invoices.filter(reversed_on=None):
        theirs[invoice.number, invoice.currency].append(invoice)
    twins = []
    for invoice in party.invoices.filter(reversed_on=None):
        if (invoice.number, invoice.issue_date, invoice.currency) in separate:
            continue
        namesakes = theirs[invoice.number, invoice.currency]
        if twin := next((each for each in namesakes if _are_twins(invoice, each)), None):
            namesakes.remove(twin)
            lesser, better = sorted((invoice, twin), key=_authority)
            twins.append((better, lesser))
    return twins


def _are_twins(one: Invoice, other: Invoice) -> bool:
    earlier, later = sorted((one, other), key=lambda each: each.issue_date)
    return earlier.issue_date == later.issue_date or (later.implied and earlier.kind == Invoice.Kind.ISSUED)


def _authority(invoice: Invoice) -> tuple[bool, bool, date, bool, bool]:
    stated_on = invoice.stated_on or invoice.issue_date
    is_listed = invoice.statement_digest != UNLISTED
    return invoice.kind == Invoice.Kind.ISSUED, not invoice.implied, stated_on, is_listed, invoice.amount_known


def _fold(load: Load, twin: Invoice, kept: Invoice) -> None:
    held = list(twin.allocations.filter(reversed_on=None).select_related("credit").order_by("date", "pk"))
    for allocation in filter(is_from_books, held):
        cancel(allocation.credit, reason=_TWIN)
    detach_credits(twin, reason=_TWIN)
    twin.mark_reversed(twin.issue_date, _TWIN)
    Dispute.objects.filter(invoice=twin).update(invoice=kept)
    if twin.external_id and (not kept.external_id or (twin.is_synced and not kept.is_synced)):
        Invoice.objects.filter(pk=twin.pk).update(external_id="")
        Invoice.objects.filter(pk=kept.pk).update(source=twin.source, external_id=twin.external_id, batch=twin.batch_id)
    kept.refresh_from_db()
    load.refit(kept)
    recorded = [
        Allocation(credit=each.credit, invoice=kept, amount=each.amount, date=max(each.date, kept.issue_date))
        for each in held
        if is_recorded(each) and each.credit.stands_alone
    ]
    fit_invoices(load, {kept.pk: recorded})
    for typed in (each for each in held if not is_from_books(each) and not is_recorded(each)):
        if share := min(typed.amount, unallocated(kept)):
            credit = typed.credit if typed.credit.stands_alone else copy_of(typed.credit, share)
            if credit.pk is None:
                credit.party_id = kept.party_id
                credit.save()
            post_allocation(credit, kept, share, by_hand=typed.by_hand)


def _join_remainders(party: Party, into: Party, separate: set[Document]) -> None:
    """A customer has one remainder of a number and date: the later of two twins, or the sum of two that are not."""
    latest: dict[Document, Credit] = {}
    for note in remainders().filter(party__in=[party, into], reversed_on=None):
        key = (note.reference, note.date, note.currency)
        earlier, latest[key] = latest.get(key), note
        if earlier:
            cancel(earlier, reason=RESTATED)
        if earlier and key in separate:
            cancel(note, reason=RESTATED)
            latest[key] = joined = copy_of(note, note.amount + earlier.amount)
            joined.statement_digest = f"{joined.currency} {joined.amount}"
            joined.save()


def _drop_what_was_also_synced(party: Party, into: Party) -> None:
    """A payment that a file gave under one name, and a sync under the other."""
    for filed_as, synced_as in ((party, into), (into, party)):
        synced = defaultdict(list)
        for credit in synced_as.credits.filter(SYNCED):
            synced[credit.date, credit.currency, credit.amount].append(credit)
        for credit in recorded_credits().filter(party=filed_as, batch__isnull=False, reversed_on=None):
            if alike := synced[credit.date, credit.currency, credit.amount]:
                cancel(credit, reason=_TWIN, replaced_by=alike.pop())


def _remove_twin_contacts(party: Party, into: Party) -> None:
    for phone, email in into.contacts.values_list("phone", "email"):
        party.contacts.filter(phone=phone, email__iexact=email, external_id="").delete()
