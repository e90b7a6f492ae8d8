"""Assigned customers, the morning e-mail, and the page of someone who has several firms."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest

from decisions.buy.actions import raise_request
from decisions.collect.planning import build_plan
from decisions.reports import morning
from ledger.actions.parties import add_party
from ledger.models import Party
from tenants.changes import FirmChange, announce
from tenants.context import tenant_context
from tenants.mail import RETRY_AFTER
from tenants.models import AuditEntry, Job, Tenant, User
from tests.reviews.asking import ask
from tests.support.cast import TODAY, bill, day, work
from tests.support.threads import at_once

ASSIGN, MINE = "/t/acme/customers/assign/", "/t/acme/collect/mine/"


def id_of(name):
    return User.objects.get(email=f"{name}@example.com").pk


def listed(client):
    return [entry.row.party.name for entry in client.get(MINE).context["entries"]]


def assigned(firm):
    with tenant_context(firm):
        return dict(Party.objects.exclude(assigned_to=None).values_list("name", "assigned_to"))


def start_day(firm):
    with tenant_context(firm):
        announce(FirmChange.DAY_STARTED)
    needed = ["collect.update", morning.start_morning.name, morning.send.name]
    Job.objects.exclude(handler__in=needed).update(state=Job.State.DONE, attempts=1)
    work()


@pytest.fixture
def customers(acme, alice):
    """The firm's list has room for Ashok and Bela. Bela and Chitra are Bob's."""
    acme.daily_list_size = 2
    acme.save()
    with tenant_context(acme):
        ids = {}
        for name, amount in {"Ashok": 9000, "Bela & Co": 5000, "Chitra": 1000}.items():
            ids[name] = bill(add_party(name=name), amount, due=-20).party_id
        build_plan(TODAY)
    alice.post(ASSIGN, {"to": id_of("bob"), "parties": [ids["Bela & Co"], ids["Chitra"]]})
    Job.objects.update(state=Job.State.DONE, attempts=1)
    return ids


@pytest.fixture
def subscribed(customers, bob, mail):
    bob.post(f"{MINE}morning-email/", {"wanted": "yes"})


def test_a_members_list_has_their_customers_even_those_the_firms_list_had_no_room_for(customers, alice, bob):
    assert (listed(bob), listed(alice)) == (["Bela & Co", "Chitra"], ["Ashok"])
    assert [party.name for party in alice.get(ASSIGN, {"member": "nobody"}).context["page"]] == ["Ashok"]
    assert "nobody → bob@example.com" in alice.get("/t/acme/settings/audit/").text
    bob.post(ASSIGN, {"to": "nobody", "parties": customers["Chitra"]})
    assert listed(bob) == ["Bela & Co"]


def test_only_this_firms_customers_are_assigned_and_only_to_those_who_can_chase(acme, other, customers, alice):
    with tenant_context(other):
        theirs = Party.objects.get().pk
    before, good = assigned(acme), {"to": id_of("bob"), "parties": customers["Ashok"]}
    faults = [{"to": id_of("vera")}, {"to": id_of("olga")}, {"to": ""}, *({"parties": x} for x in (theirs, 10**30, []))]
    for fault in faults:
        assert 'role="alert"' in alice.post(ASSIGN, good | fault).text, fault
    assert (assigned(acme), assigned(other)) == (before, {})


@pytest.mark.parametrize(("verb", "role", "kept"), [("remove", "", 0), ("role", "viewer", 0), ("role", "admin", 2)])
def test_whoever_cannot_chase_loses_their_customers_and_the_e_mail(acme, subscribed, alice, mail, verb, role, kept):
    alice.post(f"/t/acme/settings/team/{acme.memberships.get(user=id_of('bob')).pk}/{verb}/", {"role": role})
    work()
    morning.start_morning.work(acme, 0)
    work()
    assert (len(assigned(acme)), bool(mail.received)) == (kept, bool(kept))


def test_the_morning_e_mail_has_their_own_list_and_comes_once_a_day_until_they_stop_it(
    acme, subscribed, bob, mail, clock
):
    start_day(acme)
    start_day(acme)
    assert mail.recipients == ["bob@example.com"]
    assert mail.received[0]["Subject"] == "Acme: 2 to chase on 17 Jun 2026"
    assert re.findall(r"^\d\. (.*)", mail.texts[0], re.MULTILINE) == ["Bela & Co: ₹5,000.00", "Chitra: ₹1,000.00"]
    clock.shift(timedelta(days=1))
    start_day(acme)
    assert "21 days overdue" in mail.texts[1]
    bob.post(f"{MINE}morning-email/", {"wanted": "no"})
    clock.shift(timedelta(days=1))
    start_day(acme)
    assert len(mail.received) == 2


def test_the_morning_e_mail_counts_the_open_reviews_and_leaves_out_those_held(acme, customers, subscribed, mail, clock):
    with tenant_context(acme):
        ask(Party.objects.get(pk=customers["Chitra"]), opens=1)
    start_day(acme)
    clock.shift(timedelta(days=1))
    start_day(acme)
    before, after = mail.texts
    assert ("review" in before, "Chitra" in before, "Chitra" in after) == (False, True, False)
    assert re.search(r"^1 review to answer\..* http\S+/t/acme/reviews/$", after, re.MULTILINE)


@pytest.mark.parametrize(("fault", "value"), [("answer_to_data", "451 Later"), ("hangs_up", True)])
def test_a_troubled_mail_server_still_gets_it_once(acme, subscribed, mail, clock, fault, value):
    setattr(mail, fault, value)
    morning.start_morning.work(acme, 0)
    work()
    setattr(mail, fault, None)
    clock.shift(RETRY_AFTER)
    work()
    assert len(mail.received) == 1


def test_a_refused_one_is_in_the_audit_trail_and_the_others_still_get_theirs(acme, subscribed, alice, mail):
    mail.answer_to_recipient = "550 No such mailbox"
    morning.send.work(acme, acme.memberships.get(user=id_of("bob")).pk)
    mail.answer_to_recipient = None
    alice.post(f"{MINE}morning-email/", {"wanted": "yes"})
    acme.memberships.filter(user=id_of("alice")).update(morning_emailed_on=None)
    start_day(acme)
    assert mail.recipients == ["alice@example.com"]
    with tenant_context(acme):
        entry = AuditEntry.objects.get(change="morning_email_refused")
    assert str(entry) == "Morning e-mail refused: bob@example.com, member of Acme"
    assert "550 No such mailbox" in entry.details["why"]


def test_one_that_waited_past_the_firms_midnight_leaves_the_day_to_the_mornings(acme, subscribed, mail, clock):
    mail.answer_to_data = "451 Later"
    start_day(acme)
    mail.answer_to_data = None
    clock.shift(timedelta(hours=13))  # One at night in India, and still the same day in UTC.
    work()
    assert mail.received == []
    clock.shift(timedelta(hours=4))
    start_day(acme)
    assert [email["Subject"] for email in mail.received] == ["Acme: 2 to chase on 18 Jun 2026"]


def test_two_workers_send_it_once(committed_db, acme, subscribed, mail):
    membership = acme.memberships.get(user=id_of("bob"))
    at_once(*[lambda: morning.send.work(acme, membership.pk)] * 2)
    assert len(mail.received) == 1


def test_an_accountant_sees_each_firms_work_and_the_age_of_its_books(acme, other, customers, bob, olga):
    other.memberships.create(user_id=id_of("bob"), role="viewer")
    Tenant.objects.filter(pk=acme.pk).update(books_date=day(-3))
    Tenant.objects.filter(pk=other.pk).update(books_date=day(-40), locale="en_US")
    with tenant_context(acme):
        raise_request(item="Steel", quantity=Decimal(1), need_by=day(9), currency="INR")
    bob.post(f"/t/acme/collect/{customers['Ashok']}/no-answer/")
    ours, theirs = bob.get("/").text.split("<article")[1:]
    for text in ("3 days old", "1 to chase", "2 on your own plan", '/t/acme/buy/">1 to decide'):
        assert text in ours
    for text in ("40 days old", "Stale", "May 8, 2026", "Not planned yet"):
        assert text in theirs
    assert ("Stale" in ours, "to decide" in theirs, "Acme" in olga.get("/accounts/firms/").text) == (False,) * 3
