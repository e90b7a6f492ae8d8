"""Taking an import out of the ledger again. Only the latest can be, since each file builds on those before it."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from ledger.bulk import forget_plans, insert_all, update_all
from ledger.changes import LedgerChange, PurchaseChange
from ledger.loading.parties import lock_accounts
from ledger.loading.tracing import TRACED
from ledger.models import (
    Allocation,
    Contact,
    Credit,
    CustomerEvent,
    Delivery,
    Dispute,
    ImportBatch,
    ImportTrace,
    Invoice,
    Party,
    PurchaseOrder,
)
from ledger.models.base import EVER, SYNCED
from ledger.posting import cancel
from ledger.queries.balances import left_after_allocations
from ledger.relations import keys_that_keep_a_party
from tenants.actions import update_settings
from tenants.changes import announce, record_change
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.models import AuditEntry

_INSTEAD = "Load a corrected file instead."


def can_be_undone(batch: ImportBatch) -> bool:
    return ImportTrace.objects.order_by("pk").values_list("batch", flat=True).last() == batch.pk


@transaction.atomic
def undo_batch(*, batch: ImportBatch) -> None:
    """What people have entered since then stays. Money that they set against its invoices becomes unapplied."""
    lock_accounts()
    if not can_be_undone(batch):
        raise MunshiError("Only the latest import can be undone, within 30 days and before any merging or erasing.")
    forget_plans()
    trace = ImportTrace.objects.get(batch=batch)
    tables = {model: trace.tables[model._meta.label] for model in TRACED}
    added = {model: model._base_manager.filter(pk__in=table["added"]) for model, table in tables.items()}
    restored = {model: _as_before(model, table["changed"]) for model, table in tables.items()}
    added[Contact] = added[Contact].filter(batch=batch)  # One that a person or a sync has taken over is theirs.
    _require_untouched(added)

    _detach(added)
    for model in TRACED:
        if model is not Party:
            added[model].delete()
    for model, table in tables.items():
        update_all(restored[model], sorted({name for changes in table["changed"].values() for name in changes}))
        insert_all(model(**_parsed(model, values)) for values in table["removed"])
    _require_balanced(restored)
    _drop_unused(added[Party].filter(batch=batch))

    if current_tenant().books_date == batch.books_date:
        update_settings(books_date=trace.earlier_books_date)
    trace.delete()
    batch.state, batch.balances, batch.preview = ImportBatch.State.UNDONE, None, {}
    batch.save(update_fields=["state", "balances", "preview"])
    record_change(LedgerChange.IMPORT_UNDONE, batch)
    announce(PurchaseChange.ORDERS_IMPORTED)


def _parsed(model: Any, values: dict[str, Any]) -> dict[str, Any]:
    return {name: model._meta.get_field(name).to_python(value) for name, value in values.items()}


def _as_before(model: Any, changed: dict[str, dict[str, list[Any]]]) -> list[Any]:
    """The rows that the import changed, with their old values, unsaved."""
    rows = list(model._base_manager.filter(pk__in=list(changed)))
    for row in rows:
        changes = changed[str(row.pk)]
        old, new = (_parsed(model, {name: pair[side] for name, pair in changes.items()}) for side in (0, 1))
        if any(getattr(row, name) != value for name, value in new.items()):
            raise MunshiError(f"{row} has been changed again since. {_INSTEAD}")
        vars(row).update(old)
    return rows


def _require_untouched(added: dict[Any, QuerySet[Any]]) -> None:
    for model in (Invoice, Credit, PurchaseOrder, Delivery, CustomerEvent):
        if synced := added[model].filter(SYNCED).first():
            raise MunshiError(f"{synced} has since been synced from your accounting system. {_INSTEAD}")
    typed = AuditEntry.objects.filter(change=LedgerChange.INVOICE_RECORDED, record_type=Invoice._meta.label_lower)
    if invoice := added[Invoice].filter(pk__in=typed.values("record_id")).first():
        raise MunshiError(f"{invoice} has since been typed in, and would be lost. {_INSTEAD}")
    if dispute := Dispute.objects.filter(invoice__in=added[Invoice], reversed_on=None).first():
        raise MunshiError(f"{dispute} has been noted since, and would be lost. Resolve it first.")
    later = Delivery.objects.filter(reversed_on=None).exclude(pk__in=added[Delivery])
    if delivery := later.filter(order__in=added[PurchaseOrder]).first():
        raise MunshiError(
            f"What became of {delivery.order} has been recorded since, and would be lost. Withdraw it first."
        )


def _detach(added: dict[Any, QuerySet[Any]]) -> None:
    """Cut every link from a row that stays to one that goes."""
    going = Allocation.objects.filter(Q(invoice__in=added[Invoice]) | Q(credit__in=added[Credit]))
    for allocation in going.exclude(credit__in=added[Credit]).prefetch_related("credit"):
        if not (allocation.credit.stands_alone or allocation.credit.reversed_on):
            cancel(allocation.credit, reason="Its invoice's import was undone")
    Invoice.objects.filter(pk__in=going.values("invoice")).exclude(pk__in=added[Invoice]).update(updated_at=Now())
    Credit.objects.filter(replaced_by__in=added[Credit]).update(replaced_by=None)
    going.delete()


def _require_balanced(restored: dict[Any, list[Any]]) -> None:
    """Work done since can have used the room that the old allocations need."""
    for model, side in ((Invoice, "invoice"), (Credit, "credit")):
        ids = {getattr(row, f"{side}_id") for row in restored[Allocation]}
        ids |= {row.pk for row in restored[model]}
        rows: Any = model._base_manager.filter(pk__in=ids).alias(left=left_after_allocations(side, EVER))
        if row := rows.filter(Q(left__lt=0) | Q(left__lt=F("amount"), reversed_on__isnull=False)).first():
            raise MunshiError(f"{row}, of {row.party}, has been paid, allocated or reversed since. {_INSTEAD}")


def _drop_unused(parties: QuerySet[Party]) -> None:
    """They are hidden and not deleted, so that memory can still find what it has to forget."""
    for key in keys_that_keep_a_party():
        parties = parties.exclude(Exists(key.model._base_manager.filter(**{key.name: OuterRef("pk")})))
    edited = AuditEntry.objects.filter(change=LedgerChange.PARTY_CHANGED).values("record_id")
    parties.exclude(pk__in=edited).update(dropped=True, external_id="")
