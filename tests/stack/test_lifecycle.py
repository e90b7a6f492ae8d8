"""One `munshi up`, stopped and killed in every way. Each test leaves it running for the next."""

import signal
import socket
from contextlib import suppress

import psutil
import pytest

from config.stack.ports import LOOPBACK
from tests.support.commands import munshi, wait_for
from tests.support.processes import family, kill, living
from tests.support.stack import Stack


@pytest.fixture(scope="module")
def up(tmp_path_factory, no_model):
    with Stack(tmp_path_factory.mktemp("up"), "up", **no_model) as stack:
        created = stack.run("tenant", "create", "kept", "--owner", "owner@kept.example")
        assert created.returncode == 0, created.stderr
        assert stack.url in created.stdout
        yield stack


def assert_starts_again_with_its_data(stack):
    stack.start()
    assert "Preparing the database" not in stack.output
    assert stack.query("SELECT slug FROM tenants_tenant") == [("kept",)]


def test_a_failed_model_download_is_explained_and_retried_while_pages_are_served(up):
    up.wait_for_output("Trying again in 2 s")

    assert "could not be downloaded" in up.output
    assert "set HF_ENDPOINT to a mirror" in up.output
    assert up.health()["database"] == "ok"
    assert up.health()["memory"] != "ok"


def test_a_killed_web_server_is_restarted_without_its_old_workers(up):
    old = family(up.pids["web"])

    old[0].kill()

    up.wait_for_output("The web process stopped with signal 9")
    wait_for(lambda: not living(old), "the old workers to end")
    up.wait_for_health(database="ok")


def test_scheduled_work_goes_on_after_the_database_is_killed(up):
    up.wait_for_health(worker="ok")
    old = family(up.pids["database"])

    def kill_until_the_schedule_notices():
        with suppress(psutil.NoSuchProcess):
            psutil.Process(up.pids["database"]).kill()
        return "SchedulingError" in up.home.log_file("schedule").read_text()

    wait_for(kill_until_the_schedule_notices, "a sweep to miss the database")

    wait_for(lambda: not living(old), "the old connections to end")
    up.wait_for_health(database="ok")
    [(newest,)] = up.query("SELECT coalesce(max(id), 0) FROM kombu_message")
    delivered = "SELECT 1 FROM kombu_message WHERE id > %s AND NOT visible"
    wait_for(lambda: up.query(delivered, [newest]), "the worker to take a new message")


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_stopping_leaves_nothing_running(up, stop_signal):
    processes = family(up.process.pid)

    up.process.send_signal(stop_signal)

    assert up.process.wait() == 0
    assert living(processes) == []
    assert_starts_again_with_its_data(up)


def test_the_children_end_when_the_supervisor_is_killed(up):
    processes = family(up.process.pid)

    up.process.kill()

    wait_for(lambda: not living(processes), "the orphans to end")
    refused = up.run("plan", "--tenant", "kept")
    assert (refused.returncode, "Munshi is not running" in refused.stderr) == (2, True)
    assert_starts_again_with_its_data(up)


def test_the_next_start_ends_orphans_whose_watchdog_was_killed_too(up):
    processes = family(up.process.pid)
    children = up.pids.values()

    kill([processes[0], *(child for child in processes[0].children() if child.pid not in children)])

    assert up.health()["database"] == "ok"
    assert_starts_again_with_its_data(up)
    assert living(processes) == []


def test_the_data_survives_everything_being_killed(up):
    kill(family(up.process.pid))

    assert_starts_again_with_its_data(up)


def test_a_taken_port_says_what_to_do(tmp_path):
    with socket.create_server((LOOPBACK, 0)) as listener:
        port = listener.getsockname()[1]
        refused = munshi("demo", "--port", port, MUNSHI_HOME=str(tmp_path))

    assert refused.returncode == 2
    assert f"port {port} is already in use" in refused.stderr
    assert "--port" in refused.stderr


def test_another_embedding_model_empties_memory_and_has_it_filled_again(up):
    up.stop()
    up.home.embedding_model_file.write_text("an/earlier-model")
    up.start()

    assert "The embedding model has changed" in up.output
    assert up.home.embedding_model_file.read_text() != "an/earlier-model"
    assert up.query("SELECT 1 FROM tenants_job WHERE handler = 'memory.retain' AND state <> 'done'")
