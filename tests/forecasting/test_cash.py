from decisions.forecasting.cash import expected_receipts
from decisions.forecasting.outlook import Outlook
from tests.forecasting.ledgers import day

EITHER_WEEK = Outlook.blend([(Outlook.on_day(3), 1), (Outlook.on_day(10), 1)])


def test_certain_money_falls_in_its_week_and_the_rest_comes_later():
    cash = expected_receipts(
        [(500, Outlook.on_day(7), 1), (300, Outlook.on_day(8), 1), (9, Outlook.on_day(92), 2)], day(0)
    )
    assert (cash.weeks[0].last_day, cash.weeks[0].receipts.low, cash.weeks[1].cumulative.high) == (day(7), 500, 800)
    assert (cash.behind(1), cash.later) == ([(1, 300)], 9)


def test_one_customers_invoices_give_a_wider_range_than_many_customers():
    together, apart = (
        expected_receipts([(100, EITHER_WEEK, party) for party in parties], day(0)).weeks[0].receipts
        for parties in ([1] * 40, range(40))
    )
    assert together.expected == apart.expected == 2000
    assert together.low < apart.low < apart.high < together.high


def test_nothing_owed_gives_thirteen_empty_weeks():
    assert [week.cumulative.high for week in expected_receipts([], day(0)).weeks] == [0] * 13
