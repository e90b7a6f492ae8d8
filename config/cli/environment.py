"""How a command finds its database."""

import os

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
    try:
        with psycopg.connect(os.environ["DATABASE_URL"]) as runtime:
            runtime_role = runtime.info.user
    except psycopg.Error as error:
        raise _unreachable("DATABASE_URL", error) from None
    _connect("DATABASE_OWNER_URL")
    return runtime_role


def _require_database() -> None:
    if not find_database():
        raise MunshiError(
            f"Munshi is not running in {Home.from_environment().path}. Start it with `munshi up` or `munshi demo`, "
            "set MUNSHI_HOME to where it is running, or set DATABASE_URL."
        )


def _connect(variable: str) -> None:
    import django
    from django.db import OperationalError, connection

    if not os.environ[variable].startswith(("postgres://", "postgresql://")):
        raise MunshiError(f"{variable} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    os.environ["DATABASE_URL"] = os.environ[variable]
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise _unreachable(variable, error) from None


def _unreachable(variable: str, error: Exception) -> MunshiError:
    cause = str(error).partition("\n")[0]
    return MunshiError(f"cannot reach the database ({cause}). Check that it is running, and that {variable} is right.")
