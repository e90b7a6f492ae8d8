from ledger.models import Dispute, Notice, Promise
from memory.episodes import facts
from memory.episodes.profiles import profile_lines
from tests.collect.desk import confirm, paste
from tests.support.cast import TODAY, day

PLAN = "20k on 20 June, 30k on 5 July, balance by 25 July"  # Days 3, 18 and 38.


def test_half_is_a_promise_of_half_and_paying_it_keeps_it(clerk):
    clerk.hears("Friday ko aadha kar denge")
    clerk.is_paid(50000, on=2)
    clerk.waits_until(4)
    assert clerk.promises == [(50000, "kept")]
    assert "Total: ₹50,000.00" in clerk.row.draft
    assert "had told us" not in clerk.row.draft


def test_a_complaint_and_the_rest_are_a_dispute_and_a_promise(clerk):
    clerk.hears("20,000 ka maal kharab hai, baaki Friday ko")
    clerk.is_paid(80000, on=2)
    clerk.waits_until(4)
    assert (clerk.promises, clerk.row.situation.hold.kind) == ([(80000, "kept")], "dispute")


def test_three_instalments_are_each_kept_or_chased_by_their_own_date_and_amount(clerk):
    clerk.hears(PLAN)
    assert clerk.promises == [(20000, "open"), (30000, "open"), (50000, "open")]
    clerk.is_paid(20000, on=3)
    clerk.waits_until(10)
    assert clerk.row.reason == "Promised ₹30,000.00 by 5 Jul 2026, then ₹50,000.00 by 25 Jul 2026."
    clerk.waits_until(19)
    assert clerk.row.reason.startswith("₹30,000.00 of their plan is unpaid, and was promised by 5 Jul 2026")
    assert "₹30,000.00 would be paid by 5 Jul 2026" in clerk.row.draft
    assert "80,000" not in clerk.row.draft
    clerk.is_paid(30000, on=21)
    assert clerk.row.reason == "Promised ₹50,000.00 by 25 Jul 2026."
    clerk.waits_until(39)
    assert clerk.promises == [(20000, "kept"), (30000, "broken"), (50000, "broken")]  # Late money keeps no other.
    profile = clerk(lambda party: profile_lines(facts.gather(day(39), [party.pk])[party.pk]))
    assert "Kept 0 of 1 instalment plan, and usually slips after 1 instalment" in profile


def test_a_new_day_for_one_instalment_leaves_the_others_and_a_new_plan_moves_them_all(clerk):
    clerk.hears(PLAN)
    clerk.hears("Sorry, will pay on 24 June")
    assert clerk.promises == [(20000, "moved"), (20000, "open"), (30000, "open"), (50000, "open")]
    clerk.hears("Half on 1 July, rest on 1 August")
    assert [status for _, status in clerk.promises] == ["moved"] * 4 + ["open"] * 2


def test_news_of_one_instalment_and_the_day_of_the_next_leave_the_plan_as_it_was(clerk):
    clerk.hears(PLAN)
    clerk.hears("Paid 20,000 today. Will pay again on 5 July")
    assert clerk.promises == [(20000, "open"), (30000, "open"), (50000, "open")]


def test_a_missed_instalment_that_is_promised_again_holds_them_and_can_be_kept(clerk):
    clerk.hears(PLAN)
    clerk.waits_until(5)
    offer = clerk.client.post(
        f"/t/acme/collect/{clerk.party.pk}/reply/",
        {"text": "kal de denge", "channel": "call", "received": day(5)},
        follow=True,
    )
    confirm(clerk.client, offer)
    assert clerk.row.situation.hold.kind == "promise"
    clerk.is_paid(20000, on=6)
    assert clerk.promises == [(20000, "broken"), (20000, "kept"), (30000, "open"), (50000, "open")]


def test_typing_a_second_promise_asks_whether_it_is_another_instalment(clerk):
    typed = {"day": TODAY, "currency": "INR"}
    clerk.post("promise", due_date=day(3), amount="20000", **typed)
    assert "as well as what they have" in clerk.post("promise", due_date=day(18), amount="30000", **typed).text
    clerk.post("promise", due_date=day(18), amount="30000", earlier="keep", **typed)
    clerk.post("promise", due_date=day(38), earlier="keep", **typed)
    assert clerk.promises == [(20000, "open"), (30000, "open"), (50000, "open")]


def test_a_clerk_proposes_a_plan_and_it_is_stored_only_once_agreed(clerk):
    terms = {"total": "100000", "count": 3, "first": day(7), "gap": "month"}
    offer = clerk.client.get(f"/t/acme/collect/{clerk.party.pk}/instalments/", terms)
    assert "- ₹33,334.00 by 24 Aug 2026" in offer.text
    assert clerk.row.situation.hold is None
    confirm(clerk.client, offer)
    assert clerk.promises == [(33333, "open"), (33333, "open"), (33334, "open")]


def test_only_the_promised_part_moves_in_the_cash_forecast(clerk):
    def in_week_ten():
        return clerk.cash.weeks[9].receipts.expected / 100

    before = in_week_ten()
    clerk.hears("Will pay 10,000 on 21 August")
    assert 4000 < in_week_ten() - before < 10000


def test_an_amount_that_they_did_not_give_is_asked_for(clerk):
    offer = paste(clerk.client, clerk.party, "Will make a part payment on Friday")
    assert "They did not say how much" in confirm(clerk.client, offer).text
    assert "not one of their open invoices" in confirm(clerk.client, offer, first={"invoices": "S/9"}).text
    confirm(clerk.client, offer, first={"amount": "5,000"})
    assert clerk.promises == [(5000, "open")]


def test_rows_as_release_0_1_0_stored_them_keep_their_meaning(clerk):
    def store(party):
        terms = {"party": party, "date": TODAY, "currency": "INR", "amount": 30000_00}
        first = Promise.objects.create(due_date=day(2), **terms)
        Promise.objects.create(due_date=day(4), replaces=first, **terms)
        part = {"invoice": party.invoices.get(number="S/2"), "amount": 5000_00}
        Dispute.objects.create(party=party, date=TODAY, note="Short", hold_until=day(30), **part)
        Notice.objects.create(party=party, date=TODAY, kind="paid")

    clerk(store)
    assert clerk.promises == [(30000, "moved"), (30000, "open")]
    assert (clerk.row.situation.hold.kind, [each.disputed for each in clerk.row.situation.bills]) == (
        "paid",
        [0, 5000_00],
    )
    clerk.post("promise", due_date=day(9), amount="1000", earlier="keep", day=TODAY, currency="INR")
    assert [status for _, status in clerk.promises] == ["moved", "open", "open"]
