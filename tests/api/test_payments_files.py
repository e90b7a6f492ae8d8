"""A file of payments that is loaded after the same books were synced."""

from datetime import date

from ledger.actions.imports import load_batch, upload_file
from ledger.importing.records import AllocationRecord, Books, CreditKind, ReceiptRecord
from tenants.context import tenant_context

PAID_ON = date(2026, 5, 9)


def load_payments(firm, *ids):
    share = AllocationRecord(number="S/i1", issue_date=None, amount=300000, date=PAID_ON)
    money = {
        "customer": "Kaveri Castings",
        "date": PAID_ON,
        "currency": "INR",
        "amount": 300000,
        "allocations": (share,),
    }
    receipts = [ReceiptRecord(row=2, external_id=each, kind=CreditKind.RECEIPT, number=each, **money) for each in ids]
    with tenant_context(firm):
        load_batch(batch=upload_file(name="payments.csv", content=b""), books=Books("payments", [], receipts=receipts))


def test_a_synced_cheque_that_has_bounced_is_not_added_again(acme, api):
    api.part_paid()
    api.sync(receipts=[{"external_id": "r1", "void_date": "2026-05-15"}])
    load_payments(acme, "z1")
    assert api.owed()[0] == "8000.00"


def test_one_synced_receipt_stands_for_only_one_of_two_equal_payments(acme, api):
    api.part_paid()
    load_payments(acme, "z1", "z2")
    assert api.owed()[0] == "2000.00"
