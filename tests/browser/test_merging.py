import threading

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer
from django.test.testcases import QuietWSGIRequestHandler
from playwright.sync_api import expect

from ledger.actions.parties import add_contact, add_party
from tenants.context import tenant_context
from tests.browser.auditing import PHONE, audit
from tests.ledger.twins import load_shared_bill
from tests.support.cast import bill


@pytest.fixture
def duplicates(committed_db, acme, kaveri, bob):
    """Serves a firm that has one customer under two names. Gives the address of its duplicates, and Bob's cookies."""
    with tenant_context(acme):
        for party, amount in ((kaveri, 170_000), (add_party(name="M/s. Kaveri Castings Private Limited"), 18_000)):
            bill(party, amount, due=-47, number="Opening"), add_contact(party=party, phone="9876543210")
            load_shared_bill(party.name)
    with ThreadedWSGIServer(("127.0.0.1", 0), QuietWSGIRequestHandler) as server:
        server.set_app(WSGIHandler())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        cookies = [{"name": name, "value": each.value, "url": root} for name, each in bob.cookies.items()]
        yield f"{root}/t/acme/customers/duplicates/", cookies
        server.shutdown()


def test_a_member_previews_a_merge_confirms_it_and_undoes_it_on_a_phone(duplicates, page):
    address, cookies = duplicates
    page.context.add_cookies(cookies)
    page.set_viewport_size(PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(address)
    page.get_by_role("link", name="Merge here, as Kaveri Castings").click()
    expect(page.locator(".totals")).to_contain_text("₹1,88,700.00")
    audit(page)
    page.get_by_role("button", name="Merge them").click()
    page.get_by_role("link", name="Customers").last.click()
    page.get_by_role("link", name="Kaveri Castings").click()
    expect(page.locator("#balance .amount")).to_have_text("₹1,88,700.00")
    audit(page)
    page.get_by_role("button", name="Undo the merge").click()
    expect(page.locator("#balance .amount")).to_have_text("₹1,70,700.00")
