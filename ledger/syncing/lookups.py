"""Finding a batch's rows at a cost that does not grow with the ledger."""

from collections.abc import Collection
from typing import Any, TypeVar

from django.db.models import Model

from ledger.models.base import Sourced

Row = TypeVar("Row", bound=Model)
Copy = TypeVar("Copy", bound=Sourced)

# During a first sync the statistics lag far behind the tables, and for a long IN list the planner would read all of
# the firm's rows. OFFSET 0 makes it go to the index once for each value.
_EACH = """
    SELECT found.* FROM unnest(%s::{type}[]) AS wanted,
    LATERAL (SELECT {columns} FROM {table} WHERE {column} = wanted {more} OFFSET 0) AS found
"""


def by_external_id(
    model: type[Copy], source: str, external_ids: Collection[str], columns: str = "*"
) -> dict[str, Copy]:
    more = "AND source = %s AND external_id <> ''"
    query = _EACH.format(type="varchar", table=model._meta.db_table, column="external_id", more=more, columns=columns)
    return {row.external_id: row for row in _run(model, query, external_ids, source)}


def by_key(model: type[Row], column: str, ids: Collection[int]) -> list[Row]:
    """`column` is `id` or a foreign key's."""
    query = _EACH.format(type="bigint", table=model._meta.db_table, column=column, more="", columns="*")
    return _run(model, query, ids)


def _run(model: type[Row], query: str, values: Collection[Any], *more: str) -> list[Row]:
    return list(model._base_manager.raw(query, [list(values), *more])) if values else []
