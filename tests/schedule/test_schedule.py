"""The schedule, from its page to the mail server."""

from datetime import timedelta

import pytest
from django.test import Client

from decisions.collect.actions import never_chase
from decisions.collect.queries import todays_row
from decisions.collect.replies.handlers import receive_reply
from decisions.collect.schedule.models import Turn
from decisions.collect.schedule.scoring import score_schedule
from decisions.collect.schedule.sending import queue_todays
from ledger.actions.conversations import log_interaction, withdraw_interaction
from ledger.actions.notices import record_dispute, record_notice
from ledger.actions.parties import add_contact, add_party
from ledger.models import Interaction
from ledger.sources.bank.statements import add_statements
from memory.playbook.actions import add_entry
from operations.backups.resuming import resume_work
from tenants.actions import remove_member, set_role, update_settings
from tenants.caps import set_capped
from tenants.context import tenant_context
from tests.bank.statements import hdfc
from tests.schedule.office import PAGE
from tests.sending.desk import ADDRESS, deliver, statement_path
from tests.support.cast import bill, day, pay, promise, work


@pytest.fixture
def queued(office):
    """It is early on Thursday, and an e-mail about a bill that falls due on Sunday is waiting for nine o'clock."""
    with office.inside():
        bill(office.party, 8000, due=4, number="S/88")
    office.switch_on()
    office.dawn()
    assert office.states == ["queued"]
    return office


def customer(name, **more):
    party = add_party(name=name)
    add_contact(party=party, email=f"{name.lower()}@example.com")
    bill(party, 9000, **more)
    return party


def test_nothing_goes_until_an_admin_has_seen_the_preview_and_then_just_that_goes(office, bob):
    with office.inside():
        bill(office.party, 8000, due=3)
    page = office.preview()
    settings = dict(page.context["form"].data.lists())
    assert bob.post(PAGE, settings | {"approve": page.context["mark"]}).status_code == 403
    office.client.post(PAGE, settings | {"after": "2, 9", "approve": page.context["mark"]})
    work()
    assert office.messages == []

    shown = office.switch_on()
    work()
    office.pass_days(13)
    assert [email.day for email in shown.emails] == office.sent_on == [day(0), day(6), day(13)]
    assert [email.message.body for email in shown.emails] == [message.body for message in office.messages]
    assert office.reminders == [(day(0), "email", ""), (day(6), "email", "gentle"), (day(13), "email", "gentle")]
    assert "₹8,000" in Client(SERVER_NAME="localhost").get(statement_path(office.mail.texts[0])).text


HOLDS = {
    "Nothing is owed": lambda party: pay(party, 8000, on=1),
    "Promised": lambda party: promise(party, on=1, by=9),
    "Disputed": lambda party: record_dispute(party=party, day=day(1), note="Short"),
    "not to be contacted": lambda party: record_notice(party=party, kind="opt_out", day=day(1)),
    "Says paid": lambda party: record_notice(party=party, kind="paid", day=day(1)),
    "Never chase": lambda party: never_chase(row=todays_row(party.pk), reason="Family"),
    "Not chased": lambda party: add_entry(kind="rule", desk="collect", title="Leave them", effect="do_not_chase"),
    "books stop at": lambda party: update_settings(books_date=day(-25)),
    "last contacted": lambda party: log_interaction(party=party, day=day(0), kind="reminder", channel="call"),
    "in the bank": lambda party: add_statements(
        name="bank.csv", content=hdfc((day(1), f"NEFT-N123456789012345-{party.name.upper()}", 8000))
    ),
    "nobody has read it": lambda party: receive_reply(
        party=party, text="Hello", channel="email", received=day(1), origin="mail"
    ),
}


@pytest.mark.parametrize("why", HOLDS)
def test_every_hold_is_checked_at_the_moment_of_sending(queued, why):
    with queued.inside():
        HOLDS[why](queued.party)
    queued.clock.shift(timedelta(hours=4))
    deliver()
    assert (queued.states, queued.mail.received) == (["stopped"], [])
    assert why in queued.messages[0].why


def test_a_part_payment_rewrites_what_is_queued(queued):
    with queued.inside():
        pay(queued.party, 3000, on=1)
    queued.morning()
    assert ["₹5,000" in text and "₹8,000" not in text for text in queued.mail.texts] == [True]


def test_what_a_new_firms_daily_limit_keeps_back_goes_the_next_day(queued, monkeypatch):
    monkeypatch.setattr("tenants.caps.MAILS_A_DAY", 1)
    with queued.inside():
        set_capped(capped=True)
        customer("Other", due=4)
        queue_todays()
    queued.morning()
    queued.pass_days(1)
    assert (sorted(queued.states), queued.sent_on) == (["sent", "sent", "stopped"], [day(1), day(2)])


