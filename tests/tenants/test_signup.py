from datetime import timedelta

import pytest

from tenants.actions import create_tenant
from tenants.context import tenant_context
from tenants.models import AuditEntry, Tenant, User
from tenants.people.links import password_link, send_password_links
from tests.support.signing_in import TWICE, is_signed_in, link_in, set_password, sign_in, visitor

SIGN_UP, START = "/accounts/signup/", "/accounts/firms/start/"
NINA = {"email": "Nina@Example.com", **TWICE}
FIRM = {"name": "Nina  Traders", "currency": "USD", "timezone": "America/New_York"}


@pytest.fixture(autouse=True)
def open_sign_up(settings):
    settings.SIGNUP_OPEN = True


@pytest.fixture
def stranger(other):
    return visitor()


@pytest.fixture
def nina(stranger):
    stranger.post(SIGN_UP, NINA)
    return stranger


def test_a_newcomer_is_led_to_start_a_firm_and_then_to_import(nina):
    assert nina.get("/")["Location"] == START
    welcome = nina.post(START, FIRM, follow=True)
    assert 'href="/t/nina-traders/imports/"' in welcome.text
    firm = Tenant.objects.get(slug="nina-traders")
    assert (firm.name, firm.locale, firm.timezone) == ("Nina Traders", "en_US", "America/New_York")
    assert list(firm.memberships.values_list("user__email", "role")) == [("nina@example.com", "owner")]
    with tenant_context(firm):
        assert {entry.author for entry in AuditEntry.objects.all()} == {"nina@example.com"}


def test_with_a_mail_server_only_the_mailbox_can_choose_the_password(stranger, mail):
    answer = stranger.post(SIGN_UP, NINA).text
    sign_in(stranger, "nina")
    assert not is_signed_in(stranger)
    assert stranger.post(SIGN_UP, {"email": "olga@example.com"}).text == answer.replace("nina@", "olga@")
    send_password_links()
    assert (
        set_password(stranger, link_in(mail.texts[mail.recipients.index("nina@example.com")])).wsgi_request.path
        == START
    )
    assert not User.objects.get(email="nina@example.com").address_unproven


@pytest.mark.parametrize(
    "fault",
    [
        {"email": "olga@example.com"},
        {"email": "nina"},
        {"email": "ni\0na@example.com"},
        {"password2": "something else"},
        {"password1": "password123", "password2": "password123"},
    ],
)
def test_a_bad_sign_up_is_explained_and_changes_nothing(stranger, fault):
    assert 'role="alert"' in stranger.post(SIGN_UP, NINA | fault).text
    assert [user.has_usable_password() for user in User.objects.all()] == [False]


def test_the_operator_can_close_sign_up_and_new_firms(nina, settings):
    settings.SIGNUP_OPEN = False
    assert "closed" in visitor().post(SIGN_UP, NINA | {"email": "eve@example.com"}).text
    assert SIGN_UP not in visitor().get("/accounts/login/").text
    nina.post(START, FIRM)
    assert (User.objects.count(), Tenant.objects.count()) == (2, 1)
    assert "not in a firm yet" in nina.get("/").text


@pytest.mark.parametrize(("name", "slug"), [("Other", "other-"), ("श्री", "firm"), ("_x" * 100, "x_x")])
def test_any_name_gets_an_address_of_its_own_and_a_second_click_starts_no_second_firm(nina, name, slug):
    first, second = (nina.post(START, FIRM | {"name": name})["Location"] for _ in range(2))
    assert first == second
    assert first.startswith(f"/t/{slug}")
    assert Tenant.objects.count() == 2


@pytest.mark.parametrize("fault", [{"name": " "}, {"currency": "RUP"}, {"timezone": "Mars/Olympus"}])
def test_a_bad_firm_is_explained(nina, fault):
    assert 'role="alert"' in nina.post(START, FIRM | fault).text
    assert Tenant.objects.count() == 1


@pytest.mark.parametrize("proven", [False, True])
def test_a_firm_given_to_an_address_is_closed_to_someone_who_only_typed_that_address(nina, proven):
    if proven:
        set_password(nina, link_in(password_link(User.objects.get(email="nina@example.com"))))
    create_tenant(slug="given", owner_email="nina@example.com")
    sign_in(nina, "nina")
    assert (nina.get("/t/given/").status_code == 200) == proven


def test_twenty_sign_ups_an_hour_come_from_one_network_address(other, clock):
    def sign_up(name, **environ):
        return visitor(**environ).post(SIGN_UP, NINA | {"email": f"{name}@example.com"}).status_code

    assert [sign_up(number) for number in range(20)] == [302] * 20
    clock.shift(timedelta(minutes=55))
    assert (sign_up("late"), sign_up("elsewhere", REMOTE_ADDR="192.0.2.1")) == (429, 302)
    clock.shift(timedelta(minutes=6))
    assert sign_up("late") == 302


def test_one_person_starts_twenty_firms_a_day(nina, olga, clock):
    def start(client, name):
        return client.post(START, FIRM | {"name": f"Firm {name}"}).status_code

    assert [start(nina, number) for number in range(20)] == [302] * 20
    clock.shift(timedelta(hours=23))
    assert (start(nina, "late"), start(olga, "of another")) == (429, 302)
    assert not Tenant.objects.filter(name="Firm late").exists()
    clock.shift(timedelta(hours=2))
    assert start(nina, "late") == 302
