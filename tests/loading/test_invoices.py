from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction

from ledger.actions.invoices import void_invoice
from ledger.actions.parties import add_contact, update_party
from ledger.models import Contact, Credit, Invoice, InvoiceVersion, Party
from ledger.queries.balances import ageing
from ledger.queries.history import billing_history
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tenants.models import Job
from tests.support.balances import in_review, owed, unapplied
from tests.support.cast import TODAY, bill, day, pay
from tests.support.files import load, row
from tests.support.furnished import contents

pytestmark = pytest.mark.usefixtures("in_acme")
SALES_LIST = ["due_date", "paid_date"]


def ledger_of(firm):
    return contents(firm) | dict.fromkeys(
        ["ledger_importbatch", "ledger_importtrace", "ledger_report", "ledger_extract"]
    )


def test_importing_again_changes_nothing_and_queues_nothing(in_acme, clock):
    rows = [row("S/1", 500, paid=-9), row("S/2", 700, balance=200, phone="9876543210"), row("C/1", -50)]
    assert load(*rows, up_to=None).counts == {
        "new customers": 1,
        "new contacts": 1,
        "new invoices": 2,
        "credit notes": 1,
        "payments": 1,
        "settlements with no date": 1,
    }
    Job.objects.all().delete()
    before = ledger_of(in_acme)
    clock.shift(timedelta(3))
    assert load(*rows, up_to=None).counts == {}
    assert (ledger_of(in_acme), Job.objects.count()) == (before, 0)


def test_an_invoice_that_changes_currency_is_paid_only_as_the_newer_file_says():
    load(row("S/1", 500, paid=-9, currency="INR"), up_to=-5)
    load(row("S/1", 20, balance=15, currency="USD"))
    assert {currency: line["total"] for currency, line in ageing(TODAY).items()} == {"USD": 15_00}


def test_the_same_file_in_two_firms_is_two_ledgers(other):
    load(row("S/1", 500))
    with tenant_context(other):
        load(row("S/1", 500, paid=-2))
        assert owed() == [777]
    assert owed() == [500]


def test_a_correction_keeps_what_it_replaced():
    load(row("S/1", 500), up_to=-5)
    load(row("S/1", 550, due=-20))
    assert InvoiceVersion.objects.get().changes == {
        "amount": [500_00, 550_00],
        "due_date": [str(day(-30)), str(day(-20))],
    }
    assert owed() == [550]
    with pytest.raises(IntegrityError, match="never edited"), transaction.atomic():
        InvoiceVersion.objects.update(changes={})


def test_lowering_a_paid_invoice_invents_no_credit():
    load(row("S/1", 1000, paid=-9), up_to=-5)
    load(row("S/1", 800, paid=-9))
    assert (owed(), unapplied(), billing_history(TODAY)[0].paid_on) == ([], 0, day(-9))


def test_lowering_an_invoice_asks_about_the_rest_of_a_persons_receipt(kaveri):
    bill(kaveri, 1000, due=-30, number="S/1")
    pay(kaveri, 1000, on=-9)
    load(row("S/1", 800, paid=-9))
    assert (owed(), unapplied(), in_review()) == ([], 200, [("typed_credit", 1000)])


@pytest.mark.parametrize(("issued", "due_dates"), [(-50, [-20]), (-30, [-30, 0])])
def test_a_number_on_a_nearby_date_is_the_same_invoice_and_its_assumed_date_follows(issued, due_dates):
    load(row("RENT", 500, due=None), up_to=-5)
    load(row("RENT", 500, due=None, issued=issued))
    assert [(each.due_date, each.due_assumed) for each in Invoice.objects.order_by("pk")] == [
        (day(due), True) for due in due_dates
    ]


def test_a_real_due_date_replaces_an_assumed_one_and_a_blank_erases_nothing(kaveri):
    update_party(party=kaveri, credit_days=45)
    seen = []
    for due, balance in [(None, 500), (-10, 200), (None, None)]:
        load(row("S/1", 500, due=due, balance=balance))
        seen.append((*Invoice.objects.values_list("due_date", "due_assumed").get(), owed()))
    assert seen == [(day(-15), True, [500]), (day(-10), False, [200]), (day(-10), False, [200])]


def test_a_file_respects_a_renaming_and_a_typed_contact(kaveri):
    update_party(party=kaveri, name="Kaveri Foundry")
    add_contact(party=kaveri, phone="9876543210")
    load(row("S/1", 500, customer="KAVERI  castings", phone="9000000000"))
    assert (Party.objects.get().name, Contact.objects.get().phone) == ("Kaveri Foundry", "+919876543210")


def test_instalments_are_loaded_and_rescheduled():
    load(row("S/1", 300, due=-30), row("S/1", 200, due=10), up_to=-5)
    load(row("S/1", 100, due=-30), row("S/1", 400, due=20))
    assert (owed(), Invoice.objects.get().due_date) == ([100, 400], day(20))


def test_sales_history_is_never_owed_and_does_not_move_the_books_date(in_acme):
    load(row("S/1", 500), without=SALES_LIST)
    assert (owed(), len(billing_history(TODAY)), in_acme.books_date) == ([], 1, None)


@pytest.mark.parametrize("sales_first", [True, False])
def test_a_list_of_debts_outranks_a_newer_list_of_sales(sales_first):
    loads = [lambda: load(row("S/1", 500), without=SALES_LIST), lambda: load(row("S/1", 500, balance=200), up_to=-5)]
    for each in loads if sales_first else reversed(loads):
        each()
    assert (owed(), Invoice.objects.count(), Credit.objects.get().earliest_date) == ([200], 1, day(-60))


def test_a_draft_is_owed_once_it_is_issued():
    load(row("S/1", 500, status="Draft"), up_to=-5)
    assert owed() == []
    load(row("S/1", 500, status="Open"))
    assert owed() == [500]


def test_a_void_in_the_books_leaves_no_credit_that_they_do_not_list():
    load(row("S/1", 500, paid=-20), up_to=-10)
    load(row("S/1", 500, status="Void"), row("S/2", 500, paid=-20), up_to=-5)
    assert (owed(), unapplied()) == ([], 0)


@pytest.mark.parametrize(("up_to", "expected"), [(-10, []), (0, [500])])
def test_only_newer_books_bring_a_void_invoice_back_and_it_is_never_owed_twice(up_to, expected):
    load(row("S/1", 500, status="Open"), up_to=-10)
    load(row("S/1", 500, status="Void"), up_to=-5)
    load(row("S/1", 500, status="Open"), up_to=up_to)
    assert (owed(), owed(-8)) == (expected, [500])


def test_a_persons_void_stands_until_the_books_say_something_new():
    load(row("S/1", 500, balance=300, paid=-20), up_to=-10)
    void_invoice(invoice=Invoice.objects.get(), reason="Billed twice")
    load(row("S/1", 500, balance=300, paid=-20), up_to=-5)
    assert (owed(), unapplied()) == ([], 200)
    load(row("S/1", 500, balance=100, paid=-2))
    assert (owed(), unapplied()) == ([100], 0)


def test_the_books_date_is_the_files_latest_day_and_never_goes_back_or_ahead(in_acme):
    batch = load(row("S/1", 500, paid=-9), row("S/2", 500, issued=5, due=35), up_to=None)
    assert "Dates after today, on 1 of the invoices" in batch.notices[0]
    load(row("S/0", 500), up_to=-40)
    with pytest.raises(MunshiError, match="has not come yet"):
        load(row("S/0", 500), up_to=1)
    assert in_acme.books_date == day(-9)
