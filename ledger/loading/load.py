from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from ledger.bulk import copier
from ledger.importing.records import Books, Coverage, Standing
from ledger.models import Credit, ImportBatch, Invoice
from ledger.queries.snapshots import snapshots
from tenants.context import current_tenant

BULK_SIZE = 2000  # Rows fetched at a time.


@dataclass(frozen=True, slots=True)
class Statement:
    """What the file says has been settled of an invoice, where that is news."""

    invoice: Invoice
    settled: int
    paid_date: date | None
    last_stated_on: date | None  # By an earlier file.
    is_new: bool = False


@dataclass
class Arrival:
    """Money from the books that the ledger did not have, and that a person may already have typed in."""

    credit: Credit
    invoice_id: int | None
    unmatched: int


@dataclass
class Load:
    """One file's load, in progress."""

    books: Books
    batch: ImportBatch
    books_date: date
    today: date
    date_is_a_guess: bool = False  # The file may have been exported on any day since.
    counts: Counter[str] = field(default_factory=Counter)  # What changed, by its name on the page.
    warnings: list[str] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    to_fit: dict[int, Statement | Invoice] = field(default_factory=dict)  # By invoice id: see `fitting`.

    @classmethod
    def without_a_file(cls, source: str) -> "Load":
        """For fitting what earlier files said to a change that came some other way."""
        today = current_tenant().today()
        return cls(Books(source, []), snapshots().first() or ImportBatch(), today, today)

    @cached_property
    def states_balances(self) -> bool:
        """Neither a list of sales nor a day book does."""
        return states_balances(self.books)

    @property
    def source(self) -> str:
        return self.books.package or self.books.layout

    @cached_property
    def origin(self) -> dict[str, Any]:
        """The fields that say where a new record came from."""
        return {"source": self.source, "batch_id": self.batch.pk}

    @cached_property
    def new_credit(self) -> Callable[..., Credit]:
        return copier(Credit(**self.origin))

    @property
    def stated_until(self) -> date:
        """The last day whose payments the file's balances may allow for. Too early a day would count one twice."""
        return self.today if self.date_is_a_guess else self.books_date

    def refit(self, invoice: Invoice) -> None:
        self.to_fit.setdefault(invoice.pk, invoice)

    def stand_in(self, statement: Statement, amount: int) -> Credit:
        """An unsaved credit for money that a balance implies."""
        invoice = statement.invoice
        credit = self.new_credit(party_id=invoice.party_id, currency=invoice.currency, amount=amount)
        if statement.paid_date:
            credit.kind, credit.date = Credit.Kind.RECEIPT, statement.paid_date
            self.counts["payments"] += 1
            return credit
        since = statement.last_stated_on or invoice.issue_date
        until = invoice.stated_on or self.books_date
        if statement.last_stated_on == until:  # A balance has fallen though the books' date has not moved.
            until = self.today
        credit.kind, credit.date = Credit.Kind.INFERRED, max(until, invoice.issue_date)
        credit.earliest_date = min(max(since, invoice.issue_date), credit.date)
        self.counts["settlements with no date"] += 1
        return credit


def states_balances(books: Books) -> bool:
    if books.coverage == Coverage.LIST:
        return any(each.standing == Standing.ISSUED for each in books.invoices)
    return books.coverage == Coverage.OPEN_ITEMS
