"""Restoring a backup. The tables are rebuilt as they were when it was made, filled, and then migrated as usual.

The connection is the owner's, and sees every firm. The caller holds one transaction, so a failure changes nothing.
"""

import time
from contextlib import suppress
from zipfile import ZipFile

import psycopg
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from psycopg.sql import SQL, Identifier

from operations.backups import catalogue, schema
from operations.backups.archive import Manifest, Table, damaged, member_name, read_member
from operations.backups.saving import LEFT_OUT
from operations.backups.withdrawals import Standing, read_standing
from tenants.errors import MunshiError
from tenants.models import Job, Tenant, User

LOCK_PATIENCE = "10s"  # Every request waits behind an attempt.
PATIENCE_SECONDS = 180  # For a moment when no job is running. The longest waits two minutes for a language model.
PAUSE_SECONDS = 0.5


def load_backup(archive: ZipFile, manifest: Manifest, *, replace: bool) -> Standing:
    """Returns how things stood in the installation that it replaced."""
    if not manifest.migrations or not manifest.tables:
        raise damaged(archive, "it lists no tables")
    if unknown := schema.unknown_migrations(manifest.migrations):
        raise MunshiError(
            f"{archive.filename} was made by a newer release of Munshi or of a library that it uses, which has the "
            f"migration {'.'.join(min(unknown))}. Upgrade, then restore it."
        )
    catalogue.prepare_to_copy()
    replaced = _clear(replace=replace)
    schema.migrate_to(manifest.migrations)
    tables = sorted(set(catalogue.tables()) - LEFT_OUT)
    if missing := set(tables) - manifest.tables.keys():
        raise damaged(archive, f"it has no table {min(missing)}")
    try:
        # Of rows that migrations put there, since the backup has its own.
        catalogue.database().execute(SQL("TRUNCATE {} CASCADE").format(catalogue.listed(tables)))
        for name in tables:
            _fill(archive, name, manifest.tables[name])
        catalogue.database().execute("SET CONSTRAINTS ALL IMMEDIATE")
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError) as error:
        raise damaged(archive, f"its rows do not fit its tables ({type(error).__name__})") from None
    for name in tables:
        catalogue.database().execute(SQL("ALTER TABLE {} ENABLE TRIGGER USER").format(Identifier(name)))
    catalogue.database().execute(SQL("ANALYZE {}").format(catalogue.listed(tables)))
    schema.migrate_on()
    return replaced


def _clear(*, replace: bool) -> Standing:
    if not (tables := catalogue.tables()):
        return Standing()
    if not replace:
        _require_unused(tables)  # Before the wait too, so that a refusal is quick and holds up nobody.
    lock_when_idle(tables)
    if not replace:
        _require_unused(tables)
    standing = read_standing(tables)
    schema.drop_everything()
    return standing


def _require_unused(tables: list[str]) -> None:
    ours = {*connection.introspection.django_table_names(), MigrationRecorder.Migration._meta.db_table}
    if strangers := set(tables) - ours:
        raise MunshiError(f"this database has the table {min(strangers)}. To delete all its tables, add --replace.")
    if any(model._meta.db_table in tables and model._base_manager.exists() for model in (Tenant, User)):
        raise MunshiError("this installation already has firms or users. To delete them all, add --replace.")


def lock_when_idle(tables: list[str]) -> None:
    """A job that outlived its firm would write to whichever firm has the same id in the backup."""

    def is_idle() -> bool:
        running = Job.objects.filter(state=Job.State.RUNNING, leased_until__gt=timezone.now())
        return Job._meta.db_table not in tables or not running.exists()

    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(psycopg.errors.DeadlockDetected, psycopg.errors.LockNotAvailable), transaction.atomic():
            catalogue.database().execute("SELECT set_config('lock_timeout', %s, true)", [LOCK_PATIENCE])
            catalogue.database().execute(SQL("LOCK TABLE {}").format(catalogue.listed(tables)))
            if is_idle():
                return
            transaction.set_rollback(True)
        time.sleep(PAUSE_SECONDS)
    raise MunshiError("the installation is too busy. Stop its workers or let them finish, and run this again.")


def _fill(archive: ZipFile, name: str, table: Table) -> None:
    with catalogue.database().cursor() as cursor:
        # Triggers judge a row by other tables, which may not be filled yet. Foreign keys are still checked.
        cursor.execute(SQL("ALTER TABLE {} DISABLE TRIGGER USER").format(Identifier(name)))
        statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(name), catalogue.listed(table.columns))
        with cursor.copy(statement) as rows:
            for chunk in read_member(archive, member_name(name)):
                rows.write(chunk)
        if cursor.rowcount != table.rows:
            raise damaged(archive, f"{name} has {cursor.rowcount:,} rows and should have {table.rows:,}")
        for column, last in table.last_ids.items():
            cursor.execute("SELECT setval(pg_get_serial_sequence(quote_ident(%s), %s), %s)", [name, column, last])
