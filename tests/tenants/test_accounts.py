from datetime import timedelta

import pytest

from tenants.mail import RETRY_AFTER
from tenants.models import PasswordMail, User
from tenants.people.links import GIVE_UP_AFTER, password_link, send_password_links
from tests.support.signing_in import PASSWORD, give_password, is_signed_in, link_in, set_password, sign_in, visitor


@pytest.fixture
def stranger(acme):
    return visitor()


@pytest.fixture
def link(acme, settings):
    return password_link(User.objects.get(email="alice@example.com")).removeprefix(settings.BASE_URL)


@pytest.mark.parametrize(("days", "works"), [(2, True), (4, False)])
def test_a_link_sets_a_password_and_signs_in_for_three_days(stranger, link, clock, days, works):
    clock.shift(timedelta(days))
    set_password(stranger, link)
    assert is_signed_in(stranger) == works


def test_a_link_works_once(stranger, link):
    set_password(visitor(), link)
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
    set_password(visitor(), link)
    assert stranger.post("/accounts/login/", {"login": login, "password": password}).status_code == (
        302 if works else 200
    )
    assert is_signed_in(stranger) == works


def test_signing_out_closes_the_firm(alice):
    assert is_signed_in(alice)
    alice.post("/accounts/logout/")
    assert not is_signed_in(alice)


def test_nobody_can_take_an_address_that_a_firm_may_later_be_given_to(olga):
    for action in ("action_add", "action_primary"):
        olga.post("/accounts/email/", {action: "", "email": "next-owner@example.com"})
    assert not User.objects.filter(email="next-owner@example.com").exists()
    assert not User.objects.filter(emailaddress__email="next-owner@example.com").exists()


@pytest.mark.parametrize(
    "page", ["login", "logout", "inactive", "password/reset", "password/change", "email", "signup", "two-factor"]
)
def test_the_account_pages_open_for_anyone(stranger, alice, page):
    for client in (stranger, alice):
        assert client.get(f"/accounts/{page}/", follow=True).status_code == 200


def test_home_is_the_only_firm_or_a_list_of_several(alice, other):
    assert alice.get("/")["Location"] == "/t/acme/"
    other.memberships.create(user=User.objects.get(email="alice@example.com"), role="viewer")
    assert all(f'href="/t/{slug}/' in alice.get("/").text for slug in ("acme", "other"))


def test_htmx_reloads_the_page_when_the_session_has_ended(stranger):
    assert stranger.get("/t/acme/customers/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def ask_for_reset(client, name="alice"):
    return client.post("/accounts/password/reset/", {"email": f"{name}@example.com"}, follow=True)


def test_a_worker_mails_one_reset_link_and_the_page_does_not_say_who_has_an_account(stranger, mail):
    give_password("alice")
    assert ask_for_reset(stranger).text == ask_for_reset(stranger, "nobody").text
    assert mail.received == []
    send_password_links()
    send_password_links()
    assert mail.recipients == ["alice@example.com"]
    set_password(stranger, link_in(mail.texts[0]), "another long password")
    assert is_signed_in(stranger)
    assert User.objects.get(email="alice@example.com").check_password("another long password")


@pytest.mark.parametrize(("outage", "sent"), [(RETRY_AFTER, 1), (GIVE_UP_AFTER, 0)])
def test_a_reset_link_waits_a_while_for_the_mail_server(stranger, mail, clock, outage, sent):
    ask_for_reset(stranger)
    mail.answer_to_data = "451 Later"
    send_password_links()
    mail.answer_to_data = None
    clock.shift(outage + timedelta(seconds=1))
    send_password_links()
    assert (len(mail.received), PasswordMail.objects.count()) == (sent, 0)


def test_a_mailbox_cannot_be_flooded_with_reset_links(stranger, mail):
    assert [ask_for_reset(stranger).status_code for _ in range(6)] == [200] * 5 + [429]


def test_with_no_mail_server_the_reset_page_says_whom_to_ask(stranger):
    assert "sends no e-mail" in stranger.get("/accounts/password/reset/").text


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(stranger):
    give_password("alice")
    elsewhere, new = visitor(), dict.fromkeys(["password1", "password2"], "another long password")
    for client in (stranger, elsewhere):
        sign_in(client, "alice")
    stranger.post("/accounts/password/change/", new | {"oldpassword": "a wrong guess"})
    assert is_signed_in(elsewhere)
    assert stranger.post("/accounts/password/change/", new | {"oldpassword": PASSWORD})["Location"] == "/accounts/"
    assert (is_signed_in(stranger), is_signed_in(elsewhere)) == (True, False)


@pytest.mark.parametrize(("wrong", "wait", "works"), [(4, 0, True), (5, 0, False), (5, 6, True)])
def test_five_wrong_passwords_from_anywhere_close_an_account_for_five_minutes(stranger, clock, wrong, wait, works):
    give_password("alice")
    for number in range(wrong):
        elsewhere = visitor(REMOTE_ADDR=f"192.0.2.{number}", HTTP_HOST=f"localhost:{8000 + number}")
        sign_in(elsewhere, "alice", "a wrong guess")
    clock.shift(timedelta(minutes=wait))
    sign_in(stranger, "alice")
    assert is_signed_in(stranger) == works


def test_thirty_wrong_passwords_however_slow_close_an_account_for_six_hours(stranger, clock):
    give_password("alice")
    for _ in range(30):
        assert "Too many" not in sign_in(stranger, "alice", "a wrong guess").text
        clock.shift(timedelta(minutes=10))
    assert "Too many" in sign_in(stranger, "alice").text
    assert not is_signed_in(stranger)
    clock.shift(timedelta(minutes=61))
    sign_in(stranger, "alice")
    assert is_signed_in(stranger)


def test_setting_a_new_password_clears_the_count(stranger, link):
    for _ in range(5):
        sign_in(stranger, "alice", "a wrong guess")
    set_password(visitor(), link)
    sign_in(stranger, "alice")
    assert is_signed_in(stranger)


def test_attempts_are_counted_in_the_database_which_every_process_shares(committed_db, stranger, owner_connection):
    give_password("alice")
    sign_in(stranger, "alice", "a wrong guess")
    keys = [key for (key,) in owner_connection.execute("SELECT cache_key FROM tenants_cacheentry")]
    assert any("login_failed" in key for key in keys)
    assert not any("alice" in key for key in keys)


def test_behind_a_proxy_each_visitor_has_a_count_of_their_own(stranger, settings):
    give_password("alice")
    settings.ALLAUTH_TRUSTED_PROXY_COUNT, settings.ACCOUNT_RATE_LIMITS = 1, {"login": "1/m/ip"}
    forwarded = ["192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1"]
    answers = [sign_in(visitor(HTTP_X_FORWARDED_FOR=each), "alice").status_code for each in forwarded]
    assert answers == [302, 302, 429]
