"""Checks a table's running balance, which shows a line that is missing or has been misread."""

from collections import Counter
from decimal import Decimal
from itertools import pairwise

from ledger.importing.errors import BadFile
from ledger.importing.grid import Grid
from ledger.sources.bank.reading.records import Entry


def check_balances(
    grid: Grid, entries: list[Entry], balances: dict[int, Decimal]
) -> tuple[Decimal | None, Decimal | None]:
    """Refuse a statement whose running balance breaks, and return its opening and closing balances.

    Each line must start from some other line's balance, since banks order a day's lines as they like. An overdraft's
    balance may be written without its sign, and a download of deposits alone may skip money that went out.
    """
    if len(balances) < len(entries) or not entries:
        return check_in_order(grid, entries, balances)
    for sign in (1, -1) if any(entry.amount < 0 for entry in entries) else (1,):
        after = Counter(sign * balances[entry.row] for entry in entries)
        before = Counter(sign * balances[entry.row] - entry.amount for entry in entries)
        if (before - after).total() <= 1:
            return next(iter(before - after), None), next(iter(after - before), None)
    return check_in_order(grid, entries, balances)


def check_in_order(grid: Grid, entries: list[Entry], balances: dict[int, Decimal]) -> tuple[None, None]:
    """Follow the balance down the rows and up them, from each line that has one to the next."""
    only_deposits = all(entry.amount >= 0 for entry in entries) and grid.has("credit", "side")
    breaks = []
    for ordered in (each for each in (entries, entries[::-1]) if not each or each[0].day <= each[-1].day):
        moved, marks = Decimal(0), []
        for entry in ordered:
            moved += entry.amount
            if entry.row in balances:
                marks.append((entry.row, balances[entry.row] - moved))
        gaps = ((row, now - was) for (_, was), (row, now) in pairwise(marks))
        breaks.append([(row, gap) for row, gap in gaps if gap > 0 or (gap and not only_deposits)])
    if broken := min(breaks, key=len):
        row, gap = broken[0]
        problem = f"{grid.describe(row, 'balance')} is {abs(gap):,f} away from what the lines before it leave."
        raise BadFile(grid.findings.name, [f"{problem} A line is missing or has been changed. Download it again."])
    return None, None
