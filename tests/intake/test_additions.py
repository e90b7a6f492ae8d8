"""A batch that only adds to a sync's own customers is settled without their history, to the same result."""

import os
import random

import pytest

from ledger.intake import actions
from ledger.intake.settling import settle
from ledger.models import Invoice, Party
from ledger.sources.sync.actions import sync_batch
from tests.intake import exports
from tests.intake.firm import Firm
from tests.intake.test_cases import total
from tests.intake.test_histories import owed_by_first_name
from tests.loading.exports import sale, snapshot
from tests.loading.sent import customer, sent_bill, sent_money, sync
from tests.support.balances import check_ties
from tests.support.cast import pay
from tests.support.files import load_records

pytestmark = pytest.mark.usefixtures("in_acme")


def settling_again_changes_nothing():
    return not actions.resettle(list(Party.objects.values_list("pk", flat=True))).parties


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORY_SEEDS", "4"))))
def test_small_batches_leave_what_settling_the_whole_history_gives(seed):
    firm, sent = Firm(chance := random.Random(seed)), []
    for _ in range(15):
        firm.work(chance.randrange(1, 4))
        batch = exports.batch(firm, is_closed=chance.random() < 0.2)
        lists = {name: batch[name] for name in ("invoices", "receipts", "credit_notes")}
        if chance.random() < 0.7:  # A connector may send only what has changed, or everything.
            batch |= {name: [item for item in items if item not in sent] for name, items in lists.items()}
        sent = [item for items in lists.values() for item in items]
        sync_batch(sent=batch)
        assert owed_by_first_name(firm) == firm.owed()
        assert settling_again_changes_nothing()
    check_ties()


def test_only_the_new_records_and_the_invoices_that_they_pay_are_settled(monkeypatch):
    sync(invoices=[sent_bill(f"S/{number}", 100) for number in range(30)])
    accounts = []
    monkeypatch.setattr(actions, "settle", lambda reports: accounts.append(settle(reports)) or accounts[-1])
    sync(
        invoices=[sent_bill("S/30", 100)], receipts=[sent_money("r1", 150, on=-5, against=[("S/3", 60), ("S/30", 90)])]
    )
    assert [[each.record.number for each in account.invoices] for account in accounts] == [["S/3", "S/30"]]
    assert (total(), Invoice.objects.filter(reversed_on=None).count()) == (2950, 31)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda: pay(customer(), 100, on=-6),
        lambda: load_records(snapshot(-4, sale("M/1", 7, balance=7, customer="Meru")), all_unpaid=True),
    ],
    ids=["typed", "left out of a snapshot"],
)
def test_a_new_receipt_is_not_counted_twice_where_another_source_has_spoken(meanwhile):
    sync(invoices=[sent_bill("S/1", 100)], books_date="2026-06-01")
    meanwhile()
    before = total()
    sync(receipts=[sent_money("r1", 100, on=-6, against=[("S/1", 100)])])
    assert total() == before
    assert settling_again_changes_nothing()


def test_a_sync_can_correct_its_own_invoice_to_sales_history():
    sync(invoices=[sent_bill("S/1", 100)])
    sync(invoices=[{"external_id": "iS/1", "kind": "sale"}])
    assert total() == 0
