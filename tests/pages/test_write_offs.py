import pytest
from bs4 import BeautifulSoup

from ledger.actions.credits import reverse_credit
from ledger.models import Credit
from tenants.context import tenant_context
from tests.support.balances import owed
from tests.support.cast import TODAY, bill, day, pay


@pytest.fixture
def invoice(acme, kaveri):
    with tenant_context(acme):
        return bill(kaveri, 500, due=-10, number="S/88")


def write_off(client, invoice, on):
    values = {"amount": "500", "reason": "Bad debt", "day": "" if on is None else day(on)}
    return client.post(f"/t/acme/invoices/{invoice.pk}/write-off/", values)


def test_the_form_offers_today(bob, invoice):
    page = BeautifulSoup(bob.get(f"/t/acme/invoices/{invoice.pk}/write-off/").text, "html.parser")
    assert page.select_one("input[name=day]")["value"] == str(TODAY)


@pytest.mark.parametrize(("typed", "dated"), [(-7, -7), (-40, -40), (None, 0)])
def test_a_write_off_counts_from_its_date(acme, bob, invoice, typed, dated):
    assert write_off(bob, invoice, typed).status_code == 302
    with tenant_context(acme):
        assert Credit.objects.get().date == day(dated)
        assert (owed(dated - 1), owed(dated)) == ([500] if dated > -40 else [], [])


@pytest.mark.parametrize(
    ("on", "error"),
    [
        (1, "That date has not come yet."),
        (-41, "Invoice S/88 is dated 8 May 2026, so it cannot be written off before then."),
        (-6, "Invoice S/88 was reopened on 12 Jun 2026. Choose that day or a later one."),
    ],
)
def test_a_day_that_it_cannot_have_is_refused_with_the_reason(acme, bob, invoice, on, error):
    with tenant_context(acme):
        reverse_credit(credit=pay(invoice.party, 500, on=-8), day=day(-5), reason="Bounced")
    page = write_off(bob, invoice, on).text
    assert error in page
    assert f'value="{day(on)}"' in page
    with tenant_context(acme):
        assert owed() == [500]
