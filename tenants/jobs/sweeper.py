"""What runs on the clock: it finds the jobs of dead workers, and starts each firm's day."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from tenants.changes import FirmChange, announce
from tenants.context import tenant_context
from tenants.jobs.runner import record_failure
from tenants.models import Job, Tenant

MORNING = time(5)  # In the firm's own time zone: after a nightly sync, before anyone is at work.
JOBS_KEPT = timedelta(days=14)  # Long enough for staff to look into a failure after a holiday.


def recover_lost_jobs() -> None:
    # Counted as a failure, so that a job which kills its worker cannot do so for ever.
    for job in Job.objects.filter(state=Job.State.RUNNING, leased_until__lt=timezone.now()).select_related("tenant"):
        record_failure(job, "The worker stopped while running this job.", retry_in=timedelta())


def start_days() -> None:
    for zone in Tenant.objects.values_list("timezone", flat=True).distinct():
        now = datetime.now(ZoneInfo(zone))
        if now.time() < MORNING:
            continue
        waiting = Tenant.objects.filter(timezone=zone).exclude(day_started_on__gte=now.date())
        for tenant in waiting:
            with tenant_context(tenant):
                if waiting.filter(pk=tenant.pk).update(day_started_on=now.date()):
                    announce(FirmChange.DAY_STARTED)
                    _forget_old_jobs(tenant)


def _forget_old_jobs(tenant: Tenant) -> None:
    cutoff = timezone.now() - JOBS_KEPT
    tenant.jobs.filter(state__in=[Job.State.DONE, Job.State.FAILED], started_at__lt=cutoff).delete()
