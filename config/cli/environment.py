"""How a command finds its database."""

import os
from contextlib import suppress

from config.stack.home import Home
from tenants.errors import MunshiError

CONNECT_SECONDS = 10  # Without a limit, a host that drops packets hangs the command for minutes.


def find_database() -> bool:
    """Use DATABASE_URL where it is set, and otherwise take the settings of the stack running in MUNSHI_HOME."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    os.environ.setdefault("PGCONNECT_TIMEOUT", str(CONNECT_SECONDS))
    if not os.environ.get("DATABASE_URL"):
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(Home.from_environment().running_settings() or {})
    return "DATABASE_URL" in os.environ


def setup_django() -> None:
    """Set Django up on a database that answers, as the runtime role."""
    _require_database()
    _connect("DATABASE_URL")


def setup_django_as_owner() -> str:
    """Set Django up as the role that owns the tables, and return the name of the runtime role."""
    import psycopg

    _require_database()
    if not os.environ.get("DATABASE_OWNER_URL"):
        raise MunshiError(
            "DATABASE_OWNER_URL is not set. It names the role that owns the tables: see docs/operations.md."
        )
    _require_address("DATABASE_URL")
    try:
        with psycopg.connect(os.environ["DATABASE_URL"]) as runtime:
            runtime_role = runtime.info.user
    except psycopg.Error as error:
        raise _unreachable("DATABASE_URL", error) from None
    _connect("DATABASE_OWNER_URL")
    from django.db import connection

    from config.stack.roles import require_exempt_role

    if connection.connection.info.user == runtime_role:
        raise MunshiError("DATABASE_URL and DATABASE_OWNER_URL must name different roles: see docs/operations.md.")
    require_exempt_role()
    return runtime_role


def create_database() -> None:
    """With the roles in DATABASE_URL and DATABASE_OWNER_URL. A command line is public, so no password is on it."""
    import psycopg

    from config.stack.provisioning import provision

    variables = ("DATABASE_ADMIN_URL", "DATABASE_OWNER_URL", "DATABASE_URL")
    for variable in variables:
        _require_address(variable)
    admin_url, owner_url, runtime_url = (os.environ[variable] for variable in variables)
    try:
        with psycopg.connect(admin_url, autocommit=True, connect_timeout=CONNECT_SECONDS) as server:
            provision(server, owner_url=owner_url, runtime_url=runtime_url)
    except psycopg.errors.InsufficientPrivilege:
        raise MunshiError("the role in DATABASE_ADMIN_URL must be a superuser.") from None
    except psycopg.Error as error:
        raise _unreachable("DATABASE_ADMIN_URL", error) from None
    for variable in variables[1:]:  # A role that was there already may have another password.
        try:
            psycopg.connect(os.environ[variable], connect_timeout=CONNECT_SECONDS).close()
        except psycopg.Error as error:
            raise _unreachable(variable, error) from None


def _require_address(variable: str) -> None:
    """The driver's own complaint about a malformed one would quote its password."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    url = os.environ.get(variable, "")
    with suppress(ProgrammingError):
        if url.startswith(("postgres://", "postgresql://")) and conninfo_to_dict(url):
            return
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

    _require_address(variable)
    os.environ["DATABASE_URL"] = os.environ[variable]
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise _unreachable(variable, error) from None


def _unreachable(variable: str, error: Exception) -> MunshiError:
    cause = str(error).partition("\n")[0]
    return MunshiError(f"cannot reach the database ({cause}). Check that it is running, and that {variable} is right.")
