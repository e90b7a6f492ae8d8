"""A job's way from a command, through the embedded broker, to a real worker. Redis is in tests/servers."""

import threading
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection

from config.celery import purge
from config.stack.ports import LOOPBACK, reserve_port
from tenants import tasks
from tenants.context import tenant_context
from tenants.jobs import outbox
from tenants.models import CacheEntry, Job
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
        stopped_redis = f"redis://{LOOPBACK}:{reserve_port()}/0"
        return munshi(*arguments, DATABASE_URL=postgres.runtime_url, SECRET_KEY="secret", REDIS_URL=stopped_redis)

    import_into_new_firm(run, "no-broker", invoices)

    assert owner_connection.execute("SELECT 1 FROM tenants_job WHERE state <> 'done'").fetchall()


def test_a_process_whose_slow_jobs_are_all_waiting_still_runs_quick_ones(committed_db, acme, monkeypatch):
    began, may_end, subjects = [], threading.Event(), range(tasks.SLOW_JOBS_AT_ONCE + 1)
    monkeypatch.setattr(outbox, "handlers", {})
    monkeypatch.setattr("tenants.jobs.runner.handlers", outbox.handlers)
    slow = outbox.job("slow", slow=True)(lambda _, subject: (began.append(subject), may_end.wait(60)))
    with tenant_context(acme):
        Job.objects.all().delete()
        outbox.job("quick")(lambda *_: None).queue()
        for subject in subjects:
            slow.queue(subject)

    for _ in subjects:
        tasks.run_slow_jobs()
    wait_for(lambda: len(began) >= tasks.SLOW_JOBS_AT_ONCE, "the slow jobs to begin")
    tasks.run_quick_jobs()
    states = list(Job.objects.order_by("pk").values_list("state", flat=True))
    may_end.set()

    wait_for(lambda: not Job.objects.exclude(state="done").exists(), "the slow job that had no place")
    assert states == ["done", "running", "running", "queued"]


def test_the_purge_deletes_delivered_messages_and_keeps_waiting_ones(db):
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO kombu_message (id, visible, payload, version) "
            "VALUES (-1, false, 'delivered', 1), (-2, true, 'waiting', 1)"
        )

        purge()

        cursor.execute("SELECT payload FROM kombu_message WHERE id < 0")
        assert cursor.fetchall() == [("waiting",)]


def test_the_purge_deletes_expired_sessions_and_counts_of_attempts(alice, clock):
    cache.set("attempts", 1, timeout=60)
    purge()
    assert (Session.objects.count(), CacheEntry.objects.count()) == (1, 1)
    clock.shift(timedelta(days=15))
    purge()
    assert (Session.objects.count(), CacheEntry.objects.count()) == (0, 0)
