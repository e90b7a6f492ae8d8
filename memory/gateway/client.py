"""One call to Hindsight, and how it can fail."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import StrEnum, auto
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.request import ProxyHandler, build_opener

from django.conf import settings

from tenants.context import in_tenant_context
from tenants.models import Tenant

Result = TypeVar("Result")

TIMEOUT_SECONDS = 60  # A batch takes about two; the client's own default is five minutes.
MODEL_SECONDS = 120  # Several calls to a language model, one after another.
HEALTH_SECONDS = 10  # A busy server can take several, and a stopped one refuses at once.


class Bank(StrEnum):
    RELATIONSHIPS = auto()
    PLAYBOOK = auto()


class MemoryDownError(Exception):
    """Hindsight cannot be reached, or cannot serve just now. Trying again later may work."""


class MissingError(Exception):
    """There is no such bank, or document."""


class RefusedError(Exception):
    """Hindsight is up, but has no language model, or its model failed or took too long."""


def is_configured() -> bool:
    return bool(settings.HINDSIGHT_URL)


def is_up(seconds: float = HEALTH_SECONDS) -> bool:
    """This does not load the client."""
    try:
        with build_opener(ProxyHandler({})).open(f"{settings.HINDSIGHT_URL}/health", timeout=seconds):
            return True
    except (OSError, HTTPException):
        return False


def bank_id(tenant: Tenant, bank: Bank) -> str:
    return f"munshi-{tenant.uid.hex}-{bank}"


def call_with_model(request: Callable[[Any], Awaitable[Result]]) -> Result:
    """For a request that Hindsight needs its language model for."""
    from hindsight_client_api.exceptions import ApiException

    try:
        return call(request, MODEL_SECONDS)
    except ApiException as error:
        raise RefusedError(f"Hindsight answered {error.status}.") from error
    except MemoryDownError as error:
        if is_up():
            raise RefusedError(str(error)) from error
        raise


def call(request: Callable[[Any], Awaitable[Result]], seconds: float = TIMEOUT_SECONDS) -> Result:
    # Imported here: the client takes about a second to load, and only workers need it.
    import aiohttp
    from hindsight_client import Hindsight
    from hindsight_client_api.exceptions import ApiException
    from pydantic import ValidationError

    if in_tenant_context():
        raise RuntimeError("Hindsight must not be called inside a transaction.")
    if not is_configured():
        raise MemoryDownError("HINDSIGHT_URL is not set.")

    async def ask() -> Result:
        # A client for each call: one that is shared between threads, or made before a fork, fails every time.
        client = Hindsight(settings.HINDSIGHT_URL, settings.HINDSIGHT_API_KEY or None, seconds, max_attempts=1)
        try:
            return await asyncio.wait_for(request(client), seconds)
        finally:
            await client.aclose()  # type: ignore[no-untyped-call]

    try:
        return asyncio.run(ask())
    except ApiException as error:
        if error.status == 404:
            raise MissingError from error
        if error.status in (400, 413, 422):  # The request itself is at fault, so waiting would not help.
            raise
        raise MemoryDownError(f"Hindsight answered {error.status}.") from error
    except (aiohttp.ClientError, TimeoutError, ValidationError) as error:
        raise MemoryDownError(f"Hindsight did not answer ({type(error).__name__}).") from error
