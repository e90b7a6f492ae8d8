"""Emptying the database, and building its tables as they were at any point. It all happens in one transaction."""

from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from psycopg.sql import SQL

from operations.backups import catalogue

MigrationKey = tuple[str, str]


def unknown_migrations(keys: list[MigrationKey]) -> set[MigrationKey]:
    known = MigrationLoader(None).disk_migrations
    return set(keys) - known.keys() - {key for squashed in known.values() for key in squashed.replaces}


def drop_everything() -> None:
    catalogue.database().execute(SQL("DROP TABLE {} CASCADE").format(catalogue.listed(catalogue.tables())))
    for signature in catalogue.functions():
        catalogue.database().execute(f"DROP FUNCTION {signature} CASCADE")


def migrate_to(applied: list[MigrationKey]) -> None:
    """From an empty database."""
    # Django chooses between a squashed migration and its parts by what is recorded, so it is shown the end first.
    recorder = MigrationRecorder(connection)
    for key in applied:
        recorder.record_applied(*key)
    executor = MigrationExecutor(connection, _as_if_committed)
    recorder.flush()
    wanted, executor.loader.applied_migrations = executor.loader.applied_migrations, {}
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate([], [step for step in everything if (step[0].app_label, step[0].name) in wanted])


def migrate_on() -> None:
    call_command(_Migrate(), interactive=False, verbosity=0)


class _Migrate(migrate.Command):
    def migration_progress_callback(self, *_: Any, **__: Any) -> None:
        _as_if_committed()


def _as_if_committed(*_: Any) -> None:
    """A migration may count on keys being checked only at its end, and the next cannot alter a table until they are."""
    connection.check_constraints()
