"""Accounts for every column of numbers that could change what is owed.

The file's own arithmetic speaks first, and its headings second. What neither explains is asked about if it may matter.
"""

from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from ledger.importing.errors import BadFile, quote
from ledger.importing.grid import Grid
from ledger.importing.header import AMOUNT_FIELDS, Column
from ledger.importing.plain.figures import ROUNDING, ZERO, Figures, adds_up, is_near, sample_figures, terms_of
from ledger.importing.statuses import key_of, status_in
from ledger.importing.words import first_sense, mentions

CHOICES = {
    "ignore": "Nothing that changes what is owed",
    "paid": "Money received against the bill",
    "deduction": "Something else that comes off the bill, such as tax withheld or a discount",
    "added": "Something owed on top of the bill's amount, such as tax or interest",
    "balance": "What is still owed",
    "amount": "The bill's full amount",
}
DUE_OR_BILLED = {"balance": "What is still owed, after what was paid", "amount": "The bill's full amount"}
TAKEN_OFF = ("deduction", "advance")
ADDED_ON = ("tax", "charge", "penalty", "")
ENOUGH_ROWS = 4  # On fewer, a column with an unknown heading may repeat the amount because all are paid.
# Whole numbers below this, each a tiny part of its bill, count things such as boxes.
LARGEST_COUNT = Decimal(100)
TINY_SHARE = Decimal("0.02")
# Tax is charged at rates that are multiples of this.
RATE_STEP = Decimal("0.005")
HIGHEST_RATE = Decimal("0.4")


def account_for_figures(grid: Grid, rows: list[int]) -> Grid:
    """Return the grid with each column of numbers in the role that it turns out to have."""
    unread = [each for each in grid.header.unread() if first_sense(each.heading, "columns", "figures") != "other"]
    read = [column for field, column in grid.header.columns.items() if field in (*AMOUNT_FIELDS, "line_amount")]
    account = Account(grid, rows, [*read, *unread])
    account.take_answers()
    account.drop_running_balance()
    account.add_up_age_bands()
    account.find_amount()
    account.check_balance()
    if account.has("balance"):
        account.explain_balance()
    elif account.has("amount"):
        account.explain_the_rest()
    return grid.with_header(account.header)


