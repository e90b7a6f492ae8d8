"""Declaring jobs and queueing them. A job is a row, written in the transaction of the change that needs it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from tenants.context import current_actor, current_tenant_id
from tenants.jobs.queues import Queue
from tenants.models import Job, Priority, Tenant

WHOLE_FIRM = 0

# Joining a waiting twin locks its row, so no worker can start it until this change is visible.
_QUEUE = """
    INSERT INTO tenants_job (tenant_id, handler, subject, priority, state, attempts, failures, created_at, run_after)
    SELECT %(tenant)s, handler, %(subject)s, priority, 'queued', 0, 0, %(now)s, %(now)s
    FROM unnest(%(handlers)s::text[], %(priorities)s::smallint[]) AS wanted (handler, priority)
    ON CONFLICT (tenant_id, handler, subject) WHERE attempts = 0
    DO UPDATE SET priority = LEAST(tenants_job.priority, EXCLUDED.priority)
"""
# A row that is locked is being joined by a change that the caller cannot see yet, so it stays.
_CANCEL = """
    DELETE FROM tenants_job WHERE id = (
        SELECT id FROM tenants_job WHERE (tenant_id, handler, subject) = (%s, %s, %s) AND attempts = 0
        FOR UPDATE SKIP LOCKED
    )
"""

Work = Callable[[Tenant, int], None]


class TryLater(Exception):  # noqa: N818
    """Raised by a job that is waiting for something, such as a server. It is retried without limit."""

    def __init__(self, delay: timedelta) -> None:
        self.delay = delay


@dataclass(frozen=True)
class Handler:
    name: str
    work: Work
    on: frozenset[str]
    runs_in: Queue = Queue.QUICK
    priority: Priority | None = None

    def queue(self, subject: int = WHOLE_FIRM, *, priority: Priority | None = None) -> None:
        queue_all([self if priority is None else replace(self, priority=priority)], subject)

    def cancel(self, subject: int) -> None:
        """Drop the waiting job, for a caller who is about to do its work. A later change queues it again."""
        with connection.cursor() as cursor:
            cursor.execute(_CANCEL, [current_tenant_id(), self.name, subject])

    def queue_unless_recent(self, within: timedelta) -> None:
        """Queue a routine check that a page view prompts, unless one has started within that time."""
        started = Job.objects.filter(tenant_id=current_tenant_id(), started_at__gt=timezone.now() - within)
        if not started.filter(handler=self.name).exists():
            self.queue(priority=Priority.ROUTINE)

    def is_pending(self, subject: int | None = None) -> bool:
        return any_pending(self, subject=subject)


handlers: dict[str, Handler] = {}


def queue_all(these: Sequence[Handler], subject: int) -> None:
    """Queue each of these jobs for one subject. One with no priority of its own is urgent if a person is acting."""
    if not these:
        return
    usual = Priority.CLICK if current_actor() else Priority.ROUTINE
    values: dict[str, Any] = {
        "tenant": current_tenant_id(),
        "subject": subject,
        "handlers": [job.name for job in these],
        "priorities": [int(usual if job.priority is None else job.priority) for job in these],
        "now": timezone.now(),
    }
    with connection.cursor() as cursor:
        cursor.execute(_QUEUE, values)
    for job in these:
        if not any(callback == job.runs_in.wake_worker for _, callback, *_ in connection.run_on_commit):
            transaction.on_commit(job.runs_in.wake_worker)


def any_pending(*these: Handler, subject: int | None = None) -> bool:
    """Say whether any of these jobs is queued or running, for that subject or for any.

    It is one query, so a job that hands on to another is not missed between them.
    """
    waiting = Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING)  # Each has an index of its own.
    jobs = Job.objects.filter(waiting, tenant_id=current_tenant_id(), handler__in=[job.name for job in these])
    return (jobs if subject is None else jobs.filter(subject=subject)).exists()


def job(
    name: str, *, on: Iterable[str] = (), slow: bool = False, priority: Priority | None = None
) -> Callable[[Work], Handler]:
    """Declare a job, and the changes that queue it. `name` is stored in the outbox, so it must outlive releases.

    The function gets a firm and a subject's id, outside any transaction, and must be safe to run twice.
    One that calls a language model, itself or through Hindsight, is `slow`. One that is given a `priority` does not
    take on the urgency of the change that queues it.
    """

    def register(work: Work) -> Handler:
        handlers[name] = Handler(name, work, frozenset(on), Queue.SLOW if slow else Queue.QUICK, priority)
        return handlers[name]

    return register


def slow_handlers() -> list[str]:
    return [handler.name for handler in handlers.values() if handler.runs_in == Queue.SLOW]


def jobs_in(queue: Queue) -> Q:
    slow = Q(handler__in=slow_handlers())
    return slow if queue == Queue.SLOW else ~slow
