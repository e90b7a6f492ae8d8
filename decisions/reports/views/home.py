from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from decisions.collect.presenting import progress
from decisions.collect.queries import todays_plan
from decisions.reports.actions import cash_is_behind, hurry_cash_forecast
from decisions.reports.cash import invoices_behind
from decisions.reports.models import CashForecast
from decisions.reports.position import promises_due
from decisions.reports.work import has_customers, undecided
from ledger.models import ImportBatch
from ledger.queries.balances import has_invoices
from ledger.queries.bank import waiting_lines
from ledger.queries.reviews import open_reviews
from ledger.queries.tasks import open_tasks
from tenants.access import FirmRequest, firm_view
from tenants.models import Role
from tenants.views import PAGE_SIZE

EARLIEST_PROMISES = 8
MOST_PROMISES = 2000
EARLIEST_TASKS = 6


@firm_view(Role.VIEWER)
def home(request: FirmRequest) -> HttpResponse:
    if not has_invoices():
        unfinished = ImportBatch.objects.filter(state__in=[ImportBatch.State.PREVIEW, ImportBatch.State.LOADING])
        return render(request, "reports/first_steps.html", {"batch": unfinished.defer("content").order_by("pk").last()})
    today = request.tenant.today()
    cash = CashForecast.objects.filter(as_of=today).first()
    if cash is None:
        hurry_cash_forecast()
    if request.htmx:  # The page is waiting for the worker.
        return HttpResponseClientRefresh() if cash else HttpResponse(status=204)
    shown = MOST_PROMISES if "promises" in request.GET else EARLIEST_PROMISES
    plan, promises = todays_plan(), promises_due(today, most=shown + 1)
    tasks = open_tasks(today)
    counts = plan and progress(plan)
    context = {
        "today": today,
        "stale": request.tenant.books_are_stale(today),
        "progress": counts and counts | {"left": counts["today"] - counts["finished"]},
        "has_customers": has_customers(request.user),
        "undecided": undecided(),
        "to_review": open_reviews(today).count(),
        "bank_lines": waiting_lines() if request.membership.can_edit else 0,
        "tasks": tasks[: None if "tasks" in request.GET else EARLIEST_TASKS],
        "more_tasks": 0 if "tasks" in request.GET else len(tasks[EARLIEST_TASKS:]),
        "cash": cash,
        "cash_is_behind": cash_is_behind(),
        "promises": promises[:shown],
        "more_promises": len(promises) > shown == EARLIEST_PROMISES,
    }
    return render(request, "reports/home.html", context)


@firm_view(Role.VIEWER)
def cash_week(request: FirmRequest) -> HttpResponse:
    cash = CashForecast.objects.filter(as_of=request.tenant.today()).first()
    by_currency = {each.currency: each for each in cash.receipts} if cash else {}
    receipts = by_currency.get(request.GET.get("currency", request.tenant.currency))
    if receipts is None:
        return redirect("firm", request.tenant.slug)
    weeks = Paginator(receipts.weeks, 1).get_page(request.GET.get("week"))
    invoices = invoices_behind(receipts.currency, weeks.number - 1)
    page = Paginator(invoices, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reports/week.html", {"receipts": receipts, "weeks": weeks, "week": weeks[0], "page": page})
