"""Times imports and queries on a new database with no statistics: python -m benchmarks.load_ledger [ROWS]

An import is timed from the bytes of a CSV file to its commit. The bare load then writes the very rows that the first
import made, into the same tables emptied again, as the same role and under the same keys, triggers and policies.
"""

import csv
import io
import os
import random
import resource
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

import psycopg

from benchmarks.stack import new_installation

INVOICES_A_CUSTOMER = 50
FIRST_EXPORT, SECOND_EXPORT = date(2024, 6, 30), date(2024, 7, 31)
HEADINGS = ["invoice_number", "customer", "issue_date", "due_date", "amount", "balance", "paid_date"]
TABLES = ["ledger_party", "ledger_invoice", "ledger_credit", "ledger_allocation"]


def invent_exports(count: int) -> tuple[bytes, bytes]:
    """In the first a fifth of the invoices are unpaid, and a twentieth of those part-paid. The second pays half."""
    chance = random.Random(1)
    files = io.StringIO(), io.StringIO()
    first, second = map(csv.writer, files)
    first.writerow(HEADINGS)
    second.writerow(HEADINGS)
    for number in range(count):
        issued = FIRST_EXPORT - timedelta(chance.randrange(90, 1500))
        customer, amount = chance.randrange(max(count // INVOICES_A_CUSTOMER, 1)), chance.randrange(100, 10**8)
        balance = chance.choices([0, amount // 2, amount], [80, 1, 19])[0]
        paid = issued + timedelta(chance.randrange(90)) if balance < amount else None
        invoice = [f"INV-{number}", f"Customer {customer}", issued, issued + timedelta(30), amount / 100]
        first.writerow([*invoice, balance / 100, paid])
        second.writerow(
            [*invoice, *((0, SECOND_EXPORT) if balance and chance.random() < 0.5 else (balance / 100, paid))]
        )
    return files[0].getvalue().encode(), files[1].getvalue().encode()


def as_owner() -> psycopg.Connection:
    return psycopg.connect(os.environ["DATABASE_OWNER_URL"])


def dump_rows() -> dict[str, bytes]:
    rows = {}
    with as_owner() as owner:
        for table in TABLES:
            with owner.cursor().copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = b"".join(copy)
    return rows


def load_bare(rows: dict[str, bytes]) -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("DISCARD PLANS")
        for table, content in rows.items():
            cursor.execute(f"CREATE TEMPORARY TABLE bare_{table} (LIKE {table}) ON COMMIT DROP")
            with cursor.copy(f"COPY bare_{table} FROM STDIN") as copy:
                copy.write(content)
            cursor.execute(
                f"INSERT INTO {table} SELECT * FROM bare_{table} ON CONFLICT (id) DO UPDATE SET id = excluded.id"
            )


def measure(count: int) -> None:
    from ledger.actions.imports import load_batch, read_batch, upload_file
    from ledger.actions.undoing import undo_batch
    from ledger.models import ImportBatch
    from ledger.queries.balances import ageing
    from ledger.queries.history import billing_history
    from tenants.actions import create_tenant
    from tenants.context import tenant_context

    def load(content: bytes, books_date: date) -> None:
        batch = upload_file(name="invoices.csv", content=content)
        batch.books_date = books_date
        load_batch(batch=batch, books=read_batch(batch))

    def timed(name: str, step: Callable[[], object]) -> float:
        started, own = time.perf_counter(), time.process_time()
        with tenant_context(firm):
            step()
        seconds = time.perf_counter() - started
        print(f"{name:<36}{seconds:7.2f} s, {time.process_time() - own:6.2f} of them in Python", flush=True)
        return seconds

    firm = create_tenant(slug="benchmark", owner_email="owner@example.com")
    first, second = invent_exports(count)
    importing = timed("First import", partial(load, first, FIRST_EXPORT))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    print(f"{'Its peak memory':<36}{peak:7.0f} MB")
    rows = dump_rows()
    timed("The same file again", partial(load, first, FIRST_EXPORT))
    timed("A month later, a tenth newly paid", partial(load, second, SECOND_EXPORT))
    timed("billing_history", partial(billing_history, SECOND_EXPORT))
    timed("ageing", partial(ageing, SECOND_EXPORT))
    timed("Undoing the later file", lambda: undo_batch(batch=ImportBatch.objects.latest("pk")))
    with as_owner() as owner:
        owner.execute("TRUNCATE ledger_party CASCADE")
    bare = timed("Bare COPY and upsert", partial(load_bare, rows))
    print(f"The first import took {importing / bare:.1f} times as long.")


if __name__ == "__main__":
    with new_installation():
        with as_owner() as owner:
            for table in TABLES:
                owner.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
