"""Checking an order, deciding on it, and following it until it is paid."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from decisions.credit.actions import decide_order
from decisions.credit.advice.answers import Terms
from decisions.credit.models import SalesOrder
from decisions.credit.outcomes import endings
from decisions.models import Case, Outcome
from ledger.actions.credits import record_receipt, reverse_credit
from ledger.actions.merging import merge_parties
from ledger.actions.notices import record_notice
from ledger.actions.parties import add_party, update_party
from tenants.context import tenant_context
from tests.api.calls import Caller
from tests.support.cast import TODAY, bill, day, pay, promise, work
from tests.support.files import load, row
from tests.support.furnished import contents

DESK = "/t/acme/credit/"


def address(amount="20000", customer="kaveri"):
    return f"{DESK}check/?customer={customer}&amount={amount}&reference=SO-7"


def decide(client, verdict, amount="20000", **more):
    return client.post(address(amount), {"key": uuid4(), "verdict": verdict} | more, follow=True)


def advised(client, amount="20000"):
    terms = client.get(address(amount)).context["informed"].terms
    return terms.advance / 100 or terms.verdict


@pytest.fixture
def limited(acme, kaveri):
    with tenant_context(acme):
        update_party(party=kaveri, credit_limit=5_000_000)
    return kaveri


@pytest.fixture
def bounced(acme, limited):
    """They owe nothing, and one payment of theirs came back."""
    with tenant_context(acme):
        bill(limited, 8000, due=-60)
        reverse_credit(credit=pay(limited, 8000, on=-60), day=day(-58), reason="Cheque bounced")
        pay(limited, 8000, on=-55)
    return limited


def test_money_on_account_shows_that_they_have_not_stopped_paying(acme, limited, vera):
    with tenant_context(acme):
        load(row("S/1", 10000, balance=6000, issued=-430, due=-400))
    assert "No payment of theirs" in vera.get(address()).text
    with tenant_context(acme):
        record_receipt(party=limited, day=day(-1), amount=4000_00, currency="INR")
    assert "No payment of theirs" not in vera.get(address()).text


def test_the_page_and_the_api_give_one_answer_and_asking_stores_nothing(acme, bounced, vera):
    api = Caller.of(acme)
    before = contents(acme)
    page = vera.get(address())
    assert contents(acme) == before
    assert "Take an advance of ₹5,000" in page.text
    assert "1 payment of theirs bounced" in page.text
    assert vera.post(address(), {"key": uuid4(), "verdict": "hold"}).status_code == 403
    advice = api.read(f"parties/{bounced.pk}/credit-check/", amount="20000")["advice"]
    assert (advice["figures_alone"]["verdict"], advice["with_memory"]["advance"]) == ("dispatch", "5000.00")
    assert advice["with_memory"]["expected"]["date"] == str(page.context["informed"].expected.day)
    assert [each["moved"] for each in advice["adjustments"]] == ["bounces"]


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        (address("-5"), "above zero"),
        (address("1.234"), "2 decimal places"),
        (address("$50"), "in INR"),
        (address("9" * 30), "too large"),
        (address(customer="Kavery Castings"), "It is like Kaveri Castings"),
        (address(customer="Other's Customer"), "No customer has that name"),
        (address(customer="%00"), "Null characters"),
    ],
)
def test_a_bad_question_gets_no_answer(kaveri, bob, asked, error):
    page = bob.get(asked)
    assert error in page.text
    assert "informed" not in page.context


def test_more_credit_than_was_advised_needs_a_reason_and_a_second_tap_records_nothing(acme, bounced, bob):
    assert "Say why" in decide(bob, "dispatch").text
    assert "no more than the order" in decide(bob, "advance", advance="20001").text
    assert "Clear the advance" in decide(bob, "dispatch", advance="100", note="Known").text
    with tenant_context(acme):
        assert not Case.objects.exists()
    key = uuid4()
    for _ in range(2):
        assert "The owner vouches" in decide(bob, "dispatch", note="The owner vouches", key=key).text
    assert "already been decided" in decide(bob, "hold", key=key).text
    with tenant_context(acme):
        order = SalesOrder.objects.get()
        assert (order.reference, order.decision().choices.get().kind) == ("SO-7", "changed")


def test_an_order_uses_the_limit_once_from_when_it_is_let_go_until_it_is_paid_or_cancelled(acme, limited, bob):
    decide(bob, "dispatch", "40000")
    assert advised(bob) == 10_000
    assert "Say why" in decide(bob, "dispatch").text  # As from a page that was drawn before the first order.
    with tenant_context(acme):
        bill(limited, 40_000, due=30)
    assert advised(bob) == 10_000
    second = decide(bob, "advance", advance="10000").context["order"]
    assert advised(bob) == "hold"
    assert "Cancelled" in bob.post(f"{DESK}orders/{second.pk}/cancel/", follow=True).text
    with tenant_context(acme):
        first = SalesOrder.objects.get(cancelled=False)
        pay(limited, 40_000)
    assert "has been billed" in bob.post(f"{DESK}orders/{first.pk}/cancel/", follow=True).text
    assert advised(bob) == "dispatch"


def test_a_small_bill_for_something_else_neither_pins_an_order_nor_scores_it(acme, limited, bob):
    cancelled, _ = (decide(bob, "dispatch").context["order"] for _ in range(2))
    with tenant_context(acme):
        pay(limited, 200, invoice=bill(limited, 200, due=30))
    assert "Cancelled" in bob.post(f"{DESK}orders/{cancelled.pk}/cancel/", follow=True).text
    with tenant_context(acme):
        (ending,) = endings(day(46), None).values()
    assert ending.result["invoices"] == []


def test_a_held_order_is_flagged_when_they_pay_and_a_program_can_let_it_go(acme, limited, bob):
    with tenant_context(acme):
        bill(limited, 9000, due=-45)
    order = decide(bob, "hold").context["order"]
    work()
    assert "Can go now" not in bob.get(DESK).text
    with tenant_context(acme):
        pay(limited, 9000)
        bill(limited, 20_000, due=30)  # Of the same value, but billed while the order was held.
    work()
    assert "Can go now" in bob.get(DESK).text
    assert "1 to decide</a> in Credit" in bob.get("/t/acme/").text
    api = Caller.of(acme)
    (decision,) = api.listed("decisions/", desk="credit", current="true")
    assert decision["situation"]["amount"] == "20000.00"
    api.act(f"decisions/{decision['id']}/choice/", kind="changed", amount="100")
    assert api.post(f"decisions/{decision['id']}/choice/", {"kind": "accepted"}).status_code == 409
    assert "against an advance of ₹100" in bob.get(f"{DESK}orders/{order.pk}/").text
    assert advised(bob) == 10_000


def test_later_payment_scores_both_answers_and_a_bounce_takes_the_score_back(acme, bounced, bob, clock):
    decide(bob, "advance", advance="5000")
    with tenant_context(acme):
        invoice = bill(bounced, 20_000, due=30)
        pay(bounced, 5000)
    clock.shift(timedelta(days=50))
    with tenant_context(acme):
        last = pay(bounced, 15_000, on=50)
    work()
    with tenant_context(acme):
        outcome = Outcome.objects.get(case__desk="credit")
    assert outcome.result == {"invoices": [invoice.pk], "days_late": 20, "paid": True}
    assert (outcome.errors, outcome.followed) == ({"figures": 100, "record": 56.25, "precedents": 56.25}, True)
    bob.force_login(acme.memberships.get(role="member").user)
    assert "Paid 20 days late" in bob.get(DESK).text
    assert "20 days late" in bob.get("/t/acme/reports/scoreboard/").text
    with tenant_context(acme):
        reverse_credit(credit=last, day=day(50), reason="Bounced")
    work()
    with tenant_context(acme):
        assert Case.objects.get(desk="credit", outcome=None).closed_on is None


def test_an_alarm_holds_an_order_whatever_a_rule_of_the_playbook_says(acme, limited, alice):
    with tenant_context(acme):
        bill(limited, 9000, due=-45)
    rule = {"title": "Old friends", "effect": "dispatch", "only_for": "Kaveri", "seen_version": 1}
    alice.post("/t/acme/playbook/add/credit/rule/", rule)
    assert advised(alice) == "dispatch"
    assert "Old friends" in alice.get(address()).text
    with tenant_context(acme):
        record_notice(party=limited, kind="alarm", day=TODAY, note="NCLT")
    assert advised(alice) == "hold"


def test_merged_customers_keep_every_order_under_one_limit(acme, limited, bob):
    decide(bob, "dispatch")
    with tenant_context(acme):
        twin = add_party(name="K. Castings", credit_limit=9_000_000)
        decide_order(party=twin, amount=2_000_000, terms=Terms(verdict="dispatch"), key=uuid4())
        merge_parties(party=twin, into=limited)
    work()
    with tenant_context(acme):
        assert Case.objects.filter(desk="credit", party=limited, closed_on=None).count() == 2
    assert advised(bob) == 10_000


def test_a_suggested_limit_is_set_in_one_tap_and_those_over_theirs_are_listed(acme, kaveri, bob):
    with tenant_context(acme):
        for due in (5, 10, 15):
            bill(kaveri, 30_000, due=due)
    assert "Set ₹60,000" in bob.get(f"{DESK}limits/").text  # 90,000 over the shortest span of 90 days, for 60 days.
    page = bob.post(f"{DESK}limits/{kaveri.pk}/", {"limit": "60000.00", "back": "//example.com/"}, follow=True)
    assert page.redirect_chain == [(f"{DESK}limits/", 302)]
    assert "<strong>₹30,000</strong> over" in bob.get(f"{DESK}over-limit/").text


def test_a_customer_with_no_terms_set_has_those_of_their_bills(acme, kaveri, bob):
    with tenant_context(acme):
        for due in (65, 70, 75):
            bill(kaveri, 30_000, due=due, terms=90)
    page = bob.get(address())
    assert page.context["informed"].expected.day >= day(90)
    assert "their 90 days of credit" in page.text


def test_no_pages_queries_grow_with_the_data(acme, limited, bob):
    def grow(names):
        with tenant_context(acme):
            for party in [limited, *(add_party(name=name, credit_limit=limit) for name, limit in names.items())]:
                bill(party, 900, due=-40)
                pay(party, 100, on=-30)
                promise(party, on=-25, by=-20, amount=100)
                for verdict in ("hold", "dispatch"):
                    decide_order(party=party, amount=100, terms=Terms(verdict=verdict), key=uuid4(), note="Why not")
            return SalesOrder.objects.filter(SalesOrder.HELD).earliest("pk").pk

    def queries(order):
        counts = []
        for page in (DESK, address(), f"{DESK}orders/{order}/", f"{DESK}over-limit/", f"{DESK}limits/"):
            with CaptureQueriesContext(connection) as asked:
                assert bob.get(page).status_code == 200
            counts.append(len(asked))
        return counts

    few = queries(grow({"A": 0, "B": None}))
    assert queries(grow({"C": 0, "D": 0, "E": None, "F": None})) == few