def test_switching_it_off_stops_what_is_queued(queued):
    queued.client.post(f"{PAGE}off/")
    queued.morning()
    queued.dawn(6)
    assert (queued.states, queued.mail.received) == (["stopped"], [])


def test_workers_that_were_away_for_weeks_send_no_backlog(queued):
    queued.dawn(20)
    queued.morning()
    assert (queued.states, queued.mail.received, queued.row().position) == (["stopped"], [], 1)


def test_neither_a_second_run_nor_an_undone_record_nor_a_cancelled_email_brings_another(queued):
    with queued.inside():
        queue_todays()
        other = customer("Other", due=4)
        queue_todays()
    queued.press("cancel")
    queued.morning()
    with queued.inside():
        withdraw_interaction(interaction=Interaction.objects.get())
    queued.pass_days(1)
    assert [(each.party_id, each.state) for each in queued.messages] == [
        (queued.party.pk, "sent"),
        (other.pk, "cancelled"),
    ]


def test_a_restored_backup_waits_out_the_gap(queued):
    with queued.inside():
        Turn.objects.all().delete()
        queued.messages[0].delete()  # The backup was made the evening before.
        resume_work()
    queued.pass_days(1)
    assert queued.messages == []


def test_todays_list_is_those_who_need_a_person_and_says_why(office):
    with office.inside():
        bill(office.party, 8000, due=-6)
        old, breaker = customer("Old", due=-50), customer("Breaker", due=-200)
        promise(breaker, on=-190, by=-180)
        promise(breaker, on=-170, by=-160)
        pay(breaker, 9000, on=-130)
        bill(breaker, 9000, due=-6)
        bill(unreachable := add_party(name="Unreachable"), 9000, due=-6)
    work()
    office.client.post(f"/t/acme/collect/{old.pk}/no-answer/")
    shown = office.switch_on()
    work()
    assert [email.party for email in shown.emails] == [office.party]
    assert [party for party, _ in shown.left_out] == [breaker, unreachable]
    assert sorted(office.row(party).position for party in (old, breaker, unreachable)) == [1, 2, 3]
    assert "Kept 0 of 2 promises, so a person chases them" in office.page()
    assert "Kaveri" not in office.page() + office.page("collect/?section=waiting")
    assert "Kaveri" in office.page("collect/?section=scheduled")
    office.client.post(f"{PAGE}off/")
    work()
    assert office.row().position


def test_routine_emails_about_new_bills_never_hide_an_old_debt_from_a_person(queued):
    with queued.inside():
        bill(queued.party, 9000, due=-50)
    queued.morning()
    queued.dawn()
    assert (queued.sent_on, queued.row().position) == ([day(1)], 1)


def test_a_scheduled_email_can_copy_and_attach_and_its_replies_never_go_to_someone_who_has_left(office, bob):
    with office.inside():
        add_contact(party=office.party, email="owner@kaveri.example", role="owner")
        bill(office.party, 8000, due=3)
        set_role(user=(user := office.firm.memberships.get(role="member").user), role="admin")
    office.client = bob
    office.switch_on(copies_contacts="on", attaches_statement="on")
    with office.inside():
        remove_member(membership=office.firm.memberships.get(user=user))
    work()
    [email] = office.mail.received
    assert (office.mail.recipients, email["Reply-To"]) == ([ADDRESS, "owner@kaveri.example"], "alice@example.com")
    assert len(list(email.iter_attachments())) == 1


def test_the_scoreboard_sets_each_step_beside_those_held_out(office):
    with office.inside():
        parties = [customer(f"C{number}", due=3) for number in range(24)]
    shown = office.switch_on(hold_out=50)
    work()
    written_to = [party for party in parties if f"{party.name.lower()}@example.com" in office.mail.recipients]
    held_out = [party for party, _ in shown.left_out]
    assert sorted(party.pk for party in written_to + held_out) == [party.pk for party in parties]
    assert "24 too recent" in office.page("reports/scoreboard/")
    office.clock.shift(timedelta(days=11))
    with tenant_context(office.firm):
        pay(written_to[0], 9000, on=10)
        pay(held_out[0], 9000, on=11)
        [step] = score_schedule().steps
    assert (step.step, step.sent.turns, step.sent.paid) == (-3, len(written_to), 1)
    assert (step.held_out.turns, step.held_out.paid) == (len(held_out), 0)


@pytest.mark.parametrize(
    "typed",
    [{"after": "soon"}, {"after": "3, 5"}, {"after": "", "before": ""}, {"holidays": "26/1"}, {"days_off": range(7)}],
)
def test_a_schedule_that_makes_no_sense_cannot_be_switched_on(office, typed):
    page = office.preview(**{name: value if isinstance(value, str) else list(value) for name, value in typed.items()})
    assert page.context["form"].errors
    assert 'name="approve"' not in page.text
