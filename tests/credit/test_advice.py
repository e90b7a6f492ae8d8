"""Credit's advice, with no database. Amounts are written in rupees."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.credit_replay import replay
from decisions.credit.advice.advise import advise
from decisions.credit.advice.billing import Released, error_of, match_bills, payment_of
from decisions.credit.advice.inputs import Account, Firm, Loss
from decisions.credit.advice.limits import suggest_limit
from decisions.forecasting.payments.forecast import PaymentModel
from decisions.forecasting.payments.rewind import as_open_item
from ledger.rules.disputes import Disputed
from ledger.rules.orders import Purchase
from ledger.rules.positions import Billed
from ledger.rules.promises import Status, Terms, Verdict
from memory.episodes.remarks import Remark
from memory.playbook.rules import Guidance
from tests.support.cast import TODAY, day

STOPS = ("has_alarm", "is_under_review", "is_syncing", "books_are_stale")
FIRM = Firm("INR", "en_IN", TODAY, grace_days=3)
_ids = count(1)


def billed(amount, *, due, paid_late=None, currency="INR"):
    paid_on = None if paid_late is None else day(due + paid_late)
    unpaid = 0 if paid_on else amount * 100
    return Billed(1, day(due - 30), day(due), currency, amount * 100, unpaid, paid_on, 1, invoice_id=next(_ids))


def paid(*days_late):
    """Monthly bills of 10,000, oldest first, the last of them due two months ago."""
    return [billed(10_000, due=-30 * (len(days_late) + 1 - at), paid_late=late) for at, late in enumerate(days_late)]


def account(*bills, limit=100_000, **more):
    items = sorted((as_open_item(bill) for bill in bills if bill.open_amount), key=lambda item: item.due_date)
    history = sorted(bills, key=lambda bill: bill.issue_date)
    return Account(1, 30, limit and limit * 100, items=items, history=history, **more)


def promised(status, *, by, paid_late=None):
    terms = Terms(next(_ids), day(by - 5), day(by), "INR", 500_000, datetime(2026, 1, 1, tzinfo=UTC))
    return Verdict(terms, status, 0, None if paid_late is None else day(by + paid_late), day(by))


def answers(customer, order=20_000, firm=FIRM):
    """From figures alone and with memory: each "dispatch", "hold" or the advance."""
    advice = advise(order * 100, customer, firm)
    terms = (advice.figures_alone.terms, advice.with_memory.terms)
    return tuple(each.advance / 100 if each.advance else each.verdict for each in terms)


@pytest.mark.parametrize(
    ("days_overdue", "answer"),
    [(0, "dispatch"), (7, "dispatch"), (8, 5000), (15, 5000), (16, 10_000), (30, 10_000), (31, "hold")],
)
def test_figures_ask_for_more_in_advance_as_a_bill_grows_older(days_overdue, answer):
    assert answers(account(billed(10_000, due=-days_overdue))) == (answer, answer)


@pytest.mark.parametrize(("owed", "answer"), [(80_000, "dispatch"), (80_001, 1), (100_000, 20_000), (100_001, "hold")])
def test_the_part_beyond_the_limit_is_asked_for_and_someone_already_over_it_is_held(owed, answer):
    assert answers(account(billed(owed, due=10))) == (answer, answer)


def test_orders_not_yet_billed_use_up_the_limit_and_money_paid_ahead_frees_it():
    assert answers(account(limit=50_000, unbilled=4_000_000))[0] == 10_000
    assert answers(account(limit=0))[0] == 20_000
    assert answers(account(limit=0, unapplied=Counter(INR=1_500_000)))[0] == 5000


def test_a_remnant_a_dispute_or_a_payment_not_yet_allocated_stops_no_order():
    old = billed(10_000, due=-80)
    remnant, withheld = replace(old, open_amount=30_000), replace(as_open_item(old), open_amount=100_000)
    with_tax = replace(account(*paid(5), billed(1000, due=9), billed(1000, due=9), old))
    with_tax.items = [replace(withheld, invoice_amount=1_000_000)]
    disputed = account(old, disputes=[Disputed(day(-5), day(9), old.invoice_id, 1_000_000, "INR")])
    for customer in (account(remnant), with_tax, disputed, account(old, unapplied=Counter(INR=1_000_000))):
        assert answers(customer)[0] == "dispatch"
    assert answers(account(old))[0] == "hold"


def test_a_limit_cannot_be_checked_against_a_debt_in_another_currency_so_a_person_must():
    dollars = billed(900_000, due=20, currency="USD")
    assert answers(account(dollars)) == ("hold", "hold")
    assert answers(account(replace(dollars, open_amount=1500))) == ("dispatch", "dispatch")


def test_a_debt_in_another_currency_is_kept_apart_and_still_overdue():
    advice = advise(100, account(billed(900_000, due=-40, currency="USD"), limit=None), FIRM)
    assert (advice.situation.balance, advice.situation.other_balances[0].total) == (0, 90_000_000)
    assert advice.figures_alone.reasons[0] == "$9,00,000 is overdue, by up to 40 days."


BROKEN = [promised(Status.BROKEN, by=by, paid_late=20) for by in (-200, -100)]
KEPT = [promised(Status.KEPT, by=by, paid_late=0) for by in (-200, -100)]
SHORT = [Remark(f"interaction-{on}", day(-on), "No funds", "cash_flow", None, day(-on + 2)) for on in (60, 20)]
BOUNCE = Loss(1, day(-50), "INR", 100_000)


@pytest.mark.parametrize(
    ("history", "memory", "about", "advance"),
    [
        (paid(5), {"promises": BROKEN}, ["promises"], 5000),
        (paid(5), {"bounces": [BOUNCE]}, ["bounces"], 5000),
        (paid(5), {"bounces": [BOUNCE] * 3}, ["bounces"], 10_000),
        (paid(5), {"write_offs": [Loss(1, day(-400), "INR", 900_000)]}, ["bad debt"], 20_000),
        (paid(5), {"remarks": SHORT}, ["excuses"], 5000),
        (paid(40, 35, 31), {}, ["habit"], 5000),
        (paid(0, 1, 0, *[12] * 6), {}, ["trend"], 5000),
        (paid(0, 1, 0, *[35] * 6), {"bounces": [BOUNCE]}, ["bounces", "habit", "trend"], 20_000),
    ],
)
def test_memory_asks_for_an_advance_from_someone_who_owes_nothing_and_shows_why(history, memory, about, advance):
    customer = account(*history, **memory)
    assert answers(customer) == ("dispatch", advance)
    adjustments = advise(2_000_000, customer, FIRM).adjustments
    assert [each.moved for each in adjustments] == about
    assert all(each.evidence for each in adjustments)


@pytest.mark.parametrize(
    "customer",
    [
        account(*paid(5), promises=BROKEN[:1]),
        account(*paid(5), bounces=[replace(BOUNCE, day=day(-366))]),
        account(*paid(5), write_offs=[Loss(1, day(-9), "INR", 20_000)]),
        account(*paid(40, 40)),
        account(*[billed(10_000, due=-90, paid_late=40) for _ in range(8)]),
        account(*paid(*[40] * 6, *[3] * 6)),
    ],
    ids=["one promise", "an old bounce", "a discount", "two bills", "one payment for many bills", "mended their ways"],
)
def test_an_anecdote_changes_nothing(customer):
    assert answers(customer) == ("dispatch", "dispatch")


def test_a_steady_payer_who_is_three_weeks_late_is_asked_for_nothing_until_a_bill_is_overdue():
    assert answers(account(*paid(20, 25, 18), billed(10_000, due=5))) == ("dispatch", "dispatch")
    assert answers(account(*paid(20, 25, 18), billed(10_000, due=-5))) == ("dispatch", 5000)


def test_nothing_goes_on_credit_until_a_bounced_payment_is_made_good():
    bounces, unpaid = [Loss(1, day(-5), "INR", 1_000_000)], billed(10_000, due=-5)
    assert answers(account(unpaid, bounces=bounces)) == ("dispatch", "hold")
    assert answers(account(billed(10_000, due=5), bounces=bounces)) == ("dispatch", 20_000)
    assert answers(account(unpaid, billed(10_000, due=-9, paid_late=8), bounces=bounces)) == ("dispatch", 5000)


def test_an_advance_for_one_order_does_not_hide_an_overdue_bill_from_the_next():
    ahead = {"unapplied": Counter(INR=1_000_000), "unbilled": 2_000_000, "advances": 1_000_000}
    assert answers(account(billed(10_000, due=-20), **ahead))[0] == 10_000


@pytest.mark.parametrize(
    ("bills", "more", "payment"),
    [
        ([billed(10_000, due=-40), billed(5000, due=9)], {}, "₹10,000"),
        ([billed(10_000, due=-40), billed(120_000, due=9)], {}, "₹30,000"),
        ([billed(50, due=-40, currency="USD"), billed(120_000, due=9)], {}, "$50 and ₹20,000"),
        ([billed(10_000, due=-40)], {"has_alarm": True}, None),
    ],
)
def test_a_hold_names_the_payment_that_would_lift_it(bills, more, payment):
    said = [each for each in advise(100, account(*bills, **more), FIRM).with_memory.reasons if "lift" in each]
    assert said == ([f"A payment of {payment} would lift the hold."] if payment else [])


def test_no_date_is_given_for_someone_who_has_stopped_paying():
    firm, old = replace(FIRM, model=PaymentModel()), billed(10_000, due=-400)
    assert advise(100, account(old), firm).with_memory.expected is None
    assert advise(100, account(old, last_paid=day(-60)), firm).with_memory.expected


def test_a_balance_that_the_books_only_state_counts_as_credit_that_they_have_had():
    customer = account(billed(500_000, due=10), limit=None)
    customer.history = []
    assert answers(customer, 50_000, replace(FIRM, usual_bill=20_000_00)) == ("dispatch", "dispatch")


def test_memory_turns_an_advance_into_a_hold_and_pushes_the_date_out():
    unpaid = promised(Status.BROKEN, by=-4)
    customer = account(billed(10_000, due=-10), promises=[*BROKEN, unpaid])
    assert answers(customer) == (5000, "hold")
    advice = advise(2_000_000, customer, replace(FIRM, model=PaymentModel()))
    assert advice.figures_alone.expected.earliest >= day(30)
    assert (advice.with_memory.expected.day - advice.figures_alone.expected.day).days == round((20 + 20 + 4) / 5)


@pytest.mark.parametrize(
    ("similarity", "waited", "answer"), [(0.7, 40, 5000), (0.2, 40, "dispatch"), (0.7, 3, "dispatch")]
)
def test_an_excuse_counts_if_recall_finds_that_the_like_was_followed_by_a_long_wait(similarity, waited, answer):
    before = Remark("interaction-1", day(-200), "The signatory is abroad", "", None, day(-200 + waited))
    now = Remark("interaction-2", day(-1), "Boss is travelling", "", None, None)
    customer = account(billed(10_000, due=-2), remarks=[before, now])
    assert advise(100, customer, FIRM).situation.awaits_memory
    customer.recalls = {"interaction-2": {"interaction-1": similarity}}
    assert answers(customer) == ("dispatch", answer)
    after = advise(2_000_000, customer, FIRM).with_memory.on_credit_after
    assert after == {"record": 1, "precedents": 0.75 if answer == 5000 else 1}


ORDERED = Purchase(1, 1, "PO-1", "Rods", 1, "", day(-5), day(5), "INR", 2_000_000)


@pytest.mark.parametrize(
    ("history", "more", "answer"),
    [
        (paid(*[0] * 6), {}, 5000),
        ([], {"promises": [*KEPT, promised(Status.OPEN, by=4)]}, 5000),
        ([], {"purchases": [ORDERED]}, 5000),
        ([], {"purchases": [replace(ORDERED, amount=1_999_999)]}, 10_000),
        ([], {"purchases": [replace(ORDERED, ended_on=day(-31))]}, 10_000),
        ([], {"is_slipping": True}, 5000),
        ([], {"is_slipping": True, "purchases": [ORDERED]}, "dispatch"),
    ],
)
def test_a_good_record_what_we_owe_them_and_the_risk_of_losing_them_each_ease_a_step(history, more, answer):
    assert answers(account(*history, billed(10_000, due=-20), **more)) == (10_000, answer)


def test_goodwill_has_an_end():
    liked = {"is_slipping": True, "purchases": [ORDERED], "promises": [*KEPT, promised(Status.OPEN, by=4)]}
    assert answers(account(*paid(*[0] * 6), billed(10_000, due=-91), **liked)) == ("hold", "hold")


def test_with_no_limit_a_stranger_pays_half_and_nobody_gets_over_twice_what_they_have_had():
    assert answers(account(limit=None)) == ("dispatch", 10_000)
    for stranger in (account(limit=None), account(billed(5, due=9, currency="USD"), limit=None)):
        firm = replace(FIRM, usual_bill=3_000_000)
        assert [answers(stranger, order, firm)[1] for order in (20_000, 5_000_000)] == [10_000, 4_970_000]
    regular = account(billed(10_000, due=-90, paid_late=0), limit=None)
    assert [answers(regular, order)[1] for order in (20_000, 50_000)] == ["dispatch", 30_000]


@pytest.mark.parametrize(
    ("effects", "overdue", "answer"),
    [
        (["hold_orders", "dispatch"], 0, "hold"),
        (["whole_advance"], 0, 20_000),
        (["half_advance"], 8, 10_000),
        (["half_advance"], 40, "hold"),
        (["dispatch"], 40, "dispatch"),
    ],
)
def test_the_playbooks_rules_come_last(effects, overdue, answer):
    rules = tuple(Guidance("Ours", "", "owes_more", 5000, effect) for effect in effects)
    firm = replace(FIRM, guidance=rules)
    assert answers(account(billed(10_000, due=-overdue)), firm=firm)[1] == answer
    assert answers(account(billed(5000, due=0)), firm=firm)[1] == "dispatch"


@given(
    bills=st.lists(st.tuples(st.integers(1, 90_000), st.integers(-200, 30)), max_size=6),
    limit=st.integers(0, 200_000),
    orders=st.lists(st.integers(1, 20_000_000), min_size=2, max_size=2),
    flags=st.fixed_dictionaries(dict.fromkeys(["is_slipping", *STOPS], st.booleans())),
    effect=st.sampled_from(["", "dispatch", "half_advance"]),
)
def test_nothing_lets_an_order_past_the_limit_an_alarm_or_a_review(bills, limit, orders, flags, effect):
    customer = account(*paid(*[0] * 6), *(billed(amount, due=due) for amount, due in bills), limit=limit, **flags)
    firm = replace(FIRM, guidance=(Guidance("Ours", "", effect=effect),))
    small, large = ((advise(order, customer, firm).with_memory.terms, order) for order in sorted(orders))
    for terms, order in (small, large):
        assert 0 <= terms.advance <= order
        assert terms.on_credit(order) <= max(limit * 100 - customer.balance("INR"), 0)
        assert terms.verdict == "hold" or not any(flags[stop] for stop in STOPS)
    assert small[0].advance <= large[0].advance


def test_a_limit_covers_their_terms_and_a_month_and_is_cut_for_what_is_against_them():
    year = [billed(36_500, due=due, paid_late=0) for due in (-400, *range(-330, -30, 30))]
    year = [replace(bill, paid_on=bill.due_date - timedelta(1)) for bill in year]
    assert suggest_limit(account(*year), FIRM).limit == 6_000_000  # 1,000 a day, for 60 days.
    cut = suggest_limit(account(*year, bounces=[BOUNCE]), FIRM)
    assert cut.limit == 4_500_000
    assert "bounced" in cut.reasons[-1]
    assert suggest_limit(account(year[0], *year[1:6:2]), FIRM).limit == 3_700_000  # Their largest bill, rounded up.
    bunched = [year[0], *(billed(10_000, due=-100 + at, paid_late=0) for at in range(3))]
    assert suggest_limit(account(*bunched), FIRM).limit == 3_000_000  # They owed all three at once, and paid.
    assert suggest_limit(account(*bunched, *(billed(11_000, due=9) for _ in range(3))), FIRM).limit == 3_300_000
    assert suggest_limit(account(*year[:3]), FIRM) is None


def released(number, amount):
    return Released(number, amount * 100, "INR", day(-40), newest_invoice=0)


def test_an_order_takes_the_bill_of_its_size_or_else_the_next_ones():
    earlier, part, taxed, rest = (
        billed(*each[:1], due=each[1]) for each in [(500, -11), (200, -9), (1180, -8), (300, -7)]
    )
    matched = match_bills([released(1, 500), released(2, 1000), released(3, 700)], [earlier, part, taxed, rest])
    assert {order: list(bills) for order, bills in matched.items()} == {1: [part, rest], 2: [taxed], 3: []}
    assert [released(3, 700).unbilled(matched[3], on) for on in (day(5), day(6))] == [70_000, 0]


def test_one_bill_can_be_for_two_orders_but_not_for_more_than_it_is():
    orders = [released(number, 1000) for number in (1, 2, 3)]
    matched = match_bills(orders, [billed(2100, due=-5)])
    assert [order.unbilled(matched[order.id], TODAY) for order in orders] == [0, 0, 90_000]


def test_an_order_is_as_late_as_its_latest_bill_and_one_never_paid_is_scored_at_sixty_days():
    early, late, unpaid = billed(1, due=-90, paid_late=-2), billed(1, due=-90, paid_late=20), billed(1, due=-60)
    assert payment_of([early, late], TODAY) == (day(-70), 20, True)
    assert payment_of([early, unpaid], day(-1)) is None
    assert payment_of([early, unpaid], TODAY) == (TODAY, 60, False)
    assert [error_of(on_credit / 100, 16) for on_credit in (100, 50, 0)] == [100, 25, 0]
    assert [error_of(on_credit / 100, 15) for on_credit in (100, 50, 0)] == [0, 25, 100]


def test_the_replay_advises_on_each_bill_without_seeing_how_it_or_any_later_one_was_paid():
    def verdicts(last_late):
        history = [*(billed(100, due=due, paid_late=0) for due in (-400, -370, -340)), billed(100, due=0, paid_late=0)]
        history += [billed(100, due=-300, paid_late=last_late)]
        return [(each.days_late, each.verdicts) for each in replay(history, with_limits=True)]

    assert verdicts(0)[-1][1] == verdicts(50)[-1][1] == ("dispatch",) * 3
    assert [days for days, _ in verdicts(90)] == [0, 0, 0, 60]
