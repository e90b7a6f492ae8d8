from django.db import models

from tenants.context import current_tenant_id, in_tenant_context
from tenants.models.firms import Tenant


def entered_tenant_id() -> int | None:
    """None outside a firm, as in a migration. The database refuses such a row."""
    return current_tenant_id() if in_tenant_context() else None


class TenantModel(models.Model):
    """A row that belongs to one firm. Each subclass puts `isolated(...)` among its constraints."""

    tenant = models.ForeignKey(
        Tenant,
        models.CASCADE,
        default=entered_tenant_id,
        editable=False,
        related_name="+",
        db_index=False,  # The (tenant, id) key serves.
    )

    class Meta:
        abstract = True
