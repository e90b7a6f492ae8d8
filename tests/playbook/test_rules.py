"""A rule holds in code: these run with no memory and no model."""

from decimal import Decimal

import pytest

from decisions.buy.actions import raise_request, set_quote
from decisions.collect.queries import todays_row
from ledger.actions.parties import add_party
from ledger.actions.purchases import record_delivery, record_order
from memory.playbook.models import Trial
from tenants.context import tenant_context
from tests.collect.desk import evidence_on
from tests.keep.customers import advice, quiet
from tests.support.cast import bill, day, work


def add_rule(client, desk, **rule):
    response = client.post(f"/t/acme/playbook/add/{desk}/rule/", {"title": "Ours", "seen_version": 1, **rule})
    work()
    return response


def test_a_firms_rule_changes_a_collect_decision_until_it_is_retired(acme, kaveri, alice):
    with tenant_context(acme):
        bill(kaveri, 9000, due=-50)
        bill(small := add_party(name="Small"), 400, due=-50)
    address = add_rule(alice, "collect", condition="owes_more", threshold=5000, effect="gentle")["Location"]
    with tenant_context(acme):
        row = todays_row(kaveri.pk)
        assert (row.figures_alone.tone, row.advice.tone, todays_row(small.pk).advice.tone) == ("firm", "gentle", "firm")
        assert [(each.source, each.because) for each in row.adjustments] == [("rule", "Your playbook's rule “Ours”.")]
    page = alice.get("/t/acme/collect/").text
    assert "Your playbook changed this" in page
    assert "Let someone they know make the call" in evidence_on(alice, page)
    alice.post(f"{address}retire/")
    work()
    with tenant_context(acme):
        assert todays_row(kaveri.pk).advice.tone == "firm"


@pytest.mark.parametrize("due", [-50, -500])
def test_a_rule_for_one_customer_holds_them_and_leaves_nothing_to_send(acme, kaveri, alice, due):
    with tenant_context(acme):
        bill(kaveri, 9000, due=due)
        bill(another := add_party(name="Another"), 9000, due=-50)
    add_rule(alice, "collect", effect="do_not_chase", only_for="kaveri")
    with tenant_context(acme):
        assert (todays_row(kaveri.pk).standing, todays_row(kaveri.pk).draft) == ("held", "")
        assert todays_row(another.pk).standing == "chase"


def test_a_firms_rule_changes_a_buy_decision(acme, alice):
    with tenant_context(acme):
        wanted = raise_request(item="Wire", quantity=Decimal(1), need_by=day(30), currency="INR")
        for name, price, late in (("Cheap", 100, 2), ("Dear", 900, 0)):
            vendor = add_party(name=name)
            order = record_order(
                party=vendor, number=name, item="Rope", day=day(-40), currency="INR", promised_date=day(-30)
            )
            record_delivery(order=order, day=day(late - 30))
            set_quote(request=wanted, party=vendor, price=price, promised_date=day(10))
    work()
    address = f"/t/acme/buy/requests/{wanted.pk}/"
    assert alice.get(address).context["best"].name == "Cheap"
    add_rule(alice, "buy", condition="late", threshold=1, effect="rank_last")
    page = alice.get(address)
    assert (page.context["best"].name, page.context["plain_best"].name) == ("Dear", "Cheap")
    assert "ranked last. Your playbook" in page.text


def test_a_firms_rule_changes_a_keep_decision(acme, alice):
    with tenant_context(acme):
        party = quiet("Tapti")
    add_rule(alice, "keep", condition="bought_more", threshold=5000, effect="leave_alone")
    answer, _ = advice(acme, party)
    assert (answer.play.key, answer.source) == ("do-nothing", "rule")


@pytest.mark.parametrize(("threshold", "verdict"), [(10, "It would apply"), (99, "It would not apply")])
def test_a_rule_can_be_tried_on_a_customer_without_changing_their_advice(acme, kaveri, alice, threshold, verdict):
    with tenant_context(acme):
        bill(kaveri, 9000, due=-50)
    tried = {"condition": "overdue_more", "threshold": threshold, "effect": "gentle", "try": "", "try_on": "Kaveri"}
    assert verdict in add_rule(alice, "collect", **tried).text
    with tenant_context(acme):
        assert (todays_row(kaveri.pk).advice.tone, Trial.objects.count()) == ("firm", 1)


def test_going_back_to_a_rule_for_one_customer_keeps_it_for_that_customer(acme, kaveri, alice):
    address = add_rule(alice, "collect", effect="do_not_chase", only_for="Kaveri")["Location"]
    alice.post(f"{address}edit/", {"title": "Ours", "seen_version": 1, "effect": "gentle"})
    first = alice.get(address).context["versions"][1]
    alice.post(f"/t/acme/playbook/versions/{first.pk}/restore/")
    entry = alice.get(address).context["entry"]
    assert (entry.version, entry.effect, entry.party_id) == (3, "do_not_chase", kaveri.pk)
