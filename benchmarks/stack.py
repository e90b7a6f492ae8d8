"""A throw-away PostgreSQL, and Hindsight if it is wanted, with Django set up on them."""

import logging
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from config.cli.environment import setup_django
from config.collector import collect_less_often
from config.stack.hindsight import Hindsight
from config.stack.home import Home
from config.stack.postgres import Postgres
from config.stack.supervisor import Supervisor, python_module


@contextmanager
def new_installation(*, memory: bool = False, **settings: str) -> Iterator[None]:
    for name in ("GROQ_API_KEY", "GROQ_BASE_URL", "HINDSIGHT_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", **settings)  # As the command line does.
    collect_less_often()
    with (
        tempfile.TemporaryDirectory() as folder,
        Home(Path(folder)).claim(),
        Supervisor(Home(Path(folder)), print) as supervisor,
    ):
        postgres = Postgres(supervisor.home)
        postgres.start(supervisor)
        if memory:
            server = Hindsight(postgres.hindsight_url, supervisor.home.secret("hindsight key"))
            supervisor.start(server.service(dict(os.environ)), ready=server.is_ready)
            os.environ.update(HINDSIGHT_URL=server.url, HINDSIGHT_API_KEY=server.api_key)
            os.environ["HINDSIGHT_DATABASE_URL"] = postgres.hindsight_url  # For a benchmark to weigh.
        os.environ.update(
            DATABASE_URL=postgres.runtime_url, DATABASE_OWNER_URL=postgres.owner_url, SECRET_KEY=secrets.token_hex()
        )
        subprocess.run(python_module("config.cli", "migrate"), check=True, capture_output=True)
        setup_django()
        logging.disable(logging.INFO)
        yield
