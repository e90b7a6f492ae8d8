"""How long `./run demo` takes to serve a page, to have every part ready, and to stop.

Run as `python -m benchmarks.startup`. Packages and the model are taken as already downloaded.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil

from config.stack.ports import LOOPBACK, answers, reserve_port

RUN = Path(__file__).resolve().parents[1] / "run"
STARTS = ("first", "second", "third")
POLL_SECONDS = 0.2
GIVE_UP_SECONDS = 300


def is_healthy(port: int) -> bool:
    with closing(HTTPConnection(LOOPBACK, port)) as connection:
        connection.request("GET", "/healthz")
        health = json.load(connection.getresponse())
    return bool(health["memory"] == health["worker"] == "ok")


def measure(home: str) -> str:
    port = reserve_port()
    began = time.monotonic()
    command = [str(RUN), "demo", f"--port={port}"]
    stack = subprocess.Popen(command, env={**os.environ, "MUNSHI_HOME": home}, stdout=subprocess.DEVNULL)

    def seconds_until(condition: Callable[[], bool]) -> float:
        while not condition():
            if stack.poll() is not None or time.monotonic() - began > GIVE_UP_SECONDS:
                raise SystemExit("The stack did not start.")
            time.sleep(POLL_SECONDS)
        return time.monotonic() - began

    try:
        first_page = seconds_until(lambda: answers(LOOPBACK, port, "/accounts/login/"))
        all_ready = seconds_until(lambda: is_healthy(port))
        processes = len(psutil.Process(stack.pid).children(recursive=True)) + 1
    finally:
        asked_to_stop = time.monotonic()
        stack.terminate()
        stack.wait()
    stop = time.monotonic() - asked_to_stop
    return f"first page {first_page:5.1f} s   all ready {all_ready:5.1f} s   stop {stop:4.1f} s   {processes} processes"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for start in STARTS:
            print(f"{start:6} start: {measure(folder)}   load {os.getloadavg()[0]:.1f}", flush=True)
