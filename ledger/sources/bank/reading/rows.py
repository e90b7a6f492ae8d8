"""Tells the rows of a table that move money from its totals, its notes and the narrations that run on."""

from enum import Enum, auto

from ledger.importing.tables.body import holds, repeats_header
from ledger.importing.tables.grid import Grid
from ledger.importing.tables.table import Cell, cell_text
from ledger.importing.values.conventions import amount_in, date_in
from ledger.importing.values.dates import Readings
from ledger.importing.words import mentions
from ledger.sources.bank.reading.titles import DAY

MOVEMENTS = ("credit", "debit", "amount")
LABEL_COLUMNS = 3  # A row's label, such as "Total", is among its first filled cells.


class Row(Enum):
    MOVEMENT = auto()
    SAME_DAY = auto()  # A movement with no date, since some banks date only the first of each day.
    RUN_ON = auto()  # The rest of the narration above.
    NO_AMOUNT = auto()
    NO_DATE = auto()
    OTHER = auto()


def movement_rows(grid: Grid) -> list[int]:
    """Return the rows that move money, each with its date and its whole narration."""
    rows: list[int] = []
    kind = Row.OTHER
    for row in grid.filled_rows():
        match kind := kind_of(grid, row, follows_movement=bool(rows) and kind is not Row.OTHER):
            case Row.MOVEMENT:
                rows.append(row)
            case Row.SAME_DAY:
                grid.put(row, "date", grid.cell(rows[-1], "date"))
                rows.append(row)
            case Row.RUN_ON:
                grid.put(rows[-1], "narration", f"{grid.text(rows[-1], 'narration')} {grid.text(row, 'narration')}")
            case Row.NO_AMOUNT:
                grid.findings.refuse(row, f"Row {row} has a date and a narration, but no amount.")
            case Row.NO_DATE:
                grid.refuse(row, "date", "is not a date")
    return rows


def kind_of(grid: Grid, row: int, *, follows_movement: bool) -> Row:
    day, narration = grid.text(row, "date"), narration_of(grid, row)
    cells = list(filter(None, map(cell_text, grid.table.rows[row - 1])))
    has_money = any(grid.text(row, field) for field in MOVEMENTS)
    if DAY.match(day) or (narration and holds(grid, row, ("date",), day_in)):
        if mentions([narration], "bank", "no_movement"):
            return Row.OTHER
        return Row.MOVEMENT if has_money else Row.NO_AMOUNT if narration else Row.OTHER
    is_summary = repeats_header(grid, row) or mentions(cells[:LABEL_COLUMNS], "bank", "summary")
    if is_summary or not (follows_movement and narration):
        return Row.OTHER
    if cells == [grid.text(row, "narration")]:
        return Row.RUN_ON
    if not day:
        return Row.SAME_DAY if has_money else Row.OTHER
    is_figures_only = holds(grid, row, ("date",), amount_in)  # As in a summary under the rows.
    return Row.NO_DATE if holds(grid, row, MOVEMENTS, amount_in) and not is_figures_only else Row.OTHER


def narration_of(grid: Grid, row: int) -> str:
    return " / ".join(filter(None, (grid.text(row, "payer"), grid.text(row, "narration"))))


def day_in(cell: Cell) -> Readings | None:
    """Read a date, leaving out a value date that follows it in brackets."""
    return date_in(cell.partition("(")[0] if isinstance(cell, str) else cell)
