"""The two queues. Jobs that wait on a language model have their own, so that they never hold up the rest."""

import logging
from datetime import timedelta
from enum import StrEnum, auto

from celery import current_app

logger = logging.getLogger(__name__)


class Queue(StrEnum):
    QUICK = auto()
    SLOW = auto()

    @property
    def in_broker(self) -> str:
        return f"munshi.{self}"

    def wake_worker(self, after: timedelta = timedelta()) -> None:
        options = {"queue": self.in_broker, "countdown": after.total_seconds(), "retry": False, "ignore_result": True}
        try:
            current_app.send_task(f"tenants.tasks.run_{self}_jobs", **options)
        except Exception as error:  # Each broker has errors of its own, and none of them may fail a committed change.
            logger.warning("Could not wake a worker (%s); the sweeper will find the job.", type(error).__name__)
