from contextlib import suppress
from functools import partial

import pytest

from ledger.actions.credits import allocate, record_receipt
from ledger.models import Credit, Invoice, Party
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tests.support.balances import owed, unapplied
from tests.support.cast import TODAY, bill, pay
from tests.support.files import load, row
from tests.support.threads import at_once


@pytest.fixture
def race(committed_db, acme):
    def in_acme(action):
        with suppress(MunshiError), tenant_context(acme):
            action()

    return lambda *actions: at_once(*(partial(in_acme, action) for action in actions))


def test_receipts_at_the_same_moment_never_overpay_an_invoice(race, acme, kaveri):
    race(lambda: bill(kaveri, 1000, due=-10))
    race(*[lambda: pay(kaveri, 300)] * 5)
    with tenant_context(acme):
        assert (owed(), unapplied()) == ([], 500)


def test_the_same_money_is_allocated_once(race, acme, kaveri):
    with tenant_context(acme):
        credit = pay(kaveri, 100)
        invoices = [bill(kaveri, 100, due=-10) for _ in range(4)]
    race(*(partial(allocate, credit=credit, invoice=invoice) for invoice in invoices))
    with tenant_context(acme):
        assert (owed(), unapplied()) == ([100] * 3, 0)


def test_a_form_sent_several_times_at_once_records_one_receipt(race, acme, kaveri):
    race(*[lambda: record_receipt(party=kaveri, day=TODAY, amount=100, currency="INR", key="form")] * 4)
    with tenant_context(acme):
        assert Credit.objects.count() == 1


def test_a_file_loaded_several_times_at_once_loads_once(race, acme):
    race(*[lambda: load(row("S/1", 500, paid=-3))] * 3)
    with tenant_context(acme):
        assert [model.objects.count() for model in (Party, Invoice, Credit)] == [1, 1, 1]
