"""Files that see different parts of one story, or the same part told differently, give the books' total."""

from dataclasses import replace

import pytest

from ledger.actions.imports import load_batch, read_batch, upload_file
from ledger.actions.merging import merge_parties
from ledger.actions.undoing import undo_batch
from ledger.importing.errors import OpenQuestions
from ledger.importing.records import CreditKind
from ledger.models import Credit, Party
from ledger.queries.balances import open_items
from ledger.queries.parties import party_named
from tests.importing import day_books as tally
from tests.loading.exports import day_book, receipt, remainder, sale, snapshot
from tests.support.balances import check_ties, in_review, owed, unapplied
from tests.support.cast import TODAY, day
from tests.support.files import load, load_records, row

pytestmark = pytest.mark.usefixtures("in_acme")

BILLED = tally.sale("S/1", 1000)
PAID = tally.receipt("S/1", 1000, day=5)
BOUNCED = tally.voucher(
    "Payment", 12, tally.entry("Kaveri", -1000, tally.share("S/1", "Agst Ref", -1000)), tally.entry("HDFC", 1000)
)
PAID_AGAIN = tally.receipt("S/1", 400, day=20)


def load_text(text):
    """The vouchers are moved into a year that has passed."""
    batch = upload_file(name="export", content=text.replace("<DATE>2026", "<DATE>2020").encode())
    load_batch(batch=batch, books=read_batch(batch))
    return batch


def load_vouchers(*vouchers):
    return load_text(tally.day_book(*vouchers))


def open_bills():
    return {each.number: each.open_amount // 100 for each in open_items(TODAY)}


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ([(BILLED, PAID), (BOUNCED, PAID_AGAIN)], 600),
        ([(BILLED, PAID), (BOUNCED,), (BILLED, PAID, BOUNCED)], 1000),
        ([(BILLED, PAID, BOUNCED), (BOUNCED,)], 1000),
        ([(BILLED,), (BOUNCED,), (PAID,)], 1000),
    ],
    ids=["month by month", "then the year", "the year first", "the receipt last"],
)
def test_a_cheque_that_bounces_in_another_day_book_reopens_its_bill_once(files, left):
    for vouchers in files:
        load_vouchers(*vouchers)
    assert (open_bills(), unapplied()) == ({"S/1": left}, 0)
    assert [load_vouchers(*vouchers).counts for vouchers in files] == [{}] * len(files)
    check_ties()


def test_a_sale_named_like_a_bounce_is_a_sale():
    load_vouchers(BILLED, PAID)
    load_vouchers(tally.sale("S/1 (May 2026)", 1000, day=12))
    assert open_bills() == {"S/1 (May 2026)": 1000}


def test_undoing_the_day_book_with_the_bounce_restores_the_receipt():
    load_vouchers(BILLED, PAID)
    undo_batch(batch=load_vouchers(BOUNCED))
    assert (owed(), unapplied(), Credit.objects.get().reversed_on) == ([], 0, None)


def test_a_known_customers_receipt_needs_no_bill_and_a_strangers_is_asked_about():
    load_vouchers(BILLED)
    paying = [
        tally.voucher("Receipt", 9, tally.entry(name, 300), tally.entry("HDFC", -300)) for name in ("Kaveri", "Z")
    ]
    with pytest.raises(OpenQuestions, match='Is "Z" a customer'):
        load_vouchers(*paying)
    load_vouchers(paying[0])
    assert unapplied() == 300


def test_paying_a_customer_for_what_they_supplied_is_no_debt_of_theirs():
    load_vouchers(BILLED)
    load_vouchers(BOUNCED.replace("S/1", "P/7"), tally.sale("S/2", 50, party="Mehta", day=2))
    assert open_bills() == {"S/1": 1000, "S/2": 50}


def test_tax_taken_out_of_a_voucher_no_longer_settles_its_bill():
    money = receipt("V1:receipt", 900, on=-9, against=[("S/1", 900)])
    tax = receipt("V1:withheld", 100, on=-9, against=[("S/1", 100)], kind=CreditKind.WITHHELD)
    load_records(day_book(sale("S/1", 1000), money, tax))
    load_records(day_book(sale("S/1", 1000), money, voucher_ids=["V1"]))
    assert owed() == [100]


def test_a_cancelled_voucher_touches_neither_a_longer_id_nor_a_newer_file():
    load_records(day_book(receipt("V10:receipt", 70, on=-9), receipt("V2:receipt", 5, on=-9)))
    load_records(day_book(voided_ids=["V1"]))
    load_records(day_book(voided_ids=["V2"]), up_to=-20)
    assert unapplied() == 75


@pytest.mark.parametrize("by", ["day book", "snapshot"])
def test_a_payment_that_has_gone_from_the_books_stops_counting(by):
    others = [sale("S/1", 1000), receipt("R3", 6, on=-10)]
    load_records(day_book(receipt("R2", 300, on=-30, against=[("S/1", 300)]), *others))
    views = {
        "day book": day_book(*others, period_start=day(-60)),
        "snapshot": snapshot(-5, sale("S/1", 1000, balance=1000), remainder("R3", 6, on=-10)),
    }
    load_records(views[by])
    assert (owed(), unapplied(), in_review()) == ([1000], 6, [])


