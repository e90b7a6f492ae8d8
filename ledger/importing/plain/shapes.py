"""Gives every row its customer and its invoice, in a list that writes them once for several rows."""

import re
from itertools import pairwise

from ledger.importing.errors import quote
from ledger.importing.plain.figures import NONZERO
from ledger.importing.tables.body import holds, is_total_label, repeats_header
from ledger.importing.tables.grid import Grid
from ledger.importing.tables.header import content_of
from ledger.importing.tables.table import cell_text
from ledger.importing.values.conventions import amount_in, date_in
from ledger.importing.values.currencies import iso_codes
from ledger.importing.values.statuses import kind_in
from ledger.importing.words import meanings, mentions, word_file, word_key
from ledger.names import name_key

# What a line of an invoice takes from the row above it.
OF_THE_INVOICE = (
    "number",
    "customer",
    "customer_id",
    "issue_date",
    "due_date",
    "paid_date",
    "currency",
    "status",
    "kind",
)
OF_THE_CUSTOMER = ("customer", "customer_id", "tax_number")
CUSTOMER_LABEL = re.compile(r"^(?:customer|client|party|ledger|account)(?: name)? ?: ?(?=.)", re.IGNORECASE)
BLANK_NAME = {"above": "It belongs to the customer named above it", "missing": "The name is missing"}


def is_bill(grid: Grid, row: int) -> bool:
    return holds(grid, row, ("issue_date",), date_in)


def label_of(grid: Grid, row: int) -> tuple[str, bool]:
    """Return the words of a row that has only one such cell, and whether it has figures too."""
    texts = list(filter(None, map(cell_text, grid.table.rows[row - 1])))
    if len(texts) == 1 and holds(grid, row, grid.header.amount_fields, amount_in):
        return "", False
    words = [text for place, text in enumerate(texts) if not place or (content_of(text) != "amounts" and text != "-")]
    if len(words) > 1 and is_heading_with_details(grid, row, words):
        return next((word for word in words if not NONZERO.search(word)), words[0]), False
    is_label = len(words) == 1 and (len(texts) == 1 or content_of(words[0]) != "amounts")
    return (words[0], len(texts) > 1) if is_label and content_of(words[0]) != "dates" else ("", False)


def is_heading_with_details(grid: Grid, row: int, words: list[str]) -> bool:
    """Say whether the row is a name beside its code, town or phone number, with no figure or date of a bill."""
    is_priced = holds(grid, row, grid.header.amount_fields, amount_in)
    return not (is_priced or "dates" in map(content_of, words) or is_total_label(" ".join(words)))


def heads_of_groups(grid: Grid) -> dict[int, str]:
    """Return the customer whose heading each bill stands under. One heading inside another gives "Outer:Inner"."""
    rows = [row for row in grid.filled_rows() if not repeats_header(grid, row)]
    labels = {row: label_of(grid, row) for row in rows if not is_bill(grid, row)}
    # Only where each group is closed by a total with its name can one be known to lie inside another.
    closed = {name_key(label) for label, has_figures in labels.values() if has_figures}
    within: list[str] = []
    carried: list[str] | None = None  # The groups that were open at a page's end.
    customers = {}
    for row in rows:
        if row not in labels:
            customers[row], carried = ":".join(within), None
            continue
        label, has_figures = labels[row]
        if mentions([label], "values", "carried"):
            carried = list(within)
        elif carried is not None and mentions([label], "values", "brought") and repeats_header(grid, row - 1):
            within = carried  # What lay between was a page's footer, and the next one's title.
        if not label or is_a_note(label) or (has_figures and is_an_entry(label, grid.text(row, "currency"))):
            continue
        ended = [name for name in within if has_figures and closings(name) & {name_key(label)}]
        if ended:
            del within[within.index(ended[-1]) :]
        elif has_figures and is_total_label(label):
            del within[-1:]
        else:
            within = [name for name in within if (closings(name) - {name_key(name)}) & closed]
            within += [] if mentions([label], "values", "not_a_customer") else [CUSTOMER_LABEL.sub("", label)]
    return {row: name for row, name in customers.items() if name}


def is_an_entry(label: str, currency: str) -> bool:
    """Say whether the label is of a customer's money, such as "Advance" or the row's currency, and heads no group."""
    is_currency = label == currency and label in iso_codes()
    return is_currency or word_key(label) in meanings("values", "kinds") or mentions([label], "values", "undated_entry")


def is_a_note(label: str) -> bool:
    """Say whether the label is a page's carry, or a line of details under a customer's name."""
    return any(mentions([label], "values", kind) for kind in ("carried", "brought", "details"))


