from datetime import date

import pytest

from ledger.importing.records import AllocationRecord, CreditKind
from ledger.importing.summary import summarise
from tests.importing.samples import balances, owed, read, refusal

INVOICES = (
    "Balance,Invoice Date,Invoice ID,Invoice Number,Invoice Status,Customer Name,Due Date,Expected Payment Date,"
    "Currency Code,SubTotal,Total,Item Total,Last Payment Date,CGST,GST Treatment,CF.Amount,Billing Phone"
)
PAYMENTS = (
    "Payment Number,CustomerPayment ID,Amount,Unused Amount,Bank Charges,Reference Number,Customer Name,Date,"
    "InvoicePayment ID,Amount Applied to Invoice,Invoice Payment Applied Date,Withholding Tax Amount,Invoice Number,"
    "Invoice Date"
)
ID = "314159200000008000"


def line(number, status="PartiallyPaid", identity=None):
    identity = identity or f"{ID}{number}"
    return f"68.00,2026-04-01,{identity},INV-{number},{status},Kaveri,2026-05-01,2026-06-09,INR,100,118,50,2026-04-20,9,business_gst,7,'+91-9876543210"  # noqa: E501


def payment(amount, unused, row_id="", applied="", withheld="", invoice="", number=1, identity=f"{ID}1"):
    dates = ("2026-04-25", "2026-04-01") if invoice else ("", "")
    cells = (row_id, applied, dates[0], withheld, invoice, dates[1])
    return f"{number},{identity},{amount},{unused},5.000,004410,Kaveri,2026-04-20,{','.join(cells)}"


def test_an_invoices_balance_is_taken_once_and_drafts_and_voids_are_not_owed():
    books = read(INVOICES, line(1), line(1), line(2, "Draft"), line(2, "Draft"), line(3, "Void"))
    invoice = books.invoices[0]
    assert (owed(books), books.warnings, books.shows_credits) == (({"INR": "68.00"}, {}), [], False)
    assert (invoice.external_id, invoice.amount, invoice.phone) == (f"{ID}1", 11800, "+91-9876543210")
    assert (invoice.due_date, invoice.paid_date, invoice.last_paid_date) == (date(2026, 5, 1), None, date(2026, 4, 20))


@pytest.mark.parametrize("rounded", ["3.14159E+18", "3141592000000080000"])
def test_invoice_ids_that_excel_has_rounded_are_dropped(rounded):
    books = read(INVOICES, line(1, identity=rounded), line(2, identity=rounded))
    assert (len(balances(books)), {invoice.external_id for invoice in books.invoices}) == (2, {""})
    assert "rounded by Excel" in books.warnings[0]


def test_credit_notes_come_in_an_export_of_their_own():
    headings = "Credit Note Date,Credit Note Number,Credit Note Status,Customer Name,Total,Balance"
    books = read(headings, *["2026-04-01,CN-1,Open,Kaveri,50.00,20.00"] * 2, "2026-04-01,CN-2,Void,Kaveri,5.00,5.00")
    assert owed(books) == ({}, {"INR": "20.00"})


def test_a_payments_amount_is_taken_once_and_each_row_is_an_allocation():
    first = payment("400.000", "100.000", "a", "200.000", invoice="INV-1")
    (receipt,) = read(PAYMENTS, first, first, payment("400.000", "100.000", "b", "100.000", invoice="007")).receipts
    assert (receipt.external_id, receipt.amount, receipt.unapplied, receipt.reference) == (
        f"{ID}1",
        40000,
        10000,
        "004410",
    )
    assert receipt.allocations == (
        AllocationRecord("INV-1", date(2026, 4, 1), date(2026, 4, 25), 20000, "a"),
        AllocationRecord("007", date(2026, 4, 1), date(2026, 4, 25), 10000, "b"),
    )


@pytest.mark.parametrize("applied", ["90.00", "100.00"])
def test_tax_withheld_settles_the_invoice_and_is_not_money_received(applied):
    books = read(PAYMENTS, payment("90.00", "0", "a", applied, "10.00", "INV-1"))
    assert [(each.kind, each.allocations[0].amount) for each in books.receipts] == [
        (CreditKind.RECEIPT, 9000),
        (CreditKind.WITHHELD, 1000),
    ]
    assert summarise(books)["received_by_currency"] == {"INR": "90.00"}


def test_only_what_zoho_calls_unused_is_a_credit():
    books = read(PAYMENTS, payment("400.00", "150.00"))
    assert owed(books) == ({}, {"INR": "150.00"})
    assert "refunded" in books.warnings[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([payment("5", "0", "a", "9", invoice="INV-1")], "is less than what was applied"),
        ([payment("5", "5", identity="3.14159E+18")], "rounded by Excel"),
        ([payment("5", "5"), payment("5", "5", number=2)], "different payments"),
    ],
)
def test_payments_that_cannot_be_told_apart_or_do_not_add_up_are_refused(rows, cause):
    assert cause in refusal(PAYMENTS, *rows)
