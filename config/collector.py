"""Python's garbage collector, whose defaults cost a third of the time that a process takes to start and stop."""

import atexit
import gc

NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python 3.11 has 700, and importing Django makes hundreds of thousands.


def collect_less_often() -> None:
    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # The system takes the memory back without a last look through it.
