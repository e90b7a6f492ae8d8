"""`serve`, `worker` and `beat` as separate processes, with their default settings."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from config.stack.home import Home
from config.stack.ports import LOOPBACK, answers, reserve_port
from config.stack.supervisor import Service, Supervisor, python_module
from tenants.models import Job

GIVE_UP_SECONDS = 3600


@contextmanager
def servers(*, memory: bool, home: Home | None = None) -> Iterator[str]:
    """Gives the address of the pages. The logs go in `home`."""
    port = reserve_port()
    address = f"http://{LOOPBACK}:{port}"
    left_out = {"DATABASE_OWNER_URL", *([] if memory else ["HINDSIGHT_URL", "HINDSIGHT_API_KEY"])}
    environment = {name: value for name, value in os.environ.items() if name not in left_out} | {"BASE_URL": address}
    with tempfile.TemporaryDirectory() as folder:
        home = home or Home(Path(folder))
        with home.claim(), Supervisor(home, print) as supervisor:
            web = Service("web", python_module("config.cli", "serve", f"--port={port}"), environment)
            for part in ("worker", "beat"):
                supervisor.start(Service(part, python_module("config.cli", part), environment))
            supervisor.start(web, ready=lambda: answers(LOOPBACK, port, "/healthz"))
            yield address


def wait_until(condition: Callable[[], bool], *, every: float = 1) -> None:
    deadline = time.monotonic() + GIVE_UP_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("Gave up waiting for the worker.")
        time.sleep(every)


def worker_is_idle() -> bool:
    return not Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists()
