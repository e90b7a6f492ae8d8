"""Times loads and queries on a new database with no statistics: python benchmarks/load_ledger.py [ROWS]"""

import os
import random
import sys
import time
from dataclasses import replace
from datetime import date, timedelta

import psycopg
from stack import new_installation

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


def keep_without_statistics() -> None:
    with psycopg.connect(os.environ["DATABASE_OWNER_URL"]) as owner:
        for table in ("party", "invoice", "credit", "allocation"):
            owner.execute(f"ALTER TABLE ledger_{table} SET (autovacuum_enabled = false)")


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
    with new_installation():
        keep_without_statistics()
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
