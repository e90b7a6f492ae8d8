"""Calling the API, and the items that tests send."""

import json

from django.test import Client

from api.actions import create_key
from api.models import ApiKey
from tenants.context import tenant_context

ROOT = "/api/v1/"
KAVERI = {"external_id": "p1", "name": "Kaveri Castings"}


def invoice(external_id="i1", amount="8000.00", **more):
    dates = {"issue_date": "2026-04-01", "due_date": "2026-05-01"}
    return {"external_id": external_id, "party": "p1", "number": f"S/{external_id}", "amount": amount} | dates | more


def receipt(external_id="r1", amount="3000.00", to=None, **more):
    """`to` is an amount for each invoice's external id."""
    item = {"external_id": external_id, "party": "p1", "date": "2026-05-09", "amount": amount} | more
    return item if to is None else item | {"allocations": shares(to)}


def shares(amounts):
    return [{"invoice": external_id, "amount": amount} for external_id, amount in amounts.items()]


def problems(response, status=400):
    assert response.status_code == status, response.json()
    return {(each["item"], each["field"]) for each in response.json()["error"]["problems"]}


class Caller:
    def __init__(self, token):
        self.token = token
        self.client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})

    @classmethod
    def of(cls, firm, access=ApiKey.Access.READ_WRITE):
        with tenant_context(firm):
            return cls(create_key(name="Connector", access=access)[1])

    def get(self, path, **query):
        return self.client.get(path if "://" in path else ROOT + path, query or None)

    def post(self, path, body, key=None):
        text = body if isinstance(body, str | bytes) else json.dumps(body, default=str)
        headers = {"Idempotency-Key": key} if key else {}
        return self.client.post(ROOT + path, text, content_type="application/json", headers=headers)

    def read(self, path, **query):
        response = self.get(path, **query)
        assert response.status_code == 200, response.json()
        return response.json()

    def listed(self, path, **query):
        return self.read(path, **query)["results"]

    def one(self, path, external_id):
        [found] = self.listed(path, external_id=external_id)
        return found

    def act(self, path, status=201, **body):
        response = self.post(path, body)
        assert response.status_code == status, response.json()
        return response.json()

    def try_sync(self, key=None, **batch):
        return self.post("sync/", {"source": "tally"} | batch, key)

    def sync(self, **batch):
        return self.act("sync/", 200, **{"source": "tally"} | batch)

    def part_paid(self):
        return self.sync(parties=[KAVERI], invoices=[invoice()], receipts=[receipt(to={"i1": "3000.00"})])

    def open_amounts(self):
        return {each["number"]: each["open_amount"] for each in self.listed("invoices/", void="false")}

    def owed(self, as_of=None):
        """The total, and what is unapplied."""
        line = self.read("ageing/", **({"as_of": as_of} if as_of else {})).get("INR", {})
        return line.get("total", "0.00"), line.get("unapplied", "0.00")
