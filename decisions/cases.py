"""Opening cases and recording decisions, for any desk."""

from collections.abc import Mapping
from datetime import date

from decisions.models import Case, Decision, Desk
from ledger.queries.balances import PartyIds, of_parties

_ADVICE = ("method", "situation", "figures_alone", "with_memory", "adjustments")


def gives_same_advice(earlier: Decision, later: Decision) -> bool:
    return all(getattr(earlier, field) == getattr(later, field) for field in _ADVICE)


def supersede(previous: Decision | None, decision: Decision) -> None:
    """Save the decision, if its advice differs."""
    if previous is None or not gives_same_advice(previous, decision):
        decision.supersedes = previous
        decision.save()


def record_decisions(
    desk: Desk,
    answers: Mapping[int, Decision],
    *,
    subjects: Mapping[int, list[int]],
    considered: PartyIds,
    as_of: date,
    replay: bool,
) -> dict[int, Decision]:
    """Return the decision in force for each party, saving an unsaved one from `answers` only if the advice differs.

    The open case of a party that was considered and has no answer is closed. `subjects` is for new cases.
    """
    replay_of = as_of if replay else None
    open_cases = of_parties(Case.objects.filter(desk=desk, replay_of=replay_of, closed_on=None), considered)
    open_cases.exclude(party__in=answers).update(closed_on=as_of)
    cases = {case.about: case for case in open_cases}
    opened = [
        Case(desk=desk, party_id=party, subject=subjects[party], opened_on=as_of, replay_of=replay_of)
        for party in answers.keys() - cases
    ]
    latest = Decision.objects.filter(case__in=open_cases).order_by("case", "-pk").distinct("case")
    in_force = {decision.case_id: decision for decision in latest}
    cases |= {case.about: case for case in Case.objects.bulk_create(opened)}

    decisions = {}
    for party, answer in answers.items():
        previous = in_force.get(cases[party].pk)
        if previous and gives_same_advice(previous, answer):
            decisions[party] = previous
        else:
            answer.case, answer.supersedes, answer.as_of = cases[party], previous, as_of
            decisions[party] = answer
    Decision.objects.bulk_create((each for each in decisions.values() if each.pk is None), batch_size=500)
    return decisions
