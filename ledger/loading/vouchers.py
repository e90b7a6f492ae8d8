"""A Day Book that starts later than one already loaded.

A refund or a charge is read as part of the payment or the bill that it belongs to. A file that lacks those can only
read it as a debt of its own, which would then count twice.
"""

from dataclasses import replace
from datetime import date
from itertools import accumulate

from ledger.importing.records import Books, InvoiceRecord, ReceiptRecord
from ledger.importing.tally.day_book import DEBIT
from ledger.loading.load import Load
from ledger.loading.parties import known_parties
from ledger.models import Credit, ImportBatch, Invoice, Party
from ledger.names import name_key
from ledger.wording import counted

Record = InvoiceRecord | ReceiptRecord
Identified = Credit | Invoice | Record


def vouchers_of(record: Identified) -> set[str]:
    """Its own id, up to each colon."""
    return set(accumulate(record.external_id.split(":"), "{}:{}".format))


def absorbed_vouchers(books: Books) -> list[str]:
    """Those that gave no record of their own."""
    records: list[Identified] = [*books.invoices, *books.receipts] if books.voucher_ids else []
    return sorted(set(books.voucher_ids).difference(*map(vouchers_of, records)))


def without_absorbed(load: Load) -> Books:
    """Less the vouchers that a longer file read as part of something, unless they have been edited since."""
    books = load.books
    if not (books.voucher_ids and books.period_start):
        return books
    longer = ImportBatch.objects.filter(state=ImportBatch.State.LOADED, period_start__lt=books.period_start)
    rows = longer.order_by("books_date").values_list("absorbed_vouchers", "books_date")
    absorbed = {voucher: until or load.books_date for vouchers, until in rows for voucher in vouchers}
    records: list[Record] = [*books.invoices, *books.receipts]
    found = [(each, voucher) for each in records for voucher in vouchers_of(each) if voucher in absorbed]
    parties, given = known_parties()[0] if found else {}, {*books.voucher_ids, *books.voided_ids}
    gone = {voucher for each, voucher in found if _is_still_absorbed(load, each, absorbed[voucher], parties, given)}
    if left_out := [each for each, voucher in found if voucher in gone]:
        load.warnings.append(
            f"Left out, as part of what a longer Day Book gave: {counted(len(gone), 'voucher')}, such as "
            f"{left_out[0].number}, of {left_out[0].customer}. If any has been edited, load the longer period again."
        )
    for each, voucher in found:
        is_bill = isinstance(each, InvoiceRecord) and voucher not in gone
        if is_bill and not Invoice.objects.filter(source=load.source, external_id=each.external_id).exists():
            load.warnings.append(
                f"{each.number}, of {each.customer}, was part of another bill in a longer Day Book. "
                "If that bill is not in this file, the money counts twice until you load the longer period again."
            )
    return replace(
        books,
        invoices=[each for each in books.invoices if gone.isdisjoint(vouchers_of(each))],
        receipts=[each for each in books.receipts if gone.isdisjoint(vouchers_of(each))],
        voucher_ids=[each for each in books.voucher_ids if each not in gone],
    )


def _is_still_absorbed(load: Load, record: Record, until: date, parties: dict[str, Party], given: set[str]) -> bool:
    """`until` is the last day of the file that absorbed it. `given` are the vouchers that this file has or voids."""
    if isinstance(record, ReceiptRecord):  # It was refunded in full, and this file may end before the refund.
        return load.books_date < until
    if f":{DEBIT}" in record.external_id:
        return True
    # A sale, which was added to a bill of the same name. This file may lack the voucher that opened that.
    party = parties.get(name_key(record.customer))
    namesakes = Invoice.objects.filter(party=party, number__iexact=record.number, reversed_on=None)
    return any(given.isdisjoint(vouchers_of(each)) for each in namesakes)
