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
    """Does nothing while one is waiting or running."""
    lock("backtest")
    if not handlers.backtest.is_pending():
        Backtest.objects.update_or_create(defaults={"asked_at": timezone.now(), "days_done": 0, "days": 0})
        handlers.backtest.queue(priority=Priority.ROUTINE)


def hurry_cash_forecast() -> None:
    """Someone is waiting for today's, which follows today's plan."""
    if todays_plan():
        handlers.forecast_cash.queue()
    elif not update_plan.is_pending(WHOLE_FIRM):
        update_plan.queue()


def cash_is_behind() -> bool:
    """Whether a change is still on its way, through the plan, to the stored forecast."""
    return any_pending(update_plan, handlers.plan_updated, handlers.forecast_cash)
