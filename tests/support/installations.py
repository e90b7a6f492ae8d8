"""A second database on the tests' PostgreSQL, to restore into."""

import psycopg
import pytest
from django.conf import settings

from config.stack.postgres import OWNER, RUNTIME, SUPERUSER
from config.stack.provisioning import provision
from tests.support.commands import munshi


def on(postgres, database="munshi", **more):
    """A command's settings."""
    urls = {"DATABASE_URL": postgres.url(RUNTIME, database), "DATABASE_OWNER_URL": postgres.url(OWNER, database)}
    return {**urls, "SECRET_KEY": settings.SECRET_KEY, **more}


def succeeds(*arguments, **environment):
    result = munshi(*arguments, **environment)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def empty_installation(postgres):
    with psycopg.connect(postgres.url(SUPERUSER, "postgres"), autocommit=True) as server:
        provision(server, owner_url=postgres.url(OWNER, "restored"), runtime_url=postgres.url(RUNTIME, "restored"))
        yield on(postgres, "restored", SECRET_KEY="another installation's key")
        server.execute("DROP DATABASE restored WITH (FORCE)")
