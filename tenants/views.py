from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from tenants.access import FirmRequest, firm_view
from tenants.actions import update_settings
from tenants.forms import SettingsForm, posted, refusals_shown_on
from tenants.models import AuditEntry, Role

PAGE_SIZE = 50


@never_cache
@login_required
def home(request: FirmRequest) -> HttpResponse:
    memberships = list(request.user.memberships.select_related("tenant").order_by("pk"))
    if len(memberships) == 1:
        return redirect("firm", memberships[0].tenant.slug)
    return render(request, "tenants/home.html", {"memberships": memberships})


@firm_view(Role.ADMIN)
def firm_settings(request: FirmRequest) -> HttpResponse:
    form = SettingsForm(posted(request), instance=copy(request.tenant))
    if form.is_valid():
        with refusals_shown_on(form):
            update_settings(**form.changes())
            messages.success(request, "Settings saved.")
            return redirect("settings", request.tenant.slug)
    members = request.tenant.memberships.select_related("user").order_by("pk")
    return render(request, "tenants/settings.html", {"form": form, "members": members})


@firm_view(Role.ADMIN)
def audit_trail(request: FirmRequest) -> HttpResponse:
    entries = AuditEntry.objects.select_related("actor").order_by("-pk")
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "tenants/audit.html", {"page": page})
