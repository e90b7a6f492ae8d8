from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.importing.records import Advance, AllocationRecord, ContactRecord, Coverage, InstalmentRecord
from ledger.importing.summary import net_owed, summarise
from tests.importing.day_books import day_book, entry, read_day_book, receipt, sale, share, voucher
from tests.importing.samples import balances, owed, read, refusal

SALE = sale("S/1", 1000)


def test_a_receipt_is_split_into_money_tax_withheld_and_what_is_on_account():
    paid = entry("Kaveri", 1050, share("S/1", "Agst Ref", 1000), share("", "On Account", 50))
    books = read_day_book(SALE, voucher("Receipt", 9, "<GUID>g</GUID>", paid, entry("HDFC", -1030), entry("TDS", -20)))
    assert [(each.external_id, each.amount, each.advances) for each in books.receipts] == [
        ("g:withheld", 2000, ()),
        ("g:receipt", 103000, (Advance("On account", 5000),)),
    ]
    assert books.receipts[1].allocations == (AllocationRecord("S/1", date(2026, 4, 1), date(2026, 4, 9), 98000),)
    assert (owed(books), summarise(books)["received_by_currency"]) == (({}, {"INR": "50.00"}), {"INR": "1030.00"})
    assert (books.coverage, books.invoices[0].settled) == (Coverage.MOVEMENTS, None)


def test_a_bill_is_known_by_its_ledger_and_name():
    books = read_day_book(SALE, sale("S/1", 700, party="Ojasvi"), receipt("s/1", 300, party="Ojasvi"))
    assert balances(books) == {("Kaveri", "S/1"): 100000, ("Ojasvi", "S/1"): 40000}
    assert len({invoice.external_id for invoice in books.invoices}) == 2


def test_the_name_of_a_settled_bill_can_open_another():
    books = read_day_book(SALE, receipt("S/1", 1000), sale("S/1", 70, day=20), receipt("S/1", 30, day=21))
    assert (len(books.invoices), owed(books)) == (2, ({"INR": "40.00"}, {}))


def test_a_gateway_reply_with_both_views_of_a_voucher_counts_it_once():
    again = entry("Kaveri", -1000, share("S/1", "New Ref", -1000), tag="LEDGERENTRIES.LIST")
    counts = "<DESC><CMPINFO><VOUCHER>0</VOUCHER><LEDGER>0</LEDGER></CMPINFO></DESC>"
    books = read(
        f"<ENVELOPE><BODY>{counts}<DATA><COLLECTION>{sale('S/1', 1000, again)}</COLLECTION></DATA></BODY></ENVELOPE>"
    )
    assert balances(books) == {("Kaveri", "S/1"): 100000}


@pytest.mark.parametrize(
    ("period", "due"),
    [("30 Days", date(2026, 5, 1)), ("", None), ("15-Jun-26", date(2026, 6, 15)), ("2 Months", date(2026, 6, 1))],
)
def test_the_due_date_comes_from_the_credit_period_and_never_from_its_julian_day(period, due):
    assert read_day_book(sale("S/1", 5, period=period)).invoices[0].due_date == due


def test_a_party_on_several_lines_has_one_bill_in_instalments():
    lines = (entry("Kaveri", -part, share("S/1", "New Ref", -part, f"{part} Days")) for part in (10, 20))
    (invoice,) = read_day_book(voucher("Sales", 1, *lines)).invoices
    assert invoice.instalments == (InstalmentRecord(date(2026, 4, 11), 1000), InstalmentRecord(date(2026, 4, 21), 2000))


def test_voucher_types_are_known_by_their_masters_whatever_they_are_called():
    books = read_day_book(
        '<VOUCHERTYPE NAME="Order Bill" RESERVEDNAME="Sales"><PARENT>Order Bill</PARENT></VOUCHERTYPE>',
        '<VOUCHERTYPE NAME="Pune" RESERVEDNAME=""><PARENT>Order Bill</PARENT></VOUCHERTYPE>',
        '<VOUCHERTYPE NAME="Sales Booking" RESERVEDNAME=""><PARENT>Sales Order</PARENT></VOUCHERTYPE>',
        *(sale(kind, 5, kind=kind) for kind in ("Order Bill", "Pune", "Sales Booking")),
    )
    assert ([invoice.number for invoice in books.invoices], books.warnings) == (["Order Bill", "Pune"], [])


def test_without_masters_a_type_is_known_by_its_name_or_else_its_shape():
    books = read_day_book(*(sale(kind, 5, kind=kind) for kind in ("GST Sale Invoice", "Pune", "Proforma Invoice")))
    assert [invoice.number for invoice in books.invoices] == ["GST Sale Invoice", "Pune"]
    assert len(books.warnings) == 2


