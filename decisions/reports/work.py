"""What is waiting for a person: their own part of today's plan, and the work due in each of their firms."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from decisions.cases.desks import desks
from decisions.collect.models import Plan, PlanRow
from decisions.collect.presenting import days_list, progress
from decisions.collect.queries import SECTIONS, choices_on, in_order, todays_plan
from ledger.models import Party
from ledger.queries.balances import has_invoices
from ledger.queries.reviews import open_reviews
from tenants.context import current_tenant
from tenants.models import User


@dataclass(frozen=True)
class WorkDue:
    has_invoices: bool
    to_chase: int | None  # None until today's plan is built.
    own_to_chase: int
    undecided: dict[str, int]
    to_review: int
    books_age: int | None  # In days. None where payments are typed in, so that the books are never behind.
    books_are_stale: bool


def has_customers(user: User) -> bool:
    return Party.objects.filter(assigned_to=user).exists()


def own_rows(plan: Plan, user: User) -> QuerySet[PlanRow]:
    """Return a member's rows: today's list, then those next in line. With no customers, they get the unassigned."""
    rows = plan.rows.filter(SECTIONS["today"] | SECTIONS["waiting"])
    theirs = Q(party__assigned_to=user) if has_customers(user) else Q(party__assigned_to=None)
    return in_order(rows.filter(theirs)).select_related("party").defer("weekly_chances")


def still_to_chase(plan: Plan, user: User) -> QuerySet[PlanRow]:
    worked = choices_on(plan.as_of).values("decision__case__party")
    return own_rows(plan, user).filter(standing=PlanRow.Standing.CHASE).exclude(party__in=worked)


def undecided() -> dict[str, int]:
    """Count the cases that wait for a person, by desk. A desk with none is left out."""
    return {desk.name: count for desk in desks() if (count := desk.waiting())}


def work_due(user: User) -> WorkDue:
    tenant, plan = current_tenant(), todays_plan()
    today = tenant.today()
    return WorkDue(
        has_invoices=has_invoices(),
        to_chase=progress(days_list(plan))["left"] if plan else None,
        own_to_chase=still_to_chase(plan, user).count() if plan and has_customers(user) else 0,
        undecided=undecided(),
        to_review=open_reviews(today).count(),
        books_age=(today - tenant.books_cover(today)).days if tenant.books_date else None,
        books_are_stale=tenant.books_are_stale(today),
    )
