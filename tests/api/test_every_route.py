"""Every route in the schema, with each kind of key. Schemathesis then sends what it can think of."""

import os
import re

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from requests import Request
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from decisions.collect.queries import todays_plan
from decisions.reports.cash import store_cash_forecast
from ledger.actions.credits import record_credit_note, write_off
from ledger.models import CustomerEvent, Invoice, Party
from tenants.context import tenant_context
from tests.api.calls import ROOT, Caller
from tests.support.cast import TODAY, day
from tests.support.furnished import contents, furnish, secret_of
from tests.support.routes import PARAMETER, routes

EXAMPLES = int(os.environ.get("API_EXAMPLES", "3"))  # For each operation. Raise it after changing a route.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
NEED_NO_KEY = {"", "docs/", "schema/", "{}"}


@pytest.fixture(scope="module")
def described():
    return Client(SERVER_NAME="localhost").get(f"{ROOT}schema/").json()


@pytest.fixture(scope="module")
def operations(described):
    return [
        (method, re.sub(r"{\w+}", "{}", path.removeprefix(ROOT)))
        for path, methods in described["paths"].items()
        for method in methods
    ]


@pytest.fixture
def ids(acme, api):
    """Of one of Acme's records, for each list."""
    furnish(acme)
    with tenant_context(acme):
        party = Party.objects.get(name=secret_of(acme))
        record_credit_note(party=party, day=TODAY, amount=100, currency="INR", reason=secret_of(acme))
        write_off(invoice=Invoice.objects.get(number=secret_of(acme)), day=TODAY, amount=1, reason=secret_of(acme))
        CustomerEvent.objects.create(party=party, kind="note", date=TODAY, note=secret_of(acme))
        store_cash_forecast(todays_plan())
    acme.jobs.update(state="done", attempts=1)  # Or the plan would be waiting for them.
    job = api.get("plan/", as_of=day(-1)).json()["id"]

    class Ids(dict):
        def __missing__(self, name):
            return self.setdefault(name, api.listed(f"{name}/")[-1]["id"])

    decision = api.listed("plan/", party=party.pk)[0]["decision"]
    return Ids(jobs=job, parties=party.pk, profiles=party.pk, decisions=decision)


def call(caller, method, route, ids):
    """With a body that succeeds for Acme's own key. It is then undone."""
    party = ids["parties"]
    bodies = {
        "sync/": {"source": "tally", "invoices": []},
        "reviews/{}/answer/": {"answer": "no"},
        "promises/": {"party": party, "due_date": day(3)},
        "replies/": {"party": party, "text": "Soon", "channel": "call"},
        "purchase-requests/": {"item": "Iron", "quantity": "1", "need_by": day(9), "quotes": [{"party": party}]},
        "purchase-requests/{}/quotes/": {"party": party},
        "decisions/{}/choice/": {"kind": "done"},
        "decisions/{}/outcome/": {"kind": "paid", "amount": "1"},
    }
    path = route.format(ids[route.partition("/")[0]]) if "{}" in route else route
    with transaction.atomic():
        response = caller.get(path) if method == "get" else caller.post(path, bodies[route])
        transaction.set_rollback(True)
    return response


def test_the_schema_is_valid_and_has_every_route(operations, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    served = {PARAMETER.sub("{}", route.removeprefix("api/v1/")) for route in routes() if route.startswith("api/v1/")}
    assert served - NEED_NO_KEY == {route for _, route in operations}


def test_each_route_serves_its_own_firm_by_role_and_no_other(acme, api, reader, outsider, operations, ids):
    for method, route in operations:
        own, read_only, theirs = (call(each, method, route, ids) for each in (api, reader, outsider))
        assert own.status_code in (200, 201, 202), (route, own.json())
        assert "no-store" in own["Cache-Control"], route
        assert read_only.status_code == (200 if method == "get" else 403), route
        assert call(Caller(""), method, route, ids).status_code == 401, route
        assert secret_of(acme) not in theirs.text, route
        if "{}" in route:
            assert theirs.status_code == 404, route
        elif method == "post" and route != "sync/":
            assert "does not exist" in theirs.json()["error"]["problems"][0]["message"], route
        elif "results" in own.json():
            assert own.json()["results"], route
            assert not [each for each in theirs.json().get("results", []) if each in own.json()["results"]], route


def test_another_firms_sync_changes_nothing_of_ours(acme, api, outsider):
    api.part_paid()
    before = contents(acme)
    outsider.part_paid()
    outsider.sync(invoices=[{"external_id": "i1", "void": True}])
    assert contents(acme) == before


def test_schemathesis_finds_no_server_error_or_schema_violation(committed_db, api, ids, settings):
    settings.API_REQUESTS_A_MINUTE = 10**6
    schema = schemathesis.openapi.from_wsgi(f"{ROOT}schema/", WSGIHandler())
    for operation in (each.ok() for each in schema.get_all_operations()):
        route = re.sub(r"{\w+}", "{}", operation.path.removeprefix(ROOT))
        succeeded = call(api, operation.method, route, ids)  # Which random requests seldom do.
        operation.validate_response(
            schemathesis.Response(
                succeeded.status_code,
                {name: [value] for name, value in succeeded.items()},
                succeeded.content,
                Request(operation.method, f"http://localhost{operation.path}").prepare(),
                elapsed=0,
                verify=False,
            )
        )
    for operation in schema.get_all_operations():
        _probe(operation.ok(), api.token, ids)


def _probe(operation, token, ids):
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

    @seed(7)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=cases, of_our_records=st.booleans())
    def probe(case, of_our_records):
        if of_our_records:
            for name in case.path_parameters or ():
                case.path_parameters[name] = ids[operation.path.removeprefix(ROOT).partition("/")[0]]
            if isinstance(case.body, dict) and "party" in case.body:
                case.body["party"] = ids["parties"]
        case.call_and_validate(headers={"Authorization": f"Bearer {token}"}, checks=CHECKS)

    probe()
