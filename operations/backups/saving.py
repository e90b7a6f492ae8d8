"""Writing a backup: every firm as it was at one moment, while Munshi goes on running."""

from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from psycopg.sql import SQL, Identifier

from operations.backups import catalogue
from operations.backups.archive import FORMAT, MANIFEST, Manifest, Table, member_name, new_archive
from tenants.errors import MunshiError

# The first is in the manifest. The others would be out of date within hours.
LEFT_OUT = {"django_migrations", "django_session", "tenants_cacheentry", "tenants_passwordmail"}


def back_up(path: Path) -> Manifest:
    """Call it outside any transaction."""
    names = _tables()
    with transaction.atomic(), new_archive(path) as archive:
        catalogue.database().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        catalogue.prepare_to_copy()
        # Before the first query, which fixes the moment: to that, a table that a migration has rewritten looks empty.
        catalogue.database().execute(SQL("LOCK TABLE {} IN ACCESS SHARE MODE").format(catalogue.listed(names)))
        manifest = Manifest(
            munshi_backup_format=FORMAT,
            release=version("munshi"),
            made_at=timezone.now(),
            migrations=sorted(MigrationRecorder(connection).applied_migrations()),
            tables={name: _save_table(archive, name) for name in catalogue.tables() if name not in LEFT_OUT},
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _tables() -> list[str]:
    names = catalogue.tables()
    if others := set(connection.introspection.django_table_names(only_existing=True)) - set(names):
        raise MunshiError(f"the role in DATABASE_OWNER_URL does not own {min(others)}, so a backup would not be whole.")
    if MigrationRecorder.Migration._meta.db_table not in names:
        raise MunshiError("the database in DATABASE_OWNER_URL has none of Munshi's tables.")
    return names


def _save_table(archive: ZipFile, name: str) -> Table:
    columns = catalogue.columns(name)
    statement = SQL("COPY {} ({}) TO STDOUT").format(Identifier(name), catalogue.listed(columns))
    with catalogue.database().cursor() as cursor, archive.open(member_name(name), "w", force_zip64=True) as member:
        with cursor.copy(statement) as rows:
            for row in rows:
                member.write(row)
        last_ids = {column: last for column, last in columns.items() if last}
        return Table(columns=list(columns), rows=cursor.rowcount, last_ids=last_ids)
