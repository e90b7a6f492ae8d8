"""A plain list: one row of headings, then a row for each invoice."""

from ledger.importing.errors import quote
from ledger.importing.grid import Grid
from ledger.importing.header import INVOICES, Header, content_headings, find_header
from ledger.importing.layouts.base import REQUIRED, Layout, explain_missing, missing_columns, refuse
from ledger.importing.table import Table
from ledger.importing.words import meanings, word_key


class InvoiceList(Layout):
    name = "invoice_list"
    title = "List of invoices"

    def recognises(self, table: Table, header: Header) -> bool:
        return not missing_columns(header)

    def check_headings(self, grid: Grid) -> None:
        header = grid.header
        balance = header.columns.get("balance")
        if balance and word_key(balance.heading) in content_headings(INVOICES):
            warning = f"{quote(balance.heading)} was read as the amount still owed. If it counts days, rename it."
            grid.findings.warn(warning)
        read = {word_key(column.heading) for column in header.columns.values()}
        for heading in header.headings:
            key, place = word_key(heading), f"Row {header.index + 1}, column {quote(heading)}"
            if report := meanings("headings", "other_reports").get(key):
                refuse(grid, f"{place} belongs to {report}. Export the list of invoices instead.")
            hinted = {field for hint, field in meanings("headings", "hints").items() if hint in key and key not in read}
            if hinted and not grid.has("balance", *hinted) and not (hinted == {"paid"} and grid.has("paid_date")):
                grid.findings.warn(f"{place} was not read. If it says what is due or paid, rename it.")
        super().check_headings(grid)


def explain_misfit(tables: list[Table]) -> str:
    header = max(map(find_header, tables), key=lambda header: len(header.columns))
    if len(header.columns) < 2:
        return f"No row of headings was found. A list of invoices needs these: {', '.join(REQUIRED)}."
    return explain_missing(header, missing_columns(header))
