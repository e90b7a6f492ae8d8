"""Records that look like one another and are not, and what must not change when the ledger is tidied."""

from dataclasses import replace

import pytest
from django.db import connection

from decisions.reports.models import ExpectedInvoice
from ledger.actions.credits import record_receipt
from ledger.actions.erasing import erase_party
from ledger.actions.invoices import void_invoice
from ledger.actions.merging import merge_parties
from ledger.actions.undoing import undo_batch
from ledger.intake.records import EVERY_KIND, Channel, Coverage, View
from ledger.intake.store import new_report
from ledger.models import Credit, Extract, Invoice, Party, Review
from ledger.queries.reviews import open_reviews
from tests.intake.test_cases import holds, total, unpaid
from tests.loading.exports import KAVERI, day_book, invoice_list, receipt, remainder, sale, snapshot
from tests.loading.sent import customer, sent_bill, sent_money, sync
from tests.reports.test_cash import forecast
from tests.support.balances import answer, in_review
from tests.support.cast import bill, day, pay
from tests.support.files import load_records

pytestmark = pytest.mark.usefixtures("in_acme")


def kinds_in_review():
    return list(Review.objects.values_list("kind", flat=True))


def control(count, amount):
    return {"invoices": {"count": count, "totals": {"INR": str(amount)}}}


def test_an_import_can_be_undone_after_its_invoices_have_been_forecast():
    batch = load_records(snapshot(-1, sale("S/1", 100, on=-35, balance=100)))
    forecast()
    assert ExpectedInvoice.objects.exists()
    undo_batch(batch=batch)
    connection.check_constraints()
    assert not Invoice.objects.exists()


def voided_by_hand():
    load_records(snapshot(-5, sale("S/1", 100, balance=100)))
    void_invoice(invoice=Invoice.objects.get(), reason="Wrong amount")


def voided_by_sync():
    sync(invoices=[sent_bill("S/1", 100)])
    sync(invoices=[{"external_id": "iS/1", "void": True}])


def renumbered():
    sync(invoices=[sent_bill("S/1", 100)])
    sync(invoices=[{"external_id": "iS/1", "number": "S/2"}])


def deleted():
    load_records(day_book(sale("S/1", 100), sale("S/2", 50), period_start=day(-90)), up_to=-5)
    load_records(day_book(sale("S/2", 50), period_start=day(-90)), up_to=-2)


@pytest.mark.parametrize(
    ("before", "left"), [(voided_by_hand, 0), (voided_by_sync, 0), (renumbered, 100), (deleted, 50)]
)
def test_a_typed_invoice_may_take_a_number_that_the_books_once_used(before, left):
    before()
    bill(customer(), 120, due=-30, number="S/1")
    assert total() == left + 120


def test_a_customer_whose_name_merely_begins_like_another_is_not_that_one():
    load_records(snapshot(-10, sale("12", 1000, on=-400, balance=1000, customer="Shree Ram")))
    load_records(day_book(receipt("r", 700, on=-3, against=[("12", 700)], customer="Shree Ramesh Steel")), up_to=-1)
    assert (total(), Party.objects.count()) == (1000, 2)


def test_one_bill_moved_to_a_branch_is_asked_about_and_renames_nobody():
    moved = sale("S/9", 50, on=-12, balance=50)
    load_records(snapshot(-10, sale("S/1", 1000, balance=1000), sale("S/2", 2000, balance=2000), moved))
    load_records(day_book(sale("S/9", 50, on=-12, customer=f"{KAVERI} Unit 2"), period_start=day(-15)), up_to=-5)
    assert (Party.objects.count(), kinds_in_review()) == (2, ["same_customer"])


def test_a_payment_typed_as_another_is_not_taken_for_the_earlier_one_when_that_is_shown_again():
    books = day_book(sale("S/1", 1000), receipt("r1", 400, on=-3, against=[("S/1", 400)]))
    batch = load_records(books, up_to=-3)
    record_receipt(party=customer(), day=day(-1), amount=400_00, currency="INR", is_another=True)
    undo_batch(batch=batch)
    load_records(books, up_to=-3)
    assert total() == 200


@pytest.mark.parametrize(("is_other_money", "owed"), [(True, 10100), (False, 15100)])
def test_a_typed_payment_that_the_books_show_as_less_is_kept_whole_or_removed(acme, bob, is_other_money, owed):
    load_records(snapshot(-10, sale("S/1", 20000, balance=20000)))
    pay(customer(), 5000, on=-4)
    load_records(day_book(receipt("r1", 4900, on=-3, against=[("S/1", 4900)]), period_start=day(-9)))
    assert total() == 15000
    assert "this statement may change" in bob.get(f"/t/acme/customers/{customer().pk}/statement/").text
    answer(yes=is_other_money)
    assert (total(), kinds_in_review()) == (owed, [])


def test_erasure_changes_no_total_that_rests_on_a_reference():
    paid = replace(receipt("r1", 400, on=-10), reference="UTR123456")
    load_records(day_book(sale("S/1", 1000), paid), up_to=-9)
    sync(invoices=[sent_bill("S/1", 1000)], receipts=[sent_money("x", 400, on=-8) | {"reference": "UTR123456"}])
    assert total() == 600
    erase_party(party=customer())
    assert (total(), set(Credit.objects.values_list("reference", flat=True))) == (600, {""})


def test_erasure_keeps_an_advance_and_its_remainder_one():
    load_records(day_book(sale("S/1", 1000), receipt("r1", 400, on=-10)), up_to=-9)
    load_records(snapshot(-1, sale("S/1", 1000, balance=900), remainder("r1", 300, on=-10)))
    erase_party(party=customer())
    assert total() == 600


