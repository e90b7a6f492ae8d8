"""The room left on the disks that Munshi writes to."""

import shutil
import tempfile
from contextlib import suppress

from config.stack.home import Home
from tenants.outages import Outage, met_full_disk

FULL_BYTES = 32 * 2**20  # Two of PostgreSQL's log files. It stops when it cannot make the next.
LOW_BYTES = 500 * 2**20


def disk_trouble() -> str | None:
    """Describe a disk that is full or nearly so. Another machine's shows only once a write to it has failed."""
    free = LOW_BYTES
    for find in (lambda: Home.from_environment().path / "postgres", tempfile.gettempdir):
        with suppress(OSError):
            free = min(free, shutil.disk_usage(find()).free)
    if free < FULL_BYTES or met_full_disk():
        return Outage.DISK_FULL
    return f"The disk is nearly full: {free // 2**20} MB are left." if free < LOW_BYTES else None
