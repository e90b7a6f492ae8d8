import pytest

from decisions.collect.talking_points import talking_points
from ledger.actions.credits import record_credit_note, record_receipt, reverse_credit
from ledger.actions.notices import confirm_tds, record_notice
from ledger.queries.registers import cheques_in_hand
from ledger.queries.statements import statement
from tests.collect.desk import row_of
from tests.support.cast import TODAY, bill, day, pay


@pytest.mark.parametrize("text", ["20,000 of S/1 is disputed", "20,000 ka maal kharab hai"])
def test_a_dispute_stays_with_its_money_whichever_bill_is_paid(clerk, text):
    clerk.hears(text)
    clerk.is_paid(80000, on=1)
    assert (clerk.row.situation.hold.kind, clerk.row.draft) == ("dispute", "")
    sheet = clerk(statement, day(1))
    assert (sheet.balances, sheet.disputed_accounts[0][2]) == ({}, 20000_00)
    assert "₹20,000.00 is in dispute" in clerk.client.get(f"/t/acme/customers/{clerk.party.pk}/statement/").text


def test_a_wholly_disputed_bill_stays_held_when_a_payment_lands_on_it(clerk):
    clerk.hears("The goods on S/1 arrived damaged")
    clerk.is_paid(40000, on=1)
    assert clerk.row.situation.hold.kind == "dispute"


def test_a_dispute_ends_with_its_money(clerk):
    clerk.hears("20,000 ka maal kharab hai")
    clerk(lambda party: record_credit_note(party=party, day=TODAY, amount=15000_00, currency="INR", reason="Damage"))
    assert clerk.row.reason.startswith("₹80,000.00 is")
    clerk.is_paid(85000, on=1)
    clerk.waits_until(2)
    clerk(bill, 9000, due=-5, terms=-7)
    assert sum(each.disputed for each in clerk.row.situation.bills) == 0


@pytest.mark.parametrize(
    ("text", "asked"), [("2,000 ka maal kharab", "₹98,000.00"), ("Paid 40,000 vide UTR N123456789", "₹60,000.00")]
)
def test_only_the_amount_named_is_held(clerk, text, asked):
    clerk.hears(text)
    assert clerk.row.situation.hold is None
    assert f"Total: {asked}" in clerk.row.draft


def test_a_claimed_payment_is_not_taken_off_twice_once_it_shows(clerk):
    clerk.hears("Paid 40,000 today, rest on Friday")
    clerk.is_paid(40000, on=0)
    clerk.is_paid(20000, on=2)
    clerk.waits_until(3)
    assert clerk.promises == [(60000, "part-kept")]
    assert clerk.row.reason.startswith("₹40,000.00 is")


def test_a_payment_that_is_already_in_the_books_is_not_held_again(clerk):
    clerk.is_paid(40000, on=0)
    clerk.hears("Paid 40,000, rest on Friday")
    assert (clerk.promises, clerk(lambda party: party.notices.count())) == ([(60000, "open")], 0)


def test_a_payment_of_last_week_that_the_books_have_is_not_taken_off_again(clerk):
    clerk(pay, 40000, on=-6)
    clerk.hears("We paid 40,000 last week, rest on Friday")
    assert (clerk.promises, clerk(lambda party: party.notices.count())) == ([(60000, "open")], 0)


def test_a_claimed_payment_that_arrives_next_day_is_no_part_of_the_promise_beside_it(clerk):
    clerk.hears("Paid 50,000 today, rest on Monday")
    clerk.is_paid(50000, on=1)
    assert clerk.promises == [(50000, "open")]
    clerk.is_paid(50000, on=2)
    assert clerk.promises == [(50000, "kept")]


@pytest.mark.parametrize(("arrives", "asked"), [(40000, "₹60,000.00"), (39975, "₹60,025.00")])
def test_a_payment_that_is_reported_twice_is_held_once_and_shows_once(clerk, arrives, asked):
    clerk.hears("Paid 40,000")
    clerk.hears("Paid 40,000 vide UTR N123456789")
    assert "Total: ₹60,000.00" in clerk.row.draft
    clerk.is_paid(arrives, on=1)
    assert f"Total: {asked}" in clerk.row.draft
    clerk.waits_until(12)
    assert "told us of a payment" not in clerk.row.draft


def test_payments_with_different_references_add_up(clerk):
    clerk.hears("Paid 40,000 vide UTR N123456789")
    clerk.hears("Paid 40,000 vide UTR N987654321")
    assert clerk.row.reason.startswith("₹20,000.00 is")


