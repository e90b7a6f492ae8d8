"""Creating the database and its two roles, as a superuser. Whatever is there already is left as it is."""

from contextlib import suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import InsufficientPrivilege
from psycopg.sql import SQL, Identifier

from tenants.errors import MunshiError

Server = psycopg.Connection[Any]
# A failed statement, and the details of its error, would quote a firm's records in PostgreSQL's log.
QUIET_LOG = {"log_min_error_statement": "panic", "log_error_verbosity": "terse"}


def provision(server: Server, *, owner_url: str, runtime_url: str) -> None:
    """The names and passwords are those in the two addresses."""
    owner, runtime = _parts("DATABASE_OWNER_URL", owner_url), _parts("DATABASE_URL", runtime_url)
    if owner["user"] == runtime["user"] or owner["dbname"] != runtime["dbname"]:
        raise MunshiError("DATABASE_URL and DATABASE_OWNER_URL must name different roles, and the same database.")
    create_role(server, owner["user"], owner.get("password"), sees_every_firm=True)
    create_role(server, runtime["user"], runtime.get("password"))
    create_database(server, owner["dbname"], owner=owner["user"])
    server.execute(
        SQL("GRANT CONNECT ON DATABASE {} TO {}").format(*map(Identifier, (owner["dbname"], runtime["user"])))
    )


def create_role(server: Server, name: str, password: str | None, *, sees_every_firm: bool = False) -> None:
    if server.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [name]).fetchone():
        return
    # Hashed here, so that the server's log cannot show it.
    hashed = server.pgconn.encrypt_password(password.encode(), name.encode()).decode() if password else None
    power = SQL("BYPASSRLS" if sees_every_firm else "NOBYPASSRLS")
    server.execute(SQL("CREATE ROLE {} LOGIN {} PASSWORD {}").format(Identifier(name), power, hashed))


def create_database(server: Server, name: str, *, owner: str) -> None:
    if server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
        return
    create = SQL("CREATE DATABASE {} OWNER {} TEMPLATE template0 ENCODING 'UTF8'")
    server.execute(create.format(Identifier(name), Identifier(owner)))
    server.execute(SQL("REVOKE CONNECT ON DATABASE {} FROM PUBLIC").format(Identifier(name)))
    with suppress(InsufficientPrivilege):  # A hosted server keeps these settings to itself.
        for setting, value in QUIET_LOG.items():
            server.execute(SQL("ALTER DATABASE {} SET {} = {}").format(Identifier(name), Identifier(setting), value))


def _parts(variable: str, url: str) -> dict[str, str]:
    parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    if not parts.keys() >= {"user", "dbname"}:
        raise MunshiError(f"{variable} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    return parts
