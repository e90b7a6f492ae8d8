"""How a command finds its database."""

import os
from contextlib import suppress

from config import variables
from config.database_tls import with_tls
from config.stack.home import Home
from tenants.errors import MunshiError

CONNECT_SECONDS = 10  # Without a limit, a host that drops packets hangs the command for minutes.


def find_database() -> bool:
    """Use DATABASE_URL where it is set, and otherwise take the settings of the stack running in MUNSHI_HOME."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    os.environ.setdefault("PGCONNECT_TIMEOUT", str(CONNECT_SECONDS))
    if not variables.text("DATABASE_URL"):
        os.environ.update(Home.from_environment().running_settings() or {})
    return bool(variables.text("DATABASE_URL"))


def setup_django() -> None:
    """Set Django up as the runtime role, on a database that answers and is fit to use."""
    _require_database()
    _connect("DATABASE_URL")
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from config.stack.roles import require_restricted_role

    require_restricted_role()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise MunshiError("the database's tables are missing or out of date. Run `munshi migrate` first.")


def require_secret_key() -> None:
    if not variables.text("SECRET_KEY"):
        raise MunshiError("SECRET_KEY is not set. This command needs the one that `munshi serve` has.")


def setup_django_as_owner() -> str:
    """Set Django up as the role that owns the tables, and return the name of the runtime role."""
    import psycopg

    _require_database()
    if not variables.text("DATABASE_OWNER_URL"):
        raise MunshiError("DATABASE_OWNER_URL is not set. It names the role that owns the tables: see docs/servers.md.")
    try:
        with psycopg.connect(_address("DATABASE_URL")) as runtime:
            runtime_role = runtime.info.user
    except psycopg.Error as error:
        raise _unreachable("DATABASE_URL", error) from None
    _connect("DATABASE_OWNER_URL")
    from django.db import connection

    from config.stack.roles import require_owner_role

    if connection.connection.info.user == runtime_role:
        raise MunshiError("DATABASE_URL and DATABASE_OWNER_URL must name different roles: see docs/servers.md.")
    require_owner_role()
    return runtime_role


def create_database() -> None:
    """With the roles in DATABASE_URL and DATABASE_OWNER_URL. A command line is public, so no password is on it."""
    import psycopg

    from config.stack.provisioning import provision

    admin_url, owner_url, runtime_url = map(_address, ("DATABASE_ADMIN_URL", "DATABASE_OWNER_URL", "DATABASE_URL"))
    try:
        with psycopg.connect(admin_url, autocommit=True, connect_timeout=CONNECT_SECONDS) as server:
            provision(server, owner_url=owner_url, runtime_url=runtime_url)
    except psycopg.errors.InsufficientPrivilege:
        raise MunshiError("the role in DATABASE_ADMIN_URL must be a superuser.") from None
    except psycopg.Error as error:
        raise _unreachable("DATABASE_ADMIN_URL", error) from None
    for variable in ("DATABASE_OWNER_URL", "DATABASE_URL"):  # A role that was there already may have another password.
        try:
            psycopg.connect(_address(variable), connect_timeout=CONNECT_SECONDS).close()
        except psycopg.Error as error:
            raise _unreachable(variable, error) from None


def _address(variable: str) -> str:
    """Return the database address in that variable, secured if its host is public.

    A malformed address is refused here, since the driver's own complaint would quote its password.
    """
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    url = variables.text(variable)
    with suppress(ProgrammingError, ValueError):
        if url.startswith(("postgres://", "postgresql://")) and conninfo_to_dict(url):
            return with_tls(url)
    raise MunshiError(f"{variable} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")


def _require_database() -> None:
    if not find_database():
        raise MunshiError(
            f"Munshi is not running in {Home.from_environment().path}. Start it with `munshi up` or `munshi demo`, "
            "set MUNSHI_HOME to where it is running, or set DATABASE_URL."
        )


def _connect(variable: str) -> None:
    import django
    from django.db import OperationalError, connection

    os.environ["DATABASE_URL"] = _address(variable)
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise _unreachable(variable, error) from None


def _unreachable(variable: str, error: Exception) -> MunshiError:
    cause = str(error).partition("\n")[0]
    if "certificate" in cause:
        return MunshiError(
            f"the database's certificate was not accepted ({cause}). Use the host name that is on it, and set "
            "PGSSLROOTCERT to the file of its authority, which your provider publishes."
        )
    return MunshiError(f"cannot reach the database ({cause}). Check that it is running, and that {variable} is right.")
