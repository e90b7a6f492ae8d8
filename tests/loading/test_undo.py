import pytest
from django.db.models import F

from ledger.actions.credits import write_off
from ledger.actions.notices import record_dispute
from ledger.actions.parties import add_contact_once, update_party
from ledger.actions.undoing import undo_batch
from ledger.models import Allocation, Contact, Credit, Dispute, Instalment, Invoice, Party
from memory.playbook.models import Entry
from tenants.errors import MunshiError
from tests.support.balances import check_ties, in_review, owed, unapplied
from tests.support.cast import TODAY, day, pay, promise
from tests.support.files import load, row

pytestmark = pytest.mark.usefixtures("in_acme")


def rows():
    """Those that count on some day. Instalments and allocations come back under new ids."""
    counted = [Invoice.objects.exclude(reversed_on=F("issue_date")), Credit.objects.exclude(reversed_on=F("date"))]
    parts = [model.objects.all() for model in (Allocation, Instalment, Contact, Party)]
    blank = {"updated_at": None, "recorded_at": None}
    return [
        *(list(rows.order_by("pk").values("pk")) for rows in counted),
        *(sorted(str(each | blank | {"id": None}) for each in rows.values()) for rows in counted + parts),
    ]


def test_every_row_is_put_back_and_the_file_can_be_loaded_again(in_acme, kaveri):
    load(
        row("S/1", 300), row("S/1", 200, due=10), row("S/2", 700, paid=-30), row("S/3", 90), row("C/1", -50), up_to=-20
    )
    pay(kaveri, 300, on=-12)
    before = rows()
    later = [row("S/1", 450, balance=150, paid=-12), row("S/2", 700, status="Void")]
    later.append(row("S/4", 80, customer="Newcomer", phone="9876543210"))
    batch = load(*later, all_unpaid=True)
    after = owed(), unapplied()
    undo_batch(batch=batch)
    assert (rows(), in_acme.books_date) == (before, day(-20))
    load(*later, all_unpaid=True)
    assert (owed(), unapplied()) == after


def test_imports_can_be_undone_in_any_order_but_only_once(in_acme):
    first, second = load(row("S/1", 100), up_to=-5), load(row("S/2", 200))
    undo_batch(batch=first)
    assert (owed(), in_acme.books_date) == ([200], TODAY)
    with pytest.raises(MunshiError, match="can be undone for 30 days"):
        undo_batch(batch=first)
    undo_batch(batch=second)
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


def test_a_dispute_a_payment_and_a_write_off_apply_again_when_the_file_is_loaded_again(kaveri):
    batch = load(row("S/1", 1000))
    invoice = Invoice.objects.get()
    record_dispute(party=kaveri, day=TODAY, note="Short", invoice=invoice)
    pay(kaveri, 400), write_off(invoice=invoice, day=TODAY, reason="Discount", amount=10_00)
    undo_batch(batch=batch)
    assert (owed(), unapplied()) == ([], 400)
    load(row("S/1", 1000))
    assert (owed(), unapplied(), Dispute.objects.get(reversed_on=None).invoice) == ([590], 0, Invoice.objects.get())


def test_a_typed_payment_that_the_older_books_leave_no_room_for_goes_to_review(kaveri):
    load(row("S/1", 1000, balance=0), up_to=-20)
    batch = load(row("S/1", 1000, balance=1000), up_to=-10)
    pay(kaveri, 1000)
    undo_batch(batch=batch)
    assert (owed(), unapplied(), in_review()) == ([], 1000, [("typed_credit", 1000)])


def test_a_contact_or_a_customer_that_a_person_has_taken_over_is_kept():
    names = ("Typed again", "Given terms", "Untouched")
    batch = load(*(row("S/1", 80, customer=name, email="ravi@example.com") for name in names))
    add_contact_once(party=Party.objects.get(name="Typed again"), name="", phone="", email="ravi@example.com")
    update_party(party=Party.objects.get(name="Given terms"), credit_days=7)
    undo_batch(batch=batch)
    assert {each.name: each.contacts.count() for each in Party.objects.all()} == {"Typed again": 1, "Given terms": 0}
