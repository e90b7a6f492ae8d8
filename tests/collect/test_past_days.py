from tests.collect.desk import row_of
from tests.support.files import load, row


def test_a_replay_does_not_ask_for_money_that_may_have_been_paid_by_then(in_acme, kaveri):
    load(row("S/1", 1000, balance=0), row("S/2", 700, balance=700))
    replayed = row_of(kaveri, on=-5)
    assert [bill.number for bill in replayed.situation.bills] == ["S/2"]
    assert "S/1" not in replayed.draft
