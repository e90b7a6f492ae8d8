from decisions.changes import DecisionChange, PlanChange
from decisions.collect import wording  # noqa: F401 (importing it declares its jobs)
from decisions.collect.models import Plan
from decisions.collect.planning import build_plan, forget_old_plans, revisit
from decisions.collect.queries import SECTIONS, todays_plan
from decisions.collect.replies import handlers  # noqa: F401  Declares its jobs.
from decisions.collect.schedule.changes import ScheduleChange
from decisions.keep.changes import KeepChange, WatchChange
from decisions.sending.changes import SendingChange
from ledger.changes import LedgerChange
from memory.changes import MemoryChange
from memory.episodes.actions import hurry_backfill
from memory.playbook.changes import PlaybookChange
from tenants.changes import FirmChange
from tenants.context import tenant_context
from tenants.jobs.outbox import WHOLE_FIRM, job
from tenants.models import Tenant

_FROM_MEMORY = [MemoryChange.PRECEDENTS_FOUND, MemoryChange.REFLECTED]
_FROM_FIRM = [FirmChange.SETTINGS_CHANGED, FirmChange.STALE_BOOKS_ACCEPTED, FirmChange.DAY_STARTED]
_FROM_SENDING = [*ScheduleChange, SendingChange.TEMPLATE_CHANGED]
_BACKFILLS = [MemoryChange.BACKFILL_WRITTEN, MemoryChange.BANKS_LOST]
_FROM_KEEP = [WatchChange.VALUABLE_SLIPPING_CHANGED, KeepChange.SIGNAL_RAISED]


@job(
    "collect.update",
    on=[*LedgerChange, *DecisionChange, *_FROM_MEMORY, *_FROM_FIRM, *_FROM_KEEP, *_FROM_SENDING, *PlaybookChange],
)
def update(tenant: Tenant, party_id: int) -> None:
    with tenant_context(tenant):
        if party_id == WHOLE_FIRM:
            build_plan(tenant.today())
        else:
            revisit(party_id)


@job("collect.hurry_memory", on=[PlanChange.TODAYS_LIST_CHANGED, *_BACKFILLS])
def hurry_memory(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        if plan := todays_plan():
            hurry_backfill(
                parties=list(plan.rows.filter(SECTIONS["today"]).order_by("position").values_list("party", flat=True))
            )


@job("collect.build")
def build(tenant: Tenant, plan_id: int) -> None:
    """Build a plan that someone has asked to see."""
    with tenant_context(tenant):
        if plan := Plan.objects.filter(pk=plan_id).first():
            build_plan(plan.as_of)


@job("collect.tidy", on=[FirmChange.DAY_STARTED])
def tidy(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        forget_old_plans()
