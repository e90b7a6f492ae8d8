"""A payment typed in stops the chasing until the books show it, and is never counted twice."""

import pytest

from ledger.actions.credits import record_receipt
from ledger.forms.money import ReceiptForm
from ledger.models import Invoice, Review
from tests.support.balances import answer, in_review, owed, unapplied
from tests.support.cast import TODAY, day, pay
from tests.support.files import load, row


def books(first=1000, second=600, *, paid=None, up_to=0):
    """The balances of two invoices, of 1,000 and 600."""
    load(
        row("S/1", 1000, balance=first, paid=paid if first < 1000 else None),
        row("S/2", 600, balance=second, paid=paid if second < 600 else None, due=-25),
        up_to=up_to,
    )


def to_review(on=0):
    return [amount for _, amount in in_review(on)]


@pytest.fixture(autouse=True)
def imported(in_acme, kaveri):
    books(up_to=-20)


@pytest.mark.parametrize("paid", [None, -4, -2], ids=["undated", "earlier", "later"])
@pytest.mark.parametrize(
    ("typed", "balances", "left"),
    [(400, (600, 600), [600, 600]), (1200, (0, 400), [400]), (600, (1000, 0), [1000])],
    ids=["same invoice", "two invoices", "another invoice"],
)
def test_the_same_money_from_the_books_replaces_it(kaveri, typed, balances, left, paid):
    receipt = pay(kaveri, typed, on=-3)
    assert (receipt.provisional, sum(owed())) == (True, 1600 - typed)
    books(*balances, paid=paid)
    receipt.refresh_from_db()
    assert (owed(), unapplied(), to_review(30)) == (left, 0, [])
    assert receipt.replaced_by.batch


@pytest.mark.parametrize(("paid", "doubted"), [(None, []), (-2, []), (-4, [400])], ids=["undated", "later", "earlier"])
def test_more_on_the_same_invoice_replaces_it_unless_that_came_first(kaveri, paid, doubted):
    pay(kaveri, 400, on=-3)
    books(first=0, paid=paid)
    assert (owed(), unapplied(), to_review()) == ([600], sum(doubted), doubted)


def test_unapplied_money_is_replaced_too(kaveri):
    record_receipt(party=kaveri, day=TODAY, amount=600_00, currency="INR")
    books(second=0, paid=0)
    assert (owed(), unapplied()) == ([1000], 0)


def test_of_two_equal_payments_only_the_one_in_the_books_is_replaced(kaveri):
    pay(kaveri, 300, on=-5), pay(kaveri, 300, on=-1)
    books(first=700, paid=-5, up_to=-3)
    assert (owed(), unapplied()) == ([400, 600], 0)
    books(first=400, paid=-1)
    assert (owed(), unapplied(), to_review(30)) == ([400, 600], 0, [])


def test_what_the_books_fall_short_by_goes_to_review(kaveri):
    pay(kaveri, 1000, on=-3)
    books(first=100, paid=-3)
    assert (owed(), unapplied(), [line["amount"] for line in Review.objects.get().first]) == (
        [600],
        0,
        [1000_00, 100_00],
    )
    answer(yes=False)
    assert (owed(), to_review(30)) == ([100, 600], [])


def test_other_money_from_the_customer_puts_it_in_doubt(kaveri):
    pay(kaveri, 400, on=-3, invoice=Invoice.objects.get(number="S/1"))
    books(second=210, paid=-3)
    assert (owed(), to_review()) == ([600, 210], [400])


def test_it_goes_to_review_after_a_week_until_someone_vouches_for_it(kaveri):
    pay(kaveri, 400, on=-6)
    books()
    assert (owed(), to_review(0), to_review(1)) == ([600, 600], [], [400])
    answer(yes=True)
    assert to_review(1) == []
    books(first=600, paid=-6)
    assert (owed(), unapplied()) == ([600, 600], 0)


def test_it_does_not_eat_into_an_earlier_payment_whose_date_is_corrected(kaveri):
    books(first=700, paid=-18, up_to=-15)
    pay(kaveri, 200, on=-1)
    books(first=700, paid=-17)
    assert (owed(), to_review()) == ([500, 600], [])


@pytest.mark.parametrize(("amount", "doubted"), [(400, [400]), (300, [])])
def test_typing_a_payment_that_the_books_already_show_goes_to_review(kaveri, amount, doubted):
    books(first=600, paid=-3)
    pay(kaveri, amount, on=-2)
    assert to_review() == doubted


@pytest.mark.parametrize(("amount", "asked"), [(400, True), (500, True), (300, False)])
def test_the_form_asks_before_recording_what_the_books_have_settled(kaveri, amount, asked):
    books(first=600, second=500)
    typed = {"amount": amount, "currency": "INR", "day": day(-15), "against": "oldest"}
    form = ReceiptForm(typed, party=kaveri)
    assert (form.is_valid(), "already show" in str(form), 'type="checkbox"' in str(form)) == (not asked, asked, asked)
    form = ReceiptForm(typed | {"is_another": "on"}, party=kaveri)
    assert form.is_valid()
    form.save()
    assert sum(owed()) == 1100 - amount
