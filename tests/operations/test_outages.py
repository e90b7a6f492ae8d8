import errno
import shutil
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test import Client

from config.cli import main
from config.stack.ports import reserve_port
from tenants import outages


@pytest.fixture(autouse=True)
def forget_full_disks(monkeypatch):
    monkeypatch.setattr(outages, "_disk_full_until", 0.0)


def test_with_the_database_down_the_api_answers_in_json_and_pages_in_words(committed_db, acme, alice, monkeypatch):
    client = Client(SERVER_NAME="localhost", raise_request_exception=False)
    key = {"Authorization": f"Bearer munshi_{acme.uid.hex}_{'0' * 40}"}
    alice.raise_request_exception = False
    connection.close()
    monkeypatch.setitem(connection.settings_dict, "PORT", reserve_port())
    answer, page = client.get("/api/v1/parties/", headers=key), alice.get("/t/acme/")
    assert (answer.status_code, answer.json()["error"]["code"]) == (503, "unavailable")
    assert (page.status_code, "database cannot be reached" in page.text) == (503, True)


def test_a_write_that_meets_a_full_disk_says_so_and_so_does_healthz(acme, alice, monkeypatch):
    def fill(**_):
        with connection.cursor() as cursor:
            cursor.execute("DO $$ BEGIN RAISE 'No space left on device' USING ERRCODE = 'disk_full'; END $$")

    monkeypatch.setattr("tenants.views.firm.update_settings", fill)
    monkeypatch.setattr("tenants.forms.SettingsForm.is_valid", lambda _: True)
    monkeypatch.setattr("tenants.forms.SettingsForm.changes", lambda _: {})
    alice.raise_request_exception = False
    assert "The disk is full" in alice.post("/t/acme/settings/").text
    assert alice.get("/healthz").json()["database"] == "full"


@pytest.mark.parametrize(("megabytes", "database", "note"), [(1, "full", "is full"), (100, "ok", "100 MB are left")])
def test_healthz_watches_the_free_space(alice, monkeypatch, megabytes, database, note):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * 2**20))
    health = alice.get("/healthz").json()
    assert (health["database"], note in health["notes"][0]) == (database, True)


def test_a_command_that_meets_a_full_disk_prints_one_line(monkeypatch, capsys):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("config.cli.servers.run_embedded", fail)
    assert main(["up"]) == 1
    assert capsys.readouterr().err == f"munshi: {outages.Outage.DISK_FULL}\n"


def test_control_characters_in_a_name_never_reach_the_terminal(tmp_path, capsys):
    name = "Evil\x1b]0;title\x07\x9b2J\u202e Ltd"
    rows = f"invoice_number,customer,issue_date,due_date,amount\n1,{name},2026-01-01,2026-02-01,5\n"
    (path := tmp_path / "invoices.csv").write_text(rows)
    main(["predict", "payments", str(path), "--as-of", "2026-03-01"])
    main(["inspect", str(tmp_path / name)])
    printed = "".join(capsys.readouterr())
    assert "Evil?" in printed
    assert not set(printed) & set("\x1b\x07\x9b\u202e")
