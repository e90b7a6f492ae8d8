from enum import auto

from tenants.changes import Change


class DecisionChange(Change):
    """The subject of each of these changes is the party's id."""

    CHOICE_MADE = auto()
    CHOICE_UNDONE = auto()


class PlanChange(Change):
    """These changes queue jobs for the whole firm, and are not audited."""

    TODAYS_PLAN_UPDATED = auto()
    TODAYS_LIST_CHANGED = auto()  # Who is on it, or their order.
