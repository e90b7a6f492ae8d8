"""Builds the files that the reader's tests read."""

import io
import zipfile
from datetime import date

import openpyxl
import pytest

from ledger.importing.errors import BadFile
from ledger.importing.files import read_books
from ledger.importing.summary import settled_invoices, summarise

HEADINGS = "invoice_number,customer,issue_date,due_date,amount,currency,paid_date"
ROWS = [
    HEADINGS.split(","),
    ["007", "Café Brindlé", date(2026, 4, 1), date(2026, 5, 1), 8000.5, "INR", date(2026, 5, 19)],
    ["S/2", "Total Weld", date(2026, 4, 15), date(2026, 5, 15), 1234567.25, "INR", None],
]


def read(*lines, currency="INR", **options):
    return read_books("\n".join(lines).encode(), "list.csv", currency=currency, **options)


def refusal(*lines, **options):
    with pytest.raises(BadFile) as caught:
        read(*lines, **options)
    return str(caught.value)


def refusal_of(content):
    with pytest.raises(BadFile) as caught:
        read_books(content, "list.xlsx", currency="INR")
    return str(caught.value)


def as_text(rows, separator=","):
    return "".join(separator.join(str(cell or "") for cell in row) + "\n" for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def opendocument(rows):
    def cell(value):
        if isinstance(value, date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if isinstance(value, float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return f'<table:table-cell office:value-type="string"><text:p>{value or ""}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="A">{body}</table:table></office:body>')
    return buffer.getvalue()


def owed(books):
    """What is open and what is unapplied, each by currency."""
    summary = summarise(books)
    return summary["invoice_open_by_currency"], summary["unapplied_credit_by_currency"]


def balances(books):
    return {(each.customer, each.number): each.amount - (each.settled or 0) for each in settled_invoices(books)}
