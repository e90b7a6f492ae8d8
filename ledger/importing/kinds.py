"""Decides what a file is, from its titles, headings and values, before any row is read."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from ledger.importing.errors import BadFile, quote
from ledger.importing.layouts import EXPORTS
from ledger.importing.layouts.base import missing_columns
from ledger.importing.layouts.contact_list import ContactList
from ledger.importing.layouts.credit_note_list import CreditNoteList
from ledger.importing.layouts.event_list import EventList
from ledger.importing.layouts.invoice_list import InvoiceList, MappedList
from ledger.importing.layouts.order_list import OrderList
from ledger.importing.layouts.payment_list import PaymentList
from ledger.importing.opening.source import Source
from ledger.importing.options import KIND_OF_SHEET, Options
from ledger.importing.records import Contents
from ledger.importing.tables.direction import is_bank_statement, payables, sign_of_payables
from ledger.importing.tables.grid import Grid
from ledger.importing.tables.header import Header, Vocabulary, find_header, sample_under
from ledger.importing.tables.outlines import likely_header
from ledger.importing.tables.table import Table


class Reader(Protocol):
    """Recognises and reads one kind of table."""

    kind: str  # A key of `mappings.KINDS`.
    vocabulary: Vocabulary

    def header(self, table: Table) -> Header: ...

    def fit(self, table: Table) -> int:
        """Return how many of the table's columns it would read, or 0 if the table is of another kind."""

    def read(self, grid: Grid, options: Options) -> Contents: ...


INVOICES, PAYMENTS, CREDIT_NOTES = InvoiceList(), PaymentList(), CreditNoteList()
ORDERS, EVENTS, CONTACTS = OrderList(), EventList(), ContactList()
SHOWS_SETTLEMENT = {"balance", "paid", "paid_date", "status", "payment_status"}
# What reads each kind of list once a person has mapped its columns.
MAPPED: dict[str, Reader] = {
    reader.kind: reader for reader in (MappedList(), PAYMENTS, CREDIT_NOTES, ORDERS, CONTACTS, EVENTS)
}
# Of a workbook with several kinds of list, the one that comes first here is read.
READERS: Sequence[Reader] = (*EXPORTS, INVOICES, PAYMENTS, CREDIT_NOTES, ORDERS, EVENTS, CONTACTS)


def identify(source: Source) -> tuple[Reader, Table]:
    """Return the table to read and its reader. One that nothing fits is given to the nearest, to say what it lacks."""
    readers = {table: reader_of(table) for table in source.tables}
    refusals = {table: refusal for table in source.tables if (refusal := refusal_of(source, table, readers[table]))}
    readable = {table: reader for table, reader in readers.items() if reader and table not in refusals}
    for reader in chosen_by_a_person(source, readable) or READERS:
        if tables := [table for table, found in readers.items() if found is reader and table not in refusals]:
            for other, found in readers.items():
                if found and found.kind != reader.kind and other not in refusals:
                    source.pass_over(other)
            return reader, source.choose_table(tables, reader.fit)
    if refusals:
        raise next(iter(refusals.values()))
    table = max(source.tables, key=lambda table: len(table.rows))
    return nearest_reader(table), table


def chosen_by_a_person(source: Source, readers: Mapping[Table, Reader]) -> list[Reader]:
    """Ask which sheet to read where bills show nothing paid and another sheet has what settles them.

    The bills alone would overstate what is owed, so nobody may load them without knowing that.
    """
    sheets = {reader: table for table, reader in readers.items() if reader in (INVOICES, PAYMENTS, CREDIT_NOTES)}
    if INVOICES not in sheets or len(sheets) == 1:
        return []
    # A status or a sum paid allows for payments, and only a balance for credit notes too.
    if find_header(sheets[INVOICES]).columns.keys() & ({"balance"} if CREDIT_NOTES in sheets else SHOWS_SETTLEMENT):
        return []
    question = (
        f"The sheet {quote(sheets[INVOICES].sheet)} does not say what is left to pay, so the total is right only "
        "with the others. Load the bills, and then this file again for each other sheet. Which sheet now?"
    )
    choices = {reader.kind: f"“{table.sheet}”" for reader, table in sheets.items()}
    answer = source.findings.ask(KIND_OF_SHEET, question, choices)
    source.findings.raise_problems()
    return [reader for reader in sheets if reader.kind == answer]


def reader_of(table: Table) -> Reader | None:
    """Return the reader that fits the table, if any does.

    Payments, credit notes and orders can all pass for invoices, so each is tried first.
    """
    if export := next((layout for layout in EXPORTS if layout.fit(table)), None):
        return export
    if holds_orders(table):
        return ORDERS
    is_whole = not missing_columns(find_header(table))
    others: list[Reader] = [INVOICES] if is_whole else [EVENTS, CONTACTS, INVOICES]
    return next((reader for reader in (CREDIT_NOTES, PAYMENTS, *others) if reader.fit(table)), None)


def holds_orders(table: Table) -> bool:
    """Say whether the table is of purchase orders.

    Orders can pass for invoices by a "Buyer" and a "Ref", and bills can quote an order and a "Vendor".
    """
    if not ORDERS.fit(table):
        return False
    ours, theirs = ORDERS.header(table).columns, find_header(table).columns
    if {"promised_date", "delivered_date"} <= ours.keys() and len(ours) > len(theirs):
        return True
    bill = theirs.get("number")
    if (
        bill
        and not any(sample_under(table, find_header(table).index, bill.index))
        and ours["number"].index < bill.index
    ):
        return True
    quotes_an_order = bill and bill.index < ours["number"].index and "amount" in theirs
    return bool(missing_columns(find_header(table))) and not (
        quotes_an_order and theirs.keys() & {"balance", "paid", "due_date"}
    )


def refusal_of(source: Source, table: Table, reader: Reader | None) -> BadFile | None:
    """Return the refusal of a table that is a bank statement or a list of payables."""
    if reader in (ORDERS, EVENTS, CONTACTS) or (reader is None and nearest_reader(table) is ORDERS):
        return None
    header = reader.header(table) if reader else likely_header(table)
    grid = Grid(table, header, source.findings)
    if is_bank_statement(grid):
        advice = "Add it under Import, then Bank statement."
        return BadFile(source.findings.name, [f"This is a bank statement, with money both in and out. {advice}"])
    sign = sign_of_payables(grid)
    return payables(grid, sign) if sign else None


def nearest_reader(table: Table) -> Reader:
    """Return the reader that comes closest to a table which none fits, so that it can say what is missing."""
    orders = ORDERS.header(table).columns
    is_nearly_orders = "number" in orders and len(orders) > len(find_header(table).columns)
    return ORDERS if is_nearly_orders and orders.keys() & {"vendor", "order_date"} else INVOICES
