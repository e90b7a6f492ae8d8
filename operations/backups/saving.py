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


@transaction.atomic
def back_up(path: Path) -> Manifest:
    catalogue.database().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    migrations, names = sorted(MigrationRecorder(connection).applied_migrations()), catalogue.tables()
    if not migrations or not names:
        raise MunshiError(
            "the role in DATABASE_OWNER_URL owns none of Munshi's tables, so there is nothing to back up."
        )
    with new_archive(path) as archive:
        manifest = Manifest(
            munshi_backup_format=FORMAT,
            release=version("munshi"),
            made_at=timezone.now(),
            migrations=migrations,
            tables={name: _save_table(archive, name) for name in names if name not in LEFT_OUT},
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _save_table(archive: ZipFile, name: str) -> Table:
    columns = catalogue.columns(name)
    statement = SQL("COPY {} ({}) TO STDOUT").format(Identifier(name), SQL(", ").join(map(Identifier, columns)))
    with catalogue.database().cursor() as cursor, archive.open(member_name(name), "w", force_zip64=True) as member:
        with cursor.copy(statement) as rows:
            for row in rows:
                member.write(row)
        last_ids = {column: last for column, last in columns.items() if last}
        return Table(columns=list(columns), rows=cursor.rowcount, last_ids=last_ids)
