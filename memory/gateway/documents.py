from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import accumulate, count
from typing import Any

from memory.gateway.client import Bank, MissingError, bank_id, call
from tenants.models import Tenant

RECALL_TOKENS = 8000  # Room for about a hundred episodes, since they come back in no useful order.
QUERY_TOKENS = 480  # Hindsight refuses a query of over 500.
PAGE = 1000


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    day: date | None  # Hindsight adds the month to what it compares, so what is timeless has none.
    tags: Sequence[str]
    entities: Sequence[str] = ()  # Hindsight links documents that share one.

    def as_item(self) -> dict[str, Any]:
        noon = datetime.combine(self.day, time(12), UTC) if self.day else "unset"
        item = {"document_id": self.id, "content": self.text, "timestamp": noon, "tags": list(self.tags)}
        return item | {"entities": [{"text": each} for each in self.entities], "resolve_entities": False}


def retain(tenant: Tenant, bank: Bank, documents: Sequence[Document]) -> None:
    """Each replaces any earlier document with its id."""
    call(lambda client: client.aretain_batch(bank_id(tenant, bank), [each.as_item() for each in documents]))


def document_ids(tenant: Tenant, bank: Bank) -> set[str]:
    async def read(client: Any) -> set[str]:
        found: set[str] = set()
        for offset in count(0, PAGE):
            page = await client.documents.list_documents(bank_id(tenant, bank), limit=PAGE, offset=offset)
            found |= {each.id for each in page.items}
            if len(page.items) < PAGE:
                break
        return found

    return call(read)


def forget(tenant: Tenant, bank: Bank, document_id: str) -> None:
    with suppress(MissingError):
        call(lambda client: client.documents.delete_document(bank_id(tenant, bank), document_id))


def recall(tenant: Tenant, bank: Bank, query: str, *, tags: Sequence[str]) -> dict[str, float]:
    """The similarity of each document found, best first. Only documents with all the tags can be found."""
    if not tags:
        raise ValueError("With no tags, Hindsight would search every party's memories.")
    response = call(
        lambda client: client.arecall(
            bank_id(tenant, bank),
            _shortened(query),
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


def _shortened(query: str) -> str:
    """By the most that it could cost: jumbled letters take a token for two, and other scripts up to one a byte."""
    costs = (0.55 if each.isascii() and (each.isalpha() or each == " ") else len(each.encode()) for each in query)
    return query[: sum(spent <= QUERY_TOKENS for spent in accumulate(costs))]
