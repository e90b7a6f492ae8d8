from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar

from django.db.models import Q, QuerySet

from ledger.bulk import insert_all
from ledger.models import Allocation, Credit, Party
from ledger.posting import BOUNCED, UNPLACED
from ledger.syncing.lookups import by_key
from ledger.syncing.problems import BadFieldError
from ledger.syncing.records import CreditItem
from ledger.syncing.upserts import Fault, Section, Upserted, as_it_was

SUBSTANCE = {"party_id", "date", "currency", "amount"}


class Credits(Section[CreditItem, Credit]):
    kind: ClassVar[Credit.Kind]
    model = Credit
    required = ("party", "date", "amount")
    copied = ("date", "reference", "reason")
    likeness = ("party_id", "kind", "currency", "amount", "date")

    def values(self, item: CreditItem, row: Credit, parent: Party | None) -> dict[str, Any]:
        if row.pk and row.kind != self.kind:
            raise BadFieldError("external_id", "Receipts and credit notes cannot share an external id. Add a prefix.")
        values = self.money(item, row) | {"kind": self.kind.value, "provisional": False, "doubtful": False}
        if item.allocations is not None:
            return values | {"statement_digest": ""}
        return values if row.is_synced else values | {"statement_digest": UNPLACED}

    def faults(self, item: CreditItem, row: Credit) -> Iterator[Fault]:
        if row.amount == 0:
            yield "amount", "It must be more than zero. To cancel the record, send `void`."
        yield from self.void_date_faults(item)

    def candidates(self, unsynced: QuerySet[Credit], fresh: list[Credit]) -> list[Credit]:
        """From files only: what was typed gives way just as it does to a file."""
        if not self.sync.follows_files:
            return []
        alike = {f"{name}__in": {getattr(row, name) for row in fresh} for name in self.likeness}
        found = list(unsynced.filter(Q(reversed_on=None) | Q(reversal_reason=BOUNCED), batch__isnull=False, **alike))
        self.invoices_of: dict[int, set[int]] = defaultdict(set)
        for allocation in by_key(Allocation, "credit_id", [credit.pk for credit in found]):
            if allocation.reversed_on != allocation.date:
                self.invoices_of[allocation.credit_id].add(allocation.invoice_id)
        if found:
            items = getattr(self.sync.batch, self.name)
            self.sync.fetch("invoices", (part.invoice for item in items for part in item.allocations or ()))
        return found

    def choose_twin(self, new: Upserted[CreditItem, Credit], alike: list[Credit]) -> Credit | None:
        """Unless each names invoices, and none in common."""
        invoices = self.sync.rows["invoices"]
        named = {invoices[part.invoice].pk for part in new.item.allocations or () if part.invoice in invoices}
        fitting = [each for each in alike if not (held := self.invoices_of[each.pk]) or not named or named & held]
        return min(fitting, key=lambda each: (not named & self.invoices_of[each.pk], each.pk), default=None)

    def after_saving(self, saved: list[Upserted[CreditItem, Credit]]) -> None:
        versions = []
        for each in saved:
            if each.changes.keys() & SUBSTANCE:
                versions.append(as_it_was(each))
                versions[-1].replaced_by_id = each.row.pk
        insert_all(versions)


class Receipts(Credits):
    name, kind = "receipts", Credit.Kind.RECEIPT


class CreditNotes(Credits):
    name, kind = "credit_notes", Credit.Kind.CREDIT_NOTE
