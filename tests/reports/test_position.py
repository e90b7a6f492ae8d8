import pytest

from decisions.reports.position import days_sales_outstanding, positions, promises_due
from ledger.actions.credits import record_receipt
from ledger.actions.parties import add_party
from ledger.models import Invoice
from tests.loading.exports import day_book, invoice_list, receipt, sale, snapshot
from tests.loading.sent import customer
from tests.support.balances import owed
from tests.support.cast import TODAY, bill, day, pay, promise
from tests.support.files import load_records


def trade(party):
    """Invoiced 9,000 in the last 90 days, of which 3,000 is unpaid."""
    pay(party, 500, on=-80, invoice=bill(party, 500, due=-60))  # Issued 90 days ago, so just outside.
    pay(party, 6000, on=-20, invoice=bill(party, 6000, due=-30))
    bill(party, 3000, due=-1)


def test_dso_is_what_is_owed_in_days_of_recent_invoicing(in_acme, kaveri):
    trade(kaveri)
    assert days_sales_outstanding(TODAY)["INR"].days == 30
    for amount in (400_00, 600_00):
        record_receipt(party=kaveri, day=TODAY, amount=amount, currency="INR", shares={})
    assert days_sales_outstanding(TODAY)["INR"].days == 20


def test_drafts_sales_history_and_other_currencies_do_not_enter_dso(in_acme, kaveri):
    trade(kaveri)
    for kind in (Invoice.Kind.DRAFT, Invoice.Kind.SALE):
        bill(kaveri, 50_000, due=0, kind=kind)
    bill(kaveri, 800, due=0, currency="EUR")
    assert [(each.currency, each.dso.days) for each in positions(TODAY)] == [("INR", 30), ("EUR", None)]


def test_a_young_ledger_is_measured_over_the_days_it_has(in_acme, kaveri):
    pay(kaveri, 3000, on=-10, invoice=bill(kaveri, 3000, due=-9))
    bill(kaveri, 1000, due=20)
    dso = days_sales_outstanding(TODAY)["INR"]
    assert (dso.period, dso.days) == (40, 10)


def test_dso_is_taken_on_the_day_the_books_stop(in_acme, kaveri):
    trade(kaveri)
    in_acme.books_date = TODAY
    (position,) = positions(day(200))
    assert (position.dso.as_of, position.dso.days) == (TODAY, 30)


def test_overdue_money_is_all_that_is_past_its_due_date(in_acme, kaveri):
    for amount, due in [(1, 0), (20, -1), (300, -95)]:
        bill(kaveri, amount, due=due)
    assert positions(TODAY)[0].overdue == 320_00


def test_promises_due_are_the_coming_weeks_less_what_has_been_paid(in_acme):
    for name, by in [("Next week", 7), ("Later", 8), ("Broken", -2), ("Today", 0)]:
        party = add_party(name=name)
        bill(party, 1000, due=-20)
        promise(party, on=-5, by=by)
    pay(party, 250, on=-1)
    due = [(each.party.name, each.amount) for each in promises_due(TODAY, most=9)]
    assert due == [("Today", 750_00), ("Next week", 1000_00)]


def test_the_earliest_promises_due_are_found_behind_any_number_that_were_kept(in_acme):
    for by, name in enumerate(["Kept", "Also kept", "Kept too", "Waiting", "Later"]):
        party = add_party(name=name)
        bill(party, 1000, due=-20)
        promise(party, on=-5, by=by)
        if "kept" in name.lower():
            pay(party, 1000, on=-1)
    for most, names in [(1, ["Waiting"]), (2, ["Waiting", "Later"]), (3, ["Waiting", "Later"])]:
        assert [each.party.name for each in promises_due(TODAY, most=most)] == names


def dso():
    return days_sales_outstanding(TODAY)["INR"].days


@pytest.mark.parametrize(
    "close",
    [
        lambda: load_records(snapshot(-1, sale("S/2", 3000, on=-20, balance=3000))),
        lambda: pay(customer(), 4000, on=-1),
        lambda: load_records(day_book(receipt("R1", 4000, on=-1, against=[("S/1", 4000)]))),
    ],
    ids=["by an adjustment", "by a typed payment", "by a list of payments"],
)
def test_lists_of_unpaid_bills_give_no_dso_when_one_of_them_is_settled(in_acme, close):
    load_records(snapshot(-10, sale("S/1", 6000, on=-89, balance=4000), sale("S/2", 3000, on=-20, balance=3000)))
    close()
    assert (owed(), dso()) == ([3000], None)


def test_a_list_of_all_invoices_gives_dso_though_only_adjustments_settle_them(in_acme):
    load_records(invoice_list(sale("S/1", 6000, on=-89, balance=0), sale("S/2", 3000, on=-20, balance=3000)), up_to=-5)
    assert dso() == 30
    load_records(invoice_list(sale("S/2", 3000, on=-20, balance=1000)), up_to=-1)
    assert dso() == 10


def test_stand_ins_for_adjustments_and_unseen_bills_are_not_sales(in_acme):
    paid = [receipt("R1", 6000, on=-30, against=[("S/1", 6000)]), receipt("R0", 900, on=-40, against=[("S/0", 900)])]
    load_records(day_book(sale("S/1", 6000, on=-89), sale("S/2", 3000, on=-20), *paid, receipt("R2", 500, on=-15)))
    load_records(snapshot(-1, sale("S/2", 3000, on=-20, balance=3000)))
    assert (Invoice.objects.filter(implied=True).count(), days_sales_outstanding(TODAY)["INR"].invoiced) == (2, 9000_00)
    assert dso() == 30
