import pytest
from django.apps import apps
from django.db import IntegrityError, ProgrammingError, connection, transaction

from ledger.bulk import FEW, insert_all, update_all
from ledger.models import Invoice, InvoiceVersion, Party
from tenants.constraints import SameTenant
from tenants.context import tenant_context
from tests.support.cast import TODAY

pytestmark = pytest.mark.usefixtures("in_acme")
AWKWARD = "tab\t line\n slash\\ \\N ₹"


def invoices(count=FEW + 1, **values):
    same = {"issue_date": TODAY, "due_date": TODAY, "currency": "INR", "kind": Invoice.Kind.SALE}
    return [Invoice(number=f"{AWKWARD} {each}", amount=each, **same, **values) for each in range(count)]


@pytest.mark.parametrize("count", [FEW, FEW + 1])
def test_each_record_is_stored_as_it_was_and_gets_its_own_id(kaveri, count):
    made = invoices(count, party=kaveri)
    versions = [InvoiceVersion(invoice=each, changes={"on": [TODAY, each.number]}) for each in made]
    insert_all(made)
    insert_all(versions)
    assert set(Invoice.objects.values_list("pk", "number", "kind")) == {(each.pk, each.number, "sale") for each in made}
    assert made[7].versions.get().changes == {"on": [str(TODAY), made[7].number]}


def test_only_the_named_fields_are_updated(kaveri):
    insert_all(made := invoices(party=kaveri))
    made[3].amount, made[3].number = 999, "Changed"
    update_all(made, ["amount"])
    assert Invoice.objects.get(amount=999).number == f"{AWKWARD} 3"


def test_the_database_still_keeps_firms_apart(other):
    with tenant_context(other):
        theirs = Party.objects.get()
    with pytest.raises(ProgrammingError, match="row-level security"):
        insert_all(invoices(party=theirs, tenant=other))
    with pytest.raises(IntegrityError), transaction.atomic():  # noqa: PT012
        insert_all(invoices(party=theirs))
        connection.check_constraints()


def test_a_key_with_no_constraint_of_its_own_has_the_firms():
    for model in apps.get_models():
        unconstrained = {each.name for each in model._meta.fields if each.is_relation and not each.db_constraint}
        keys = {each.field for each in model._meta.constraints if isinstance(each, SameTenant)}
        proves_the_firm = any(not model._meta.get_field(key).null for key in keys)
        assert unconstrained <= keys | ({"tenant"} if proves_the_firm else set()), model
