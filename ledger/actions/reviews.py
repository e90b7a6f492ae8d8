"""Applies a person's answer to a review."""

from django.db import transaction

from ledger.actions.announcing import announce_for
from ledger.actions.erasing import erase_party
from ledger.actions.guards import lock_account
from ledger.actions.merging import keep_apart, merge_parties
from ledger.actions.parties import PARTY_NAMES
from ledger.changes import LedgerChange
from ledger.intake.actions import enter, trust
from ledger.intake.answers import answer_to
from ledger.models import ImportBatch, Party, Report, Review
from ledger.sources.connections.actions import answer_difference, check_again
from tenants.changes import record_change
from tenants.context import current_actor, current_tenant, lock
from tenants.errors import MunshiError
from tenants.models import Role


@transaction.atomic
def answer_review(*, review: Review, yes: bool) -> None:
    """Answer a review and delete it.

    An answer is kept as a report, so that the question is not asked again when the account is next settled.
    """
    lock(PARTY_NAMES)
    party = review.party and (review.party.merged_into or review.party)
    if party:
        lock_account(party.pk)
    if not Review.objects.filter(pk=review.pk).exists():
        raise MunshiError("That review has already been answered.")
    record_change(LedgerChange.REVIEW_ANSWERED, review, subject=party.pk if party else 0, answer=yes)
    Review.objects.filter(pk=review.pk).delete()
    if party is None:
        report = Report.objects.get(pk=review.keys[0])
        trust(report, is_complete=yes)
        ImportBatch.objects.filter(reports=report).update(lists_all_unpaid=yes and report.coverage["balances"])
        check_again(source=report.source)
    elif review.kind == Review.Kind.SAME_CUSTOMER:
        other = Party.everyone.get(pk=review.others[0])
        if (other := other.merged_into or other) != party:
            merge_parties(party=party, into=other) if yes else keep_apart(party=party, other=other)
            announce_for([] if yes else [other.pk], LedgerChange.REVIEW_ANSWERED)
    elif review.kind == Review.Kind.ERASED:
        if yes:
            _erase_too(party, Party.objects.get(pk=review.others[0]))
    elif review.kind == Review.Kind.TIE_OUT:
        answer_difference(review=review, is_accepted=yes)
    else:
        enter(party.pk, **answer_to(review, yes=yes))


def _erase_too(party: Party, erased: Party) -> None:
    member = current_tenant().memberships.filter(user=current_actor()).first()
    if not (member and member.has_role(Role.ADMIN)):
        raise MunshiError("Only an admin can answer that, on the Reviews page, because it erases personal data.")
    merge_parties(party=party, into=erased, may_be_erased=True)
    erase_party(party=erased)
