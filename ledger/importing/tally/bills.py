"""Reads Bills Receivable as XML. It becomes a table, in which a bill's row is its line in the file."""

import re
from collections import defaultdict
from dataclasses import replace
from xml.etree.ElementTree import Element

from ledger.importing.findings import Findings
from ledger.importing.layouts.base import Layout, refuse
from ledger.importing.options import Options
from ledger.importing.records import Books, Coverage
from ledger.importing.rows.entries import Dialect, Entries
from ledger.importing.rows.repeats import Repeats
from ledger.importing.tables.grid import Grid
from ledger.importing.tables.header import INVOICES, Header
from ledger.importing.tables.table import Cell, Table, check_size
from ledger.importing.tables.titles import day_of_ages
from ledger.importing.tally.figures import parse_figure
from ledger.importing.tally.markup import line_of
from ledger.importing.tally.strangers import customers_among
from ledger.importing.tally.vouchers import first_match
from ledger.names import name_key

FIELDS = {
    "BILLDATE": "issue_date",
    "BILLREF": "number",
    "BILLPARTY": "customer",
    "BILLOP": "amount",
    "BILLCL": "balance",
    "BILLDUE": "due_date",
    "BILLOVERDUE": "age",
}
PLACES = {tag: index for index, tag in enumerate(FIELDS)}
# Bounds the empty rows that a file of blank lines could ask for.
MAX_LINES_TO_A_BILL = 40
DIGITS = re.compile(r"\d+")


class BillsReceivable(Layout):
    name = "tally_bills_xml"
    title = "Tally: Bills Receivable (XML)"
    package = "tally"
    coverage = Coverage.OPEN_ITEMS
    shows_credits = False
    repeats = Repeats.PARTS
    dialect = Dialect(ungrouped=True)

    def recognises(self, table: Table, header: Header) -> bool:
        return header.names(*FIELDS)

    def header(self, table: Table) -> Header:
        return Header(0, list(FIELDS), {}, INVOICES).reading({field: [tag] for tag, field in FIELDS.items()})

    def tidy(self, grid: Grid) -> Grid:
        rows = grid.filled_rows()
        for field in ("amount", "balance"):
            for row, text in grid.parse(rows, field, as_owed).items():
                grid.put(row, field, text)
        grid.findings.raise_problems()
        has_amounts = any(grid.text(row, "amount") for row in rows)
        return grid if has_amounts else replace(grid, header=grid.header.reading({"amount": []}))

    def describe(self, grid: Grid, entries: Entries, books: Books) -> Books:
        if not books.invoices:
            refuse(grid, "Every bill here is a credit, so this is Bills Payable. Export Bills Receivable instead.")
        return replace(books, as_of=day_of_ages(grid, entries.rows))


def as_owed(cell: Cell) -> str | None:
    if not (text := str(cell).strip()):
        return None
    figure = parse_figure(text)
    return f"{figure.currency} {figure.foreign:f}" if figure.foreign else f"{figure.home:f}"


def read_bills(root: Element, findings: Findings, options: Options) -> Books:
    """Read the report. A bill's figures are not inside its BILLFIXED: they follow it."""
    rows: list[list[Cell]] = [list(FIELDS)]
    blank: list[Cell] = []
    bill: list[Cell] = [""] * len(FIELDS)
    count = 0
    for element in root.iter():
        if element.tag == "BILLFIXED":
            count += 1
            check_size(findings.name, count, len(FIELDS))
            bill = [""] * len(FIELDS)
            rows += [blank] * min(line_of(element) - 1 - len(rows), MAX_LINES_TO_A_BILL)
            rows.append(bill)
        elif element.tag in PLACES and not bill[PLACES[element.tag]]:
            bill[PLACES[element.tag]] = element.text or ""
    layout, table = BillsReceivable(), Table(rows)
    books = layout.read(Grid(table, layout.header(table), findings), options)
    return without_advances(books, findings, options)


def without_advances(books: Books, findings: Findings, options: Options) -> Books:
    """Leave out the bills of those who are not customers. Tally picks bills by their sign, whatever their ledger.

    A bill in the firm's own series of invoices shows a customer, unless the firm knows them only as a vendor.
    """
    names = {name_key(invoice.customer): invoice.customer for invoice in books.invoices}
    roles = options.known_roles(names.keys()) if options.known_roles else None
    invoiced = in_the_firms_series(books)
    vendors = {key for key, role in (roles or {}).items() if role == "vendor"}
    doubtful = {key: name for key, name in names.items() if key not in invoiced or key in vendors}
    why = "Tally lists an advance to a supplier among the bills receivable."
    if (customers := customers_among(doubtful, why, findings, roles, billed=invoiced)) is None:
        return books
    others = doubtful.keys() - customers
    return replace(books, invoices=[each for each in books.invoices if name_key(each.customer) not in others])


def in_the_firms_series(books: Books) -> set[str]:
    """Return the `name_key`s of those with a bill in the series that most parties have, such as INV/26-27/12.

    Bare numbers show nothing, since a payment's voucher has one too.
    """
    holders = defaultdict(set)
    for invoice in books.invoices:
        holders[DIGITS.sub("0", name_key(invoice.number))].add(name_key(invoice.customer))
    series = [shape for shape, own in holders.items() if len(own) > 1 and not first_match(shape, "bill_patterns")]
    main = max(series, key=lambda shape: (len(holders[shape]), shape == "0"), default="0")
    return set() if main == "0" else holders[main]
