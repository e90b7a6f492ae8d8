"""A plain list of money received: a row for each receipt, or for each invoice that a receipt paid."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cache

from ledger.importing.body import holds, is_total_label
from ledger.importing.conventions import amount_in
from ledger.importing.entries import Entries, Entry, number_in
from ledger.importing.errors import quote
from ledger.importing.findings import Findings
from ledger.importing.grid import Grid, is_blank
from ledger.importing.header import AMOUNT_FIELDS, DATE_FIELDS, Header, Vocabulary, find_header, spellings
from ledger.importing.layouts.base import Layout, check_not_repeated, refuse
from ledger.importing.records import AllocationRecord, Books, Coverage, CreditKind, ReceiptRecord
from ledger.importing.table import Table, cell_text
from ledger.importing.titles import line_of, title_lines
from ledger.importing.words import meanings, word_file, word_key
from ledger.names import name_key, number_key

# Receipt numbers often start again each year, and India's financial year begins in April.
FIRST_MONTH = 4
NUMBER = re.compile(r"\d[^\s,;&+|]*")
NONZERO = re.compile(r"[1-9]")


class PaymentList(Layout):
    name = "payment_list"
    title = "List of payments received"
    coverage = Coverage.MOVEMENTS
    vocabulary = Vocabulary("payment", "payments", "customer", (*DATE_FIELDS, "invoice_date"), AMOUNT_FIELDS)

    def header(self, table: Table) -> Header:
        return find_header(table, self.vocabulary)

    def recognises(self, table: Table, header: Header) -> bool:
        """Weighs the signs of payments against those of invoices, which often say how and when they were paid."""
        ours, theirs = header.columns, find_header(table).columns
        if not ours.keys() >= {"customer", "issue_date", "amount"} or theirs.keys() & {"due_date", "balance"}:
            return False
        grid = Grid(table, header, Findings(""))
        titles = [table.sheet, *title_lines(grid)]
        has_two_amounts = any(theirs[field].index != ours["amount"].index for field in theirs.keys() & AMOUNT_FIELDS)
        if has_two_amounts or mentions([*titles, *header.headings], "invoices"):
            return False
        signs = [index for index, heading in enumerate(header.headings) if is_sign(heading)]
        # A list gives its own number or date before it quotes another document's.
        if signs and signs[0] < theirs.get("number", ours["amount"]).index:
            return True
        if (kinds := kinds_in(grid)) and kinds <= {"receipt", "payment"}:
            return True
        dates = {theirs[field].index for field in theirs.keys() & DATE_FIELDS} | {ours["issue_date"].index}
        if len(dates) > 1 or words_under(grid, "kind", "mode", "payment_state") & set(keys("invoice_cells")):
            return False
        invoice = ours.get("invoice_number")
        may_be_sales = invoice and (invoice.index < ours["customer"].index or grid.has("payment_state"))
        is_titled = any(word_key(title).startswith(keys("titles")) for title in titles)
        return bool(signs) or is_titled or (grid.has("mode") and not may_be_sales)

    def tidy(self, grid: Grid) -> Grid:
        """Drops cancelled rows that were left empty, and keeps a payment with no date from passing for a total."""
        for row in grid.filled_rows():
            has_money = grid.text(row, "customer") and holds(grid, row, ("amount",), amount_in)
            is_bare = not (grid.text(row, "issue_date") or grid.text(row, "number"))
            if is_void(grid, row) and (is_bare or not has_money):
                grid.pass_over(row)
            elif has_money and is_bare and not is_total_label(line_of(grid.table.rows[row - 1])):
                grid.refuse_blank(row, "issue_date")
        return grid

    def check_headings(self, grid: Grid) -> None:
        party = grid.header.columns["customer"].heading
        labels = [grid.table.sheet, *title_lines(grid), *grid.header.headings]
        if mentions(labels, "money_out") or mentions([party], "supplier"):
            refuse(grid, "This is a list of money paid out, against payables. Export the payments received instead.")
        if not (mentions(labels, "money_in") or "receipt" in kinds_in(grid)):
            doubt = "Nothing says whether these payments were received or paid out"
            refuse(grid, f'{doubt}. If they were received, rename the column {quote(party)} to "Customer".')
        for index, heading in enumerate(grid.header.headings):
            cells = (cell_text(row[index]) for row in grid.table.rows[grid.header.index + 1 :] if index < len(row))
            if mentions([heading], "other_figures") and any(map(NONZERO.search, cells)):
                advice = "Delete it if each row's amount is the money received, for that row's invoice alone"
                refuse(grid, f"The column {quote(heading)} is not read in a list of payments. {advice}.")
            for column in grid.header.columns.values():
                check_not_repeated(grid, index, column)

    def fill(self, grid: Grid, entries: Entries, books: Books) -> Books:
        for field in ("reference", "invoice_number"):
            grid.parse((entry.row for entry in entries.rows), field, number_in)
        has_receipts = "receipt" in kinds_in(grid)
        receipts, voided = [], []
        for external_id, rows in identify(grid, entries.rows):
            if standing := [entry for entry in rows if stands(grid, entry, has_receipts)]:
                receipts.append(receipt_of(grid, entries, standing, external_id))
            elif external_id:
                voided.append(external_id)
        return replace(books, receipts=sorted(receipts, key=lambda receipt: receipt.row), voided_ids=voided)


@cache
def keys(name: str) -> tuple[str, ...]:
    return tuple(map(word_key, word_file("payments")[name]))


def mentions(texts: Iterable[str], name: str) -> bool:
    """Says whether the texts hold one of the named phrases, as whole words."""
    words = " ".join(re.findall(r"[a-z]+|\n", re.sub("(?<=[a-z])(?=[A-Z])", " ", "\n".join(texts)).casefold()))
    return any(f" {phrase} " in f" {words} " for phrase in word_file("payments")["phrases"][name])


def is_sign(heading: str) -> bool:
    return any(word_key(words) in keys("signs") for words, _ in spellings(heading))


def words_under(grid: Grid, *fields: str) -> set[str]:
    """Returns the keys of the words in these columns, leaving out totals and repeated headings."""
    rows = [row for row in grid.filled_rows() if NONZERO.search(grid.text(row, "issue_date"))]
    return {word_key(grid.text(row, field)) for field in fields for row in rows} - {""}


def kinds_in(grid: Grid) -> set[str | None]:
    return set(map(meanings("payments", "kinds").get, words_under(grid, "kind")))


def is_void(grid: Grid, row: int) -> bool:
    return meanings("payments", "statuses").get(word_key(grid.text(row, "payment_state"))) == "void"


def stands(grid: Grid, entry: Entry, has_receipts: bool) -> bool:
    """Says whether the row is money that came and stayed, and refuses a row that leaves that in doubt."""
    row, amount = entry.row, entry.amount or 0
    if is_void(grid, row) or not amount:
        grid.findings.warn("left out, because it is cancelled, has failed or is for nothing.", row)
        return False
    status, kind = grid.text(row, "payment_state"), word_key(grid.text(row, "kind"))
    meaning = meanings("payments", "kinds").get(kind)
    if amount < 0:
        grid.refuse(row, "amount", "is negative. Write money received as a positive amount, and leave out refunds")
    elif kind and (not meaning or (meaning == "payment" and has_receipts)):
        grid.refuse(row, "kind", "is not known to be money received. Write Receipt, or delete the row")
    elif word_key(status) and not is_blank(status) and word_key(status) not in meanings("payments", "statuses"):
        grid.refuse(row, "payment_state", "does not say whether the money came. Write Received or Cancelled")
    elif mentions((text for text in map(cell_text, grid.table.rows[row - 1]) if text != entry.customer), "void"):
        advice = 'Put Cancelled under "Status" if this one was, and otherwise reword it'
        grid.findings.refuse(row, f"Row {row} speaks of a payment that was cancelled or bounced. {advice}.")
    return True


def identify(grid: Grid, entries: list[Entry]) -> list[tuple[str, list[Entry]]]:
    """Groups the rows into receipts, each with an id that a corrected amount or date does not change.

    The id is made from the customer, the financial year and the receipt's number, or else its reference. A number that
    is used again within the year is told apart by its date. A reference that is used again identifies nothing.
    """
    named: defaultdict[tuple[str, str, str, str], dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    receipts = []
    for entry in entries:
        if field := next((name for name in ("number", "reference") if NONZERO.search(grid.text(entry.row, name))), ""):
            year = entry.issue_date.year - (entry.issue_date.month < FIRST_MONTH)
            key = (field, number_key(grid.text(entry.row, field)), name_key(entry.customer), str(year))
            named[key][f"{entry.issue_date} {entry.currency}"].append(entry)
        else:
            receipts.append(("", [entry]))
    for key, days in named.items():
        digest = hashlib.blake2b("\n".join(key).encode(), digest_size=16).hexdigest()
        for day in days:
            external_id = digest if day == min(days) else f"{digest} {day}"
            receipts.append((external_id if key[0] == "number" or len(days) == 1 else "", days[day]))
    return receipts


def receipt_of(grid: Grid, entries: Entries, rows: list[Entry], external_id: str) -> ReceiptRecord:
    first = rows[0]
    shares: Counter[tuple[str, date | None]] = Counter()
    seen: dict[tuple[object, ...], int] = {}
    for entry in rows:
        invoice, issued = grid.text(entry.row, "invoice_number"), entries.dates["invoice_date"].get(entry.row)
        earlier = seen.setdefault((invoice, issued, grid.text(entry.row, "reference"), entry.amount), entry.row)
        if earlier != entry.row:
            grid.findings.refuse(entry.row, f"Row {entry.row} repeats row {earlier}. Delete one, or add them together.")
        elif len(numbers := NUMBER.findall(invoice)) > 1:
            grid.findings.warn("several invoices share one amount, so it is not set against any of them.", entry.row)
        elif numbers and NONZERO.search(invoice):
            shares[invoice.removeprefix("'"), issued] += entry.amount or 0
    return ReceiptRecord(
        row=first.row,
        external_id=external_id,
        kind=CreditKind.RECEIPT,
        number=first.number,
        customer=first.customer,
        date=first.issue_date,
        currency=first.currency,
        amount=sum(entry.amount or 0 for entry in rows),
        allocations=tuple(
            AllocationRecord(invoice, issued, max(first.issue_date, issued or first.issue_date), amount)
            for (invoice, issued), amount in shares.items()
        ),
        reference=grid.text(first.row, "reference").removeprefix("'"),
    )
