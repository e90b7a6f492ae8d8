"""The parts that a server runs, one to a process. Django is set up before this module is imported."""

import os
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from kombu.connection import Connection

from config.celery import QUEUES, app, database_broker_url
from config.stack.ports import host_and_port, require_free_port
from config.stack.roles import grant_rows, require_restricted_role
from tenants.errors import MunshiError

# Two of each, so that one slow request or job never holds up the rest.
DEFAULT_PROCESSES = 2
WEB_THREADS = 4
# Each look at the PostgreSQL broker is a query. Kombu's own interval of a second is a wait that people notice.
BROKER_POLL_SECONDS = 0.2


def migrate(runtime_role: str) -> None:
    """Bring the schema up to date. The connection is the owner's."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_user, rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
        owner, sees_every_row = cursor.fetchone()
    if owner == runtime_role:
        raise MunshiError("DATABASE_URL and DATABASE_OWNER_URL must name different roles: see docs/operations.md.")
    if not sees_every_row:
        raise MunshiError(f"migrations would miss rows. As a superuser, run: ALTER ROLE {owner} BYPASSRLS;")
    call_command("migrate", interactive=False)
    # Kombu makes its tables on first use, which the runtime role may not. They are made even where Redis is
    # the broker, so that REDIS_URL can be unset later.
    with Connection(database_broker_url()) as broker:  # type: ignore[no-untyped-call]
        for queue in QUEUES:
            broker.default_channel.queue_declare(queue)
        broker.default_channel.session.close()
    grant_rows(runtime_role)


def serve(host: str, port: int) -> None:
    from gunicorn.app.base import BaseApplication

    _require_fit_to_serve()
    require_free_port(host, port)
    options = {
        "bind": host_and_port(host, port),
        "workers": _process_count("WEB_CONCURRENCY"),
        "threads": WEB_THREADS,
        "preload_app": True,
        "control_socket_disable": True,  # Every gunicorn of one user would share the same socket file.
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            from config.wsgi import application

            return application

    Server().run()


def worker() -> None:
    _require_fit_to_serve()
    if not settings.REDIS_URL:
        from kombu.transport.sqlalchemy import Transport

        Transport.polling_interval = BROKER_POLL_SECONDS  # As a transport option it would crash the worker.
    concurrency = f"--concurrency={_process_count('WORKER_CONCURRENCY')}"
    app.start(["--quiet", "worker", concurrency, "--without-mingle", "--without-gossip", "--without-heartbeat"])


def beat() -> None:
    _require_fit_to_serve()
    app.start(["--quiet", "beat"])


def _process_count(variable: str) -> int:
    count = os.environ.get(variable) or str(DEFAULT_PROCESSES)
    if not count.isdecimal() or int(count) < 1:
        raise MunshiError(f"{variable} must be a number of processes, not {count!r}.")
    return int(count)


def _require_fit_to_serve() -> None:
    if not os.environ.get("SECRET_KEY"):
        raise MunshiError("SECRET_KEY is not set. Set it to 50 or more random characters, the same in every process.")
    require_restricted_role()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise MunshiError("the database's tables are missing or out of date. Run `munshi migrate` first.")
    connections.close_all()  # Forked processes must not share this connection.
