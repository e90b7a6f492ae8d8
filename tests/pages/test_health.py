from datetime import UTC, datetime, timedelta

import pytest
from django.db import DatabaseError, connection, transaction
from django.test import Client

from config import health
from tenants.jobs.heartbeat import record_heartbeat
from tests.support.commands import PATIENCE_SECONDS


@pytest.fixture
def healthz(db, clock, monkeypatch):
    """Of a server that has just started."""
    monkeypatch.setattr(health, "_started_at", datetime.now(UTC))
    monkeypatch.setattr(health, "_seen_up", set())
    return lambda: Client(SERVER_NAME="localhost").get("/healthz")


def test_a_worker_is_starting_then_ok_then_down_and_the_answer_stays_200(healthz, clock):
    assert healthz().json() == {"database": "ok", "memory": "off", "worker": "starting", "llm": "off"}
    record_heartbeat()
    assert healthz().json()["worker"] == "ok"
    clock.shift(health.SILENT_WORKER + timedelta(seconds=1))
    assert (healthz().status_code, healthz().json()["worker"]) == (200, "down")


def test_a_monitor_may_ask_a_process_by_its_own_address_and_nobody_else_may(db, settings):
    settings.METRICS_TOKEN = "token"
    monitor = Client(headers={"Host": "web-2:8000", "Authorization": "Bearer token"})
    assert [monitor.get(path).status_code for path in ("/healthz", "/metrics", "/accounts/login/")] == [200, 200, 400]


def test_memory_is_given_time_to_start(healthz, clock, unanswered_url, settings):
    settings.HINDSIGHT_URL = unanswered_url
    assert healthz().json()["memory"] == "starting"
    clock.shift(health.MEMORY_START)
    assert (healthz().status_code, healthz().json()["memory"]) == (200, "down")


def test_memory_is_ok_when_hindsight_answers(hindsight, healthz, monkeypatch):
    monkeypatch.setattr(health, "MEMORY_SECONDS", PATIENCE_SECONDS)
    assert healthz().json()["memory"] == "ok"


def test_a_database_that_refuses_queries_is_a_503(healthz):
    with transaction.atomic():
        with connection.cursor() as cursor, pytest.raises(DatabaseError):
            cursor.execute("SELECT 1 / 0")
        response = healthz()
        transaction.set_rollback(True)
    assert (response.status_code, response.json()["database"]) == (503, "down")
