"""A plain list of money received: a row for each receipt, or for each invoice that a receipt paid."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import permutations

from ledger.importing import words
from ledger.importing.body import holds, is_total_label
from ledger.importing.conventions import amount_in
from ledger.importing.entries import Entries, Entry, number_in
from ledger.importing.errors import quote
from ledger.importing.findings import Findings
from ledger.importing.grid import Grid, is_blank
from ledger.importing.header import AMOUNT_FIELDS, DATE_FIELDS, Column, Header, Vocabulary, find_header, spellings
from ledger.importing.layouts.base import Layout, check_not_repeated, refuse
from ledger.importing.plain.figures import NONZERO, adds_up, sample_figures
from ledger.importing.records import AllocationRecord, Books, Coverage, CreditKind, ReceiptRecord
from ledger.importing.statuses import Words, ask_about, key_of
from ledger.importing.table import Table, cell_text
from ledger.importing.titles import line_of, title_lines
from ledger.importing.words import meanings, word_file, word_key
from ledger.names import name_key, number_key

# Receipt numbers often start again each year, and India's financial year begins in April.
FIRST_MONTH = 4
NUMBER = re.compile(r"\d[^\s,;&+|]*")
RECEIVED_OR_PAID = {"received": "They were received from customers", "paid": "We paid them to suppliers"}
NET_OR_GROSS = {"net": "It is the money that came, after that", "gross": "It is the figure before that was taken off"}
STATES = {"received": "The money came", "void": "The money has not come, or went back"}


class PaymentList(Layout):
    kind = "payments"
    name = "payment_list"
    title = "List of payments received"
    coverage = Coverage.MOVEMENTS
    vocabulary = Vocabulary(
        "payment", "payments", "customer", (*DATE_FIELDS, "invoice_date"), (*AMOUNT_FIELDS, "applied", "unused")
    )

    def header(self, table: Table) -> Header:
        return find_header(table, self.vocabulary)

    def recognises(self, table: Table, header: Header) -> bool:
        """Weighs the signs of payments against those of invoices, which often say how and when they were paid."""
        ours, theirs = header.columns, find_header(table).columns
        if not ours.keys() >= {"customer", "issue_date", "amount"} or "due_date" in theirs:
            return False
        grid = Grid(table, header, Findings(""))
        titles = [table.sheet, *title_lines(grid)]
        if mentions(titles, "invoices"):
            return False
        signs = [index for index, heading in enumerate(header.headings) if is_sign(heading)]
        signs = sorted(signs + [ours[field].index for field in ("issue_date", "amount") if ours[field].is_guess])
        # A list gives its own number or date before it quotes another document's.
        leads = bool(signs) and signs[0] < theirs.get("number", ours["amount"]).index
        is_titled = any(word_key(title).startswith(keys("titles")) for title in titles)
        dates = {theirs[field].index for field in theirs.keys() & DATE_FIELDS} | {ours["issue_date"].index}
        figures = {theirs[field].index for field in theirs.keys() & AMOUNT_FIELDS} | {ours["amount"].index}
        if len(figures) > 1 or mentions(header.headings, "invoices"):
            # Beside a bill's own figures, it takes a row that is dated by its payment alone.
            is_received = "paid" in theirs or is_sign(ours["amount"].heading)
            return (leads or is_titled) and len(dates) == 1 and (is_received or is_titled)
        if leads or ((kinds := kinds_in(grid)) and kinds <= {"receipt", "payment"}):
            return True
        if words_under(grid, "kind", "mode", "payment_state") & set(keys("invoice_cells")):
            return False
        if is_titled or (signs and "amount" not in theirs):
            return True
        invoice = ours.get("invoice_number")
        may_be_sales = invoice and (invoice.index < ours["customer"].index or grid.has("payment_state"))
        return len(dates) == 1 and (bool(signs) or (grid.has("mode") and not may_be_sales))

    def tidy(self, grid: Grid) -> Grid:
        """Drops cancelled rows that were left empty, and keeps a payment with no date from passing for a total."""
        for row in grid.filled_rows():
            has_money = grid.text(row, "customer") and holds(grid, row, ("amount",), amount_in)
            is_bare = not (grid.text(row, "issue_date") or grid.text(row, "number"))
            if is_void(grid, row) and (is_bare or not has_money):
                grid.pass_over(row)
            elif has_money and is_bare and not is_total_label(line_of(grid.table.rows[row - 1])):
                grid.refuse_blank(row, "issue_date")
        return grid if grid.header.is_mapped else with_deductions(grid)

    def check_headings(self, grid: Grid) -> None:
        for index in range(len(grid.header.headings)):
            for column in grid.header.columns.values():
                check_not_repeated(grid, index, column)
        if grid.header.is_mapped:
            return
        labels = [grid.table.sheet, *title_lines(grid), *grid.header.headings]
        is_paid_out = mentions(labels, "money_out") or mentions([grid.header.columns["customer"].heading], "supplier")
        if not (is_paid_out or mentions(labels, "money_in") or "receipt" in kinds_in(grid)):
            question = "Were these payments received, or paid out against payables?"
            is_paid_out = grid.findings.ask("direction", question, RECEIVED_OR_PAID) == "paid"
        if is_paid_out:
            refuse(grid, "This is a list of money paid out, against payables. Export the payments received instead.")
        for column in grid.header.unread():
            if mentions([column.heading], "other_figures") and has_figures(grid, column):
                advice = "Delete it if each row's amount is the money received, for that row's invoice alone"
                refuse(grid, f"The column {quote(column.heading)} is not read in a list of payments. {advice}.")

    def adjust(self, grid: Grid, entries: Entries) -> None:
        """Some books sign every payment as a credit."""
        is_signed = all((entry.amount or 0) <= 0 for entry in entries.rows)
        is_gross = any(entry.deducted for entry in entries.rows) and includes_deductions(grid)
        for entry in entries.rows:
            entry.amount = abs(entry.amount or 0) if is_signed else entry.amount or 0
            entry.amount -= entry.deducted if is_gross else 0

    def fill(self, grid: Grid, entries: Entries, books: Books) -> Books:
        for field in ("reference", "invoice_number"):
            grid.parse((entry.row for entry in entries.rows), field, number_in)
        has_receipts, unknown = "receipt" in kinds_in(grid), Words()
        receipts, voided = [], []
        for external_id, rows in identify(grid, entries.rows):
            if standing := [entry for entry in rows if stands(grid, entry, has_receipts, unknown)]:
                receipts += receipts_of(grid, entries, standing, external_id)
            elif external_id:
                voided.append(external_id)
        ask_about(grid, unknown, (entry.row for entry in entries.rows), "status", STATES)
        return replace(books, receipts=sorted(receipts, key=lambda receipt: receipt.row), voided_ids=voided)


def has_figures(grid: Grid, column: Column) -> bool:
    return any(map(NONZERO.search, grid.texts(grid.filled_rows(), column).values()))


def with_deductions(grid: Grid) -> Grid:
    """Read the columns of tax withheld and discounts, and take as the amount any column that is net of them."""
    header, rows = grid.header, [row for row in grid.filled_rows() if grid.text(row, "issue_date")]
    _, figures = sample_figures(grid, rows, [header.columns["amount"], *header.unread()])
    amount = figures.pop(header.columns["amount"].index, None)
    deductions = [each for each in figures.values() if each.sense in ("deduction", "discount")]
    for each in deductions:
        header = header.adding("deduction", each.column)
    others = [each for each in figures.values() if deductions and each not in deductions]
    for net, gross in (pair for each in others if amount for pair in permutations((each, amount))):
        if adds_up(net.values, gross.values, *(part.signed() for part in deductions)):
            header = header.without("amount").adding("amount", net.column).adding("gross", gross.column)
            break
    return grid.with_header(header)


def includes_deductions(grid: Grid) -> bool:
    """Say whether the amount is the figure before tax was withheld. Only a heading such as "Amount" leaves doubt."""
    heading = grid.header.columns["amount"].heading
    if grid.header.is_mapped or grid.has("gross") or is_sign(heading) or mentions([heading], "money_that_came"):
        return False
    question = f"Is {quote(heading)} before or after {quote(grid.header.columns['deduction'].heading)}?"
    return grid.findings.ask("amount", question, NET_OR_GROSS) == "gross"


@cache
def keys(name: str) -> tuple[str, ...]:
    return tuple(map(word_key, word_file("payments")[name]))


def mentions(texts: Iterable[str], name: str) -> bool:
    return words.mentions(texts, "payments", name)


def is_sign(heading: str) -> bool:
    return any(word_key(words) in keys("signs") for words, _ in spellings(heading))


def words_under(grid: Grid, *fields: str) -> set[str]:
    """Returns the keys of the words in these columns, leaving out totals and repeated headings."""
    rows = [row for row in grid.filled_rows() if NONZERO.search(grid.text(row, "issue_date"))]
    return {word_key(grid.text(row, field)) for field in fields for row in rows} - {""}


def kinds_in(grid: Grid) -> set[str | None]:
    return set(map(meanings("payments", "kinds").get, words_under(grid, "kind")))


def state_of(grid: Grid, row: int) -> str | None:
    """Return "received" or "void", or None if the row's status is not understood."""
    status = grid.text(row, "payment_state")
    if not word_key(status) or is_blank(status):
        return "received"
    answer = grid.findings.answers.get(key_of("status", status), "")
    return answer if answer in STATES else meanings("payments", "statuses").get(word_key(status))


