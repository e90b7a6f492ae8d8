"""The only two Celery tasks. Their messages carry nothing, so losing or repeating one does no harm."""

from celery import shared_task

from tenants.jobs.heartbeat import record_heartbeat
from tenants.jobs.outbox import wake_worker
from tenants.jobs.runner import due_jobs, run_due_jobs
from tenants.jobs.sweeper import recover_lost_jobs, start_days

TURN_SECONDS = 3  # Then the process goes back to the broker, so that a backlog never starves the sweeper.


@shared_task(ignore_result=True)  # type: ignore[untyped-decorator]
def work() -> None:
    if run_due_jobs(seconds=TURN_SECONDS):
        wake_worker()


@shared_task(ignore_result=True)  # type: ignore[untyped-decorator]
def sweep() -> None:
    record_heartbeat()
    recover_lost_jobs()
    start_days()
    if due_jobs().exists():
        wake_worker()
