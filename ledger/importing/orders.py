"""Reads a list of purchase orders, and tells one from a list of invoices."""

from ledger.importing.errors import BadFile
from ledger.importing.header import find_header
from ledger.importing.layouts import order_list
from ledger.importing.layouts.base import missing_columns
from ledger.importing.layouts.payment_list import PaymentList
from ledger.importing.options import Options
from ledger.importing.records import Orders
from ledger.importing.source import Source, open_source
from ledger.importing.table import Table


def read_orders(content: bytes, name: str, *, currency: str | None = None, date_order: str | None = None) -> Orders:
    """All of the file or `BadFile`. `name` is only for messages, and `currency` only for rows that state none."""
    return orders_in(open_source(content, name, Options(currency, date_order)))


def orders_in(source: Source) -> Orders:
    options = source.options
    if chosen := source.choose_table(order_list.fit, "orders"):
        return order_list.read(chosen, source.findings, currency=options.currency, date_order=options.date_order)
    raise BadFile(source.findings.name, [order_list.explain_misfit(source.tables)])


def holds_orders(source: Source) -> bool:
    """A file with a list of invoices in it is read as that. One with neither list is refused as the nearer."""
    if of_invoices := [table for table in source.tables if not missing_columns(find_header(table))]:
        return all(map(tracks_deliveries, of_invoices))
    if any(map(PaymentList().fit, source.tables)):
        return any(map(order_list.fit, source.tables))
    headers = [order_list.find_order_header(table) for table in source.tables]
    as_invoices = max(len(find_header(table).columns) for table in source.tables)
    return any(
        not (missing := order_list.missing_columns(header)) or (len(missing) == 1 and len(header.columns) > as_invoices)
        for header in headers
    )


def tracks_deliveries(table: Table) -> bool:
    """Orders can pass for invoices by a "Buyer" and a "Ref", and invoices can quote an order and a brand's "Vendor"."""
    dated = order_list.find_order_header(table).columns.keys() >= set(order_list.DATES)
    return dated and order_list.fit(table) > len(find_header(table).columns)
