"""The parts that a server runs, one to a process. Django is set up before this module is imported."""

import gc
import logging
import os
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.urls import get_resolver
from kombu.connection import Connection

from config import logs, variables
from config.celery import QUEUES, SCHEDULE_QUEUE, app, database_broker_url
from config.checks import unsafe_settings
from config.stack.ports import host_and_port, reserve_port
from config.stack.roles import grant_rows
from tenants.errors import MunshiError
from tenants.jobs.queues import Queue

logger = logging.getLogger(__name__)

WEB_THREADS = 4
# Each look at the PostgreSQL broker is a query. Kombu's own interval of a second is a wait that people notice.
BROKER_POLL_SECONDS = 0.2


def migrate(runtime_role: str, *, verbosity: int = 1) -> None:
    """Bring the schema up to date. The connection is the owner's."""
    call_command("migrate", interactive=False, verbosity=verbosity)
    # Kombu makes its tables on first use, which the runtime role may not. They are made even where Redis is
    # the broker, so that REDIS_URL can be unset later.
    with Connection(database_broker_url()) as broker:  # type: ignore[no-untyped-call]
        for queue in QUEUES:
            broker.default_channel.queue_declare(queue)
        broker.default_channel.session.close()
    grant_rows(runtime_role)


def serve(host: str, port: int) -> None:
    _require_fit_to_serve()
    processes = variables.number("WEB_CONCURRENCY", least=1)
    os.environ.pop("WEB_CONCURRENCY", None)  # gunicorn reads it too, as it is imported, and fails on an empty one.
    from gunicorn.app.base import BaseApplication

    reserve_port(host, port)
    options = {
        "bind": host_and_port(host, port),
        "workers": processes,
        "threads": WEB_THREADS,
        "preload_app": True,
        "logconfig_dict": settings.LOGGING,
        "control_socket_disable": True,  # Every gunicorn of one user would share the same socket file.
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            from config.wsgi import application
            from decisions.language.replies.rules import compile_rules

            get_resolver().check()  # Imports every view now, once, and not in each process at its first request.
            compile_rules()
            gc.freeze()  # Or a request now and then would wait while the collector looks through all of that.
            logger.info("Serving at %s.", options["bind"])
            return application

    Server().run()


def worker(queue: str | None) -> None:
    """On that queue, or on both."""
    _require_fit_to_serve()
    if not settings.REDIS_URL:
        from kombu.transport.sqlalchemy import Transport

        Transport.polling_interval = BROKER_POLL_SECONDS  # As a transport option it would crash the worker.
    concurrency = f"--concurrency={variables.number('WORKER_CONCURRENCY', least=1)}"
    queues = ",".join((SCHEDULE_QUEUE, Queue(queue).in_broker) if queue else QUEUES)
    alone = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    _start_celery("worker", concurrency, f"--queues={queues}", *alone)


def beat() -> None:
    _require_fit_to_serve()
    _start_celery("beat")


def _start_celery(command: str, *options: str) -> None:
    logger.info("Starting the %s.", command)
    app.start(["--quiet", "--skip-checks", command, *options])  # Django's checks would import every view.


def _require_fit_to_serve() -> None:
    if problems := list(unsafe_settings()):
        raise MunshiError("\n".join(problems))
    logs.capture_everything()
    connections.close_all()  # Forked processes must not share this connection.
