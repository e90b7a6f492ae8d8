"""A firm that began with files, and then connects its books."""

from datetime import date

import pytest

from ledger.actions.imports import load_batch, read_batch, upload_file
from tenants.context import tenant_context
from tests.api.calls import KAVERI, invoice, receipt

BILL = "S/i1,Kaveri Castings,2026-04-01,2026-05-01"


def load(firm, columns, *rows, books_date=date(2026, 5, 31)):
    text = "\n".join([f"invoice_number,customer,issue_date,{columns}", *rows])
    with tenant_context(firm):
        batch = upload_file(name="invoices.csv", content=text.encode())
        batch.reading = {"answers": {"list": "sales"}}
        batch.books_date = books_date
        load_batch(batch=batch, books=read_batch(batch))


def test_a_bill_known_only_by_its_balance_is_not_owed_in_full_again(acme, api):
    load(acme, "due_date,balance", f"{BILL},5000")
    assert not api.listed("invoices/")[0]["amount_known"]
    for _ in range(2):
        api.sync(parties=[KAVERI], invoices=[invoice()])
        assert api.owed() == ("5000.00", "0.00")
    api.part_paid()
    assert (api.owed(), api.listed("settlements/", void="false")) == (("5000.00", "0.00"), [])


def test_a_file_of_no_stated_date_may_allow_for_any_earlier_receipt(acme, api):
    load(acme, "due_date,amount,balance", f"{BILL},8000,5000", books_date=None)
    api.part_paid()
    assert api.owed() == ("5000.00", "0.00")


def test_what_a_file_called_paid_may_be_partly_a_credit_note(acme, api):
    load(acme, "due_date,amount,balance,paid_date", f"{BILL},8000,5000,2026-05-09")
    paid = {"receipts": [receipt("r1", "2500", {"i1": "2500"})], "credit_notes": [receipt("n1", "500", {"i1": "500"})]}
    api.sync(parties=[KAVERI], invoices=[invoice()], **paid)
    assert api.owed() == ("5000.00", "0.00")


def test_an_advance_that_a_file_listed_counts_once(acme, api):
    load(acme, "due_date,amount,balance", f"{BILL},8000,8000", "ADV,Kaveri Castings,2026-05-09,,-2000,-2000")
    assert api.owed() == ("6000.00", "-2000.00")
    api.sync(parties=[KAVERI], invoices=[invoice()])
    for external_id, amount in (("r1", "500"), ("r2", "1500")):
        api.sync(receipts=[receipt(external_id, amount, {})])
        assert api.owed() == ("6000.00", "-2000.00")


def test_an_invoice_from_a_list_of_sales_is_owed_once_it_is_synced(acme, api):
    load(acme, "amount", "S/i1,Kaveri Castings,2026-04-01,8000")
    assert api.listed("invoices/")[0]["kind"] == "sale"
    api.part_paid()
    assert (api.owed(), len(api.listed("invoices/"))) == (("5000.00", "0.00"), 1)


def test_a_receipt_with_no_allocations_is_in_review_until_the_bills_own_amount_is_known(acme, api):
    load(acme, "due_date,balance", f"{BILL},5000")
    api.sync(parties=[KAVERI], receipts=[receipt(), receipt("r2", "100", date="2026-06-01")])
    assert (api.owed()[0], [each["kind"] for each in api.listed("reviews/")]) == ("4900.00", ["unlisted_credit"])
    api.sync(invoices=[invoice()])
    assert (api.owed(), api.listed("reviews/")) == (("4900.00", "-100.00"), [])


@pytest.mark.parametrize(("issued", "owed", "warnings"), [("2026-04-02", "8000.00", 0), ("2026-03-01", "8700.00", 1)])
def test_closing_a_sync_removes_what_it_leaves_out_of_the_period_that_it_spans(acme, api, issued, owed, warnings):
    load(acme, "due_date,amount,balance", f"{BILL},8000,8000", f"S/9,Kaveri Castings,{issued},2026-05-01,700,700")
    control = {"invoices": {"count": 1, "totals": {"INR": "8000"}}}
    answer = api.sync(parties=[KAVERI], invoices=[invoice()], control=control)
    assert (api.owed()[0], len(answer["warnings"])) == (owed, warnings)
