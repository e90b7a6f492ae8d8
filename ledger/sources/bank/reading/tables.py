"""A statement as CSV or Excel: account details, a row of headings, a row for each movement, and totals."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import pairwise

from ledger.importing.amounts import SIDE, Amount
from ledger.importing.body import holds, repeats_header
from ledger.importing.conventions import amount_in, date_in, settle_amounts, settle_dates
from ledger.importing.dates import Readings, parse_date
from ledger.importing.entries import read_currencies
from ledger.importing.errors import AmbiguousDates, BadFile, BadValueError, quote
from ledger.importing.grid import Grid
from ledger.importing.header import Header, Vocabulary, find_header
from ledger.importing.source import Source
from ledger.importing.table import Cell, Table, cell_text
from ledger.importing.titles import title_lines
from ledger.importing.words import meanings, mentions, word_key
from ledger.sources.bank.reading.records import Entry, Statement, last_digits, lines_of, span_of

MOVEMENTS = ("credit", "debit", "amount")
BANK = Vocabulary("line", "bank", "narration", ("date",), (*MOVEMENTS, "balance"))
ACCOUNT = re.compile(r"\b(?:account|a/c|acct)\b\D{0,25}?(?P<number>[x*\d][x*\d -]{4,30}\d)", re.IGNORECASE)
DAY = r"\d{1,4}[-/. ]\w{1,9}[-/. ,]{1,2}\d{2,4}"
PERIOD = re.compile(rf"(?P<start>{DAY})\W{{0,5}}(?:\bto\b|-)(?: date)?\W{{0,5}}(?P<end>{DAY})", re.IGNORECASE)
LIKE_A_DATE = re.compile(DAY)


def read(source: Source, usual_order: str) -> Statement:
    name = source.findings.name
    table = max(source.tables, key=lambda table: len(header_of(table).columns))
    grid = Grid(table, header_of(table), source.findings)
    if not (grid.has("date") and grid.has("narration", "payer") and grid.has("credit", "amount")):
        found = ", ".join(quote(heading) for heading in grid.header.headings[:10] if heading)
        needed = "It does not look like a bank statement, which has a date, a narration, and a deposit or an amount"
        raise BadFile(name, [f"{needed}. The headings found are {found or 'none'}."])
    rows = movement_rows(grid)
    written = {field: grid.parse(rows, field, amount_in) for field in MOVEMENTS}
    written["balance"] = grid.parse(rows, "balance", balance_in)
    dated = grid.parse(rows, "date", date_in)
    currencies = read_currencies(grid, rows, written, source.options.currency)
    grid.findings.raise_problems()
    days, order = read_days(grid, dated, source.options.date_order, usual_order)
    figures = settle_amounts(grid, written, set(currencies.values()))
    entries = [
        Entry(
            row,
            days[row],
            movement_on(grid, row, figures),
            currencies[row],
            narration_of(grid, row),
            grid.text(row, "reference"),
        )
        for row in rows
    ]
    grid.findings.raise_problems()
    check_sides(grid, entries)
    opening, closing = check_balances(grid, entries, figures["balance"])
    titles = " ".join(title_lines(grid))
    first, last = span_of([*days.values(), *period_in(titles, order)], name)
    account = last_digits(named["number"]) if (named := ACCOUNT.search(titles)) else ""
    return Statement("table", account, first, last, lines_of(entries, name), opening, closing)


def header_of(table: Table) -> Header:
    """Where amount and balance each have a Dr/Cr column, the amount's is the first."""
    header = find_header(table, BANK)
    return header.without("amount", "side") if {"credit", "debit"} <= header.columns.keys() else header


