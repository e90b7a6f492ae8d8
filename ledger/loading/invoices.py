"""Deciding what is news in a file's invoices, and writing it."""

import hashlib

from ledger.actions.invoices import assumed_due_date
from ledger.bulk import copier, insert_all, update_all
from ledger.importing.errors import name_rows
from ledger.importing.records import Coverage, InvoiceRecord, Standing
from ledger.loading.corrections import correct, fill_in, instalments_of, last_due_date, make_way, void
from ledger.loading.load import Load, Statement
from ledger.loading.matching import Match, Register
from ledger.loading.omissions import STATED, UNLISTED
from ledger.models import Allocation, Credit, Invoice, Party
from ledger.posting import recorded_credits, unallocated

_IDENTITY = ("source", "external_id", "batch_id", "number", "issue_date", "due_date", "due_assumed")
_AMOUNT = ("amount", "amount_known", "implied")


class InvoiceLoader:
    """Sorts each record into what it means for the ledger, then writes them all together."""

    def __init__(self, load: Load, register: Register, parties: dict[str, Party]) -> None:
        self.load, self.register, self.parties = load, register, parties
        self.statements: list[Statement] = []
        self.new: list[tuple[InvoiceRecord, Invoice]] = []
        self.stated: list[Invoice] = []
        self.completed: dict[int, Invoice] = {}
        self.outdated_rows: list[int] = []
        self.new_invoice = copier(Invoice(**load.origin))
        recorded = list(recorded_credits().values_list("pk", flat=True))
        self.with_receipts = set(Allocation.objects.filter(credit__in=recorded).values_list("invoice", flat=True))

    def run(self, matches: list[Match]) -> list[tuple[InvoiceRecord, Invoice]]:
        """Returns each record that now has an invoice, and leaves what the file says of payment in `statements`."""
        known = [(record, kept) for record, invoice in matches if (kept := self._sort(record, invoice))]
        update_all(self.completed.values(), _IDENTITY + _AMOUNT)
        update_all(self.stated, STATED)
        insert_all(invoice for _, invoice in self.new)
        insert_all(each for pair in self.new for each in instalments_of(*pair))
        self.load.counts["new invoices"] += len(self.new)
        for record, invoice in self.new:
            self.register.add(invoice)
            if record.settled and record.standing == Standing.ISSUED:
                self.statements.append(Statement(invoice, record.settled, record.paid_date, None, is_new=True))
        if self.outdated_rows:
            self.load.warnings.append(
                f"{name_rows(self.outdated_rows)}: left as they were, because newer books have already described these "
                "invoices. If this file is the newer one, load it again and give the day that it is complete up to."
            )
        return known + self.new

    def _sort(self, record: InvoiceRecord, invoice: Invoice | None) -> Invoice | None:
        """Returns the invoice, unless a new one is to take its place."""
        if invoice is None:
            self._add(record)
            return None
        if self._is_replaced(record, invoice):
            make_way(invoice)
            self._add(record)
            return None
        self._identify(record, invoice)
        if self.load.books.coverage == Coverage.MOVEMENTS:
            self._take_movement(record, invoice)
        else:
            self._take_statement(record, invoice)
        return invoice

    def _is_replaced(self, record: InvoiceRecord, invoice: Invoice) -> bool:
        """It has moved to another customer, or it was void and is back."""
        if record.standing in (Standing.VOID, Standing.SALE):
            return False
        if self.parties[record.customer].pk != invoice.party_id:
            return not self._is_outdated(record, invoice)
        is_back = bool(invoice.reversed_on) and self.load.books.coverage != Coverage.MOVEMENTS
        return is_back and invoice.statement_digest != _digest(record) and not self._is_outdated(record, invoice)

    def _is_outdated(self, record: InvoiceRecord, invoice: Invoice) -> bool:
        if invoice.kind == Invoice.Kind.SALE and record.standing == Standing.ISSUED and not invoice.reversed_on:
            return False  # However new, a list of sales said nothing of what is owed.
        return invoice.stated_on is not None and invoice.stated_on > self.load.books_date

    def _add(self, record: InvoiceRecord) -> None:
        if record.standing == Standing.VOID:
            return
        party = self.parties[record.customer]
        invoice = self.new_invoice(
            party_id=party.pk,
            kind=record.standing.value,
            number=record.number,
            issue_date=record.issue_date,
            due_date=last_due_date(record) or assumed_due_date(party, record.issue_date),
            due_assumed=record.due_date is None,
            currency=record.currency,
            amount=record.amount,
            amount_known=record.amount_known,
            external_id=record.external_id,
        )
        if self.load.books.coverage != Coverage.MOVEMENTS:
            self._mark_stated(record, invoice)
        self.new.append((record, invoice))

    def _identify(self, record: InvoiceRecord, invoice: Invoice) -> None:
        if record.external_id and not invoice.external_id:
            invoice.source, invoice.external_id = self.load.source, record.external_id
            invoice.batch_id = invoice.batch_id or self.load.batch.pk  # With an id and no file, it would seem synced.
            self.completed[invoice.pk] = invoice
        if record.number != invoice.number and not self._is_outdated(record, invoice):
            invoice.number = record.number
            self.register.add(invoice)
            self.completed[invoice.pk] = invoice
            self.load.counts["renumbered invoices"] += 1

    def _fill_in(self, record: InvoiceRecord, invoice: Invoice) -> None:
        name = "new invoices" if invoice.implied else "completed invoices"
        if fill_in(record, invoice):
            self.completed[invoice.pk] = invoice
            self.load.counts[name] += 1
            self.load.refit(invoice)

    def _take_movement(self, record: InvoiceRecord, invoice: Invoice) -> None:
        """A day book says what was billed, and nothing of what is left."""
        self._fill_in(record, invoice)
        if invoice.reversed_on or self._is_outdated(record, invoice):
            return
        if record.standing == Standing.VOID:
            void(self.load, invoice)
            return
        before = invoice.amount
        correct(self.load, record, invoice)
        if invoice.amount != before and invoice.stated_balance is not None:
            invoice.stated_balance = max(invoice.stated_balance + invoice.amount - before, 0)
            self.stated.append(invoice)
            self.load.refit(invoice)

    def _take_statement(self, record: InvoiceRecord, invoice: Invoice) -> None:
        last_stated_on = invoice.stated_on
        if invoice.statement_digest == _digest(record):  # Whatever a person has done to it since then stands.
            if last_stated_on and last_stated_on < self.load.books_date:
                self.stated.append(self._mark_stated(record, invoice))
                if invoice.pk in self.with_receipts:
                    self.load.refit(invoice)
        elif record.standing == Standing.SALE and (invoice.kind == Invoice.Kind.ISSUED or invoice.reversed_on):
            pass  # A list of sales knows less about it than the ledger does.
        elif not self._is_outdated(record, invoice):
            self._restate(record, invoice)
        elif _dates_a_settlement(record, invoice):
            self.statements.append(Statement(invoice, invoice.amount, record.paid_date, last_stated_on))
        else:
            self._fill_in(record, invoice)
            self.outdated_rows.append(record.row)

    def _restate(self, record: InvoiceRecord, invoice: Invoice) -> None:
        last_stated_on = invoice.balance_stated_on if invoice.kind == Invoice.Kind.ISSUED else None
        was_unlisted = invoice.statement_digest == UNLISTED
        self.stated.append(self._mark_stated(record, invoice))
        if record.standing == Standing.VOID:
            if not invoice.reversed_on:
                void(self.load, invoice)
            return
        if invoice.implied:
            self._fill_in(record, invoice)
        correct(self.load, record, invoice)
        # With no original amount, the record's amount is a balance.
        settled = record.settled if record.amount_known else invoice.amount - record.amount + (record.settled or 0)
        if settled is None and was_unlisted:  # Only its absence had settled it.
            settled, invoice.stated_balance = 0, None
        if settled is not None and invoice.kind == Invoice.Kind.ISSUED:
            self.statements.append(Statement(invoice, settled, record.paid_date, last_stated_on))

    def _mark_stated(self, record: InvoiceRecord, invoice: Invoice) -> Invoice:
        invoice.stated_on, invoice.statement_digest = self.load.books_date, _digest(record)
        if record.settled is not None or not record.amount_known:
            invoice.stated_balance = record.amount - (record.settled or 0)
            invoice.stated_until = self.load.stated_until
        return invoice


def _digest(record: InvoiceRecord) -> str:
    instalments = [f"{each.due_date} {each.amount}" for each in record.instalments]
    said = (record.issue_date, record.due_date, record.currency, record.amount, record.amount_known)
    text = " ".join(map(str, (*said, record.settled, record.paid_date, record.standing, *instalments)))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _dates_a_settlement(record: InvoiceRecord, invoice: Invoice) -> bool:
    """An older file can still tell when money came, which a later list of balances could not."""
    if not record.paid_date or (record.currency, record.settled) != (invoice.currency, invoice.amount):
        return False
    since = Allocation.objects.filter(invoice=invoice, reversed_on=None, credit__date__gte=record.paid_date)
    return set(since.values_list("credit__kind", flat=True)) == {Credit.Kind.INFERRED} and not unallocated(invoice)
