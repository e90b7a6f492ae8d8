"""Collect's cases settle by themselves: each closes when the invoices that it opened on are no longer owed."""

from collections import defaultdict
from datetime import date
from statistics import fmean

from django.db.models import Q

from decisions.cases import CORRECTED_WITHIN
from decisions.collect.advice.answers import Answer, Situation
from decisions.models import Case, Choice, Decision, Desk, Outcome
from ledger.models import Interaction
from ledger.queries.balances import PartyIds, of_parties
from ledger.queries.history import billing_history


def settle_cases(today: date, parties: PartyIds) -> None:
    recent = Q(closed_on=None) | Q(closed_on__gte=today - CORRECTED_WITHIN)
    cases = list(of_parties(Case.objects.filter(recent, desk=Desk.COLLECT, replay_of=None), parties))
    subjects = {invoice for case in cases for invoice in case.subject}
    invoices = {each.invoice_id: each for each in billing_history(today, only=subjects)}
    recorded = dict(Outcome.objects.filter(case__in=cases).values_list("case", "result"))
    news: dict[Case, dict[str, str]] = {}
    undone = []
    for case in cases:
        about = [invoices[each] for each in case.subject if each in invoices]
        if any(invoice.open_amount for invoice in about):
            undone += [case.pk] if case.pk in recorded else []
            continue
        result = {str(invoice.invoice_id): invoice.paid_on.isoformat() for invoice in about if invoice.paid_on}
        if result != recorded.get(case.pk):
            news[case] = result
    Outcome.objects.filter(case__in=[*undone, *(case.pk for case in news)]).delete()
    Case.objects.filter(pk__in=[case.pk for case in news], closed_on=None).update(closed_on=today)
    decisions = defaultdict(list)
    for decision in Decision.objects.filter(case__in=news).order_by("pk"):
        decisions[decision.case_id].append(decision)
    reminders = Choice.objects.filter(
        decision__case__in=news, reversed_on=None, interaction__kind=Interaction.Kind.REMINDER
    )
    used = dict(reminders.values_list("decision", "interaction__channel"))
    Outcome.objects.bulk_create(
        _outcome(case, result, decisions[case.pk], used, today) for case, result in news.items()
    )


def _outcome(
    case: Case, result: dict[str, str], decisions: list[Decision], used: dict[int, str], today: date
) -> Outcome:
    paid = {int(invoice): date.fromisoformat(day) for invoice, day in result.items()}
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
        date=max(paid.values(), default=case.closed_on or today),
        result=result,
        errors={source: round(fmean(days), 2) for source, days in errors.items()},
        held={name: round(fmean(hits), 3) for name, hits in held.items()},
        followed=_followed(decisions, used),
    )


def _followed(decisions: list[Decision], used: dict[int, str]) -> bool:
    """They were chased in the way advised, or were left alone when that was all the advice there had been."""
    advised = {each.pk: each.with_memory["channel"] for each in decisions if each.situation["hold"] is None}
    acted = {each.pk: used[each.pk] for each in decisions if each.pk in used}
    return any(advised.get(pk) == channel for pk, channel in acted.items()) if advised or acted else True
