from django.contrib import admin

from decisions.collect.models import Plan, PlanRow
from tenants.admin import FirmRecordAdmin


@admin.register(Plan)
class PlanAdmin(FirmRecordAdmin):
    list_display = ["as_of", "replay", "built_at"]
    exclude = ["baseline"]


@admin.register(PlanRow)
class PlanRowAdmin(FirmRecordAdmin):
    list_display = ["party", "plan", "position", "standing", "reason", "decision"]
    list_select_related = ["party", "plan", "decision"]
    list_filter = ["standing", "plan"]
    search_fields = ["party__name"]
    ordering = ["-plan__as_of", "position"]
