"""What a typed payment gives way to, and what it does not, is the same for a file and for a sync."""

import pytest

from ledger.importing.records import CreditKind
from ledger.models import Credit
from ledger.models.base import TYPED
from tests.loading.exports import day_book, receipt
from tests.loading.sent import customer, sent_bill, sent_money, sync
from tests.support.balances import check_ties, in_review, owed, unapplied
from tests.support.cast import TODAY, day, pay
from tests.support.files import load_records

pytestmark = pytest.mark.usefixtures("in_acme")


def by_sync(key, amount, *, on, number="S/1", kind=CreditKind.RECEIPT, bounced=None):
    item = sent_money(key, amount, on=on, against=[(number, amount)])
    item |= {} if bounced is None else {"void_date": str(day(bounced))}
    sync(**{"receipts" if kind == CreditKind.RECEIPT else "credit_notes": [item]})


def by_file(key, amount, *, on, number="S/1", **more):
    load_records(day_book(receipt(key, amount, on=on, against=[(number, amount)], **more), as_of=TODAY))


either_way = pytest.mark.parametrize("arrive", [by_sync, by_file])


def typed_payments():
    """The amount of each that still stands."""
    return [each.amount // 100 for each in Credit.objects.filter(source=TYPED, reversed_on=None).order_by("pk")]


@either_way
@pytest.mark.parametrize(
    ("typed", "amount", "on", "kind"),
    [
        (900, 100, -1, CreditKind.CREDIT_NOTE),
        (400, 400, -1, CreditKind.CREDIT_NOTE),
        (600, 300, -50, CreditKind.RECEIPT),
    ],
    ids=["a credit note", "an equal credit note", "a much earlier payment"],
)
def test_a_typed_payment_does_not_give_way_to_what_cannot_be_it(arrive, typed, amount, on, kind):
    sync(invoices=[sent_bill("S/1", 1000)])
    pay(customer(), typed, on=-2)
    arrive("V2", amount, on=on, kind=kind)
    assert (typed_payments(), sum(owed()), unapplied()) == ([typed], 1000 - typed - amount, 0)
    check_ties()


def test_a_payment_typed_with_its_tax_gives_way_to_the_two_together():
    sync(invoices=[sent_bill("S/1", 1000)])
    pay(customer(), 1000, on=-2)
    tax = receipt("V2:withheld", 100, on=-1, against=[("S/1", 100)], kind=CreditKind.WITHHELD)
    load_records(day_book(receipt("V2:receipt", 900, on=-1, against=[("S/1", 900)]), tax))
    assert (typed_payments(), owed(), unapplied()) == ([], [], 0)


@either_way
@pytest.mark.parametrize(
    ("typed_on", "left", "doubted"),
    [(-6, [1000], False), (-3, [], True), (-2, [], False)],
    ids=["before the bounce", "on its day", "after it"],
)
def test_a_typed_cheque_gives_way_to_one_that_arrives_already_bounced(arrive, typed_on, left, doubted):
    sync(invoices=[sent_bill("S/1", 1000)])
    pay(customer(), 1000, on=typed_on)
    arrive("V2", 1000, on=-5, bounced=-3)
    assert (owed(), unapplied(), bool(in_review())) == (left, 0, doubted)
    check_ties()


def test_a_receipt_that_arrives_void_with_no_date_only_puts_the_typed_one_in_doubt():
    sync(invoices=[sent_bill("S/1", 1000)])
    pay(customer(), 1000, on=-6)
    sync(receipts=[sent_money("r1", 1000, on=-5) | {"void": True}])
    assert (owed(), bool(in_review())) == ([], True)


@either_way
@pytest.mark.parametrize(
    ("amounts", "number", "typed", "paid"),
    [
        ((1500, 2000), "S/1", [], 2000),
        ((1500, 1700, 1800), "S/1", [200], 2000),
        ((1500, 2400), "S/1", [], 2400),
        ((200, 2000), "S/2", [], 2000),
    ],
    ids=["made up", "partly", "more", "on another invoice"],
)
def test_a_typed_payment_gives_way_to_a_receipt_as_it_is_corrected(arrive, amounts, number, typed, paid):
    sync(invoices=[sent_bill("S/1", 8000), sent_bill("S/2", 3000, on=-50)])
    pay(customer(), 2000, on=-3)
    for amount in amounts:
        arrive("V2", amount, on=-2, number=number)
    assert (typed_payments(), sum(owed()), unapplied()) == (typed, 11000 - paid, 0)
    check_ties()


@either_way
def test_correcting_a_receipt_leaves_another_typed_payment_alone(arrive):
    sync(invoices=[sent_bill("S/1", 8000)])
    pay(customer(), 1500, on=-3)
    arrive("V2", 1500, on=-2)
    pay(customer(), 900, on=-3)
    arrive("V2", 1510, on=-2)
    assert (typed_payments(), owed()) == ([900], [5590])


def test_a_typed_payment_that_a_correction_displaces_is_not_put_back_by_the_rest_of_the_batch():
    sync(invoices=[sent_bill("S/1", 1000)], receipts=[sent_money("r1", 400, on=-3, against=[("S/1", 400)])])
    pay(customer(), 600, on=-2)
    sync(receipts=[sent_money("r1", 1000, on=-3, against=[("S/1", 1000)]), sent_money("r2", 5, on=-1)])
    assert (typed_payments(), owed(), unapplied()) == ([], [], 5)
