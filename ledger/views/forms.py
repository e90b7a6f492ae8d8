"""The one page that every small form is shown on."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from ledger.models import Party
from tenants.access import FirmRequest
from tenants.forms import refusals_shown_on


def form_page(request: FirmRequest, form: Any, *, title: str, done: str, party: Party | None) -> HttpResponse:
    """Saves a valid form, and returns to the party's page. With no party, saving makes one."""
    if form.is_valid():
        with refusals_shown_on(form):
            saved = form.save()
            messages.success(request, done)
            return back_to(request, (party or saved).pk)
    return render(request, "ledger/form.html", {"form": form, "title": title, "party": party})


def back_to(request: FirmRequest, party_id: int) -> HttpResponse:
    return redirect("customer", request.tenant.slug, party_id)
