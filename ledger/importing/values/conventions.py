"""Settles, once for a whole file, the order of day and month and the decimal mark."""

from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from itertools import compress
from typing import TypeVar

from ledger.importing.errors import AmbiguousDates, BadFile
from ledger.importing.tables.grid import DASHES, Grid, is_blank
from ledger.importing.tables.table import Cell, cell_text, check_calculated
from ledger.importing.values.amounts import Amount, parse_amount, plain_amount, stored_amount
from ledger.importing.values.currencies import groups_by_comma
from ledger.importing.values.dates import Readings, parse_date

Value = TypeVar("Value")
Place = tuple[int, str]

ORDER_NAMES = {"dmy": "day first", "mdy": "month first"}
MONTHS_IN_YEAR = 12


def date_in(cell: Cell) -> Readings | None:
    text = cell_text(cell)
    if is_blank(text.strip(DASHES)):
        return None
    check_calculated(text)
    return parse_date(text)


def amount_in(cell: Cell) -> Amount | None:
    if isinstance(cell, float):
        return stored_amount(cell)
    if isinstance(cell, str) and (amount := plain_amount(cell)):
        return amount
    text = cell_text(cell)
    if is_blank(text):
        return None
    check_calculated(text)
    return parse_amount(text)


def first_place(columns: Mapping[str, Mapping[int, Value]], test: Callable[[Value], bool]) -> Place | None:
    """Return the row and field of the first cell that passes the test."""
    firsts = ((next(compress(cells, map(test, cells.values())), 0), field) for field, cells in columns.items())
    return min((place for place in firsts if place[0]), default=None)


def settle_dates(grid: Grid, columns: dict[str, dict[int, Readings]], given: str | None) -> dict[str, dict[int, date]]:
    order = given or date_order(grid, columns)
    dates: dict[str, dict[int, date]] = {field: {} for field in columns}
    for field, cells in columns.items():
        for row, readings in cells.items():
            if day := readings.dmy if order == "dmy" else readings.mdy:
                dates[field][row] = day
            else:
                grid.refuse(row, field, f"is not a date with the {ORDER_NAMES[order]}, which is the order given")
    for row, field in swapped_by_excel(grid, columns):
        day = dates[field][row]
        dates[field][row] = day.replace(month=day.day, day=day.month)
    return dates


def date_order(grid: Grid, columns: dict[str, dict[int, Readings]]) -> str:
    if all(readings.dmy == readings.mdy for cells in columns.values() for readings in set(cells.values())):
        return "dmy"
    day_first = first_place(columns, lambda readings: readings.mdy is None)
    month_first = first_place(columns, lambda readings: readings.dmy is None)
    if day_first and month_first:
        problem = f"{grid.describe(*day_first)} has the day first. {grid.describe(*month_first)} has the month first."
        raise BadFile(grid.findings.name, [f"{problem} Write all the dates one way."])
    if month_first:
        return "mdy"
    if not day_first and (doubtful := first_place(columns, lambda readings: readings.dmy != readings.mdy)):
        row, field = doubtful
        as_dmy, as_mdy = (f"{day.day} {day:%B %Y}" for day in columns[field][row] if day)
        problem = (
            f"{grid.describe(row, field)} may be {as_dmy} or {as_mdy}, and no other date settles it. "
            "Give --date-order dmy for day first, or --date-order mdy for month first."
        )
        raise AmbiguousDates(grid.findings.name, [problem], grid.text(row, field))
    return "dmy"


def swapped_by_excel(grid: Grid, columns: dict[str, dict[int, Readings]]) -> list[Place]:
    """Return the dates whose day and month Excel swapped, asking if it looks as if it did.

    Excel, set to the other order, turns 03/04 into the wrong date and leaves 13/04 as text.
    """
    if not grid.table.sheet or not first_place(columns, lambda readings: not all(readings)):
        return []
    cells = (((row, field), grid.cell(row, field)) for field, rows in columns.items() for row in rows)
    converted = {place: cell for place, cell in cells if isinstance(cell, date)}
    doubtful = {place: day for place, day in converted.items() if day.day != day.month}
    if not doubtful or max(day.day for day in converted.values()) > MONTHS_IN_YEAR:
        return []
    (row, _), day = next(iter(doubtful.items()))
    question = f"Excel may have swapped day and month in the dates up to the 12th. Which is right for row {row}?"
    other = day.replace(month=day.day, day=day.month)
    choices = {"swapped": f"{other.day} {other:%B %Y}", "right": f"{day.day} {day:%B %Y}"}
    return list(doubtful) if grid.findings.ask("excel-dates", question, choices) == "swapped" else []


def settle_amounts(
    grid: Grid, columns: dict[str, dict[int, Amount]], currencies: set[str], *, ungrouped: bool = False
) -> dict[str, dict[int, Decimal]]:
    """Return each amount as read with the file's decimal mark.

    In an export that is `ungrouped`, 400.000 can only be four hundred.
    """
    comma = has_decimal_comma(grid, columns, currencies, ungrouped)
    return {
        field: {
            row: value
            for row, amount in cells.items()
            if (value := amount.comma if comma else amount.point) is not None
        }
        for field, cells in columns.items()
    }


def has_decimal_comma(grid: Grid, columns: dict[str, dict[int, Amount]], currencies: set[str], ungrouped: bool) -> bool:
    point = first_place(columns, lambda amount: amount.comma is None)
    comma = first_place(columns, lambda amount: amount.point is None)
    if point and comma:
        problem = f"{grid.describe(*point)} is written like 1,234.50. {grid.describe(*comma)} is written like 1.234,50."
        raise BadFile(grid.findings.name, [f"{problem} Write all the amounts one way."])
    doubtful = None if point or comma else first_place(columns, lambda amount: amount.point != amount.comma)
    if doubtful:
        dotted = first_place(columns, may_group_by_point)
        if dotted and ungrouped:
            return False
        if dotted or not all(map(groups_by_comma, currencies)):
            problem = "may have thousands or three decimals, and no other amount settles it"
            advice = "Write the amounts with two decimals, or with no thousands separator."
            raise BadFile(grid.findings.name, [f"{grid.describe(*dotted or doubtful)} {problem}. {advice}"])
        row, field = doubtful
        grid.findings.warn(f"{grid.describe(row, field)} was read as {columns[field][row].point}: commas group digits.")
    return comma is not None


def may_group_by_point(amount: Amount) -> bool:
    return amount.point is not None and amount.comma is not None and abs(amount.point) < abs(amount.comma)
