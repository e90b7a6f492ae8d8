"""Running `munshi` as a user does, and waiting for what it starts."""

import subprocess
import time
from collections.abc import Callable, Sequence

from config.stack.supervisor import python_module
from tests.support.environment import clean_environment

# Only ever reached by a failing test, so it allows for a first download on a busy machine.
PATIENCE_SECONDS = 360
MUNSHI = python_module("config.cli")


def munshi(*arguments: object, program: Sequence[str] = MUNSHI, **settings: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*program, *map(str, arguments)],
        env=clean_environment(**settings),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def wait_for(condition: Callable[[], object], what: str) -> object:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return found
