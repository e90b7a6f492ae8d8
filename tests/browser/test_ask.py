"""Ask in a browser, with the real Hindsight. The pages are served from this process, to script the model."""

import threading

import pytest
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from playwright.sync_api import expect

from config.stack.ports import LOOPBACK
from tenants.context import tenant_context
from tests.browser.auditing import PHONE, audit
from tests.memory.test_ask import CLAIM, FLOOD, said
from tests.support.cast import bill, work
from tests.support.threads import at_once


@pytest.fixture
def site(committed_db, reflecting_hindsight, acme, kaveri, vera, model):
    """Returns the firm's address, and a viewer's session."""
    with tenant_context(acme):
        bill(kaveri, 8000, due=-40)
        said(kaveri, FLOOD, -5)
    work()
    model.reflects({"claims": [CLAIM]})
    with ThreadedWSGIServer((LOOPBACK, 0), WSGIRequestHandler) as server:
        server.set_app(get_wsgi_application())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{LOOPBACK}:{server.server_port}/t/acme/", vera.cookies["sessionid"].value
        server.shutdown()


def ask(page, question):
    page.get_by_role("searchbox").fill(question)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Ask").click()
    at_once(work)
    return expect(page.locator("#remembered"))


def test_ask_answers_from_the_ledger_then_with_the_model_and_then_without(site, settings, page):
    address, session = site
    page.set_viewport_size(PHONE)
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": address}])
    page.goto(f"{address}ask/")
    ask(page, "Who owes us the most?").to_contain_text("Customers owe ₹8,000.00")
    audit(page)
    ask(page, "Who had bad weather?").to_contain_text("They blame a flood.", timeout=60_000)
    audit(page)

    settings.GROQ_API_KEY = ""
    page.get_by_role("link", name="Kaveri Castings").click()
    ask(page, "How much did they buy this year?").to_contain_text("bought ₹8,000.00, on 1 invoice")
    ask(page, "Was there a flood?").to_contain_text(FLOOD, timeout=60_000)
    ask(page, "Who won the cricket?").to_contain_text("Nothing on record fits", timeout=60_000)
