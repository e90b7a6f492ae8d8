from functools import partial

import pytest

from tenants.actions import create_tenant
from tests.support.threads import at_once

TEAM = "/t/acme/settings/team/"


def roles(firm):
    return {email.partition("@")[0]: role for email, role in firm.memberships.values_list("user__email", "role")}


def address(firm, name, verb):
    return f"{TEAM}{firm.memberships.get(user__email=f'{name}@example.com').pk}/{verb}/"


def make(firm, name, role):
    firm.memberships.filter(user__email=f"{name}@example.com").update(role=role)


@pytest.mark.parametrize(
    ("bobs_role", "whom", "asked", "result"),
    [
        ("member", "vera", "member", "viewer"),
        ("member", "bob", "admin", "member"),
        ("admin", "vera", "admin", "admin"),
        ("admin", "vera", "owner", "viewer"),
        ("admin", "vera", "king", "viewer"),
        ("admin", "bob", "owner", "admin"),
        ("admin", "bob", "viewer", "viewer"),
        ("owner", "vera", "owner", "owner"),
    ],
)
def test_nobody_gives_a_role_above_their_own(acme, bob, bobs_role, whom, asked, result):
    make(acme, "bob", bobs_role)
    bob.post(address(acme, whom, "role"), {"role": asked})
    assert roles(acme)[whom] == result


@pytest.mark.parametrize(("verb", "result"), [("role", "viewer"), ("remove", None)])
def test_only_an_owner_demotes_or_removes_an_owner(acme, alice, bob, verb, result):
    make(acme, "bob", "admin")
    make(acme, "vera", "owner")
    assert "Only an owner" in bob.post(address(acme, "vera", verb), {"role": "viewer"}, follow=True).text
    assert roles(acme)["vera"] == "owner"
    alice.post(address(acme, "vera", verb), {"role": "viewer"})
    assert roles(acme).get("vera") == result


def test_the_last_owner_cannot_step_down_or_leave(acme, alice):
    for way_out in (address(acme, "alice", "role"), address(acme, "alice", "remove"), "/accounts/firms/acme/leave/"):
        assert "must keep at least one owner" in alice.post(way_out, {"role": "admin"}, follow=True).text
    assert roles(acme)["alice"] == "owner"


def test_two_owners_who_remove_each_other_at_once_leave_one(committed_db, acme, alice, bob):
    make(acme, "bob", "owner")
    at_once(partial(alice.post, address(acme, "bob", "remove")), partial(bob.post, address(acme, "alice", "remove")))
    assert list(roles(acme).values()).count("owner") == 1


def test_two_firms_made_at_once_share_their_new_owner(committed_db):
    firms = at_once(*(partial(create_tenant, slug=slug, owner_email="new@example.com") for slug in ("one", "two")))
    assert len({firm.memberships.get().user_id for firm in firms}) == 1


def test_whoever_is_removed_or_leaves_is_shut_out_at_once(acme, alice, bob, vera, olga):
    alice.post(address(acme, "bob", "remove"))
    vera.post("/accounts/firms/acme/leave/")
    assert [client.get("/t/acme/").status_code for client in (alice, bob, vera)] == [200, 404, 404]
    assert olga.post("/accounts/firms/acme/leave/").status_code == 404


def test_the_audit_trail_has_the_old_role_and_nothing_for_a_role_that_stayed(acme, alice):
    for _ in range(2):
        alice.post(address(acme, "bob", "role"), {"role": "admin"})
    entries = alice.get("/t/acme/settings/audit/", {"change": "role_changed"}).context["page"]
    assert [entry.other_details for entry in entries] == [[("role", "member → admin")]]
