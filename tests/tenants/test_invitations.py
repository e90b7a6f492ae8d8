from datetime import timedelta
from uuid import uuid4

import pytest

from tenants.context import tenant_context
from tenants.mail import RETRY_AFTER
from tenants.models import Invitation, Job, Membership, User
from tenants.team import invitations
from tests.support.cast import signed_in, work
from tests.support.furnished import contents
from tests.support.signing_in import TWICE, give_password, is_signed_in, link_in, visitor
from tests.support.threads import at_once

TEAM = "/t/acme/settings/team/"


def invite(client, name="nina", role="member"):
    return client.post(TEAM, {"email": f"{name}@example.com", "role": role, "csrfmiddlewaretoken": uuid4().hex})


def role_of(name, slug="acme"):
    found = Membership.objects.filter(tenant__slug=slug, user__email=f"{name}@example.com").first()
    return found and found.role


def the_invitation(firm):
    with tenant_context(firm):
        return Invitation.objects.get()


@pytest.fixture(autouse=True)
def empty_outbox(acme):
    Job.objects.update(state=Job.State.DONE, attempts=1)


def test_a_job_mails_a_link_with_which_a_newcomer_joins_even_if_sign_up_is_closed(acme, alice, mail, settings):
    settings.SIGNUP_OPEN = False
    acme.name = "Acme\r\nBcc: eve@example.com & Sons"
    acme.save()
    assert "/join/" not in alice.get(invite(alice, "Nina", "admin")["Location"]).text
    assert mail.received == []
    work()
    invitations.send.work(acme, the_invitation(acme).pk)
    assert mail.recipients == ["nina@example.com"]
    assert mail.received[0]["Subject"] == "Join Acme Bcc: eve@example.com & Sons on Munshi"
    nina, link = visitor(), link_in(mail.texts[0])
    assert link.split("/")[-2] not in str(vars(the_invitation(acme)))
    assert nina.post(link, TWICE)["Location"] == "/t/acme/"
    assert (role_of("nina"), is_signed_in(nina)) == ("admin", True)
    assert not User.objects.get(email="nina@example.com").address_unproven


def test_with_no_mail_server_the_link_is_shown_once_and_proves_no_address(alice):
    link = link_in(invite(alice).text)
    assert link not in alice.get(TEAM).text
    visitor().post(link, TWICE)
    assert role_of("nina") == "member"
    assert User.objects.get(email="nina@example.com").address_unproven


def test_opening_the_link_or_choosing_a_weak_password_does_not_use_it_up(acme, alice):
    link, before = link_in(invite(alice).text), contents(acme)
    assert "nina@example.com" in visitor().get(link).text
    assert "too short" in visitor().post(link, {"password1": "brief", "password2": "brief"}).text
    assert contents(acme) == before


@pytest.mark.parametrize(("days", "role"), [(6, "member"), (7, None)])
def test_it_expires_after_a_week(alice, olga, clock, days, role):
    link = link_in(invite(alice, "olga").text)
    clock.shift(timedelta(days))
    olga.post(link)
    assert role_of("olga") == role


def test_it_works_once(alice, olga):
    link = link_in(invite(alice, "olga").text)
    assert olga.post(link).status_code == 302
    olga.post("/accounts/firms/acme/leave/")
    assert (olga.post(link).status_code, role_of("olga")) == (404, None)


def test_of_two_who_use_it_at_once_one_gets_in(committed_db, alice):
    link = link_in(invite(alice).text)
    answers = at_once(*[lambda: visitor().post(link, TWICE).status_code] * 2)
    assert answers.count(302) == 1
    assert max(answers) < 500


def test_it_works_only_for_its_address_and_its_firm(alice, olga):
    link = link_in(invite(alice).text)
    assert "works only for the address" in olga.post(link).text
    for elsewhere in ("/other/", "/missing/"):
        assert visitor().post(link.replace("/acme/", elsewhere), TWICE).status_code == 404
    assert (role_of("olga"), role_of("nina"), role_of("nina", "other")) == (None, None, None)