def test_optional_and_cancelled_vouchers_cash_sales_and_purchases_are_left_out():
    books = read_day_book(
        SALE,
        receipt("S/1", 1000, "<ISOPTIONAL>Yes</ISOPTIONAL>"),
        sale("S/2", 5, "<GUID>gone</GUID><ISCANCELLED>Yes</ISCANCELLED>"),
        voucher("Sales", 2, "<PARTYLEDGERNAME>Cash</PARTYLEDGERNAME>", entry("Cash", -5), entry("Goods", 5)),
        voucher("Purchase", 3, entry("Ispat", 90, share("P/1", "New Ref", 90))),
        voucher("Payment", 4, entry("Ispat", -95, share("P/1", "Agst Ref", -95)), entry("HDFC", 95)),
        receipt("P/1", 5, party="Ispat"),
        voucher("Receipt", 5, entry("Interest", 7), entry("HDFC", -7)),
    )
    assert (balances(books), books.receipts, books.voided_ids) == ({("Kaveri", "S/1"): 100000}, [], ["gone"])


def test_a_party_that_is_also_a_supplier_keeps_only_its_sales():
    set_off = entry("Kaveri", 0, share("P/1", "Agst Ref", -60), share("S/1", "Agst Ref", 60))
    bought = voucher("Purchase", 3, entry("Kaveri", 90, share("P/1", "New Ref", 90)))
    assert owed(read_day_book(SALE, bought, voucher("Journal", 4, set_off))) == ({"INR": "940.00"}, {})


def test_a_customer_without_bills_has_its_sales_by_voucher_number_and_its_money_on_account():
    party = "<PARTYLEDGERNAME>Kaveri</PARTYLEDGERNAME>"
    books = read_day_book(
        voucher("Sales", 1, party, entry("Kaveri", -80), entry("Goods", 80), number="44"),
        voucher("Receipt", 2, entry("Kaveri", 30), entry("HDFC", -30)),
    )
    assert (balances(books), owed(books)[1]) == ({("Kaveri", "44"): 8000}, {"INR": "30.00"})


@pytest.mark.parametrize(
    "billing",
    [
        [voucher("Sales", 9, entry("Kaveri", -1000, share("A/1", "Agst Ref", -300), share("S/1", "New Ref", -700)))],
        [voucher("Sales", 9, entry("Kaveri", -1000, share("A/1", "Agst Ref", -1000)))],
        [
            SALE,
            voucher("Journal", 9, entry("Kaveri", 0, share("A/1", "Agst Ref", -300), share("S/1", "Agst Ref", 300))),
        ],
    ],
)
def test_an_advance_is_allocated_to_the_sale_that_uses_it(billing):
    books = read_day_book(receipt("A/1", 300, kind="Advance", day=2), *billing)
    (invoice,), (advance,) = books.invoices, books.receipts
    assert (invoice.amount, advance.amount, owed(books)) == (100000, 30000, ({"INR": "700.00"}, {}))
    assert advance.allocations[0].date == date(2026, 4, 9)


def test_what_refers_to_before_the_file_is_kept_and_is_not_a_credit():
    billed = entry("Kaveri", -1000, share("A/0", "Agst Ref", -300), share("S/1", "New Ref", -700))
    books = read_day_book(voucher("Sales", 1, billed), receipt("S/0", 50))
    assert books.invoices[0].advances == (Advance("A/0", 30000),)
    assert books.receipts[0].allocations == (AllocationRecord("S/0", None, date(2026, 4, 9), 5000),)
    assert owed(books) == ({"INR": "700.00"}, {})


def test_a_ledgers_master_gives_its_opening_bills_and_its_contact():
    opening = "<NAME>S/0</NAME><BILLDATE>20260210</BILLDATE><OPENINGBALANCE>-80</OPENINGBALANCE>"
    books = read_day_book(
        '<GROUP NAME="West"><PARENT>Sundry Debtors</PARENT></GROUP>',
        '<LEDGER NAME="Kaveri"><PARENT>West</PARENT><EMAIL>ap@kaveri.example</EMAIL><LEDGERCONTACT>Asha</LEDGERCONTACT>'
        f"<BILLALLOCATIONS.LIST>{opening}</BILLALLOCATIONS.LIST></LEDGER>",
        '<LEDGER NAME="Uncle"><PARENT>Unsecured Loans</PARENT></LEDGER>',
        receipt("S/0", 50),
        receipt("Loan", 900, party="Uncle", kind="New Ref"),
        "<COMPANY><REMOTECMPINFO.LIST><REMOTECMPNAME>Anvaya</REMOTECMPNAME></REMOTECMPINFO.LIST></COMPANY>",
    )
    assert (owed(books), books.invoices[0].issue_date) == (({"INR": "30.00"}, {}), date(2026, 2, 10))
    assert (books.contacts, books.company) == ([ContactRecord(2, "Kaveri", "Asha", "", "ap@kaveri.example")], "Anvaya")


