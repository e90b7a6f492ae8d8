"""Makes two parties one, and takes them apart again. Memory and the desks follow through their own jobs."""

from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Q

from ledger.actions.guards import lock_account, require_not_erased
from ledger.actions.parties import PARTY_NAMES
from ledger.changes import LedgerChange, PurchaseChange, TidyingChange
from ledger.intake.actions import resettle, separate
from ledger.models import Contact, Credit, Dispute, Distinction, Invoice, Merge, Party, Review
from ledger.queries.balances import ageing
from ledger.queries.reviews import count_holding
from ledger.relations import inherit_terms, move_rows, note_change, put_back
from tenants.changes import announce, record_change
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError


class MergePreview(NamedTuple):
    balances: dict[str, list[int]]  # By currency: what each owes today, what they would as one, and the difference.
    counted_once: list[Invoice | Credit]
    reviews: int  # How many would then be open.


@transaction.atomic
def preview_merge(*, party: Party, into: Party) -> MergePreview:
    """Merge them and roll back, so that the preview cannot differ from the merge."""
    lock(PARTY_NAMES)
    pair, today = [party.pk, into.pk], current_tenant().today()
    owed = [ageing(today, [pk]) for pk in pair]
    standing = [model.objects.filter(party__in=pair, reversed_on=None).order_by("pk") for model in (Invoice, Credit)]
    before: list[Any] = [document for rows in standing for document in rows.all()]
    merge_parties(party=Party.everyone.get(pk=party.pk), into=Party.everyone.get(pk=into.pk))
    after = {document for rows in standing for document in rows.all()}
    owed.append(ageing(today, [into.pk]))
    reviews = count_holding(into.pk)
    transaction.set_rollback(True)
    currencies = sorted({currency for lines in owed for currency in lines} or [current_tenant().currency])
    totals = {currency: [lines.get(currency, {}).get("total", 0) for lines in owed] for currency in currencies}
    balances = {currency: [one, other, both, both - one - other] for currency, (one, other, both) in totals.items()}
    return MergePreview(balances, [document for document in before if document not in after], reviews)


@transaction.atomic
def merge_parties(*, party: Party, into: Party, may_be_erased: bool = False) -> None:
    """Merge `party` into another.

    Its row stays, hidden, with its reports, so that files and syncs that still name it find the other. Whoever says
    that the other `may_be_erased` must erase it again.
    """
    if party.pk == into.pk:
        raise MunshiError("Choose two different customers.")
    lock(PARTY_NAMES)
    for member in sorted((party, into), key=lambda member: -member.pk):
        lock_account(member.pk)
        if not (may_be_erased and member is into):
            require_not_erased(member.pk, "they cannot be merged")
        member.refresh_from_db()
    Merge.objects.create(party=party, into=into)
    _forget_questions(party, into)
    Review.objects.filter(party=party, kind=Review.Kind.ERASED).delete()  # The merge says who they are.
    for review in Review.objects.filter(others__contains=[party.pk]).exclude(others__contains=[into.pk]):
        note_change(party.pk, Review, "others", [review.pk], review.others, [*review.others, into.pk])
        review.others.append(into.pk)  # The doubtful debt is theirs now.
        review.save(update_fields=["others"])
    Distinction.objects.filter(party__in=[party, into], other__in=[party, into]).delete()
    theirs = {(phone, email.lower()) for phone, email in into.contacts.values_list("phone", "email")}
    twins = [contact.pk for contact in party.contacts.all() if (contact.phone, contact.email.lower()) in theirs]
    if refused := move_rows("ledger", party.pk, into.pk):
        raise MunshiError(f"Both have {refused[0]}, so they cannot be merged.")
    Contact.objects.filter(pk__in=twins).update(party=party)
    inherit_terms(party, into)
    party.merged_into = into
    party.save(update_fields=["merged_into"])
    resettle([into.pk])
    record_change(LedgerChange.PARTIES_MERGED, into, subject=into.pk, merged=party.name)


@transaction.atomic
def undo_merge(*, merge: Merge) -> None:
    """Take two merged parties apart.

    Each party gets back what it had. What was typed since, and belongs to no invoice, stays with the other.
    """
    lock(PARTY_NAMES)
    if not (found := Merge.objects.select_for_update().filter(pk=merge.pk).first()):
        raise MunshiError("That merge has already been undone.")
    party, into = (Party.everyone.get(pk=pk) for pk in (found.party_id, found.into_id))
    if into.merged_into:
        raise MunshiError(f"{into} has since been merged into {into.merged_into}. Undo that first.")
    lock_account(into.pk)
    disputed = dict(into.disputes.exclude(invoice=None).values_list("pk", "invoice__keys"))
    put_back(found)
    found.delete()
    party.merged_into = None
    party.save(update_fields=["merged_into"])
    separate(found)
    for dispute in Dispute.objects.filter(pk__in=disputed).exclude(invoice__party=F("party")):
        # It takes its own party's copy of a bill that was counted once. With no copy, it goes with the bill.
        copies = dispute.party.invoices.filter(keys__overlap=disputed[dispute.pk])
        invoice: Any = copies.order_by("-reversed_on").first() or dispute.invoice
        Dispute.objects.filter(pk=dispute.pk).update(invoice=invoice, party=invoice.party_id)
    record_change(LedgerChange.MERGE_UNDONE, into, subject=into.pk, merged=party.name)
    for member in (party, into):
        announce(LedgerChange.PARTY_CHANGED, subject=member.pk)
        announce(PurchaseChange.ORDER_RECORDED, subject=member.pk)


def keep_apart(*, party: Party, other: Party) -> None:
    """Record that two parties with like names are not the same, so that nobody is asked again."""
    if party.pk == other.pk:
        raise MunshiError("Choose two different customers.")
    lock_account(party.pk)
    _forget_questions(party, other)
    if not Distinction.objects.filter(party=party, other=other).exists():
        record_change(TidyingChange.PARTIES_KEPT_APART, Distinction.objects.create(party=party, other=other))


def _forget_questions(party: Party, other: Party) -> None:
    about_them = Q(party=party, others__contains=[other.pk]) | Q(party=other, others__contains=[party.pk])
    if Review.objects.filter(about_them, kind=Review.Kind.SAME_CUSTOMER).delete()[0]:
        for member in (party, other):
            announce(LedgerChange.REVIEW_ANSWERED, subject=member.pk)
