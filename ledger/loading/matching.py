"""Which of the ledger's invoices each of a file's is."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial

from django.db.models import Func, Q, QuerySet, TextField, Value
from django.db.models.functions import Lower

from ledger.importing.records import AllocationRecord, InvoiceRecord
from ledger.loading.load import BULK_SIZE, Load
from ledger.loading.parties import known_parties
from ledger.models import Invoice, Party
from ledger.names import name_key, number_key

# The same number this near an unlisted invoice is that invoice, redated. A monthly "RENT" is further apart.
REDATED_WITHIN_DAYS = 20
# Numbers start again each year, so a payment that gives only a number is not for a long-settled bill of last year.
NUMBER_LASTS = timedelta(days=330)

Match = tuple[InvoiceRecord, Invoice | None]


def known_bills() -> set[tuple[str, str]]:
    """Each invoice's number under every name that its customer has had, both by `name_key`."""
    names = defaultdict(list)
    for key, party in known_parties()[0].items():
        names[party.pk].append(key)
    bills = Invoice.objects.filter(kind=Invoice.Kind.ISSUED).values_list("party", "number")
    return {(name, name_key(number)) for party, number in bills for name in names[party]}


class Register:
    """Every invoice of the firm, read once for the load, so that each has one copy in memory."""

    def __init__(self) -> None:
        self.by_id: dict[int, Invoice] = {}
        self.by_number: dict[tuple[int, str], list[Invoice]] = defaultdict(list)
        for invoice in Invoice.objects.order_by("pk").iterator(BULK_SIZE):
            self.add(invoice)

    def add(self, invoice: Invoice) -> None:
        self.by_number[invoice.party_id, number_key(invoice.number)].append(invoice)
        if invoice.pk:
            self.by_id[invoice.pk] = invoice

    def paid_by(self, allocation: AllocationRecord, party: Party, currency: str) -> Invoice | None:
        """The invoice that the books set this money against, if the ledger has it. It may be void."""
        namesakes = [
            each
            for each in reversed(self.by_number.get((party.pk, number_key(allocation.number)), []))
            if each.kind == Invoice.Kind.ISSUED and each.currency == currency
            if not (each.implied and each.reversed_on)
        ]
        if dated := allocation.issue_date:
            fitting = [each for each in namesakes if abs(each.issue_date - dated).days <= REDATED_WITHIN_DAYS]
            found = min(fitting, key=lambda each: abs(each.issue_date - dated), default=None)
        else:
            fitting = [each for each in namesakes if _may_be_owed(each, allocation.date)]
            found = max(fitting, key=lambda each: each.issue_date, default=None)
        return found or next((each for each in namesakes if each.implied), None)


def _may_be_owed(invoice: Invoice, day: date) -> bool:
    long_settled = invoice.stated_balance == 0 and invoice.stated_on and invoice.stated_on < day
    return invoice.issue_date <= day and not (long_settled and day - invoice.issue_date > NUMBER_LASTS)


def match_invoices(load: Load, register: Register, parties: dict[str, Party]) -> tuple[list[Match], list[Invoice]]:
    """Each record with its invoice, if it has one; and the invoices that the file does not list."""
    unlisted = dict(register.by_id)
    identified = {each.external_id: each for each in unlisted.values() if each.source == load.source}

    def namesakes(record: InvoiceRecord) -> list[Invoice]:
        """Latest first: of a void invoice and its successor, the successor is the one."""
        party = parties.get(record.customer)
        known = register.by_number.get((party.pk, number_key(record.number)), []) if party else []
        return [each for each in reversed(known) if each.pk in unlisted]

    def same_id(record: InvoiceRecord) -> Invoice | None:
        return identified.get(record.external_id) if record.external_id else None

    def same_date(record: InvoiceRecord) -> Invoice | None:
        """There are several when two customers that had the same number and date have been merged."""
        dated = (each for each in namesakes(record) if each.issue_date == record.issue_date)
        return min(dated, key=partial(_unlikeness, record), default=None)

    def redated(record: InvoiceRecord) -> Invoice | None:
        near = [each for each in namesakes(record) if is_redated(each, record.issue_date, record.amount)]
        return min(near, key=lambda each: abs(each.issue_date - record.issue_date), default=None)

    records = load.books.invoices
    found: list[Invoice | None] = [None] * len(records)
    for find in (same_id, same_date, redated):
        for index, record in enumerate(records if unlisted else []):
            if found[index] is None and (invoice := find(record)):
                found[index] = unlisted.pop(invoice.pk, None)
    return list(zip(records, found, strict=True)), list(unlisted.values())


def _unlikeness(record: InvoiceRecord, invoice: Invoice) -> tuple[bool, bool, bool]:
    return bool(invoice.reversed_on), invoice.number != record.number, invoice.amount != record.amount


def is_redated(invoice: Invoice, day: date, amount: int) -> bool:
    """Whether a bill of its customer and number, with that date and amount, is this invoice."""
    if invoice.implied:  # It is dated by the first payment seen.
        return not invoice.reversed_on and day <= invoice.issue_date
    return invoice.amount == amount and abs(invoice.issue_date - day).days <= REDATED_WITHIN_DAYS


def numbered(invoices: QuerySet[Invoice], numbers: Iterable[str]) -> list[Invoice]:
    """Those that have any of these numbers, by `number_key`."""
    spellings = set(numbers)
    plain = {each.lstrip("0").lower() for each in spellings}
    alike = invoices.alias(plain=Lower(Func("number", Value("0"), function="ltrim", output_field=TextField())))
    keys = set(map(number_key, spellings))
    found = alike.filter(Q(plain__in=plain) | Q(number__in=spellings)).order_by("pk")
    return [each for each in found if number_key(each.number) in keys]
