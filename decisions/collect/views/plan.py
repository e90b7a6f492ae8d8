from datetime import date, timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from decisions.collect import handlers
from decisions.collect.models import Plan
from decisions.collect.planning import find_or_start_plan, top_up
from decisions.collect.presenting import added_up, held_for_stale_books, present, progress, section_sizes, total_of
from decisions.collect.queries import (
    SECTION_TITLES,
    last_change,
    rows_to_show,
    section_asked,
    section_rows,
    todays_plan,
)
from decisions.sending.views.panel import panel
from ledger.queries.balances import has_invoices
from ledger.queries.reviews import open_reviews
from memory.handlers import retain
from tenants.access import FirmRequest, firm_view
from tenants.actions import accept_stale_books
from tenants.forms import AsOfForm
from tenants.jobs.outbox import WHOLE_FIRM
from tenants.models import Role

ROWS_A_PAGE = 25
BANKS_CHECKED_EVERY = timedelta(minutes=1)
MORE_AT_ONCE = 5
MOST_REPLAYS_WAITING = 3  # Each is a whole plan's work, which goes ahead of other jobs.


@firm_view(Role.VIEWER)
def plan(request: FirmRequest) -> HttpResponse:
    form = AsOfForm(request.GET)
    as_of = form.day(request.tenant.today())
    if not has_invoices():
        return render(request, "collect/first_steps.html")
    if _too_many_replays(request, as_of):
        return render(request, "429.html", status=429)
    plan = find_or_start_plan(as_of)
    unbuilt = plan.built_at is None or (plan.replay and plan.last_change != last_change())
    busy = unbuilt or (not plan.replay and handlers.update.is_pending(WHOLE_FIRM))
    if request.htmx:  # The page is waiting for the worker.
        return HttpResponse(status=204) if busy else HttpResponseClientRefresh()
    context = {"form": form, "plan": plan, "busy": busy}
    if unbuilt:
        handlers.build.queue(plan.pk)
        return render(request, "collect/building.html", context)

    retain.queue_unless_recent(BANKS_CHECKED_EVERY)  # It notices a lost bank, whose precedents must then go.
    section = section_asked(request.GET)
    counts = section_sizes(plan)
    size = ROWS_A_PAGE if section != "today" else max(counts["today"], 1)
    pages = Paginator(section_rows(plan, section), size)
    pages.count = counts[section]
    page = pages.get_page(request.GET.get("page"))
    entries = present(plan, page)
    if section == "today":  # The whole list is on the page.
        counts, total = counts | progress(entries), added_up(entry.figures for entry in entries)
    else:
        total = total_of(section_rows(plan, section))
    context |= {"section": section, "page": page, "entries": entries, "progress": counts, "total": total}
    context |= {"to_review": 0 if plan.replay else open_reviews(as_of).count(), "sections": SECTION_TITLES}
    context["stale"] = request.tenant.books_are_stale(as_of)
    context["left_behind"] = 0 if context["stale"] else held_for_stale_books(plan)
    return render(request, "collect/plan.html", context)


@firm_view(Role.VIEWER)
def evidence(request: FirmRequest, row_id: int) -> HttpResponse:
    row = get_object_or_404(rows_to_show(), pk=row_id)
    return panel(request, row.party, "collect/evidence.html", {"row": row})


def _too_many_replays(request: FirmRequest, as_of: date) -> bool:
    waiting = Plan.objects.filter(replay=True, built_at=None).exclude(as_of=as_of)
    return as_of != request.tenant.today() and waiting.count() >= MOST_REPLAYS_WAITING and handlers.build.is_pending()


@firm_view(Role.MEMBER)
@require_POST
def bring_in_more(request: FirmRequest) -> HttpResponse:
    if plan := todays_plan():
        top_up(plan, extra=MORE_AT_ONCE)
    return redirect("plan", request.tenant.slug)


@firm_view(Role.MEMBER)
@require_POST
def chase_anyway(request: FirmRequest) -> HttpResponse:
    accept_stale_books()
    return redirect("plan", request.tenant.slug)
