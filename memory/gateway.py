"""The only code that talks to Hindsight. A bank's id comes from the firm, and never from a caller."""

import asyncio
import tomllib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum, auto
from http.client import HTTPException
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.request import ProxyHandler, build_opener

from django.conf import settings

from tenants.context import in_tenant_context
from tenants.models import Tenant

if TYPE_CHECKING:
    from hindsight_client import Hindsight

Result = TypeVar("Result")

TIMEOUT_SECONDS = 60  # A batch takes about two; the client's own default is five minutes.
REFLECT_SECONDS = 120  # Several calls to a language model, one after another.
RECALL_TOKENS = 8000  # Room for about a hundred episodes, since they come back in no useful order.
# Episodes are already the sentence worth keeping, so retaining them needs no language model.
_KEEP_AS_WRITTEN: dict[str, Any] = {"retain_extraction_mode": "chunks", "enable_observations": False}
_BANKS = tomllib.loads((files("memory") / "data/banks.toml").read_text("utf-8"))


class Bank(StrEnum):
    RELATIONSHIPS = auto()
    PLAYBOOK = auto()


class MemoryDownError(Exception):
    """Hindsight cannot be reached, or cannot serve just now. Trying again later may work."""


class MissingError(Exception):
    """There is no such bank, or document."""


class RefusedError(Exception):
    """Hindsight is up, but has no language model, or its model failed or took too long."""


@dataclass(frozen=True)
class Reflected:
    output: dict[str, Any] | None  # Not validated: Hindsight does not enforce the schema.
    documents: frozenset[str]  # Those that the model cited or, if it cited none, all that it was shown.
    tokens: int


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    day: date
    tags: Sequence[str]


def is_configured() -> bool:
    return bool(settings.HINDSIGHT_URL)


def is_up() -> bool:
    """For health checks. It waits a second at most, and does not load the client."""
    try:
        with build_opener(ProxyHandler({})).open(f"{settings.HINDSIGHT_URL}/health", timeout=1):
            return True
    except (OSError, HTTPException):
        return False


def bank_id(tenant: Tenant, bank: Bank) -> str:
    return f"munshi-{tenant.uid.hex}-{bank}"


def banks_exist(tenant: Tenant) -> bool:
    try:
        for bank in Bank:
            _call(lambda client, bank=bank: client.documents.list_documents(bank_id(tenant, bank), limit=1))  # type: ignore[misc]
    except MissingError:
        return False
    return True


def create_banks(tenant: Tenant) -> None:
    async def create(client: "Hindsight") -> None:
        for bank in Bank:
            await client.acreate_bank(bank_id(tenant, bank), **_BANKS[bank], **_KEEP_AS_WRITTEN)

    _call(create)


def delete_banks(tenant: Tenant) -> None:
    for bank in Bank:
        with suppress(MissingError):
            _call(lambda client, bank=bank: client.adelete_bank(bank_id(tenant, bank)))  # type: ignore[misc]


def retain(tenant: Tenant, bank: Bank, documents: Sequence[Document]) -> None:
    """Each replaces any earlier document with its id."""
    items = [
        {
            "document_id": document.id,
            "content": document.text,
            "timestamp": datetime.combine(document.day, time(12), UTC),
            "tags": list(document.tags),
        }
        for document in documents
    ]
    _call(lambda client: client.aretain_batch(bank_id(tenant, bank), items))


def forget(tenant: Tenant, bank: Bank, document_id: str) -> None:
    with suppress(MissingError):
        _call(lambda client: client.documents.delete_document(bank_id(tenant, bank), document_id))


def recall(tenant: Tenant, bank: Bank, query: str, *, tags: Sequence[str]) -> dict[str, float]:
    """The similarity of each document found, best first. Only documents with all the tags can be found."""
    if not tags:
        raise ValueError("With no tags, Hindsight would search every party's memories.")
    response = _call(
        lambda client: client.arecall(
            bank_id(tenant, bank),
            query,
            tags=list(tags),
            tags_match="all_strict",
            min_scores={"semantic": 0.0},
            max_tokens=RECALL_TOKENS,
        )
    )
    found: dict[str, float] = {}
    for result in response.results:
        if result.document_id:
            similarity = (result.scores and result.scores.semantic) or 0.0
            found[result.document_id] = max(similarity, found.get(result.document_id, 0.0))
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def reflect(tenant: Tenant, bank: Bank, query: str, *, schema: dict[str, Any], tags: Sequence[str]) -> Reflected:
    """The model sees only documents with all the tags."""
    from hindsight_client_api.exceptions import ApiException

    if not tags:
        raise ValueError("With no tags, Hindsight would reflect on every party's memories.")
    options = {"response_schema": schema, "tags": list(tags), "tags_match": "all_strict", "include_facts": True}
    # A mental model can keep the text of a document that was deleted.
    options["exclude_mental_models"] = True
    try:
        response = _call(lambda client: client.areflect(bank_id(tenant, bank), query, **options), REFLECT_SECONDS)
    except ApiException as error:
        raise RefusedError(f"Hindsight answered {error.status}.") from error
    except MemoryDownError as error:
        if is_up():
            raise RefusedError(str(error)) from error
        raise
    facts = (response.based_on and response.based_on.memories) or []
    usage = response.usage
    tokens = (usage.total_tokens or 0) + (usage.thoughts_tokens or 0) if usage else 0
    return Reflected(response.structured_output, frozenset(fact.document_id for fact in facts), tokens)


def _call(request: Callable[[Any], Awaitable[Result]], seconds: float = TIMEOUT_SECONDS) -> Result:
    # Imported here: the client takes about a second to load, and only workers need it.
    import aiohttp
    from hindsight_client import Hindsight
    from hindsight_client_api.exceptions import ApiException
    from pydantic import ValidationError

    if in_tenant_context():
        raise RuntimeError("Hindsight must not be called inside a transaction.")
    if not is_configured():
        raise MemoryDownError("HINDSIGHT_URL is not set.")

    async def call() -> Result:
        # A client for each call: one that is shared between threads, or made before a fork, fails every time.
        client = Hindsight(settings.HINDSIGHT_URL, settings.HINDSIGHT_API_KEY or None, seconds, max_attempts=1)
        try:
            return await asyncio.wait_for(request(client), seconds)
        finally:
            await client.aclose()  # type: ignore[no-untyped-call]

    try:
        return asyncio.run(call())
    except ApiException as error:
        if error.status == 404:
            raise MissingError from error
        if error.status in (400, 413, 422):  # The request itself is at fault, so waiting would not help.
            raise
        raise MemoryDownError(f"Hindsight answered {error.status}.") from error
    except (aiohttp.ClientError, TimeoutError, ValidationError) as error:
        raise MemoryDownError(f"Hindsight did not answer ({type(error).__name__}).") from error
