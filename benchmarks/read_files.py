"""Times the file reader: python -m benchmarks.read_files [ROWS]"""

import csv
import io
import random
import sys
import time
from datetime import date, timedelta

import openpyxl

from ledger.importing.files import read_books

HEADINGS = ["invoice_number", "customer", "issue_date", "due_date", "amount", "currency", "paid_date"]
REPEATS = 3

Row = list[str | float | date | None]


def invent_rows(count: int) -> list[Row]:
    chance = random.Random(1)
    rows: list[Row] = []
    for number in range(count):
        issued = date(2022, 1, 1) + timedelta(chance.randrange(1500))
        paid = issued + timedelta(chance.randrange(90)) if chance.random() < 0.8 else None
        customer, amount = f"Customer {chance.randrange(2000)}", chance.randrange(100, 10**8) / 100
        rows.append([f"INV-{number}", customer, issued, issued + timedelta(30), amount, "INR", paid])
    return rows


def as_typed(cell: str | float | date | None) -> str | None:
    if isinstance(cell, date):
        return f"{cell:%d/%m/%Y}"
    return f"Rs. {cell:,.2f}" if isinstance(cell, float) else cell


def as_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([HEADINGS, *rows])
    return text.getvalue().encode()


def as_xlsx(rows: list[Row]) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [HEADINGS, *rows]:
        sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def as_tally_bills(rows: list[Row]) -> bytes:
    bills = (
        f"<BILLFIXED><BILLDATE>{issued:%d-%b-%y}</BILLDATE><BILLREF>{number}</BILLREF><BILLPARTY>{party}</BILLPARTY>"
        f"</BILLFIXED><BILLCL>-{amount}</BILLCL><BILLDUE>{due:%d-%b-%y}</BILLDUE><BILLOVERDUE></BILLOVERDUE>\n"
        for number, party, issued, due, amount, *_ in rows
    )
    return f"<ENVELOPE>\n{''.join(bills)}</ENVELOPE>".encode()


def seconds_to_read(content: bytes, count: int) -> float:
    start = time.perf_counter()
    books = read_books(content, "benchmark")
    assert len(books.invoices) == count
    return time.perf_counter() - start


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    rows = invent_rows(count)
    files = {
        "CSV, plain": as_csv(rows),
        "CSV, 31/03/2026 and Rs. 1,234.50": as_csv([[as_typed(cell) for cell in row] for row in rows]),
        "Excel": as_xlsx(rows),
        "Tally's Bills Receivable, XML": as_tally_bills(rows),
    }
    for label, content in files.items():
        best = min(seconds_to_read(content, count) for _ in range(REPEATS))
        print(f"{label:<34}{count:>9,} rows{len(content) / 1e6:>7.1f} MB{best:>7.2f} s")


if __name__ == "__main__":
    main()
