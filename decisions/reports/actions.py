"""Asking the worker for a report."""

from django.utils import timezone

from decisions.collect.handlers import update as update_plan
from decisions.collect.queries import todays_plan
from decisions.reports import handlers
from decisions.reports.models import Backtest
from tenants.context import lock
from tenants.jobs.outbox import WHOLE_FIRM, any_pending
from tenants.models import Priority


def ask_for_backtest() -> None:
    """Queue a backtest, unless one is already waiting or running."""
    lock("backtest")
    if not handlers.backtest.is_pending():
        Backtest.objects.update_or_create(defaults={"asked_at": timezone.now(), "days_done": 0, "days": 0})
        handlers.backtest.queue(priority=Priority.ROUTINE)


def hurry_cash_forecast() -> None:
    """Queue today's cash forecast for someone who is waiting. It needs today's plan first."""
    if todays_plan():
        handlers.forecast_cash.queue(priority=Priority.CLICK)
    elif not update_plan.is_pending(WHOLE_FIRM):
        update_plan.queue()


def cash_is_behind() -> bool:
    """Say whether a change has yet to reach the plan or the stored cash forecast."""
    return any_pending(update_plan, handlers.forecast_cash)
