"""Writing many rows at once, several times faster than `bulk_create` and `bulk_update`.

PostgreSQL refuses COPY into a table with row-level security, so rows are copied to a temporary table and written
from there. Policies, keys and triggers all still apply.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import JSONField, Model
from django.db.models.base import ModelState

Record = TypeVar("Record", bound=Model)

FEW = 50  # Up to this many, making the temporary table costs more than it saves.

quoted = connection.ops.quote_name


def copier(pattern: Record) -> Callable[..., Record]:
    """Makes unsaved records like this one, given the values that differ, with relations by their `_id`.

    Calling the model works out every default again for each record, which is half the time of a large import.
    """
    model, shared = type(pattern), vars(pattern)

    def make(**values: Any) -> Record:
        record = object.__new__(model)
        record.__dict__ = shared | values
        record._state = ModelState()
        return record

    return make


def insert_all(records: Iterable[Model]) -> None:
    """Save new records of one model, and give each its id. A field with a `db_default` always takes it."""
    records = list(records)
    if not records:
        return
    model = type(records[0])
    if len(records) <= FEW:
        model._base_manager.bulk_create(records)
        return
    fields = [each for each in _fields(model) if not each.primary_key and not each.has_db_default()]
    _complete(records, fields)
    columns = ", ".join(quoted(each.column) for each in fields)
    with _staged(records, fields) as cursor:
        cursor.execute(
            f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) SELECT {columns} FROM staged ORDER BY place "
            "RETURNING id"
        )
        for record, (pk,) in zip(records, cursor.fetchall(), strict=True):
            record.pk, record._state.adding, record._state.db = pk, False, connection.alias


def update_all(records: Iterable[Model], names: Sequence[str]) -> None:
    """Write those fields of saved records of one model."""
    records = list(records)
    if not records:
        return
    model = type(records[0])
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    changes = ", ".join(f"{quoted(each.column)} = staged.{quoted(each.column)}" for each in fields)
    with _staged(records, [model._meta.pk, *fields]) as cursor:
        cursor.execute("ANALYZE staged")
        cursor.execute(
            f"UPDATE {quoted(model._meta.db_table)} AS own SET {changes} FROM staged WHERE own.id = staged.id"
        )


def forget_plans() -> None:
    """Call it before a large write.

    A plan that this connection made for a key or a trigger while the tables were small would scan them for every row.
    """
    with connection.cursor() as cursor:
        cursor.execute("DISCARD PLANS")


def _fields(model: type[Model]) -> list[Any]:
    return list(model._meta.concrete_fields)


def _complete(records: list[Model], fields: list[Any]) -> None:
    """What `save` would fill in: time stamps, and the ids of related records saved since they were assigned."""
    for field in fields:
        if getattr(field, "auto_now_add", False) or getattr(field, "auto_now", False):
            for record in records:
                field.pre_save(record, True)
        elif field.is_relation:
            for record in (each for each in records if "fields_cache" in vars(each._state)):
                if vars(record)[field.attname] is None and (related := field.get_cached_value(record, None)):
                    vars(record)[field.attname] = related.pk


@contextmanager
def _staged(records: list[Model], fields: list[Any]) -> Iterator[Any]:
    """A cursor that sees those fields of the records in the table `staged`, each with its `place` in the list."""
    columns = ", ".join(f"{quoted(each.column)} {each.cast_db_type(connection)}" for each in fields)
    values_of = attrgetter(*(each.attname for each in fields))
    encoded = [(index, each) for index, each in enumerate(fields) if isinstance(each, JSONField)]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE staged ({columns}, place integer)")
        with connection.wrap_database_errors, cursor.copy("COPY staged FROM STDIN") as copy:
            for place, record in enumerate(records):
                values = [*values_of(record), place]
                for index, field in encoded:
                    values[index] = field.get_db_prep_save(values[index], connection)
                copy.write_row(values)
        yield cursor
        cursor.execute("DROP TABLE staged")
