"""What a package's exports hold once they are read. Amounts are whole units, and dates are days from today."""

from ledger.importing.records import (
    Advance,
    AllocationRecord,
    Books,
    Coverage,
    CreditKind,
    CreditRecord,
    InvoiceRecord,
    ReceiptRecord,
)
from tests.support.cast import day

KAVERI = "Kaveri Castings"


def sale(number, amount, *, on=-60, balance=None, customer=KAVERI, advances=(), **more):
    """With no amount, only its balance is known."""
    known = amount is not None
    more |= {"amount_known": known, "settled": (amount - balance) * 100 if known and balance is not None else None}
    more["advances"] = tuple(Advance(name, share * 100) for name, share in advances)
    return InvoiceRecord(
        2, number, customer, day(on), day(on + 30), "INR", (amount if known else balance) * 100, **more
    )


def receipt(key, amount, *, on, against=(), customer=KAVERI, kind=CreditKind.RECEIPT, advance="", bounced=None):
    """`against` has the number and share of each invoice, and the day it was allocated if that was later."""
    shares = tuple(
        AllocationRecord(number, None, day(max([on, *later])), share * 100) for number, share, *later in against
    )
    left = amount * 100 - sum(each.amount for each in shares)
    more = {"advances": (Advance(advance, left),) if advance and left else (), "reversed_on": bounced and day(bounced)}
    return ReceiptRecord(3, key, kind, key, customer, day(on), "INR", amount * 100, shares, **more)


def remainder(number, amount, *, on, customer=KAVERI):
    return CreditRecord(4, number, customer, day(on), "INR", amount * 100)


def _books(layout, coverage, records, more):
    invoices, credits, receipts = (
        [each for each in records if isinstance(each, kind)] for kind in (InvoiceRecord, CreditRecord, ReceiptRecord)
    )
    return Books(layout, invoices, credits, receipts=receipts, package="tally", coverage=coverage, **more)


def snapshot(as_of, *records, **more):
    return _books("snapshot", Coverage.OPEN_ITEMS, records, more | {"as_of": day(as_of)})


def day_book(*records, **more):
    """With `period_start`, it lists every voucher from then."""
    every = ("issued", "receipt", "credit_note") if "period_start" in more else ()
    return _books("day_book", Coverage.MOVEMENTS, records, more | {"lists_every": every})


def invoice_list(*records, **more):
    return _books("invoice_list", Coverage.LIST, records, more | {"shows_credits": False})
