"""Ending a stack's processes, also when the supervisor that started them is gone.

Run as a module, this is the watchdog. It reads one list of processes a line, and ends the last list when its input
closes, which the system does however the supervisor dies. If the watchdog is killed too, the next start finds the
same list in MUNSHI_HOME.
"""

import json
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

# Start times are derived from the boot time, which moves when the clock is corrected.
# Process ids do not come round again this fast.
CLOCK_SLACK_SECONDS = 2.0
# Long enough for a request, a turn of the worker or a checkpoint. Work that is cut short is safe to run again.
GRACE_SECONDS = 10.0
POLL_SECONDS = 0.05


class Started(NamedTuple):
    """The leader of a process group. Its start time tells it from a later process that was given the same id."""

    name: str
    pid: int
    at: float
    stop_signal: int
    stops_last: bool

    def is_running(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            same = abs(process.create_time() - self.at) < CLOCK_SLACK_SECONDS
            return same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def parse_processes(text: str) -> list[Started]:
    return [Started(*fields) for fields in json.loads(text)]


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS answers the latter for a group of zombies.
        os.killpg(leader, signal.SIGKILL)


def end_processes(processes: Sequence[Started]) -> None:
    _end_together([process for process in processes if not process.stops_last])
    _end_together([process for process in processes if process.stops_last])


def _end_together(processes: Sequence[Started]) -> None:
    remaining = [process for process in processes if process.is_running()]
    for process in remaining:
        with suppress(ProcessLookupError):
            os.kill(process.pid, process.stop_signal)
    deadline = time.monotonic() + GRACE_SECONDS
    while remaining and time.monotonic() < deadline + GRACE_SECONDS:
        time.sleep(POLL_SECONDS)
        for process in list(remaining):
            if not process.is_running():
                remaining.remove(process)
                kill_group(process.pid)  # Its children must not outlive it.
            elif time.monotonic() > deadline:
                kill_group(process.pid)


def watch() -> None:
    latest = "[]"
    for line in sys.stdin:
        latest = line
    end_processes(parse_processes(latest))


if __name__ == "__main__":
    watch()
