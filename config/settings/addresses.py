"""Settings that are given as addresses. A refusal never quotes one, since it may hold a password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from config.database_tls import with_tls
from config.variables import text
from decisions.inbox.account import PORTS, Account
from tenants.errors import MunshiError

_SHAPES = {
    "BASE_URL": "https://munshi.example.com, with no path",
    "DATABASE_URL": "postgresql://USER:PASSWORD@HOST:PORT/DATABASE",
    "EMAIL_URL": "smtp+tls://USER:PASSWORD@HOST:PORT, or start with smtp+ssl:// or smtp://",
    "GROQ_BASE_URL": "https://api.groq.com or http://HOST:PORT/v1",
    "HINDSIGHT_URL": "http://HOST:PORT",
    "INBOX_URL": "imaps://USER:PASSWORD@HOST, or start with imap+tls:// or imap://. Unless USER is the mailbox's "
    "address, add ?address=replies@example.com. That has no plus sign, and at most 28 characters before the @",
    "REDIS_URL": "redis://HOST:PORT/0",
    "QUICKBOOKS_URL": "https://HOST",
    "ZOHO_URL": "https://HOST",
}


def address(name: str, *schemes: str) -> str:
    """Empty if it is not set."""
    if not text(name):
        return ""
    with _explained(name):
        parts = urlsplit(text(name).rstrip("/"))
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError
    return parts.geturl()


def base_url() -> str:
    parts = urlsplit(address("BASE_URL", "http", "https").lower())
    with _explained("BASE_URL"):
        if parts.path or parts.query or parts.fragment or parts.username:
            raise ValueError
    return parts.geturl()


def database() -> dict[str, Any]:
    with _explained("DATABASE_URL"):
        return dict(Env.db_url_config(with_tls(text("DATABASE_URL") or "postgresql:///munshi")))


def mail() -> dict[str, Any]:
    """Django's EMAIL_ settings. Its other backends send nothing and report success."""
    url = address("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")
    with _explained("EMAIL_URL"):
        return dict(Env.email_url_config(url or "dummymail://"))


def inbox() -> Account | None:
    url = address("INBOX_URL", *PORTS)
    with _explained("INBOX_URL"):
        return Account.from_url(url) if url else None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, ImproperlyConfigured):
        escaping = " In a password, write / as %2F, ? as %3F and # as %23." if "PASSWORD" in _SHAPES[name] else ""
        raise MunshiError(f"{name} must look like {_SHAPES[name]}.{escaping}") from None
