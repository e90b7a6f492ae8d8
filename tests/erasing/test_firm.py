from datetime import timedelta

from django.contrib.admin.models import LogEntry
from django.utils import timezone

from ledger.actions.conversations import log_interaction
from operations.erasing import erase_firm
from tenants.actions import find_or_create_user, grant_staff, remove_member, set_role
from tenants.context import tenant_context
from tenants.models import Job, Role, Tenant, User
from tests.api.calls import Caller
from tests.erasing.searching import columns_holding
from tests.support.banks import episodes, remembered
from tests.support.cast import TODAY, signed_in, work
from tests.support.furnished import contents, furnish, secret_of


def test_nothing_of_a_firm_is_left_though_hindsight_was_down(
    committed_db, acme, other, alice, postgres, reflecting_hindsight, settings, unanswered_url
):
    settings.GROQ_API_KEY = ""
    furnish(acme)
    work()
    theirs, memory = contents(other), reflecting_hindsight.database_url
    assert {"banks.bank_id", "documents.bank_id"} <= columns_holding(memory, acme.uid.hex)

    settings.HINDSIGHT_URL = unanswered_url
    assert "Nothing has been erased" in alice.post("/t/acme/settings/erase/", {"confirmation": "Other"}).text
    assert "is being erased" in alice.post("/t/acme/settings/erase/", {"confirmation": "Acme"}, follow=True).text
    assert alice.get("/t/acme/").status_code == 404
    work()
    assert columns_holding(postgres.owner_url, secret_of(acme)) == {"tenants_user.email"}  # A member's own account.
    settings.HINDSIGHT_URL = reflecting_hindsight.url
    Job.objects.update(run_after=timezone.now())
    work()

    assert list(Tenant.objects.all()) == [other]
    assert set(contents(acme).values()) == {None}
    assert not Job.objects.exclude(tenant=other).exists()
    assert columns_holding(memory, acme.uid.hex) == set()
    assert contents(other) == theirs
    assert remembered(other) == episodes(other) != []


def test_its_keys_stop_at_once_and_it_waits_for_a_running_job(acme, clock):
    api = Caller.of(acme)
    acme.jobs.filter(handler="memory.refresh").update(state=Job.State.RUNNING, attempts=1)
    with tenant_context(acme):
        erase_firm()
    assert api.get("invoices/").status_code == 401
    work()
    assert Tenant.objects.filter(pk=acme.pk).exists()

    acme.jobs.filter(state=Job.State.RUNNING).update(state=Job.State.DONE)
    clock.shift(timedelta(seconds=2))
    work()
    assert not Tenant.objects.filter(pk=acme.pk).exists()


def test_an_admin_cannot_erase_the_firm(acme):
    with tenant_context(acme):
        set_role(user=(admin := find_or_create_user(email="adam@example.com")), role=Role.ADMIN)
    assert signed_in(admin).post("/t/acme/settings/erase/", {"confirmation": "Acme"}).status_code == 403


def test_staff_erase_a_firm_once_they_have_typed_its_address(acme, other, kaveri):
    with tenant_context(acme):
        log_interaction(party=kaveri, day=TODAY, kind="note", channel="note", note="Hello")
    staff, chosen = signed_in(grant_staff(email="staff@example.com")), {"_selected_action": acme.pk}
    chosen["action"] = "staff_action"
    assert "To confirm, type" in staff.post("/admin/tenants/tenant/", chosen).text
    assert acme.memberships.exists()
    staff.post("/admin/tenants/tenant/", chosen | {"confirmation": "acme"})
    work()
    assert list(Tenant.objects.all()) == [other]
    assert User.objects.filter(email="alice@example.com").exists()


def test_the_admins_own_log_names_neither_the_firm_nor_a_former_member(acme):
    staff = signed_in(grant_staff(email="staff@example.com"))
    staff.post("/admin/tenants/tenant/", {"action": "open_firm", "_selected_action": acme.pk})
    staff.post("/admin/tenants/membership/add/", {"email": "nina@example.com", "role": "member"})
    with tenant_context(acme):
        remove_member(membership=acme.memberships.get(user__email="nina@example.com"))
        erase_firm()
    assert not LogEntry.objects.exists()
