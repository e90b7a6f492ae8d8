"""The embedded PostgreSQL server, with its roles and databases."""

import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import psycopg
from psycopg import sql

from config.stack import pg0
from config.stack.home import Home
from config.stack.ports import LOOPBACK, reserve_port
from config.stack.provisioning import QUIET_LOG, create_database, create_role, provision
from config.stack.supervisor import Service, Supervisor
from tenants.errors import MunshiError

SUPERUSER, OWNER, RUNTIME, HINDSIGHT = "postgres", "munshi_owner", "munshi_app", "hindsight"
HINDSIGHT_EXTENSIONS = ("vector", "pg_trgm")
SERVER_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "fsync": "on",
    "timezone": "UTC",
    "jit": "off",  # Compiling costs more than these short queries take.
    "log_checkpoints": "off",
    **QUIET_LOG,
}
# Built into PostgreSQL, so sorting and case do not depend on which locales the machine has.
CLUSTER_OPTIONS = ("--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8")


@dataclass(frozen=True)
class Postgres:
    home: Home
    port: int = field(default_factory=reserve_port)

    @property
    def data(self) -> Path:
        return self.home.path / "postgres"

    @property
    def owner_url(self) -> str:
        return self.url(OWNER, "munshi")

    @property
    def runtime_url(self) -> str:
        return self.url(RUNTIME, "munshi")

    @property
    def hindsight_url(self) -> str:
        return self.url(HINDSIGHT, "hindsight")

    def url(self, role: str, database: str) -> str:
        return f"postgresql://{role}:{self._password(role)}@{LOOPBACK}:{self.port}/{database}"

    def start(self, supervisor: Supervisor) -> None:
        programs = pg0.installation()
        environment = {"PATH": os.defpath, "LD_LIBRARY_PATH": str(programs / "lib"), "LC_ALL": "C"}
        if not self.data.exists():
            self._create_cluster(programs, environment)
        elif not (self.home.path / "secrets.json").exists():
            raise MunshiError(f"secrets.json, which has the database's passwords, is missing from {self.home.path}.")
        settings = [f"--{name}={value}" for name, value in {**SERVER_SETTINGS, "port": self.port}.items()]
        service = Service(
            "database",
            [f"{programs}/bin/postgres", "-D", _seen_from_inside(self.data), *settings],
            environment,
            folder=self.data,
            account=pg0.database_account(),
            stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave.
            stops_last=True,
            before_start=self._remove_stale_lock,
        )
        supervisor.start(service, ready=self._accepts_connections)
        self._create_roles_and_databases()

    def empty_memory(self) -> None:
        """Start Hindsight's database afresh, while Hindsight is stopped. All that it holds is derived."""
        with psycopg.connect(self.url(SUPERUSER, "postgres"), autocommit=True) as server:
            server.execute("DROP DATABASE hindsight WITH (FORCE)")
        self._create_roles_and_databases()

    def _password(self, role: str) -> str:
        return self.home.secret(f"database password of {role}")

    def _create_cluster(self, programs: Path, environment: dict[str, str]) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half-made cluster in the way.
        draft = Path(tempfile.mkdtemp(dir=self.home.path, prefix="postgres-"))
        pg0.hand_to_database_account(draft)
        inside = _seen_from_inside(draft)
        initdb = [f"{programs}/bin/initdb", "-D", inside, f"--username={SUPERUSER}", "--auth=reject"]
        single_user = [f"{programs}/bin/postgres", "--single", "-D", inside, "--exit_on_error=on", "postgres"]
        # The password goes through a pipe: a command line is public, and the account may reach no file of ours.
        set_password = f"ALTER ROLE {SUPERUSER} PASSWORD '{self._password(SUPERUSER)}'\n"
        try:
            pg0.run_as_database_account([*initdb, *CLUSTER_OPTIONS], folder=draft, environment=environment)
            pg0.run_as_database_account(single_user, folder=draft, environment=environment, stdin=set_password)
            (draft / "pg_hba.conf").write_text(f"host all all {LOOPBACK}/32 scram-sha-256\n")
            draft.rename(self.data)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _remove_stale_lock(self) -> None:
        """After a crash PostgreSQL refuses to start if any process, even a zombie, has its old id."""
        lock = self.data / "postmaster.pid"
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            holder = psutil.Process(int(lock.read_text().partition("\n")[0]))
            if holder.name() == "postgres" and holder.status() != psutil.STATUS_ZOMBIE:
                return
        lock.unlink(missing_ok=True)

    def _accepts_connections(self) -> bool:
        return psycopg.pq.PGconn.ping(self.url(SUPERUSER, "postgres").encode()) == psycopg.pq.Ping.OK

    def _create_roles_and_databases(self) -> None:
        with psycopg.connect(self.url(SUPERUSER, "postgres"), autocommit=True) as server:
            provision(server, owner_url=self.owner_url, runtime_url=self.runtime_url)
            create_role(server, HINDSIGHT, self._password(HINDSIGHT))
            create_database(server, "hindsight", owner=HINDSIGHT)
        with psycopg.connect(self.url(SUPERUSER, "hindsight"), autocommit=True) as memory:
            for extension in HINDSIGHT_EXTENSIONS:
                memory.execute(sql.SQL("CREATE EXTENSION IF NOT EXISTS {}").format(sql.Identifier(extension)))


def _seen_from_inside(folder: Path) -> str:
    """The folder's name for a PostgreSQL program that is started in it.

    Under root the program runs as another user, who may not pass through the folders above (/root, a private
    temporary folder). Naming its own working directory needs no such passage, so no permission has to be widened.
    """
    return "/proc/self/cwd" if pg0.database_account() and sys.platform == "linux" else str(folder)