def test_a_credit_note_voided_in_the_books_stops_counting():
    for status, left in [("Open", 250), ("Void", 0)]:
        load(row("S/1", 1000, status="Open"), row("CN-1", -250, status=status))
        assert unapplied() == left


def test_a_report_that_listed_credits_and_now_lists_none_has_used_them():
    head = "Acme\nBills Receivable\n1-Apr-20 to 30-{}-20\nDate,Ref. No.,Party's Name,Pending Amount,Due on\n"
    load_text(head.format("Apr") + "2-Apr-20,S/1,Kaveri,1000.00 Dr,9-Apr-20\n3-Apr-20,CN-1,Kaveri,250.00 Cr,")
    load_text(head.format("May") + "2-Apr-20,S/1,Kaveri,750.00 Dr,9-Apr-20")
    assert (owed(), unapplied()) == ([750], 0)


def test_a_file_saved_with_other_typography_holds_the_same_invoices():
    load(row("007", 10, customer="D'Souza - Goa"), row("s/2", 20, customer="D'Souza - Goa"))
    load(row("7", 10, customer="D\u2019Souza \u2013 Goa"), row("S/2", 20, customer="D\u2019Souza \u2013 Goa"))
    assert (sorted(owed()), Party.objects.count()) == ([10, 20], 1)


def test_merging_two_ledgers_of_one_file_keeps_what_each_has_under_the_same_name():
    books = snapshot(
        -5,
        sale("Opening", 100, balance=100, customer="Kaveri Pune"),
        sale("Opening", 200, balance=200, customer="Kaveri Goa"),
        remainder("On account", 10, on=-5, customer="Kaveri Pune"),
        remainder("On account", 20, on=-5, customer="Kaveri Goa"),
    )
    load_records(books)
    merge_parties(party=party_named("Kaveri Goa"), into=party_named("Kaveri Pune"))
    assert (sorted(owed()), unapplied()) == ([100, 200], 30)
    assert load_records(replace(books, as_of=TODAY)).counts == {}
    load_records(day_book(receipt("R1", 4, on=-20, customer="Kaveri Goa")))
    assert (sorted(owed()), unapplied()) == ([100, 200], 30)


@pytest.mark.parametrize(("bill", "left"), [("S/1", 650), ("ADV", 350)], ids=["a charge", "a refund"])
def test_a_shorter_day_book_does_not_add_again_what_a_longer_one_read_as_part_of_something(bill, left):
    earlier = [BILLED, tally.receipt("S/1", 400, day=5)]
    earlier += [tally.receipt("ADV", 300, kind="Advance", day=6)] if bill == "ADV" else []
    debit = tally.voucher(
        "Journal", 12, tally.entry("Kaveri", -50, tally.share(bill, "Agst Ref", -50)), tally.entry("HDFC", 50)
    )
    for vouchers in ([*earlier, debit, tally.sale("S/2", 7, day=13)], [debit, tally.sale("S/2", 7, day=13)]):
        load_vouchers(*vouchers)
        assert sum(owed()) - unapplied() == left + 7


def test_a_sale_that_was_part_of_another_bill_counts_once_it_has_its_own():
    earlier = tally.sale("S/0", 7, day=1)
    first = tally.sale("S/1", 1000, day=5)
    load_vouchers(earlier, first, tally.sale("S/1", 500, day=12))
    load_vouchers(first, tally.sale("S/2", 500, day=12))
    assert open_bills() == {"S/0": 7, "S/1": 1000, "S/2": 500}


def test_a_sale_that_is_still_part_of_an_earlier_bill_counts_once():
    added, other = tally.sale("S/1", 500, day=12), tally.sale("S/2", 7, day=13)
    load_vouchers(BILLED, added, other)
    load_vouchers(added, other)
    assert sum(owed()) == 1507


@pytest.mark.parametrize(("last_day", "held"), [(20, 300), (8, 0)], ids=["deleted", "after the file"])
def test_a_refunded_advance_returns_only_if_the_file_would_have_shown_the_refund(last_day, held):
    advance = tally.receipt("ADV", 300, kind="Advance", day=6)
    load_vouchers(BILLED, advance, BOUNCED.replace("S/1", "ADV").replace("1000", "300"), tally.sale("S/2", 7, day=20))
    load_vouchers(advance, tally.sale(f"S/{last_day}", 7, day=last_day))
    assert unapplied() == held


def test_a_journal_that_moved_an_advance_is_left_out_whole():
    moved = [("ADV", -300), ("S/1", 300)]
    sides = [tally.entry("Kaveri", amount, tally.share(name, "Agst Ref", amount)) for name, amount in moved]
    journal, other = tally.voucher("Journal", 12, *sides), tally.sale("S/2", 7, day=13)
    load_vouchers(BILLED, tally.receipt("ADV", 300, kind="Advance", day=6), journal, other)
    load_vouchers(journal, other)
    assert (open_bills(), unapplied()) == ({"S/1": 700, "S/2": 7}, 0)


def test_an_opening_balance_that_a_later_list_lacks_is_not_owed_again():
    load_records(snapshot(-17, sale("S/1", 10000, balance=10000)))
    opening = replace(sale("Opening balance", 50000, on=-78), amount_known=False)
    load_records(day_book(opening, sale("S/2", 1000, on=-5), period_start=day(-16), as_of=TODAY))
    assert owed() == [10000, 1000]
    check_ties()
