"""Takes one of `benchmarks.intake`'s measurements, on a new database, with whichever tree is on PYTHONPATH.

It runs against release 0.1.0 as well as this checkout, so it may use only what both have.
"""

import json
import os
import pickle
import resource
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import psycopg
from psycopg import sql

from benchmarks.stack import new_installation

if TYPE_CHECKING:
    from django.test import Client

    from tenants.models import Tenant

Figures = dict[str, Any]


@dataclass
class Cost:
    seconds: float = 0
    queries: int = 0


@contextmanager
def measured() -> Iterator[Cost]:
    """Times a block, and counts the statements that it executes through Django. A COPY is not among them."""
    from django.db import connection

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        cost.queries += 1
        return execute(*arguments)

    cost, started = Cost(), time.perf_counter()
    with connection.execute_wrapper(count):
        yield cost
    cost.seconds = time.perf_counter() - started


def on_every_table(statement: str) -> None:
    with psycopg.connect(os.environ["DATABASE_OWNER_URL"], autocommit=True) as owner:
        for (table,) in owner.execute("SELECT tablename FROM pg_tables WHERE tableowner = current_user").fetchall():
            owner.execute(sql.SQL(statement).format(sql.Identifier(table)))


def new_firm(slug: str) -> "Tenant":
    from tenants.actions import create_tenant

    return create_tenant(slug=slug, owner_email="owner@example.com")


def load(firm: "Tenant", content: bytes, books_date: date | None = None) -> Cost:
    """Measures an import from the file's bytes to its commit."""
    from ledger.actions.imports import load_batch, read_batch, upload_file
    from tenants.context import tenant_context

    with measured() as cost, tenant_context(firm):
        batch = upload_file(name="export", content=content)
        batch.books_date = books_date
        load_batch(batch=batch, books=read_batch(batch))
    return cost


def imports(inputs: dict[str, tuple[bytes, date]]) -> Figures:
    firm = new_firm("benchmark")
    first = load(firm, *inputs["first"])
    peak = peak_megabytes()
    again, later = load(firm, *inputs["first"]), load(firm, *inputs["second"])
    return {"first": first.seconds, "peak": peak, "again": again.seconds, "later": later.seconds}


def peak_megabytes() -> float:
    """Returns this process's own peak. On Linux, `getrusage` would give its parent's if that were higher."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def snapshots(inputs: dict[str, tuple[bytes, bytes]]) -> Figures:
    figures = {}
    for size, (day_book, bills) in inputs.items():
        firm = new_firm(f"tally-{size}")
        load(firm, day_book)
        figures[f"snapshot {size}"] = load(firm, bills).queries
    return figures


def client_of(firm: "Tenant") -> "Client":
    from django.test import Client

    from api.actions import create_key
    from api.models import ApiKey
    from tenants.context import tenant_context

    with tenant_context(firm):
        key = create_key(name="Benchmark", access=ApiKey.Access.READ_WRITE)[1]
    return Client(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})


def sync(client: "Client", batch: bytes) -> Cost:
    with measured() as cost:
        response = client.post("/api/v1/sync/", batch, "application/json", headers={"Idempotency-Key": str(uuid4())})
    if response.status_code != 200:
        raise RuntimeError(f"The sync answered {response.status_code}: {response.content[:500]!r}")
    return cost


def name_subject(client: "Client", subject: int, customer: str) -> str:
    if not subject:
        return "the whole firm"
    is_payer = client.get(f"/api/v1/parties/{subject}/").json().get("name") == customer
    return "that customer" if is_payer else "another subject"


def syncs(inputs: dict[str, tuple[list[bytes], list[tuple[str, bytes]]]]) -> Figures:
    """Measures the small firm before the large one exists, so that a scan of a whole table shows as a difference."""
    from tenants.models import Job

    figures: Figures = {}
    for name, (batches, receipts) in inputs.items():
        firm = new_firm(name)
        client, queued = client_of(firm), Job.objects.filter(tenant=firm)
        for batch in batches:
            sync(client, batch)
            on_every_table("ANALYZE {}")
        sync(client, receipts[0][1])
        costs, jobs = [], set()
        for customer, batch in receipts[1:]:
            # A new job would join one that is waiting, and so go unseen.
            queued.update(state=Job.State.DONE, attempts=1)
            costs.append(sync(client, batch))
            for job in queued.filter(state=Job.State.QUEUED):
                jobs.add(f"{job.handler} for {name_subject(client, job.subject, customer)}")
        figures[f"{name} ms"] = 1000 * median(cost.seconds for cost in costs)
        figures[f"{name} queries"] = median(cost.queries for cost in costs)
        figures[f"{name} jobs"] = sorted(jobs)
    return figures


def main(step: str, given: str, found: str) -> None:
    import ledger

    if not Path(ledger.__file__).resolve().is_relative_to(Path.cwd()):
        sys.exit(f"The code in {ledger.__file__} is not the tree that was to be measured.")
    steps: dict[str, Callable[[Any], Figures]] = {"imports": imports, "syncs": syncs, "snapshots": snapshots}
    with new_installation():
        # Statistics that arrived midway would change the plans, at a different moment in each run.
        on_every_table("ALTER TABLE {} SET (autovacuum_enabled = false)")
        Path(found).write_text(json.dumps(steps[step](pickle.loads(Path(given).read_bytes()))))


if __name__ == "__main__":
    main(*sys.argv[1:])
