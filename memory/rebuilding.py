from memory import gateway
from memory.actions import refresh_firm
from memory.banks import ensure_banks, send_batch
from memory.handlers import retain
from memory.models import Episode
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tenants.models import Tenant


def rebuild(tenant: Tenant) -> int:
    """Delete the firm's banks and fill them again from the ledger. Returns how many episodes they hold."""
    try:
        gateway.delete_banks(tenant)
        refresh_firm(tenant)
        ensure_banks(tenant)
        while send_batch(tenant):
            pass
    except gateway.MemoryDownError as error:
        raise MunshiError(f"{error} Nothing is lost: run this again when it is up.") from error
    finally:
        with tenant_context(tenant):
            retain.queue()  # So that a worker finishes a rebuild that was interrupted.
    with tenant_context(tenant):
        return Episode.objects.count()