def is_void(grid: Grid, row: int) -> bool:
    return state_of(grid, row) == "void"


def stands(grid: Grid, entry: Entry, has_receipts: bool, unknown: Words) -> bool:
    """Say whether the row is money that came and stayed. A row that leaves doubt is refused or noted in `unknown`."""
    row, amount = entry.row, entry.amount or 0
    if is_void(grid, row) or not (amount or entry.deducted):
        grid.findings.warn("left out, because it is cancelled, has failed or is for nothing.", row)
        return False
    kind = word_key(grid.text(row, "kind"))
    meaning = meanings("payments", "kinds").get(kind)
    if amount < 0:
        grid.refuse(row, "amount", "is negative. Write money received as a positive amount, and leave out refunds")
    elif kind and (not meaning or (meaning == "payment" and has_receipts)):
        grid.refuse(row, "kind", "is not known to be money received. Write Receipt, or delete the row")
    elif state_of(grid, row) is None:
        unknown.unknown["payment_state"][row] = grid.text(row, "payment_state")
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


def receipts_of(grid: Grid, entries: Entries, rows: list[Entry], external_id: str) -> list[ReceiptRecord]:
    """Return the payment, and what was withheld from it."""
    first, applied, unused = rows[0], entries.amounts["applied"], entries.amounts["unused"]
    check_not_repeated_rows(grid, entries, rows)
    shares = {each.row: applied.get(each.row, (each.amount or 0) - unused.get(each.row, 0)) for each in rows}
    amount = sum(each.amount or 0 for each in rows)
    if (
        first.row in applied
        and len({each.amount for each in rows}) == 1
        and sum(shares.values()) <= (first.amount or 0)
    ):
        amount = first.amount or 0  # Each row repeats the payment beside one invoice's share of it.
    if sum(shares.values()) > amount or min(shares.values()) < 0:
        grid.refuse(first.row, "amount", "is less than what was applied or left unused")
    receipt = ReceiptRecord(
        row=first.row,
        external_id=external_id,
        kind=CreditKind.RECEIPT,
        number=first.number,
        customer=first.customer,
        date=first.issue_date,
        currency=first.currency,
        amount=amount,
        allocations=allocations_of(grid, entries, first.issue_date, shares),
        reference=grid.text(first.row, "reference").removeprefix("'"),
    )
    deducted = {each.row: each.deducted for each in rows if each.deducted}
    is_tax = deducted and mentions([grid.header.columns["deduction"].heading], "withheld")
    kept = replace(
        receipt,
        external_id=external_id and f"{external_id}:withheld",
        kind=CreditKind.WITHHELD if is_tax else CreditKind.ADJUSTMENT,
        amount=sum(deducted.values()),
        allocations=allocations_of(grid, entries, first.issue_date, deducted),
    )
    return [each for each in (receipt, kept) if each.amount > 0]


