"""One installation on separate servers: its main loop, then its faults, what its logs say of both, and a restore."""

import json
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, cycle
from urllib.parse import urlsplit

import psutil
import requests

from config.stack import supervisor as supervising
from memory import gateway
from tenants.models import Tenant
from tests.operations.released import BACKUPS, notes_on
from tests.servers.clerk import PASSWORD, NotAcknowledgedError
from tests.servers.installation import PARTS, WORKERS, pid_of, tend_until
from tests.support.banks import remembered
from tests.support.cast import TODAY
from tests.support.commands import wait_for
from tests.support.model import HANG_UP, KEY, Reply, failure
from tests.support.processes import kill_family

SECONDS_BETWEEN_WRITES = 1.5  # In each firm.
UNCLEAR_REPLY = "Let us see how things go"  # The rules make nothing of it, so the model is asked.
RUBBISH = [
    failure(429, retry_after=1),
    "}{ not an answer",
    Reply(body=b"<html>\xff"),
    {"kind": "promise", "date": "never"},
    HANG_UP,
]
# The cash forecast and a connection's timer rest for minutes between runs.
# A sync that is killed six times running gives up, and the next one goes on from its last page.
UNFINISHED = """
    SELECT handler, state FROM tenants_job
    WHERE state <> 'done' AND handler !~ 'reports.cash|ledger.tick' AND (handler, state) <> ('ledger.sync', 'failed')
"""
ODDS_OF_A_KILL = {
    **dict.fromkeys(WORKERS, 12),
    "beat": 2,
    "web-1": 3,
    "web-2": 3,
    "redis": 4,
    "postgres": 3,
    "memory": 1,
}


def documents_and_episodes(servers, clerk):
    episodes = servers.query("SELECT document_id, text FROM memory_episode WHERE tenant_id = %s", [clerk.id])
    return remembered(Tenant(uid=clerk.uid)), sorted(episodes)


def wait_for_jobs(servers):
    def are_done():
        unfinished = servers.query(UNFINISHED)
        assert "failed" not in {state for _, state in unfinished}, unfinished
        return not unfinished

    wait_for(are_done, "the jobs to be done")


def test_the_main_loop_runs_on_separate_servers(servers, unattended, clerks, mail_server, hindsight, model):
    clerk = clerks[0]
    wait_for(lambda: f"Buyer 9 {clerk.secret}" in clerk.page("collect/"), "the plan")

    clerk.send_reminder(clerk.silent.pop())
    wait_for(lambda: mail_server.received, "the e-mail")
    assert "50,000" in clerk.page(re.search(r"/statement/\S+/", mail_server.texts[0])[0])

    card = clerk.paste_reply(f"Our client has not paid. Will pay in 5 days, {clerk.secret}")
    clerk.submit(card, **{"points-0-kind": "promise"})
    clerk.record_payment("first", 12_345)
    wait_for_jobs(servers)
    plan = json.loads(servers.run("plan", "--tenant", clerk.slug, "--json"))["items"]
    assert [item["customer"] for item in plan if item["hold"] == "promise"] == [f"Buyer 0 {clerk.secret}"]
    assert "37655.00" in {item["open_amount"] for item in plan}

    documents, episodes = documents_and_episodes(servers, clerk)
    assert documents == episodes
    assert any("Our client has not paid" in text for _, text in documents)
    assert servers.query("SELECT count(*) FROM kombu_message") == [(0,)]
    assert servers.redis().info("commandstats")["cmdstat_lpush"]["calls"] > 0
    assert all("Request answered" in servers.log(part) for part in ("web-1", "web-2"))
    assert all("Job done" in servers.log(worker) for worker in WORKERS)


