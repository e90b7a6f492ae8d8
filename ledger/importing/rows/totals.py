"""Checks the rows against the file's own totals."""

from bisect import bisect
from collections import defaultdict
from decimal import Decimal
from itertools import accumulate

from ledger.importing.errors import quote
from ledger.importing.tables.body import is_total_label
from ledger.importing.tables.grid import Grid
from ledger.importing.tables.titles import line_of

# A total of unrounded figures can be a few paise from the total of the rounded ones.
TOLERANCE = Decimal("0.05")
# Differences before the last few are listed by row only.
MAX_DIFFERENCES = 5
UNDATED_AMOUNT = {
    "document": "It counts, so I will give it a number and a date",
    "ignore": "It is a total or a note, so leave it out",
}


def check_totals(
    grid: Grid, field: str, values: dict[int, Decimal], totals: list[int], currency: dict[int, str]
) -> Decimal | None:
    """Compare a column's total rows with the rows that they add up, and return the whole file's total if it has one.

    A total may cover the file, one currency, all the rows above it, or the group just above or below it.
    """
    stated = [row for row in totals if row in values]
    if not stated:
        return None
    rows = sorted(values.keys() - set(stated))
    running = list(accumulate((values[row] for row in rows), initial=Decimal(0)))
    by_currency: defaultdict[str, Decimal] = defaultdict(Decimal)
    for row in rows:
        by_currency[currency[row]] += values[row]
    marks = [Decimal(0), *(running[bisect(rows, row)] for row in stated), running[-1]]
    last_at = {round(mark): place for place, mark in enumerate(marks)}
    first_at = {round(mark): place for place, mark in reversed(list(enumerate(marks)))}
    differences, strays = [], []
    for place, row in enumerate(stated, 1):
        before, here, after = marks[place - 1 : place + 2]
        sums = (running[-1], here, here - before, after - here, *by_currency.values())
        if all(abs(values[row] - total) > TOLERANCE for total in sums):
            above, below = round(here - values[row]), round(here + values[row])
            adds_up_groups = first_at.get(above, place) < place or last_at.get(below, place) > place
            is_among_rows = rows and (row < rows[-1] or (row == rows[-1] + 1 and 2 * values[row] < here))
            if is_among_rows and not adds_up_groups:
                strays.append(row)
            if not (adds_up_groups and here == before):
                differences.append((row, running[-1] if row == stated[-1] else here - before))
    ask_about_undated_rows(grid, field, stated, {row for row, _ in differences}, strays)
    for row, _ in differences[:-MAX_DIFFERENCES]:
        grid.findings.warn("taken as a total and not loaded, although the rows add up to something else.", row)
    for row, ours in differences[-MAX_DIFFERENCES:]:
        grid.findings.warn(
            f"{grid.describe(row, field)} has no {grid.header.vocabulary.noun} number, so it was taken as a total "
            f"and not loaded. The rows add up to {ours:f}, which differs by {abs(values[row] - ours):f}."
        )
    return grand_total(values, rows, stated, running[-1])


def ask_about_undated_rows(grid: Grid, field: str, stated: list[int], differing: set[int], strays: list[int]) -> None:
    """Ask about amounts with no number or date that are not labelled as totals, nor shown to be subtotals.

    Those are the `strays` among the documents, and rows with a name if none of those adds anything up.
    """
    party, noun = grid.header.vocabulary.party_field, grid.header.vocabulary.noun
    unlabelled = [row for row in stated if not is_total_label(line_of(grid.table.rows[row - 1]))]
    named = [row for row in unlabelled if grid.text(row, party)]
    doubtful = {*strays, *(named if differing.issuperset(named) else ())}
    if rows := [row for row in unlabelled if row in doubtful]:
        name = grid.text(rows[0], party)
        lacks = f"is beside {quote(name)}, with no {noun} number or date," if name else f"has no {noun} number or date,"
        question = f"{grid.describe(rows[0], field)} {lacks} and is not a total of the rows. What is it?"
        if grid.findings.ask("undated-amount", question, UNDATED_AMOUNT) == "document":
            for row in rows:
                grid.refuse(row, field, f"has no {noun} number or date. Give it both")


def grand_total(values: dict[int, Decimal], rows: list[int], stated: list[int], ours: Decimal) -> Decimal | None:
    """Return the file's own total of all its rows, if it states one.

    The last total may be only the last group's, unless it follows another total or stands alone.
    """
    last, below = values[stated[-1]], [row for row in stated if not rows or row > rows[-1]]
    if abs(last - ours) <= TOLERANCE or len(below) > 1 or below == stated:
        return last
    subtotals = sum((values[row] for row in stated), Decimal(0))
    return subtotals if abs(subtotals - ours) <= TOLERANCE else None
