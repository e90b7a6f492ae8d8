"""A change is written to the audit trail, and queues the jobs of the apps above the one that made it."""

from enum import StrEnum, auto

from django.db.models import Model

from tenants.context import current_actor, current_key, tenant_context
from tenants.jobs.outbox import WHOLE_FIRM, handlers, queue_all
from tenants.models import AuditEntry, User
from tenants.models.audit import API_KEY


class Change(StrEnum):
    """Each app lists its own changes in a subclass. The values are stored in the audit trail."""


class FirmChange(Change):
    FIRM_CREATED = auto()
    SETTINGS_CHANGED = auto()
    STALE_BOOKS_ACCEPTED = auto()
    MEMBER_ADDED = auto()
    ROLE_CHANGED = auto()
    MEMBER_REMOVED = auto()
    OPENED_BY_STAFF = auto()
    CAPPED_BY_STAFF = auto()
    CAPS_LIFTED_BY_STAFF = auto()
    DAY_STARTED = auto()


class AccountChange(Change):
    PASSWORD_LINK_MADE_BY_STAFF = auto()
    TWO_FACTOR_REMOVED_BY_STAFF = auto()
    ACCOUNT_SUSPENDED_BY_STAFF = auto()
    ACCOUNT_RESTORED_BY_STAFF = auto()
    UNPROVEN_ACCOUNT_RESET_BY_STAFF = auto()


def record_change(change: Change, record: Model, *, subject: int = WHOLE_FIRM, **details: object) -> None:
    """Write the audit entry and the jobs, in the caller's transaction. `subject` is what the jobs work on."""
    AuditEntry.objects.create(
        actor=current_actor(),
        change=change,
        record_type=record._meta.label_lower,
        record_id=record.pk,
        summary=str(record),
        details=details | ({API_KEY: key} if (key := current_key()) else {}),
    )
    announce(change, subject=subject)


def tell_their_firms(change: AccountChange, user: User, staff: User | None) -> None:
    """Record a change to an account in the audit trail of each of its firms. `staff` is None for the operator."""
    for membership in user.memberships.select_related("tenant"):
        with tenant_context(membership.tenant, actor=staff):
            record_change(change, membership)


def announce(change: Change, *, subject: int = WHOLE_FIRM) -> None:
    """Queue the jobs alone, for a change that nobody made."""
    queue_all([handler for handler in handlers.values() if change in handler.on], subject)
