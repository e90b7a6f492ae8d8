"""What holds for any request: retries, limits and the shape of errors."""

from datetime import timedelta

import pytest

from api.actions import forget_old_responses
from tenants.context import tenant_context
from tests.api.calls import KAVERI, ROOT, Caller, invoice
from tests.support.threads import at_once

BATCH = {"parties": [KAVERI], "invoices": [invoice()]}


def test_a_retry_gets_the_first_answer_and_undoes_nothing_since(api, outsider):
    first = api.try_sync("k", **BATCH)
    api.sync(invoices=[invoice(amount="7000")])
    again = api.try_sync("k", **dict(reversed(BATCH.items())))
    assert (again.content, again["Idempotent-Replayed"]) == (first.content, "true")
    assert api.owed()[0] == "7000.00"
    assert "Idempotent-Replayed" not in outsider.try_sync("k", **BATCH)


def test_a_key_is_refused_for_another_request_until_it_is_forgotten(acme, api, clock):
    api.try_sync("k", **BATCH)
    assert api.try_sync("k", parties=[KAVERI]).status_code == 422
    clock.shift(timedelta(days=4))
    with tenant_context(acme):
        forget_old_responses()
    assert api.try_sync("k", parties=[KAVERI]).status_code == 200


def test_neither_a_refusal_nor_a_dry_run_uses_up_the_key(api):
    assert api.try_sync("k", invoices=[invoice()]).status_code == 400
    assert api.try_sync("k", dry_run=True, **BATCH).status_code == 200
    assert api.try_sync("k", **BATCH).json()["counts"]["invoices"]["created"] == 1


@pytest.mark.parametrize(("key", "told_created"), [("k", 4), (None, 1)])
def test_racing_copies_of_a_batch_take_effect_once(committed_db, api, key, told_created):
    answers = at_once(*[lambda: Caller(api.token).try_sync(key, **BATCH).json()] * 4)
    assert sum(each["counts"]["invoices"]["created"] for each in answers) == told_created
    assert api.owed()[0] == "8000.00"


def test_every_refusal_has_one_shape(api, reader, settings):
    settings.API_MAX_BODY_BYTES = 200_000
    refusals = [
        (400, api.post("sync/", "{")),
        (400, api.post("sync/", "")),
        (400, api.post("sync/", "[]")),
        (400, api.post("sync/", b'{"source": "\xff"}')),
        (400, api.post("sync/", "[" * 100_000)),
        (400, api.post("sync/", '{"a":' * 20 + "1" + "}" * 20)),
        (400, api.post("sync/", '{"source": ' + "9" * 5000 + "}")),
        (400, api.try_sync(parties=[{"external_id": "\ud800", "\ud800": 1}])),
        (400, api.try_sync("k" * 201)),
        (400, api.post("promises/", {"party": 10**30, "ammount": "1"})),
        (400, api.get("invoices/", updated_since="yesterday")),
        (400, api.get("invoices/", open="maybe")),
        (400, api.get("invoices/", cursor="x")),
        (400, api.get("invoices/", number="\0")),
        (400, api.get("ageing/", as_of="0001-01-01")),
        (400, api.get("ageing/", asof="2026-04-01")),
        (400, api.get("invoices/", status="open")),
        (400, api.get("plan/", updated_since="yesterday")),
        (401, Caller("nonsense").get("invoices/")),
        (403, reader.try_sync()),
        (404, api.get(f"invoices/{10**30}/")),
        (404, api.post("nowhere/", {})),
        (405, api.post("invoices/", {})),
        (406, api.client.get(f"{ROOT}invoices/", headers={"Accept": "text/csv"})),
        (411, api.client.generic("POST", f"{ROOT}sync/", headers={"Transfer-Encoding": "chunked"})),
        (413, api.post("sync/", " " * 200_001)),
        (415, api.client.post(f"{ROOT}sync/", {"source": "tally"})),
    ]
    for status, response in refusals:
        assert (response.status_code, list(response.json()["error"])) == (status, ["code", "message", "problems"])


def test_a_replayed_202_still_says_where_to_poll(api):
    need = {"item": "Iron", "quantity": "1", "need_by": "2026-07-01"}
    first, again = (api.post("purchase-requests/", need, key="k") for _ in range(2))
    assert again["Idempotent-Replayed"] == "true"
    assert (again.status_code, again["Location"], again["Retry-After"]) == (202, first.json()["url"], "2")
