"""Accounts for the columns of words and dates that say, outside any status column, what became of a bill."""

from functools import cache

from ledger.importing.direction import types_in
from ledger.importing.entries import Entry
from ledger.importing.errors import quote
from ledger.importing.grid import Grid
from ledger.importing.header import Column, content_under, sample_under
from ledger.importing.statuses import STATUS_CHOICES, Words, ask_about, key_of, kind_in, status_in, stronger
from ledger.importing.words import first_sense, meanings, mentions, shape_of, word_key

YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0"}
ENDED = ("void", "draft", "written_off")
OPPOSITES = {"paid": "unpaid", "unpaid": "paid"}
SHOW_PAYMENT = ("paid_date", "paid", "balance", "status", "payment_status")
FLAGS = {
    "ignore": "Nothing that changes what is owed",
    "paid": "The bill is paid",
    "unpaid": "The bill is owed, and a no that it is paid",
}
PROOFS = {"ignore": "No, it says nothing of that", "paid": "Yes, those bills are paid in full"}
DATE_CHOICES = {"ignore": "Nothing that changes what is owed", "paid_date": "The day on which the bill was paid"}


def account_for_words(grid: Grid, rows: list[int]) -> Grid:
    """Find a column of types or of payment dates by what it holds, and mark those that may hold a status."""
    for column in grid.header.unread():
        if not (sample := sample_under(grid.table, grid.header.index, column.index)):
            continue
        if content_under(grid.table, grid.header.index, column.index) == "dates":
            role = role_of_dates(grid, rows, column)
        elif proves_payment(grid, rows, column):
            role = "proof"
        elif set(map(word_key, sample)) <= {"dr", "cr"} or mentions([column.heading], "columns", "side"):
            role = "side"
        elif holds_types(sample) and not any(map(kind_in, types_in(grid))):
            grid, role = grid.with_header(grid.header.without("kind")), "kind"
        elif mentions([column.heading], "columns", "other_subject"):
            role = ""
        elif set(map(word_key, sample)) <= YES | NO:
            role = "flag" if flag_of(grid, column) else ""
        else:
            texts, only_exact = (
                {shape_of(cell) for cell in grid.distinct(column) if isinstance(cell, str)},
                is_descriptive(column),
            )
            role = "remark" if any(remark_in(text, only_exact) for text in texts) else ""
        if role:
            grid = grid.with_header(grid.header.adding(role, column))
    return grid


def holds_types(sample: list[str]) -> bool:
    kinds = [meanings("values", "kinds").get(word_key(text)) for text in sample]
    return 2 * sum(map(bool, kinds)) > len(kinds) and any(kind_in(text) == "sale" or " " in text for text in sample)


def role_of_dates(grid: Grid, rows: list[int], column: Column) -> str:
    """Dates that only some bills have may be when they were paid, if nothing else in the list says so."""
    sense = first_sense(column.heading, "columns", "dates")
    if sense in ENDED:
        return "flag"
    if sense or grid.has(*SHOW_PAYMENT):
        return ""
    if not 0 < len(dated := grid.texts(rows, column)) < len(rows):
        return ""
    row = min(dated)
    question = f"What does the column {quote(column.heading)} hold? Row {row} has {quote(dated[row])} there."
    return (
        "paid_date"
        if grid.findings.ask(key_of("column", column.heading), question, DATE_CHOICES) == "paid_date"
        else ""
    )


def proves_payment(grid: Grid, rows: list[int], column: Column) -> bool:
    """A cheque number or a mode of payment that only some bills have may be all that shows them to be paid."""
    if grid.has(*SHOW_PAYMENT, "proof") or not mentions([column.heading], "columns", "proof_of_payment"):
        return False
    if not 0 < len(filled := grid.texts(rows, column)) < len(rows):
        return False
    question = f"Only some bills have anything under {quote(column.heading)}, as in row {min(filled)}. Are they paid?"
    return grid.findings.ask(key_of("column", column.heading), question, PROOFS) == "paid"


def flag_of(grid: Grid, column: Column) -> str:
    """Return the status that a yes under this heading gives, as under "Cancelled?" or "isOpen"."""
    if (sense := first_sense(column.heading, "columns", "dates")) in ENDED:
        return sense
    key = word_key(column.heading).removeprefix("is").removesuffix("yn").removesuffix("flag")
    if flag := meanings("values", "flags").get(key, ""):
        return flag
    if first_sense(column.heading, "columns", "figures") not in ("paid", "balance") or grid.has(*SHOW_PAYMENT):
        return ""
    answer = grid.findings.ask(
        key_of("column", column.heading), f"What does a yes under {quote(column.heading)} mean?", FLAGS
    )
    return answer if answer in OPPOSITES else ""


def is_descriptive(column: Column) -> bool:
    return mentions([column.heading], "columns", "descriptive")


def remark_in(text: str, only_exact: bool) -> str:
    """Return the status that a remark gives, "unclear" if it may give one, and otherwise nothing."""
    if not mentions([text], "values", "money_matters"):
        return ""
    if only_exact and word_key(text) not in meanings("values", "statuses"):
        return ""
    status = status_in(text)
    return status if status in (*ENDED, *OPPOSITES) else "unclear"


def apply_sides(grid: Grid, entries: list[Entry]) -> None:
    """Make negative the figures of each row that a column of its own marks Cr."""
    for entry in entries if grid.has("side") else ():
        if word_key(grid.text(entry.row, "side")) in ("cr", "c", "credit"):
            entry.amount, entry.balance = (each and -abs(each) for each in (entry.amount, entry.balance))


def apply_remarks(grid: Grid, entries: list[Entry]) -> None:
    """A flag is a status. A remark is one only for a bill that is otherwise open, and gives way to its figures."""
    by_row = {entry.row: entry for entry in entries}
    for field in grid.header.fields("flag"):
        status, texts = flag_of(grid, grid.header.columns[field]), grid.texts(by_row, grid.header.columns[field])
        for row, text in texts.items():
            said = OPPOSITES.get(status, "") if word_key(text) in NO else status
            if said == "credit":
                by_row[row].kind = said
            else:
                by_row[row].status = stronger(by_row[row].status, said)
    for row in grid.texts(by_row, grid.header.columns["proof"]) if grid.has("proof") else ():
        by_row[row].status = stronger(by_row[row].status, "paid")
    unclear = Words()
    for field in grid.header.fields("remark"):
        column = grid.header.columns[field]
        read, only_exact = cache(remark_in), is_descriptive(column)
        for row, text in grid.texts(by_row, column).items():
            entry, answer = by_row[row], grid.findings.answers.get(key_of("remark", text), "")
            said = answer if answer in STATUS_CHOICES else read(text, only_exact)
            has_figures = entry.balance is not None or entry.paid is not None
            if not (said and entry.is_open) or (has_figures and not mentions([text], "values", "ends_the_debt")):
                continue
            if said == "unclear" or (said == "paid" and entry.status in ("unpaid", "part_paid") and not answer):
                unclear.unknown[field][row] = text
            else:
                entry.status = said if answer and said != "issued" else stronger(entry.status, said)
    ask_about(grid, unclear, by_row, "remark", STATUS_CHOICES)
