from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from decisions.collect.presenting import added_up, days_list, progress
from decisions.collect.queries import todays_plan
from decisions.collect.replies.models import PendingReply
from decisions.reports.actions import cash_is_behind, hurry_cash_forecast
from decisions.reports.cash import invoices_behind
from decisions.reports.collected import collected
from decisions.reports.models import CashForecast
from decisions.reports.position import promises_due
from decisions.reports.work import has_customers, undecided
from ledger.models import ImportBatch
from ledger.queries.balances import has_invoices
from ledger.queries.bank import latest_statement_day, waiting_lines
from ledger.queries.reviews import open_reviews
from ledger.queries.tasks import open_tasks
from tenants.access import FirmRequest, firm_view
from tenants.models import Role
from tenants.views import PAGE_SIZE

EARLIEST_PROMISES = 5
EARLIEST_TASKS = 3
# The steps that have a button. Each may change who is on the list, so the list comes last.
MORNING = ("to_review", "bank_lines", "replies", "to_chase")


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
    plan, promises = todays_plan(), promises_due(today, most=EARLIEST_PROMISES)
    tasks = open_tasks(today)
    due = [task for task in tasks if task.is_due(today)][:EARLIEST_TASKS]
    listed = days_list(plan) if plan else []
    context = {
        "today": today,
        "stale": request.tenant.books_are_stale(today),
        "progress": plan and progress(listed),
        "to_chase": added_up(entry.figures for entry in listed if not entry.is_finished),
        "has_customers": has_customers(request.user),
        "undecided": undecided(),
        "to_review": open_reviews(today).count(),
        "bank_lines": waiting_lines() if request.membership.can_edit else 0,
        "bank_day": latest_statement_day(),
        "replies": PendingReply.objects.unread().count(),
        "tasks_due": due,
        "other_tasks": tasks[len(due) :],
        "collected": collected(today),
        "cash": cash,
        "cash_is_behind": cash_is_behind(),
        "promises": promises,
    }
    context["first_step"] = next((step for step in MORNING if context[step]), "")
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
