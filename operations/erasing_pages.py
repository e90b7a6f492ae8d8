from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ledger.actions.erasing import erase_party
from ledger.models import Erasure, Party
from operations.erasing import erase_firm
from operations.forms import ConfirmationForm
from tenants.access import FirmRequest, firm_view
from tenants.context import tenant_context
from tenants.forms import posted, refusals_shown_on
from tenants.models import Role, Tenant


@firm_view(Role.ADMIN)
def party_page(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = ConfirmationForm(posted(request), name=party.name)
    if form.is_valid():
        with refusals_shown_on(form):
            erase_party(party=party)
            return redirect("erase-party", request.tenant.slug, party.pk)
    context = {"party": party, "form": form, "erasure": Erasure.objects.filter(party=party).first()}
    return render(request, "operations/erase_party.html", context)


@firm_view(Role.OWNER)
def firm_page(request: FirmRequest) -> HttpResponse:
    form = ConfirmationForm(posted(request), name=request.tenant.name)
    if not form.is_valid():
        return render(request, "operations/erase_firm.html", {"form": form})
    erase_firm()
    messages.success(request, "The firm is closed, and all its data is being erased.")
    return redirect("home")


@admin.action(description="Erase the selected firm")
def staff_action(page: admin.ModelAdmin[Tenant], request: Any, firms: QuerySet[Tenant]) -> HttpResponse | None:
    if len(firms) != 1 or not request.user.is_superuser:
        page.message_user(request, "Select one firm. Only a superuser can erase it.", messages.WARNING)
        return None
    form = ConfirmationForm(request.POST if "confirmation" in request.POST else None, name=firms[0].slug)
    if not form.is_valid():
        context = page.admin_site.each_context(request) | {"title": f"Erase {firms[0]}", "firm": firms[0], "form": form}
        return render(request, "admin/erase_firm.html", context)
    with tenant_context(firms[0], actor=request.user):
        erase_firm()
    page.message_user(request, "The firm is closed. It leaves this list once all its data has been erased.")
    return None
