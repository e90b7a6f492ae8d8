from contextlib import nullcontext
from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction

from ledger.actions.credits import (
    allocate,
    record_credit_note,
    record_receipt,
    reverse_allocation,
    reverse_credit,
    write_off,
)
from ledger.actions.invoices import void_invoice
from ledger.actions.parties import add_party
from ledger.models import Allocation, Credit
from ledger.money import MAX_MINOR_UNITS
from ledger.queries.balances import ageing
from ledger.queries.history import billing_history
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tests.support.balances import owed, unapplied
from tests.support.cast import TODAY, bill, day, pay
from tests.support.files import load, row

pytestmark = pytest.mark.usefixtures("in_acme")


def refused(message):
    return pytest.raises(MunshiError, match=message) if message else nullcontext()


def receive(party, **changes):
    return record_receipt(**{"party": party, "day": TODAY, "amount": 100_00, "currency": "INR"} | changes)


def test_part_payments_lower_the_balance_from_their_own_dates(kaveri):
    bill(kaveri, 8000, due=-10)
    pay(kaveri, 3000, on=-5)
    pay(kaveri, 5000, on=-2)
    assert [owed(on) for on in (-41, -40, -6, -5, -2)] == [[], [8000], [8000], [5000], []]
    assert [billing_history(day(on))[0].paid_on for on in (-3, 0)] == [None, day(-2)]


def test_one_receipt_pays_many_invoices_earliest_due_first(kaveri):
    for amount, due in [(250, -5), (700, -20), (400, 10)]:
        bill(kaveri, amount, due=due)
    assert pay(kaveri, 800).allocations.count() == 2
    assert (owed(), unapplied()) == ([150, 400], 0)


def test_an_overpayment_closes_the_invoice_quoted_and_leaves_the_rest_unapplied(kaveri):
    first, second = bill(kaveri, 40, due=-20), bill(kaveri, 90, due=-10)
    receipt = pay(kaveri, 130, invoice=second)
    assert (owed(), unapplied(), ageing(TODAY)["INR"]["total"]) == ([40], 40, 0)
    allocate(credit=receipt, invoice=first)
    assert ageing(TODAY) == {}


def test_an_open_credit_note_lowers_the_total_and_closes_nothing_unasked(kaveri):
    bill(kaveri, 1000, due=-20), bill(kaveri, 600, due=-10)
    record_credit_note(party=kaveri, day=TODAY, amount=250_00, currency="INR")
    assert (owed(), unapplied(), ageing(TODAY)["INR"]["total"]) == ([1000, 600], 250, 1350_00)


def test_an_advance_is_unapplied_until_its_invoice_exists(kaveri):
    advance = pay(kaveri, 500, on=-20)
    allocate(credit=advance, invoice=bill(kaveri, 800, due=20))
    assert [(owed(on), unapplied(on)) for on in (-11, -10)] == [([], 500), ([300], 0)]


def test_dollars_close_a_dollar_invoice_whatever_the_rate_and_never_a_rupee_one(kaveri):
    bill(kaveri, 8310, due=-20), bill(kaveri, 100, due=-10, currency="USD")
    assert {currency: line["total"] for currency, line in ageing(TODAY).items()} == {"INR": 8310_00, "USD": 100_00}
    pay(kaveri, 100, currency="USD")
    assert (owed(), unapplied(), list(ageing(TODAY))) == ([8310], 0, ["INR"])


def test_a_total_with_four_decimals_is_paid_by_its_rounded_figure(kaveri):
    load(row("S/1", Decimal("86.4192")))
    assert owed() == [86.42]
    pay(kaveri, 86.42)
    assert ageing(TODAY) == {}


def test_a_residue_written_off_closes_the_invoice_as_paid(kaveri):
    invoice = bill(kaveri, 500.03, due=-10)
    pay(kaveri, 500, on=-3)
    assert write_off(invoice=invoice, day=TODAY, reason="Rounding").amount == 3
    assert (owed(-1), owed(), billing_history(TODAY)[0].paid_on) == ([0.03], [], day(-3))
    with refused("nothing open"):
        write_off(invoice=invoice, day=TODAY, reason="Rounding")


@pytest.mark.parametrize(
    ("changes", "message"), [({}, ""), ({"reason": " "}, "Give a reason"), ({"amount": 501_00}, "only ₹500.00 open")]
)
def test_a_write_off_needs_a_reason_and_an_open_amount_and_is_no_payment(kaveri, changes, message):
    invoice = bill(kaveri, 500, due=-10)
    with refused(message):
        write_off(**{"invoice": invoice, "day": TODAY, "reason": "Bad debt"} | changes)
    assert (owed(), Credit.objects.count()) == (([500], 0) if message else ([], 1))
    assert billing_history(TODAY)[0].paid_on is None


def test_a_bounced_cheque_reopens_its_invoice_from_that_day(kaveri):
    bill(kaveri, 1000, due=-20)
    cheque = pay(kaveri, 1000, on=-10)
    reverse_credit(credit=cheque, reason="Bounced", day=day(-4))
    assert [owed(on) for on in (-11, -10, -5, -4)] == [[1000], [], [], [1000]]
    with refused("already been reversed"):
        reverse_credit(credit=cheque, reason="Bounced")


