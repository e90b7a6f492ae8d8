"""What each release wrote, which every later one must open. `record.py` writes it, and all its data is invented."""

import ast
import inspect
import json
from hashlib import sha256
from pathlib import Path

from django.conf import global_settings
from django.db.migrations.loader import MigrationLoader
from psycopg.sql import SQL, Identifier

import config.settings
from config.logs import OWN_PACKAGES
from operations.backups.archive import member_name, open_archive
from operations.backups.catalogue import listed

FOLDER = Path(__file__).parent
BACKUPS = sorted(FOLDER.glob("*.backup"))
SECRET_KEY = "the key of the installation that was backed up"
TWO_FACTOR_SECRET = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
REAL_HASHERS = getattr(config.settings, "PASSWORD_HASHERS", global_settings.PASSWORD_HASHERS)
_COLUMNS = "SELECT column_name FROM information_schema.columns WHERE table_schema = 'public' AND table_name = %s"


def notes_on(backup):
    """The digests of its migrations, and what its firm's people were given to keep."""
    notes = json.loads(backup.with_suffix(".json").read_text())
    # A release that did not report uncertain money had none to report on the day of its backup.
    notes["ageing"] = {currency: {"uncertain": "0.00"} | line for currency, line in notes["ageing"].items()}
    return notes


def rows_lost(backup, owner):
    """How many of each table's rows the database lacks, in the tables and columns that it still has."""
    lost = {}
    with open_archive(backup) as (archive, manifest):
        owner.execute("SET TimeZone = UTC")
        for name, table in manifest.tables.items():
            present = {column for (column,) in owner.execute(_COLUMNS, [name])}
            if not (kept := [column for column in table.columns if column in present]):
                continue
            lines = (line.split(b"\t") for line in archive.read(member_name(name)).splitlines())
            saved = {b"\t".join(cells[table.columns.index(column)] for column in kept) + b"\n" for cells in lines}
            with owner.cursor().copy(SQL("COPY {} ({}) TO STDOUT").format(Identifier(name), listed(kept))) as rows:
                if missing := saved - set(map(bytes, rows)):
                    lost[name] = len(missing)
    return lost


def traces_of_the_books(backup):
    """The only rows that may be lost. Release 0.1.0 kept no reports, so its imports of the books cannot be undone."""
    with open_archive(backup) as (archive, manifest):

        def read(name):
            lines = archive.read(member_name(name)).splitlines()
            return [dict(zip(manifest.tables[name].columns, line.split(b"\t"), strict=True)) for line in lines]

        of_books = {row["id"] for row in read("ledger_importbatch") if row["books_date"] != rb"\N"}
        count = sum(row["batch_id"] in of_books for row in read("ledger_importtrace"))
        return {"ledger_importtrace": count} if count and "ledger_report" not in manifest.tables else {}


def migration_digests():
    """Of what each does, so its comments and layout may change. A constraint of Munshi's own adds its SQL."""
    digests = {}
    for (app, name), migration in sorted(MigrationLoader(None).disk_migrations.items()):
        if migration.__module__.partition(".")[0] in OWN_PACKAGES:
            tree = ast.parse(inspect.getsource(inspect.getmodule(migration)))
            code = [_in_order(each) for each in tree.body if not isinstance(each, ast.Import | ast.ImportFrom)]
            rules = [getattr(each, "create", None) for step in migration.operations for each in _constraints(step)]
            digests[f"{app}.{name}"] = sha256(repr([code, rules]).encode()).hexdigest()
    return digests


def _constraints(step):
    return [step.constraint] if hasattr(step, "constraint") else getattr(step, "options", {}).get("constraints", [])


def _in_order(node):
    """As `ast.dump` does, but alike in every version of Python."""
    if isinstance(node, ast.AST):
        return type(node).__name__, [_in_order(value) for _, value in ast.iter_fields(node) if value not in (None, [])]
    return list(map(_in_order, node)) if isinstance(node, list) else node
