"""A plain list: one row of headings, then a row for each invoice."""

from ledger.importing.documents import read_documents
from ledger.importing.entries import read_entries
from ledger.importing.errors import BadFile, quote
from ledger.importing.findings import Findings
from ledger.importing.grid import Grid
from ledger.importing.header import INVOICES, Column, Header, content_headings, find_header
from ledger.importing.records import Books
from ledger.importing.repeats import join_credits, join_invoices
from ledger.importing.table import Table
from ledger.importing.words import meanings, word_key

NAME = "invoice_list"
# Our own headings for what a list needs, each with the fields that can supply it.
REQUIRED = {
    "invoice_number": ("number",),
    "customer": ("customer",),
    "issue_date": ("issue_date",),
    "amount": ("amount", "balance"),
}
MAX_HEADINGS_QUOTED = 12


def fit(table: Table) -> int:
    header = find_header(table)
    return 0 if missing_columns(header) else len(header.columns)


def read(table: Table, findings: Findings, *, currency: str | None, date_order: str | None) -> Books:
    grid = Grid(table, find_header(table), findings)
    check_headings(grid)
    invoices, credits = read_documents(grid, read_entries(grid, currency=currency, date_order=date_order))
    findings.raise_problems()
    invoices, credits = join_invoices(grid, invoices), join_credits(grid, credits)
    findings.raise_problems()
    if not invoices and not credits:
        raise BadFile(findings.name, [f"There are no invoices under the headings in row {grid.header.index + 1}."])
    columns = sorted(grid.header.columns.items(), key=lambda pair: pair[1].index)
    return Books(NAME, invoices, credits, {column.heading: field for field, column in columns}, findings.warnings())


def missing_columns(header: Header) -> list[str]:
    return [heading for heading, fields in REQUIRED.items() if not header.columns.keys() & fields]


def explain_misfit(tables: list[Table]) -> str:
    header = max(map(find_header, tables), key=lambda header: len(header.columns))
    if len(header.columns) < 2:
        return f"No row of headings was found. A list of invoices needs these: {', '.join(REQUIRED)}."
    return explain_missing(header, missing_columns(header))


def explain_missing(header: Header, missing: list[str]) -> str:
    found = ", ".join([quote(heading) for heading in header.headings if heading][:MAX_HEADINGS_QUOTED])
    return (
        f"Row {header.index + 1} has no column for {' or '.join(missing)}. "
        f"Add it, or rename the column that holds it. The headings found are {found}."
    )


def check_headings(grid: Grid) -> None:
    header = grid.header
    balance = header.columns.get("balance")
    if balance and word_key(balance.heading) in content_headings(INVOICES):
        grid.findings.warn(f"{quote(balance.heading)} was read as the amount still owed. If it counts days, rename it.")
    read = {word_key(column.heading): field for field, column in header.columns.items()}
    for index, heading in enumerate(header.headings):
        key, place = word_key(heading), f"Row {header.index + 1}, column {quote(heading)}"
        if report := meanings("headings", "other_reports").get(key):
            raise BadFile(grid.findings.name, [f"{place} belongs to {report}. Export the list of invoices instead."])
        if key not in read:
            hinted = {field for hint, field in meanings("headings", "hints").items() if hint in key}
            if hinted and not grid.has("balance", *hinted) and not (hinted == {"paid"} and grid.has("paid_date")):
                grid.findings.warn(f"{place} was not read. If it says what is due or paid, rename it.")
        else:
            check_not_repeated(grid, index, header.columns[read[key]])


def check_not_repeated(grid: Grid, index: int, read: Column) -> None:
    if grid.header.headings[index] == read.heading and differs(grid, index, read.index):
        place = f"Row {grid.header.index + 1}, column {quote(read.heading)}"
        raise BadFile(grid.findings.name, [f"{place} appears twice, with different values. Rename or delete one."])


def differs(grid: Grid, column: int, other: int) -> bool:
    rows = grid.table.rows[grid.header.index + 1 :]
    return column != other and any(row[column : column + 1] != row[other : other + 1] for row in rows)
