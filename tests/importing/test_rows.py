from datetime import date

import pytest

from ledger.importing.errors import MAX_PROBLEMS, BadFile
from ledger.importing.words import word_file, word_key
from tests.importing.samples import HEADINGS, read, refusal

FIRST, SECOND = "1,Total Weld,2026-04-01,2026-05-01,700,INR,", "2,Total,2026-04-02,2026-05-02,250,INR,"


def test_the_best_of_several_fitting_headings_is_read():
    books = read(
        "#,customerID,PARTY'S NAME,PaperlessDate,Bill No.,InvoiceDate,due-date (dd/mm/yyyy),Amount,Grand Total,Disc %",
        "1,C9,Kaveri,2020-01-01,S/1,2026-04-01,2026-05-01,100,118,50",
    )
    assert books.columns == {
        "customerID": "customer_id",
        "PARTY'S NAME": "customer",
        "Bill No.": "number",
        "InvoiceDate": "issue_date",
        "due-date (dd/mm/yyyy)": "due_date",
        "Grand Total": "amount",
    }


def test_no_heading_is_listed_twice():
    headings = word_file("headings")
    words = [*(word for words in headings["fields"].values() for word in words), *headings["by_content"]]
    assert len(set(map(word_key, words))) == len(words)


@pytest.mark.parametrize(("cell", "settled"), [("2026-04-20", 70000), ("300", 30000), ("Yes", 70000), ("1", 70000)])
def test_a_column_headed_paid_is_read_by_what_it_holds(cell, settled):
    assert read("Invoice,Client,Date,Total,Paid", f"1,A,2026-04-01,700,{cell}").invoices[0].settled == settled


def test_a_missing_column_is_named():
    assert "Row 2 has no column for customer" in refusal("Report", "Invoice,Who,Date,Amount", "1,A,2026-04-01,5")


def test_a_heading_twice_over_different_values_is_refused():
    assert '"amount" appears twice' in refusal(f"{HEADINGS},amount", f"{FIRST},800")


@pytest.mark.parametrize(("heading", "report"), [("Unused Amount", "payments"), ("Debit", "statement")])
def test_another_kind_of_report_is_refused(heading, report):
    assert report in refusal(f"{HEADINGS},{heading}", f"{FIRST},5")


def test_titles_gaps_repeated_headings_totals_and_footers_are_passed_over():
    books = read(
        *("Anvaya Steel", '"Invoices, by date"', "", HEADINGS, "April,,,,,,", FIRST, "Total for April,,,,700,,"),
        *(",,,,,,", HEADINGS, SECOND, ",Subtotal,,,250,,", ",,,Total,950,,", "Printed on 30 September 2026"),
    )
    assert [(invoice.row, invoice.customer) for invoice in books.invoices] == [(6, "Total Weld"), (10, "Total")]
    assert books.warnings == []


@pytest.mark.parametrize(
    ("title", "as_of"),
    [("Unpaid invoices as of 30 June 2026", date(2026, 6, 30)), ("As on 05/06/2026", None), ("June 2026", None)],
)
def test_a_title_dates_a_list_if_it_gives_one_day(title, as_of):
    assert read(title, HEADINGS, FIRST).as_of == as_of


@pytest.mark.parametrize(("dated", "as_of"), [("25/04/2026", date(2026, 6, 5)), ("04/25/2026", date(2026, 5, 6))])
def test_the_rows_say_whether_a_titles_day_or_month_comes_first(dated, as_of):
    assert read("As on 05/06/2026 (all branches)", HEADINGS, f"1,A,{dated},,700,,").as_of == as_of


def test_a_customers_amount_with_no_number_or_date_is_asked_about_unless_it_is_a_subtotal():
    lines = HEADINGS, FIRST, SECOND, ",Meru Mills,,,400,,"
    assert "--answer undated-amount=" in refusal(*lines)
    assert "Give it both" in refusal(*lines, answers={"undated-amount": "document"})
    assert len(read(*lines, answers={"undated-amount": "ignore"}).invoices) == 2
    assert read(HEADINGS, FIRST, SECOND, ",Meru Mills,,,950,,").warnings == []


def test_a_total_that_differs_from_the_rows_gets_a_warning():
    (warning,) = read(HEADINGS, FIRST, SECOND, "Total,,,,1000,,").warnings
    assert warning.startswith('Row 4, column "amount": "1000"')
    assert "add up to 950, which differs by 50" in warning


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (",A,2026-04-01,,700,,", 'Row 3, column "invoice_number" is blank'),
        ("2,,2026-04-01,,5,,", 'Row 3 has nothing under "customer"'),
        ("2,A,,,5,,", 'Row 3, column "issue_date" is blank'),
        ("2,A,2026-04-01,,,,", 'Row 3, column "amount" is blank'),
        ("2,A,2026-04-01,,N/A,,", '"N/A" gives no value'),
        ("2,A", 'Row 3, column "issue_date" is blank'),
        (",A,someday,,700,,", '"someday" is not a date'),
        ("2,A,2026-04-01,,5,Gold,", '"Gold" is not a currency'),
        ("2,A,2026-04-01,,1,234.50,INR,", "Row 3 has more cells than there are headings"),
        ("3.14159E+18,A,2026-04-01,,5,,", "rounded by Excel"),
        (f"2,{'A' * 201},2026-04-01,,5,,", "longer than 200 characters"),
        (f"{'2' * 101},A,2026-04-01,,5,,", "longer than 100 characters"),
    ],
)
def test_one_bad_row_refuses_the_file_and_is_named(row, problem):
    assert problem in refusal(HEADINGS, FIRST, row)


