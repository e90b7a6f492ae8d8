from datetime import date

import pytest

from ledger.importing import limits
from ledger.importing.files import read_books
from ledger.importing.records import Coverage
from tests.importing.samples import balances, owed, read, refusal


def bill(name, closing, due="31-May-26", overdue=""):
    return (
        f"<BILLFIXED><BILLDATE>1-May-26</BILLDATE>\r\n<BILLREF>{name}</BILLREF><BILLPARTY>Pipes &amp; Co</BILLPARTY>"
        f"</BILLFIXED>\r\n<BILLCL>{closing}</BILLCL><BILLDUE>{due}</BILLDUE><BILLOVERDUE>{overdue}</BILLOVERDUE>\r\n"
    )


def envelope(*parts):
    return f"<ENVELOPE>\r\n{''.join(parts)}</ENVELOPE>"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8", "cp1252"])
def test_bills_are_read_from_sibling_tags_in_any_encoding_despite_illegal_characters(encoding):
    text = envelope(bill("&#4; 007", " -1200.500", overdue="10"), "<UDF:X>é\x05</UDF:X>", bill("8", "-5", "1-Jul-26"))
    books = read_books(text.encode(encoding), "bills.xml", currency="INR")
    assert balances(books) == {("Pipes & Co", "007"): 120050, ("Pipes & Co", "8"): 500}
    assert (books.as_of, books.coverage, books.shows_credits) == (date(2026, 6, 10), Coverage.OPEN_ITEMS, False)
    assert [(invoice.row, invoice.amount_known) for invoice in books.invoices] == [(2, False), (5, False)]


def test_a_foreign_bill_is_owed_in_its_own_currency():
    books = read(envelope(bill("1", "-$100.00 @ ? 83.00/$ = -? 8300.00"), bill("2", "-? 50")))
    assert owed(books)[0] == {"INR": "50.00", "USD": "100.00"}


def test_bills_with_no_credit_period_are_noticed():
    books = read(envelope(*(bill(number, "-5", due="1-May-26") for number in range(6))))
    assert books.due_dates_are_bill_dates
    assert {invoice.due_date for invoice in books.invoices} == {None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (envelope("<BODY><LINEERROR>Could not find it</LINEERROR></BODY>"), "company is open"),
        ("<RESPONSE>Unknown Request</RESPONSE>", "error from Tally"),
        (envelope(), "no bills or vouchers"),
        (envelope(bill("1", "500")), "Bills Payable"),
        (envelope(bill("1", "-5"), bill("2", "")), 'Row 5, column "BILLCL" is blank'),
        (envelope(bill("1", "lots")), '"lots" is not an amount'),
        (envelope(bill("1", "-5"))[:-20], "cut short at line 4"),
        ('<!DOCTYPE x [<!ENTITY a "b">]><ENVELOPE>&a;</ENVELOPE>', "DOCTYPE"),
        (envelope("<A>" * limits.MAX_XML_DEPTH), "50 deep"),
        ("<html><body>Sign in</body></html>", "HTML"),
    ],
)
def test_xml_that_is_not_a_sound_report_is_refused(text, cause):
    assert cause in refusal(text)


def test_too_many_elements_are_refused_before_any_is_parsed():
    assert "XML elements" in refusal("<ENVELOPE>" + "<A/>" * limits.MAX_XML_ELEMENTS)
