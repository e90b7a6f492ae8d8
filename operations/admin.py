from django.contrib import admin

from operations.erasing_pages import staff_action
from tenants.admin import TenantAdmin
from tenants.models import Tenant

admin.site.unregister(Tenant)


@admin.register(Tenant)
class ErasableTenantAdmin(TenantAdmin):
    actions = [*TenantAdmin.actions, staff_action]  # type: ignore[list-item]
