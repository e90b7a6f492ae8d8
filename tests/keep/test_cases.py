from datetime import timedelta

import pytest

from decisions.collect.queries import todays_row
from decisions.keep import handlers, listing
from decisions.keep.actions import choose_play, dismiss_play, raise_signal, record_outcome, reopen_case, set_hold_out
from decisions.keep.evidence.return_rates import score_returns
from decisions.keep.models import Signal
from decisions.keep.queries import todays_watch
from decisions.models import Outcome
from ledger.actions.events import record_event, resolve_complaint
from ledger.actions.invoices import void_invoice
from ledger.actions.merging import merge_parties
from ledger.actions.notices import record_dispute, record_notice
from ledger.actions.parties import add_party
from ledger.models import Invoice
from memory.models import PlayResult
from memory.playbook.actions import edit_entry
from memory.playbook.models import Entry
from tenants.actions import grant_staff
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tenants.jobs.outbox import WHOLE_FIRM
from tenants.models import Job, Tenant
from tests.keep.customers import advice, new_day, quiet, sell, signal_of
from tests.support.cast import TODAY, bill, day, promise, signed_in, work


@pytest.fixture
def tapti(acme):
    with tenant_context(acme):
        party = quiet("Tapti Mills")
    work()
    return party


def test_the_list_is_ranked_by_stake_and_a_past_days_list_opens_no_cases(acme, alice):
    with tenant_context(acme):
        quiet("Small", amount=100), quiet("Large", amount=9000)
        sell(add_party(name="Steady"), *range(-240, 1, 30), amount=90_000)
        sell(add_party(name="Back Again"), *range(-400, -250, 30), -20)
    work()
    assert [row.party.name for row, _ in alice.get("/t/acme/keep/").context["rows"]] == ["Large", "Small"]
    assert "Comparing each customer" in alice.get(f"/t/acme/keep/?as_of={day(-100)}").text
    work()
    assert [row.party.name for row, _ in alice.get(f"/t/acme/keep/?as_of={day(-100)}").context["rows"]] == [
        "Back Again"
    ]
    with tenant_context(acme):
        assert Signal.objects.count() == 2


def test_the_desk_waits_for_a_new_cases_first_advice_and_not_for_a_second_look(acme, alice, tapti):
    def is_busy():
        return alice.get("/t/acme/keep/").context["busy"]

    with tenant_context(acme):
        handlers.choose.queue(Signal.objects.get().pk)
    assert not is_busy()

    with tenant_context(acme):
        newly_quiet = quiet("Bhima Mills")
    handlers.update.work(acme, newly_quiet.pk)
    Job.objects.filter(handler=handlers.update.name).update(state=Job.State.DONE, attempts=1)
    assert is_busy()
    work()
    assert not is_busy()


def test_silence_is_measured_only_as_far_as_the_books_go_and_stale_books_open_no_cases(acme, alice):
    Tenant.objects.filter(pk=acme.pk).update(books_date=day(-30))
    with tenant_context(acme):
        quiet("Quiet")
        sell(add_party(name="Not Imported Yet"), *range(-260, -49, 30))
    work()
    page = alice.get("/t/acme/keep/")
    assert [(row.party.name, signal) for row, signal in page.context["rows"]] == [("Quiet", None)]
    assert "Nothing for 60 days" in page.text


def test_a_customer_has_one_open_case_and_one_silence_gets_one_case(acme, tapti, clock):
    with tenant_context(acme):
        assert raise_signal(party=tapti) == signal_of(acme, tapti)
        with pytest.raises(MunshiError, match="has not bought"):
            raise_signal(party=add_party(name="Stranger"))
    clock.shift(timedelta(days=90))
    new_day(acme)
    with tenant_context(acme):
        assert (todays_watch().rows.count(), raise_signal(party=tapti)) == (0, Signal.objects.get())
        assert Signal.objects.get().case.outcome.result == {"came_back": False, "day": str(day(90))}


