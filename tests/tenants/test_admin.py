import pytest
from allauth.mfa.models import Authenticator
from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.urls import reverse

from ledger.models import Party
from tenants.actions import create_tenant, grant_staff
from tenants.context import tenant_context
from tenants.models import AuditEntry, FailedJob, Membership, Tenant, User
from tests.support.cast import give_second_factor, signed_in
from tests.support.furnished import furnish, secret_of
from tests.support.signing_in import give_password, is_signed_in, sign_in, visitor

FIRM_MODELS = [model for model in admin.site._registry if hasattr(model, "tenant") and model is not FailedJob]


def page(model, view="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=args)


def act(client, model, action, *rows):
    return client.post(page(model), {"action": action, "_selected_action": [row.pk for row in rows]}, follow=True)


def newest(model, firm):
    with tenant_context(firm):
        return model.objects.filter(tenant=firm).order_by("pk").last()


@pytest.fixture
def staff(acme):
    return signed_in(grant_staff(email="staff@example.com"))


@pytest.fixture
def furnished(acme, other):
    furnish(acme)
    furnish(other)


def test_with_a_firm_open_staff_see_its_rows_and_never_anothers(staff, acme, other, furnished):
    act(staff, Tenant, "open_firm", acme)
    assert secret_of(acme) in staff.get(page(Party)).text
    for model in FIRM_MODELS:
        listed = staff.get(page(model))
        assert {row.tenant_id for row in listed.context["cl"].result_list} <= {acme.pk}, model
        assert secret_of(other) not in listed.text, model
        assert staff.get(page(model), {"q": "x\0"}).status_code in (200, 302), model
        if row := newest(model, acme):
            assert staff.get(page(model, "change", row.pk)).status_code == 200, model
        if row := newest(model, other):
            assert staff.get(page(model, "change", row.pk)).get("Location") == "/admin/", model


def test_with_no_firm_open_staff_see_only_firms_and_users(staff, acme, furnished):
    assert page(Party) not in staff.get("/admin/").text
    for model in set(admin.site._registry) - set(FIRM_MODELS):
        assert staff.get(page(model)).status_code == 200, model
    assert staff.get(page(Tenant, "change", acme.pk)).status_code == 200
    assert "md5$" not in staff.get(page(User, "change", User.objects.first().pk)).text
    for model in FIRM_MODELS:
        assert staff.get(page(model))["Location"] == page(Tenant), model
        assert staff.get(page(model, "add")).status_code == 403, model
        for view in ("change", "history", "delete") if (row := newest(model, acme)) else ():
            assert staff.get(page(model, view, row.pk)).status_code in (302, 403), (model, view)


def test_the_view_on_site_shortcut_leads_nowhere(staff, kaveri):
    assert staff.get(f"/admin/r/{ContentType.objects.get_for_model(Party).pk}/{kaveri.pk}/").status_code == 404


def test_staff_cannot_edit_or_delete_a_firms_records(staff, acme, kaveri):
    act(staff, Tenant, "open_firm", acme)
    for view in ("change", "delete"):
        assert staff.post(page(Party, view, kaveri.pk), {"name": "Edited", "post": "yes"}).status_code == 403


def test_opening_a_firm_is_in_its_audit_trail(staff, acme, other):
    assert "Select one firm" in act(staff, Tenant, "open_firm", acme, other).text
    act(staff, Tenant, "open_firm", acme)
    entry = newest(AuditEntry, acme)
    assert (entry.change, entry.actor.email) == ("opened_by_staff", "staff@example.com")


def test_staff_add_a_member_and_get_a_link_for_them(staff, acme):
    act(staff, Tenant, "open_firm", acme)
    added = staff.post(page(Membership, "add"), {"email": "New@Example.com", "role": "member"}, follow=True)
    assert "/accounts/password/reset/key/" in added.text
    assert acme.memberships.get(user__email="new@example.com").role == "member"


@pytest.fixture
def unproven(acme):
    """Bob, as if he had joined with no mail server, and then turned on two-factor sign-in."""
    user = give_password("bob")
    user.address_unproven = True
    user.save()
    Authenticator.objects.create(user=user, type="totp", data={})
    return user


def ways_in(user):
    user.refresh_from_db()
    return user.has_usable_password(), Authenticator.objects.filter(user=user).exists()


def test_changing_a_members_role_leaves_their_account_alone(staff, acme, unproven):
    act(staff, Tenant, "open_firm", acme)
    changed = staff.post(page(Membership, "add"), {"email": "Bob@Example.com", "role": "admin"}, follow=True)
    assert acme.memberships.get(user=unproven).role == "admin"
    assert (ways_in(unproven), unproven.address_unproven) == ((True, True), True)
    assert "/accounts/password/reset/key/" not in changed.text


@pytest.mark.parametrize("gift", ["membership", "firm", "staff rights"])
def test_each_of_their_firms_is_told_when_an_unproven_account_is_reset(staff, acme, other, unproven, gift):
    other.memberships.create(user=unproven, role="viewer")
    match gift:
        case "membership":
            act(staff, Tenant, "open_firm", create_tenant(slug="third", owner_email="olga@example.com"))
            staff.post(page(Membership, "add"), {"email": unproven.email, "role": "member"})
        case "firm":
            create_tenant(slug="third", owner_email=unproven.email)
        case "staff rights":
            grant_staff(email=unproven.email)
    assert ways_in(unproven) == (False, False)
    for firm in (acme, other):
        with tenant_context(firm):
            entry = AuditEntry.objects.get(change="unproven_account_reset_by_staff")
            assert entry.author == ("staff@example.com" if gift == "membership" else "Munshi")


@pytest.mark.parametrize(("name", "left"), [("bob", []), ("alice", ["owner"])])
def test_staff_can_demote_and_remove_anyone_but_the_last_owner(staff, acme, name, left):
    act(staff, Tenant, "open_firm", acme)
    membership = acme.memberships.filter(user__email=f"{name}@example.com")
    demoted = staff.post(page(Membership, "add"), {"email": f"{name}@example.com", "role": "viewer"}, follow=True)
    removed = act(staff, Membership, "remove", membership.get())
    assert ["at least one owner" in each.text for each in (demoted, removed)] == [bool(left)] * 2
    assert [each.role for each in membership] == left


def test_the_admins_login_goes_through_allauth(db):
    user = grant_staff(email="staff@example.com")
    user.set_password("a long password")
    user.save()
    client = Client(SERVER_NAME="localhost")
    response = client.post("/admin/login/", {"username": user.email, "password": "a long password"})
    assert response["Location"].startswith("/accounts/login/")
    assert "_auth_user_id" not in client.session
    client.post("/accounts/login/", {"login": user.email, "password": "a long password"})
    assert client.get("/admin/")["Location"] == "/accounts/two-factor/"
    give_second_factor(user)
    assert client.get("/admin/").status_code == 200


def test_staff_with_no_firm_start_at_the_admin(staff):
    assert staff.get("/").url == "/admin/"


def test_a_suspended_account_is_shut_out_until_it_is_restored(staff, alice, bob):
    user, again = give_password("bob"), visitor()
    bob.force_login(user)
    assert is_signed_in(bob)

    assert "cannot suspend your own" in act(staff, User, "suspend", user, User.objects.get(is_staff=True)).text
    assert "suspended" in sign_in(again, "bob", follow=True).text
    assert (is_signed_in(bob), is_signed_in(again)) == (False, False)

    act(staff, User, "restore", user)
    sign_in(again, "bob")
    assert again.get("/t/acme/customers/").status_code == 200
    told = alice.get("/t/acme/settings/audit/", {"q": "staff account"}).context["page"]
    assert [entry.change for entry in told] == ["account_restored_by_staff", "account_suspended_by_staff"]
