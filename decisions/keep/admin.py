from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from decisions.keep.actions import record_outcome
from decisions.keep.models import Signal
from ledger.actions.events import record_event
from ledger.models import CustomerEvent
from tenants.admin import AddsThroughAction, FirmRecordAdmin
from tenants.context import current_tenant
from tenants.errors import MunshiError


@admin.register(Signal)
class SignalAdmin(FirmRecordAdmin):
    list_display = ["__str__", "state", "case__opened_on", "case__closed_on"]
    list_select_related = ["case__party"]
    list_filter = ["state"]
    search_fields = ["case__party__name"]
    actions = ["came_back", "stayed_away"]

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.action(description="Record that they ordered again today", permissions=["settle"])
    def came_back(self, request: HttpRequest, signals: QuerySet[Signal]) -> None:
        self._settle(request, signals, came_back=True)

    @admin.action(description="Record that they are not coming back", permissions=["settle"])
    def stayed_away(self, request: HttpRequest, signals: QuerySet[Signal]) -> None:
        self._settle(request, signals, came_back=False)

    def _settle(self, request: HttpRequest, signals: QuerySet[Signal], *, came_back: bool) -> None:
        for signal in signals:
            try:
                with transaction.atomic():
                    record_outcome(signal=signal, came_back=came_back, day=current_tenant().today())
            except MunshiError as error:
                self.message_user(request, f"{signal}: {error}", messages.ERROR)
            else:
                self.message_user(request, f"{signal}: settled.")


@admin.register(CustomerEvent)
class CustomerEventAdmin(AddsThroughAction):
    list_display = ["party", "kind", "date", "about", "reversed_on"]
    list_select_related = ["party"]
    list_filter = ["kind"]
    search_fields = ["party__name"]
    fields = ["party", "kind", "date", "time", "about", "note"]
    raw_id_fields = ["party"]

    def save_model(self, request: HttpRequest, obj: CustomerEvent, form: Any, change: bool) -> None:
        values = dict(form.cleaned_data)
        obj.pk = record_event(day=values.pop("date"), at=values.pop("time"), **values).pk
