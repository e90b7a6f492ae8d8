from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from decisions.collect import actions
from decisions.collect.planning import build_plan, revisit, top_up
from decisions.collect.queries import section_rows, todays_plan, todays_row
from decisions.collect.report import describe_plan
from decisions.models import Case, Decision, Outcome
from ledger.actions.credits import reverse_credit, write_off
from ledger.actions.notices import record_dispute
from ledger.actions.parties import add_party
from memory.models import Recall
from tenants.actions import update_settings
from tests.collect.desk import hear, hold_of, regular, remind, row_of
from tests.support.cast import TODAY, bill, day, pay, promise

pytestmark = pytest.mark.usefixtures("in_acme")


def debtors(count):
    """The first owes most."""
    parties = [add_party(name=f"Buyer {number:02}") for number in range(count)]
    for number, party in enumerate(parties):
        bill(party, 100 * (count - number), due=-10)
    return parties


def listed(section="today"):
    return [row.party for row in section_rows(todays_plan(), section)]


def test_the_list_is_the_fifteen_with_most_at_stake_and_the_rest_wait():
    parties = debtors(18)
    build_plan(TODAY)
    assert (listed(), listed("waiting")) == (parties[:15], parties[15:])
    top_up(todays_plan(), extra=2)
    assert listed() == parties[:17]


def test_money_that_is_coming_anyway_ranks_below_money_that_is_not():
    on_its_way, stuck = regular("Always twelve late", late=12, invoices=6), regular("Slow", late=38, invoices=6)
    build_plan(TODAY)
    assert listed() == [stuck, on_its_way]


def test_the_list_keeps_its_order_while_it_is_worked():
    parties = debtors(3)
    build_plan(TODAY)
    actions.mark_done(row=todays_row(parties[0].pk))
    pay(parties[1], 200)
    bill(parties[2], 90_000, due=-10)
    newcomer = add_party(name="Newcomer")
    bill(newcomer, 500_000, due=-10)
    build_plan(TODAY)
    assert listed() == [*parties, newcomer]
    assert [todays_row(party.pk).standing for party in parties] == ["held", "settled", "chase"]


def test_those_who_have_waited_longest_rotate_in(acme, clock):
    update_settings(daily_list_size=3)
    parties, seen = debtors(6), set()
    for _ in range(4):
        build_plan(acme.today())
        assert listed()[:2] == parties[:2]
        seen |= {*listed()}
        clock.shift(timedelta(days=1))
    assert seen == set(parties)


def test_no_answer_comes_back_tomorrow_and_a_call_back_heads_the_list_on_its_day(acme, clock):
    large, small = debtors(2)
    build_plan(TODAY)
    actions.mark_no_answer(row=todays_row(large.pk))
    actions.call_back(row=todays_row(small.pk), on=day(2))
    days = []
    for _ in range(2):
        clock.shift(timedelta(days=1))
        build_plan(acme.today())
        days.append(listed())
    assert days == [[large], [small, large]]


def test_never_chase_outlasts_the_debt_until_it_is_undone(kaveri):
    bill(kaveri, 100, due=-10)
    choice = actions.never_chase(row=row_of(kaveri), reason="Sister company")
    pay(kaveri, 100)
    revisit(kaveri.pk)
    bill(kaveri, 200, due=-8)
    assert row_of(kaveri).reason == "Never chase: Sister company"
    actions.undo_choice(choice=choice)
    assert hold_of(kaveri) is None


def test_done_twice_is_one_reminder_and_undo_withdraws_it(kaveri):
    bill(kaveri, 100, due=-10)
    row = row_of(kaveri)
    choice = actions.mark_done(row=row)
    assert actions.mark_done(row=row) == choice
    assert list(kaveri.interactions.values_list("channel", "tone")) == [("email", "gentle")]
    actions.undo_choice(choice=choice)
    assert hold_of(kaveri) is None


def test_a_decision_is_superseded_only_when_the_advice_changes_and_never_edited(kaveri):
    bill(kaveri, 100, due=-10)
    first = row_of(kaveri).decision
    revisit(kaveri.pk)
    assert row_of(kaveri).decision == first
    pay(kaveri, 40)
    assert row_of(kaveri).decision.supersedes == first
    with pytest.raises(IntegrityError, match="never edited"), transaction.atomic():
        Decision.objects.update(method="other")


