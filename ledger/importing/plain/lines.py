"""Joins the rows of a list that has one for each item sold into one row for each invoice."""

from dataclasses import replace

from ledger.importing.entries import Entries, Entry
from ledger.importing.errors import quote
from ledger.importing.grid import Grid
from ledger.importing.repeats import grouped
from ledger.importing.statuses import stronger
from ledger.importing.words import mentions
from ledger.names import name_key

# With this many invoices whose rows each repeat one amount, and none whose rows differ, it is the invoice's total.
ENOUGH_INVOICES = 3
LINE_OR_TOTAL = {"line": "That line's amount, so add them up", "invoice": "The whole invoice's, so count it once"}


def join_lines(grid: Grid, entries: Entries) -> list[Entry]:
    """Whether a column is each line's or the whole invoice's is settled once for the file."""
    if not grid.has("item"):
        return entries.rows
    invoices = grouped(
        entries.rows,
        lambda row: (
            name_key(row.customer),
            row.number or row.row,
            row.issue_date,
            row.due_date,
            row.kind,
            row.currency,
        ),
    )
    several = [rows for rows in invoices if len(rows) > 1]
    if not (several and amounts_are_of_lines(grid, entries, several)):
        return entries.rows
    summed = {"amount", *(name for name in ("balance", "paid", "deducted") if is_of_lines(several, name))}
    for rows in several:
        grid.findings.warn("one invoice has a row for each item, so their amounts were added up.", rows[0].row)
    return [rows[0] if len(rows) == 1 else join(rows, summed) for rows in invoices]


def amounts_are_of_lines(grid: Grid, entries: Entries, several: list[list[Entry]]) -> bool:
    if not grid.has("amount"):
        return varies(several, "balance")
    heading = grid.header.columns["amount"].heading
    if varies(several, "amount") or mentions([heading], "columns", "one_line"):
        return True
    itemised = [rows for rows in several if len({grid.text(row.row, "item") for row in rows}) > 1]
    if not itemised or len(itemised) >= ENOUGH_INVOICES or mentions([heading], "columns", "whole_bill"):
        return False
    if grid.has("line_amount"):
        return False
    if not mentions([heading], "columns", "final") and not entries.amounts["balance"]:
        return True
    first, second = (row.row for row in itemised[0][:2])
    question = (
        f"Rows {first} and {second} are items of one invoice, with the same {quote(heading)}. Whose amount is it?"
    )
    return grid.findings.ask("lines", question, LINE_OR_TOTAL) == "line"


def varies(several: list[list[Entry]], name: str) -> bool:
    return any(len({getattr(row, name) for row in rows}) > 1 for rows in several)


def is_of_lines(several: list[list[Entry]], name: str) -> bool:
    """A figure that is the same on every line is still each line's own if it is that line's amount."""
    filled = [row for rows in several for row in rows if getattr(row, name)]
    return varies(several, name) or all(getattr(row, name) == row.amount for row in filled)


def join(rows: list[Entry], summed: set[str]) -> Entry:
    """A cancelled line is left out. Lines that differ in being paid each keep their share."""
    rows = [row for row in rows if row.status not in ("void", "draft")] or rows
    figures = {name: [value for row in rows if (value := getattr(row, name)) is not None] for name in summed}
    invoice = replace(rows[0], **{name: sum(values) for name, values in figures.items() if values})  # type: ignore[arg-type]
    invoice.paid_date = max((row.paid_date for row in rows if row.paid_date), default=None)
    told = [row for row in rows if row.status or row.paid_date]
    if len({row.is_open for row in told}) > 1 and invoice.balance is None and invoice.paid is None:
        invoice.paid, invoice.status = sum(row.amount or 0 for row in told if not row.is_open), "part_paid"
    elif any(row.is_open for row in told) and "paid" in {row.status for row in told}:
        invoice.status = "part_paid"
    else:
        for row in told:
            invoice.status = stronger(invoice.status, row.status)
    return invoice