def test_money_that_came_before_a_bounce_waits_for_it(kaveri):
    bill(kaveri, 1000, due=-20)
    reverse_credit(credit=pay(kaveri, 1000, on=-10), reason="Bounced", day=day(-4))
    pay(kaveri, 1000, on=-6)
    assert [(owed(on), unapplied(on)) for on in (-5, -4)] == [([], 1000), ([], 0)]


def test_a_receipt_entered_by_mistake_counts_on_no_day(kaveri):
    bill(kaveri, 1000, due=-20)
    reverse_credit(credit=pay(kaveri, 1200, on=-10), reason="Wrong customer")
    assert [(owed(on), unapplied(on)) for on in (-10, 0)] == [([1000], 0)] * 2


@pytest.mark.parametrize(("on", "message"), [(-9, ""), (-11, "before its own date"), (1, "has not come yet")])
def test_a_reversal_falls_between_the_receipt_and_today(kaveri, on, message):
    receipt = pay(kaveri, 1000, on=-10)
    with refused(message):
        reverse_credit(credit=receipt, reason="Bounced", day=day(on))
    assert unapplied() == (1000 if message else 0)


@pytest.mark.parametrize(("source", "message"), [("typed", ""), ("write-off", "Reverse it"), ("file", "The books")])
def test_only_a_persons_own_allocation_can_be_undone(kaveri, source, message):
    if source == "file":
        load(row("S/1", 500, paid=-5))
    elif invoice := bill(kaveri, 500, due=-10):
        pay(kaveri, 500, on=-5) if source == "typed" else write_off(invoice=invoice, day=day(-5), reason="Bad debt")
    with refused(message):
        reverse_allocation(allocation=Allocation.objects.get())
    assert (owed(-5), unapplied(-5)) == (([], 0) if message else ([500], 500))


def test_voiding_frees_the_money_and_drops_the_write_off_from_today(kaveri):
    invoice = bill(kaveri, 1000, due=-20)
    pay(kaveri, 300, on=-10)
    write_off(invoice=invoice, day=day(-5), reason="Discount", amount=100_00)
    void_invoice(invoice=invoice, reason="Billed twice")
    assert [(owed(on), unapplied(on)) for on in (-1, 0)] == [([600], 0), ([], 300)]
    with refused("already been reversed"):
        receive(kaveri, shares={invoice: 1})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, ""),
        ({"amount": 0}, "more than zero"),
        ({"amount": MAX_MINOR_UNITS}, "too large"),
        ({"day": day(1)}, "has not come yet"),
        ({"currency": "USD"}, "is in INR, not USD"),
        ({"currency": "RUP"}, "not a currency"),
        ({"amount": 50_00}, "Only ₹50.00 is left"),
        ({"billed": 99}, "only ₹99.00 open"),
        ({"kind": "draft"}, "Nothing is owed"),
        ({"billed_to": "Ojasvi Agro"}, "another customer's"),
    ],
)
def test_a_receipt_is_recorded_whole_or_refused_whole(kaveri, changes, message):
    changes = dict(changes)
    party = add_party(name=changes.pop("billed_to")) if "billed_to" in changes else kaveri
    invoice = bill(party, changes.pop("billed", 100), due=-10, kind=changes.pop("kind", "issued"))
    with refused(message):
        receive(kaveri, shares={invoice: 100_00}, **changes)
    assert Credit.objects.count() == Allocation.objects.count() == (0 if message else 1)


@pytest.mark.parametrize("changes", [{}, {"amount": 1}, {"currency": "USD"}, {"reference": "Another cheque"}])
def test_a_forms_key_records_one_receipt_and_refuses_a_different_one(kaveri, changes):
    first = receive(kaveri, key="form")
    with refused(changes and "already been used"):
        assert receive(kaveri, key="form", **changes) == first
    assert unapplied() == 100


def test_a_form_whose_receipt_was_reversed_does_not_claim_to_record_it(kaveri):
    reverse_credit(credit=receive(kaveri, key="form"), reason="Mistake")
    with refused("already been used"):
        receive(kaveri, key="form")


def test_each_firm_has_its_own_form_keys(kaveri, other):
    first = receive(kaveri, key="form")
    with tenant_context(other):
        assert receive(add_party(name="Kaveri Castings"), key="form") != first


@pytest.mark.parametrize("fault", ["", "party", "currency", "early", "invoice overdrawn", "credit overdrawn"])
def test_the_database_itself_refuses_an_allocation_that_does_not_fit(kaveri, fault):
    party = add_party(name="Ojasvi Agro") if fault == "party" else kaveri
    invoice = bill(party, 99 if fault == "invoice overdrawn" else 100, due=-10)
    credit = receive(
        kaveri,
        amount=99_00 if fault == "credit overdrawn" else 100_00,
        currency="USD" if fault == "currency" else "INR",
    )
    halves = [Allocation(credit=credit, invoice=invoice, amount=50_00, date=day(-(fault == "early"))) for _ in range(2)]
    with pytest.raises(IntegrityError, match="does not fit") if fault else nullcontext(), transaction.atomic():
        Allocation.objects.bulk_create(halves)