def check_not_repeated_rows(grid: Grid, entries: Entries, rows: list[Entry]) -> None:
    seen: dict[tuple[object, ...], int] = {}
    for entry in rows:
        invoice, issued = grid.text(entry.row, "invoice_number"), entries.dates["invoice_date"].get(entry.row)
        earlier = seen.setdefault((invoice, issued, grid.text(entry.row, "reference"), entry.amount), entry.row)
        if earlier != entry.row:
            grid.findings.refuse(entry.row, f"Row {entry.row} repeats row {earlier}. Delete one, or add them together.")
        elif len(NUMBER.findall(invoice)) > 1:
            grid.findings.warn("several invoices share one amount, so it is not set against any of them.", entry.row)


def allocations_of(grid: Grid, entries: Entries, day: date, shares: dict[int, int]) -> tuple[AllocationRecord, ...]:
    """Set each row's share against its invoice, if it names just one."""
    by_invoice: Counter[tuple[str, date | None]] = Counter()
    for row, share in shares.items():
        invoice = grid.text(row, "invoice_number")
        if share > 0 and len(NUMBER.findall(invoice)) == 1 and NONZERO.search(invoice):
            by_invoice[invoice.removeprefix("'"), entries.dates["invoice_date"].get(row)] += share
    return tuple(
        AllocationRecord(invoice, issued, max(day, issued or day), amount)
        for (invoice, issued), amount in by_invoice.items()
    )
