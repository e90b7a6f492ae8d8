"""Reads the books in three steps: bytes become tables, a layout claims one, and the layout reads it into `Books`."""

from dataclasses import replace
from pathlib import Path

from ledger.garbage import without_collecting
from ledger.importing.documents import check_due_dates
from ledger.importing.errors import BadFile, UnknownLayout, quote
from ledger.importing.layouts import EXPORTS
from ledger.importing.layouts.base import Layout
from ledger.importing.layouts.invoice_list import InvoiceList, explain_misfit
from ledger.importing.layouts.mapped_list import MappedList, outline_of
from ledger.importing.layouts.payment_list import PaymentList
from ledger.importing.limits import MAX_FILE_BYTES
from ledger.importing.options import Options
from ledger.importing.records import Books
from ledger.importing.source import Source, check_file_size, open_source
from ledger.importing.tally.envelope import read_envelope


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


@without_collecting()
def read_books(content: bytes, name: str, *, currency: str | None = None, date_order: str | None = None) -> Books:
    """All of the file or `BadFile`. `name` is only for messages, and `currency` only for rows that state none."""
    return books_in(open_source(content, name, Options(currency, date_order)))


def named_layouts(options: Options) -> list[Layout]:
    return [MappedList(options.mappings), *EXPORTS]


def holds_export(source: Source) -> bool:
    """Whether it is an accounting package's own export, or a list whose columns a person has mapped."""
    layouts = named_layouts(source.options)
    return source.envelope is not None or any(layout.fit(table) for layout in layouts for table in source.tables)


def books_in(source: Source) -> Books:
    findings, options = source.findings, source.options
    books = read_tables(source) if source.envelope is None else read_envelope(source.envelope, findings, options)
    return replace(check_due_dates(books, findings, options), warnings=findings.warnings())


def read_tables(source: Source) -> Books:
    for layout in named_layouts(source.options):
        if chosen := source.choose_table(layout.fit, "invoices"):
            return layout.read(chosen, source.findings, source.options)
    # A list of payments can pass for one of invoices, so it is set apart. A workbook with both gives its invoices.
    payments = [table for table in source.tables if PaymentList().fit(table)]
    if chosen := source.choose_table(lambda table: 0 if table in payments else InvoiceList().fit(table), "invoices"):
        for table in payments:
            source.findings.warn(f"The payments in the sheet {quote(table.sheet)} were not read. Import it by itself.")
        return InvoiceList().read(chosen, source.findings, source.options)
    if payments and (chosen := source.choose_table(PaymentList().fit, "payments")):
        return PaymentList().read(chosen, source.findings, source.options)
    problems = [explain_misfit(source.tables)]
    if outline := outline_of(max(source.tables, key=lambda table: len(table.rows))):
        raise UnknownLayout(source.findings.name, problems, outline)
    raise BadFile(source.findings.name, problems)
