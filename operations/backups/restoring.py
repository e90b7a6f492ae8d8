"""Restoring a backup. The tables are rebuilt as they were when it was made, filled, and then migrated as usual.

The connection is the owner's, and sees every firm. The caller holds one transaction, so a failure changes nothing.
"""

from contextlib import suppress
from uuid import UUID
from zipfile import ZipFile

import psycopg
from allauth.mfa.models import Authenticator
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from psycopg.sql import SQL, Composed, Identifier

from decisions.sending.models import Message
from memory import gateway
from operations import handlers
from operations.backups import catalogue
from operations.backups.archive import Manifest, Table, damaged, member_name, read_member
from operations.backups.saving import LEFT_OUT
from tenants.context import tenant_context
from tenants.encryption import UnreadableSecretError, decrypt
from tenants.errors import MunshiError
from tenants.models import Tenant, User

LOCK_ATTEMPTS = 6
LOCK_PATIENCE = "10s"  # Every request waits behind the attempt.


def load_backup(archive: ZipFile, manifest: Manifest, *, replace: bool) -> list[UUID]:
    """Returns the uid of each firm that was there before."""
    if not manifest.migrations or not manifest.tables:
        raise damaged(archive, "it lists no tables")
    if set(manifest.migrations) - MigrationLoader(None).graph.nodes.keys():
        raise MunshiError(f"{archive.filename} was made by a newer release of Munshi. Upgrade, then restore it.")
    replaced = _clear(replace=replace)
    _create_tables(manifest)
    tables = set(catalogue.tables()) - LEFT_OUT
    if missing := tables - manifest.tables.keys():
        raise damaged(archive, f"it has no table {min(missing)}")
    try:
        # Of rows that migrations put there, since the backup has its own.
        catalogue.database().execute(SQL("TRUNCATE {} CASCADE").format(_listed(list(tables))))
        catalogue.database().execute("SET CONSTRAINTS ALL DEFERRED")
        for name, table in manifest.tables.items():
            _fill(archive, name, table)
        catalogue.database().execute("SET CONSTRAINTS ALL IMMEDIATE")
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError) as error:
        raise damaged(archive, f"its rows do not fit its tables ({type(error).__name__})") from None
    for name in manifest.tables:
        catalogue.database().execute(SQL("ALTER TABLE {} ENABLE TRIGGER USER").format(Identifier(name)))
    catalogue.database().execute(SQL("ANALYZE {}").format(_listed(catalogue.tables())))
    return replaced


def resume_work() -> int:
    """Once the tables are up to date. Returns how many e-mails were held back, as they may have gone since."""
    waiting = Message.objects.filter(state__in=[Message.State.QUEUED, Message.State.SENDING])
    why = "It was waiting when a backup was made, and may have gone before that backup was restored."
    held = waiting.update(state=Message.State.UNKNOWN, why=why, changed_at=timezone.now())
    for tenant in Tenant.objects.all():
        with tenant_context(tenant):
            handlers.resume.queue()
    return held


def forget_firms(uids: list[UUID]) -> bool:
    """Delete the banks of those that the backup did not bring back. False if Hindsight is down."""
    gone = set(uids) - set(Tenant.objects.values_list("uid", flat=True))
    try:
        for uid in gone if gateway.is_configured() else ():
            gateway.delete_banks(Tenant(uid=uid))
    except gateway.MemoryDownError:
        return False
    return True


def secrets_are_readable() -> bool:
    """False if they were encrypted under a SECRET_KEY that this installation does not have."""
    try:
        for data in Authenticator.objects.filter(type=Authenticator.Type.TOTP).values_list("data", flat=True):
            decrypt(data["secret"])
    except (UnreadableSecretError, ImproperlyConfigured):
        return False
    return True


def _listed(names: list[str]) -> Composed:
    return SQL(", ").join(map(Identifier, names))


def _lock(tables: list[str]) -> None:
    for _ in range(LOCK_ATTEMPTS):
        with suppress(psycopg.errors.DeadlockDetected, psycopg.errors.LockNotAvailable), transaction.atomic():
            catalogue.database().execute("SELECT set_config('lock_timeout', %s, true)", [LOCK_PATIENCE])
            catalogue.database().execute(SQL("LOCK TABLE {}").format(_listed(tables)))
            return
    raise MunshiError("the database is too busy. Stop the workers and the web servers, and run this again.")


def _clear(*, replace: bool) -> list[UUID]:
    if not (tables := catalogue.tables()):
        return []
    _lock(tables)
    firms = list(Tenant.objects.values_list("uid", flat=True)) if Tenant._meta.db_table in tables else []
    if not replace and (firms or (User._meta.db_table in tables and User.objects.exists())):
        raise MunshiError("this installation already has firms or users. To delete them all, add --replace.")
    catalogue.database().execute(SQL("DROP TABLE {} CASCADE").format(_listed(tables)))
    for signature in catalogue.functions():
        catalogue.database().execute(f"DROP FUNCTION {signature} CASCADE")
    return firms


def _create_tables(manifest: Manifest) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in manifest.migrations]
    executor.migrate(manifest.migrations, plan)


def _fill(archive: ZipFile, name: str, table: Table) -> None:
    with catalogue.database().cursor() as cursor:
        # Triggers judge a row by other tables, which may not be filled yet. Foreign keys are still checked.
        cursor.execute(SQL("ALTER TABLE {} DISABLE TRIGGER USER").format(Identifier(name)))
        with cursor.copy(SQL("COPY {} ({}) FROM STDIN").format(Identifier(name), _listed(table.columns))) as rows:
            for chunk in read_member(archive, member_name(name)):
                rows.write(chunk)
        if cursor.rowcount != table.rows:
            raise damaged(archive, f"{name} has {cursor.rowcount:,} rows and should have {table.rows:,}")
        for column, last in table.last_ids.items():
            cursor.execute("SELECT setval(pg_get_serial_sequence(quote_ident(%s), %s), %s)", [name, column, last])
