"""Replaces sync ids that hold an erased party's name with digests, by which a later sync still finds the records."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet

from ledger.bulk import by_external_id
from ledger.erasure.mentions import SHORTEST, firm_models
from ledger.erasure.names import ErasedNames
from ledger.models import Delivery, Erasure, Extract, Link, Party
from ledger.models.base import SYNCED, Sourced
from ledger.names import name_words

_SEALED = "erased-"


def sealed(external_id: str) -> str:
    return _SEALED + Erasure.digest_of(external_id)[:32]


def is_sealed(external_id: str) -> bool:
    return external_id.startswith(_SEALED)


def sealed_if_named(external_id: str, names: ErasedNames) -> str:
    """Return the id of a record that arrives after an erasure, sealed if one of the names is in it."""
    return external_id if is_sealed(external_id) or names.replace(external_id) == external_id else sealed(external_id)


def by_sent_id(model: Any, source: str, external_ids: Collection[str], columns: str = "*") -> dict[str, Any]:
    """Return a source's rows by the ids that it sends, including those that have been sealed."""
    found = by_external_id(model, source, external_ids, columns)
    if (unknown := set(external_ids) - found.keys()) and Erasure.objects.exists():
        sent_as = {sealed(external_id): external_id for external_id in unknown}
        found |= {sent_as[key]: row for key, row in by_external_id(model, source, sent_as, columns).items()}
    return found


def seal_ids(parties: QuerySet[Party], words: list[str]) -> None:
    """Seal each id of those parties' own records that has one of their names in it, or the start of one."""
    spellings = [name_words(word) for word in words]
    clues = {clue for name in spellings for clue in ("".join(name), name[0]) if len(clue) >= SHORTEST}

    def seal(external_id: str) -> str:
        bare = "".join(name_words(external_id))
        return (
            sealed(external_id) if not is_sealed(external_id) and any(clue in bare for clue in clues) else external_id
        )

    theirs = parties.values("pk")
    for model in (model for model in firm_models() if issubclass(model, Sourced)):
        path = "pk" if model is Party else "order__party" if model is Delivery else "party"
        rows = model._base_manager.filter(SYNCED, **{f"{path}__in": theirs})
        for pk, external_id in rows.values_list("pk", "external_id"):
            if seal(external_id) != external_id:
                rows.filter(pk=pk).update(external_id=seal(external_id))

    def within(value: Any, *, is_id: bool = False) -> Any:
        if isinstance(value, dict):
            return {key: within(item, is_id=key == "external_id") for key, item in value.items()}
        if isinstance(value, list):
            return [within(item) for item in value]
        return seal(value) if is_id and value else value

    for link in Link.objects.filter(party__in=theirs):
        Link.objects.filter(pk=link.pk).update(record=within(link.record))
    for extract in Extract.objects.filter(party__in=theirs, report__batch=None):
        Extract.objects.filter(pk=extract.pk).update(records=within(extract.records))
