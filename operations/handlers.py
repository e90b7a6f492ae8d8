from decisions.collect import handlers as collect
from memory import handlers as memory
from memory.erasing import discard_banks
from operations.actions import build_export, forget_expired_exports
from operations.changes import ExportChange
from tenants.changes import FirmChange
from tenants.context import tenant_context
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("operations.export", on=[ExportChange.EXPORT_REQUESTED])
def export(tenant: Tenant, _: int) -> None:
    build_export(tenant=tenant)


@job("operations.tidy", on=[FirmChange.DAY_STARTED])
def tidy(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        forget_expired_exports()


@job("operations.resume")
def resume(tenant: Tenant, _: int) -> None:
    """After a restore the banks may know things that the ledger does not. Once they are gone, they are refilled."""
    with tenant_context(tenant):
        collect.update.queue()
    discard_banks(tenant)
    with tenant_context(tenant):
        memory.refresh.queue()
