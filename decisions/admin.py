from django.contrib import admin

from decisions.models import Case, Choice, Decision, Outcome
from tenants.admin import FirmRecordAdmin, FirmRecordInline


class DecisionInline(FirmRecordInline):
    model = Decision
    fields = ["as_of", "method"]
    show_change_link = True


class ChoiceInline(FirmRecordInline):
    model = Choice


class OutcomeInline(FirmRecordInline):
    model = Outcome


@admin.register(Case)
class CaseAdmin(FirmRecordAdmin):
    list_display = ["party", "desk", "opened_on", "closed_on", "replay_of"]
    list_select_related = ["party"]
    search_fields = ["party__name"]
    inlines = [DecisionInline, OutcomeInline]


@admin.register(Decision)
class DecisionAdmin(FirmRecordAdmin):
    list_display = ["id", "case", "as_of", "method"]
    list_select_related = ["case__party"]
    search_fields = ["case__party__name"]
    inlines = [ChoiceInline]
