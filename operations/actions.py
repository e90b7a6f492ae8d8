from io import BytesIO

from django.db.models import QuerySet
from django.utils import timezone

from operations.changes import ExportChange
from operations.exporting import firm_snapshot, write_export
from operations.models import EXPORT_KEPT, Export
from tenants.changes import record_change
from tenants.context import lock, tenant_context
from tenants.models import Tenant


def unexpired_exports() -> QuerySet[Export]:
    return Export.objects.filter(asked_at__gt=timezone.now() - EXPORT_KEPT).defer("content")


def request_export() -> None:
    """It replaces the last one. Asking again while one is being built joins that."""
    lock("export")
    export = unexpired_exports().filter(size=0).first()
    if export is None:
        Export.objects.defer("content").delete()
        export = Export.objects.create()
    record_change(ExportChange.EXPORT_REQUESTED, export)


def build_export(*, tenant: Tenant) -> None:
    """Call it outside any transaction."""
    file = BytesIO()
    with firm_snapshot(tenant):
        if (export := unexpired_exports().filter(size=0).first()) is None:
            return
        write_export(file)
    with tenant_context(tenant):
        Export.objects.filter(pk=export.pk).update(content=file.getvalue(), size=file.tell())


def download_export(*, export: Export) -> bytes:
    record_change(ExportChange.EXPORT_DOWNLOADED, export)
    return bytes(export.content)


def forget_expired_exports() -> None:
    Export.objects.exclude(pk__in=unexpired_exports().values("pk")).defer("content").delete()
