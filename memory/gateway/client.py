"""This module makes one call to Hindsight, and names the ways in which it can fail."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from enum import StrEnum, auto
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.request import ProxyHandler, build_opener

from django.conf import settings
from django.utils import timezone

from tenants.context import in_tenant_context
from tenants.language_model.provider import setback_of
from tenants.language_model.server import reflection_seconds
from tenants.models import Setback, Tenant

Result = TypeVar("Result")

TIMEOUT_SECONDS = 60  # A batch takes about two; the client's own default is five minutes.
HEALTH_SECONDS = 10  # A busy server can take several, and a stopped one refuses at once.
_QUOTED_STATUS = re.compile(r"(?:Error code:|HTTP) ([45]\d\d)\b")
_UNUSABLE = re.compile("no usable call|returned no (text|answer)|without producing an answer")  # As Hindsight puts it.
_RETRY_AT = re.compile(r"retry at (\d{4}-[\d:.T-]+\+00:00)")


class Bank(StrEnum):
    RELATIONSHIPS = auto()
    PLAYBOOK = auto()


class MemoryDownError(Exception):
    """Hindsight cannot be reached, or cannot serve just now. Trying again later may work."""


class MissingError(Exception):
    """There is no such bank, or document."""


class FaultError(MemoryDownError):
    """Hindsight failed on this request. That may be the request's fault, or its own."""


class RejectedError(Exception):
    """The request itself is at fault, so waiting would not help."""


class RefusedError(Exception):
    """Hindsight is up, but has no language model, or its model failed or took too long."""

    def __init__(self, setback: Setback, retry_after: str = "") -> None:
        super().__init__(setback.label)
        self.setback, self.retry_after = setback, retry_after


def is_configured() -> bool:
    return bool(settings.HINDSIGHT_URL)


def is_up(seconds: float = HEALTH_SECONDS) -> bool:
    """Ask Hindsight's health page whether it is up, without loading its client library."""
    try:
        with build_opener(ProxyHandler({})).open(f"{settings.HINDSIGHT_URL}/health", timeout=seconds):
            return True
    except (OSError, HTTPException):
        return False


def bank_id(tenant: Tenant, bank: Bank) -> str:
    return f"munshi-{tenant.uid.hex}-{bank}"


def call_with_model(request: Callable[[Any], Awaitable[Result]]) -> Result:
    """Make a call that needs Hindsight's language model. Raise RefusedError if the model is what failed."""
    try:
        return call(request, reflection_seconds(settings.GROQ_TIMEOUT) + TIMEOUT_SECONDS)
    except (MemoryDownError, RejectedError) as error:
        if isinstance(error, MemoryDownError) and not is_up():
            raise
        raise _refusal(error.__cause__) from error


def _refusal(cause: BaseException | None) -> RefusedError:
    """Work out why the model failed. Hindsight answers 500 to whatever the provider refused, and quotes the refusal."""
    status, said = getattr(cause, "status", None), str(getattr(cause, "body", ""))
    if isinstance(cause, TimeoutError) or status == 504:
        return RefusedError(Setback.TIMED_OUT)
    if until := _RETRY_AT.search(said):
        return RefusedError(
            Setback.RATE_LIMITED, str((datetime.fromisoformat(until[1]) - timezone.now()).total_seconds())
        )
    if quoted := _QUOTED_STATUS.search(said):
        # The provider's plain 400 faults one of Munshi's own requests, but Hindsight has tried several.
        setback = setback_of(int(quoted[1]), said)
        return RefusedError(Setback.UNAVAILABLE if setback == Setback.MALFORMED else setback)
    if _UNUSABLE.search(said):
        return RefusedError(Setback.MALFORMED)
    return RefusedError(Setback.NO_MODEL if status == 400 else Setback.UNAVAILABLE)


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
        async with aiohttp.ClientSession(trust_env=True) as session:
            # The client's own session would read every trusted certificate afresh, which takes longer than most calls.
            client._api_client.rest_client._pool_manager = session
            return await asyncio.wait_for(request(client), seconds)

    try:
        return asyncio.run(ask())
    except ApiException as error:
        if error.status == 404:
            raise MissingError from error
        kind = RejectedError if error.status in (400, 413, 422) else FaultError if error.status == 500 else None
        raise (kind or MemoryDownError)(f"Hindsight answered {error.status}.") from error
    except (aiohttp.ClientError, TimeoutError, ValidationError) as error:
        raise MemoryDownError(f"Hindsight did not answer ({type(error).__name__}).") from error