def test_many_problems_are_listed_in_order_up_to_a_limit_and_the_rest_counted():
    with pytest.raises(BadFile) as caught:
        read(HEADINGS, *(f"{number},A,2026-04-01,,lots,," for number in range(MAX_PROBLEMS + 7)))
    assert caught.value.problems[0].startswith('Row 2, column "amount": "lots" is not an amount')
    assert caught.value.problems[MAX_PROBLEMS:] == ["And 7 more."]


def test_control_characters_never_get_through():
    (invoice,) = read(HEADINGS, '"=""007""","\u202eKaveri\x00\x1b\n Castings\u200b",2026-04-01,,5,,').invoices
    assert (invoice.number, invoice.customer) == ("007", "Kaveri Castings")


def test_contacts_are_read_and_a_bad_one_does_not_stop_the_invoice():
    books = read(f"{HEADINGS},E-mail,Mobile", f"{FIRST},Asha <ap@weld.example>,'+91 98765 43210", f"{SECOND},ask,-")
    assert [(invoice.email, invoice.phone) for invoice in books.invoices] == [
        ("ap@weld.example", "+91 98765 43210"),
        ("", ""),
    ]
    assert books.warnings == ['Row 3: "E-mail" is not valid, and was left out.']


def test_a_due_date_may_come_before_the_issue_date():
    assert read(HEADINGS, "1,A,2026-04-01,2026-03-20,5,,").invoices[0].due_date == date(2026, 3, 20)


@pytest.mark.parametrize(
    "entry", ["On account,,,-200", ",Advance,,-200", ",,,-200", "Opening balance,,,40", "Balance b/f,,,40"]
)
@pytest.mark.parametrize("place", [2, 3, 4, 6])
def test_an_undated_amount_under_a_customers_heading_is_asked_about_and_heads_nothing(entry, place):
    lines = ["Date,Bill No,Due Date,Pending Amount", "Kaveri,,,", "15/04/2026,S/1,15/05/2026,500"]
    lines += ["20/04/2026,S/2,20/05/2026,300", "Meru,,,", "21/04/2026,S/3,21/05/2026,100"]
    lines.insert(place, entry)
    assert "--answer undated-amount=" in refusal(*lines)
    books = read(*lines, answers={"undated-amount": "ignore"})
    assert [invoice.customer for invoice in books.invoices] == ["Kaveri", "Kaveri", "Meru"]


@pytest.mark.parametrize("between", ["Brought Forward,,,500,", "Ph: 98200 11223,,,,", ",,,500,INR"])
def test_a_carry_a_phone_number_or_a_currency_heads_no_group(between):
    lines = [
        "Date,Bill No,Due Date,Pending Amount,Currency",
        "Kaveri,,,,",
        "15/04/2026,S/1,15/05/2026,500,INR",
        between,
    ]
    books = read(*lines, "20/04/2026,S/2,20/05/2026,300,INR")
    assert [invoice.customer for invoice in books.invoices] == ["Kaveri", "Kaveri"]


def test_a_pages_title_inside_a_group_is_not_its_customer():
    headings = "Date,Bill No,Pending Amount"
    page_break = ["Carried Over,,500", "Page 1 of 2,,", "Our Firm,,", headings, "Brought Forward,,500"]
    books = read(headings, "Kaveri,,", "15/04/2026,S/1,500", *page_break, "20/04/2026,S/2,300")
    assert [invoice.customer for invoice in books.invoices] == ["Kaveri", "Kaveri"]


def test_an_undated_payment_that_equals_a_customers_bills_is_not_taken_for_their_total():
    lines = ["Kaveri,S/1,15/04/2026,500", "Kaveri Total,,,500", "Kaveri,,,-500", "Meru,S/2,20/04/2026,300"]
    assert "--answer undated-amount=" in refusal("Customer,Bill No,Date,Pending", *lines, "Meru Total,,,300")


def test_a_total_in_the_currency_column_ends_its_group_and_a_name_may_look_like_a_phone():
    lines = ["Date,Bill No,Currency,Pending Amount", "Kaveri,,,", "15/04/2026,S/1,INR,500", ",,Total for Kaveri,500"]
    books = read(*lines, "Mobile 24x7,,,", "20/04/2026,S/2,INR,300", ",,Total for Mobile 24x7,300")
    assert [invoice.customer for invoice in books.invoices] == ["Kaveri", "Mobile 24x7"]
