from ledger.actions.imports import forget_abandoned_uploads, load_batch, read_batch, refuse_batch
from ledger.models import ImportBatch
from tenants.changes import FirmChange
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("ledger.load_file")
def load_file(tenant: Tenant, batch_id: int) -> None:
    with tenant_context(tenant):
        loading = ImportBatch.objects.filter(pk=batch_id, state=ImportBatch.State.LOADING)
        # Locked, so that a second run waits, and then finds nothing to do.
        if (batch := loading.select_for_update(no_key=True).first()) is None:
            return
        with tenant_context(tenant, actor=batch.uploaded_by):
            try:
                load_batch(batch=batch, books=read_batch(batch))
            except MunshiError as error:
                refuse_batch(batch=batch, error=error)


@job("ledger.tidy", on=[FirmChange.DAY_STARTED])
def tidy(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        forget_abandoned_uploads()
