"""A debt that comes back opens a second case, and is still scored once."""

from datetime import timedelta

import pytest

from decisions.collect.planning import build_plan
from decisions.models import Case, DeskName, Outcome
from decisions.reports.scoreboard import score_desk
from ledger.actions.credits import reverse_credit, write_off
from tests.support.cast import TODAY, bill, day, pay


@pytest.fixture
def after(in_acme, clock):
    """Lets that many days pass, and builds that day's plan."""

    def wait(days):
        clock.shift(timedelta(days=days))
        build_plan(in_acme.today())

    return wait


def scored():
    """The day on which each scored case opened, and the payment dates that it was scored on."""
    outcomes = Outcome.objects.exclude(errors={}).order_by("case")
    assert score_desk(DeskName.COLLECT).scored == len(outcomes)
    return [(each.case.opened_on, each.result) for each in outcomes]


def paid(invoice, on):
    return {str(invoice.pk): day(on).isoformat()}


def test_a_debt_paid_again_after_a_bounce_is_scored_once_on_the_money_that_stayed(after, kaveri):
    invoice = bill(kaveri, 1000, due=-10)
    after(0), after(3)
    cheque = pay(kaveri, 1000, on=3)
    after(2)
    assert scored() == [(TODAY, paid(invoice, 3))]

    reverse_credit(credit=cheque, day=day(5), reason="Bounced")
    after(0), after(4)
    assert scored() == []

    pay(kaveri, 1000, on=9)
    after(0), after(1)
    assert scored() == [(TODAY, paid(invoice, 9))]
    assert set(Outcome.objects.values_list("date", flat=True)) == {day(9)}
    assert not Case.objects.filter(closed_on=None).exists()


def test_the_second_case_is_scored_on_the_bills_that_are_new_to_it(after, kaveri):
    first = bill(kaveri, 1000, due=-10)
    after(0), after(3)
    cheque = pay(kaveri, 1000, on=3)
    after(2)
    reverse_credit(credit=cheque, day=day(5), reason="Bounced")
    second = bill(kaveri, 500, due=-8)
    after(0), after(4)
    pay(kaveri, 1500, on=9)
    after(0)
    assert scored() == [(TODAY, paid(first, 9)), (day(5), paid(second, 9))]


def test_a_debt_paid_after_its_write_off_was_reversed_is_scored_once(after, kaveri):
    invoice = bill(kaveri, 1000, due=-10)
    after(0)
    forgiven = write_off(invoice=invoice, day=TODAY, reason="Closed down")
    after(5)
    reverse_credit(credit=forgiven, day=day(5), reason="Trading again")
    after(0), after(4)
    pay(kaveri, 1000, on=9)
    after(0)
    assert scored() == [(TODAY, paid(invoice, 9))]


@pytest.mark.parametrize(
    ("bounced", "opened", "paid_on"), [(5, 5, 140), (130, 0, 3)], ids=["soon after", "too late to correct the first"]
)
def test_a_debt_paid_again_months_later_is_scored_once(after, kaveri, bounced, opened, paid_on):
    invoice = bill(kaveri, 1000, due=-10)
    after(0), after(3)
    cheque = pay(kaveri, 1000, on=3)
    after(0), after(bounced - 3)
    reverse_credit(credit=cheque, day=day(bounced), reason="Bounced")
    after(0), after(140 - bounced)
    pay(kaveri, 1000, on=140)
    after(0)
    assert scored() == [(day(opened), paid(invoice, paid_on))]
