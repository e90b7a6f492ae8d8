"""Making an invoice's receipts agree with its stated balance, whichever of them was loaded first.

The books' own receipts always stand. Stand-ins cover only what the latest balance implies beyond them:

    stand-ins = amount - stated balance - receipts up to the day of that balance
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date

from ledger.bulk import insert_all, update_all
from ledger.loading.load import Arrival, Load, Statement
from ledger.loading.receipts import ADVANCE_USED
from ledger.models import Allocation, Credit, Invoice
from ledger.posting import copy_of, is_from_books, is_recorded, total
from ledger.wording import counted

Placements = dict[int, list[Allocation]]  # Unsaved, by invoice id.

REPLACED = "Replaced by the books' own record"


def allocations_by_invoice(invoice_ids: Collection[int]) -> dict[int, list[Allocation]]:
    found = defaultdict(list)
    # No join: until the tables have statistics, the planner may pair every allocation with every credit.
    held = Allocation.objects.filter(invoice__in=invoice_ids).prefetch_related("credit")
    for allocation in held.order_by("date", "pk"):
        found[allocation.invoice_id].append(allocation)
    return dict(found)


def new_money(invoices: dict[int, Invoice], placements: Placements, old_ids: set[str]) -> Iterator[Arrival]:
    """The part of each placement that no balance has already shown. `old_ids` are of credits that were here before."""
    held = allocations_by_invoice(list(placements))
    for invoice_id, new in placements.items():
        implied = total(each for each in held.get(invoice_id, []) if not each.reversed_on and is_from_books(each))
        for allocation in new:
            if not allocation.reversed_on and allocation.credit.external_id not in old_ids:
                shown = min(implied, allocation.amount) if _is_in_balance(allocation, invoices[invoice_id]) else 0
                implied -= shown
                if shown < allocation.amount:
                    yield Arrival(allocation.credit, invoice_id, allocation.amount - shown)


def _is_in_balance(allocation: Allocation, invoice: Invoice) -> bool:
    day = invoice.stated_until
    return day is not None and allocation.date <= day < (allocation.reversed_on or date.max)


def fit_invoices(load: Load, placements: Placements) -> bool:
    """Of those in `load.to_fit`, which it empties. Returns whether that changed anything."""
    writes = _Writes()
    held = allocations_by_invoice(list(load.to_fit))
    for invoice_id, each in load.to_fit.items():
        statement, invoice = (each, each.invoice) if isinstance(each, Statement) else (None, each)
        if invoice.kind == Invoice.Kind.ISSUED and not invoice.reversed_on:
            _Fitting(load, writes, invoice, held.get(invoice_id, [])).fit(placements.get(invoice_id, []), statement)
    writes.save()
    load.to_fit.clear()
    if writes.overpaid:
        load.warnings.append(
            f"More was set against {counted(len(writes.overpaid), 'invoice')}, such as {writes.overpaid[0].number}, "
            "than was billed. The rest is left unapplied."
        )
    if writes.contradicted:
        load.warnings.append(
            f"The books show more owed on {counted(len(writes.contradicted), 'invoice')}, such as "
            f"{writes.contradicted[0].number}, than the payments loaded leave, so Munshi's total is lower. "
            "If a payment has bounced or been deleted, load the payments again or reverse it."
        )
    return any((writes.invoices, writes.released, writes.changed, writes.credits, writes.allocations))


class _Writes:
    """Gathered for the whole file, so that a year of receipts takes a handful of statements."""

    def __init__(self) -> None:
        self.invoices: list[Invoice] = []
        self.released: list[Allocation] = []
        self.changed: dict[int, Credit] = {}
        self.credits: list[Credit] = []
        self.allocations: list[Allocation] = []
        self.overpaid: list[Invoice] = []
        self.contradicted: list[Invoice] = []

    def release(self, allocation: Allocation) -> None:
        allocation.reversed_on, allocation.reversal_reason = allocation.date, REPLACED
        if allocation.pk:
            self.released.append(allocation)

    def cancel(self, allocation: Allocation, successor: Credit | None) -> None:
        """With its credit, which has no other."""
        self.release(allocation)
        credit = allocation.credit
        credit.reversed_on, credit.reversal_reason, credit.replaced_by = credit.date, REPLACED, successor
        self.changed[credit.pk] = credit

    def save(self) -> None:
        update_all(self.invoices, ["amount", "reversed_on", "reversal_reason"])
        update_all(self.released, ["reversed_on", "reversal_reason"])
        update_all(self.changed.values(), ["reversed_on", "reversal_reason", "replaced_by", "provisional", "doubtful"])
        insert_all(self.credits)
        insert_all(each for each in self.allocations if each.amount)


class _Fitting:
    def __init__(self, load: Load, writes: _Writes, invoice: Invoice, held: list[Allocation]) -> None:
        self.load, self.writes, self.invoice = load, writes, invoice
        self.held = [each for each in held if each.reversed_on != each.date]
        self.recorded = [each for each in self.held if is_recorded(each)]
        standing = [each for each in self.held if not each.reversed_on and not is_recorded(each)]
        self.stand_ins = [each for each in standing if is_from_books(each)]
        self.typed = [each for each in standing if not is_from_books(each)]

    def fit(self, new: list[Allocation], statement: Statement | None) -> None:
        self._admit(new)
        if not self.invoice.amount_known:
            self._resize(new)
        self._make_room(new)
        missing = self._wanted() - total(self.stand_ins)
        self._trim(max(-missing, 0), new)
        if missing > 0:
            credit = self.load.stand_in(statement or Statement(self.invoice, 0, None, None), missing)
            self._post(credit, self._free_from())
            if statement:
                self.load.arrivals.append(Arrival(credit, self.invoice.pk, missing))
        if self._is_contradicted():
            self.writes.contradicted.append(self.invoice)

    def _is_contradicted(self) -> bool:
        """Whether its stated balance is more than was left by receipts that came before it, and that still stand."""
        day, balance = self.invoice.stated_on, self.invoice.stated_balance
        if day is None or not balance:
            return False
        earlier = total(each for each in self.recorded if not each.reversed_on and each.date < day)
        return earlier > 0 and balance > self.invoice.amount - earlier

    @property
    def _received(self) -> int:
        return total(each for each in self.recorded if not each.reversed_on)

    @property
    def _in_balance(self) -> int:
        return total(each for each in self.recorded if _is_in_balance(each, self.invoice))

    def _free_from(self) -> date:
        """Money that was later reversed held its share of the invoice until then."""
        ended = [each for each in self.held + self.recorded if each.reversed_on != each.date]
        return max((each.reversed_on for each in ended if each.reversed_on), default=self.invoice.issue_date)

    def _admit(self, new: list[Allocation]) -> None:
        """What a balance once implied and then took back is forgotten, now that the books tell the story themselves."""
        for each in self.held if new else []:
            if each.reversed_on and is_from_books(each):
                self.writes.cancel(each, None)
        # The books' records agree among themselves, but a typed cheque that bounced may have held the same room.
        bounced = [each for each in self.held if (each.reversed_on or each.date) > each.date and not is_recorded(each)]
        for each in (each for each in new if not each.reversed_on):
            if self._received + total(new) + total(bounced) > self.invoice.amount:
                each.date = max([each.date, *(cheque.reversed_on for cheque in bounced if cheque.reversed_on)])
        self.recorded += new
        self.writes.allocations += new
        for drawn in [each for each in self.recorded if each.credit.external_id.startswith(ADVANCE_USED)]:
            if found := next((each for each in self.recorded if self._is_the_advance(each, drawn)), None):
                self.writes.cancel(drawn, found.credit)

    def _is_the_advance(self, allocation: Allocation, drawn: Allocation) -> bool:
        credit = allocation.credit
        from_before = credit.stands_alone and credit.date <= drawn.date and credit.batch_id != drawn.credit.batch_id
        return from_before and allocation.amount == drawn.amount and not (allocation.reversed_on or drawn.reversed_on)

    def _resize(self, new: list[Allocation]) -> None:
        """Its amount is only the least that it can have been."""
        invoice, before = self.invoice, self.invoice.amount
        bounced = [each.amount for each in self.recorded if each.reversed_on and each.reversed_on > each.date]
        least = max(self._received, (invoice.stated_balance or 0) + self._in_balance, *bounced)
        if invoice.implied:
            invoice.amount = max(least, self._received + total(self.typed))
            if not invoice.amount:
                invoice.reversed_on, invoice.reversal_reason = invoice.issue_date, "Nothing is set against it any more"
        else:
            first_seen = min((each.credit.earliest_date or each.date for each in self.stand_ins), default=date.min)
            unseen = total(each for each in new if _is_in_balance(each, invoice) and each.date <= first_seen)
            invoice.amount = max(least, before + (unseen if first_seen > invoice.issue_date else 0))
        if invoice.amount != before:
            self.writes.invoices.append(invoice)

    def _make_room(self, new: list[Allocation]) -> None:
        """What people entered gives way to the books. A payment that does so is for a person to review."""
        over = self._received + total(self.typed) - self.invoice.amount
        while over > 0 and self.typed:
            given_up = self.typed.pop()
            credit, over = given_up.credit, over - given_up.amount
            if credit.stands_alone:
                self.writes.release(given_up)
                if credit.kind == Credit.Kind.RECEIPT and not given_up.by_hand:
                    credit.provisional = credit.doubtful = True
                    self.writes.changed[credit.pk] = credit
                    self.load.counts["typed payments to review"] += 1
            else:
                self.writes.cancel(given_up, new[-1].credit if new else None)
                credit = copy_of(credit, -over)
            if over < 0:
                self.typed.append(self._post(credit, given_up.date, -over, by_hand=given_up.by_hand))
        if over > 0:
            self.writes.overpaid.append(self.invoice)
            for each in reversed([each for each in new if not each.reversed_on]):
                cut = min(over, each.amount)
                each.amount, over = each.amount - cut, over - cut

    def _wanted(self) -> int:
        """How much the stand-ins should come to."""
        invoice = self.invoice
        room = max(invoice.amount - self._received - total(self.typed), 0)
        if invoice.stated_balance is None:
            return min(total(self.stand_ins), room)
        if invoice.stated_balance <= total(each for each in self.typed if each.credit.kind != Credit.Kind.RECEIPT):
            # The balance in the books is what was written off here, and it must not come back as debt.
            return max(min(invoice.amount - self._in_balance - total(self.typed), room), 0)
        entered = total(each for each in self.typed if not each.credit.provisional)
        return max(min(invoice.amount - invoice.stated_balance - self._in_balance - entered, room), 0)

    def _trim(self, excess: int, new: list[Allocation]) -> None:
        """Each receipt takes the place of the first stand-in that it is early enough for. Then the latest go."""
        left = {each: each.amount for each in self.stand_ins}
        successors: dict[Allocation, Credit | None] = {}
        claims: list[tuple[int, Credit | None, list[Allocation]]] = [
            (receipt.amount, receipt.credit, [each for each in self.stand_ins if each.date >= receipt.date])
            for receipt in new
        ]
        for amount, successor, candidates in [*claims, (excess, None, self.stand_ins[::-1])]:
            for stand_in in candidates:
                if cut := min(amount, excess, left[stand_in]):
                    amount, excess, left[stand_in] = amount - cut, excess - cut, left[stand_in] - cut
                    successors.setdefault(stand_in, successor)
        # One that stood for a cheque which then bounced can now be only for money that came after that.
        bounces = [each.reversed_on for each in new if each.reversed_on]
        free_from = max((day for day in bounces if day <= (self.invoice.stated_until or date.min)), default=date.min)
        for stand_in in self.stand_ins:
            if stand_in in successors or stand_in.date < free_from:
                rest = copy_of(stand_in.credit, left[stand_in])
                self.writes.cancel(stand_in, successors.get(stand_in))
                self.load.counts["settlements explained by the books"] += 1
                if rest.amount:
                    self._post(rest, max(stand_in.date, free_from))

    def _post(self, credit: Credit, day: date, amount: int | None = None, *, by_hand: bool = False) -> Allocation:
        day = max(day, credit.date, self.invoice.issue_date)
        if credit.pk is None:
            credit.date = credit.date if credit.stands_alone else day
            self.writes.credits.append(credit)
        allocation = Allocation(
            credit=credit, invoice_id=self.invoice.pk, amount=amount or credit.amount, date=day, by_hand=by_hand
        )
        self.writes.allocations.append(allocation)
        return allocation
