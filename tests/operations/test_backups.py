import json
import stat
from zipfile import ZipFile

import psycopg
import pytest
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import connections
from django.utils import timezone
from psycopg.sql import SQL, Identifier

from config.cli import main
from config.stack.postgres import OWNER, RUNTIME, SUPERUSER
from config.stack.provisioning import provision
from decisions.sending.models import Message
from ledger.actions.conversations import log_interaction
from ledger.actions.parties import add_party
from ledger.models import Party
from memory import gateway
from operations.backups.archive import FORMAT, MANIFEST
from operations.backups.saving import LEFT_OUT
from tenants.actions import create_tenant
from tenants.context import tenant_context
from tenants.encryption import encrypt
from tenants.models import Job, Tenant, User
from tests.support.banks import episodes, remembered
from tests.support.cast import TODAY, work
from tests.support.commands import munshi
from tests.support.furnished import furnish

AWKWARD = "Tab\there, a \\N, a line\nthen \\.\nहिंदी"
NOT_COPIED = [*LEFT_OUT, "kombu_message", "kombu_queue"]


def on(postgres, database="munshi", **more):
    urls = {"DATABASE_URL": postgres.url(RUNTIME, database), "DATABASE_OWNER_URL": postgres.url(OWNER, database)}
    return {**urls, "SECRET_KEY": settings.SECRET_KEY, **more}


def succeeds(*arguments, **environment):
    result = munshi(*arguments, **environment)
    assert result.returncode == 0, result.stderr
    return result


def every_row(environment):
    with psycopg.connect(environment["DATABASE_OWNER_URL"]) as owner:
        listed = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> ALL(%s)"
        return {
            table: {
                row for (row,) in owner.execute(SQL("SELECT to_jsonb(t)::text FROM {} t").format(Identifier(table)))
            }
            for (table,) in owner.execute(listed, [NOT_COPIED]).fetchall()
        }


def rewrite(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(manifest, members)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.fixture
def empty_installation(postgres):
    with psycopg.connect(postgres.url(SUPERUSER, "postgres"), autocommit=True) as server:
        provision(server, owner_url=postgres.url(OWNER, "restored"), runtime_url=postgres.url(RUNTIME, "restored"))
        yield on(postgres, "restored", SECRET_KEY="another installation's key")
        server.execute("DROP DATABASE restored WITH (FORCE)")


def test_an_older_backup_opens_in_a_new_installation_with_every_row(
    committed_db, postgres, acme, other, empty_installation, tmp_path
):
    furnish(acme)
    furnish(other)
    with tenant_context(acme):
        Party.objects.create(name=AWKWARD)
        last_id = add_party(name="Deleted").pk
        Party.objects.filter(pk=last_id).delete()
    Authenticator.objects.create(
        user=User.objects.get(email="bob@example.com"), type="totp", data={"secret": encrypt("x")}
    )
    backup = tmp_path / "munshi.backup"
    assert "Backed up 2 firms" in succeeds("backup", backup, **on(postgres)).stdout
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    def as_if_made_before_exports_existed(manifest, _):
        manifest["migrations"] = [each for each in manifest["migrations"] if each[0] != "operations"]
        manifest["tables"] = {name: each for name, each in manifest["tables"].items() if "operations_" not in name}

    rewrite(backup, as_if_made_before_exports_existed)
    restored = succeeds("restore", backup, **empty_installation)

    before, after = every_row(on(postgres)), every_row(empty_installation)
    assert before.pop("tenants_job") < after.pop("tenants_job")
    assert after == before
    assert "SECRET_KEY_FALLBACKS" in restored.stderr
    with psycopg.connect(empty_installation["DATABASE_URL"]) as runtime:
        runtime.execute("SELECT set_config('app.tenant_id', %s, true)", [str(acme.pk)])
        assert runtime.execute("SELECT DISTINCT tenant_id FROM ledger_party").fetchall() == [(acme.pk,)]
        assert runtime.execute("SELECT nextval('ledger_party_id_seq')").fetchall() == [(last_id + 1,)]
        assert not runtime.execute("SELECT 1 FROM pg_trigger WHERE tgenabled = 'D'").fetchall()


def test_replacing_needs_a_flag_and_a_whole_file_and_takes_memory_back_too(
    committed_db, postgres, hindsight, acme, kaveri, tmp_path
):
    def say(note):
        with tenant_context(acme):
            log_interaction(party=kaveri, day=TODAY, kind="reply", channel="call", note=note)
        work()

    here = on(postgres, HINDSIGHT_URL=hindsight.url, HINDSIGHT_API_KEY=hindsight.api_key)
    say("Said before the backup")
    with tenant_context(acme):
        words = {"channel": "email", "to": "kaveri@example.com", "body": "Please pay"}
        Message.objects.create(party=kaveri, state="queued", approved_by=User.objects.first(), **words)
    backup, damaged, then = tmp_path / "backup", tmp_path / "damaged", episodes(acme)
    succeeds("backup", backup, **here)
    later = create_tenant(slug="later", owner_email="later@example.com")
    say("Said after the backup")
    damaged.write_bytes(backup.read_bytes())
    rewrite(damaged, lambda _, members: members.update({"tables/ledger_party.tsv": b""}))

    now = every_row(here)
    for arguments, cause in [([backup], "add --replace"), ([damaged, "--replace"], "ledger_party has 0 rows")]:
        refused = munshi("restore", *arguments, **here)
        assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
    assert every_row(here) == now

    assert "1 e-mail may have gone" in succeeds("restore", backup, "--replace", **here).stdout
    connections.close_all()
    Job.objects.update(run_after=timezone.now())  # The command does not share this test's clock.
    work()
    assert set(Tenant.objects.values_list("slug", flat=True)) == {"acme", "other"}
    assert remembered(acme) == episodes(acme) == then != []
    assert not gateway.banks_exist(later)
    assert not Job.objects.filter(handler="sending.deliver").exists()
    with tenant_context(acme):
        assert Message.objects.get().state == "unknown"


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (None, "is not a Munshi backup, or has been cut short"),
        ("[" * 100_000, "is not a Munshi backup"),
        (json.dumps({"munshi_backup_format": FORMAT}), "is not a Munshi backup"),
        (json.dumps({"munshi_backup_format": FORMAT + 1}), "made by a newer release"),
    ],
    ids=["not a zip", "not JSON", "incomplete", "newer"],
)
def test_a_file_that_cannot_be_restored_is_named(tmp_path, capsys, manifest, cause):
    (path := tmp_path / "file").write_text("invoice_number,customer\n")
    if manifest:
        with ZipFile(path, "w") as archive:
            archive.writestr(MANIFEST, manifest)

    assert main(["restore", str(path)]) == 2
    assert f"{path} " in (message := capsys.readouterr().err)
    assert cause in message
