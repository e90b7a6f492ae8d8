"""Gives the first sample firm six months of Collect's advice, worked out day by day by the desk itself.

The desk sees only what was known on each day, and its cases settle and are scored like any others. Nobody acts on the
advice, so the buyers' invented payments do not depend on it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Max, Q

from decisions.cases.desks import desk_named
from decisions.collect.advice.inputs import Baseline
from decisions.collect.planning import build_plan
from decisions.forecasting.payments import PaymentModel
from decisions.models import Case, Decision, DeskName
from decisions.reports.actions import ask_for_backtest
from memory import handlers as memory
from tenants.context import tenant_context
from tenants.jobs.outbox import any_pending
from tenants.models import Tenant

DAYS = 182
REFIT_EVERY = 7  # Days. Fitting the payment model takes longer than a day's advice.
# A customer has one open case at a time, and today's are already open. So whichever set is not being worked on waits
# as a replay of one of these days, which nothing shows or scores.
_PAST_WAITS, _PRESENT_WAITS = date(1, 1, 1), date(1, 1, 2)


def wait_for_memory(firm: Tenant) -> None:
    """Wait until recall has found each remark's precedents, which are only ever earlier remarks."""
    while True:
        with tenant_context(firm):
            if not any_pending(memory.refresh, memory.retain, memory.recall):
                return
        time.sleep(1)


def advise_through_the_past(firm: Tenant, *, days: int = DAYS) -> None:
    """Each day is one transaction, so this goes on from wherever it was stopped."""
    arrived = firm.created_at.astimezone(ZoneInfo(firm.timezone)).date()
    with tenant_context(firm):
        advised = Decision.objects.filter(case__desk=DeskName.COLLECT, case__opened_on__lt=arrived)
        done = advised.filter(Q(case__replay_of=None) | Q(case__replay_of=_PAST_WAITS))
        latest = done.aggregate(day=Max("as_of"))["day"]
        if latest and not Case.objects.filter(replay_of=_PAST_WAITS).exists():
            return
    first = latest + timedelta(1) if latest else arrived - timedelta(days)
    model: PaymentModel | None = None
    for count in range((arrived - first).days):
        day = first + timedelta(count)
        with _living_on(firm, day, arrived):
            plan = build_plan(day, model=model if count % REFIT_EVERY else None)
            model = Baseline.model_validate(plan.baseline).model
            plan.delete()
    with tenant_context(firm):
        Case.objects.filter(replay_of=_PAST_WAITS).delete()  # Today's own cases are about those debts.
        ask_for_backtest()  # Which draws the learning curve.


@contextmanager
def _living_on(firm: Tenant, day: date, arrived: date) -> Iterator[None]:
    then = copy(firm)
    then.now = lambda: firm.now() - (firm.today() - day)  # type: ignore[method-assign]
    with tenant_context(firm):
        desk_named(DeskName.COLLECT).lock()
        cases = Case.objects.filter(desk=DeskName.COLLECT)
        cases.filter(replay_of=None, opened_on__gte=arrived).update(replay_of=_PRESENT_WAITS)
        cases.filter(replay_of=_PAST_WAITS).update(replay_of=None)
        with tenant_context(then):
            yield
        cases.filter(replay_of=None, closed_on=None).update(replay_of=_PAST_WAITS)
        cases.filter(replay_of=_PRESENT_WAITS).update(replay_of=None)
