from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ledger.importing.records import Books
from ledger.models import ImportBatch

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
    def origin(self) -> dict[str, Any]:
        """The fields that say where a new record came from."""
        return {"source": self.books.layout, "batch_id": self.batch.pk}
