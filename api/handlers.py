from api.actions import forget_old_responses
from tenants.changes import FirmChange
from tenants.context import tenant_context
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("api.tidy", on=[FirmChange.DAY_STARTED])
def tidy(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        forget_old_responses()
