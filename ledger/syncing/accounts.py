"""The allocations that a batch touches, worked on in memory and written together.

As in `ledger.posting`, on no day is more allocated from a credit or to an invoice than its amount.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from ledger.bulk import copier, insert_all, update_all
from ledger.models import Allocation, Credit, Invoice
from ledger.posting import CORRECTED, copy_of
from ledger.syncing.lookups import by_key

Side = tuple[type, int]  # An invoice or a credit. A model's own hash is slow enough to show in a large batch.


def _side(document: Invoice | Credit) -> Side:
    return type(document), document.id


def _sides(allocation: Allocation) -> tuple[Side, Side]:
    return (Invoice, allocation.invoice_id), (Credit, allocation.credit_id)


class Accounts:
    def __init__(
        self, invoices: Iterable[Invoice], credits: Iterable[Credit], *, new: Iterable[Invoice | Credit]
    ) -> None:
        """Loads all that is allocated to or from these, and from the documents on the other side of that."""
        self.invoices = {invoice.pk: invoice for invoice in invoices}
        self.credits = {credit.pk: credit for credit in credits}
        bare = set(map(_side, new))
        rows = by_key(Allocation, "credit_id", [pk for pk in self.credits if (Credit, pk) not in bare])
        invoice_ids = {pk for pk in self.invoices if (Invoice, pk) not in bare} | {row.invoice_id for row in rows}
        rows += by_key(Allocation, "invoice_id", invoice_ids)
        others = {row.credit_id for row in rows} - self.credits.keys()
        rows += by_key(Allocation, "credit_id", others)
        self.credits |= {each.pk: each for each in by_key(Credit, "id", others)}
        unseen = {row.invoice_id for row in rows} - self.invoices.keys()
        self.invoices |= {each.pk: each for each in by_key(Invoice, "id", unseen)}

        self._counted: dict[Side, list[Allocation]] = defaultdict(list)  # Those that count on some day.
        self._ended: dict[Side, list[Allocation]] = defaultdict(list)
        self._allocated: dict[Side, int] = defaultdict(int)
        self._unsynced: dict[int, list[Allocation]] = defaultdict(list)  # By invoice.
        for row in sorted(set(rows), key=lambda row: (row.date, row.pk)):
            if row.reversed_on != row.date:
                self._index(row)
        self._new_allocation = copier(Allocation())
        self._posted: list[Allocation] = []
        self._released: set[Allocation] = set()
        self._cancelled: list[Credit] = []

    def _index(self, allocation: Allocation) -> None:
        for side in _sides(allocation):
            self._counted[side].append(allocation)
            if allocation.reversed_on:
                self._ended[side].append(allocation)
            else:
                self._allocated[side] += allocation.amount
        if not self.credits[allocation.credit_id].is_synced:
            self._unsynced[allocation.invoice_id].append(allocation)

    def counted(self, document: Invoice | Credit) -> list[Allocation]:
        return [each for each in self._counted.get(_side(document), ()) if each.reversed_on != each.date]

    def held(self, document: Invoice | Credit) -> list[Allocation]:
        return [each for each in self._counted.get(_side(document), ()) if not each.reversed_on]

    def stand_ins(self, invoice: Invoice) -> list[Allocation]:
        """What a file or a person has put on it."""
        return [each for each in self._unsynced.get(invoice.pk, ()) if not each.reversed_on]

    def unallocated(self, document: Invoice | Credit) -> int:
        return document.amount - self._allocated[_side(document)]

    def post(
        self, credit: Credit, invoice: Invoice, amount: int, *, day: date | None = None, by_hand: bool = False
    ) -> None:
        if day is None:
            ended = (*self._ended.get(_side(credit), ()), *self._ended.get(_side(invoice), ()))
            freed = (each.reversed_on for each in ended if each.reversed_on and each.reversed_on > each.date)
            day = max(credit.date, invoice.issue_date, *freed)
        allocation = self._new_allocation(credit_id=credit.pk, invoice_id=invoice.pk, amount=amount, date=day)
        allocation.by_hand = by_hand
        self._index(allocation)
        self._posted.append(allocation)

    def release(self, allocation: Allocation, *, on: date = date.min) -> None:
        """From that day; by default, as if it had never been made."""
        day = max(on, allocation.date)
        for side in () if allocation.reversed_on else _sides(allocation):
            self._allocated[side] -= allocation.amount
            if day > allocation.date:
                self._ended[side].append(allocation)
        if allocation.reversed_on is None or allocation.reversed_on > day:
            allocation.reversed_on, allocation.reversal_reason = day, CORRECTED
            if allocation.pk:
                self._released.add(allocation)

    def cancel(self, credit: Credit, *, on: date = date.min, replaced_by: Credit | None = None) -> None:
        credit.reversed_on, credit.reversal_reason = max(on, credit.date), CORRECTED
        credit.replaced_by = replaced_by
        self._cancelled.append(credit)
        for allocation in self.counted(credit):
            self.release(allocation, on=credit.reversed_on)

    def shrink(self, allocation: Allocation, by: int, *, replaced_by: Credit | None = None) -> None:
        """That much of it, and of its credit, was never there. A smaller copy of the credit takes the rest."""
        credit = self.credits[allocation.credit_id]
        shares = [(each, each.amount - by if each is allocation else each.amount) for each in self.held(credit)]
        self.cancel(credit, replaced_by=replaced_by)
        if credit.amount > by:
            rest = copy_of(credit, credit.amount - by)
            rest.save()
            self.credits[rest.pk] = rest
            for each, amount in shares:
                invoice = self.invoices[each.invoice_id]
                if amount:
                    self.post(rest, invoice, amount, day=max(each.date, invoice.issue_date), by_hand=each.by_hand)

    def save(self) -> None:
        update_all(self._cancelled, ["reversed_on", "reversal_reason", "replaced_by"])
        update_all(self._released, ["reversed_on", "reversal_reason"])
        insert_all(each for each in self._posted if each.reversed_on != each.date)
