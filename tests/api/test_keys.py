import re
from datetime import timedelta

import pytest
from django.test import Client

from api.models import ApiKey
from tenants.context import tenant_context
from tenants.models import AuditEntry
from tests.api.calls import KAVERI, Caller
from tests.support.commands import munshi
from tests.support.threads import at_once

PAGE = "/t/acme/settings/api-keys/"


def test_an_admin_sees_a_key_once_and_can_revoke_it(acme, alice):
    token = re.search(r"munshi_\w+", alice.post(PAGE, {"name": "Tally", "access": "member"}).text).group()
    assert Caller(token).get("invoices/").status_code == 200
    page = alice.get(PAGE).text
    assert (token in page, "last used" in page) == (False, True)
    with tenant_context(acme):
        [stored] = ApiKey.objects.values()
        assert token[-40:] not in f"{stored} {list(AuditEntry.objects.values())}"
    alice.post(f"{PAGE}{stored['id']}/revoke/")
    assert Caller(token).get("invoices/").status_code == 401
    assert "Revoked" in alice.get(PAGE).text


def test_a_member_cannot_make_a_key(bob):
    assert bob.post(PAGE, {"name": "Tally", "access": "member"}).status_code == 403


def test_the_command_prints_only_a_working_key(committed_db, postgres, acme):
    settings = {"DATABASE_URL": postgres.runtime_url, "SECRET_KEY": "x"}
    made = munshi("apikey", "create", "--tenant", "acme", **settings)
    assert (made.returncode, made.stdout.count("\n")) == (0, 1), made.stderr
    assert Caller(made.stdout.strip()).sync(parties=[KAVERI])["counts"]["parties"]["created"] == 1


def test_a_secret_opens_only_the_firm_that_it_was_made_for(api, outsider):
    assert Caller(api.token[:-40] + outsider.token[-40:]).get("invoices/").status_code == 401


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Basic abc", "Bearer munshi_é", f"Bearer munshi_{'0' * 32}_{'0' * 40}"]
)
def test_without_a_key_the_answer_is_401_even_for_someone_signed_in(alice, header):
    response = alice.get("/api/v1/invoices/", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_key_opens_no_page(api):
    assert (
        Client(SERVER_NAME="localhost").get(PAGE, headers={"Authorization": f"Bearer {api.token}"}).status_code == 302
    )


def test_the_rate_limit_is_shared_between_connections_and_ends_with_the_minute(
    committed_db, api, reader, settings, clock
):
    settings.API_REQUESTS_A_MINUTE = 4
    assert api.try_sync(invoices=[{}]).status_code == 400
    answers = at_once(*[lambda: Caller(api.token).get("ageing/")] * 6)
    assert sorted(each.status_code for each in answers) == [200] * 3 + [429] * 3
    assert 0 < int(api.get("ageing/")["Retry-After"]) <= 60
    assert reader.get("ageing/").status_code == 200
    clock.shift(timedelta(minutes=1))
    assert api.get("ageing/").status_code == 200
