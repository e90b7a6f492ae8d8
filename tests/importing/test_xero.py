from datetime import date

from tests.importing.samples import balances, owed, read, refusal

HEADER = (
    "ContactName,EmailAddress,InvoiceNumber,Reference,InvoiceDate,DueDate,Total,InvoiceAmountPaid,InvoiceAmountDue,"
    "Quantity,LineAmount,TaxAmount,Currency,Type,Sent,Status"
)


def line(number, total, due, *, part=None, kind="Sales invoice", status="Awaiting Payment", day="16/04/2026"):
    return f"Pellam,ap@pellam.example,{number},PO 9,{day},,{total},0,{due},1,{part or total},0,GBP,{kind},Sent,{status}"


def test_lines_repeat_the_balance_of_invoices_and_credit_notes_alike():
    books = read(
        HEADER,
        *[line("INV-1", "86.4192", "86.4192", part="43.2096")] * 2,
        *[line("CN-1", "-30.00", "-10.00", part="-15.00", kind="Sales credit note")] * 2,
    )
    assert (owed(books), books.warnings) == (({"GBP": "86.42"}, {"GBP": "10.00"}), [])
    assert books.invoices[0].email == "ap@pellam.example"


def test_two_like_overpayments_both_count_and_two_lines_of_a_prepayment_count_once():
    overpayment = line("", "-50.00", "-50.00", kind="Sales overpayment")
    prepayment = line("", "-8.00", "-8.00", part="-4.00", kind="Sales prepayment")
    assert owed(read(HEADER, overpayment, overpayment, prepayment, prepayment)) == ({}, {"GBP": "108.00"})


def test_only_approved_sales_are_owed_even_when_a_deleted_one_had_the_number():
    unapproved = (line(status, "5", "5", status=status) for status in ("Draft", "Awaiting Approval", "Voided"))
    books = read(
        HEADER,
        *unapproved,
        line("1", "9", "0", status="Deleted"),
        line("1", "7", "7"),
        line("B", "3", "3", kind="Bill"),
    )
    assert (owed(books)[0], balances(books)["Pellam", "1"]) == ({"GBP": "7.00"}, 700)


def test_the_order_of_day_and_month_comes_from_the_file_and_is_never_assumed():
    doubtful = line("1", "5", "5", day="6/08/2026")
    assert read(HEADER, doubtful, line("2", "5", "5", day="6/28/2026")).invoices[0].issue_date == date(2026, 6, 8)
    assert "--date-order" in refusal(HEADER, doubtful)


def test_lines_of_one_invoice_under_two_names_are_refused():
    first = line("1", "8", "8", part="4")
    assert "different customer" in refusal(HEADER, first, first.replace("Pellam", "Pellam LLP"))


def test_the_import_template_is_refused():
    header = "*ContactName,*InvoiceNumber,*InvoiceDate,*DueDate,Total,*Quantity,*UnitAmount,*AccountCode"
    assert "no balance" in refusal(header, "Pellam,1,16/04/2026,16/05/2026,5,1,5,200")
