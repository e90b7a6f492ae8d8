"""Reads a list of purchase orders, and tells one from a list of invoices."""

from ledger.importing.errors import BadFile
from ledger.importing.findings import Findings
from ledger.importing.header import find_header
from ledger.importing.layouts import LAYOUTS, order_list
from ledger.importing.reader import books_in, choose_table, read_tables
from ledger.importing.records import Books, Orders
from ledger.importing.table import Table


def read_orders(content: bytes, name: str, *, currency: str | None = None, date_order: str | None = None) -> Orders:
    """All of the file or `BadFile`. `name` is only for messages, and `currency` only for rows that state none."""
    findings = Findings(name)
    return orders_in(read_tables(content, findings, currency, date_order), findings, currency, date_order)


def read_file(
    content: bytes, name: str, *, currency: str | None = None, date_order: str | None = None
) -> Books | Orders:
    """Whichever kind of list the file holds."""
    findings = Findings(name)
    tables = read_tables(content, findings, currency, date_order)
    return (orders_in if holds_orders(tables) else books_in)(tables, findings, currency, date_order)


def orders_in(tables: list[Table], findings: Findings, currency: str | None, date_order: str | None) -> Orders:
    if chosen := choose_table(tables, order_list.fit, findings, "orders"):
        return order_list.read(chosen, findings, currency=currency.upper() if currency else None, date_order=date_order)
    raise BadFile(findings.name, [order_list.explain_misfit(tables)])


def holds_orders(tables: list[Table]) -> bool:
    """A file with a list of invoices in it is read as that. One with neither list is refused as the nearer."""
    of_invoices = [table for table in tables if any(layout.fit(table) for layout in LAYOUTS)]
    if of_invoices:
        return all(map(tracks_deliveries, of_invoices))
    headers = [order_list.find_order_header(table) for table in tables]
    as_invoices = max(len(find_header(table).columns) for table in tables)
    return any(
        not (missing := order_list.missing_columns(header)) or (len(missing) == 1 and len(header.columns) > as_invoices)
        for header in headers
    )


def tracks_deliveries(table: Table) -> bool:
    """Orders can pass for invoices by a "Buyer" and a "Ref", and invoices can quote an order and a brand's "Vendor"."""
    dated = order_list.find_order_header(table).columns.keys() >= set(order_list.DATES)
    return dated and order_list.fit(table) > len(find_header(table).columns)
