"""The fixed cast: Alice owns Acme, where Bob is a member and Vera a viewer. Olga owns Other, which is always there."""

from datetime import UTC, date, datetime, time, timedelta
from itertools import count

import pytest
import time_machine
from allauth.mfa.models import Authenticator
from django.test import Client

from ledger.actions.conversations import record_promise
from ledger.actions.credits import record_receipt, spread
from ledger.actions.invoices import record_invoice
from ledger.actions.parties import add_party
from tenants.actions import create_tenant, find_or_create_user, set_role
from tenants.context import tenant_context
from tenants.encryption import encrypt
from tenants.jobs.runner import run_due_jobs
from tenants.models import Job, JobFailure, Role

TODAY = date(2026, 6, 17)  # A Wednesday.
_numbers = count(1)


def day(offset: int) -> date:
    return TODAY + timedelta(offset)


def bill(party, amount, *, due, terms=30, currency="INR", **more):
    """An invoice of `amount` whole units, due that many days from today."""
    more.setdefault("number", f"S/{next(_numbers)}")
    return record_invoice(
        party=party,
        issue_date=day(due - terms),
        due_date=day(due),
        amount=round(amount * 100),
        currency=currency,
        **more,
    )


def pay(party, amount, *, on=0, invoice=None, currency="INR"):
    money = {"party": party, "amount": round(amount * 100), "currency": currency}
    return record_receipt(day=day(on), shares=spread(invoice=invoice, **money), **money)


def promise(party, *, on, by, amount=None, currency="INR", **more):
    amount = amount and round(amount * 100)
    return record_promise(party=party, day=day(on), due_date=day(by), amount=amount, currency=currency, **more)


def work():
    """Do what a worker would, and fail if a job did. Call it outside any firm."""
    run_due_jobs()
    if job := Job.objects.filter(failures__gt=0).first():
        with tenant_context(job.tenant):
            pytest.fail(JobFailure.objects.filter(job=job).first().traceback)


def give_second_factor(user):
    Authenticator.objects.get_or_create(user=user, type="totp", defaults={"data": {"secret": encrypt("A" * 32)}})


def signed_in(user):
    if user.is_staff:
        give_second_factor(user)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    return client


@pytest.fixture
def clock():
    """Midday on TODAY in India, and running. `clock.shift(timedelta(days=1))` is tomorrow."""
    with time_machine.travel(datetime.combine(TODAY, time(6, 30), UTC)) as traveller:
        yield traveller


@pytest.fixture
def other(db, clock):
    firm = create_tenant(slug="other", owner_email="olga@example.com")
    with tenant_context(firm):
        bill(add_party(name="Other's Customer"), 777, due=-20, number="OTHER/1")
    return firm


@pytest.fixture
def acme(other):
    firm = create_tenant(slug="acme", owner_email="alice@example.com", name="Acme")
    with tenant_context(firm):
        set_role(user=find_or_create_user(email="bob@example.com"), role=Role.MEMBER)
        set_role(user=find_or_create_user(email="vera@example.com"), role=Role.VIEWER)
    return firm


@pytest.fixture
def in_acme(acme):
    """The whole test runs inside the firm, so it cannot run jobs that call Hindsight or a model."""
    with tenant_context(acme):
        yield acme


@pytest.fixture
def kaveri(acme):
    with tenant_context(acme):
        return add_party(name="Kaveri Castings")


def _client_fixture(name):
    return pytest.fixture(name=name)(lambda acme: signed_in(find_or_create_user(email=f"{name}@example.com")))


alice, bob, vera, olga = map(_client_fixture, ["alice", "bob", "vera", "olga"])
