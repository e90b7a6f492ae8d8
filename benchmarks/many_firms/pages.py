"""What people wait for in the browser."""

import random
import time
import timeit
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from statistics import median, quantiles

import psutil
import requests
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.many_firms.inventing import EXCUSES
from benchmarks.many_firms.servers import wait_until, worker_is_idle
from benchmarks.many_firms.visiting import Visitor, on_the_list, signed_in
from tenants.models import Tenant

VISITS = 200
SETTLING_SECONDS = 15  # For the worker and the schedule to finish starting.
USERS, USERS_IN_LARGE_FIRM, CROWD_SECONDS = 20, 5, 60


def one_at_a_time(address: str, firms: Sequence[Tenant]) -> None:
    """Customers are those on the day's list, who are among the firm's largest. First visits count too."""
    time.sleep(SETTLING_SECONDS)
    _report_steadiness()
    for firm in firms:
        visitor = Visitor(address, firm)
        kinds = {"home": [""], "plan": ["collect/"], "party": [f"customers/{each}/" for each in on_the_list(firm)]}
        for kind, pages in kinds.items():
            wait_until(worker_is_idle)
            seconds = []
            for page in islice(cycle(pages), VISITS):
                began = time.perf_counter()
                visitor.open(page)
                seconds.append(time.perf_counter() - began)
            print(f"{kind} page of {firm.slug}: {_spread(seconds)}, at most {_most_queries(firm, pages)} queries")


def _report_steadiness() -> None:
    """A virtual machine's speed varies with its neighbours' work, and that sets how slow the slowest pages are."""
    seconds = timeit.repeat("[str({1: each}) for each in range(100_000)]", number=1, repeat=VISITS)
    print(f"A fixed loop of Python: {_spread(seconds)}")


def _most_queries(firm: Tenant, pages: list[str]) -> int:
    client, counts = signed_in(firm), []
    for page in pages:
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/t/{firm.slug}/{page}")
        counts.append(len(queries))
    return max(counts)


def crowd(address: str, large: Tenant, small: Sequence[Tenant]) -> None:
    """Nobody pauses. Each opens the home page, the plan and a customer, logs a reply, and starts again."""
    firms = [large] * USERS_IN_LARGE_FIRM + list(islice(cycle(small), USERS - USERS_IN_LARGE_FIRM))
    users = [(Visitor(address, firm), on_the_list(firm)) for firm in firms]
    seconds: list[float] = []
    errors: list[Exception] = []
    end = time.monotonic() + CROWD_SECONDS

    def work(visitor: Visitor, parties: list[int]) -> None:
        while time.monotonic() < end:
            party = random.choice(parties)
            steps = [partial(visitor.open, page) for page in ("", "collect/", f"customers/{party}/")]
            for step in [*steps, partial(visitor.log_reply, party, random.choice(EXCUSES))]:
                began = time.perf_counter()
                try:
                    step()
                except requests.RequestException as error:
                    errors.append(error)
                seconds.append(time.perf_counter() - began)

    with ThreadPoolExecutor(USERS) as pool:
        list(pool.map(work, *zip(*users, strict=True)))
    print(f"{USERS} users for {CROWD_SECONDS} s: {len(seconds)} steps, {len(errors)} errors, {_spread(seconds)}")
    print(f"  Memory of each part, with its children: {_megabytes_used()}")
    for error in errors[:5]:
        print(f"  {error}")
    began = time.monotonic()
    wait_until(worker_is_idle)
    print(f"The worker caught up {time.monotonic() - began:.0f} s later")


def _megabytes_used() -> str:
    """Pages that processes share are divided between them."""
    used = []
    for part in psutil.Process().children():
        for name in {"serve", "worker", "beat", "config.stack.hindsight_server"} & set(part.cmdline()):
            shares = (each.memory_full_info().pss for each in [part, *part.children()])
            used.append(f"{name} {sum(shares) / 1024**2:.0f} MB")
    return ", ".join(used)


def _spread(seconds: list[float]) -> str:
    return f"median {median(seconds) * 1000:.0f} ms, 95% under {quantiles(seconds, n=20)[-1] * 1000:.0f} ms"
