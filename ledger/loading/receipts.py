"""Loading the books' own receipts, credit notes and journals, each with the invoices that it was set against."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import NamedTuple

from ledger.actions.invoices import assumed_due_date
from ledger.bulk import insert_all, update_all
from ledger.importing.records import AllocationRecord, CreditKind, InvoiceRecord, ReceiptRecord
from ledger.loading.corrections import make_way, void
from ledger.loading.load import Arrival, Load
from ledger.loading.matching import Register
from ledger.loading.provisional import follow_corrections, retire_bounced_twins, retire_typed_twins
from ledger.loading.vouchers import vouchers_of
from ledger.models import Allocation, Credit, ImportBatch, Invoice, Party
from ledger.models.base import SYNCED, TYPED
from ledger.posting import BOUNCED, CORRECTED, cancel
from ledger.wording import counted

ADVANCE_USED = "advance used "  # Begins the external id of a credit that stands for an advance from before its file.
_REASONS = {CreditKind.WITHHELD: "Tax withheld", CreditKind.ADJUSTMENT: "Adjusted in the books"}


class _Synced(NamedTuple):
    amount: int
    reversed_on: date | None


class ReceiptLoader:
    """Saves the credits. Their allocations are left unsaved in `placements`, to be fitted to each invoice."""

    def __init__(self, load: Load, register: Register, parties: dict[str, Party]) -> None:
        self.load, self.register, self.parties = load, register, parties
        self.placements: dict[int, list[Allocation]] = defaultdict(list)
        self.restated: set[str] = set()  # The external ids of credits that are no news, though they are saved anew.
        self.known: dict[str, Credit] = {}

    def run(self, invoices: list[tuple[InvoiceRecord, Invoice]]) -> None:
        books = self.load.books
        drawing = [(record, invoice) for record, invoice in invoices if record.advances and not invoice.reversed_on]
        if not (books.receipts or books.voided_ids or books.voucher_ids or drawing):
            return
        identified = Credit.objects.filter(source=self.load.source).exclude(external_id="")
        self.known = {credit.external_id: credit for credit in identified}
        self._follow_vouchers({invoice.pk for _, invoice in invoices})
        new = [(record, self._credit(record)) for record in self._news()]
        insert_all(credit for _, credit in new)
        retire_typed_twins(self.load, [credit for _, credit in new if self._is_new_money(credit)])
        retire_bounced_twins(self.load, [credit for _, credit in new if credit.external_id not in self.restated])
        self._follow_restated([credit for _, credit in new if credit.external_id in self.restated])
        self._place(new)
        self._draw_advances(drawing)

    def _follow_restated(self, credits: list[Credit]) -> None:
        """Each takes over the typed payments that its old version replaced."""
        olds = {credit: self.known[credit.external_id] for credit in credits}
        for credit, old in olds.items():
            Credit.objects.filter(source=TYPED, replaced_by=old).update(replaced_by=credit)
        follow_corrections(self.load, {each: old.amount for each, old in olds.items() if each.amount != old.amount})

    def _is_new_money(self, credit: Credit) -> bool:
        return credit.external_id not in self.restated and not credit.reversed_on

    @cached_property
    def _newer(self) -> set[int]:
        return set(ImportBatch.objects.filter(books_date__gt=self.load.books_date).values_list("pk", flat=True))

    def _follow_vouchers(self, listed: Collection[int]) -> None:
        """Withdraws what earlier files made of a voucher that is now cancelled, or that no longer gives that record."""
        books = self.load.books
        voided, given = set(books.voided_ids), set(books.voucher_ids)
        receipts = {record.external_id for record in books.receipts}
        missing: list[Credit | Invoice] = []
        for credit in self.known.values():
            if credit.external_id in receipts or not self._is_from_earlier_file(credit):
                continue
            if vouchers_of(credit) & voided or vouchers_of(credit) & given:
                self._withdraw(credit, "Cancelled in the books")
                self.load.counts["cancelled payments and credits"] += 1
            elif credit.stands_alone and books.receipts and self._is_in_period(credit.date):
                missing.append(credit)
        for invoice in self.register.by_id.values():
            if invoice.pk in listed or not self._is_from_earlier_file(invoice):
                continue
            if vouchers_of(invoice) & voided:
                void(self.load, invoice)
            elif vouchers_of(invoice) & given and not invoice.stated_balance:
                make_way(invoice, reason="Restated by the books")
                self.load.counts["voided invoices"] += 1
            elif books.invoices and self._is_in_period(invoice.issue_date):
                missing.append(invoice)
        if missing:
            self.load.warnings.append(
                f"Not in this file, though dated within it, and still counted: {counted(len(missing), 'record')} from "
                f"earlier files, such as {missing[0]}, of {missing[0].party}. Reverse any that the books have deleted."
            )

    def _is_from_earlier_file(self, record: Credit | Invoice) -> bool:
        is_named = record.source == self.load.source and bool(record.external_id) and not record.is_synced
        return is_named and not record.reversed_on and record.batch_id not in self._newer

    @cached_property
    def _first_day(self) -> date:
        books = self.load.books
        return books.period_start or min((each.date for each in books.receipts), default=date.max)

    def _is_in_period(self, day: date) -> bool:
        """One of its last day may be later than the export."""
        return self._first_day <= day < self.load.books_date

    def _withdraw(self, credit: Credit, reason: str) -> None:
        for invoice_id in credit.allocations.values_list("invoice", flat=True):
            self.load.refit(self.register.by_id[invoice_id])
        cancel(credit, reason=reason)

    def _news(self) -> list[ReceiptRecord]:
        """The records that the ledger lacks, once any earlier version of them has been withdrawn."""
        synced = self._also_synced()
        news = []
        for record in self.load.books.receipts:
            if (old := self.known.get(record.external_id)) is None:
                if record.external_id not in synced:
                    news.append(record)
            elif old.batch_id and old.batch_id not in self._newer and old.statement_digest != _digest(record):
                self._withdraw(old, "Restated by the books")
                Credit.objects.filter(pk=old.pk).update(external_id=f"restated {old.pk}")
                self.restated.add(record.external_id)
                news.append(record)
        return news

    def _also_synced(self) -> set[str]:
        """The records that a sync has brought: each in its own amount, or a customer's day split otherwise."""
        listed = {record.external_id for record in self.load.books.receipts}
        synced = Credit.objects.filter(SYNCED).exclude(source=self.load.source, external_id__in=listed)
        # What one said before it was corrected is what an older file has.
        versions = Credit.objects.filter(batch=None, replaced_by__in=synced, reversal_reason=CORRECTED)
        columns = "party", "date", "currency", "amount", "reversed_on"
        held: dict[tuple[int, date, str], list[_Synced]] = defaultdict(list)
        for rows in (synced, versions.exclude(source=TYPED)):
            for party, day, currency, amount, ended in rows.values_list(*columns):
                held[party, day, currency].append(_Synced(amount, ended))
        days = defaultdict(list)
        for record in self.load.books.receipts if held else []:
            if record.external_id not in self.known or self.known[record.external_id].reversed_on:
                days[self.parties[record.customer].pk, record.date, record.currency].append(record)
        return {each.external_id for key, records in days.items() for each in _among(records, held[key])}

    def _credit(self, record: ReceiptRecord) -> Credit:
        is_cash = record.kind == CreditKind.RECEIPT
        name = "payments" if is_cash else "credit notes and deductions"
        self.load.counts[f"restated {name}" if record.external_id in self.restated else name] += 1
        return self.load.new_credit(
            party_id=self.parties[record.customer].pk,
            kind=Credit.Kind.RECEIPT if is_cash else Credit.Kind.CREDIT_NOTE,
            date=record.date,
            currency=record.currency,
            amount=record.amount,
            reference=(record.reference or record.number if is_cash else record.number)[:100],
            reason=_REASONS.get(record.kind, ""),
            external_id=record.external_id,
            statement_digest=_digest(record),
            advances=[each.number for each in record.advances] or None,
            reversed_on=record.reversed_on and max(record.reversed_on, record.date),
            reversal_reason=BOUNCED if record.reversed_on else "",
        )

    def _place(self, new: list[tuple[ReceiptRecord, Credit]]) -> None:
        placed, implied, redated = [], [], []
        for record, credit in sorted(new, key=lambda pair: pair[0].date):
            party = self.parties[record.customer]
            for each in record.allocations:
                if (invoice := self.register.paid_by(each, party, record.currency)) is None:
                    invoice = implied_invoice(self.load, party, each.number, _issued_by(each), record.currency)
                    self.register.add(invoice)
                    implied.append(invoice)
                elif invoice.implied and _issued_by(each) < invoice.issue_date:
                    invoice.issue_date, invoice.due_date = _issued_by(each), assumed_due_date(party, _issued_by(each))
                    redated.append(invoice)
                if not invoice.reversed_on:
                    placed.append((credit, invoice, each))
            if record.unapplied and self._is_new_money(credit):
                self.load.arrivals.append(Arrival(credit, None, record.unapplied))
        insert_all(implied)
        update_all(set(redated), ["issue_date", "due_date"])
        self.register.by_id |= {invoice.pk: invoice for invoice in implied}
        self.load.counts["bills known only from their payments"] += len(implied)
        for credit, invoice, each in placed:
            self._set_against(invoice, credit, each.amount, each.date)

    def _draw_advances(self, drawing: list[tuple[InvoiceRecord, Invoice]]) -> None:
        """The money is in some other file, or in none. Until it is found, a credit that is no cash takes its place."""
        drawn = [
            (invoice, advance, key)
            for record, invoice in drawing
            for advance in record.advances
            if (key := f"{ADVANCE_USED}{invoice.pk} {advance.number}"[:200]) not in self.known
        ]
        for invoice, advance, key in drawn:
            credit = Credit(party_id=invoice.party_id, kind=Credit.Kind.INFERRED, external_id=key, **self.load.origin)
            credit.date = credit.earliest_date = invoice.issue_date
            credit.currency, credit.amount, credit.reference = invoice.currency, advance.amount, advance.number[:100]
            credit.save()
            self.restated.add(key)
            self._set_against(invoice, credit, advance.amount, invoice.issue_date)

    def _set_against(self, invoice: Invoice, credit: Credit, amount: int, day: date) -> None:
        day = max(day, credit.date, invoice.issue_date)
        allocation = Allocation(credit=credit, invoice_id=invoice.pk, amount=amount, date=day)
        if credit.reversed_on:
            allocation.reversed_on, allocation.reversal_reason = max(credit.reversed_on, day), credit.reversal_reason
        self.placements[invoice.pk].append(allocation)
        self.load.refit(invoice)


