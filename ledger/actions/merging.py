"""Making two parties one, and taking them apart again. Memory and the desks follow through their own jobs."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q

from ledger.actions.guards import lock_account, require_not_erased
from ledger.actions.parties import PARTY_NAMES
from ledger.changes import LedgerChange, PurchaseChange, TidyingChange
from ledger.intake.actions import resettle, separate
from ledger.models import Contact, Credit, Dispute, Distinction, Invoice, Merge, Party, Review
from ledger.models.base import EVER
from ledger.queries.balances import ageing
from ledger.relations import inherit_terms, move_rows, note_change, put_back
from tenants.changes import announce, record_change
from tenants.context import lock
from tenants.errors import MunshiError


@dataclass(frozen=True)
class MergePreview:
    balances: list[tuple[str, int, int, int]]  # Each currency, with what each party owes and what they would as one.
    counted_once: list[Invoice | Credit]
    questions: int


def preview_merge(*, party: Party, into: Party) -> MergePreview:
    """Merge them and roll back, so that the preview cannot differ from the merge."""
    both = [party.pk, into.pk]
    with transaction.atomic():
        owed = [ageing(EVER, [each]) for each in both]
        standing = [model.objects.filter(party__in=both, reversed_on=None) for model in (Invoice, Credit)]
        before: list[dict[int, Any]] = [rows.in_bulk() for rows in standing]
        merge_parties(party=Party.everyone.get(pk=party.pk), into=Party.everyone.get(pk=into.pk))
        owed.append(ageing(EVER, [into.pk]))
        for rows, documents in zip(standing, before, strict=True):
            for pk in rows.values_list("pk", flat=True):
                documents.pop(pk, None)
        questions = into.reviews.count()
        transaction.set_rollback(True)
    currencies = sorted({currency for each in owed for currency in each})
    balances: Any = [(currency, *(each.get(currency, {}).get("total", 0) for each in owed)) for currency in currencies]
    return MergePreview(balances, [each for documents in before for each in documents.values()], questions)


@transaction.atomic
def merge_parties(*, party: Party, into: Party) -> None:
    """Its row stays, hidden, with its reports. So files and syncs that still name it find the other."""
    if party.pk == into.pk:
        raise MunshiError("Choose two different customers.")
    lock(PARTY_NAMES)
    for each in sorted((party, into), key=lambda each: -each.pk):
        lock_account(each.pk)
        require_not_erased(each.pk, "they cannot be merged")
        each.refresh_from_db()
    Merge.objects.create(party=party, into=into)
    _forget_questions(party, into)
    Distinction.objects.filter(party__in=[party, into], other__in=[party, into]).delete()
    theirs = {(phone, email.lower()) for phone, email in into.contacts.values_list("phone", "email")}
    twins = [each.pk for each in party.contacts.all() if (each.phone, each.email.lower()) in theirs]
    if refused := move_rows("ledger", Party.everyone.filter(pk=party.pk), into):
        raise MunshiError(f"Both have {refused[0]}, so they cannot be merged.")
    Contact.objects.filter(pk__in=twins).update(party=party)
    inherit_terms(party, into)
    party.merged_into = into
    party.save(update_fields=["merged_into"])
    disputed = Dispute.objects.filter(party=into).exclude(invoice=None).values_list("pk", "invoice")
    before = dict(disputed)
    resettle([into.pk])
    for pk, invoice in disputed.all():
        if invoice != before[pk]:
            note_change(party.pk, Dispute, "invoice_id", [pk], before[pk], invoice)
    record_change(LedgerChange.PARTIES_MERGED, into, subject=into.pk, merged=party.name)


@transaction.atomic
def undo_merge(*, merge: Merge) -> None:
    """Each party gets back what it had. What was entered since, and belongs to no invoice, stays with the other."""
    lock(PARTY_NAMES)
    if not (found := Merge.objects.filter(pk=merge.pk).first()):
        raise MunshiError("That merge has already been undone.")
    party, into = (Party.everyone.get(pk=each) for each in (found.party_id, found.into_id))
    if into.merged_into:
        raise MunshiError(f"{into} has since been merged into {into.merged_into}. Undo that first.")
    lock_account(into.pk)
    put_back(found)
    found.delete()
    party.merged_into = None
    party.save(update_fields=["merged_into"])
    separate(party.pk, into.pk)
    Dispute.objects.filter(party=into, invoice__party=party).update(party=party)
    record_change(LedgerChange.MERGE_UNDONE, into, subject=into.pk, merged=party.name)
    for each in (party, into):
        announce(LedgerChange.PARTY_CHANGED, subject=each.pk)
        if each.orders.exists():
            announce(PurchaseChange.ORDER_RECORDED, subject=each.pk)


def keep_apart(*, party: Party, other: Party) -> None:
    if party.pk == other.pk:
        raise MunshiError("Choose two different customers.")
    lock_account(party.pk)
    _forget_questions(party, other)
    if not Distinction.objects.filter(party=party, other=other).exists():
        record_change(TidyingChange.PARTIES_KEPT_APART, Distinction.objects.create(party=party, other=other))


def _forget_questions(party: Party, other: Party) -> None:
    about_them = Q(party=party, others=[other.pk]) | Q(party=other, others=[party.pk])
    if Review.objects.filter(about_them, kind=Review.Kind.SAME_CUSTOMER).delete()[0]:
        for each in (party, other):
            announce(LedgerChange.REVIEW_ANSWERED, subject=each.pk)
