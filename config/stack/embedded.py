"""`munshi up` and `munshi demo`: every part of Munshi on one machine, under one supervisor."""

import os
import signal
import time
from contextlib import suppress

from config import variables
from config.stack import preparation
from config.stack.hindsight import Hindsight
from config.stack.home import Home
from config.stack.ports import LOOPBACK, answers, host_and_port, reserve_port
from config.stack.postgres import Postgres
from config.stack.supervisor import Service, StopRequestedError, Supervisor, python_module
from tenants.errors import MunshiError

DEMO_EMAIL = "owner@example.com"
DEMO_PASSWORD_BYTES = 8  # Sixteen characters: still short enough to type.
# Left over from other work, these would point a child at someone else's database, broker or memory.
FOREIGN_PREFIXES = ("CELERY_", "DATABASE_", "HINDSIGHT_", "PG")
LOOPBACK_OF_WILDCARD = {"0.0.0.0": LOOPBACK, "::": "::1"}
MEMORY_POLL_SECONDS = 0.5


def report(message: str) -> None:
    with suppress(OSError):  # A closed terminal or pipe must not get in the way of a clean stop.
        print(message, flush=True)  # noqa: T201


def run_stack(*, host: str, port: int, samples: bool) -> None:
    home = Home.from_environment()
    supervisor = Supervisor(home, report)

    def request_stop(*_: object) -> None:
        supervisor.stop_requested = True

    signal.signal(signal.SIGINT, request_stop)
    signal.signal(signal.SIGTERM, request_stop)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Ignored under nohup.
        signal.signal(signal.SIGHUP, request_stop)

    with home.claim(), supervisor:
        reserve_port(host, port)  # Only now: a killed stack's own web server may have had it.
        try:
            _start(supervisor, host=host, port=port, samples=samples)
            supervisor.wait_until(lambda: False)
        except StopRequestedError:
            report("Stopping...")
    report(f"Stopped. The data is kept in {home.path}.")


def _start(supervisor: Supervisor, *, host: str, port: int, samples: bool) -> None:
    home = supervisor.home
    local_host = LOOPBACK_OF_WILDCARD.get(host, host)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_PREFIXES)}

    report(f"Starting PostgreSQL in {home.path}...")
    postgres = Postgres(home)
    postgres.start(supervisor)

    report("Starting memory in the background. The first time, it downloads a small model...")
    has_new_model = preparation.has_new_embedding_model(home)
    if has_new_model:
        report("The embedding model has changed, so each firm's memory is being filled again from its ledger.")
        postgres.empty_memory()
    hindsight = Hindsight(postgres.hindsight_url, home.secret("hindsight key"))
    supervisor.start(hindsight.service(inherited))

    settings = {
        "BASE_URL": os.environ.get("BASE_URL") or f"http://{host_and_port(local_host, port)}",
        "SECRET_KEY": variables.text("SECRET_KEY") or home.secret("secret key"),
        "DATABASE_URL": postgres.runtime_url,
        "MUNSHI_HOME": str(home.path),
        "HINDSIGHT_URL": hindsight.url,
        "HINDSIGHT_API_KEY": hindsight.api_key,
    }
    environment = {**inherited, **settings, "DJANGO_SETTINGS_MODULE": "config.settings"}
    as_owner = {"DATABASE_OWNER_URL": postgres.owner_url}

    if not preparation.is_migrated(postgres.owner_url):
        report("Preparing the database...")
        supervisor.run_once(Service("migrate", python_module("config.cli", "migrate"), environment | as_owner))
        preparation.note_migrated(postgres.owner_url)
    if has_new_model:
        supervisor.run_once(Service("refill", python_module("config.stack.refilling"), environment))
    preparation.note_embedding_model(home)
    home.publish({name: environment.get(name, "") for name in variables.DEFAULTS} | as_owner)

    sign_in = {}
    if samples:
        sign_in = {"DEMO_EMAIL": DEMO_EMAIL, "DEMO_PASSWORD": home.secret("demo password", DEMO_PASSWORD_BYTES)}
        if not preparation.has_samples(postgres.owner_url):
            loader = Service("samples", python_module("config.stack.demo"), environment | sign_in)
            supervisor.run_once(loader, show_output=True)

    report("Starting the web server and the worker...")
    web = Service("web", python_module("config.cli", "serve", f"--host={host}", f"--port={port}"), environment)
    supervisor.start(web, ready=lambda: answers(local_host, port, "/healthz"))
    # After the pages, which would otherwise share two cores with them while starting.
    supervisor.start(Service("worker", python_module("config.cli", "worker"), environment))
    supervisor.start(Service("schedule", python_module("config.cli", "beat"), environment))
    report(_welcome(settings["BASE_URL"], sign_in, on_every_address=host in LOOPBACK_OF_WILDCARD))

    def memory_is_ready() -> bool:
        time.sleep(MEMORY_POLL_SECONDS)
        return hindsight.is_ready()

    supervisor.wait_until(memory_is_ready)
    report("Memory is ready.")
    if samples:
        try:
            supervisor.run_once(Service("past advice", python_module("config.stack.demo", "past"), environment))
        except MunshiError as error:  # The demo is whole without it, and the next start goes on from there.
            report(f"The sample firm's scoreboard may be incomplete, because {error}")


def _welcome(address: str, sign_in: dict[str, str], *, on_every_address: bool) -> str:
    lines = ["", f"Munshi is running at {address}", ""]
    if sign_in:
        lines += [f"  Email:    {sign_in['DEMO_EMAIL']}", f"  Password: {sign_in['DEMO_PASSWORD']}", ""]
    else:
        lines += ["  To add a firm, run `tenant create SLUG --owner EMAIL` in another terminal.", ""]
    if on_every_address and not os.environ.get("BASE_URL"):
        lines.append("Other machines are refused until BASE_URL is set to the address they will use.")
    if os.environ.get("DATABASE_URL"):
        lines.append("DATABASE_URL is set. This stack ignores it, but other commands use it: unset it for them.")
    return "\n".join([*lines, "Pages work while memory starts. Ctrl-C stops everything."])