def closings(name: str) -> set[str]:
    """Return the labels that the total of a customer's group may have."""
    key = name_key(name)
    return {key, *(form.format(key) for form in word_file("values")["group_totals"])}


def name_the_customers(grid: Grid) -> Grid:
    """Fill in the customer from the heading of each group, or from the row above where it is given only once."""
    if grid.has("customer") and not any(grid.cell(row, "issue_date") for row in nameless_rows(grid)):
        return grid
    bills = [row for row in grid.filled_rows() if is_bill(grid, row)]
    if not any(is_named(grid, row) for row in bills) and (heads := heads_of_groups(grid)):
        for row in set(grid.filled_rows()).difference(bills):
            clear_label(grid, row)
        grid = grid if grid.has("customer") else grid.with_new_column("customer", "Customer")
        for row, name in heads.items():
            grid.put(row, "customer", name)
    elif grid.has("customer") and not all(is_named(grid, row) for row in bills):
        carry_names_down(grid, bills)
    return grid


def nameless_rows(grid: Grid) -> list[int]:
    cells = grid.distinct(grid.header.columns["customer"])
    return grid.rows_with("customer", {"", *(cell for cell in cells if not is_name(cell_text(cell)))})


def is_named(grid: Grid, row: int) -> bool:
    return is_name(grid.text(row, "customer"))


def is_name(text: str) -> bool:
    return text != "" and text.casefold() not in word_file("values")["dittos"]


def clear_label(grid: Grid, row: int) -> None:
    """Leave a group's heading or total with only its figures, so that it cannot pass for a bill."""
    label, has_figures = label_of(grid, row)
    cells = grid.table.rows[row - 1]
    left = "Total" if has_figures and is_total_label(label) else ""
    cells[:] = [left if label and (cell_text(cell) == label or not has_figures) else cell for cell in cells]


def carry_names_down(grid: Grid, bills: list[int]) -> None:
    """Give each bill with no name the customer above it.

    A list that names a customer on two rows running does not leave names out on purpose.
    """
    named = [row for row in bills if is_named(grid, row)]
    names = {row: name_key(grid.text(row, "customer")) for row in named}
    blanks = [row for row in bills if not grid.text(row, "customer") and named and row > named[0]]
    blanks = [row for row in blanks if kind_in(grid.text(row, "kind")) != "purchase"]
    is_meant = not any(names.get(one, one) == names.get(other) for one, other in pairwise(bills))
    leads = grid.header.columns["customer"].index < grid.header.columns["issue_date"].index
    leads = leads and grid.header.columns["customer"].index < grid.header.columns["number"].index
    if blanks and is_meant and not (leads and len(set(names.values())) == len(names)):
        heading = quote(grid.header.columns["customer"].heading)
        question = f"Row {blanks[0]} has nothing under {heading}. Whose bill is it?"
        is_meant = grid.findings.ask("blank-customer", question, BLANK_NAME) != "missing"
    for above, row in pairwise(bills):
        if row not in names and (is_meant or grid.text(row, "customer")):
            grid.put(row, "customer", "")
            copy_down(grid, above, row, OF_THE_CUSTOMER)


def continue_invoices(grid: Grid) -> None:
    """Give a row that has only an item and its amount to the invoice above it."""
    if not (
        grid.has("item")
        and any(
            grid.rows_with(field, {""}) for field in filter(grid.has, ("number", "issue_date", "amount", "balance"))
        )
    ):
        return
    above = 0
    for row in grid.filled_rows():
        number, item = grid.text(row, "number"), grid.text(row, "item")
        if number and grid.cell(row, "issue_date") != "" and not is_line_of(grid, row, above):
            above = row
        elif above and item and not is_total_label(item) and number in ("", grid.text(above, "number")):
            if not holds(grid, row, grid.header.amount_fields, amount_in):
                grid.pass_over(row)
            elif not grid.text(row, "issue_date"):
                copy_down(grid, above, row, OF_THE_INVOICE)


def is_line_of(grid: Grid, row: int, above: int) -> bool:
    """Say whether the row repeats the number above it, and leaves the invoice's own figures blank."""
    is_bare = grid.cell(row, "amount") == grid.cell(row, "balance") == ""
    return is_bare and above > 0 and grid.text(row, "number") == grid.text(above, "number")


def copy_down(grid: Grid, above: int, row: int, fields: tuple[str, ...]) -> None:
    for field in fields:
        if grid.has(field) and grid.cell(row, field) == "":
            grid.put(row, field, grid.cell(above, field))
