from datetime import timedelta

import pytest
from django.core.cache import cache
from django.test import Client

from tenants.accounts import password_link
from tenants.models import User

PASSWORD = "a long password"


@pytest.fixture
def stranger(acme):
    cache.clear()  # Where allauth counts attempts.
    return Client(SERVER_NAME="localhost")


@pytest.fixture
def link(acme, settings):
    return password_link(User.objects.get(email="alice@example.com")).removeprefix(settings.BASE_URL)


def set_password(client, link, password=PASSWORD):
    form = client.get(link, follow=True)
    return client.post(form.request["PATH_INFO"], {"password1": password, "password2": password}, follow=True)


def is_signed_in(client):
    return client.get("/t/acme/customers/").status_code == 200


@pytest.mark.parametrize(("days", "works"), [(2, True), (4, False)])
def test_a_link_sets_a_password_and_signs_in_for_three_days(stranger, link, clock, days, works):
    clock.shift(timedelta(days))
    set_password(stranger, link)
    assert is_signed_in(stranger) == works


def test_a_link_works_once(stranger, link):
    set_password(Client(SERVER_NAME="localhost"), link)
    set_password(stranger, link, "another long password")
    assert not is_signed_in(stranger)
    assert User.objects.get(email="alice@example.com").check_password(PASSWORD)


def test_a_short_password_is_refused(stranger, link):
    assert "too short" in set_password(stranger, link, "brief").text
    assert not is_signed_in(stranger)


@pytest.mark.parametrize(
    ("login", "password", "works"),
    [
        ("Alice@Example.com", PASSWORD, True),
        ("alice@example.com", "the wrong password", False),
        ("bob@example.com", PASSWORD, False),
        ("alice\0@example.com", PASSWORD, False),
    ],
)
def test_signing_in_takes_the_address_in_any_case_and_the_right_password(stranger, link, login, password, works):
    set_password(Client(SERVER_NAME="localhost"), link)
    assert stranger.post("/accounts/login/", {"login": login, "password": password}).status_code == (
        302 if works else 200
    )
    assert is_signed_in(stranger) == works


def test_signing_out_closes_the_firm(alice):
    assert is_signed_in(alice)
    alice.post("/accounts/logout/")
    assert not is_signed_in(alice)


def test_sign_up_is_closed(stranger):
    assert "closed" in stranger.post("/accounts/signup/", {"email": "eve@example.com", "password1": PASSWORD}).text
    assert not User.objects.filter(email="eve@example.com").exists()


def test_nobody_can_take_an_address_that_a_firm_may_later_be_given_to(olga):
    for action in ("action_add", "action_primary"):
        olga.post("/accounts/email/", {action: "", "email": "next-owner@example.com"})
    assert not User.objects.filter(email="next-owner@example.com").exists()
    assert not User.objects.filter(emailaddress__email="next-owner@example.com").exists()


@pytest.mark.parametrize("page", ["login", "logout", "inactive", "password/reset", "password/change"])
def test_the_account_pages_open_for_anyone(stranger, alice, page):
    for client in (stranger, alice):
        assert client.get(f"/accounts/{page}/", follow=True).status_code == 200


def test_home_is_the_only_firm_or_a_list_of_several(alice, other):
    assert alice.get("/")["Location"] == "/t/acme/"
    other.memberships.create(user=User.objects.get(email="alice@example.com"), role="viewer")
    assert all(f'href="/t/{slug}/' in alice.get("/").text for slug in ("acme", "other"))


def test_htmx_reloads_the_page_when_the_session_has_ended(stranger):
    assert stranger.get("/t/acme/customers/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"
