from decisions.changes import PlanChange
from decisions.collect.queries import todays_plan
from decisions.reports import morning  # noqa: F401  Declares its jobs.
from decisions.reports.backtests import run_backtest
from decisions.reports.cash import rest_needed, store_cash_forecast, trial_is_due, try_on_the_past
from ledger.actions.assignments import release_customers
from tenants.changes import FirmChange
from tenants.context import tenant_context
from tenants.jobs.outbox import TryLater, job
from tenants.models import Priority, Tenant


@job("reports.cash", on=[PlanChange.TODAYS_PLAN_UPDATED], priority=Priority.BACKFILL)
def forecast_cash(tenant: Tenant, _: int) -> None:
    """Store the cash forecast. It is not urgent, so that many changes to the plan share one forecast."""
    with tenant_context(tenant):
        if rest := rest_needed():
            raise TryLater(rest)
        if plan := todays_plan():
            store_cash_forecast(plan)
            if not try_cash.is_pending() and trial_is_due():
                try_cash.queue()


@job("reports.try_cash", priority=Priority.BACKFILL)
def try_cash(tenant: Tenant, _: int) -> None:
    try_on_the_past(tenant)
    with tenant_context(tenant):
        forecast_cash.queue()


@job("reports.backtest")
def backtest(tenant: Tenant, _: int) -> None:
    run_backtest(tenant)


@job("reports.release_customers", on=[FirmChange.MEMBER_REMOVED, FirmChange.ROLE_CHANGED])
def team_changed(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        release_customers()
