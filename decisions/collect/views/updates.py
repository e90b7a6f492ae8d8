"""What a page gets back once a row has been worked."""

from typing import Any
from urllib.parse import urlsplit

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from decisions.collect.handlers import update
from decisions.collect.planning import revisit
from decisions.collect.presenting import days_list, present, progress, section_sizes, total_of
from decisions.collect.queries import SECTIONS, section_asked, section_rows, todays_row
from ledger.views.forms import back_to
from tenants.access import FirmRequest


def updated_row(request: FirmRequest, party_id: int) -> HttpResponse:
    is_current = revisit(party_id, wait=False, in_place_of=update if request.method == "POST" else None)
    if not request.htmx:
        return back_to(request, party_id)
    page = urlsplit(request.htmx.current_url_abs_path or "")
    if page.path != reverse("plan", args=[request.tenant.slug]) or (row := todays_row(party_id)) is None:
        return reload_page(request)  # A customer's page shows more that has changed than the row.
    section = section_asked(QueryDict(page.query))
    context: dict[str, Any] = {
        "entry": present(row.plan, [row])[0],
        "progress": section_sizes(row.plan) | progress(days_list(row.plan)),
        "sections": SECTIONS,
        "total": total_of(section_rows(row.plan, section)),
        "behind": not is_current,
    }
    response = render(request, "collect/row_updated.html", context)
    response["HX-Retarget"], response["HX-Reswap"] = f"#row-{party_id}", "outerHTML"
    return response


def reload_page(request: FirmRequest) -> HttpResponse:
    return HttpResponseClientRefresh() if request.htmx else redirect("plan", request.tenant.slug)
