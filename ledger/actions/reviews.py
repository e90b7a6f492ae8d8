from collections import Counter

from django.db import transaction

from ledger.actions.announcing import announce_for
from ledger.actions.credits import record_credit_note
from ledger.actions.guards import lock_account
from ledger.actions.invoices import record_invoice
from ledger.actions.merging import keep_apart, merge_parties
from ledger.actions.parties import PARTY_NAMES
from ledger.changes import LedgerChange
from ledger.intake.actions import enter, resettle, trust
from ledger.models import ImportBatch, Party, Report, Review
from tenants.changes import record_change
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError

CARRIED_OVER = "Balance carried over"


@transaction.atomic
def answer_review(*, review: Review, yes: bool) -> None:
    """An answer is kept as a report, so that the question is not asked again when the account is next settled."""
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
    elif review.kind == Review.Kind.SAME_CUSTOMER:
        other = Party.everyone.get(pk=review.others[0])
        if (other := other.merged_into or other) != party:
            merge_parties(party=party, into=other) if yes else keep_apart(party=party, other=other)
            announce_for([] if yes else [other.pk], LedgerChange.REVIEW_ANSWERED)
    elif review.kind == Review.Kind.UPGRADE:
        resettle([party.pk])
        for currency, amount in () if yes else _stored_less_derived(review).items():
            _carry_over(party, currency, amount)
    else:
        enter(party.pk, answers=[(key, yes) for key in review.keys])


def _stored_less_derived(review: Review) -> Counter[str]:
    differences: Counter[str] = Counter()
    for sign, lines in ((1, review.first), (-1, review.second)):
        for line in lines:
            differences[line["currency"]] += sign * line["amount"]
    return differences


def _carry_over(party: Party, currency: str, amount: int) -> None:
    today = current_tenant().today()
    if amount > 0:
        record_invoice(
            party=party, number=f"{CARRIED_OVER}, {currency}", issue_date=today, amount=amount, currency=currency
        )
    elif amount < 0:
        record_credit_note(
            party=party, day=today, amount=-amount, currency=currency, reason=CARRIED_OVER, is_another=True
        )