def test_other_money_is_not_taken_for_a_post_dated_cheque(clerk):
    clerk.hears("Cheque of 40,000 dated 15 July sent")
    clerk.is_paid(20000, on=2)
    assert clerk.row.reason.startswith("₹40,000.00 is")


def test_confirmed_tds_does_not_wear_a_dispute_down(clerk):
    clerk.hears("20,000 ka maal kharab hai")
    invoice = clerk(lambda party: party.invoices.get(number="S/1"))
    clerk(pay, 58800, invoice=invoice)
    clerk(lambda _: confirm_tds(invoice=invoice))
    assert [each.disputed for each in clerk.row.situation.bills] == [20000_00]


def test_two_disputes_on_one_bill_add_up_unless_it_is_the_same_words(clerk):
    for text in ("10,000 short supply on S/1", "Rate difference of 10,000 on S/1", "10,000 short supply on S/1"):
        clerk.hears(text)
    assert [each.disputed for each in clerk.row.situation.bills] == [20000_00, 0]


@pytest.mark.parametrize(
    ("text", "back_on", "in_reason", "in_draft"),
    [
        (
            "20,000 ka maal kharab",
            31,
            "dispute of 17 Jun 2026 ran out unresolved",
            "You raised a query about this on 17 Jun",
        ),
        (
            "Paid 40,000",
            6,
            "payment of ₹40,000.00 that they reported on 17 Jun 2026",
            "On 17 Jun 2026 you told us of a payment",
        ),
        ("Already paid", 6, "payment that they reported on 17 Jun 2026", "On 17 Jun 2026 you told us of a payment"),
    ],
)
def test_a_customer_comes_back_with_their_history(clerk, text, back_on, in_reason, in_draft):
    clerk.hears(text)
    clerk.waits_until(back_on)
    assert in_reason in clerk.row.reason
    assert in_draft in clerk.row.draft


def test_a_post_dated_cheque_holds_past_its_date(clerk):
    clerk.hears("Cheque dated 15 July sent")
    clerk.waits_until(30)
    assert clerk.row.situation.hold.kind == "cheque"


def test_not_now_means_try_later(clerk):
    clerk.hears("Don't call now, I'm in a meeting")
    assert clerk.row.reason == "Call back on 18 Jun 2026."
    clerk.waits_until(1)
    assert clerk.row.situation.hold is None


def test_a_draft_does_not_deny_a_payment_that_is_on_account(clerk):
    clerk.hears("Already paid")
    clerk(lambda party: record_receipt(party=party, day=TODAY, amount=40000_00, currency="INR"))
    clerk.waits_until(7)
    assert "Less your payment" in clerk.row.draft
    assert "you told us of a payment" not in clerk.row.draft


def test_a_draft_says_when_only_part_of_a_payment_is_left(clerk):
    def pay_in_part(party):
        shares = {party.invoices.get(number="S/1"): 40000_00}
        record_receipt(party=party, day=TODAY, amount=50000_00, currency="INR", shares=shares)

    clerk(pay_in_part)
    assert "Less what is left of your payment of 17 Jun 2026: ₹10,000.00" in clerk.row.draft


@pytest.mark.parametrize("amount", [100000_00, None])
def test_a_cheque_that_has_bounced_is_not_in_hand_again(clerk, amount):
    cheque = {"kind": "cheque", "day": TODAY, "payable_on": day(1), "amount": amount, "currency": "INR"}
    clerk(lambda party: record_notice(party=party, **cheque))
    clerk.waits_until(3)
    clerk(lambda party: reverse_credit(credit=pay(party, 100000, on=2), day=day(3), reason="Bounced"))
    assert (clerk.row.situation.hold, clerk(lambda _: cheques_in_hand(day(3)))) == (None, [])


def test_a_cheque_that_had_bounced_is_not_the_transfer_that_replaces_it(clerk):
    clerk.hears("Paid 1,00,000")
    clerk(lambda party: reverse_credit(credit=pay(party, 100000, on=-5), day=day(-1), reason="Bounced"))
    assert clerk.row.situation.hold.kind == "paid"


def test_a_caller_is_told_not_to_ask_for_what_they_say_is_paid(clerk):
    clerk.hears("Paid 60,000")
    said = clerk(lambda party: str(talking_points(row_of(party), "en_IN")))
    assert "Do not ask for the ₹60,000.00 that they say they have paid." in said
