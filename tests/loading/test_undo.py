import pytest

from ledger.actions.credits import reverse_credit, write_off
from ledger.actions.notices import record_dispute
from ledger.actions.parties import add_contact_once, update_party
from ledger.actions.undoing import undo_batch
from ledger.loading.tracing import TRACED
from ledger.models import Credit, Invoice, Party
from memory.playbook.models import Entry
from tenants.errors import MunshiError
from tests.support.balances import check_ties, owed, unapplied
from tests.support.cast import TODAY, day, pay, promise
from tests.support.files import load, row

pytestmark = pytest.mark.usefixtures("in_acme")


def rows():
    """Instalments come back under new ids."""
    return {
        model: sorted(str(each | {"id": None, "updated_at": None}) for each in model.objects.values())
        for model in TRACED
    }


def test_every_row_is_put_back_and_the_file_can_be_loaded_again(in_acme, kaveri):
    load(
        row("S/1", 300), row("S/1", 200, due=10), row("S/2", 700, paid=-30), row("S/3", 90), row("C/1", -50), up_to=-20
    )
    pay(kaveri, 300, on=-12)
    before = rows()
    later = [row("S/1", 450, balance=150, paid=-12), row("S/2", 700, status="Void")]
    later.append(row("S/4", 80, customer="Newcomer", phone="9876543210"))
    batch = load(*later, all_unpaid=True)
    counts = batch.counts
    undo_batch(batch=batch)
    assert (rows(), in_acme.books_date) == (before, day(-20))
    assert load(*later, all_unpaid=True).counts == counts


def test_only_the_latest_can_be_undone_and_then_the_one_before(in_acme):
    first, second = load(row("S/1", 100)), load(row("S/2", 200))
    with pytest.raises(MunshiError, match="Only the latest"):
        undo_batch(batch=first)
    undo_batch(batch=second), undo_batch(batch=first)
    assert (owed(), Party.objects.count(), in_acme.books_date) == ([], 0, None)


def test_what_people_have_entered_since_stays():
    batch = load(row("S/1", 1000), row("S/2", 50, customer="Mehta"), row("S/3", 70, customer="Nobody"))
    kaveri, mehta, _ = Party.objects.order_by("name")
    pay(kaveri, 400), promise(mehta, on=0, by=5)
    write_off(invoice=Invoice.objects.get(number="S/1"), day=TODAY, reason="Discount", amount=10_00)
    undo_batch(batch=batch)
    assert (owed(), unapplied(), set(Party.objects.all())) == ([], 400, {kaveri, mehta})
    check_ties()


def test_a_customer_whom_a_playbook_rule_names_is_kept():
    batch = load(row("S/1", 1000), row("S/2", 50, customer="Mehta"))
    mehta = Party.objects.get(name="Mehta")
    Entry.objects.create(key="gently", kind=Entry.Kind.RULE, desk=Entry.Desk.COLLECT, title="Go gently", party=mehta)
    undo_batch(batch=batch)
    assert list(Party.objects.all()) == [mehta]


def test_it_is_refused_rather_than_lose_a_dispute(kaveri):
    batch = load(row("S/1", 1000))
    record_dispute(party=kaveri, day=TODAY, note="Short", invoice=Invoice.objects.get())
    with pytest.raises(MunshiError, match="Resolve it first"):
        undo_batch(batch=batch)
    assert owed() == [1000]


def test_it_is_refused_when_the_old_money_no_longer_fits(kaveri):
    load(row("S/1", 1000, balance=0), up_to=-20)
    batch = load(row("S/1", 1000, balance=1000), up_to=-10)
    pay(kaveri, 1000)
    with pytest.raises(MunshiError, match="has been paid, allocated or reversed since"):
        undo_batch(batch=batch)
    reverse_credit(credit=Credit.objects.get(provisional=True), reason="Mistake")
    undo_batch(batch=batch)
    assert (owed(), unapplied()) == ([], 0)


def test_a_contact_or_a_customer_that_a_person_has_taken_over_is_kept():
    names = ("Typed again", "Given terms", "Untouched")
    batch = load(*(row("S/1", 80, customer=name, email="ravi@example.com") for name in names))
    add_contact_once(party=Party.objects.get(name="Typed again"), name="", phone="", email="ravi@example.com")
    update_party(party=Party.objects.get(name="Given terms"), credit_days=7)
    undo_batch(batch=batch)
    assert {each.name: each.contacts.count() for each in Party.objects.all()} == {"Typed again": 1, "Given terms": 0}
