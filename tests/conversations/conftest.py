"""These tests show what a clerk gets by pasting what a customer said, and confirming the card as it opens."""

from datetime import timedelta

import pytest

from decisions.collect.planning import build_plan
from decisions.reports.receipts import forecast_receipts
from ledger.queries.promises import promise_verdicts
from tenants.context import current_tenant, tenant_context
from tests.collect.desk import confirm, paste, row_of
from tests.support.cast import TODAY, bill, day, pay, work


class Clerk:
    """Bob, dealing with Kaveri, who owes 60,000 on S/1 and 40,000 on the later S/2."""

    def __init__(self, firm, party, client, clock):
        self.firm, self.party, self.client, self.clock = firm, party, client, clock

    def hears(self, text, **changes):
        response = confirm(self.client, paste(self.client, self.party, text), **changes)
        assert response.status_code == 302, response.text

    def post(self, step, **typed):
        return self.client.post(f"/t/acme/collect/{self.party.pk}/{step}/", typed)

    def sends(self, **typed):
        form = self.client.get(f"/t/acme/collect/{self.party.pk}/send/").context["form"]
        return self.post("send", **{name: value for name, value in form.initial.items() if value} | typed)

    def __call__(self, function, *args, **kwargs):
        with tenant_context(self.firm):
            return function(self.party, *args, **kwargs)

    def is_paid(self, amount, *, on):
        self.waits_until(on)
        self(pay, amount, on=on)

    def waits_until(self, offset):
        self.clock.shift(timedelta((day(offset) - self.firm.today()).days))

    @property
    def row(self):
        return self(lambda party: (row := row_of(party), row.situation, row.advice)[0])

    @property
    def promises(self):
        verdicts = self(lambda party: promise_verdicts(current_tenant().today())[party.pk])
        return [(each.terms.amount // 100, each.status) for each in verdicts]

    @property
    def cash(self):
        return self(lambda _: forecast_receipts(build_plan(TODAY).rows.all(), TODAY, {})[0][0])


@pytest.fixture
def clerk(acme, kaveri, bob, clock, settings):
    settings.SESSION_COOKIE_AGE = 10**8
    with tenant_context(acme):
        bill(kaveri, 60000, due=-12, number="S/1")
        bill(kaveri, 40000, due=-10, number="S/2")
    work()
    return Clerk(acme, kaveri, bob, clock)
