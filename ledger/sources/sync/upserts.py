"""Saves a section of a batch: each item updates its record, adopts one that has no id yet, or adds one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Q

from ledger.bulk import copier, insert_all, update_all
from ledger.erasure.sealing import by_sent_id, is_sealed
from ledger.models.base import SYNCED, TYPED, Reversible, Sourced
from ledger.money import to_minor
from ledger.relations import note_arrivals
from ledger.sources.sync.problems import BadFieldError
from ledger.sources.sync.records import Item
from ledger.sources.sync.sync import Sync
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.saving import assign

Sent = TypeVar("Sent", bound=Item)
Row = TypeVar("Row", bound=Sourced)
Fault = tuple[str, str]  # A field, and what is wrong with it.

NOT_YET = "That date has not come yet."
VOID = "Void in the books"
NARROWED_BY = 3  # The database compares this many fields of a likeness. Later ones may be long, or null.
BOOKKEEPING = {"source", "external_id", "source_version", "batch_id"}  # Changing these corrects nothing.


@dataclass
class Upserted(Generic[Sent, Row]):
    item: Sent
    row: Row
    parent: Any  # The party or order that the item names, if it names one.
    is_new: bool
    changes: dict[str, Any]  # The old and new value of each field, for a record that is not new.
    is_news: bool = False  # Though no field differs: it has taken an id, or been removed.

    @property
    def corrections(self) -> dict[str, Any]:
        return {name: values for name, values in self.changes.items() if name not in BOOKKEEPING}

    @property
    def outcome(self) -> str:
        if self.is_new:
            return "created"
        return "updated" if self.is_news or self.corrections else "unchanged"


class Items:
    """Saves one list of a batch."""

    name: ClassVar[str]
    required: ClassVar[tuple[str, ...]]  # Of a new record.
    parent: ClassVar[tuple[str, str] | None] = ("party", "parties")  # The field that refers, and the section.

    def __init__(self, sync: Sync) -> None:
        self.sync, self.firm = sync, current_tenant()
        self.today = self.firm.today()

    def upsert(self) -> None:
        raise NotImplementedError

    def items(self) -> list[Any]:
        """Return the items that are well formed, having fetched what they refer to."""
        sync = self.sync
        items = [each for each in getattr(sync.batch, self.name) if (self.name, each.external_id) not in sync.refused]
        if self.parent:
            sync.fetch(self.parent[1], filter(None, (getattr(item, self.parent[0]) for item in items)))
        return items

    def admits(self, item: Item, stored: object, version: int | None) -> bool:
        """Return whether the item has anything to say. A new one that lacks a field is refused."""
        sync, key = self.sync, (self.name, item.external_id)
        if stored and item.source_version is not None and item.source_version < (version or 0):
            sync.counts[self.name]["stale"] += 1
            sync.warn(key, "source_version", f"Skipped, because version {version} has already come.")
            return False
        missing = [] if stored else [name for name in self.required if getattr(item, name) is None]
        if missing and getattr(item, "void", None):  # Made and deleted between two syncs.
            sync.counts[self.name]["unchanged"] += 1
            sync.warn(key, "void", f"There was nothing to void. {sync.unknown('record')}")
            return False
        for name in missing:
            sync.refuse(key, name, "A new record needs this.")
        return True

    def parent_of(self, item: Item) -> Any:
        """Return the party or order that the item names, if any. An item that names an unknown one is refused."""
        if not (self.parent and (external_id := getattr(item, self.parent[0]))):
            return None
        sync, key, (name, section) = self.sync, (self.name, item.external_id), self.parent
        if (section, external_id) in sync.refused:
            sync.refused.add(key)  # The problem has been reported where it lies.
        elif external_id not in sync.rows[section]:
            sync.refuse(key, name, sync.unknown(name))
        return sync.rows[section].get(external_id)

    def cleared(self, item: Item) -> list[str]:
        names: list[str] = getattr(item, "clear", [])
        if given := next((name for name in names if getattr(item, name) is not None), None):
            raise BadFieldError(given, "It cannot be both given and cleared.")
        return names


class Section(Items, Generic[Sent, Row]):
    """Saves a list of records other than money, each of which is one row."""

    model: type[Row]
    copied: ClassVar[tuple[str, ...]]  # The item's fields that are stored just as they come.
    likeness: ClassVar[tuple[str, ...]]  # A typed or imported record that agrees on these may be the same one.

    def values(self, item: Sent, row: Row, parent: Any) -> dict[str, Any]:
        """Return the fields that need working out. `row` is as it was, or empty. None changes nothing."""
        return {}

    def faults(self, item: Sent, row: Row) -> Iterator[Fault]:
        """Yield what is wrong with the record as it would now be saved."""
        return iter(())

    def twins(self, fresh: list[Row]) -> dict[tuple[Any, ...], list[Row]]:
        """Return the typed and imported records that look like any of these, by their likeness."""
        rows = self.model._default_manager.all()
        # Two indexed questions, where asking for whatever is not synced would read the firm's every row.
        if not (self.sync.follows_other_books or rows.filter(source=TYPED).exists()):
            return {}
        standing = Q(reversed_on=None) if issubclass(self.model, Reversible) else Q()
        alike = {f"{name}__in": {getattr(row, name) for row in fresh} for name in self.likeness[:NARROWED_BY]}
        found = defaultdict(list)
        for row in rows.exclude(SYNCED).filter(standing, **alike).order_by("pk"):
            found[self.looks(row)].append(row)
        return found

    def choose_twin(self, new: Upserted[Sent, Row], alike: list[Row]) -> Row | None:
        return alike[0]

    def review(self, accepted: list[Upserted[Sent, Row]]) -> list[Upserted[Sent, Row]]:
        """Make the checks that need other records, and return the items to go on with."""
        return accepted

    def skip(self, upserted: Upserted[Sent, Row], because: str) -> None:
        """Count an item that `review` leaves out as stale, and warn of it."""
        self.sync.counts[self.name]["stale"] += 1
        self.sync.warn((self.name, upserted.item.external_id), None, f"Skipped, because {because}.")

    def after_saving(self, saved: list[Upserted[Sent, Row]]) -> None:
        pass

    def parties_of(self, each: Upserted[Sent, Row]) -> list[int]:
        return list(each.changes.get("party_id", [vars(each.row)["party_id"]]))

    def upsert(self) -> None:
        if not (items := self.items()):
            return
        sync, new_row, accepted = self.sync, copier(self.model()), []
        known = by_sent_id(self.model, sync.batch.source, {item.external_id for item in items})
        for item in items:
            row = known.get(item.external_id)
            if self.admits(item, row, row and row.source_version):
                parent = self.parent_of(item)
                if (self.name, item.external_id) not in sync.refused and (
                    each := self._apply(item, row or new_row(), parent)
                ):
                    accepted.append(each)
        accepted = self.review(self._adopt_twins(accepted))
        saved = [each for each in accepted if (self.name, each.item.external_id) not in sync.refused]
        insert_all(each.row for each in saved if each.is_new)
        changed = [each for each in saved if each.changes]
        update_all((each.row for each in changed), sorted({name for each in changed for name in each.changes}))
        sync.rows[self.name] |= known | {each.item.external_id: each.row for each in saved}
        if self.parent == Items.parent:
            arrived = (each for each in saved if each.parent and (each.is_new or "party_id" in each.changes))
            note_arrivals((sync.separable.get(each.parent.pk), each.row) for each in arrived)
        self.after_saving(saved)
        for each in saved:
            sync.counts[self.name][each.outcome] += 1
            if each.outcome != "unchanged":
                sync.affected[self.name].update(self.parties_of(each))

    def _apply(self, item: Sent, row: Row, parent: Any) -> Upserted[Sent, Row] | None:
        key = self.name, item.external_id
        values = {name: getattr(item, name) for name in ("external_id", "source_version", *self.copied)}
        if self.parent and parent:
            values[f"{self.parent[0]}_id"] = getattr(parent, "merged_into_id", None) or parent.pk
        try:
            values |= self.values(item, row, parent)
            cleared = {name: getattr(self.model(), name) for name in self.cleared(item)}
        except BadFieldError as error:
            self.sync.refuse(key, error.field, error.message)
            return None
        if is_sealed(row.external_id):
            values["external_id"] = row.external_id
        values = {name: value for name, value in values.items() if value is not None}
        values |= cleared | {"source": self.sync.batch.source, "batch_id": None}
        if isinstance(row, Reversible):
            is_void = bool(row.reversed_on) if item.void is None else item.void
            day, reason = values.get("date") or vars(row)["date"], row.reversal_reason or VOID
            values |= {"reversed_on": day if is_void else None, "reversal_reason": reason if is_void else ""}
        is_new, changes = row.pk is None, {}
        if is_new:
            vars(row).update(values)
        else:
            changes = assign(row, values)
        if getattr(row, "date", self.today) > self.today:
            self.sync.refuse(key, "date", NOT_YET)
        for fault in self.faults(item, row):
            self.sync.refuse(key, *fault)
        return None if key in self.sync.refused else Upserted(item, row, parent, is_new, changes)

    def _adopt_twins(self, accepted: list[Upserted[Sent, Row]]) -> list[Upserted[Sent, Row]]:
        """Give a new item's id to its typed or imported twin, so that it is not recorded a second time."""
        fresh = [each.row for each in accepted if each.is_new]
        if not fresh or not (found := self.twins(fresh)):
            return accepted
        taken = {each.row.pk for each in accepted}
        unclaimed = {looks: [row for row in rows if row.pk not in taken] for looks, rows in found.items()}
        results = []
        for each in accepted:
            alike = unclaimed.get(self.looks(each.row)) if each.is_new else None
            if not alike or (twin := self.choose_twin(each, alike)) is None:
                results.append(each)
                continue
            alike.remove(twin)
            if adopted := self._apply(each.item, twin, each.parent):
                adopted.is_news = True
                results.append(adopted)
        return results

    def looks(self, row: Row) -> tuple[Any, ...]:
        return tuple(getattr(row, name) for name in self.likeness)


def money_of(item: Any, stored: Any) -> tuple[str, int | None]:
    """Return the currency, and the amount if the item gives one."""
    currency = item.currency or (stored and stored.currency) or current_tenant().currency
    if item.amount is None and stored and stored.amount is not None and currency != stored.currency:
        raise BadFieldError("amount", "Give the amount again when the currency changes.")
    return currency, None if item.amount is None else minor(item.amount, currency, "amount")


def minor(amount: Decimal, currency: str, field: str) -> int:
    try:
        return to_minor(amount, currency)
    except MunshiError as error:
        raise BadFieldError(field, str(error)) from None
