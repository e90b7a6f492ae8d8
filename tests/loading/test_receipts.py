"""The books' own receipts, beside balances and what people have typed."""

import pytest

from ledger.actions.credits import allocate, reverse_allocation, write_off
from ledger.importing.records import CreditKind
from ledger.models import Allocation, Credit, Invoice, Party
from ledger.queries.history import billing_history
from tenants.errors import MunshiError
from tests.loading.exports import day_book, invoice_list, receipt, remainder, sale, snapshot
from tests.support.balances import check_ties, in_review, owed, unapplied
from tests.support.cast import TODAY, bill, day, pay
from tests.support.files import load_records

pytestmark = pytest.mark.usefixtures("in_acme")
PAYMENT = receipt("R1", 400, on=-20, against=[("S/1", 400)])


def test_a_payment_for_a_bill_that_no_file_has_shown_is_no_credit_and_teaches_nothing():
    load_records(day_book(PAYMENT))
    assert (owed(), unapplied(), billing_history(TODAY)) == ([], 0, [])
    load_records(day_book(sale("S/1", 1000)))
    assert (owed(-21), owed(), billing_history(TODAY)[0].part_payments) == ([1000], [600], ((day(-20), 400_00),))


def test_payments_for_an_unseen_bill_keep_their_dates_when_the_later_is_loaded_first():
    load_records(day_book(PAYMENT))
    load_records(day_book(receipt("R0", 100, on=-40, against=[("S/1", 100)])))
    load_records(snapshot(-30, sale("S/1", 1000, balance=900)))
    assert owed() == [500]


def test_an_earlier_payment_keeps_its_date_though_a_later_cheque_bounced():
    load_records(day_book(sale("S/1", 1000), receipt("R2", 600, on=-9, against=[("S/1", 600)], bounced=-8)))
    load_records(day_book(PAYMENT, receipt("R3", 100, on=-5, against=[("S/1", 100)])))
    assert (owed(-20), owed()) == ([600], [500])


def test_a_list_with_no_date_of_its_own_may_already_allow_for_a_later_payment():
    load_records(invoice_list(sale("S/1", 1000, balance=600)))
    load_records(day_book(PAYMENT))
    assert owed() == [600]


def test_an_edited_receipt_moves_and_an_older_export_does_not_move_it_back():
    first = day_book(sale("S/1", 1000), sale("S/2", 700, on=-50), PAYMENT)
    load_records(first, up_to=-15)
    load_records(day_book(receipt("R1", 450, on=-20, against=[("S/2", 450)])), up_to=-10)
    load_records(first, up_to=-15)
    assert (owed(), unapplied()) == ([1000, 250], 0)


def test_cancelled_vouchers_are_taken_out():
    load_records(day_book(sale("S/1", 1000, external_id="V1:bill"), sale("S/2", 70, external_id="V2:bill"), PAYMENT))
    load_records(day_book(voided_ids=["R1", "V2"]))
    assert (owed(), unapplied()) == ([1000], 0)


def test_more_than_was_billed_stays_unapplied():
    load_records(day_book(sale("S/1", 300), PAYMENT))
    assert (owed(), unapplied()) == ([], 100)


def test_a_customer_renamed_in_the_books_is_known_by_their_id():
    load_records(invoice_list(sale("S/1", 1000, balance=1000, customer_id="7", external_id="1")))
    load_records(invoice_list(sale("S/1", 1000, balance=900, customer="KC Ltd", customer_id="7", external_id="1")))
    assert (owed(), Party.objects.count()) == ([900], 1)


@pytest.mark.parametrize(("typed", "doubted"), [(400, []), (1000, [("typed_credit", 1000)])])
def test_a_payment_typed_before_any_import_gives_way_or_goes_to_review(kaveri, typed, doubted):
    bill(kaveri, 1000, due=-30, number="S/1")
    pay(kaveri, typed, on=-19)
    load_records(day_book(PAYMENT))
    assert (sum(owed()), in_review()) == (1000 - typed, doubted)
    check_ties()


@pytest.mark.parametrize("written_off", [20, 50])
def test_tax_written_off_here_and_then_booked_there_is_counted_once(written_off):
    load_records(day_book(sale("S/1", 400 + written_off), PAYMENT))
    write_off(invoice=Invoice.objects.get(), day=day(-10), reason="TDS")
    load_records(day_book(receipt("J1", 20, on=-5, against=[("S/1", 20)], kind=CreditKind.WITHHELD)))
    assert (owed(), unapplied()) == ([], 0)
    check_ties()


def test_an_advance_allocated_by_hand_is_not_given_again_by_the_next_snapshot():
    load_records(day_book(sale("S/1", 1000), receipt("R1", 300, on=-20, advance="A")))
    allocate(credit=Credit.objects.get(), invoice=Invoice.objects.get())
    load_records(snapshot(-5, sale("S/1", 1000, balance=1000), remainder("A", 300, on=-20)))
    assert (owed(), unapplied()) == ([700], 0)


def test_where_the_books_put_a_payment_is_corrected_there():
    load_records(day_book(sale("S/1", 1000), PAYMENT))
    with pytest.raises(MunshiError, match="Correct it there"):
        reverse_allocation(allocation=Allocation.objects.get())


def test_a_layout_with_no_credits_says_so_and_uses_none_up():
    load_records(snapshot(-20, sale("S/1", 1000, balance=1000), remainder("A", 300, on=-30)))
    batch = load_records(snapshot(-10, sale("S/1", 1000, balance=1000), shows_credits=False))
    assert (unapplied(), "cannot show credit notes" in batch.notices[0]) == (300, True)


def test_a_snapshot_of_one_group_of_ledgers_settles_nothing_in_another():
    load_records(snapshot(-20, sale("S/1", 100, balance=100), group="North"))
    load_records(snapshot(-15, sale("S/2", 200, balance=200, customer="Mehta"), group="South"))
    assert owed() == [100, 200]
    load_records(snapshot(-10, group="North"))
    assert owed() == [200]