def test_a_later_order_settles_the_play_and_voiding_it_opens_the_case_again(acme, tapti, bob):
    signal = signal_of(acme, tapti)
    bob.post(f"/t/acme/keep/cases/{signal.pk}/choose/", {"play": "demonstration"})
    bob.post(f"/t/acme/keep/cases/{signal.pk}/send/", {"channel": "call"})
    with tenant_context(acme):
        invoice = bill(tapti, 500, due=30)
    work()
    with tenant_context(acme):
        assert (Outcome.objects.get(case=signal.case).followed, todays_watch().rows.count()) == (False, 0)
        assert [(rate.came_back, rate.cases, verdict) for rate, verdict in score_returns().by_play] == [
            (1, 1, "Too few cases to tell")
        ]
    assert "A demonstration of what" in bob.get("/t/acme/reports/scoreboard/").text
    with tenant_context(acme):
        void_invoice(invoice=invoice, reason="Wrong customer")
    work()
    with tenant_context(acme):
        assert (Signal.objects.get().case.closed_on, PlayResult.objects.count()) == (None, 0)


def test_an_order_that_reached_the_books_late_credits_no_play(acme, tapti):
    with tenant_context(acme):
        choose_play(signal=signal_of(acme, tapti), key="do-nothing")
        bill(tapti, 500, due=25)
    work()
    with tenant_context(acme):
        assert (score_returns().unscored, PlayResult.objects.count()) == (1, 0)


def test_a_held_out_case_gets_no_play_and_a_complaint_is_never_held_out(acme, monkeypatch, alice):
    monkeypatch.setattr(listing, "randbelow", lambda _: 19)
    with tenant_context(acme):
        set_hold_out(percent=20)
        held, unhappy = quiet("Held"), quiet("Unhappy")
        record_event(party=unhappy, kind="complaint", day=day(-5), note="Rusty")
    work()
    signal = signal_of(acme, held)
    assert (signal.state, signal_of(acme, unhappy).state) == ("held_out", "new")
    assert "Held out, at random" in alice.get(f"/t/acme/keep/cases/{signal.pk}/").text
    with tenant_context(acme), pytest.raises(MunshiError, match="held out"):
        choose_play(signal=signal, key="check-in")
    alice.post(f"/t/acme/keep/cases/{signal.pk}/outcome/", {"came_back": "yes", "day": TODAY})
    with tenant_context(acme):
        assert (score_returns().held_out.came_back, score_returns().by_play) == (1, [])


@pytest.mark.parametrize(
    ("trouble", "refused", "words"),
    [
        (lambda party: bill(party, 900, due=-61), "loyalty-rate", "over 60 days overdue"),
        (
            lambda party: (bill(party, 900, due=-59), promise(party, on=-20, by=-10)),
            "loyalty-rate",
            "broke their promise",
        ),
        (
            lambda party: (bill(party, 900, due=-59), record_dispute(party=party, day=TODAY, note="Short")),
            "check-in",
            "dispute",
        ),
        (
            lambda party: record_notice(party=party, kind="opt_out", day=TODAY),
            "service-recovery",
            "not to be contacted",
        ),
    ],
)
def test_the_rest_of_the_relationship_rules_plays_out_and_says_why(acme, trouble, refused, words):
    with tenant_context(acme):
        trouble(party := quiet("Troubled"))
    work()
    (adjustment,) = advice(acme, party)[1].adjustments
    assert (adjustment["source"], words in adjustment["because"], bool(adjustment["evidence"])) == (
        "relationship",
        True,
        True,
    )
    with tenant_context(acme), pytest.raises(MunshiError, match=words):
        choose_play(signal=signal_of(acme, party), key=refused)


def test_a_complaint_comes_first_until_it_is_resolved(acme, tapti):
    with tenant_context(acme):
        complaint = record_event(party=tapti, kind="complaint", day=TODAY, note="Rusty")
    work()
    assert advice(acme, tapti)[0].play.key == "service-recovery"
    with tenant_context(acme):
        resolve_complaint(event=complaint)
    work()
    assert advice(acme, tapti)[0].play.key == "personal-call"


