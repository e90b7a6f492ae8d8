"""Which of the ledger's invoices each of a file's is."""

from collections import defaultdict
from datetime import date, timedelta

from ledger.importing.records import InvoiceRecord
from ledger.loading.load import BULK_SIZE, Load
from ledger.models import Invoice, Party

# The same number this near an unlisted invoice is that invoice, redated. A monthly "RENT" is further apart.
REDATED_WITHIN_DAYS = 20
_NEAREST_FIRST = [timedelta(sign * days) for days in range(1, REDATED_WITHIN_DAYS + 1) for sign in (-1, 1)]

Match = tuple[InvoiceRecord, Invoice | None]


def match_invoices(load: Load, parties: dict[str, Party]) -> tuple[list[Match], list[Invoice]]:
    """Each record with its invoice, if it has one; and the invoices that the file does not list."""
    unlisted: dict[tuple[int, str], dict[date, Invoice]] = defaultdict(dict)
    # Of a void invoice and its successor, the successor comes last and is kept.
    for invoice in Invoice.objects.order_by("pk").iterator(BULK_SIZE):
        unlisted[invoice.party_id, invoice.number][invoice.issue_date] = invoice

    def namesakes(record: InvoiceRecord) -> dict[date, Invoice]:
        party = parties.get(record.customer)
        return unlisted.get((party.pk, record.number), {}) if party else {}

    def redated(record: InvoiceRecord) -> Invoice | None:
        candidates = namesakes(record)
        for shift in _NEAREST_FIRST if candidates else ():
            if (invoice := candidates.get(record.issue_date + shift)) and invoice.amount == record.amount:
                return candidates.pop(invoice.issue_date)
        return None

    exact = [(record, namesakes(record).pop(record.issue_date, None)) for record in load.books.invoices]
    matches = [(record, invoice or redated(record)) for record, invoice in exact]
    return matches, [invoice for by_date in unlisted.values() for invoice in by_date.values()]