def _among(records: list[ReceiptRecord], synced: list[_Synced]) -> list[ReceiptRecord]:
    """Which of a customer's records of one day were synced. A file has only one version of each, and no deleted one."""
    standing = sum(each.amount for each in synced if not each.reversed_on)
    bounced = sum(each.amount for each in synced if each.reversed_on not in (None, records[0].date))
    if sum(record.amount for record in records) in (standing, standing + bounced):
        return records
    left, found, rest = Counter(each.amount for each in synced), [], 0
    for record in records:
        if left[record.amount]:
            left[record.amount] -= 1
            found.append(record)
        else:
            rest += record.amount
    return records if left[rest] or rest == sum(left.elements()) else found


def implied_invoice(load: Load, party: Party, number: str, day: date, currency: str) -> Invoice:
    """Unsaved. Without it, money for a bill that no file has shown would look like a credit, and lower the total."""
    invoice = Invoice(party_id=party.pk, number=number, issue_date=day, currency=currency, amount=0, **load.origin)
    invoice.due_date, invoice.due_assumed = assumed_due_date(party, day), True
    invoice.amount_known, invoice.implied = False, True
    return invoice


def _issued_by(allocation: AllocationRecord) -> date:
    return allocation.issue_date or allocation.date


def _digest(record: ReceiptRecord) -> str:
    """Without what depends on the period exported, such as whether the invoice's date is given."""
    shares = sorted((each.number, each.amount) for each in record.allocations)
    said = (record.kind, record.customer, record.date, record.currency, record.amount, record.reversed_on, shares)
    return hashlib.blake2b(repr(said).encode(), digest_size=16).hexdigest()