@pytest.mark.parametrize(
    ("opening", "left"), [(-5000, ({"INR": "6000.00"}, {})), (300, ({"INR": "1000.00"}, {"INR": "300.00"}))]
)
def test_an_opening_balance_that_is_in_no_bill_counts(opening, left):
    master = f'<LEDGER NAME="Kaveri"><PARENT>Sundry Debtors</PARENT><OPENINGBALANCE>{opening}</OPENINGBALANCE></LEDGER>'
    books = read_day_book(master, SALE)
    assert owed(books) == left
    assert min(*(each.issue_date for each in books.invoices), *(each.date for each in books.receipts)) == date(
        2026, 3, 31
    )


def paid_back(name, amount):
    return voucher("Payment", 12, entry("Kaveri", -amount, share(name, "Agst Ref", -amount)), entry("HDFC", amount))


def test_a_bounced_cheque_reverses_its_receipt():
    books = read_day_book(SALE, receipt("S/1", 400), paid_back("S/1", 400))
    assert (books.receipts[0].reversed_on, owed(books)) == (date(2026, 4, 12), ({"INR": "1000.00"}, {}))
    assert summarise(books)["payments"] == 0


def test_an_overpayment_is_a_credit_until_it_is_refunded():
    assert owed(read_day_book(SALE, receipt("S/1", 1040))) == ({}, {"INR": "40.00"})
    assert owed(read_day_book(SALE, receipt("S/1", 1040), paid_back("S/1", 40))) == ({}, {})


def test_a_foreign_bill_paid_at_another_rate_is_closed_and_leaves_no_credit():
    def paid(name):
        return receipt(name, "$100.00 @ ? 84.20/$ = ? 8420.00")

    billed = [sale(name, "$100.00 @ ? 83.10/$ = -? 8310.00") for name in ("E/1", "E/2")]
    gain = voucher("Journal", 9, entry("Kaveri", -110, share("E/1", "Agst Ref", -110)), entry("Exchange", 110))
    assert owed(read_day_book(*billed, paid("E/1"), gain)) == ({"USD": "100.00"}, {})


def test_amounts_that_are_all_signed_against_their_marks_follow_the_marks():
    debit, credit = (f"<ISDEEMEDPOSITIVE>{mark}</ISDEEMEDPOSITIVE>" for mark in ("Yes", "No"))
    backwards = [entry("Kaveri", 90, share("S/1", "New Ref", 90), more=debit), entry("Goods", -90, more=credit)]
    rounded = [entry("Kaveri", -8, share("S/2", "New Ref", -8), more=debit), entry("Round Off", -1, more=credit)]
    books = read_day_book(voucher("Sales", 1, *backwards), voucher("Sales", 2, *rounded))
    assert balances(books) == {("Kaveri", "S/1"): 9000, ("Kaveri", "S/2"): 800}
    assert books.warnings[0].startswith("Row 1: every amount is signed against")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (sale("S/2", "lots"), 'line 2, AMOUNT: "-lots" is not an amount'),
        (sale("S/2", 5, day=31), 'line 2, DATE: "20260431" is not a day'),
        (sale("S/2", 10**13), "too large"),
    ],
)
def test_one_bad_voucher_refuses_the_file_and_is_named(message, cause):
    assert cause in refusal(day_book(SALE, message))


SHARES = st.tuples(st.sampled_from("ABC"), st.sampled_from(["New Ref", "Agst Ref", "On Account"]), st.integers(-5, 5))
TYPES = st.sampled_from(["Sales", "Receipt", "Payment", "Journal", "Credit Note"])


@settings(max_examples=150)
@given(st.lists(st.tuples(TYPES, st.integers(2, 5), st.lists(SHARES, min_size=1, max_size=3)), max_size=8))
def test_whatever_the_vouchers_what_is_owed_is_the_ledgers_balance(drawn):
    vouchers = [
        voucher(kind, day, entry("Kaveri", sum(part[2] for part in parts), *(share(*part) for part in parts)))
        for kind, day, parts in drawn
    ]
    books = read_day_book(*(sale(name, 3) for name in "ABC"), *vouchers)
    assert net_owed(books).get("INR", 0) == 100 * (9 - sum(part[2] for _, _, parts in drawn for part in parts))
    assert all(left >= 0 for left in balances(books).values())
    assert all(
        each.amount > 0 and each.unapplied == sum(held.amount for held in each.advances) for each in books.receipts
    )
    ids = [record.external_id for record in (*books.invoices, *books.receipts)]
    assert len(set(ids)) == len(ids)


def test_a_type_that_sounds_like_a_note_and_yet_opens_a_bill_is_asked_about():
    book = day_book(sale("S/1", 100), sale("C/1", 40, kind="Challan Sale"))
    assert "--answer voucher:challansale=" in refusal(book)
    assert len(read(book, answers={"voucher:challansale": "sale"}).invoices) == 2
    assert len(read(book, answers={"voucher:challansale": "none"}).invoices) == 1
