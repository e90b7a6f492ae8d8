"""Every table that refers to a party, found from the models, so that a new one cannot be forgotten."""

from collections.abc import Iterator
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ForeignObjectRel, QuerySet

from ledger.models import Party


def keys_to_party(package: str) -> list[Any]:
    """The foreign keys of the models in that package, such as "decisions"."""
    return [key for key in _keys() if key.model.__module__.partition(".")[0] == package]


def keys_that_keep_a_party() -> list[Any]:
    """The ledger's, and those of other models that hold people's work and say so with `keeps_party`."""
    return keys_to_party("ledger") + [key for key in _keys() if getattr(key.model, "keeps_party", False)]


def _keys() -> list[Any]:
    return [each.field for each in Party._meta.get_fields(include_hidden=True) if isinstance(each, ForeignObjectRel)]


def move_rows(package: str, parties: QuerySet[Party], to: Party) -> list[Any]:
    """Give those parties' rows to another. Returns the ones that a constraint refused, which stay as they were."""
    return [row for key in keys_to_party(package) for row in _move(key, parties, to)]


def _move(key: Any, parties: QuerySet[Party], to: Party) -> Iterator[Any]:
    rows = key.model._base_manager.filter(**{f"{key.name}__in": parties})
    if not _update(rows, {key.name: to}):
        yield from (row for row in list(rows) if not _update(rows.filter(pk=row.pk), {key.name: to}))


def _update(rows: QuerySet[Any], values: dict[str, Party]) -> bool:
    try:
        with transaction.atomic():
            rows.update(**values)
    except IntegrityError:
        return False
    return True