def test_the_report_has_an_item_for_each_customer_and_currency_held_or_not(kaveri):
    bill(kaveri, 100, due=-10)
    bill(kaveri, 30.5, due=-10, currency="USD")
    bill(add_party(name="Not due"), 70, due=10)
    items = describe_plan(build_plan(TODAY))["items"]
    assert [(each["customer"], each["open_amount"], each["currency"], each["hold"]) for each in items] == [
        ("Kaveri Castings", "100.00", "INR", None),
        ("Kaveri Castings", "30.50", "USD", None),
        ("Not due", "70.00", "INR", "not_due"),
    ]


def test_building_takes_no_more_queries_for_more_customers():
    def queries():
        with CaptureQueriesContext(connection) as captured:
            build_plan(TODAY)
        return len(captured)

    update_settings(daily_list_size=2)
    for number in range(2):
        regular(f"Early {number}", promised=6, invoices=1)
    few = queries()
    for number in range(6):
        regular(f"Later {number}", promised=6, invoices=1)
    assert queries() <= few


LATER_NEWS = st.lists(
    st.tuples(st.sampled_from(["pay", "bill", "promise", "remind", "hear", "dispute", "bounce"]), st.integers(-9, 0)),
    min_size=1,
    max_size=5,
)


@pytest.fixture
def replayed(in_acme):
    party = regular("Replayed", promised=6, says="The client has not paid")
    bill(party, 50_000, due=-25)
    promise(party, on=-12, by=-5, amount=1000, note="Our client is late again")
    latest, *earlier = party.promises.order_by("-date")
    similarities = {f"promise-{each.pk}": 0.7 for each in earlier}
    Recall.objects.create(party=party, document_id=f"promise-{latest.pk}", similarities=similarities)
    return party, describe_plan(build_plan(day(-10)))


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(news=LATER_NEWS)
def test_nothing_after_the_as_of_date_changes_a_plan(replayed, news):
    party, before = replayed
    with transaction.atomic():
        for kind, on in news:
            match kind:
                case "pay":
                    pay(party, 700, on=on)
                case "bill":
                    bill(party, 300, due=on, terms=0)
                case "promise":
                    promise(party, on=on, by=on + 4, amount=10, note="The client has not paid")
                case "remind":
                    remind(party, on)
                case "hear":
                    heard = hear(party, on, "The client has not paid")
                    for recall in Recall.objects.all():
                        recall.similarities[f"interaction-{heard.pk}"] = 0.9
                        recall.save()
                case "dispute":
                    record_dispute(party=party, day=day(on), note="Rusted")
                case "bounce":
                    if receipt := party.credits.filter(reversed_on=None, date__lt=day(-10)).first():
                        reverse_credit(credit=receipt, day=day(on), reason="Bounced")
        assert describe_plan(build_plan(day(-10))) == before
        transaction.set_rollback(True)


def test_a_case_settles_when_its_money_comes_and_the_next_debt_is_a_new_case(acme, clock):
    party = regular("Breaker", promised=6)
    bill(party, 500, due=20)
    row = row_of(party)
    actions.mark_done(row=row)
    clock.shift(timedelta(days=30))
    receipt = pay(party, 1000, on=30)
    build_plan(acme.today())
    outcome = Outcome.objects.get()
    assert (outcome.case, outcome.date, outcome.followed) == (row.decision.case, day(30), True)
    assert outcome.errors["figures"] == (day(30) - row.figures_alone.forecasts[0].day).days
    assert outcome.errors["record"] == outcome.errors["precedents"] == (day(30) - row.advice.forecasts[0].day).days
    assert todays_row(party.pk).decision.case != outcome.case

    reverse_credit(credit=receipt, reason="Typed against the wrong customer")
    revisit(party.pk)
    assert not Outcome.objects.exists()


def test_advice_that_nobody_took_is_marked_and_a_write_off_is_not_scored(kaveri):
    invoice = bill(kaveri, 100, due=-10)
    build_plan(TODAY)
    build_plan(day(-2))
    write_off(invoice=invoice, day=TODAY, reason="Closed down")
    revisit(kaveri.pk)
    outcome = Outcome.objects.get()
    assert (outcome.followed, outcome.errors) == (False, {})
    assert Case.objects.get(replay_of=day(-2)).closed_on is None
