import gzip
import json

import pytest
from django.test import Client

from ledger.sources.tally import agent as source
from ledger.sources.tally import exchange
from tests.connections.histories import (
    connection_of,
)
from tests.connections.serving import Answer, StandIn
from tests.connections.tally_agent import PAGE, download, post


def test_the_key_opens_nothing_else_and_ends_with_the_next_download(acme, other, alice, tally, agent):
    key, packed = agent.SETTINGS["key"], gzip.compress(b'{"trouble": "closed"}')
    visitor = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {key}"})
    assert [visitor.get(each).status_code for each in ("/api/v1/invoices/", PAGE)] == [401, 302]
    assert [post(key, packed, f"/agents/tally/{slug}/").status_code for slug in ("acme", "other", "none")] == [
        200,
        401,
        401,
    ]
    assert post("", packed).status_code == 401
    assert key not in str(vars(connection_of(acme)))
    download(alice, tally.port)
    assert post(key, packed).status_code == 401


@pytest.mark.parametrize(
    ("packed", "said"),
    [
        (b"not packed", "cannot read"),
        (gzip.compress(b"[]"), "cannot read"),
        (gzip.compress(b"{}"), "cannot read"),
        (gzip.compress(b" " * 2000), "larger than"),
        (gzip.compress(b'{"answers": {"companies": "<!DOCTYPE a><ENVELOPE/>"}}'), "cut off or damaged"),
    ],
    ids=["not packed", "a list", "no answers", "too large", "a doctype"],
)
def test_a_bad_message_is_refused_in_words(agent, monkeypatch, packed, said):
    monkeypatch.setattr(exchange, "MAX_UNPACKED_BYTES", 1000)
    assert said in post(agent.SETTINGS["key"], packed).json()["message"]


def test_the_agent_sends_only_its_own_requests_whatever_it_is_told(agent):
    step = {"company": "</SVCURRENTCOMPANY><X>", "start": 20260401, "after": 0, "upto": 9}
    assert "<X>" not in agent.request_for("vouchers", step)
    with pytest.raises(KeyError):
        agent.request_for("import", step)
    with pytest.raises(ValueError, match="format code"):
        agent.request_for("vouchers", step | {"upto": "9 OR $$Anything"})


def test_the_agent_reports_an_answer_that_a_proxy_refuses_as_too_large(monkeypatch):
    with StandIn() as munshi:
        munshi.faults.extend([Answer(status=413), Answer({"step": {}})])
        monkeypatch.setattr(source, "SETTINGS", {"address": munshi.url, "key": "a key"})
        assert source.tell_munshi({"answers": {}}) == {"step": {}}
    assert json.loads(gzip.decompress(munshi.requests[-1].body)) == {"trouble": "large"}


def test_a_port_that_is_none_starts_nothing(alice):
    assert "usually 9000" in alice.post(f"{PAGE}tally/agent/", {"port": "70000"}, follow=True).text
    assert "Waiting for the agent" not in alice.get(PAGE).text