def movement_rows(grid: Grid) -> list[int]:
    """Return the rows that move money. A narration that runs on to the next row is joined to its own."""
    rows: list[int] = []
    is_open = False  # The row above was a movement, or the rest of one.
    for row in grid.filled_rows():
        day, cells = grid.text(row, "date"), list(filter(None, map(cell_text, grid.table.rows[row - 1])))
        is_dated = bool(LIKE_A_DATE.match(day)) or (
            holds(grid, row, ("date",), date_in) and bool(narration_of(grid, row))
        )
        has_money = any(grid.text(row, field) for field in MOVEMENTS)
        if repeats_header(grid, row) or mentions(cells[:3], "bank", "balance_row"):
            is_open = False
        elif is_dated and not has_money and narration_of(grid, row) and rows:
            grid.findings.refuse(row, f"Row {row} has a date and a narration, but no amount.")
        elif has_money and (is_dated or (is_open and not day and narration_of(grid, row))):
            if not day:  # Some banks date only the first line of each day.
                grid.put(row, "date", grid.cell(rows[-1], "date"))
            rows.append(row)
            is_open = True
        elif is_open and grid.has("narration") and cells == [grid.text(row, "narration")]:
            grid.put(rows[-1], "narration", f"{grid.text(rows[-1], 'narration')} {cells[0]}")
        elif (
            is_open
            and day
            and narration_of(grid, row)
            and holds(grid, row, MOVEMENTS, amount_in)
            and not holds(grid, row, ("date",), amount_in)
        ):
            grid.refuse(row, "date", "is not a date")
        else:
            is_open = False
    return rows


def narration_of(grid: Grid, row: int) -> str:
    return " / ".join(filter(None, (grid.text(row, "payer"), grid.text(row, "narration"))))


def balance_in(cell: Cell) -> Amount | None:
    """To a bank, Cr is money that the firm has, which is the reverse of a customer's ledger."""
    amount = amount_in(cell)
    if amount and SIDE.search(cell_text(cell).casefold()):
        return amount._replace(point=amount.point and -amount.point, comma=amount.comma and -amount.comma)
    return amount


def read_days(grid: Grid, dated: dict[int, Readings], given: str | None, usual: str) -> tuple[dict[int, date], str]:
    try:
        days = settle_dates(grid, {"date": dated}, given)["date"]
    except AmbiguousDates:
        days = settle_dates(grid, {"date": dated}, usual)["date"]
    grid.findings.raise_problems()
    telling = (("dmy" if days[row] == each.dmy else "mdy") for row, each in dated.items() if each.dmy != each.mdy)
    return days, next(telling, given or usual)


def movement_on(grid: Grid, row: int, figures: dict[str, dict[int, Decimal]]) -> Decimal:
    """Return what came in, or below zero what went out."""
    credit, debit, amount = (figures[field].get(row) for field in MOVEMENTS)
    if credit is debit is amount is None:
        grid.refuse_blank(row, next(field for field in MOVEMENTS if grid.text(row, field)))
    elif credit and debit:
        grid.refuse(row, "credit", "stands beside a withdrawal, so the row's cells may have shifted")
    elif amount is None:
        is_marked = SIDE.search(grid.text(row, "credit").casefold())
        return (abs(credit) if is_marked else credit) if credit else -abs(debit or Decimal(0))
    elif side := meanings("bank", "sides").get(word_key(grid.text(row, "side"))):
        return abs(amount) if side == "credit" else -abs(amount)
    else:
        return -amount if SIDE.search(grid.text(row, "amount").casefold()) else amount
    return Decimal(0)


def check_sides(grid: Grid, entries: list[Entry]) -> None:
    """A list of amounts with nothing to tell money in from money out may be of either."""
    if grid.has("credit", "balance") or any(entry.amount < 0 for entry in entries):
        return
    sides = meanings("bank", "sides")
    for entry in entries:
        if word_key(grid.text(entry.row, "side")) not in sides and not SIDE.search(
            grid.text(entry.row, "amount").casefold()
        ):
            problem = f"{grid.describe(entry.row, 'amount')} does not say whether the money came in or went out."
            raise BadFile(grid.findings.name, [f"{problem} Download the statement with its balance."])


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


def period_in(titles: str, order: str) -> list[date | None]:
    with suppress(BadValueError):
        if found := PERIOD.search(titles):
            return [getattr(parse_date(text), order) for text in found.groups()]
    return []
