"""A ledger carried over from release 0.1.0 already allows for older files. Amounts are minor units."""

from dataclasses import replace

import pytest

from ledger.intake.records import EVERY_KIND, NOTHING, Bill, Channel, Coverage, Kind, Money, Records, Share, View
from ledger.intake.settling import settle
from tests.intake.test_settle import balance, check_ties
from tests.support.cast import day

INR = {"currency": "INR"}


def view(pk, channel, on, coverage=NOTHING):
    batch = pk if channel == Channel.FILE else None
    return View(id=pk, channel=channel, source="tally", day=day(on), until=day(on), coverage=coverage, batch=batch)


def invoice(key, amount, number="S/1", **more):
    return Bill(
        key=key, kind=Kind.ISSUED, number=number, date=day(-60), due_date=day(-30), amount=amount, **INR, **more
    )


def settlement(key, amount, on=-10):
    """One of no amount marks a day on which a balance was stated."""
    return Money(key=key, kind=Kind.INFERRED, date=day(on), earliest=day(-60), until=day(on), amount=amount, **INR)


def receipt(key, amount, *shares):
    return Money(key=key, kind=Kind.RECEIPT, date=day(-50), amount=amount, shares=shares, external_id=str(key), **INR)


STATED = settlement(0, 0)
PAID = receipt(21, 500, Share(amount=500, number="S/1"))
CASES = {
    "a part payment that a balance had implied": (
        Records(bills=[invoice(1, 2000, settlements=(settlement(2, 500), STATED))]),
        [PAID],
    ),
    "a payment that had bounced by then": (Records(bills=[invoice(1, 2000, settlements=(STATED,))]), [PAID]),
    "the amount of a bill that had only a balance": (
        Records(bills=[invoice(1, 1200, amount_known=False, settlements=(STATED,))]),
        [PAID],
    ),
    "a bill that was renumbered since": (
        Records(
            bills=[invoice(1, 2000, "S/1A", settlements=(STATED,))],
            credits=[receipt(3, 500, Share(amount=500, keys=(1,)))],
        ),
        [PAID],
    ),
    "the receipt that a remainder was left of": (
        Records(
            bills=[invoice(1, 2000, settlements=(STATED,))],
            credits=[Money(key=3, kind=Kind.REMAINDER, date=day(-50), amount=200, shares=(), **INR)],
        ),
        [receipt(21, 200)],
    ),
}


@pytest.mark.parametrize("shows_credits", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_an_older_day_book_moves_no_balance_that_a_snapshot_had_stated(case, shows_credits):
    carried, receipts = CASES[case]
    snapshot = view(1, Channel.FILE, -10, Coverage(balances=True, remainders=shows_credits))
    upgraded = [(snapshot, {}), (view(2, Channel.CARRIED, -10), {1: carried})]
    day_book = view(3, Channel.FILE, -40, Coverage(documents=EVERY_KIND, start=day(-90)))
    account = settle(
        [*upgraded, (day_book, {1: Records(bills=[invoice(20, 2000, external_id="20")], credits=receipts)})]
    )
    assert balance(account) == balance(settle(upgraded))
    check_ties(account)


def test_the_last_list_again_keeps_the_settlement_that_took_the_place_of_one_bounced_after_its_day():
    bounced = replace(settlement(2, 400, on=-20), ended=day(-2))
    carried = Records(bills=[invoice(1, 500, settlements=(bounced, settlement(3, 300, on=-2), STATED))])
    again = view(2, Channel.FILE, -10), {1: Records(bills=[invoice(1, 500, balance=200)])}
    assert balance(settle([(view(1, Channel.CARRIED, -10), {1: carried}), again])) == 200
