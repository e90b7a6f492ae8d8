from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from decisions.buy.models import Candidate, PurchaseRequest
from ledger.actions.purchases import record_delivery
from ledger.models import Delivery, PurchaseOrder
from tenants.admin import AddsThroughAction, FirmRecordAdmin, FirmRecordInline


class CandidateInline(FirmRecordInline):
    model = Candidate


@admin.register(PurchaseRequest)
class PurchaseRequestAdmin(FirmRecordAdmin):
    list_display = ["__str__", "need_by", "priority", "order", "dropped"]
    list_select_related = ["order"]
    inlines = [CandidateInline]


@admin.register(PurchaseOrder)
class PurchaseOrderAdmin(FirmRecordAdmin):
    list_display = ["number", "party", "item", "date", "promised_date"]
    list_select_related = ["party"]
    search_fields = ["number", "party__name", "item"]


@admin.register(Delivery)
class DeliveryAdmin(AddsThroughAction):
    list_display = ["order", "kind", "date", "quantity", "rejected", "reversed_on"]
    list_select_related = ["order"]
    fields = ["order", "kind", "date", "quantity", "rejected", "cause", "note"]
    raw_id_fields = ["order"]

    def save_model(self, request: HttpRequest, obj: Delivery, form: Any, change: bool) -> None:
        values = dict(form.cleaned_data)
        obj.pk = record_delivery(day=values.pop("date"), **values).pk
