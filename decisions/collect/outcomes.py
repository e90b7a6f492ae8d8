"""Collect's cases settle by themselves: each closes when the invoices that it opened on are no longer owed."""

from collections import defaultdict
from datetime import date
from statistics import fmean
from typing import NamedTuple

from django.db.models import Q

from decisions.cases import CORRECTED_WITHIN
from decisions.collect.advice.answers import Answer, Situation
from decisions.models import Case, Choice, Decision, Desk, Outcome
from ledger.models import Interaction
from ledger.queries.balances import PartyIds, of_parties
from ledger.queries.history import billing_history


class _Ending(NamedTuple):
    day: date
    result: dict[str, str]  # The day of payment, by the id of each invoice that the case is scored on.


def settle_cases(today: date, parties: PartyIds) -> None:
    """Close and score each case whose invoices are no longer owed, and withdraw the score of one that is owed again.

    A debt that comes back, as after a bounce, opens a second case on the same invoice. Each invoice is scored only in
    the first case that was about it.
    """
    recent = Q(closed_on=None) | Q(closed_on__gte=today - CORRECTED_WITHIN)
    real_cases = of_parties(Case.objects.filter(desk=Desk.COLLECT, replay_of=None), parties)
    cases = list(real_cases.filter(recent).order_by("pk"))
    subjects = {invoice for case in cases for invoice in case.subject}
    invoices = {each.invoice_id: each for each in billing_history(today, only=subjects)}
    outcomes = Outcome.objects.filter(case__in=cases).values_list("case", "date", "result")
    recorded = {case_id: _Ending(day, result) for case_id, day, result in outcomes}
    final_results = Outcome.objects.filter(case__in=real_cases.exclude(recent)).values_list("result", flat=True)
    claimed = {int(invoice_id) for result in final_results for invoice_id in result}
    news: dict[Case, _Ending] = {}
    undone = []
    for case in cases:
        about = [invoices[each] for each in case.subject if each in invoices]
        own = set(case.subject) - claimed
        claimed |= own
        if any(invoice.open_amount for invoice in about):
            undone += [case.pk] if case.pk in recorded else []
            continue
        paid = {invoice.invoice_id: invoice.paid_on for invoice in about if invoice.paid_on}
        result = {str(invoice_id): day.isoformat() for invoice_id, day in paid.items() if invoice_id in own}
        ending = _Ending(max(paid.values(), default=case.closed_on or today), result)
        if ending != recorded.get(case.pk):
            news[case] = ending
    Outcome.objects.filter(case__in=[*undone, *(case.pk for case in news)]).delete()
    Case.objects.filter(pk__in=[case.pk for case in news], closed_on=None).update(closed_on=today)
    decisions = defaultdict(list)
    for decision in Decision.objects.filter(case__in=news).order_by("pk"):
        decisions[decision.case_id].append(decision)
    reminders = Choice.objects.filter(
        decision__case__in=news, reversed_on=None, interaction__kind=Interaction.Kind.REMINDER
    )
    used = dict(reminders.values_list("decision", "interaction__channel"))
    Outcome.objects.bulk_create(_outcome(case, ending, decisions[case.pk], used) for case, ending in news.items())


def _outcome(case: Case, ending: _Ending, decisions: list[Decision], used: dict[int, str]) -> Outcome:
    paid = {int(invoice): date.fromisoformat(day) for invoice, day in ending.result.items()}
    errors, held = defaultdict(list), defaultdict(list)
    # The last advice of each day, so that a busy day does not count for more than a quiet one.
    for decision in {each.as_of: each for each in decisions}.values():
        plain, informed = Answer.model_validate(decision.figures_alone), Answer.model_validate(decision.with_memory)
        answers = {"figures": [each.day for each in plain.forecasts], **informed.days_after}
        for index, bill in enumerate(Situation.model_validate(decision.situation).bills):
            # Money that had already come, and reached the books only later, was never there to forecast.
            if paid.get(bill.invoice_id, date.min) > decision.as_of:
                for source, days in answers.items():
                    errors[source].append(abs((days[index] - paid[bill.invoice_id]).days))
                for name, said in (("figures", plain.forecasts[index]), ("memory", informed.forecasts[index])):
                    held[name].append(said.earliest <= paid[bill.invoice_id] <= said.latest)
    return Outcome(
        case=case,
        date=ending.day,
        result=ending.result,
        errors={source: round(fmean(days), 2) for source, days in errors.items()},
        held={name: round(fmean(hits), 3) for name, hits in held.items()},
        followed=_followed(decisions, used),
    )


def _followed(decisions: list[Decision], used: dict[int, str]) -> bool:
    """They were chased in the way advised, or were left alone when that was all the advice there had been."""
    advised = {each.pk: each.with_memory["channel"] for each in decisions if each.situation["hold"] is None}
    acted = {each.pk: used[each.pk] for each in decisions if each.pk in used}
    return any(advised.get(pk) == channel for pk, channel in acted.items()) if advised or acted else True
