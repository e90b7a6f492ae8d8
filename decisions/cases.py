"""Opening cases, and recording decisions and choices, for any desk."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from decisions.adjustments import Adjustment, Stored
from decisions.models import Case, Choice, Decision, Desk, DeskCase
from ledger.models import Interaction
from ledger.queries.balances import PartyIds, of_parties
from tenants.context import current_actor, current_tenant
from tenants.saving import save_valid

CORRECTED_WITHIN = timedelta(days=120)  # How long after a case closes a correction in the ledger settles it again.

_ADVICE = ("method", "situation", "figures_alone", "with_memory", "adjustments")


def new_decision(
    method: str,
    *,
    situation: Stored,
    figures_alone: Stored,
    with_memory: Stored,
    adjustments: Sequence[Adjustment],
    steps: Sequence[str],
) -> Decision:
    """Unsaved, for `record_decision` or `record_decisions`."""
    return Decision(
        method=method,
        situation=situation.model_dump(mode="json"),
        figures_alone=figures_alone.model_dump(mode="json"),
        with_memory=with_memory.model_dump(mode="json"),
        adjustments=[each.model_dump(mode="json") for each in adjustments],
        steps=list(steps),
    )


def gives_same_advice(earlier: Decision, later: Decision) -> bool:
    return all(getattr(earlier, field) == getattr(later, field) for field in _ADVICE)


def record_decision(asked: DeskCase, answer: Decision, *, as_of: date) -> None:
    """Save it, if its advice differs from that in force."""
    previous = asked.decision()
    if previous is None or not gives_same_advice(previous, answer):
        answer.case_id, answer.supersedes, answer.as_of = asked.case_id, previous, as_of
        answer.save()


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


def make_choice(
    decision: Decision,
    kind: Choice.Kind,
    *,
    note: str = "",
    until: date | None = None,
    interaction: Interaction | None = None,
) -> Choice:
    """Today's, by whoever is acting. The desk's own action records the change."""
    choice = Choice(decision=decision, kind=kind, note=note.strip(), until=until, interaction=interaction)
    choice.date, choice.made_by = current_tenant().today(), current_actor()
    return save_valid(choice)
