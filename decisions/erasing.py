"""The desks' part in erasing a party."""

from django.db.models import Q

from decisions.buy.answers import Answer
from decisions.buy.models import Candidate, PurchaseRequest
from decisions.keep.listing import KEEP
from decisions.models import Case, Choice, Decision, Desk
from ledger.actions.erasing import erasure_step, with_merged
from ledger.changes import ErasureChange, LedgerChange, PurchaseChange
from ledger.mentions import Mentions, rewrite
from ledger.relations import keys_to_party
from tenants.changes import announce
from tenants.context import lock
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("decisions.erase", on=[ErasureChange.MEMORY_CLEARED])
def erase(tenant: Tenant, party_id: int) -> None:
    with erasure_step(tenant, party_id, then=ErasureChange.DESKS_CLEARED) as erasure:
        lock(f"plan {tenant.today()}")
        lock(KEEP)
        parties = list(with_merged(party_id).values_list("pk", flat=True))
        for key in keys_to_party("decisions"):
            if key.model not in (Case, Candidate):
                key.model._base_manager.filter(**{f"{key.name}__in": parties}).delete()
        Case.objects.filter(party__in=parties).exclude(desk=Desk.BUY).delete()
        _clear_purchases(parties)
        Mentions(erasure).redact_package("decisions")
        announce(LedgerChange.PARTY_CHANGED, subject=party_id)


def _clear_purchases(parties: list[int]) -> None:
    """A purchase concerns other vendors too, so its figures stay. The words that may quote this one's record go."""
    weighed = Q(*(("situation__vendors__contains", [{"party_id": party}]) for party in parties), _connector=Q.OR)
    decisions = list(Decision.objects.filter(weighed, case__desk=Desk.BUY))
    for decision in decisions:
        rewrite(
            decision,
            figures_alone=_without_reasons(decision.figures_alone, parties),
            with_memory=_without_reasons(decision.with_memory, parties),
            adjustments=[],
            steps=[],
        )
    PurchaseRequest.objects.filter(case__in=[each.case_id for each in decisions]).update(worded="", worded_from="")
    Choice.objects.filter(decision__case__party__in=parties).update(note="")
    undecided = PurchaseRequest.objects.filter(PurchaseRequest.OPEN)
    if Candidate.objects.filter(party__in=parties, request__in=undecided).delete()[0]:
        announce(PurchaseChange.ORDERS_IMPORTED)  # Each open request is weighed again.


def _without_reasons(stored: object, parties: list[int]) -> object:
    answer = Answer.model_validate(stored)
    ranking = [risk.model_copy(update={"reasons": ()}) if risk.party_id in parties else risk for risk in answer.ranking]
    return answer.model_copy(update={"ranking": tuple(ranking), "assessment": ""}).model_dump(mode="json")
