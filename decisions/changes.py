from enum import auto

from tenants.changes import Change


class DecisionChange(Change):
    """The subject of each is the party's id."""

    CHOICE_MADE = auto()
    CHOICE_UNDONE = auto()


class PlanChange(Change):
    """Announced for the whole firm, and not audited."""

    TODAYS_PLAN_UPDATED = auto()
