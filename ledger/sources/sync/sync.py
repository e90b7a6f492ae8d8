from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ledger.erasure.names import ErasedNames
from ledger.erasure.sealing import by_sent_id
from ledger.models import Connection, ImportBatch, Party, PurchaseOrder
from ledger.relations import separable_parties
from ledger.sources.sync.problems import Problem
from ledger.sources.sync.records import Batch

Key = tuple[str, str]  # A section of the batch, and an external id.

# With the columns to read. A batch may name nearly as many parties as it has items, and needs little of each.
_REFERRED_TO: dict[str, tuple[Any, str]] = {
    "parties": (Party, "id, external_id, name, merged_into_id, credit_days"),
    "purchase_orders": (PurchaseOrder, "*"),
}


@dataclass
class Sync:
    """Holds one batch, and what has been learnt of it, while it is being saved."""

    batch: Batch
    problems: list[Problem]
    is_closing: bool = False  # Its source has now sent all of the books.
    warnings: list[Problem] = field(default_factory=list)
    places: dict[Key, str] = field(default_factory=dict)
    refused: set[Key] = field(default_factory=set)
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    affected: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # Parties' ids, by section.
    rows: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))  # By section and external id.
    before: dict[int, Any] = field(default_factory=dict)  # What had been sent of its invoices and credits, by key.
    sent: dict[int, Any] = field(default_factory=dict)  # And what has been now.
    sent_as: dict[int, tuple[Key, Any]] = field(default_factory=dict)  # With each one's place and item.

    @cached_property
    def follows_other_books(self) -> bool:
        """Return whether files, or a company that is no longer connected, have left records with no id."""
        files = ImportBatch.objects.filter(state__in=[ImportBatch.State.LOADED, ImportBatch.State.UNDOING])
        return files.exists() or Connection.objects.filter(earlier_companies__gt=0).exists()

    @cached_property
    def separable(self) -> dict[int, int]:
        return separable_parties()

    def filed_under(self, party: Party) -> int:
        """Return the party that keeps this one's money: itself, for as long as its merge can be undone."""
        return self.separable.get(party.pk) or party.merged_into_id or party.pk

    def refuse(self, key: Key, name: str, message: str) -> None:
        self.refused.add(key)
        self.problems.append(Problem(self.places[key], key[1], name, message))

    def warn(self, key: Key, name: str | None, message: str) -> None:
        self.warnings.append(Problem(self.places[key], key[1], name, message))

    def fetch(self, section: str, external_ids: Iterable[str]) -> dict[str, Any]:
        """Return the records that items refer to, whether they came in this batch or an earlier one."""
        known, (model, columns) = self.rows[section], _REFERRED_TO[section]
        known |= by_sent_id(model, self.batch.source, set(external_ids) - known.keys(), columns)
        return known

    @cached_property
    def erased(self) -> dict[int, ErasedNames]:
        """Return the erased parties' names by party. Ask only once the batch's parties have been saved."""
        return ErasedNames.by_party()

    def unknown(self, noun: str) -> str:
        return f"No {noun} with that external id has come from {self.batch.source}."
