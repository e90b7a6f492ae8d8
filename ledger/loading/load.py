from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ledger.importing.records import Books, Standing
from ledger.models import ImportBatch, Invoice

BULK_SIZE = 2000  # Rows in one INSERT: beyond this, building the statement costs more than the trip saves.


@dataclass
class Load:
    """One file's load, in progress."""

    books: Books
    batch: ImportBatch
    books_date: date
    today: date
    counts: Counter[str] = field(default_factory=Counter)  # What changed, by its name on the page.
    warnings: list[str] = field(default_factory=list)

    @property
    def shows_debts(self) -> bool:
        """A list of sales does not, and so says nothing of how far the books are complete."""
        return any(each.standing == Standing.ISSUED for each in self.books.invoices)

    @property
    def origin(self) -> dict[str, Any]:
        """The fields that say where a new record came from."""
        return {"source": self.books.layout, "batch_id": self.batch.pk}


@dataclass(frozen=True, slots=True)
class Statement:
    """What the file says has been settled of an invoice, where that is news."""

    invoice: Invoice
    settled: int
    paid_date: date | None
    last_stated_on: date | None  # By an earlier file.
    is_new: bool = False
