"""A Day Book that starts later than one already loaded.

A refund or a charge is read as part of the payment or the bill that it belongs to. A file that lacks those can only
read it as a debt of its own, which would then count twice.
"""

from dataclasses import replace
from itertools import accumulate

from ledger.importing.records import Books, InvoiceRecord, ReceiptRecord
from ledger.models import Credit, ImportBatch, Invoice

Identified = Credit | Invoice | InvoiceRecord | ReceiptRecord


def vouchers_of(record: Identified) -> set[str]:
    """Its own id, up to each colon."""
    return set(accumulate(record.external_id.split(":"), "{}:{}".format))


def absorbed_vouchers(books: Books) -> list[str]:
    """Those that gave no record of their own."""
    records: list[Identified] = [*books.invoices, *books.receipts] if books.voucher_ids else []
    return sorted(set(books.voucher_ids).difference(*map(vouchers_of, records)))


def without_absorbed(books: Books) -> Books:
    if not (books.voucher_ids and books.period_start):
        return books
    longer = ImportBatch.objects.filter(state=ImportBatch.State.LOADED, period_start__lt=books.period_start)
    absorbed = set().union(*longer.values_list("absorbed_vouchers", flat=True))
    return replace(
        books,
        invoices=[each for each in books.invoices if absorbed.isdisjoint(vouchers_of(each))],
        receipts=[each for each in books.receipts if absorbed.isdisjoint(vouchers_of(each))],
        voucher_ids=[each for each in books.voucher_ids if each not in absorbed],
    )
