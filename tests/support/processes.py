"""Looking at the processes that a test has started."""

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


def living(processes: list[psutil.Process]) -> list[psutil.Process]:
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))
