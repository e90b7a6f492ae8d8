from datetime import date

from django.db.models import F, Max, Q, QuerySet
from django.http import QueryDict

from decisions.collect.models import Plan, PlanRow
from decisions.models import Choice, DeskName
from ledger.models.base import standing
from tenants.context import current_tenant
from tenants.models import AuditEntry

# Every row is in exactly one section, except a settled one that was never on the list.
SECTIONS = {
    "today": Q(position__isnull=False),
    "waiting": Q(position=None, standing=PlanRow.Standing.CHASE, is_routine=False),
    "scheduled": Q(position=None, standing=PlanRow.Standing.CHASE, is_routine=True),
    "held": Q(position=None, standing=PlanRow.Standing.HELD),
    "very_old": Q(position=None, standing=PlanRow.Standing.VERY_OLD),
}
SECTION_TITLES = {
    "today": "Today",
    "waiting": "Up next",
    "scheduled": "On the schedule",
    "held": "On hold",
    "very_old": "Over a year",
}


def todays_plan() -> Plan | None:
    """Return today's plan if it has been built."""
    return Plan.objects.filter(as_of=current_tenant().today(), replay=False, built_at__isnull=False).first()


def rows_to_show() -> QuerySet[PlanRow]:
    return PlanRow.objects.select_related("plan", "party").defer("plan__baseline", "weekly_chances")


def todays_rows() -> QuerySet[PlanRow]:
    return rows_to_show().filter(plan__as_of=current_tenant().today(), plan__replay=False)


def todays_row(party_id: int) -> PlanRow | None:
    """Return the customer's row in today's plan, with its decision loaded."""
    return todays_rows().filter(party=party_id).select_related("decision").first()


def in_order(rows: QuerySet[PlanRow]) -> QuerySet[PlanRow]:
    return rows.order_by(F("position").asc(nulls_last=True), "-stake", "-days_overdue", "party__name_key", "party")


def section_asked(query: QueryDict) -> str:
    section = query.get("section", "")
    return section if section in SECTIONS else "today"


def section_rows(plan: Plan, section: str) -> QuerySet[PlanRow]:
    return in_order(plan.rows.filter(SECTIONS[section])).select_related("party").defer("weekly_chances")


def choices_on(day: date) -> QuerySet[Choice]:
    return Choice.objects.filter(standing(day), date=day, decision__case__desk=DeskName.COLLECT)


def choices_in_effect(day: date, parties: list[int]) -> dict[int, Choice]:
    """Return each party's latest choice that still has an effect: one of that day, or a pause that has not ended."""
    in_effect = Q(date=day) | Q(kind=Choice.Kind.NEVER_CHASE) | Q(kind=Choice.Kind.CALL_BACK, until__gt=day)
    choices = Choice.objects.filter(standing(day), in_effect, decision__case__desk=DeskName.COLLECT)
    with_party = choices.annotate(party=F("decision__case__party")).filter(party__in=parties)
    return {choice.party: choice for choice in with_party.order_by("pk")}


def last_change() -> int:
    newest: int = AuditEntry.objects.aggregate(newest=Max("pk", default=0))["newest"]
    return newest
