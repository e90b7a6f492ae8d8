from datetime import date

import pytest

from ledger.importing.files import read_books
from ledger.importing.records import Coverage
from ledger.importing.summary import net_owed
from tests.importing.samples import balances, owed, read, refusal, saved, workbook

TITLES = (
    "Anvaya Steel",
    "Pune",
    "Sundry Debtors",
    "Group Outstandings",
    "1-Apr-26 to 14-Nov-26",
    "Details of:,,Pending Bills",
)
HEADER = ("Date,Ref. No.,Party's Name,Opening,Pending,Due on,Overdue", ",,,Amount,Amount,,by days")
FIRST, SECOND = "2-Jun-26,S/1,,1000 Dr,600 Dr,2-Jul-26,135", "3-Jun-26,S/2,,500 Dr,500 Dr,3-Jul-26,134"


def test_a_workbook_has_its_credits_only_in_the_number_format():
    rows = [
        *(line.split(",") for line in (*TITLES, *HEADER)),
        [date(2026, 6, 2), "S/1", "Bhoomija  Hardware | Indore", 1000, 600, date(2026, 7, 2), "135"],
        [date(2026, 6, 9), "ADV-7", "Total Weld", 250, 250, date(2026, 6, 9)],
        [None, None, None, 750, 350],
    ]
    book = workbook(Debtors=rows)
    for row, side in ((9, "Dr"), (10, "Cr"), (11, "Dr")):
        for column in "DE":
            book["Debtors"][f"{column}{row}"].number_format = f'""0.00" {side}"'
    books = read_books(saved(book), "bills.xlsx", currency="INR")
    assert balances(books) == {("Bhoomija Hardware | Indore", "S/1"): 60000}
    assert books.stated_totals == net_owed(books) == {"INR": 35000}
    assert (books.company, books.group, books.coverage) == ("Anvaya Steel", "Sundry Debtors", Coverage.OPEN_ITEMS)
    assert (books.period_start, books.as_of, books.warnings) == (date(2026, 4, 1), date(2026, 11, 14), [])


def test_post_dated_cheques_do_not_lower_what_is_pending():
    books = read(
        "Date,Ref. No.,Party's Name,Pending Amount,Post-Dated Amount,Final Balance,Due on,Overdue by days",
        '18-01-2026,S/1,Kaveri,"1,41,600.00 Dr","41,600.00 Cr","1,00,000.00 Dr",02-02-2026,10',
    )
    assert owed(books) == ({"INR": "141600.00"}, {})
    assert (books.invoices[0].amount_known, books.as_of) == (False, date(2026, 2, 12))


@pytest.mark.parametrize("heading", ["{}", ",{}", ",,{}"])
@pytest.mark.parametrize("other", ["Total", "Sharma Sales Corp", "Euro 2000"])
def test_bills_take_the_party_that_heads_their_group(heading, other):
    books = read(
        *(*TITLES, *HEADER, heading.format("Kaveri"), FIRST, ",,,1000 Dr,600 Dr"),
        *(heading.format(other), SECOND, ",On Account,,100 Cr,100 Cr", ",,,400 Dr,400 Dr", ",,,1400 Dr,1000 Dr"),
    )
    assert balances(books) == {("Kaveri", "S/1"): 60000, (other, "S/2"): 50000}
    assert [(each.customer, each.date, each.unapplied) for each in books.credits] == [(other, books.as_of, 10000)]
    assert (books.stated_totals, books.warnings) == ({"INR": 100000}, [])


@pytest.mark.parametrize(
    "detail",
    [
        ",9-Jun-26,Receipt,12,400 Cr",
        "9-Jun-26,Receipt,12,400 Cr",
        "9-Jun-26,Receipt,12,400 Cr,400 Cr",
        "9-Jun-26,Bank Receipt,12,,400 Cr",
        ",,Receipt 12,,400 Cr",
        ",,Receipt No. 12",
        ",9-Jun-26,GST Local,12,400 Dr",
    ],
)
def test_the_vouchers_under_a_bill_are_neither_bills_nor_parties(detail):
    books = read(*HEADER, ",,Kaveri", FIRST, detail, SECOND, detail, ",,,1500 Dr,1100 Dr")
    assert balances(books) == {("Kaveri", "S/1"): 60000, ("Kaveri", "S/2"): 50000}
    assert (books.credits, books.warnings) == ([], [])


def test_a_new_page_does_not_end_a_group():
    books = read(*TITLES, *HEADER, "Kaveri", FIRST, "continued ...", *TITLES, *HEADER, SECOND)
    assert balances(books) == {("Kaveri", "S/1"): 60000, ("Kaveri", "S/2"): 50000}


@pytest.mark.parametrize("titles", [["Ledger: Kaveri"], ["Kaveri", "Ledger Outstandings"]])
def test_one_ledgers_report_has_its_party_in_the_title(titles):
    books = read("Anvaya Steel", *titles, "Date,Ref. No.,Pending Amount,Due on", "2-Jun-26,S/1,600 Dr,2-Jul-26")
    assert (balances(books), books.group) == ({("Kaveri", "S/1"): 60000}, "Kaveri")


def test_the_pending_amount_alone_tells_a_debt_from_a_credit():
    books = read(*HEADER, "2-Jun-26,S/1,A,100 Dr,20 Cr,2-Jul-26", "3-Jun-26,CHQ 7,A,100 Cr,300 Dr,3-Jun-26")
    assert (balances(books), owed(books)[1]) == ({("A", "CHQ 7"): 30000}, {"INR": "20.00"})


def test_a_total_that_differs_is_kept_for_comparison():
    books = read(*HEADER, "Kaveri", FIRST, SECOND, ",,Grand Total,,1700 Dr")
    assert (books.stated_totals, net_owed(books)) == ({"INR": 170000}, {"INR": 110000})


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Bills Payable", *HEADER, "Kaveri", FIRST], "list of payables"),
        ([*HEADER, FIRST], 'Row 3, column "Party\'s Name" is blank'),
        ([*HEADER, "A", FIRST, "3-Jun-26,S/2,,500 Dr,lots"], '"lots" is not an amount'),
        ([*HEADER, "A", FIRST, ",S/2,,500 Dr,500 Dr"], 'Row 5, column "Date" is blank'),
        ([*HEADER, "02-06-2026,S/1,A,5 Dr,5 Dr,02-07-2026"], "--date-order"),
    ],
)
def test_a_report_that_would_mislead_is_refused(lines, cause):
    assert cause in refusal(*lines)
