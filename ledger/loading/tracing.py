"""Noting what a load does to the ledger's tables, so that it can be undone.

It compares the rows before and after, so no loader has to describe its own changes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ledger.loading.load import BULK_SIZE
from ledger.models import (
    Allocation,
    Contact,
    Credit,
    CustomerEvent,
    Delivery,
    ImportBatch,
    ImportTrace,
    Instalment,
    Invoice,
    InvoiceVersion,
    Party,
    PurchaseOrder,
)
from tenants.context import current_tenant

# Each comes before those that it refers to.
TRACED: tuple[Any, ...] = (
    Allocation,
    Credit,
    Instalment,
    InvoiceVersion,
    Invoice,
    Delivery,
    PurchaseOrder,
    CustomerEvent,
    Contact,
    Party,
)
_UNTRACED = ("id", "tenant_id", "recorded_at", "updated_at")


@contextmanager
def traced(batch: ImportBatch) -> Iterator[None]:
    """Lock the accounts first. A load that changes nothing still leaves a trace, as it has a place among the others."""
    books_date = current_tenant().books_date
    before = {model: dict(_rows(model)) for model in TRACED}
    yield
    tables = {model._meta.label: _differences(model, before.pop(model), batch) for model in TRACED}
    ImportTrace.objects.create(batch=batch, earlier_books_date=books_date, tables=tables)


def _names(model: Any) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields if field.attname not in _UNTRACED]


def _rows(model: Any, **conditions: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    rows = model._base_manager.filter(**conditions).values_list("pk", *_names(model))
    return ((row[0], row[1:]) for row in rows.iterator(BULK_SIZE))


def _differences(model: Any, before: dict[int, tuple[Any, ...]], batch: ImportBatch) -> dict[str, Any]:
    names, last = _names(model), max(before, default=0)
    changed = {}
    for pk, now in _rows(model, pk__lte=last):
        if (was := before.pop(pk, now)) != now:
            changed[pk] = {name: [old, new] for name, old, new in zip(names, was, now, strict=True) if old != new}
    added = model._base_manager.filter(pk__gt=last)
    if "batch_id" in names and model is not Credit:  # Part of an older credit keeps that one's batch.
        added = added.filter(batch=batch)
    # A load deletes nothing else, so any other row that has gone was removed by a person meanwhile.
    removed = [dict(zip(names, row, strict=True)) for row in before.values()] if model is Instalment else []
    return {"added": list(added.values_list("pk", flat=True)), "changed": changed, "removed": removed}
