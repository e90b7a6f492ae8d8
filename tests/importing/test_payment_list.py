from datetime import date

import pytest

from ledger.importing.errors import BadFile
from ledger.importing.files import read_file
from ledger.importing.options import Options
from ledger.importing.records import AllocationRecord, Coverage, Orders
from ledger.importing.summary import summarise
from tests.importing.samples import saved, workbook

HEADINGS = "Receipt No,Customer Name,Date,Amount,Invoice No,Status"
DAY = date(2026, 11, 10)


def read(*lines):
    return read_file("\n".join(lines).encode(), "list.csv", Options("INR", answers={"list": "sales"}))


def refusal(*lines):
    with pytest.raises(BadFile) as caught:
        read(*lines)
    return str(caught.value)


def ids(*lines):
    return [receipt.external_id for receipt in read(*lines).receipts]


@pytest.mark.parametrize(
    "text",
    [
        "Receipt No,Customer Name,Date,Amount,Invoice No,Mode\nR/1,Kaveri,2026-11-10,5000,1,NEFT",
        "Date,Type,Ref No,Customer,Amount,Status\n2026-11-10,Payment,UTR1,Kaveri,5000,Posted",
        "Date,Type,Customer,Amount\n2026-11-10,Payment,Kaveri,5000",
        "Date,Particulars,Vch Type,Vch No.,Amount\n10-Nov-26,Kaveri,Receipt,7,5000\n,Total,,,5000",
        "Date,Party,Amount Received (INR)\n2026-11-10,Kaveri,5000\nTotal,,5000",
        "Receipt No,Date,Party,Amount,Mobile,TDS\n7,2026-11-10,Kaveri,5000,9876543210,0.00",
        "Date,Customer,Amount,Payment Mode,Remarks\n2026-11-10,Kaveri,5000,Cash,By hand",
        "Receipt No,Date,Party,Amount,Remarks\n7,2026-11-10,Kaveri,5000,By hand",
        "Date,Customer,Amount,Type,UTR\n2026-11-10,Kaveri,5000,NEFT,N123",
        "Date,Invoice No,Customer,Amount,UTR\n2026-11-10,S/1,Kaveri,5000,N123",
        "Payment Date,Customer,Invoice No,Invoice Date,Amount\n2026-11-10,Kaveri,S/1,2026-10-01,5000",
        "Anvaya Steel\nReceipts for November\nInvoice No,Party,Date,Amount\nS/1,Kaveri,2026-11-10,5000",
    ],
)
def test_a_list_of_payments_is_recognised(text):
    books = read(text)
    assert (books.layout, books.package, books.coverage) == ("payment_list", "", Coverage.MOVEMENTS)
    assert [(each.customer, each.date, each.amount) for each in books.receipts] == [("Kaveri", DAY, 500000)]
    assert (summarise(books)["invoices"], books.credits, books.warnings) == (0, [], [])


@pytest.mark.parametrize(
    "text",
    [
        "Receipt No,Invoice No,Customer,Date,Amount,Due Date\nR1,1,Kaveri,2026-11-10,50,2026-12-10",
        "Customer,Invoice No,Date,Amount,Balance,Payment Mode\nKaveri,1,2026-11-10,50,20,Cash",
        "Customer,Invoice No,Date,Amount,Amount Received,UTR\nKaveri,1,2026-11-10,50,20,N1",
        "Customer,Invoice No,Date,Amount,Payment Date,Receipt No\nKaveri,1,2026-11-10,50,2026-11-20,R1",
        "Customer,Invoice No,Date,Amount,Status,UTR\nKaveri,1,2026-11-10,50,Unpaid,",
        "Customer,Invoice No,Date,Amount,Status,Payment Mode\nKaveri,1,2026-11-10,50,Pending,Cash",
        "Date,Invoice No,Customer,Amount,Payment Mode\n2026-11-10,1,Kaveri,50,Cash",
        "Date,Vch No,Customer,Amount,Mode\n2026-11-10,1,Kaveri,50,Credit",
        "Date,Type,Ref No,Customer,Amount\n2026-11-10,Invoice,1,Kaveri,50\n2026-11-11,Payment,2,Kaveri,50",
        "Payments pending\nCustomer,Invoice No,Date,Amount\nKaveri,1,2026-11-10,50",
        "Meera Collections\nCustomer,Invoice No,Date,Amount\nKaveri,1,2026-11-10,50",
    ],
)
def test_a_list_of_invoices_is_not_taken_for_payments(text):
    assert read(text).layout == "invoice_list"


def test_orders_with_a_payment_mode_are_still_orders():
    assert isinstance(read("PO No,Vendor,Date,Amount,Payment Mode", "1,Lohit,2026-11-10,50,NEFT"), Orders)


@pytest.mark.parametrize(
    "text",
    [
        "Payment No,Vendor,Date,Amount,Bill No\nP1,Lohit,2026-11-10,50,7",
        "Date,Supplier Name,Amount,UTR\n2026-11-10,Lohit,50,N1",
        "Payments Made\nPayment No,Name,Date,Amount\nP1,Lohit,2026-11-10,50",
        "Date,Particulars,Vch Type,Vch No.,Amount\n10-Nov-26,Lohit,Payment,7,50",
        "Date,Party,Amount,UTR\n2026-11-10,Lohit,50,N1",
    ],
)
def test_money_that_may_have_been_paid_out_is_refused(text):
    assert "payable" in refusal(text)


