"""Munshi as an operator runs it: two web servers, two workers and a schedule, on the system's PostgreSQL and Redis."""

import secrets
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import kombu
import psycopg
import redis

from config.celery import SCHEDULE_QUEUE, app
from config.stack import pg0
from config.stack.orphans import parse_processes
from config.stack.ports import LOOPBACK, answers, reserve_port
from config.stack.supervisor import Service, Supervisor, python_module
from tests.support.commands import munshi, wait_for
from tests.support.environment import clean_environment
from tests.support.processes import family, kill_family

WORKERS = ("worker-1", "worker-2")
PARTS = (*WORKERS, "beat", "web-1", "web-2")


def find_program(name: str) -> str:
    """Debian keeps PostgreSQL's servers off PATH. The same places as tests/support/install-programs looks in."""
    found = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None) or shutil.which(name)
    assert found, f"{name} was not found. Use `./run test`, which installs it."
    return str(found)


def pid_of(supervisor: Supervisor, name: str) -> int:
    return next(each.pid for each in parse_processes(supervisor.home.processes_file.read_text()) if each.name == name)


def tend_until(supervisor: Supervisor, condition, what: str) -> None:
    """A supervisor restarts what has died only while it waits, so a test decides how long an outage lasts."""

    def holds_after_a_tick():
        supervisor.wait_until(iter([False, True]).__next__)
        return condition()

    wait_for(holds_after_a_tick, what)


class Installation:
    def __init__(self, supervisor: Supervisor, data: Path, **settings: str):
        self.supervisor, self.data = supervisor, data
        self.database_port, self.redis_port, *self.web_ports = (reserve_port() for _ in range(4))
        self.addresses = [f"http://{LOOPBACK}:{port}" for port in self.web_ports]
        self.password = secrets.token_hex()
        self.owner_url = self._database_url("books_owner", "books")
        self.settings = {
            "BASE_URL": self.addresses[0],
            "DATABASE_URL": self._database_url("books_app", "books"),
            "REDIS_URL": f"redis://{LOOPBACK}:{self.redis_port}/0",
            "SECRET_KEY": secrets.token_hex(),
            "METRICS_TOKEN": secrets.token_hex(),
            "WEB_CONCURRENCY": "1",
            "WORKER_CONCURRENCY": "1",
            **settings,
        }

    def start(self):
        """The steps of docs/servers.md."""
        self._start_postgres()
        redis_server = [find_program("redis-server"), "--bind", LOOPBACK, "--port", str(self.redis_port), "--save", ""]
        self.supervisor.start(Service("redis", redis_server, clean_environment(), stops_last=True), self.redis_is_up)
        admin_url = self._database_url("postgres", "postgres")
        self.run("database", "create", DATABASE_OWNER_URL=self.owner_url, DATABASE_ADMIN_URL=admin_url)
        self.run("migrate", DATABASE_OWNER_URL=self.owner_url)
        commands = [["worker"], ["worker"], ["beat"], *(["serve", f"--port={port}"] for port in self.web_ports)]
        for name, command in zip(PARTS, commands, strict=True):
            service = Service(name, python_module("config.cli", *command), clean_environment(**self.settings))
            self.supervisor.start(service, self.pages_are_up if name == PARTS[-1] else lambda: True)

    def run(self, *arguments, **settings) -> str:
        result = munshi(*arguments, **self.settings, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def query(self, statement: str, parameters=None) -> list[tuple]:
        """Rows as the owner sees them, across firms."""
        with psycopg.connect(self.owner_url) as owner:
            return owner.execute(statement, parameters).fetchall()

    def prompt_to_read_mail(self):
        """Do what `beat` does twice a minute."""
        with suppress(kombu.exceptions.OperationalError), kombu.Connection(self.settings["REDIS_URL"]) as broker:
            if self.redis_is_up():
                app.send_task("decisions.inbox.tasks.poll", queue=SCHEDULE_QUEUE, connection=broker, retry=False)

    def settle_interrupted_sends(self):
        """Let the five minutes pass that such an e-mail is given before it is marked as unknown."""

        def are_settled():
            self.query(
                "UPDATE sending_message SET changed_at = now() - interval '1 hour' WHERE state = 'sending' RETURNING id"
            )
            waiting = "state = 'queued' AND handler = 'sending.deliver'"
            self.query(f"UPDATE tenants_job SET run_after = now() WHERE {waiting} RETURNING id")
            return not self.query("SELECT 1 FROM sending_message WHERE state IN ('queued', 'sending')")

        wait_for(are_settled, "the e-mails")

    def processes(self, name: str):
        return family(pid_of(self.supervisor, name))

    def kill(self, name: str):
        kill_family(pid_of(self.supervisor, name))

    def log(self, name: str) -> str:
        return self.supervisor.home.log_file(name).read_text()

    def redis(self) -> redis.Redis:
        return redis.Redis(LOOPBACK, self.redis_port, retry=None)

    def redis_is_up(self) -> bool:
        with suppress(redis.ConnectionError), self.redis() as client:
            return client.ping()
        return False

    def postgres_is_up(self) -> bool:
        return psycopg.pq.PGconn.ping(self._database_url("postgres", "postgres").encode()) == psycopg.pq.Ping.OK

    def pages_are_up(self) -> bool:
        return all(answers(LOOPBACK, port, "/healthz") for port in self.web_ports)

    def _database_url(self, role: str, database: str) -> str:
        return f"postgresql://{role}:{self.password}@{LOOPBACK}:{self.database_port}/{database}"

    def _start_postgres(self):
        environment, password_file = clean_environment(LC_ALL="C"), self.data / "password"
        password_file.write_text(self.password)
        for path in (self.data, password_file):
            pg0.hand_to_database_account(path)
        cluster = ["-D", str(self.data / "cluster")]
        access = ["--username=postgres", "--auth=scram-sha-256", f"--pwfile={password_file}"]
        initdb = [find_program("initdb"), *cluster, *access, "--no-sync"]
        pg0.run_as_database_account(initdb, folder=self.data, environment=environment)
        place = [f"--port={self.database_port}", f"--listen_addresses={LOOPBACK}", "--unix_socket_directories="]
        service = Service(
            "postgres",
            [find_program("postgres"), *cluster, *place],
            environment,
            folder=self.data,
            account=pg0.database_account(),
            stop_signal=signal.SIGINT,
            stops_last=True,
        )
        self.supervisor.start(service, self.postgres_is_up)
