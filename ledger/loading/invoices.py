"""Deciding what is news in a file's invoices, and writing it."""

import hashlib

from django.db import connection

from ledger.actions.invoices import assumed_due_date
from ledger.importing.errors import name_rows
from ledger.importing.records import InvoiceRecord, Standing
from ledger.loading.corrections import correct, instalments_of, last_due_date, make_way, void
from ledger.loading.load import BULK_SIZE, Load, Statement
from ledger.loading.matching import match_invoices
from ledger.models import Allocation, Credit, Instalment, Invoice, Party
from ledger.models.base import EVER
from ledger.posting import unallocated
from ledger.queries.balances import open_items
from ledger.wording import counted

_UNLISTED = "unlisted"  # In place of a digest: the invoice was missing from a list of all that is unpaid.

# bulk_update would build a CASE with a branch for every row.
_MARK_STATED = """
    UPDATE ledger_invoice SET stated_on = %s, statement_digest = stated.digest
    FROM unnest(%s::bigint[], %s::text[]) AS stated (id, digest) WHERE ledger_invoice.id = stated.id
"""


def load_invoices(load: Load, parties: dict[str, Party]) -> list[Statement]:
    statements, new, outdated = [], [], []
    stated: dict[int, str] = {}
    matches, unlisted = match_invoices(load, parties)
    for record, invoice in matches:
        digest = _digest(record)
        if invoice is None:
            if record.standing != Standing.VOID:
                new.append((record, _new_invoice(load, record, parties[record.customer], digest)))
        elif invoice.statement_digest == digest:  # Whatever a person has done to it since then stands.
            if invoice.stated_on and invoice.stated_on < load.books_date:
                stated[invoice.pk] = digest
        elif record.standing == Standing.SALE and (invoice.kind == Invoice.Kind.ISSUED or invoice.reversed_on):
            pass  # A list of sales knows less about it than the ledger does.
        elif _is_outdated(load, record, invoice):
            if _dates_a_settlement(record, invoice):
                statements.append(Statement(invoice, invoice.amount, record.paid_date, invoice.stated_on))
            else:
                outdated.append(record.row)
        elif invoice.reversed_on and record.standing != Standing.VOID:
            make_way(invoice)
            new.append((record, _new_invoice(load, record, parties[record.customer], digest)))
        else:
            stated[invoice.pk] = digest
            statements += _restate(load, record, invoice)
    gone = _settle_unlisted(load, unlisted)
    stated |= {statement.invoice.pk: _UNLISTED for statement in gone}

    Invoice.objects.bulk_create((invoice for _, invoice in new), BULK_SIZE)
    Instalment.objects.bulk_create((each for pair in new for each in instalments_of(*pair)), BULK_SIZE)
    with connection.cursor() as cursor:
        cursor.execute(_MARK_STATED, [load.books_date, list(stated), list(stated.values())])
    load.counts["new invoices"] += len(new)
    if outdated:
        load.warnings.append(
            f"{name_rows(outdated)}: left as they were, because newer books have already described these invoices. "
            "If this file is the newer one, load it again and give the day that it is complete up to."
        )
    first = [
        Statement(invoice, record.settled, record.paid_date, None, is_new=True)
        for record, invoice in new
        if record.settled and record.standing == Standing.ISSUED
    ]
    return statements + gone + first


def _digest(record: InvoiceRecord) -> str:
    instalments = [f"{each.due_date} {each.amount}" for each in record.instalments]
    said = (record.issue_date, record.due_date, record.currency, record.amount, record.amount_known)
    text = " ".join(map(str, (*said, record.settled, record.paid_date, record.standing, *instalments)))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _is_outdated(load: Load, record: InvoiceRecord, invoice: Invoice) -> bool:
    if invoice.kind == Invoice.Kind.SALE and record.standing == Standing.ISSUED and not invoice.reversed_on:
        return False  # However new, a list of sales said nothing of what is owed.
    return invoice.stated_on is not None and invoice.stated_on > load.books_date


def _dates_a_settlement(record: InvoiceRecord, invoice: Invoice) -> bool:
    """An older file can still tell when money came, which a later list of balances could not."""
    if not record.paid_date or (record.currency, record.settled) != (invoice.currency, invoice.amount):
        return False
    since = Allocation.objects.filter(invoice=invoice, reversed_on=None, credit__date__gte=record.paid_date)
    return set(since.values_list("credit__kind", flat=True)) == {Credit.Kind.INFERRED} and not unallocated(invoice)


def _new_invoice(load: Load, record: InvoiceRecord, party: Party, digest: str) -> Invoice:
    return Invoice(
        party_id=party.pk,
        kind=record.standing.value,
        number=record.number,
        issue_date=record.issue_date,
        due_date=last_due_date(record) or assumed_due_date(party, record.issue_date),
        due_assumed=record.due_date is None,
        currency=record.currency,
        amount=record.amount,
        amount_known=record.amount_known,
        stated_on=load.books_date,
        statement_digest=digest,
        **load.origin,
    )


def _restate(load: Load, record: InvoiceRecord, invoice: Invoice) -> list[Statement]:
    if record.standing == Standing.VOID:
        if not invoice.reversed_on:
            void(load, invoice)
        return []
    last_stated_on = invoice.stated_on if invoice.kind == Invoice.Kind.ISSUED else None
    correct(load, record, invoice)
    # With no original amount, the record's amount is a balance.
    settled = record.settled if record.amount_known else invoice.amount - record.amount + (record.settled or 0)
    if settled is None and invoice.statement_digest == _UNLISTED:
        settled = 0  # Only its absence had settled it.
    if settled is None or invoice.kind != Invoice.Kind.ISSUED:
        return []
    return [Statement(invoice, settled, record.paid_date, last_stated_on)]


def _settle_unlisted(load: Load, unlisted: list[Invoice]) -> list[Statement]:
    """A file may be one month's or one customer's, so a missing invoice means nothing unless a person says it does."""
    earlier = [
        invoice
        for invoice in unlisted
        if invoice.kind == Invoice.Kind.ISSUED and not invoice.reversed_on and invoice.statement_digest != _UNLISTED
        if invoice.stated_on and invoice.stated_on <= load.books_date
    ]
    if not earlier or not load.shows_debts:
        return []
    unpaid = {item.invoice_id for item in open_items(EVER)}
    if load.batch.lists_all_unpaid:
        typed = Allocation.objects.filter(reversed_on=None, credit__provisional=True)
        unpaid.update(typed.values_list("invoice", flat=True))
        return [Statement(each, each.amount, None, each.stated_on) for each in earlier if each.pk in unpaid]
    if missing := sum(invoice.pk in unpaid for invoice in earlier):
        load.warnings.append(
            f"Not in this file, and still counted as owed: {counted(missing, 'invoice')} from earlier files. "
            "If this file lists everything that is unpaid, load it again and say so (--all-unpaid)."
        )
    return []
