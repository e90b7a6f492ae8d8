import pytest

from memory.playbook.library import SHIPPED
from memory.playbook.models import Entry, LibraryEntry, Trial
from tenants.actions import grant_staff
from tenants.context import tenant_context
from tests.support.cast import signed_in, work

LIBRARY = "/admin/playbook/libraryentry/"


@pytest.fixture
def staff(acme):
    work()
    return signed_in(grant_staff(email="staff@example.com"))


def entry(firm, key="check-in"):
    with tenant_context(firm):
        return Entry.objects.get(key=key)


def as_form(record, **changes):
    values = record.content() | {"seen_version": getattr(record, "version", 1)} | changes
    return {name: value for name, value in values.items() if value not in (None, False)}


def edit_library(staff, *, publish=True, **changes):
    working = LibraryEntry.objects.get(key="check-in")
    assert (
        staff.post(
            f"{LIBRARY}{working.pk}/change/",
            as_form(working, **changes) | {"versions-TOTAL_FORMS": 0, "versions-INITIAL_FORMS": 0},
        ).status_code
        == 302
    )
    if publish:
        staff.post(LIBRARY, {"action": "publish_selected", "_selected_action": working.pk})
    work()


def test_every_shipped_entry_is_valid_and_cites_findings_of_its_own_desk():
    for key, shipped in SHIPPED.items():
        LibraryEntry(key=key, **shipped).full_clean(validate_unique=False)
        for finding in shipped.get("findings", []):
            assert (SHIPPED[finding]["kind"], SHIPPED[finding]["desk"]) == ("finding", shipped["desk"])


def test_a_published_change_reaches_every_firm_except_one_that_edited_the_entry(acme, other, staff, alice):
    ours = entry(acme)
    alice.post(f"/t/acme/playbook/{ours.pk}/edit/", as_form(ours, body="Our own way."))
    edit_library(staff, body="The new way.", publish=False)
    assert entry(other).body == SHIPPED["check-in"]["body"]
    edit_library(staff)
    assert (entry(acme).body, entry(other).body, entry(other).version) == ("Our own way.", "The new way.", 2)
    assert "The library has newer wording" in alice.get(f"/t/acme/playbook/{ours.pk}/").text

    alice.post(f"/t/acme/playbook/{ours.pk}/follow-library/")
    edit_library(staff, body="A third way.")
    assert entry(acme).body == "A third way."
    with tenant_context(acme):
        second = ours.versions.get(number=2)
    alice.post(f"/t/acme/playbook/versions/{second.pk}/restore/")
    assert (entry(acme).body, entry(acme).version) == ("Our own way.", 5)


def test_a_firms_retiring_survives_a_library_update_and_the_library_can_retire_for_the_rest(acme, other, staff, alice):
    alice.post(f"/t/acme/playbook/{entry(acme).pk}/retire/")
    edit_library(staff, body="The new way.")
    assert (entry(acme).retired, entry(other).retired) == (True, False)
    alice.post(f"/t/acme/playbook/{entry(acme).pk}/restore/")
    edit_library(staff, retired=True)
    assert (entry(acme).retired, entry(other).retired) == (False, True)


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"template": "Dear {name}"}, "not {name}"),
        ({"template": ""}, "Write the message."),
        ({"examples": "a\n" * 7}, "Give up to 6"),
        ({"condition": "owes_more"}, "Give the number."),
        ({"condition": "late", "threshold": 1}, "Select a valid choice"),
        ({"title": "a loyalty RATE"}, "already has a play with that title"),
        ({"body": "Later", "seen_version": 0}, "Someone changed this"),
        ({"try": "", "try_on": "Nobody"}, "Nobody has that name."),
    ],
)
def test_a_bad_edit_is_refused_and_keeps_what_was_typed(acme, staff, alice, changes, error):
    ours = entry(acme)
    page = alice.post(
        f"/t/acme/playbook/{ours.pk}/edit/", as_form(ours, fits="Typed with care.", **changes) | changes
    ).text
    assert error in page
    assert "Typed with care." in page
    assert entry(acme).version == 1


def test_a_retirement_in_the_library_is_not_called_newer_wording(acme, staff, alice):
    ours = entry(acme)
    alice.post(f"/t/acme/playbook/{ours.pk}/edit/", as_form(ours, body="Our own way."))
    edit_library(staff, retired=True)
    page = alice.get(f"/t/acme/playbook/{ours.pk}/").text
    assert ("The library has retired this" in page, "newer wording" in page) == (True, False)


def test_saving_an_entry_untouched_from_a_browser_changes_nothing(acme, staff, alice):
    ours = entry(acme)
    as_sent = {name: getattr(ours, name).replace("\n", "\r\n") for name in ("template", "examples")}
    as_sent["findings"] = ours.findings[::-1]
    edit_library(staff, **as_sent)
    assert alice.post(f"/t/acme/playbook/{ours.pk}/edit/", as_form(ours, **as_sent)).status_code == 302
    assert LibraryEntry.objects.get(key="check-in").versions.count() == 1
    assert (entry(acme).version, entry(acme).edited) == (1, False)


def test_only_admins_curate(acme, staff, bob):
    ours = entry(acme)
    assert bob.get(f"/t/acme/playbook/{ours.pk}/").status_code == 200
    assert bob.post(f"/t/acme/playbook/{ours.pk}/edit/", as_form(ours, body="Mine")).status_code == 403


def test_staff_try_a_working_copy_on_the_open_firms_customer(acme, kaveri, staff):
    working = LibraryEntry.objects.get(key="agree-instalments")
    staff.post("/admin/tenants/tenant/", {"action": "open_firm", "_selected_action": acme.pk})
    address = staff.post(LIBRARY, {"action": "try_selected", "_selected_action": working.pk})["Location"]
    assert staff.get(address).status_code == 200
    staff.post(address, {"entry": working.pk, "try_on": "Kaveri"})
    with tenant_context(acme):
        assert Trial.objects.get().verdict.startswith("It would not apply to Kaveri Castings")
