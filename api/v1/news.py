"""What `updated_since` means for advice, which keeps no time of its last change.

It is worked out from the audit trail and the outbox, and errs towards giving a record again.
"""

from datetime import datetime

from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from decisions.buy.models import Candidate, PurchaseRequest
from decisions.collect.models import PlanRow
from decisions.keep.models import Signal
from decisions.models import Choice, Decision
from memory.handlers import refresh
from memory.merging import merge
from memory.reflection_jobs import reflect
from tenants.context import current_tenant
from tenants.jobs.outbox import WHOLE_FIRM
from tenants.jobs.sweeper import JOBS_KEPT
from tenants.models import AuditEntry


def _audited(model: type[Model], since: datetime) -> QuerySet[Model]:
    entries = AuditEntry.objects.filter(record_type=model._meta.label_lower, at__gte=since)
    return model._default_manager.filter(pk__in=entries.values("record_id"))


def of_decisions(since: datetime) -> Q:
    """New, superseded or acted on."""
    return (
        Q(made_at__gte=since)
        | Q(superseded_by__made_at__gte=since)
        | Q(pk__in=_audited(Choice, since).values("decision"))
        | Q(case__in=_audited(Signal, since).values("case"))
        | Q(case__in=_audited(Candidate, since).values("request__case"))
        | Q(case__in=_audited(PurchaseRequest, since).values("case"))
    )


def of_purchase_requests(since: datetime) -> Q:
    return (
        Q(pk__in=_audited(PurchaseRequest, since))
        | Q(pk__in=_audited(Candidate, since).values("request"))
        | Q(case__in=Decision.objects.filter(made_at__gte=since).values("case"))
    )


def of_plan_rows(since: datetime) -> Q:
    """The day's short list always comes, since its order and wording change with no new decision."""
    return (
        Q(plan__built_at__gte=since)
        | Q(decision__made_at__gte=since)
        | Q(party__updated_at__gte=since)
        | Q(position__isnull=False)
        | Q(standing=PlanRow.Standing.SETTLED)
    )


def of_profiles(since: datetime) -> Q:
    """Those that a job has worked on. A job's lease outlasts its work."""
    writers = [each.name for each in (refresh, merge, reflect)]
    jobs = current_tenant().jobs.filter(handler__in=writers, leased_until__gte=since)
    if since < timezone.now() - JOBS_KEPT or jobs.filter(subject=WHOLE_FIRM).exists():
        return Q()
    return Q(party__in=jobs.values("subject"))
