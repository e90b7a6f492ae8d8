"""Times `sync/` over HTTP, on a new database: python -m benchmarks.sync_api [INVOICES]

One firm is sent a tenth of the invoices, and another all of them. No worker runs. The file also runs, as it is, in a
checkout of release 0.1.0.
"""

import json
import random
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple
from urllib.request import Request, urlopen
from wsgiref.simple_server import WSGIRequestHandler, make_server

import psutil

from benchmarks.stack import new_installation

INVOICES_A_BATCH = 2000
INVOICES_A_CUSTOMER = 50
PAID_SHARE = 0.8
LAST_DAY = date(2024, 6, 30)


class Taken(NamedTuple):
    clock: float
    processor: float


def invent_batches(count: int, *, paid: bool) -> Iterator[bytes]:
    chance, customers = random.Random(1), range(max(count // INVOICES_A_CUSTOMER, 1))
    batch: dict[str, Any] = {"parties": [{"external_id": f"p{each}", "name": f"Customer {each}"} for each in customers]}
    for start in range(0, count, INVOICES_A_BATCH):
        batch |= {"source": "benchmark", "invoices": [], "receipts": []}
        for row in range(start, min(start + INVOICES_A_BATCH, count)):
            issued, amount = LAST_DAY - timedelta(chance.randrange(90, 1500)), f"{chance.randrange(1, 10**6)}.50"
            money = {"party": f"p{chance.choice(customers)}", "amount": amount, "currency": "INR"}
            dates = {"issue_date": issued, "due_date": issued + timedelta(30)}
            batch["invoices"].append({"external_id": f"i{row}", "number": f"INV-{row}"} | money | dates)
            if paid and chance.random() < PAID_SHARE:
                receipt = {"external_id": f"r{row}", "date": issued + timedelta(chance.randrange(90))}
                batch["receipts"].append(receipt | money | {"allocations": [{"invoice": f"i{row}", "amount": amount}]})
        yield json.dumps(batch, default=str).encode()
        batch = {}


class Quiet(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def new_key(slug: str) -> str:
    from api.actions import create_key
    from api.models import ApiKey
    from tenants.actions import create_tenant
    from tenants.context import tenant_context

    with tenant_context(create_tenant(slug=slug, owner_email="owner@example.com")):
        return create_key(name="Benchmark", access=ApiKey.Access.READ_WRITE)[1]


def processor_seconds() -> float:
    """Of this process and of PostgreSQL, which it started. Unlike the clock, a busy machine changes it little."""
    seconds, this = 0.0, psutil.Process()
    for process in (this, *this.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # Its own, and that of its children that have ended.
    return seconds


def send(address: str, key: str, batches: list[bytes]) -> Taken:
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    started, used = time.perf_counter(), processor_seconds()
    for number, batch in enumerate(batches):
        with urlopen(Request(address, batch, headers | {"Idempotency-Key": f"{started}-{number}"})) as response:
            response.read()
    return Taken(time.perf_counter() - started, processor_seconds() - used)


def measure(count: int) -> None:
    from config.wsgi import application

    with make_server("127.0.0.1", 0, application, handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/api/v1/sync/"
        send(address, new_key("warm-up"), list(invent_batches(100, paid=True)))
        for name, paid in (("Invoices alone", False), ("With a receipt for four in five", True)):
            taken = []
            for size in (count // 10, count):
                key, batches = new_key(f"firm-{size}-{int(paid)}"), list(invent_batches(size, paid=paid))
                taken.append(send(address, key, batches))
                report(name, size, taken[-1])
            report("  and the same again", count, send(address, key, batches))
            growth = taken[1].processor / taken[0].processor
            print(f"  Ten times the rows took {growth:.1f} times the processor time.", flush=True)
        server.shutdown()


def report(name: str, size: int, taken: Taken) -> None:
    used = f"{taken.processor:8.2f} s of processor time{size / taken.processor:9,.0f} a second of that"
    print(f"{name:<34}{size:>9,} invoices{taken.clock:8.2f} s{used}", flush=True)


if __name__ == "__main__":
    with new_installation():
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
