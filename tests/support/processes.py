"""Looking at the processes that a test has started."""

import time
from contextlib import suppress

import psutil


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def kill(processes: list[psutil.Process]) -> None:
    for stop in (psutil.Process.suspend, psutil.Process.kill):  # Frozen first, so that none reacts to another's death.
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                stop(process)


def kill_family(pid: int) -> None:
    """The parent is frozen before its children are listed, or one that it started meanwhile would live on."""
    with suppress(psutil.NoSuchProcess):
        (parent := psutil.Process(pid)).suspend()
        while parent.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
            time.sleep(0.01)
        kill(family(pid))


def living(processes: list[psutil.Process]) -> list[psutil.Process]:
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))
