from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any, ClassVar

from ledger.bulk import insert_all
from ledger.loading.provisional import EARLIER_IN_BOOKS
from ledger.models import Allocation, Credit, Party
from ledger.models.base import TYPED
from ledger.syncing.lookups import by_key
from ledger.syncing.problems import BadFieldError
from ledger.syncing.records import CreditItem
from ledger.syncing.upserts import Fault, Section, Upserted, as_it_was

SUBSTANCE = {"party_id", "date", "currency", "amount"}


def could_be_typed_for(typed: Credit, day: date) -> bool:
    """Whether money that the books put on that day could be this. A provisional one waits for as long as it takes."""
    return day >= typed.date - EARLIER_IN_BOOKS and (typed.provisional or day <= typed.date + EARLIER_IN_BOOKS)


class Credits(Section[CreditItem, Credit]):
    kind: ClassVar[Credit.Kind]
    model = Credit
    required = ("party", "date", "amount")
    copied = ("date", "reference", "reason")
    likeness = ("party_id", "kind", "currency", "amount")

    def values(self, item: CreditItem, row: Credit, parent: Party | None) -> dict[str, Any]:
        if row.pk and row.kind != self.kind:
            raise BadFieldError("external_id", "Receipts and credit notes cannot share an external id. Add a prefix.")
        return self.money(item, row) | {"kind": self.kind.value, "provisional": False, "doubtful": False}

    def faults(self, item: CreditItem, row: Credit) -> Iterator[Fault]:
        if row.amount == 0:
            yield "amount", "It must be more than zero. To cancel the record, send `void`."
        yield from self.void_date_faults(item)

    def twins(self, fresh: list[Credit]) -> dict[tuple[Any, ...], list[Credit]]:
        found = super().twins(fresh)
        self.invoices_of: dict[int, set[int]] = defaultdict(set)
        for allocation in by_key(Allocation, "credit_id", [credit.pk for alike in found.values() for credit in alike]):
            if not allocation.reversed_on:
                self.invoices_of[allocation.credit_id].add(allocation.invoice_id)
        if found:
            items = getattr(self.sync.batch, self.name)
            self.sync.fetch("invoices", (part.invoice for item in items for part in item.allocations or ()))
        return found

    def choose_twin(self, new: Upserted[CreditItem, Credit], alike: list[Credit]) -> Credit | None:
        """A person may be days out, or pick the wrong invoice. A file is right about both."""
        invoices, day = self.sync.rows["invoices"], new.row.date
        named = {invoices[part.invoice].pk for part in new.item.allocations or () if part.invoice in invoices}

        def is_same_money(credit: Credit) -> bool:
            if credit.source == TYPED:
                return could_be_typed_for(credit, day)
            held = self.invoices_of[credit.pk]
            return credit.date == day and (not named or not held or bool(named & held))

        def distance(credit: Credit) -> tuple[bool, int]:
            return not named & self.invoices_of[credit.pk], abs((credit.date - day).days)

        return min(filter(is_same_money, alike), key=distance, default=None)

    def after_saving(self, saved: list[Upserted[CreditItem, Credit]]) -> None:
        versions = []
        for each in saved:
            if each.changes.keys() & SUBSTANCE:
                versions.append(as_it_was(each, "Corrected by the books"))
                versions[-1].replaced_by_id = each.row.pk
        insert_all(versions)


class Receipts(Credits):
    name, kind = "receipts", Credit.Kind.RECEIPT


class CreditNotes(Credits):
    name, kind = "credit_notes", Credit.Kind.CREDIT_NOTE


def doubt_typed_receipts(receipts: list[Upserted[CreditItem, Credit]]) -> None:
    """Where the books show other money at about the time of a typed payment, a person must judge."""
    latest: dict[tuple[int, str], date] = {}
    for receipt in (each.row for each in receipts if each.is_new and not each.row.reversed_on):
        account = receipt.party_id, receipt.currency
        latest[account] = max(receipt.date, latest.get(account, date.min))
    if latest:
        waiting = Credit.objects.filter(provisional=True, doubtful=False, reversed_on=None)
        doubted = [
            typed.pk
            for typed in waiting
            if could_be_typed_for(typed, latest.get((typed.party_id, typed.currency), date.min))
        ]
        Credit.objects.filter(pk__in=doubted).update(doubtful=True)
