import csv
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.apps import apps

from decisions.sending.models import StatementLink
from ledger.models import Party
from operations import handlers
from operations.exporting import MACHINERY, SECRET_COLUMNS, exported_models, firm_snapshot
from operations.models import EXPORT_KEPT, Export
from tenants.context import tenant_context
from tenants.models import AuditEntry, Job, TenantModel, User
from tests.support.cast import work
from tests.support.furnished import furnish, secret_of
from tests.support.threads import at_once

PAGE, DOWNLOAD = "/t/acme/settings/export/", "/t/acme/settings/export/download/"


def exported(client):
    client.post(PAGE)
    Job.objects.exclude(handler="operations.export").update(state=Job.State.DONE, attempts=1)
    work()
    return ZipFile(BytesIO(client.get(DOWNLOAD).content))


def rows(archive, name):
    return list(csv.DictReader(StringIO(archive.read(name).decode("utf-8-sig"), newline="")))


def test_an_export_has_every_row_of_the_firms_and_nothing_of_anothers_or_secret(alice, acme, other):
    furnish(acme)
    furnish(other)
    archive = exported(alice)
    everything = b"".join(map(archive.read, archive.namelist())).decode(errors="replace")

    with tenant_context(acme):
        for model in {each for each in apps.get_models() if issubclass(each, TenantModel)} - {*MACHINERY, AuditEntry}:
            listed = rows(archive, f"{model._meta.app_label}/{model._meta.model_name}.csv")
            assert [int(row["id"]) for row in listed] == sorted(model._base_manager.values_list("pk", flat=True))
        assert StatementLink.objects.first().digest not in everything
        assert AuditEntry.objects.latest("pk").change == "export_downloaded"
    assert {row["user"] for row in rows(archive, "tenants/membership.csv")} >= {"alice@example.com", "vera@example.com"}
    assert [row["slug"] for row in rows(archive, "tenants/tenant.csv")] == ["acme"]
    assert any(name.startswith("ledger/importbatch/") for name in archive.namelist())
    assert secret_of(acme) in everything
    assert secret_of(other) not in everything
    assert "olga@" not in everything
    assert User.objects.get(email="alice@example.com").password not in everything


def test_no_column_that_sounds_secret_is_exported():
    names = {field.name for model in exported_models() for field in model._meta.fields}
    suspects = {name for name in names if name.endswith(("secret", "password", "token", "key_digest", "token_digest"))}
    assert suspects <= SECRET_COLUMNS


def test_text_is_never_a_formula_and_can_be_recovered(alice, acme):
    names = ["=1+1", "+91 Traders", "-x", "@home", "\uff1d1", "\r=4", "\t=2", "'t Hooft", 'Plain; =3, "quoted"\nश्री']
    with tenant_context(acme):
        for name in names:
            Party.objects.create(name=name)

    cells = [row["name"] for row in rows(exported(alice), "ledger/party.csv")]

    assert cells == [*(f"'{name}" for name in names[:-1]), names[-1]]


def test_the_page_follows_the_job_and_a_second_tap_joins_it(alice, acme):
    assert alice.get(DOWNLOAD)["Location"] == PAGE
    for _ in range(2):
        assert "Making the export" in alice.post(PAGE, follow=True).text
    assert Job.objects.filter(handler="operations.export").count() == 1

    Job.objects.update(state=Job.State.FAILED, attempts=1)
    assert "could not be made" in alice.get(PAGE).text

    exported(alice)
    assert "is ready" in alice.get(PAGE).text
    assert 'filename="acme-2026-06-17.zip"' in alice.get(DOWNLOAD)["Content-Disposition"]


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_member_may_not_export(alice, bob, method):
    exported(alice)
    assert {getattr(bob, method)(path).status_code for path in (PAGE, DOWNLOAD)} == {403}


def test_an_export_expires(alice, acme):
    exported(alice)
    with tenant_context(acme):
        Export.objects.update(asked_at=Export.objects.get().asked_at - EXPORT_KEPT)
    assert alice.get(DOWNLOAD).status_code == 302

    handlers.tidy.work(acme, 0)
    with tenant_context(acme):
        assert not Export.objects.exists()


def test_an_export_does_not_see_what_is_written_while_it_is_made(committed_db, acme, kaveri):
    def write():
        with tenant_context(acme):
            Party.objects.create(name="Meanwhile")

    with firm_snapshot(acme):
        at_once(write)
        assert list(Party.objects.all()) == [kaveri]
