"""Celery's scheduler, made to outlive its broker. It keeps no file, so there is none to corrupt."""

from typing import Any

from celery import beat


class Scheduler(beat.Scheduler):  # type: ignore[misc]
    # Celery keeps one producer for ever, and on the PostgreSQL broker that never sends again once it has failed.
    producer = None

    def apply_async(self, entry: Any, producer: None = None, advance: bool = True, **options: Any) -> Any:
        with self.app.connection_for_write() as connection:
            return super().apply_async(entry, self.Producer(connection, auto_declare=False), advance, **options)
