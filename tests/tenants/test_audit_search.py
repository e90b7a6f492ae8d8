from datetime import timedelta

import pytest

from ledger.actions.parties import add_party, update_party
from tenants.changes import FirmChange, record_change
from tenants.context import tenant_context
from tenants.models import Tenant, User
from tenants.views import PAGE_SIZE
from tests.support.cast import day, pay

AUDIT = "/t/acme/settings/audit/"


@pytest.fixture
def bobs_id(acme, clock):
    """Bob adds a customer today, and renames it at half past midnight in India. An API key then adds another."""
    user = User.objects.get(email="bob@example.com")
    with tenant_context(acme, actor=user):
        party = add_party(name="कावेरी Castings")
        clock.shift(timedelta(hours=12, minutes=30))
        update_party(party=party, name="100% Steel")
    with tenant_context(acme):
        record_change(FirmChange.SETTINGS_CHANGED, acme, **{"API key": "Tally"})
    return user.pk


def test_words_person_kind_and_dates_each_narrow_it(alice, bobs_id):
    added, renamed, by_key = "party_added", "party_changed", "settings_changed"
    searches = [
        ({"q": "कावेरी castings"}, [renamed, added]),
        ({"q": "castings added"}, [added]),
        ({"q": "%"}, [renamed]),
        ({"q": "OTHER/1"}, []),
        ({"person": bobs_id}, [renamed, added]),
        ({"person": "api"}, [by_key]),
        ({"person": "munshi", "since": day(1)}, []),
        ({"change": added}, [added]),
        ({"since": day(1)}, [by_key, renamed]),
        ({"person": bobs_id, "until": day(0)}, [added]),
    ]
    for search, found in searches:
        assert [entry.change for entry in alice.get(AUDIT, search).context["page"]] == found, search
    assert "API key Tally" in alice.get(AUDIT).text


@pytest.mark.parametrize(("locale", "written"), [("en_IN", ["₹1,23,456.70", "123456.7"]), ("de_DE", ["123.456,70"])])
def test_an_amount_is_found_as_the_firm_writes_it(acme, kaveri, alice, locale, written):
    Tenant.objects.filter(pk=acme.pk).update(locale=locale)
    with tenant_context(acme):
        for amount in (123456.70, 500):
            pay(kaveri, amount)
    for words, found in [*((each, [12345670]) for each in written), ("1,2,3.4.5", []), ("9" * 25, [])]:
        assert [entry.details["amount"] for entry in alice.get(AUDIT, {"q": words}).context["page"]] == found


def test_a_bad_search_is_explained_and_nobody_from_another_firm_is_offered(alice):
    olga = User.objects.get(email="olga@example.com")
    for search in ({"q": "a\0"}, {"q": "a " * 11}, {"since": "soon"}, {"person": olga.pk}, {"change": "x"}):
        page = alice.get(AUDIT, search).text
        assert ('role="alert"' in page, "No change matches" in page, olga.email in page) == (True, True, False), search


def test_the_next_page_keeps_the_search(acme, alice):
    with tenant_context(acme):
        for _ in range(PAGE_SIZE + 1):
            record_change(FirmChange.OPENED_BY_STAFF, acme)
    assert "?q=staff&amp;page=2" in alice.get(AUDIT, {"q": "staff"}).text
    assert len(alice.get(AUDIT, {"q": "staff", "page": 2}).context["page"]) == 1
