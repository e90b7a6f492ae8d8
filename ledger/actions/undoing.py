"""Takes an import out of the ledger again."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet

from ledger.actions.parties import PARTY_NAMES
from ledger.bulk import update_all
from ledger.changes import LedgerChange, PurchaseChange
from ledger.intake.actions import withdraw
from ledger.intake.terms import follow_terms
from ledger.models import (
    Contact,
    CustomerEvent,
    Delivery,
    ImportBatch,
    ImportTrace,
    Party,
    PurchaseOrder,
    Report,
    Review,
)
from ledger.models.base import SYNCED
from ledger.relations import rows_that_keep_a_party
from ledger.sources.files.tracing import TRACED
from tenants.actions import update_settings
from tenants.changes import announce, record_change
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError
from tenants.models import AuditEntry

_INSTEAD = "Load a corrected file instead."


def can_be_undone(batch: ImportBatch) -> bool:
    """Say whether an import can still be undone.

    Any recent file of the books can be. A file of other records builds on the last, so only the latest can.
    """
    traces = ImportTrace.objects.order_by("pk").values_list("batch", flat=True)
    return traces.filter(batch=batch).exists() and (
        batch.reports.exists() or traces.filter(batch__reports=None).last() == batch.pk
    )


@transaction.atomic
def undo_batch(*, batch: ImportBatch) -> None:
    """Undo an import. What people have entered since then stays, and applies again if the file is loaded again."""
    lock(PARTY_NAMES)
    if not can_be_undone(batch):
        raise MunshiError("An import can be undone for 30 days, and not after an erasure or a later file of its kind.")
    trace, report = ImportTrace.objects.get(batch=batch), batch.reports.first()
    tables = {model: trace.tables.get(model._meta.label, {"added": [], "changed": {}}) for model in TRACED}
    added = {model: model._base_manager.filter(pk__in=table["added"]) for model, table in tables.items()}
    added[Contact] = added[Contact].filter(batch=batch)  # One that a person or a sync has taken over is theirs.
    _require_untouched(added)
    for party in _pass_on_renamings(report, added[Party]) if report else ():
        tables[Party]["changed"].pop(str(party), None)
    for model, table in tables.items():
        if model is not Party:
            added[model].delete()
        _restore(model, table["changed"])
    follow_terms([int(party) for party, changes in tables[Party]["changed"].items() if "credit_days" in changes])
    if report:
        withdraw(report)
        Review.objects.filter(kind=Review.Kind.SAME_CUSTOMER, party__in=added[Party], party__invoices=None).delete()
        if current_tenant().books_date == report.complete_to:
            update_settings(books_date=Report.objects.filter(withdrawn=False).aggregate(day=Max("complete_to"))["day"])
    unanswered = list(Review.objects.filter(kind=Review.Kind.ERASED))  # They keep no party from being dropped.
    Review.objects.filter(kind=Review.Kind.ERASED).delete()
    _drop_unused(Party.everyone.filter(batch__in=[batch, *ImportBatch.objects.filter(state=ImportBatch.State.UNDONE)]))
    dropped = list(Party.everyone.filter(dropped=True).values_list("pk", flat=True))
    Review.objects.filter(kind=Review.Kind.SAME_CUSTOMER, others__overlap=dropped).delete()
    Review.objects.bulk_create(review for review in unanswered if review.party_id not in dropped)
    trace.delete()
    batch.state, batch.balances, batch.preview = ImportBatch.State.UNDONE, None, {}
    batch.save(update_fields=["state", "balances", "preview"])
    record_change(LedgerChange.IMPORT_UNDONE, batch)
    announce(PurchaseChange.ORDERS_IMPORTED)


def _pass_on_renamings(report: Report, added: QuerySet[Party]) -> set[int | None]:
    """Credit the renamings that this file made to a later file that uses them. Return the renamed parties' ids."""
    later = Report.objects.filter(Report.FROM_BOOKS, pk__gt=report.pk, day__gte=report.day).exclude(batch=None)
    renamed = set()
    for alias, party in added.exclude(merged_into=None).values_list("pk", "merged_into"):
        if heir := later.filter(extracts__party=party).order_by("pk").last():
            Party.everyone.filter(pk=alias).update(batch=heir.batch_id)
            renamed.add(party)
    return renamed


def _restore(model: Any, changed: dict[str, dict[str, list[Any]]]) -> None:
    """Put back what the import changed. A party that has been renamed again keeps its name."""
    rows = []
    for row in model._base_manager.filter(pk__in=list(changed)):
        old, new = (
            {name: model._meta.get_field(name).to_python(pair[side]) for name, pair in changed[str(row.pk)].items()}
            for side in (0, 1)
        )
        if all(getattr(row, name) == value for name, value in new.items()):
            vars(row).update(old)
            rows.append(row)
        elif model not in (Party, Contact):
            raise MunshiError(f"{row} has been changed again since. {_INSTEAD}")
    update_all(rows, sorted({name for changes in changed.values() for name in changes}))


def _require_untouched(added: dict[Any, QuerySet[Any]]) -> None:
    for model in (PurchaseOrder, Delivery, CustomerEvent):
        if synced := added[model].filter(SYNCED).first():
            raise MunshiError(f"{synced} has since been synced from your accounting system. {_INSTEAD}")
    later = Delivery.objects.filter(reversed_on=None).exclude(pk__in=added[Delivery])
    if delivery := later.filter(order__in=added[PurchaseOrder]).first():
        raise MunshiError(
            f"What became of {delivery.order} has been recorded since, and would be lost. Withdraw it first."
        )


def _drop_unused(parties: QuerySet[Party]) -> None:
    """Hide those of the parties that nothing refers to.

    They are not deleted, so that memory can still find what it has to forget.
    """
    for key, rows in rows_that_keep_a_party():
        parties = parties.exclude(Exists(key.model._base_manager.filter(rows, **{key.name: OuterRef("pk")})))
    edited = AuditEntry.objects.filter(change=LedgerChange.PARTY_CHANGED).values("record_id")
    parties.filter(dropped=False).exclude(pk__in=edited).update(dropped=True, external_id="")
