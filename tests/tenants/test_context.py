from contextlib import nullcontext, suppress

import pytest
from django.db import DatabaseError, IntegrityError, ProgrammingError, connection, transaction

from ledger.actions.parties import add_party
from ledger.models import Contact, Invoice, Party
from ledger.views import forms
from tenants.context import current_tenant, in_tenant_context, tenant_context
from tenants.errors import MunshiError
from tenants.models import AuditEntry, Job


def party_names():
    return list(Party.objects.values_list("name", flat=True))


def test_a_firm_sees_and_changes_only_its_own_rows(acme, other, kaveri):
    with tenant_context(acme):
        assert party_names() == ["Kaveri Castings"]
        assert Party.objects.update(name="Renamed") == 1
        assert Invoice.objects.all().delete()[0] == 0
    with tenant_context(other):
        assert party_names() == ["Other's Customer"]
        assert Invoice.objects.count() == 1


def test_a_query_outside_any_firm_raises(kaveri):
    with pytest.raises(DatabaseError), transaction.atomic():
        party_names()
    with pytest.raises(RuntimeError, match="No firm has been entered"):
        current_tenant()


def test_a_connection_keeps_no_firm_after_a_commit(committed_db, kaveri):
    with pytest.raises(DatabaseError):
        party_names()


@pytest.mark.parametrize("whose", ["acme", "other"])
def test_a_row_can_be_written_only_for_the_firm_entered(request, in_acme, whose):
    refused = pytest.raises(ProgrammingError, match="row-level security")
    with nullcontext() if whose == "acme" else refused, transaction.atomic():
        Party.objects.create(tenant=request.getfixturevalue(whose), name="Planted")


@pytest.mark.parametrize("whose", ["acme", "other"])
def test_a_key_can_point_only_within_its_firm(request, acme, kaveri, whose):
    with tenant_context(request.getfixturevalue(whose)):
        party = Party.objects.get()
    refused = pytest.raises(IntegrityError, match="ledger_contact_party_tenant")
    with nullcontext() if whose == "acme" else refused, tenant_context(acme):
        Contact.objects.create(party_id=party.pk, email="accounts@example.com")
        connection.check_constraints()


@pytest.mark.parametrize("inner_fails", [False, True])
def test_leaving_an_inner_firm_returns_to_the_outer_one(acme, other, kaveri, inner_fails):
    with tenant_context(acme):
        with suppress(MunshiError), tenant_context(other):
            assert party_names() == ["Other's Customer"]
            if inner_fails:
                raise MunshiError
        assert (current_tenant(), party_names()) == (acme, ["Kaveri Castings"])
    assert not in_tenant_context()


@pytest.mark.parametrize(("crashes", "status"), [(False, 302), (True, 500)])
def test_a_page_that_crashes_keeps_neither_change_nor_audit_entry_nor_job(acme, alice, monkeypatch, crashes, status):
    def counts():
        with tenant_context(acme):
            return [Party.objects.count(), AuditEntry.objects.count(), Job.objects.count()]

    if crashes:
        monkeypatch.setattr(forms, "back_to", lambda *_: 1 / 0)
    before, alice.raise_request_exception = counts(), False
    assert alice.post("/t/acme/customers/add/", {"name": "Kaveri"}).status_code == status
    assert [now > then for now, then in zip(counts(), before, strict=True)] == [not crashes] * 3


def test_an_audit_entry_cannot_be_edited(in_acme):
    with pytest.raises(IntegrityError, match="never edited"), transaction.atomic():
        AuditEntry.objects.update(summary="Nothing happened")


@pytest.mark.parametrize("name", ["Kaveri\0", "Kaveri\udcff"], ids=["NUL", "surrogate"])
def test_text_that_postgresql_cannot_hold_is_refused_in_words(in_acme, name):
    with pytest.raises(MunshiError, match="cannot be stored"):
        add_party(name=name)