@pytest.mark.parametrize(
    ("mailed", "has_password", "works"), [(True, False, True), (True, True, False), (False, False, False)]
)
def test_it_opens_an_existing_account_only_if_it_was_mailed_and_there_is_no_password(
    request, alice, mailed, has_password, works
):
    mail = mailed and request.getfixturevalue("mail")
    if has_password:
        give_password("olga")
    page, client = invite(alice, "olga"), visitor()
    work()
    client.post(link_in(mail.texts[0] if mail else page.text), dict.fromkeys(TWICE, "chosen by the holder"))
    assert is_signed_in(client) == works
    assert User.objects.get(email="olga@example.com").check_password("chosen by the holder") == works


@pytest.mark.parametrize(
    "ending", ["withdrawn", "replaced", "inviter removed", "inviter demoted", "inviter suspended", None]
)
def test_what_ends_an_invitation(acme, alice, bob, olga, ending):
    bobs = acme.memberships.get(user__email="bob@example.com").pk
    alice.post(f"{TEAM}{bobs}/role/", {"role": "admin"})
    link = link_in(invite(bob, "olga").text)
    match ending:
        case "withdrawn":
            alice.post(f"/t/acme/settings/invitations/{the_invitation(acme).pk}/withdraw/")
        case "replaced":
            invite(alice, "olga", "viewer")
        case "inviter removed":
            alice.post(f"{TEAM}{bobs}/remove/")
        case "inviter demoted":
            alice.post(f"{TEAM}{bobs}/role/", {"role": "member"})
        case "inviter suspended":
            User.objects.filter(email="bob@example.com").update(is_active=False)
    olga.post(link)
    assert role_of("olga") == (None if ending else "member")


def test_a_suspended_senders_invitation_says_so_and_is_mailed_once_they_are_restored(acme, alice, bob, mail, clock):
    acme.memberships.filter(user__email="bob@example.com").update(role="admin")
    invite(bob)
    User.objects.filter(email="bob@example.com").update(is_active=False)
    work()
    assert "its sender, bob@example.com, is suspended" in alice.get(TEAM).text
    assert alice.get(TEAM).text.count(">Suspended<") == 1
    assert mail.recipients == []

    User.objects.filter(email="bob@example.com").update(is_active=True)
    clock.shift(RETRY_AFTER)
    work()
    assert "E-mailed · Works until" in alice.get(TEAM).text
    assert ">Suspended<" not in alice.get(TEAM).text
    assert mail.recipients == ["nina@example.com"]


def test_an_admin_cannot_invite_an_owner_or_touch_an_owners_invitation(acme, alice):
    acme.memberships.filter(user__email="bob@example.com").update(role="admin")
    bob = signed_in(User.objects.get(email="bob@example.com"))
    invite(alice, "nina", "owner")
    before = contents(acme)
    assert "Only an owner" in invite(bob, "eve", "owner").text
    assert "Only an owner" in invite(bob, "nina", "viewer").text
    bob.post(f"/t/acme/settings/invitations/{the_invitation(acme).pk}/withdraw/")
    assert contents(acme) == before


def test_a_member_is_not_invited_again_and_a_day_has_a_limit(alice, clock, monkeypatch):
    monkeypatch.setattr(invitations, "MOST_A_DAY", 2)
    assert "already a member" in invite(alice, "BOB").text
    assert ["/join/" in invite(alice).text for _ in range(3)] == [True, True, False]
    clock.shift(timedelta(days=1))
    assert "/join/" in invite(alice).text


@pytest.mark.parametrize(
    ("fault", "value", "sent", "shown"),
    [
        ("answer_to_data", "451 Later", 1, "E-mailed"),
        ("answer_to_recipient", "550 No such user", 0, "Refused by the mail server"),
        ("hangs_up", True, 1, "May not have been e-mailed"),
    ],
)
def test_it_is_sent_again_only_if_it_certainly_did_not_go(alice, mail, clock, fault, value, sent, shown):
    invite(alice)
    setattr(mail, fault, value)
    work()
    setattr(mail, fault, None)
    clock.shift(RETRY_AFTER)
    work()
    assert len(mail.received) == sent
    assert shown in alice.get(TEAM).text