class Account:
    """The roles found so far, and the columns that have none yet."""

    def __init__(self, grid: Grid, rows: list[int], columns: list[Column]) -> None:
        self.grid, self.header, self.rows = grid, grid.header, rows
        self.sample, self.figures = sample_figures(grid, rows, columns)
        self.explained: set[int] = set()  # The indexes of columns that need no role.
        self.statuses = [
            status_in(grid.text(row, "payment_status")) or status_in(grid.text(row, "status")) for row in self.sample
        ]

    def has(self, role: str) -> bool:
        return role in self.header.columns

    def values(self, role: str) -> tuple[Decimal, ...]:
        """Return each sampled row's sum of the columns in a role."""
        indexes = (self.header.columns[field].index for field in self.header.fields(role))
        columns = [self.figures[index].values for index in indexes if index in self.figures]
        return tuple(sum(row, ZERO) for row in zip(*columns, strict=True)) if columns else (ZERO,) * len(self.sample)

    def off(self, role: str) -> tuple[Decimal, ...]:
        return tuple(-abs(value) for value in self.values(role))

    def left(self, *senses: str) -> list[Figures]:
        """Return the columns that are not yet accounted for: all of them, or those with one of these senses."""
        taken = self.explained | {column.index for column in self.header.columns.values()}
        return [
            each
            for index, each in self.figures.items()
            if index not in taken and each.sense in (senses or [each.sense])
        ]

    def give(self, role: str, column: Column, *, alone: bool = False) -> None:
        header = self.header.without(role) if alone else self.header
        header = replace(
            header, columns={field: each for field, each in header.columns.items() if each.index != column.index}
        )
        self.header = header.adding(role, column)

    def set_aside(self, *columns: Figures) -> None:
        self.explained.update(each.column.index for each in columns)

    def heading_says(self, role: str, what: str) -> bool:
        return mentions([self.header.columns[role].heading], "columns", what)

    def ask(self, figures: Figures, choices: dict[str, str] = CHOICES) -> None:
        """Give the column the role that a person has chosen for it."""
        column = figures.column
        row = next(row for row, value in zip(self.sample, figures.values, strict=True) if value)
        name = quote(column.heading) if column.heading else f"{column.index + 1}, which has no heading,"
        question = (
            f"What does the column {name} hold? Row {row} has {quote(self.grid.texts([row], column)[row])} there."
        )
        self.take(self.grid.findings.ask(self.key(column), question, choices), figures)

    @staticmethod
    def key(column: Column) -> str:
        return key_of("column", column.heading or str(column.index + 1))

    def take(self, answer: str, figures: Figures) -> None:
        if answer in CHOICES and answer != "ignore":
            self.give(answer, figures.column, alone=answer in ("amount", "balance"))
        self.set_aside(figures)

    def take_answers(self) -> None:
        for each in self.left():
            if (answer := self.grid.findings.answers.get(self.key(each.column), "")) in CHOICES:
                self.take(answer, each)

    def drop_running_balance(self) -> None:
        """A balance that grows by each row's amount is the account's, and not the bill's."""
        if not (self.has("balance") and self.has("amount")):
            return
        columns = [self.header.columns[role] for role in ("amount", "balance")]
        _, figures = sample_figures(self.grid, self.rows[: len(self.sample)], columns)
        if len(figures) < len(columns):
            return
        rows = list(zip(*(figures[column.index].values for column in columns), strict=True))
        steps = [(now - before, amount) for (_, before), (amount, now) in pairwise(rows) if before and amount and now]
        moves = [step for step, amount in steps if abs(step) == abs(amount)]
        if 2 * len(moves) > len(steps) and any(abs(balance) > abs(amount) for amount, balance in rows):
            if min(moves) < 0 or any(amount < 0 for amount, _ in rows):
                problem = f"{quote(columns[1].heading)} is a running balance, so this is a statement of account."
                raise BadFile(self.grid.findings.name, [f"{problem} Export the list of unpaid invoices instead."])
            self.header = self.header.without("balance")
            self.set_aside(figures[columns[1].index])

    def add_up_age_bands(self) -> None:
        """In an ageing report the bands add up to the balance, and so may a column headed only "Total"."""
        bands = self.left("age_band")
        headed = sum(first_sense(each, "columns", "figures") == "age_band" for each in self.header.headings)
        self.set_aside(*bands if headed > 1 else ())
        if headed < 2 or not bands or self.has("balance"):
            return
        read = [self.figures.get(self.header.columns[field].index) for field in self.header.fields("amount")]
        totals = [each for each in (*self.left(), *read) if each and adds_up(each.values, *(b.values for b in bands))]
        total = next((each for each in totals if not mentions([each.column.heading], "columns", "whole_bill")), None)
        for each in [total] if total else bands:
            self.give("balance", each.column)

    def find_amount(self) -> None:
        """The bill's amount is the column that the others add up to, whatever it is called."""
        if not self.has("amount") and (amount := self.likeliest_amount()):
            self.give("amount", amount.column)
        while self.has("amount") and (whole := self.amount_with_tax()):
            before = self.header.columns["amount"]
            self.give("amount", whole.column, alone=True)
            self.explained.add(before.index)

    def likeliest_amount(self) -> Figures | None:
        settled = [self.values(role) for role in ("paid", "balance") if self.has(role)]
        for each in self.left("", "amount", "gross"):
            others = [replace(other, sense="") for other in self.left() if other is not each]
            if terms_of(each.values, settled, others, least=2 - len(settled)) is not None:
                return each
        return None if self.has("balance") else next(iter(self.left("net") or self.left("overdue")), None)

    def amount_with_tax(self) -> Figures | None:
        """Return a column that is the amount read so far with tax, charges or a discount."""
        amount = self.values("amount")
        if self.has("balance") and adds_up(self.values("balance"), amount, self.off("paid")):
            return None
        for each in self.left("", "amount", "gross"):
            parts = [other for other in self.left("tax", "charge", "discount", "") if other is not each]
            if not adds_up(each.values, amount) and (terms := terms_of(each.values, [amount], parts)):
                self.set_aside(*terms)
                return each
        is_partial = self.header.columns["amount"].is_guess or not self.heading_says("amount", "final")
        larger = (each for each in self.left("gross") if sum(each.values) > sum(amount))
        return next(larger, None) if is_partial else None

    def check_balance(self) -> None:
        """A heading such as "Amount due" or "Net receivable" may be over what was billed, before any payment."""
        column = self.header.columns.get("balance")
        figures = column and self.figures.get(column.index)
        if not figures or len(self.header.fields("balance")) > 1:
            return
        paid = [abs(value) for value in self.values("paid")]
        settled = [
            balance
            for row, balance, received, status in zip(self.sample, figures.values, paid, self.statuses, strict=True)
            if status == "paid"
            or (received >= balance and received)
            or (not any(paid) and self.grid.text(row, "paid_date"))
        ]
        is_plain = first_sense(figures.column.heading, "columns", "remainders") != ""
        if self.has("amount"):
            amount, others = self.values("amount"), self.left("tax", "charge", "discount", *TAKEN_OFF)
            has_fallen = any(paid) and terms_of(figures.values, [amount, self.off("paid")], others, 0) is not None
            terms = None if has_fallen else terms_of(figures.values, [amount], others, 0)
            if terms is not None and (any(paid) or (settled and all(settled) and not is_plain)):
                self.header = self.header.without("balance")
                self.set_aside(figures)
                for each in terms:
                    self.take("added" if each.sense in ADDED_ON else "deduction", each)
        elif all(figures.values) and (settled or any(paid)) and not is_plain:
            if "paid" in self.statuses:
                self.give("amount", figures.column)
            else:
                self.ask(figures, DUE_OR_BILLED)

    def explain_balance(self) -> None:
        """A stated balance is what is owed, so other columns can only explain it."""
        amount, balance = self.values("amount"), self.values("balance")
        others = self.left(*ADDED_ON, "discount", *TAKEN_OFF, "paid")
        if self.has("amount") and any(abs(left) > abs(whole) for left, whole in zip(balance, amount, strict=True)):
            for each in terms_of(balance, [amount, self.off("paid")], others) or ():
                if each.sense in ADDED_ON:
                    self.give("added", each.column)
        for each in self.left(*TAKEN_OFF):
            self.give("deduction", each.column)

    def explain_the_rest(self) -> None:
        """With no balance stated, any column might be what was paid, deducted, added or left."""
        self.set_aside_parts()
        if (balance := self.balance_by_arithmetic()) is not None:
            self.give("balance", balance.column)
            self.explain_balance()
            return
        for each in self.left("paid", *TAKEN_OFF):
            self.take_off(each)
        self.add_tax()
        for each in self.left():
            if each.sense in ("discount", "") and self.closes_bills(each):
                self.give("deduction", each.column)
            elif self.could_matter(each):
                self.ask(each)

    def set_aside_parts(self) -> None:
        """Columns that add up to the amount, or to what was paid, are already counted there."""
        parts = self.left("net", "amount", "gross", "tax", "charge", "discount", "penalty", "", *TAKEN_OFF)
        line = self.header.columns.get("line_amount")
        parts += [self.figures[line.index]] if line and line.index in self.figures else []
        terms = terms_of(self.values("amount"), [], parts, least=2)
        if terms and any(each.sense in ("net", "amount", "tax") for each in terms):
            self.set_aside(*terms)
        parts = [replace(each, sense="") for each in self.left("paid", "", *TAKEN_OFF)]
        if any(paid := self.values("paid")):
            terms = terms_of(paid, [], parts, least=2) or ()
            if any(self.figures[each.column.index].sense == "paid" for each in terms):
                self.set_aside(*terms)
            for each in self.left(
                "paid"
            ):  # The first column found may be one payment of several, and this their total.
                if terms := terms_of(each.values, [paid], [part for part in parts if part.column != each.column]):
                    self.explained.add(self.header.columns["paid"].index)
                    self.give("paid", each.column, alone=True)
                    self.set_aside(*terms)

    def balance_by_arithmetic(self) -> Figures | None:
        """Return a column that is the amount less what was paid, and is somewhere all of a bill or none of it."""
        amount = self.values("amount")
        for each in self.left("", "amount", "balance", "overdue") if any(self.values("paid")) else ():
            others = [other for other in self.left(*TAKEN_OFF, "paid", "discount") if other is not each]
            is_telling = any(value in (ZERO, whole) for value, whole in zip(each.values, amount, strict=True))
            if is_telling and terms_of(each.values, [amount, self.off("paid")], others, 0) is not None:
                return each
        return None

    def remainders(self) -> list[Decimal]:
        """Return what is left of each bill by the roles found so far."""
        terms = (self.values("amount"), self.values("added"), self.off("paid"), self.off("deduction"))
        return [sum(row, ZERO) for row in zip(*terms, strict=True)]

    def closes_bills(self, figures: Figures) -> bool:
        """Say whether it is exactly what was not paid on each bill that has it, and is absent from an unpaid one."""
        rows = list(zip(figures.values, self.remainders(), self.values("paid"), strict=True))
        closes = all(is_near(abs(value), left) and paid for value, left, paid in rows if value)
        return closes and (figures.sense != "" or any(left > 0 and not value for value, left, _ in rows))

    def take_off(self, figures: Figures) -> None:
        """A figure beside a fully paid bill is already inside what was paid. One that would overpay a bill may be."""
        rows = [row for row in zip(figures.values, self.remainders(), self.values("paid"), strict=True) if row[0]]
        if figures.sense == "paid":
            is_unclear = all(value == paid for value, _, paid in rows)
        else:
            is_unclear = self.heading_says("amount", "after_deductions") and not self.closes_bills(figures)
        if any(paid and left == 0 for _, left, paid in rows):
            self.set_aside(figures)
        elif is_unclear or any(paid and abs(value) > abs(left) + ROUNDING for value, left, paid in rows):
            self.ask(figures)
        else:
            self.give("paid" if figures.sense == "paid" else "deduction", figures.column)

    def add_tax(self) -> None:
        """Tax that is a round share of the amount is on top of it, and a round share of the rest is inside it."""
        taxes, amount = self.left("tax"), self.values("amount")
        if not taxes:
            return
        rows = [(sum(row, ZERO), whole) for whole, *row in zip(amount, *(each.values for each in taxes), strict=True)]
        on_top = all(is_round_share(tax, whole) for tax, whole in rows)
        inside = all(is_round_share(tax, whole - tax) for tax, whole in rows)
        paid = [(abs(value), whole, tax) for value, (tax, whole) in zip(self.values("paid"), rows, strict=True) if tax]
        is_net = first_sense(self.header.columns["amount"].heading, "columns", "figures") == "net"
        if is_net or any(is_near(value, whole + tax) for value, whole, tax in paid):
            answer = "added"
        elif self.heading_says("amount", "final") or any(value == whole for value, whole, _ in paid):
            answer = "ignore"
        elif self.heading_says("amount", "whole_bill"):
            answer = "" if on_top and not inside else "ignore"
        else:
            answer = "" if on_top == inside else "added" if on_top else "ignore"
        for each in taxes:
            if answer:
                self.take(answer, each)
            else:
                self.ask(each, {choice: CHOICES[choice] for choice in ("ignore", "added", "deduction")})

    def could_matter(self, figures: Figures) -> bool:
        """Say whether an unexplained column might be money for or against a bill that is otherwise open."""
        amount = self.values("amount")
        is_whole = self.heading_says("amount", "final") or self.heading_says("amount", "whole_bill")
        is_part = figures.sense in ("charge", "discount", "gross") or mentions(
            [figures.column.heading], "columns", "bare_amount"
        )
        if figures.sense in ("net", "overdue") or (is_whole and is_part):
            return False
        is_restated = adds_up(figures.values, amount) or adds_up(figures.values, amount, self.off("deduction"))
        if is_restated and (figures.sense or len(self.sample) >= ENOUGH_ROWS):
            return False
        rows = zip(self.sample, figures.values, self.remainders(), self.statuses, strict=True)
        is_dated = not self.has("paid")
        if not any(
            value and left > 0 and status not in ("paid", "void", "draft", "written_off")
            for row, value, left, status in rows
            if not (is_dated and self.grid.text(row, "paid_date"))
        ):
            return False
        pairs = [(abs(value), abs(whole)) for value, whole in zip(figures.values, amount, strict=True) if value]
        if figures.sense not in ("", "amount"):
            return True
        is_count = all(value % 1 == 0 and value < min(LARGEST_COUNT, whole * TINY_SHARE) for value, whole in pairs)
        limit = 1 if is_whole else 1 + HIGHEST_RATE
        return not is_count and 2 * sum(value <= whole * limit for value, whole in pairs) > len(pairs)


def is_round_share(tax: Decimal, base: Decimal) -> bool:
    if not (tax and base):
        return not tax
    rate = round(abs(tax / base) / RATE_STEP) * RATE_STEP
    return 0 < rate <= HIGHEST_RATE and abs(abs(tax) - abs(base) * rate) <= Decimal("0.02")
