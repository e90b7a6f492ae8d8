"""Reads a file in three steps: bytes become tables, a layout claims one, and the layout reads it into `Books`."""

from collections.abc import Callable
from pathlib import Path

from ledger.importing.currencies import iso_codes
from ledger.importing.dates import DATE_ORDERS
from ledger.importing.delimited import read_delimited
from ledger.importing.errors import BadFile, quote
from ledger.importing.findings import Findings
from ledger.importing.layouts import LAYOUTS
from ledger.importing.layouts.invoice_list import explain_misfit
from ledger.importing.limits import MAX_FILE_BYTES
from ledger.importing.records import Books
from ledger.importing.table import Table
from ledger.importing.workbooks import is_workbook, read_workbook
from tenants.errors import MunshiError


def read_path(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so read one byte too many.
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise BadFile(str(path), ["There is no such file."]) from None
    except IsADirectoryError:
        raise BadFile(str(path), ["It is a folder, not a file."]) from None
    except OSError as error:
        raise BadFile(str(path), [f"It cannot be read: {error.strerror}."]) from None
    check_file_size(content, str(path))
    return content


def read_books(content: bytes, name: str, *, currency: str | None = None, date_order: str | None = None) -> Books:
    """All of the file or `BadFile`. `name` is only for messages, and `currency` only for rows that state none."""
    findings = Findings(name)
    return books_in(read_tables(content, findings, currency, date_order), findings, currency, date_order)


def read_tables(content: bytes, findings: Findings, currency: str | None, date_order: str | None) -> list[Table]:
    """The options are checked first, so that a slip in one costs no reading."""
    name = findings.name
    if currency and currency.upper() not in iso_codes():
        raise MunshiError(f"{quote(currency)} is not a currency. Give a code such as INR or USD.")
    if date_order and date_order not in DATE_ORDERS:
        raise MunshiError(f"{quote(date_order)} is not a date order. Give dmy or mdy.")
    check_file_size(content, name)
    tables = read_workbook(content, name) if is_workbook(content) else [read_delimited(content, findings)]
    if not any(any(row) for table in tables for row in table.rows):
        raise BadFile(name, ["It is empty."])
    return tables


def books_in(tables: list[Table], findings: Findings, currency: str | None, date_order: str | None) -> Books:
    for layout in LAYOUTS:
        if chosen := choose_table(tables, layout.fit, findings, "invoices"):
            return layout.read(chosen, findings, currency=currency.upper() if currency else None, date_order=date_order)
    raise BadFile(findings.name, [explain_misfit(tables)])


def choose_table(tables: list[Table], fit: Callable[[Table], int], findings: Findings, holding: str) -> Table | None:
    fitting = [(columns, table) for table in tables if (columns := fit(table))]
    if not fitting:
        return None
    _, chosen = max(fitting, key=lambda pair: (pair[0], len(pair[1].rows)))
    if others := ", ".join(quote(table.sheet) for _, table in fitting if table is not chosen):
        findings.warn(f"Only the sheet {quote(chosen.sheet)} was read. These also hold {holding}: {others}.")
    return chosen


def check_file_size(content: bytes, name: str) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise BadFile(name, [f"It is larger than {MAX_FILE_BYTES // 1024**2} MB. Split it, for example by year."])
