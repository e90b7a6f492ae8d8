from datetime import date

import pytest

from ledger.importing.files import read_books
from ledger.importing.records import Coverage, CreditKind
from ledger.importing.summary import summarise
from tests.importing.samples import balances, owed, read, refusal, saved, workbook

AGEING_ROWS = (
    "1 - 30 days past due",
    ',8/21/2026,Invoice,1101,Total Gasket:Dock 4,9/20/2026,"1,600.50","1,000.50"',
    ",8/22/2026,Journal Entry,,Marlowe,8/22/2026,40.00,40.00",
    ",8/22/2026,Invoice,1102,Marlowe,8/22/2026,0.00,0.00",
    ",8/23/2026,Payment,,Marlowe,8/23/2026,-70.00,-30.00",
    'Total for 1 - 30 days past due,,,,,,"$1,570.50","$1,010.50"',
    'TOTAL,,,,,,"$1,570.50","$1,010.50"',
)


def test_the_invoice_list_stands_at_the_day_it_was_printed():
    books = read(
        *("Foxglade,,,", "Invoice List by Date,,,", '"January 1-31, 2026",,,', ""),
        "Date,Transaction type,Num,Name,Memo,Due date,Amount,Open balance",
        '1/19/2026,Invoice,1041,Marlowe,,2/18/2026,"1,234.56",234.56',
        "1/20/2026,Invoice,1042,Marlowe,Voided - entered twice,2/19/2026,0.00,0.00",
        "1/21/2026,Invoice,,Marlowe,Opening balance,1/21/2026,10.00,10.00",
        *('TOTAL,,,,,,"$1,244.56",$244.56', "", "", "", '" Monday, March 2, 2026 04:12 PM GMT-04:00",,,'),
        currency="CAD",
    )
    assert (summarise(books)["invoices"], owed(books), books.stated_totals) == (
        2,
        ({"CAD": "244.56"}, {}),
        {"CAD": 24456},
    )
    assert (books.company, books.as_of, books.coverage) == ("Foxglade", date(2026, 3, 2), Coverage.LIST)
    assert not books.shows_credits


@pytest.mark.parametrize(
    "customer", ["Customer full name", "Customer", "Client", "Member", "Donor full name", "Tenant"]
)
def test_the_ageing_detail_is_read_whatever_a_customer_is_called(customer):
    header = f",Date,Transaction Type,Num,{customer},Due Date,Amount,Open Balance"
    books = read("A/R Aging Detail", "Foxglade", '"As of September 30, 2026"', header, *AGEING_ROWS, currency="USD")
    assert balances(books).items() >= {
        (("Total Gasket:Dock 4", "1101"), 100050),
        (("Marlowe", "Journal Entry 2026-08-22"), 4000),
    }
    assert summarise(books)["invoices"] == 2
    assert [(credit.kind, credit.unapplied) for credit in books.credits] == [(CreditKind.RECEIPT, 3000)]
    assert (books.company, books.as_of, books.stated_totals) == ("Foxglade", date(2026, 9, 30), {"USD": 101050})
    assert books.coverage is Coverage.OPEN_ITEMS


def test_a_british_workbook_with_formulas_for_figures_is_read():
    rows = [
        ["A/R Ageing Detail"],
        [None, "Date", "Transaction Type", "No.", "Customer", "Due Date", "Amount", "Open Balance"],
        [None, "21/08/2026", "Invoice", "1", "Pellam", "20/09/2026", "=120.50", "=100.50"],
        [None, "22/08/2026", "Credit Note", "2", "Pellam", None, -20, -20],
        ["TOTAL", None, None, None, None, None, "=(G3)+(G4)", "=(H3)+(H4)"],
    ]
    books = read_books(saved(workbook(A=rows)), "ageing.xlsx", currency="GBP")
    assert (owed(books), books.warnings) == (({"GBP": "100.50"}, {"GBP": "20.00"}), [])


def test_the_ageing_of_payables_is_refused():
    header = ",Date,Transaction type,Num,Name,Due date,Amount,Open balance"
    assert "payables" in refusal("A/P Aging Detail", header, *AGEING_ROWS)