def test_erasure_reaches_what_an_undone_import_left():
    books = day_book(sale("S/1", 1000), replace(receipt("r1", 400, on=-3), reference="upi 9876543210@ybl"))
    undo_batch(batch=load_records(books))
    load_records(books)
    erase_party(party=customer())
    assert "9876543210" not in str(list(Extract.objects.values_list("records")))
    assert not Party.everyone.filter(name=KAVERI).exists()


def test_a_control_that_counts_only_invoices_removes_no_receipt():
    paid = receipt("r1", 400, on=-30, against=[("S/1", 400)])
    load_records(day_book(sale("S/1", 1000), paid, period_start=day(-90)), up_to=-10)
    receipts = [sent_money("n", 100, on=-2, against=[("S/1", 100)])]
    sync(invoices=[sent_bill("S/1", 1000)], receipts=receipts, books_date=str(day(0)), control=control(1, 1000))
    assert (total(), kinds_in_review()) == (500, ["partial"])


def test_a_doubtful_sync_that_was_too_old_to_matter_answers_nothing_for_the_next():
    load_records(snapshot(-1, *unpaid("ABCD")))
    for on in (-3, 0):
        bills = [sent_bill("S/A", 100, customer="A Traders")]
        sync("A Traders", invoices=bills, books_date=str(day(on)), control=control(1, 100))
    assert kinds_in_review() == ["partial"]


def test_a_hold_follows_a_doubtful_debt_through_a_merge():
    load_records(snapshot(-10, *unpaid("ABCD")))
    load_records(snapshot(-1, *unpaid("A")))
    merge_parties(party=customer("B Traders"), into=customer("A Traders"))
    assert holds()["A Traders"] == holds()["C Traders"] is not None


def test_undoing_the_file_that_brought_a_customer_ends_the_question_whether_they_are_another():
    batch = load_records(invoice_list(sale("S/1", 100, balance=100), sale("S/2", 10, balance=10)))
    load_records(invoice_list(sale("S/1", 100, balance=100, customer="Zed")))
    assert kinds_in_review() == ["same_customer"]
    undo_batch(batch=batch)
    assert kinds_in_review() == []


def test_a_new_name_that_a_later_file_uses_outlasts_the_file_that_brought_it():
    name = f"{KAVERI} Pvt Ltd"
    load_records(snapshot(-10, sale("S/1", 1000, balance=1000)))
    batch = load_records(snapshot(-5, sale("S/1", 1000, balance=1000, customer=name)))
    load_records(snapshot(-2, sale("S/1", 1000, balance=900, customer=name)))
    undo_batch(batch=batch)
    load_records(day_book(sale("S/5", 10, on=-1, customer=name)))
    assert (total(), [each.name for each in Party.objects.all()]) == (910, [name])


def test_erasure_takes_a_name_out_of_a_review_of_the_whole_firm():
    load_records(snapshot(-10, *unpaid(["Anand", "Bharat", "Chola", "Deccan"])))
    load_records(snapshot(-1, *unpaid(["Anand"])))
    erase_party(party=customer("Bharat Traders"))
    names = str(Review.objects.get().first)
    assert ("Bharat" in names, "Chola" in names) == (False, True)


def open_kinds():
    return [kind for kind, _ in in_review()]


@pytest.mark.parametrize("step", [1, -1], ids=["loaded after it", "loaded before it"])
def test_undoing_a_complete_file_asks_again_about_the_partial_one_that_it_superseded(step):
    load_records(snapshot(-9, *unpaid("ABCDE")))
    files = [snapshot(-5, *unpaid("A")), snapshot(-2, *unpaid("ABCDE"))]
    _, complete = [load_records(each) for each in files[::step]][::step]
    assert (open_kinds(), set(holds().values())) == ([], {None})
    undo_batch(batch=complete)
    assert (open_kinds(), total()) == (["partial"], 500)
    assert [name for name, hold in holds().items() if not hold] == ["A Traders"]
    answer(yes=True)
    assert total() == 100


def test_of_two_partial_files_only_the_newest_that_stands_is_asked_about():
    load_records(snapshot(-9, *unpaid("ABCDE")))
    first, second = (load_records(snapshot(on, *unpaid(names))) for on, names in ((-5, "A"), (-2, "AB")))
    assert [len(each.others) for each in open_reviews(day(0))] == [3]
    undo_batch(batch=second)
    assert [len(each.others) for each in open_reviews(day(0))] == [4]
    undo_batch(batch=first)
    assert not Review.objects.exists()


def test_another_groups_snapshot_does_not_settle_the_question():
    load_records(snapshot(-9, *unpaid("ABCDE"), group="North"))
    load_records(snapshot(-8, *unpaid("XY"), group="South"))
    load_records(snapshot(-5, *unpaid("AB"), group="North"))
    load_records(snapshot(-2, *unpaid("XY"), group="South"))
    assert open_kinds() == ["partial"]


@pytest.mark.parametrize(("books_date", "start", "left"), [(-20, -90, 170), (-20, -30, 100), (-10, -90, 100)])
def test_a_batch_from_before_a_file_in_the_carried_ledger_corrects_only_what_that_file_did_not_span(
    books_date, start, left
):
    when = {"source": "tally", "day": day(-10), "until": day(-10)}
    new_report(View(channel=Channel.FILE, coverage=Coverage(documents=EVERY_KIND, start=day(start)), **when)).save()
    new_report(View(channel=Channel.CARRIED, **when)).save()
    sync(invoices=[sent_bill("S/1", 170)], books_date=str(day(-10)))
    sync(invoices=[sent_bill("S/1", 100), sent_bill("S/2", 5)], books_date=str(day(books_date)))
    assert total() == left + 5
