from config.samples.past import advise_through_the_past
from decisions.collect.planning import build_plan
from decisions.models import Case, Decision, Outcome
from tenants.context import tenant_context
from tests.support.cast import TODAY, bill, day, pay, promise


def test_past_advice_is_scored_sees_nothing_later_and_leaves_today_alone(acme, kaveri):
    with tenant_context(acme):
        pay(kaveri, 1000, on=-4, invoice=bill(kaveri, 1000, due=-20))
        promise(kaveri, on=-6, by=-4, amount=1000)
        bill(kaveri, 500, due=28)
        todays = build_plan(TODAY).rows.get().decision
    for _ in range(2):
        advise_through_the_past(acme, days=8)
    with tenant_context(acme):
        outcome = Outcome.objects.get()
        assert (outcome.date, outcome.case.opened_on, outcome.case.replay_of) == (day(-4), day(-8), None)
        advice = Decision.objects.filter(case=outcome.case).order_by("pk")
        assert [each.as_of for each in advice] == [day(-8), day(-7), day(-6), day(-5)]
        assert [each.situation["hold"] is not None for each in advice] == [False, False, True, True]
        assert Case.objects.get(closed_on=None) == todays.case
        assert build_plan(TODAY).rows.get().decision == todays