def test_collect_softens_for_a_valuable_customer_who_is_slipping_and_for_nobody_else(acme):
    with tenant_context(acme):
        large, small = quiet("Large", amount=90_000), quiet("Small", amount=100)
        for party in (large, small):
            bill(party, 900, due=-60)
    work()
    with tenant_context(acme):
        softened = todays_row(large.pk)
        assert (softened.figures_alone.tone, softened.advice.tone, todays_row(small.pk).advice.tone) == (
            "firm",
            "direct",
            "firm",
        )
        assert [(each.source, each.change) for each in softened.adjustments] == [
            ("relationship", "direct instead of firm")
        ]


def test_a_new_day_troubles_collect_only_about_those_who_have_joined_or_left_the_list(acme, tapti, clock):
    with tenant_context(acme):
        sell(due := add_party(name="Due To Slip"), *range(-225, -44, 30), amount=90_000)
    new_day(acme)
    for expected in ([due.pk], []):
        clock.shift(timedelta(days=1))
        handlers.update.work(acme, WHOLE_FIRM)
        queued = Job.objects.filter(handler="collect.update", state="queued")
        assert list(queued.values_list("subject", flat=True)) == expected
        work()


def test_a_dismissal_needs_a_reason_and_can_be_changed(acme, tapti):
    signal = signal_of(acme, tapti)
    with tenant_context(acme):
        with pytest.raises(MunshiError, match="reason"):
            dismiss_play(signal=signal, note=" ")
        dismissal = dismiss_play(signal=signal, note="They closed down")
        assert choose_play(signal=signal, key="personal-call").kind == "accepted"
        dismissal.refresh_from_db()
        assert dismissal.reversed_on == TODAY


def test_staff_record_an_outcome_in_the_admin_through_the_same_action(acme, tapti):
    staff, signal = signed_in(grant_staff(email="staff@example.com")), signal_of(acme, tapti)
    staff.post("/admin/tenants/tenant/", {"action": "open_firm", "_selected_action": acme.pk})
    staff.post("/admin/keep/signal/", {"action": "came_back", "_selected_action": signal.pk})
    with tenant_context(acme):
        assert Outcome.objects.get(case=signal.case).result["came_back"] is True
        assert (tapti.events.get().kind, Invoice.objects.filter(issue_date=TODAY).exists()) == ("order", False)


def test_a_play_that_was_accepted_and_never_carried_out_earns_no_credit(acme, tapti):
    with tenant_context(acme):
        choose_play(signal=(signal := signal_of(acme, tapti)), key="check-in")
        record_outcome(signal=signal, came_back=True, day=TODAY)
        assert [rate.name for rate, _ in score_returns().by_play] == ["Dismissed, or not carried out"]


def test_giving_up_can_be_taken_back_and_an_order_overrides_it(acme, tapti):
    first = signal_of(acme, tapti)
    with tenant_context(acme):
        record_outcome(signal=first, came_back=False, day=TODAY)
        reopen_case(signal=first)
        record_outcome(signal=first, came_back=False, day=TODAY)
        bill(tapti, 500, due=30)
    work()
    with tenant_context(acme):
        assert [each.result["came_back"] for each in Outcome.objects.all()] == [True]


def test_after_a_merge_one_order_settles_one_case(acme, tapti):
    with tenant_context(acme):
        twin = quiet("Tapti Mills Ltd")
    work()
    with tenant_context(acme):
        merge_parties(party=twin, into=tapti)
    work()
    with tenant_context(acme):
        bill(tapti, 500, due=30)
    work()
    with tenant_context(acme):
        assert Outcome.objects.filter(case__desk="keep").count() == 1


def test_someone_who_has_spoken_of_insolvency_is_left_alone(acme, tapti):
    with tenant_context(acme):
        record_notice(party=tapti, kind="alarm", day=TODAY)
    work()
    assert advice(acme, tapti)[0].play.approach == "nothing"


def test_someone_who_opted_out_is_left_alone_however_doing_nothing_was_edited(acme, tapti):
    with tenant_context(acme):
        edit_entry(entry=Entry.objects.get(key="do-nothing"), seen_version=1, approach="call")
        record_notice(party=tapti, kind="opt_out", day=TODAY)
    work()
    assert advice(acme, tapti)[0].play.approach == "nothing"
