"""What an admin does with the schedule."""

from typing import Any

from django.conf import settings

from decisions.collect.schedule.changes import ScheduleChange
from decisions.collect.schedule.models import Schedule
from decisions.collect.schedule.queries import firms_schedule
from decisions.sending.actions.states import stop_scheduled
from tenants.changes import record_change
from tenants.context import current_actor, current_tenant, lock
from tenants.errors import MunshiError
from tenants.saving import assign, save_valid


def with_changes(schedule: Schedule, values: dict[str, Any]) -> dict[str, Any]:
    """Change the schedule without saving, and return what differed. New steps start today, so have no backlog."""
    changed = assign(schedule, values)
    if "steps" in changed and schedule.started_on:
        schedule.started_on = max(schedule.started_on, current_tenant().today())
    return changed


def switch_on(**values: Any) -> None:
    """Approve the schedule with these settings, whether or not it is already on."""
    if not settings.MAIL_CONFIGURED:
        raise MunshiError("No mail server is set up.")
    if (admin := current_actor()) is None:
        raise MunshiError("Only a person can switch the schedule on.")
    lock("schedule")
    schedule = firms_schedule()
    changed = with_changes(schedule, values)
    if changed or not schedule.is_on:
        change = ScheduleChange.SCHEDULE_CHANGED if schedule.is_on else ScheduleChange.SCHEDULE_SWITCHED_ON
        schedule.started_on, schedule.started_by = schedule.started_on or current_tenant().today(), admin
        record_change(change, save_valid(schedule), **changed)


def switch_off() -> bool:
    """Stop the schedule and its waiting e-mails, and return whether it was on.

    A restore calls this on a connection that sees every firm, so its queries name the firm.
    """
    lock("schedule")
    if not (schedule := firms_schedule()).is_on:
        return False
    schedule.started_on = None
    record_change(ScheduleChange.SCHEDULE_SWITCHED_OFF, save_valid(schedule))
    stop_scheduled(why="The schedule was switched off.")
    return True
