import os
import runpy
import secrets
import subprocess

import certifi
import pytest
from psycopg.conninfo import conninfo_to_dict

from config.checks import unsafe_settings
from config.cli import environment
from config.settings import accounts, addresses, base
from config.stack.supervisor import python_module
from config.variables import DEFAULTS
from tenants.errors import MunshiError
from tests.support.environment import clean_environment


def test_djangos_deployment_check_is_clean():
    environment = clean_environment(SECRET_KEY=secrets.token_hex(), BASE_URL="https://munshi.example.com")
    command = python_module("django", "check", "--deploy", "--fail-level=WARNING", "--settings=config.settings")

    result = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("name", "safe", "unsafe"),
    [
        ("SECRET_KEY", secrets.token_hex, ["secret", "ab" * 40]),
        ("SECRET_KEY_FALLBACKS", lambda: [secrets.token_hex()], [["secret"]]),
        ("METRICS_TOKEN", secrets.token_hex, ["token"]),
        ("BASE_URL", lambda: "http://192.168.1.20:8000", ["http://munshi.example.com"]),
        ("REDIS_URL", lambda: "rediss://redis.example.com", ["redis://redis.example.com"]),
        ("HINDSIGHT_URL", lambda: "http://hindsight:8888", ["https://memory.example.com"]),
        ("GROQ_BASE_URL", lambda: "https://model.example.com", ["http://model.example.com"]),
        ("EMAIL_HOST", lambda: "localhost", ["mail.example.com"]),
    ],
)
def test_an_unsafe_setting_is_named(settings, name, safe, unsafe):
    settings.SECRET_KEY, settings.EMAIL_HOST_PASSWORD = secrets.token_hex(), "password"
    settings.EMAIL_HOST = "localhost"
    setattr(settings, name, safe())
    assert list(unsafe_settings()) == []

    for value in unsafe:
        setattr(settings, name, value)
        [problem] = unsafe_settings()
        assert problem.startswith(name.split("_")[0])


CHECKED = {"sslmode": "verify-full", "sslrootcert": certifi.where()}


@pytest.mark.parametrize(
    ("rest", "variables", "options"),
    [
        ("db.example.com/munshi", {}, CHECKED),
        ("db:5432,db.example.com:5432/munshi?connect_timeout=3", {}, CHECKED),
        ("/munshi?host=db.example.com", {}, CHECKED),
        ("/munshi", {"PGHOST": "db.example.com"}, CHECKED),
        ("db.example.com/munshi?sslmode=verify-full", {}, CHECKED),
        ("db.example.com/munshi", {"PGSSLROOTCERT": "/ca.pem"}, {"sslmode": "verify-full"}),
        ("db.example.com/munshi?sslmode=require", {}, {"sslmode": "require"}),
        ("db.example.com/munshi", {"PGSSLMODE": "disable"}, {}),
        *((f"{host}/munshi", {}, {}) for host in ("db", "10.0.0.7", "[::1]:5432", "%2Frun%2Fpg.d")),
    ],
)
def test_a_database_on_a_public_host_must_prove_who_it_is(monkeypatch, tmp_path, rest, variables, options):
    url = f"postgresql://app:secret@{rest}"
    monkeypatch.setattr(os, "environ", {"DATABASE_URL": url, "HOME": str(tmp_path), **variables})
    for told in (conninfo_to_dict(environment._address("DATABASE_URL")), addresses.database().get("OPTIONS", {})):
        assert {name: value for name, value in told.items() if name.startswith("ssl")} == options


def settings_from(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return runpy.run_path(base.__file__) | runpy.run_path(accounts.__file__)


def test_an_empty_variable_is_an_unset_one(monkeypatch):
    for name in DEFAULTS:
        monkeypatch.delenv(name, raising=False)
    unset, empty = settings_from(monkeypatch), settings_from(monkeypatch, **dict.fromkeys(DEFAULTS, ""))
    assert all(empty[name] == value for name, value in unset.items() if name.isupper())


@pytest.mark.parametrize(
    ("variable", "value", "setting", "read"),
    [
        ("METRICS_TOKEN", "$tarts-with-a-dollar\n", "METRICS_TOKEN", "$tarts-with-a-dollar"),
        ("SIGNUP_OPEN", "False", "SIGNUP_OPEN", False),
        ("PROXY_COUNT", "2", "ALLAUTH_TRUSTED_PROXY_COUNT", 2),
        ("BASE_URL", "HTTPS://Munshi.example.com/", "CSRF_TRUSTED_ORIGINS", ["https://munshi.example.com"]),
        ("BASE_URL", "http://[fd00::1]:8000", "ALLOWED_HOSTS", ["[fd00::1]", "localhost", "127.0.0.1", "[::1]"]),
        ("EMAIL_URL", "smtp+tls://me%40example.com:a%2Fb+c@mail:587", "EMAIL_HOST_PASSWORD", "a/b+c"),
    ],
)
def test_a_variable_is_read_as_it_was_meant(monkeypatch, variable, value, setting, read):
    assert settings_from(monkeypatch, **{variable: value})[setting] == read


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        ("SIGNUP_OPEN", ["open"]),
        ("PROXY_COUNT", ["-1", "one"]),
        ("GROQ_DAILY_TOKENS", ["200,000"]),
        ("BASE_URL", ["munshi.example.com", "http://[", "https://example.com/munshi", "https://example.com:port"]),
        ("DATABASE_URL", ["postgresql://munshi:hunter2/x@db/munshi"]),
        ("EMAIL_URL", ["mail.example.com", "smtp://", "smtp://me:hunter2#x@mail"]),
        ("EMAIL_URL", ["dummymail://", "memorymail://", "consolemail://", "filemail://mail/folder", "smtps://mail"]),
        ("REDIS_URL", ["localhost:6379", "redis://:hunter2/x@redis"]),
        ("HINDSIGHT_URL", ["hindsight:8888"]),
    ],
)
def test_a_malformed_variable_is_named_without_its_password(monkeypatch, variable, values):
    for value in values:
        with pytest.raises(MunshiError, match=f"^{variable} must") as refusal:
            settings_from(monkeypatch, **{variable: value})
        assert "hunter2" not in str(refusal.value)
