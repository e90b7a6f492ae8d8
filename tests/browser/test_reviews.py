import threading

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer
from django.test.testcases import QuietWSGIRequestHandler
from playwright.sync_api import expect

from decisions.collect.planning import build_plan
from decisions.reports.cash import store_cash_forecast
from ledger.actions.parties import add_party
from ledger.views import reviews as view
from tenants.context import tenant_context
from tests.browser.auditing import PHONE, audit
from tests.reviews.asking import note_answers, one_of_each_kind
from tests.support.cast import TODAY, bill


@pytest.fixture
def home(committed_db, acme, kaveri, bob):
    """Serves a firm that has one review of each kind. Gives the address of its Home, and Bob's cookies."""
    with tenant_context(acme):
        for party in (kaveri, add_party(name="Meru Tools")):
            bill(party, 184_500, due=-18)
        one_of_each_kind(kaveri, add_party(name="Kaveri Castings Private Limited"))
        store_cash_forecast(build_plan(TODAY))
    with ThreadedWSGIServer(("127.0.0.1", 0), QuietWSGIRequestHandler) as server:
        server.set_app(WSGIHandler())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        yield (
            f"{root}/t/acme/",
            [{"name": name, "value": each.value, "url": root} for name, each in bob.cookies.items()],
        )
        server.shutdown()


def test_a_member_goes_from_home_to_the_reviews_and_answers_one_on_a_phone(home, page, monkeypatch):
    (address, cookies), answers = home, note_answers(monkeypatch, view)
    page.context.add_cookies(cookies)
    page.set_viewport_size(PHONE)
    page.goto(address)
    page.get_by_role("link", name="12 reviews to answer").click()
    expect(page.get_by_role("heading", name="12 reviews to answer")).to_be_visible()
    audit(page)
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_role("heading", name="11 reviews to answer")).to_be_visible()
    assert [yes for _, yes in answers] == [False]
