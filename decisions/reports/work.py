"""What is waiting for a person: their own part of today's plan, and the work due in each of their firms."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from decisions.collect.models import Plan, PlanRow
from decisions.collect.presenting import progress
from decisions.collect.queries import SECTIONS, choices_on, in_order, todays_plan
from decisions.keep.models import Signal
from decisions.models import Case, Desk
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
    """Their customers on the day's list, then those waiting for it. Someone with no customers gets the unassigned."""
    rows = plan.rows.filter(SECTIONS["today"] | SECTIONS["waiting"])
    theirs = Q(party__assigned_to=user) if has_customers(user) else Q(party__assigned_to=None)
    return in_order(rows.filter(theirs)).select_related("party").defer("weekly_chances")


def still_to_chase(plan: Plan, user: User) -> QuerySet[PlanRow]:
    worked = choices_on(plan.as_of).values("decision__case__party")
    return own_rows(plan, user).filter(standing=PlanRow.Standing.CHASE).exclude(party__in=worked)


def undecided() -> dict[str, int]:
    """How many cases wait for a person at Buy and at Keep. A desk with none is left out."""
    plays = Q(signal__state__in=[Signal.State.NEW, Signal.State.CHOSEN])
    requests = Q(request__dropped=False, request__order=None)
    cases = Case.objects.filter(plays | requests, desk__in=[Desk.BUY, Desk.KEEP], closed_on=None)
    return dict(cases.order_by("desk").values_list("desk").annotate(Count("pk")))


def work_due(user: User) -> WorkDue:
    tenant, plan = current_tenant(), todays_plan()
    today, counts = tenant.today(), progress(plan) if plan else None
    return WorkDue(
        has_invoices=has_invoices(),
        to_chase=counts["today"] - counts["finished"] if counts else None,
        own_to_chase=still_to_chase(plan, user).count() if plan and has_customers(user) else 0,
        undecided=undecided(),
        to_review=open_reviews(today).count(),
        books_age=(today - tenant.books_cover(today)).days if tenant.books_date else None,
        books_are_stale=tenant.books_are_stale(today),
    )
