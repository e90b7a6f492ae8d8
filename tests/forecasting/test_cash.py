import numpy as np

from decisions.forecasting.cash import Receivable, expected_receipts, weekly_chances
from decisions.forecasting.outlook import HORIZON, Outlook
from tests.forecasting.ledgers import day


def on_day(days):
    return Outlook(np.eye(HORIZON)[days - 1])


EITHER_WEEK = weekly_chances(Outlook.blend([(on_day(3), 1), (on_day(10), 1)]))


def test_certain_money_falls_in_its_week_and_the_rest_comes_later():
    owed = [(500, 7), (300, 8), (9, 92)]
    cash = expected_receipts([Receivable(amount, weekly_chances(on_day(on)), 1) for amount, on in owed], day(0))
    assert (cash.weeks[0].last_day, cash.weeks[0].receipts.low, cash.weeks[1].cumulative.high) == (day(7), 500, 800)
    assert (cash.shares[:, 1].tolist(), cash.later) == ([0, 300, 0], 9)


def test_one_customers_invoices_give_a_wider_range_than_many_customers():
    together, apart = (
        expected_receipts([(100, EITHER_WEEK, party) for party in parties], day(0)).weeks[0].receipts
        for parties in ([1] * 40, range(40))
    )
    assert together.expected == apart.expected == 2000
    assert together.low < apart.low < apart.high < together.high


def test_nothing_owed_gives_thirteen_empty_weeks():
    assert [week.cumulative.high for week in expected_receipts([], day(0)).weeks] == [0] * 13
