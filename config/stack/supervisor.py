"""Keeps the stack's processes running, and ends them all when it ends."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import psutil

from config.stack.home import Home, open_private, write_private
from config.stack.orphans import Started, end_processes, kill_group, parse_processes
from tenants.errors import MunshiError

TICK_SECONDS = 0.1
# The pause before a restart doubles between these, so a child that cannot start does not take a core.
FIRST_PAUSE_SECONDS = 1
LONGEST_PAUSE_SECONDS = 60
# A child that lasted this long had started properly, so its next pause is the shortest again.
STEADY_SECONDS = 60
LARGEST_LOG_BYTES = 10_000_000
LOG_LINES_SHOWN = 15


def python_module(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory, which may hold another `config`, off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


class StopRequestedError(Exception):
    """Unwinds whatever the supervisor was waiting for."""


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    folder: Path | None = None
    account: Mapping[str, Any] = field(default_factory=dict)  # Popen's arguments for running as another user.
    stop_signal: int = signal.SIGTERM
    stops_last: bool = False
    before_start: Callable[[], None] | None = None
    advice: Mapping[int, str] = field(default_factory=dict)  # What to tell the user, by exit status.


@dataclass
class Child:
    service: Service
    process: subprocess.Popen[bytes]
    started: Started
    pause: int = 0
    restart_at: float | None = None


class Supervisor:
    """Use inside `Home.claim()`. Children are tended only while one of its waiting methods runs."""

    def __init__(self, home: Home, report: Callable[[str], None]) -> None:
        self.home = home
        self.report = report
        self.stop_requested = False
        self._children: dict[str, Child] = {}

    def __enter__(self) -> Self:
        if self.home.processes_file.exists():
            end_processes(parse_processes(self.home.processes_file.read_text()))
        self._watchdog = self._start_watchdog()
        return self

    def __exit__(self, *exception: object) -> None:
        end_processes([child.started for child in self._children.values()])
        for child in self._children.values():
            child.process.wait()
        self._watchdog.communicate()
        self.home.processes_file.unlink(missing_ok=True)

    def start(self, service: Service, ready: Callable[[], bool] = lambda: True) -> None:
        """Keep the service running from now on. Dying before it is first ready is an error, not a restart."""
        child = self._spawn(service)

        def has_started() -> bool:
            if child.process.returncode is not None:
                raise self._failure(service)
            return ready()

        self.wait_until(has_started)

    def run_once(self, service: Service, *, show_output: bool = False) -> None:
        child = self._spawn(service, show_output=show_output)
        child.restart_at = math.inf
        self.wait_until(lambda: child.process.poll() is not None)
        del self._children[service.name]
        self._record()
        if child.process.returncode:
            raise self._failure(service)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        while not self.stop_requested:
            if condition():
                return
            time.sleep(TICK_SECONDS)
            self._tend()
        raise StopRequestedError

    def _tend(self) -> None:
        for child in list(self._children.values()):
            if child.restart_at is None:
                if child.process.poll() is not None:
                    self._schedule_restart(child)
            elif time.monotonic() >= child.restart_at:
                self._spawn(child.service).pause = child.pause
        if self._watchdog.poll() is not None:
            self._watchdog.communicate()
            self._watchdog = self._start_watchdog()
            self._record()

    def _schedule_restart(self, child: Child) -> None:
        kill_group(child.process.pid)
        was_steady = time.time() - child.started.at > STEADY_SECONDS
        doubled = min(max(child.pause * 2, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
        child.pause = FIRST_PAUSE_SECONDS if was_steady else doubled
        child.restart_at = time.monotonic() + child.pause
        name, status = child.service.name, child.process.returncode
        cause = f"signal {-status}" if status < 0 else f"status {status}"
        what = child.service.advice.get(status, f"The {name} process stopped with {cause}.")
        self.report(f"{what} Trying again in {child.pause} s. Details: {self.home.log_file(name)}")

    def _spawn(self, service: Service, *, show_output: bool = False) -> Child:
        if service.before_start:
            service.before_start()
        log_file = self.home.log_file(service.name)
        if log_file.exists() and log_file.stat().st_size > LARGEST_LOG_BYTES:
            log_file.replace(log_file.with_suffix(".old"))
        with open(log_file, "ab", opener=open_private) as log:
            process = subprocess.Popen(
                service.command,
                env=service.environment,
                cwd=service.folder or self.home.path,
                stdin=subprocess.DEVNULL,
                stdout=None if show_output else log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches the supervisor alone, which stops the database last.
                **service.account,
            )
        at = psutil.Process(process.pid).create_time()
        started = Started(service.name, process.pid, at, service.stop_signal, service.stops_last)
        self._children[service.name] = child = Child(service, process, started)
        self._record()
        return child

    def _start_watchdog(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            python_module("config.stack.orphans"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _record(self) -> None:
        listing = json.dumps([child.started for child in self._children.values()])
        assert self._watchdog.stdin
        with suppress(BrokenPipeError):  # The next tick replaces a dead watchdog.
            os.write(self._watchdog.stdin.fileno(), f"{listing}\n".encode())
        write_private(self.home.processes_file, listing)

    def _failure(self, service: Service) -> MunshiError:
        log_file = self.home.log_file(service.name)
        ending = "\n".join(log_file.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:])
        return MunshiError(f"the {service.name} process failed. {log_file} ends:\n{ending}")
