"""Times loads and queries on a new database with no statistics: python benchmarks/load_ledger.py [ROWS]"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import psycopg

from config.cli.environment import setup_django
from config.stack.home import Home
from config.stack.postgres import Postgres
from config.stack.supervisor import Supervisor, python_module
from ledger.importing.records import Books, InvoiceRecord

INVOICES_A_CUSTOMER = 50
FIRST_EXPORT, SECOND_EXPORT = date(2024, 6, 30), date(2024, 7, 31)


def invent_exports(count: int) -> tuple[Books, Books]:
    """In the first a fifth of the invoices are unpaid, and a twentieth of those part-paid. The second pays half."""
    chance = random.Random(1)
    first, second = [], []
    for row in range(count):
        issued = FIRST_EXPORT - timedelta(chance.randrange(90, 1500))
        customer, amount = f"Customer {chance.randrange(count // INVOICES_A_CUSTOMER)}", chance.randrange(100, 10**8)
        settled = chance.choices([amount, amount // 2, 0], [80, 1, 19])[0]
        paid = issued + timedelta(chance.randrange(90)) if settled else None
        record = InvoiceRecord(row, f"INV-{row}", customer, issued, issued + timedelta(30), "INR", amount)
        first.append(replace(record, settled=settled, paid_date=paid))
        paid_since = settled < amount and chance.random() < 0.5
        second.append(replace(record, settled=amount, paid_date=SECOND_EXPORT) if paid_since else first[-1])
    return Books("invoice_list", first), Books("invoice_list", second)


@contextmanager
def new_database() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        with home.claim(), Supervisor(home, lambda _: None) as supervisor:
            server = Postgres(home)
            server.start(supervisor)
            os.environ.update(DATABASE_URL=server.runtime_url, DATABASE_OWNER_URL=server.owner_url)
            os.environ.update(SECRET_KEY="for a benchmark", REDIS_URL="")
            subprocess.run(python_module("config.cli", "migrate"), check=True, capture_output=True)
            with psycopg.connect(server.owner_url) as owner:
                for table in ("party", "invoice", "credit", "allocation"):
                    owner.execute(f"ALTER TABLE ledger_{table} SET (autovacuum_enabled = false)")
            setup_django()
            yield


def measure(count: int) -> None:
    from ledger.actions.imports import load_batch, upload_file
    from ledger.queries.balances import ageing
    from ledger.queries.history import billing_history
    from tenants.actions import create_tenant
    from tenants.context import tenant_context

    def load(books: Books, books_date: date) -> None:
        batch = upload_file(name="invoices.csv", content=b"")
        batch.books_date = books_date
        load_batch(batch=batch, books=books)

    firm = create_tenant(slug="benchmark", owner_email="owner@example.com")
    first, second = invent_exports(count)
    steps = {
        "First load": lambda: load(first, FIRST_EXPORT),
        "The same file again": lambda: load(first, FIRST_EXPORT),
        "A month later, a tenth newly paid": lambda: load(second, SECOND_EXPORT),
        "billing_history": lambda: billing_history(SECOND_EXPORT),
        "billing_history, one customer": lambda: billing_history(SECOND_EXPORT, [1]),
        "ageing": lambda: ageing(SECOND_EXPORT),
    }
    for name, step in steps.items():
        started = time.perf_counter()
        with tenant_context(firm):
            step()
        print(f"{name:<36}{time.perf_counter() - started:7.2f} s", flush=True)


if __name__ == "__main__":
    with new_database():
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
