import pytest

from tenants.actions import advance_books_date
from tenants.context import tenant_context
from tenants.forms import SettingsForm
from tenants.views import PAGE_SIZE
from tests.support.cast import bill, day, pay

PAGE = "/t/acme/settings/"


@pytest.fixture
def as_opened(acme):
    return {name: "" if value is None else value for name, value in SettingsForm(instance=acme).initial.items()}


@pytest.mark.parametrize(("who", "status", "grace_days"), [("alice", 302, 7), ("bob", 403, 3)])
def test_only_an_administrator_changes_settings(request, acme, as_opened, who, status, grace_days):
    assert request.getfixturevalue(who).post(PAGE, as_opened | {"grace_days": 7}).status_code == status
    acme.refresh_from_db()
    assert acme.grace_days == grace_days


def test_a_bad_setting_is_explained_and_nothing_is_saved(acme, alice, as_opened):
    faults = [
        *[("name", ""), ("name", "a\0"), ("currency", "RUP"), ("locale", "../x"), ("timezone", "Mars/Olympus")],
        *[("language", "xx"), ("credit_days", 366), ("grace_days", -1), ("daily_list_size", 0)],
        *[("smallest_chased", 10**30), ("books_date", day(1)), ("books_date", "0001-01-01")],
    ]
    for name, value in faults:
        refusal = alice.post(PAGE, as_opened | {"name": "Renamed", name: value})
        assert (refusal.status_code, 'role="alert"' in refusal.text) == (200, True), name
    acme.refresh_from_db()
    assert acme.name == "Acme"


def test_a_page_opened_before_an_import_does_not_put_the_books_date_back(acme, alice, as_opened):
    with tenant_context(acme):
        advance_books_date(to=day(-1))
    alice.post(PAGE, as_opened | {"name": "Renamed", "initial-books_date": ""})
    acme.refresh_from_db()
    assert (acme.name, acme.books_date) == ("Renamed", day(-1))


def test_the_locale_decides_how_money_is_written(acme, alice, kaveri, as_opened):
    with tenant_context(acme):
        bill(kaveri, 1234567, due=-5)
    assert "₹12,34,567.00" in alice.get("/t/acme/reports/ageing/").text
    alice.post(PAGE, as_opened | {"locale": "en_US"})
    assert "₹1,234,567.00" in alice.get("/t/acme/reports/ageing/").text


def test_the_audit_trail_says_who_changed_what_in_this_firm(acme, alice, bob, kaveri, as_opened):
    with tenant_context(acme):
        for _ in range(PAGE_SIZE):
            pay(kaveri, 1500)
    alice.post(PAGE, as_opened | {"grace_days": 7})
    first, last = (alice.get("/t/acme/settings/audit/", {"page": page}).text for page in (1, 2))
    assert all(text in first for text in ("grace days: 3 → 7", "alice@example.com", "₹1,500.00", ">12:"))
    assert "Firm created" in last
    assert "OTHER/1" not in first + last
    assert bob.get("/t/acme/settings/audit/").status_code == 403
