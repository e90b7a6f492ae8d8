"""Matching a file's invoices to the ledger's, and writing what is new or corrected."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from ledger.actions.invoices import assumed_due_date
from ledger.importing.errors import BadFile, name_rows, quote
from ledger.importing.records import InvoiceRecord, Standing
from ledger.loading.load import BULK_SIZE, Load
from ledger.models import Instalment, Invoice, InvoiceVersion, Party
from ledger.posting import detach_credits, post_allocation, unallocated
from tenants.saving import assign

# The same number this near an unlisted invoice is that invoice, redated. A monthly "RENT" is further apart.
REDATED_WITHIN = timedelta(days=20)


@dataclass(frozen=True, slots=True)
class Statement:
    """What the file says has been settled of an invoice, where that is news."""

    invoice: Invoice
    settled: int
    paid_date: date | None
    last_stated_on: date | None  # By an earlier file.
    is_new: bool = False


def load_invoices(load: Load, parties: dict[str, Party]) -> list[Statement]:
    statements, new, seen, outdated = [], [], [], []
    for record, invoice in _match(load, parties):
        digest = _digest(record)
        if invoice and invoice.statement_digest == digest:
            seen.append(invoice.pk)  # Whatever a person has done to it since then stands.
        elif invoice is None or invoice.reversed_on:
            if record.standing != Standing.VOID:
                new.append((record, _new_invoice(load, record, parties[record.customer], digest)))
        elif invoice.stated_on and invoice.stated_on > load.books_date:
            # An older file can still tell when money came, which a later list of balances could not.
            if record.paid_date and record.settled == invoice.amount and not unallocated(invoice):
                statements.append(Statement(invoice, record.settled, record.paid_date, invoice.stated_on))
            else:
                outdated.append(record.row)
        else:
            statements += _restate(load, record, invoice, digest)

    Invoice.objects.bulk_create((invoice for _, invoice in new), BULK_SIZE)
    Instalment.objects.bulk_create((each for pair in new for each in _instalments(*pair)), BULK_SIZE)
    Invoice.objects.filter(pk__in=seen, stated_on__lt=load.books_date).update(stated_on=load.books_date)
    load.counts["new invoices"] += len(new)
    if outdated:
        load.warnings.append(
            f"{name_rows(outdated)}: left as they were, because newer books have already described these invoices. "
            "If this file is the newer one, load it again and give the day that it is complete up to."
        )
    return statements + [
        Statement(invoice, record.settled, record.paid_date, None, is_new=True)
        for record, invoice in new
        if record.settled and record.standing == Standing.ISSUED
    ]


def _match(load: Load, parties: dict[str, Party]) -> list[tuple[InvoiceRecord, Invoice | None]]:
    unlisted: dict[tuple[int, str], dict[date, Invoice]] = defaultdict(dict)
    # Of a void invoice and its successor, the successor comes last and is kept.
    for invoice in Invoice.objects.order_by("pk").iterator(BULK_SIZE):
        unlisted[invoice.party_id, invoice.number][invoice.issue_date] = invoice

    def namesakes(record: InvoiceRecord) -> dict[date, Invoice]:
        party = parties.get(record.customer)
        return unlisted.get((party.pk, record.number), {}) if party else {}

    def redated(record: InvoiceRecord) -> Invoice | None:
        for day, invoice in namesakes(record).items():
            if abs(day - record.issue_date) <= REDATED_WITHIN and invoice.amount == record.amount:
                return namesakes(record).pop(day)
        return None

    exact = [(record, namesakes(record).pop(record.issue_date, None)) for record in load.books.invoices]
    return [(record, invoice or redated(record)) for record, invoice in exact]


def _digest(record: InvoiceRecord) -> str:
    instalments = [f"{each.due_date} {each.amount}" for each in record.instalments]
    said = (record.issue_date, record.due_date, record.currency, record.amount, record.amount_known)
    text = " ".join(map(str, (*said, record.settled, record.paid_date, record.standing, *instalments)))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _due_date(record: InvoiceRecord) -> date | None:
    return max((each.due_date for each in record.instalments), default=record.due_date)


def _instalments(record: InvoiceRecord, invoice: Invoice) -> list[Instalment]:
    return [Instalment(invoice=invoice, due_date=each.due_date, amount=each.amount) for each in record.instalments]


def _new_invoice(load: Load, record: InvoiceRecord, party: Party, digest: str) -> Invoice:
    return Invoice(
        party_id=party.pk,
        kind=record.standing.value,
        number=record.number,
        issue_date=record.issue_date,
        due_date=_due_date(record) or assumed_due_date(party, record.issue_date),
        due_assumed=record.due_date is None,
        currency=record.currency,
        amount=record.amount,
        amount_known=record.amount_known,
        stated_on=load.books_date,
        statement_digest=digest,
        **load.origin,
    )


def _restate(load: Load, record: InvoiceRecord, invoice: Invoice, digest: str) -> list[Statement]:
    if record.standing == Standing.SALE and invoice.kind == Invoice.Kind.ISSUED:
        return []  # A list of sales knows less about it than the ledger does.
    last_stated_on = invoice.stated_on
    invoice.stated_on, invoice.statement_digest = load.books_date, digest
    if record.standing == Standing.VOID:
        invoice.reversed_on, invoice.reversal_reason = max(load.books_date, invoice.issue_date), "Void in the books"
        detach_credits(invoice, on=invoice.reversed_on, reason="Its invoice was voided")
        invoice.save()
        load.counts["voided invoices"] += 1
        return []
    if record.currency != invoice.currency and invoice.allocations.exists():
        problem = f"Row {record.row}: invoice {quote(record.number)} has been paid in {invoice.currency}, "
        raise BadFile(load.batch.file_name, [f"{problem}so it cannot become one in {record.currency}."])

    changes = assign(invoice, _corrections(record, invoice))
    if (record.instalments and record.amount == invoice.amount) or "amount" in changes:
        changes |= _reschedule(record, invoice)
    invoice.save()
    if changes:
        InvoiceVersion.objects.create(invoice=invoice, changes=changes)
        load.counts["corrected invoices"] += 1
    if changes.keys() & {"issue_date", "kind"} or ("amount" in changes and invoice.amount < changes["amount"][0]):
        _refit_credits(invoice)
    # With no original amount, the record's amount is a balance.
    settled = record.settled if record.amount_known else invoice.amount - record.amount + (record.settled or 0)
    if settled is None or invoice.kind != Invoice.Kind.ISSUED:
        return []
    return [Statement(invoice, settled, record.paid_date, last_stated_on)]


def _corrections(record: InvoiceRecord, invoice: Invoice) -> dict[str, Any]:
    """A blank is unknown, so it corrects nothing."""
    values: dict[str, Any] = {
        "kind": record.standing.value,
        "issue_date": record.issue_date,
        "currency": record.currency,
    }
    if record.due_date:
        values |= {"due_date": _due_date(record), "due_assumed": False}
    if record.amount_known or record.amount > invoice.amount:
        values |= {"amount": record.amount, "amount_known": record.amount_known}
    return values


def _reschedule(record: InvoiceRecord, invoice: Invoice) -> dict[str, Any]:
    old = list(invoice.instalments.values_list("due_date", "amount"))
    new = sorted((each.due_date, each.amount) for each in record.instalments)
    if sorted(old) == new:
        return {}
    invoice.instalments.all().delete()
    Instalment.objects.bulk_create(_instalments(record, invoice))
    return {"instalments": [old, new]}


def _refit_credits(invoice: Invoice) -> None:
    """After a correction, allocate the money again as far as it fits. The rest is left unapplied."""
    held = list(invoice.allocations.filter(reversed_on=None).select_related("credit").order_by("date", "pk"))
    detach_credits(invoice, reason="Its invoice was corrected")
    for allocation in held if invoice.kind == Invoice.Kind.ISSUED else []:
        credit = allocation.credit
        if not (share := min(allocation.amount, unallocated(invoice))):
            break
        if not credit.stands_alone:  # It was reversed with its allocation, so a copy takes its place.
            credit.pk, credit.external_id = None, ""
            credit.amount, credit.date = share, max(credit.date, invoice.issue_date)
            credit.save(force_insert=True)
        post_allocation(credit, invoice, share)
