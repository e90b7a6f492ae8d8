"""A job's way from a command, through the embedded broker, to a real worker. Redis is in tests/servers."""

import pytest
from django.db import connection

from config.celery import purge_delivered_messages
from config.stack.ports import LOOPBACK, free_port
from tests.support.commands import munshi, wait_for

INVOICES = """invoice_number,customer,issue_date,due_date,amount,currency,paid_date
A1,Kaveri Castings,2025-01-05,2025-02-04,8000.00,INR,2025-02-20
A2,Kaveri Castings,2025-03-05,2025-04-04,5000.00,INR,
"""


@pytest.fixture
def invoices(tmp_path):
    path = tmp_path / "invoices.csv"
    path.write_text(INVOICES)
    return path


def import_into_new_firm(run, slug, invoices):
    created = run("tenant", "create", slug, "--owner", f"owner@{slug}.example")
    assert created.returncode == 0, created.stderr
    imported = run("import", invoices, "--tenant", slug)
    assert imported.returncode == 0, imported.stderr


def job_states(stack, slug):
    rows = stack.query(
        "SELECT state FROM tenants_job JOIN tenants_tenant t ON t.id = tenant_id WHERE slug = %s", [slug]
    )
    return {state for (state,) in rows}


def test_jobs_run_through_the_embedded_broker(stack, invoices):
    import_into_new_firm(stack.run, "embedded-broker", invoices)

    wait_for(lambda: job_states(stack, "embedded-broker") == {"done"}, "every job to be done")


def test_a_change_is_kept_with_its_jobs_while_the_broker_is_down(committed_db, postgres, owner_connection, invoices):
    def run(*arguments):
        stopped_redis = f"redis://{LOOPBACK}:{free_port()}/0"
        return munshi(*arguments, DATABASE_URL=postgres.runtime_url, SECRET_KEY="secret", REDIS_URL=stopped_redis)

    import_into_new_firm(run, "no-broker", invoices)

    assert owner_connection.execute("SELECT 1 FROM tenants_job WHERE state <> 'done'").fetchall()


def test_the_purge_deletes_delivered_messages_and_keeps_waiting_ones(db):
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO kombu_message (id, visible, payload, version) "
            "VALUES (-1, false, 'delivered', 1), (-2, true, 'waiting', 1)"
        )

        purge_delivered_messages()

        cursor.execute("SELECT payload FROM kombu_message WHERE id < 0")
        assert cursor.fetchall() == [("waiting",)]
