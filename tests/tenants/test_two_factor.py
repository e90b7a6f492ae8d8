import re
import time
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.contrib.sessions.models import Session

from config.cli import main
from tenants.actions import grant_staff
from tenants.context import tenant_context
from tenants.models import AuditEntry
from tenants.people.links import password_link
from tests.support.cast import signed_in
from tests.support.signing_in import PASSWORD, give_password, is_signed_in, link_in, set_password, sign_in, visitor

PAGES = "/accounts/two-factor/"


def code_now(secret):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30))


def enter(client, code):
    client.post(f"{PAGES}authenticate/", {"code": code})
    return is_signed_in(client)


def after_password():
    client = visitor()
    sign_in(client, "alice")
    return client


@pytest.fixture
def user(acme):
    return give_password("alice")


@pytest.fixture
def own_browser(user):
    client = after_password()
    assert "Confirm that it is you" in client.get(f"{PAGES}totp/activate/", follow=True).text
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    return client


@pytest.fixture
def secret(own_browser):
    page = own_browser.get(f"{PAGES}totp/activate/").text
    assert ("<svg" in page, "data:" in page, "style=" in page) == (True, False, False)
    key = re.search(r'id="key">(\w+)', page)[1]
    own_browser.post(f"{PAGES}totp/activate/", {"code": code_now(key)})
    return key


def test_signing_in_takes_a_code_which_works_once(secret):
    client, code = after_password(), code_now(secret)
    assert not is_signed_in(client)
    assert not enter(client, "000000x")
    assert enter(client, code)
    assert not enter(after_password(), code)


def test_a_recovery_code_works_once(secret, own_browser):
    code = re.search(r'id="codes">(\d+)', own_browser.get(f"{PAGES}recovery-codes/").text)[1]
    assert [enter(after_password(), code) for _ in range(2)] == [True, False]
    assert "9 codes left" in own_browser.get(PAGES).text


def test_the_secrets_are_stored_encrypted(secret):
    stored = [each.data for each in Authenticator.objects.all()] + [
        each.get_decoded() for each in Session.objects.all()
    ]
    assert secret not in str(stored)
    codes = Authenticator.objects.get(type="recovery_codes")
    assert codes.data["seed"].startswith("gAAAA")  # As every Fernet token does.


def test_the_key_can_be_changed_and_the_old_one_dropped(secret, own_browser, settings, monkeypatch, capsys):
    monkeypatch.setattr("config.cli.people.setup_django", lambda: None)
    recovery_code = re.search(r'id="codes">(\d+)', own_browser.get(f"{PAGES}recovery-codes/").text)[1]
    old_key, settings.SECRET_KEY = settings.SECRET_KEY, "a new key"
    assert "cannot be checked" in after_password().post(f"{PAGES}authenticate/", {"code": code_now(secret)}).text
    assert (main(["secrets", "reencrypt"]), "alice@example.com" in capsys.readouterr().err) == (2, True)

    settings.SECRET_KEY_FALLBACKS = [old_key]
    assert is_signed_in(own_browser)
    assert main(["secrets", "reencrypt"]) == 0

    settings.SECRET_KEY_FALLBACKS = []
    assert enter(after_password(), code_now(secret))
    assert enter(after_password(), recovery_code)


def test_wrong_codes_are_throttled_across_sign_ins(secret, clock):
    for _ in range(5):
        enter(after_password(), "0")
    assert not enter(after_password(), code_now(secret))
    clock.shift(timedelta(minutes=6))
    assert enter(after_password(), code_now(secret))


def test_a_password_link_does_not_get_round_it(secret, user):
    user.refresh_from_db()
    client = visitor()
    set_password(client, link_in(password_link(user)), "another long password")
    assert not is_signed_in(client)
    assert enter(client, code_now(secret))


@pytest.mark.parametrize("as_staff", [False, True])
def test_the_admins_login_does_not_get_round_it(secret, user, as_staff):
    grant_staff(email=user.email)
    client = signed_in(grant_staff(email="staff@example.com")) if as_staff else visitor()
    client.post("/admin/login/", {"username": user.email, "password": PASSWORD})
    assert client.session.get("_auth_user_id") != str(user.pk)


def test_turning_it_off_takes_the_password_again(secret, own_browser, clock):
    clock.shift(timedelta(minutes=10))
    own_browser.post(f"{PAGES}totp/deactivate/")
    assert not is_signed_in(after_password())
    own_browser.post("/accounts/reauthenticate/", {"password": PASSWORD})
    for page in ("totp/deactivate/", "recovery-codes/generate/", "reauthenticate/"):
        assert own_browser.get(PAGES + page).status_code == 200
    own_browser.post(f"{PAGES}totp/deactivate/")
    assert is_signed_in(after_password())


def test_staff_can_let_a_locked_out_person_back_in_and_the_firm_is_told(acme, secret, user):
    staff, client = signed_in(grant_staff(email="staff@example.com")), visitor()
    for action in ("remove_two_factor", "make_password_link"):
        page = staff.post("/admin/tenants/user/", {"action": action, "_selected_action": user.pk}, follow=True)
    set_password(client, link_in(page.text), "another long password")
    assert is_signed_in(client)
    with tenant_context(acme):
        told = AuditEntry.objects.filter(actor__email="staff@example.com").values_list("change", flat=True)
        assert set(told) == {"two_factor_removed_by_staff", "password_link_made_by_staff"}
    assert staff.get("/admin/mfa/authenticator/").status_code == 404
