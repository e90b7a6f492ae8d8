from datetime import UTC, date, datetime

import pytest

from ledger.actions.credits import record_credit_note
from ledger.actions.invoices import record_invoice
from ledger.actions.parties import add_contact, add_party, update_party
from ledger.queries.balances import ageing, open_items
from tenants.actions import update_settings
from tenants.errors import MunshiError
from tests.support.balances import owed
from tests.support.cast import TODAY, bill, day, pay

pytestmark = pytest.mark.usefixtures("in_acme")


def issue(party, **changes):
    values = {"party": party, "number": "S/88", "issue_date": day(-40), "amount": 900_00, "currency": "INR"}
    return record_invoice(**values | changes)


def test_ageing_counts_days_past_the_due_date_and_adds_up(kaveri):
    for power, days in enumerate([0, 1, 30, 31, 60, 61, 90, 91]):
        bill(kaveri, 2**power / 100, due=-days)
    record_credit_note(party=kaveri, day=TODAY, amount=55, currency="INR")
    expected = {"not_due": 1, "1_30": 6, "31_60": 24, "61_90": 96, "over_90": 128, "unapplied": -55, "total": 200}
    assert ageing(TODAY) == {"INR": expected | {"uncertain": 0}}


def test_instalments_age_apart_and_are_paid_off_earliest_first(kaveri):
    invoice = issue(kaveri, instalments=[(day(20), 300_00), (day(-35), 400_00), (day(-5), 200_00)])
    pay(kaveri, 450)
    assert (invoice.due_date, owed(-1), owed()) == (day(20), [400, 200, 300], [150, 300])
    assert [ageing(TODAY)["INR"][bucket] for bucket in ("not_due", "1_30", "31_60")] == [300_00, 150_00, 0]


@pytest.mark.parametrize("kind", ["draft", "sale"])
def test_a_draft_or_a_past_sale_is_never_owed(kaveri, kind):
    issue(kaveri, kind=kind)
    assert ageing(TODAY) == {}


@pytest.mark.parametrize(("own_terms", "days"), [(None, 30), (45, 45), (0, 0)])
def test_a_missing_due_date_is_assumed_from_the_customers_or_the_firms_terms(kaveri, own_terms, days):
    update_party(party=kaveri, credit_days=own_terms)
    invoice = issue(kaveri)
    assert (invoice.due_date, invoice.due_assumed) == (day(days - 40), True)


@pytest.mark.parametrize(("zone", "days_late"), [("Asia/Kolkata", 1), ("America/New_York", 0)])
def test_an_invoice_is_late_by_the_firms_own_clock(in_acme, kaveri, clock, zone, days_late):
    update_settings(timezone=zone)
    issue(kaveri, due_date=date(2027, 1, 31))
    clock.move_to(datetime(2027, 1, 31, 19, tzinfo=UTC))
    (item,) = open_items(in_acme.today())
    assert (item.due_date, item.days_overdue(in_acme.today())) == (date(2027, 1, 31), days_late)


def test_a_number_may_repeat_across_customers_and_dates_but_not_within_both(kaveri):
    issue(kaveri), issue(kaveri, issue_date=day(-400)), issue(add_party(name="Ojasvi Agro"))
    with pytest.raises(MunshiError, match="already has an invoice S/88"):
        issue(kaveri)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"amount": -1}, "more than zero"),
        ({"number": ""}, "Number"),
        ({"number": "S\0"}, "cannot be stored"),
        ({"issue_date": date.max}, "Check the year"),
        ({"instalments": [(TODAY, 800_00), (day(5), 99_00)]}, "add up"),
    ],
)
def test_a_faulty_invoice_is_refused(kaveri, changes, message):
    with pytest.raises(MunshiError, match=message):
        issue(kaveri, **changes)
    issue(kaveri)
    assert owed() == [900]


def test_a_name_belongs_to_one_party_even_after_a_renaming(kaveri):
    update_party(party=kaveri, name="Kaveri Foundry")
    for name in (" kaveri  FOUNDRY", "Kaveri Castings"):
        with pytest.raises(MunshiError, match="already belongs to Kaveri Foundry"):
            add_party(name=name)
    assert add_party(name="Other's Customer").pk


def test_a_phone_number_is_taken_to_be_in_the_firms_country(kaveri):
    assert add_contact(party=kaveri, phone="98765 43210").phone == "+919876543210"
