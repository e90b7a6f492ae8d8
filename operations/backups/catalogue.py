"""What is in the database, by PostgreSQL's own account. The connection is the owner's."""

from collections.abc import Iterable
from typing import Any

import psycopg
from django.db import connection
from psycopg.sql import SQL, Composed, Identifier

# Messages only wake workers, and the broker's library makes its own tables.
_TABLES = """
    SELECT tablename FROM pg_tables
    WHERE schemaname = 'public' AND tableowner = current_user AND NOT starts_with(tablename, 'kombu_') ORDER BY 1
"""
_FUNCTIONS = """
    SELECT oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = 'public'::regnamespace AND pg_get_userbyid(proowner) = current_user
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = oid AND deptype = 'e')
"""
_COLUMNS = """
    SELECT attname, pg_sequence_last_value(pg_get_serial_sequence(attrelid::regclass::text, attname))
    FROM pg_attribute WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped
      AND attgenerated = '' ORDER BY attnum
"""
# Whatever a server's own settings are, a value is written in full, is read back the same, and has no time limit.
_WHILE_COPYING = """
    SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3;
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0
"""


def database() -> psycopg.Connection[Any]:
    """Django's own connection, without the wrapping that hides COPY."""
    connection.ensure_connection()
    driver: psycopg.Connection[Any] = connection.connection
    return driver


def prepare_to_copy() -> None:
    database().execute(_WHILE_COPYING)


def listed(names: Iterable[str]) -> Composed:
    return SQL(", ").join(map(Identifier, names))


def tables() -> list[str]:
    return [name for (name,) in database().execute(_TABLES)]


def functions() -> list[str]:
    """The signature of each that a migration made."""
    return [signature for (signature,) in database().execute(_FUNCTIONS)]


def columns(table: str) -> dict[str, int | None]:
    """Each that is stored, with the last id that it gave out if it gives them."""
    return dict(database().execute(_COLUMNS, [table]).fetchall())
