import json
import signal
import subprocess
import sys

import psutil
import pytest

from config.stack import orphans
from config.stack.home import Home
from config.stack.orphans import Started
from config.stack.supervisor import Service, Supervisor
from tenants.errors import MunshiError
from tests.support.commands import wait_for
from tests.support.processes import family, living


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    with home.claim():
        yield home


def script(source):
    return Service("example", [sys.executable, "-c", source], {})


@pytest.mark.parametrize(("seconds_earlier", "survives"), [(0, False), (60, True)], ids=["same process", "reused id"])
def test_a_recorded_process_is_ended_only_if_it_started_when_the_record_says(home, seconds_earlier, survives):
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as sleeper:
        at = psutil.Process(sleeper.pid).create_time() - seconds_earlier
        home.processes_file.write_text(json.dumps([Started("web", sleeper.pid, at, signal.SIGTERM, False)]))

        with Supervisor(home, print):
            survived = sleeper.poll() is None
        sleeper.kill()

    assert survived == survives


def test_the_pause_before_a_restart_doubles(home):
    reports = []

    with Supervisor(home, reports.append) as supervisor:
        supervisor.start(script("raise SystemExit(7)"))
        supervisor.wait_until(lambda: len(reports) == 2)

    assert "stopped with status 7. Trying again in 1 s" in reports[0]
    assert "stopped with status 7. Trying again in 2 s" in reports[1]


def test_a_child_that_dies_before_it_is_ready_fails_the_start_with_its_last_words(home):
    with Supervisor(home, print) as supervisor, pytest.raises(MunshiError, match="no room on the disk"):
        supervisor.start(script("raise SystemExit('no room on the disk')"), ready=lambda: False)


def test_a_child_that_will_not_stop_is_killed_with_its_own_children(home, monkeypatch):
    monkeypatch.setattr(orphans, "GRACE_SECONDS", 1)
    stubborn = Service("example", ["/bin/sh", "-c", "trap '' TERM; sleep 600 & echo $$; wait"], {})

    with Supervisor(home, print) as supervisor:
        supervisor.start(stubborn, ready=lambda: bool(home.log_file("example").read_text()))
        processes = family(int(home.log_file("example").read_text()))

    assert len(processes) == 2
    wait_for(lambda: not living(processes), "the child's child to end")
