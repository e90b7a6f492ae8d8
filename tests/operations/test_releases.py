"""A database or a backup that any release wrote opens whole in this one."""

from importlib import import_module

import psycopg
import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from decisions.buy.models import Candidate
from ledger.models import Party
from ledger.queries.parties import customers_matching
from memory.playbook.library import is_published, published
from memory.playbook.models import Entry, LibraryEntry
from operations.actions import unexpired_exports
from tenants.context import tenant_context
from tenants.jobs.outbox import handlers
from tenants.models import Job, Tenant
from tests.api.calls import KAVERI, Caller, invoice, receipt
from tests.operations.released import (
    BACKUPS,
    REAL_HASHERS,
    SECRET_KEY,
    TWO_FACTOR_SECRET,
    migration_digests,
    notes_on,
    rows_lost,
    traces_of_the_books,
)
from tests.support.cast import work
from tests.support.files import load, row
from tests.support.furnished import PARAMETERS
from tests.support.installations import succeeds
from tests.support.routes import FIRM_ROUTES, addresses
from tests.support.signing_in import sign_in, visitor
from tests.tenants.test_two_factor import code_now, enter

each_release = pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)


@each_release
def test_no_released_migration_has_changed(backup):
    released, now = notes_on(backup)["migrations"], migration_digests()
    assert {name: now.get(name) for name in released} == released


def test_every_migration_can_run_inside_a_restores_transaction():
    assert [key for key, each in MigrationLoader(None).disk_migrations.items() if not each.atomic] == []


@pytest.fixture
def restored(backup, empty_installation, django_db_setup, django_db_blocker, monkeypatch, settings):
    """The test's own connection goes to the restored database."""
    succeeds("restore", backup, **empty_installation)
    settings.SECRET_KEY_FALLBACKS, settings.PASSWORD_HASHERS = [SECRET_KEY], REAL_HASHERS
    with django_db_blocker.unblock():
        connection.close()
        monkeypatch.setitem(connection.settings_dict, "NAME", "restored")
        yield empty_installation
        connection.close()
    ContentType.objects.clear_cache()


@each_release
def test_a_released_backup_has_every_row_and_its_firm_goes_on_working(backup, restored, clock):
    with psycopg.connect(restored["DATABASE_OWNER_URL"]) as owner:
        assert rows_lost(backup, owner) == traces_of_the_books(backup)
    notes, acme = notes_on(backup), Tenant.objects.get(slug="acme")

    assert "600" in visitor().get(notes["statement"]).text
    api = Caller(notes["api_key"])
    assert api.read("ageing/") == notes["ageing"]
    assert api.one("invoices/", "i1")["open_amount"] == "5000.00"

    sign_in(alice := visitor(), "alice")
    assert enter(alice, code_now(TWO_FACTOR_SECRET))
    with tenant_context(acme):
        values = {
            name: source if isinstance(source, list) else list(source.objects.values_list("pk", flat=True)[:2])
            for name, source in PARAMETERS.items()
        }
    for address in (address for route in FIRM_ROUTES for address in addresses(route, values)):
        assert alice.get(address).status_code in (200, 204, 302, 404, 405), address

    assert set(Job.objects.exclude(state="done").values_list("handler", flat=True)) <= handlers.keys()
    assert set(Job.objects.values_list("handler", flat=True)) <= {*handlers, "reports.plan_updated"}
    Job.objects.update(run_after=timezone.now())
    work()
    with tenant_context(acme):
        assert Entry.objects.get(key="loyalty-rate").motive == "price"
        assert all(is_published(entry, published()[entry.key]) for entry in LibraryEntry.objects.all())
        assert not customers_matching("").filter(pk__in=Candidate.objects.values("party"), invoices=None).exists()
    api.sync(parties=[KAVERI], invoices=[invoice()], receipts=[receipt(to={"i1": "3000.00"})])
    with tenant_context(acme):
        assert unexpired_exports().get().size
        load(row("F/1", 950, customer="Sundaram Tools"))
    assert api.read("ageing/") == notes["ageing"]  # The same books again add nothing.
    with tenant_context(acme):
        load(row("Z/2", 5, customer="Zanzibar Quills"))
        assert not Party.objects.filter(name__contains="Zanzibar").exists()


def test_a_job_that_was_waiting_under_an_earlier_name_is_still_done(acme):
    work()
    for name in ("reports.plan_updated", "reports.cash", "playbook.try_out"):
        Job.objects.create(tenant=acme, handler=name, priority=1)
    with connection.cursor() as cursor:
        cursor.execute(import_module("tenants.migrations.0008_renamed_jobs").RENAME)
    work()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert Job.objects.filter(handler="keep.try_out").exists()