@pytest.mark.parametrize("kind", ["Payment", "Refund"])
def test_another_type_among_receipts_is_refused(kind):
    rows = ("7,2026-11-10,Kaveri,Receipt,50", f"8,2026-11-10,Lohit,{kind},50")
    assert f'Row 3, column "Type": "{kind}"' in refusal("Receipt No,Date,Party,Type,Amount", *rows)


def test_rows_of_one_number_customer_and_date_are_one_receipt():
    first, second = read(
        "Receipt No,Customer,Payment Date,Amount,Invoice No,Invoice Date,UTR",
        "R1,Kaveri,2026-11-10,50,S/1,2026-10-01,N1",
        "R1,Ojasvi,2026-11-10,70,,,",
        "R1,KAVERI,2026-11-10,50,S/2,2026-11-12,N1",
        "R1,Kaveri,2026-11-10,5,Advance,,N1",
    ).receipts
    assert (first.number, first.reference, first.amount, first.unapplied) == ("R1", "N1", 10500, 500)
    assert first.allocations == (
        AllocationRecord("S/1", date(2026, 10, 1), DAY, 5000),
        AllocationRecord("S/2", date(2026, 11, 12), date(2026, 11, 12), 5000),
    )
    assert (second.customer, second.allocations) == ("Ojasvi", ())


@pytest.mark.parametrize("cell", ['"S/1, S/2"', "1;2", "S/1 & S/2", "S/1 and S/2"])
def test_several_invoices_in_one_cell_get_no_allocations(cell):
    books = read(HEADINGS, f"R1,Kaveri,2026-11-10,50,{cell},")
    assert books.receipts[0].unapplied == 5000
    assert "several invoices" in books.warnings[0]


@pytest.mark.parametrize("heading", ["Receipt No", "UTR"])
def test_an_id_survives_a_correction_and_differs_by_year_and_customer(heading):
    headings = f"{heading},Customer,Date,Amount"
    (before,) = ids(headings, "R:1,Kaveri,2026-12-30,50")
    after = ids(headings, "R:1,Kaveri,2027-04-02,50", "R:1,Ojasvi,2026-12-30,50", "r:1,KAVERI,2027-01-02,55")
    assert after[2] == before
    assert len(set(after)) == 3
    assert ":" not in before


def test_a_number_used_again_within_the_year_leaves_the_first_id_alone():
    first, second = "R1,Kaveri,2026-11-10,50,,", "R1,Kaveri,2026-11-20,50,,"
    later, earlier = ids(HEADINGS, second, first)
    assert [earlier] == ids(HEADINGS, first)
    assert later not in ("", earlier)


def test_rows_with_no_number_and_no_unique_reference_have_no_id():
    rows = [f"2026-11-{day},Kaveri,50,{ref}" for day, ref in ((10, "Cash"), (10, "Cash"), (11, "PO 7"), (12, "PO 7"))]
    assert ids("Payment Date,Customer,Amount,Reference", *rows) == [""] * 4


@pytest.mark.parametrize("status", ["Void", "CANCELLED", "Failed", "Cheque bounced"])
def test_a_payment_that_does_not_stand_is_withdrawn(status):
    books = read(
        HEADINGS, f"R1,Kaveri,2026-11-10,50,1,{status}", "R2,Kaveri,2026-11-11,60,1,Cleared", f"R3,,,,,{status}"
    )
    assert [receipt.number for receipt in books.receipts] == ["R2"]
    assert books.voided_ids == ids(HEADINGS, "R1,Kaveri,2026-11-10,50,1,")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("R2,Kaveri,2026-11-10,-50,1,", 'Row 3, column "Amount": "-50" is negative'),
        ("R2,Kaveri,2026-11-10,50,1,Pending", '"Pending" mean? It is in row 3'),
        ("R2,Kaveri,2026-11-10,50,1,Not cancelled", '"Not cancelled" mean?'),
        (",Kaveri,,50,1,", 'Row 3, column "Date" is blank'),
        ("R1,Kaveri,2026-11-10,50,1,", "Row 3 repeats row 2"),
    ],
)
def test_a_doubtful_row_is_refused_by_name(row, cause):
    assert cause in refusal(HEADINGS, "R1,Kaveri,2026-11-10,50,1,", row)


@pytest.mark.parametrize(
    ("heading", "cell", "cause"),
    [("TDS", "5", '"TDS"'), ("Debit", "20", '"Debit"'), ("Remarks", "Chq bounced", "Row 2 speaks")],
)
def test_an_unread_column_that_changes_the_money_is_refused(heading, cell, cause):
    assert cause in refusal(f"{HEADINGS},{heading}", f"R1,Kaveri,2026-11-10,50,1,,{cell}")


def test_a_workbook_with_both_lists_gives_its_invoices():
    book = workbook(
        Receipts=[HEADINGS.split(","), ["R1", "Kaveri", DAY, 50, "S/1"]],
        Bills=[["Invoice No", "Customer", "Date", "Balance"], ["S/1", "Kaveri", DAY, 50]],
    )
    books = read_file(saved(book), "books.xlsx", Options("INR"))
    assert (len(books.invoices), books.receipts) == (1, [])
    assert '"Receipts" was not read' in books.warnings[0]