class Writer:
    """Keeps one firm busy, and notes each write that a page acknowledged."""

    def __init__(self, clerk):
        self.clerk, self.attempts, self.refused = clerk, 0, 0
        self.acknowledged = {"call": [], "payment": [], "reply": [], "reminder": []}

    def run(self, stop):
        for number, kind in zip(count(1), cycle(self.acknowledged)):
            try:
                self.acknowledged[kind].append(self._write(kind, number))
            except (NotAcknowledgedError, requests.RequestException):
                self.refused += kind != "reminder"  # A second approval should be refused.
            self.attempts += 1
            if stop.wait(SECONDS_BETWEEN_WRITES):
                return

    def _write(self, kind, number):
        clerk, text = self.clerk, f"{UNCLEAR_REPLY}, {self.clerk.secret} {number}"
        if kind == "reminder":  # Each is approved twice where there is time, as someone unsure of the first would.
            return clerk.send_reminder(clerk.silent[number // 8 % len(clerk.silent)])
        if kind == "payment":
            clerk.record_payment(text, number)
        else:
            (clerk.log_call if kind == "call" else clerk.paste_reply)(text)
        return text


@contextmanager
def steady_writes(writers, *, beside):
    stop = threading.Event()
    with ThreadPoolExecutor(len(writers) + 1) as pool:
        running = [pool.submit(writer.run, stop) for writer in [*writers, beside]]

        def go_on(writes):
            """Return when every firm has tried that many more."""
            goals = {writer: writer.attempts + writes for writer in writers}
            while any(writer.attempts < goal for writer, goal in goals.items()):
                time.sleep(0.2)
                assert not any(each.done() for each in running), [each.exception(0) for each in running if each.done()]

        try:
            yield go_on
        finally:
            stop.set()
    for each in running:
        each.result()


def kill_the_worker_that_is_sending(servers, mail_server):
    """At the worst moment: the mail server has the message, and the worker has not heard so."""
    killed, one_at_a_time = [], threading.Lock()

    def kill_the_sender(its_port):
        def is_sending(process):
            return any(each.laddr.port == its_port for each in process.net_connections())

        with one_at_a_time:
            for worker in WORKERS:
                with suppress(psutil.Error):  # Then the next e-mail will do.
                    if not killed and any(map(is_sending, servers.processes(worker))):
                        killed.append(worker)
                        servers.kill(worker)

    mail_server.on_data = kill_the_sender
    return wait_for(lambda: killed, "a worker to send an e-mail")[0]


def kill_at_random(servers, supervisor, hindsight, chance):
    """Kill one part at any moment, and return when it is back."""
    time.sleep(chance.uniform(0, 3))
    [part] = chance.choices(list(ODDS_OF_A_KILL), list(ODDS_OF_A_KILL.values()))
    keeper = supervisor if part == "memory" else servers.supervisor
    starts = servers.log(part).count("Starting the") if part in (*WORKERS, "beat") else None
    kill_family(dead := pid_of(keeper, part))
    others = {"memory": hindsight.is_ready, "redis": servers.redis_is_up, "postgres": servers.postgres_is_up}

    def is_back():
        if starts is not None:
            return servers.log(part).count("Starting the") > starts
        return pid_of(keeper, part) != dead and others.get(part, servers.pages_are_up)()

    tend_until(keeper, is_back, part)


def test_nothing_is_lost_when_each_server_is_killed_in_turn_and_then_at_random(
    servers, clerks, unattended, mail_server, supervisor, hindsight, model, monkeypatch, pytestconfig
):
    monkeypatch.setattr(supervising, "LONGEST_PAUSE_SECONDS", supervising.FIRST_PAUSE_SECONDS)
    kills, chance = pytestconfig.option.kills, random.Random(1)
    writers, answers = [Writer(clerk) for clerk in clerks], cycle(RUBBISH)
    model.always(lambda _: next(answers))
    pids = {part: pid_of(servers.supervisor, part) for part in PARTS}

    with steady_writes(writers, beside=unattended) as go_on:
        worker = kill_the_worker_that_is_sending(servers, mail_server)
        go_on(2)
        tend_until(servers.supervisor, lambda: servers.log(worker).count("Starting the worker") > 1, "a new worker")

        kill_family(pid_of(supervisor, "memory"))
        go_on(2)
        tend_until(supervisor, hindsight.is_ready, "Hindsight")

        go_on(2)
        servers.kill("redis")
        go_on(3)
        tend_until(servers.supervisor, servers.redis_is_up, "Redis")
        go_on(2)
        assert [writer.refused for writer in writers] == [0, 0]  # Only the database's absence stops a write.

        servers.kill("postgres")
        go_on(3)
        tend_until(servers.supervisor, servers.postgres_is_up, "PostgreSQL")
        go_on(4)
        assert {part for part in PARTS if pid_of(servers.supervisor, part) != pids[part]} == {worker}  # The rest held.

        for _ in range(kills):
            kill_at_random(servers, supervisor, hindsight, chance)
        go_on(1)

    unattended.catch_up()
    servers.query("UPDATE tenants_job SET run_after = now() WHERE state = 'queued' RETURNING id")
    model.always(failure(400))
    wait_for_jobs(servers)

    assert all(writer.refused for writer in writers)
    unattended.assert_nothing_is_lost_or_doubled()
    clerks = [*clerks, unattended.clerk]
    for writer in writers:
        assert_every_acknowledged_write_is_there_once(servers, writer)
        documents, episodes = documents_and_episodes(servers, writer.clerk)
        assert documents == episodes
        for note in writer.acknowledged["call"]:
            assert sum(bool(re.search(rf"{note}\b", text)) for _, text in documents) == 1
        assert all(writer.clerk.secret in writer.clerk.page(path) for path in ("collect/", "customers/"))
        assert firms_named_in([*writer.clerk.seen, *documents], clerks) == {writer.clerk.slug}

    states = dict(servers.query("SELECT \"to\", state FROM sending_message WHERE state <> 'cancelled'"))
    assert set(Counter(mail_server.recipients).values()) == {1}
    assert set(states.values()) == {"sent", "unknown"}
    assert {to for to, state in states.items() if state == "sent"} < set(mail_server.recipients)
    assert Counter(states.values())["unknown"] <= 1 + len(WORKERS) * (1 + kills)  # What each had in hand at a death.
    for said in [*mail_server.received, *model.requests]:
        assert len(firms_named_in([said], clerks)) <= 1
    setbacks = {label for (label,) in servers.query("SELECT label FROM tenants_tally WHERE name = 'model_setbacks'")}
    assert {"rate_limited", "malformed"} <= setbacks


def assert_every_acknowledged_write_is_there_once(servers, writer):
    columns = {
        "call": "note FROM ledger_interaction",
        "payment": "reference FROM ledger_credit",
        "reply": "text FROM collect_pendingreply",
        "reminder": '"to" FROM sending_message',
    }
    for kind, column in columns.items():
        stored = Counter(text for (text,) in servers.query(f"SELECT {column} WHERE tenant_id = %s", [writer.clerk.id]))
        assert {stored[text] for text in writer.acknowledged[kind]} == {1}, kind


def firms_named_in(texts, clerks):
    return {clerk.slug for clerk in clerks for text in texts if clerk.secret in str(text).lower()}


def test_every_line_logged_is_json_with_no_text_of_a_firms_and_no_secret(servers, clerks, unattended, mail_server):
    clerks = [*clerks, unattended.clerk]
    logged = "".join(map(servers.log, PARTS))
    hidden = [PASSWORD, KEY, servers.password, servers.settings["SECRET_KEY"], servers.settings["HINDSIGHT_API_KEY"]]
    hidden += unattended.zoho.tokens.issued
    hidden += [urlsplit(clerk.link).path.split("/")[-2] for clerk in clerks]
    hidden += re.findall(r"/statement/\w+/(\w+)/", " ".join(mail_server.texts))

    assert all({"time", "level", "event"} <= json.loads(line).keys() for line in logged.splitlines())
    assert '"route": "accounts/' in logged
    assert firms_named_in([logged], clerks) == set()
    assert [secret for secret in hidden if secret in logged] == []


def test_a_backup_from_the_embedded_postgres_replaces_everything_while_the_servers_run(servers, clerks, hindsight):
    notes = notes_on(BACKUPS[-1])
    servers.run("restore", BACKUPS[-1], "--replace", DATABASE_OWNER_URL=servers.owner_url)

    key = {"Authorization": f"Bearer {notes['api_key']}"}
    assert clerks[0].request("GET", f"/api/v1/ageing/?as_of={TODAY}", headers=key).json() == notes["ageing"]
    assert not any(gateway.banks_exist(Tenant(uid=clerk.uid)) for clerk in clerks)
