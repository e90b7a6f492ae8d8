from datetime import date

from tests.importing.samples import balances, owed, read, refusal

HEADER = (
    "Posting Date,Party Type,Party,Customer Name,Customer Contact,Voucher Type,Voucher No,Due Date,Payment Term,"
    "Invoice Grand Total,Invoiced Amount,Paid Amount,Credit Note,Outstanding Amount,Age (Days),0-30,Currency"
)


def row(number, due, figures, *, kind="Sales Invoice", name="Kaveri", age=""):
    return f"2026-04-01,Customer,CUST-001,{name},Asha,{kind},{number},{due},,{figures},{age},0,INR"


def test_instalment_rows_are_added_up_even_when_they_are_alike():
    terms = [row("S1", due, "400,100,0,0,100") for due in ("2026-05-01", "2026-05-01", "2026-06-01")]
    books = read(HEADER, *terms)
    (invoice,) = books.invoices
    assert (invoice.amount, invoice.settled, books.warnings) == (40000, 10000, [])
    assert [part.amount for part in invoice.instalments] == [30000, 10000]


def test_the_outstanding_amount_decides_whatever_the_other_columns_and_the_buckets_say():
    books = read(
        HEADER,
        row("S1", "2026-12-01", ",100,-30,0,70"),
        row("J1", "", ",0,-25,0,25", kind="Payment Entry"),
        row("R1", "", ",0,40,0,-40"),
        row("P1", "", ",0,15,0,-15", kind="Payment Entry", name=""),
        "Total,,,,,,,,,,100,0,0,40",
    )
    assert balances(books) == {("Kaveri", "S1"): 7000, ("Kaveri", "J1"): 2500}
    assert ({credit.customer for credit in books.credits}, owed(books)[1]) == ({"Kaveri"}, {"INR": "55.00"})
    assert (books.invoices[0].customer_id, books.stated_totals) == ("CUST-001", {"INR": 4000})


def test_the_date_comes_from_the_filters_or_else_from_the_ages():
    rows = [row("S1", "2026-05-01", ",5,0,0,5", age=10), row("S2", "2026-05-21", ",5,0,0,5", age=-10)]
    assert read(HEADER, *rows).as_of == date(2026, 5, 11)
    books = read("Company,Anvaya", "Posting Date,30-09-2026", "", HEADER, *rows)
    assert (books.company, books.as_of) == ("Anvaya", date(2026, 9, 30))


def test_accounts_payable_is_refused():
    assert "list of payables" in refusal(f"{HEADER},Payable Account", row("S1", "", ",5,0,0,5"))
