from datetime import timedelta

import pytest

from decisions.collect.planning import build_plan
from decisions.reports import cash, handlers
from decisions.reports.cash import invoices_behind, store_cash_forecast, trial_is_due
from decisions.reports.models import CashForecast, ExpectedInvoice
from ledger.actions.credits import record_receipt
from ledger.actions.notices import record_dispute
from ledger.actions.parties import add_party
from tenants.context import tenant_context
from tenants.jobs.outbox import TryLater
from tenants.models import Job, Priority
from tests.collect.desk import regular
from tests.support.cast import TODAY, bill, day, pay, promise, work


def forecast():
    store_cash_forecast(build_plan(TODAY))
    return {each.currency: each for each in CashForecast.objects.get().receipts}


def busiest_week(receipts):
    return max(receipts.weeks, key=lambda week: week.receipts.expected)


def test_a_promise_moves_the_money_to_its_week(in_acme):
    party = regular("Steady", late=20, promised=20)
    before = busiest_week(forecast()["INR"])
    assert before.first_day <= day(10) <= before.last_day
    promise(party, on=0, by=39, amount=1000)
    after = busiest_week(forecast()["INR"])
    assert (after.first_day, after.last_day) == (day(36), day(42))


def test_disputes_tds_and_unapplied_money_are_left_out_and_accounted_for(in_acme, kaveri):
    record_dispute(party=kaveri, day=TODAY, invoice=bill(kaveri, 5000, due=-30), amount=2000_00, note="Short")
    pay(kaveri, 9800, on=-5, invoice=bill(kaveri, 10_000, due=-20))
    latest = bill(kaveri, 7000, due=10)
    record_receipt(party=kaveri, day=TODAY, amount=4000_00, currency="INR", shares={})
    receipts = forecast()["INR"]
    assert (receipts.disputed, receipts.withheld, receipts.unapplied) == (2000_00, 200_00, 4000_00)
    assert receipts.counted == 6000_00 == receipts.weeks[-1].cumulative.expected + receipts.later
    assert list(ExpectedInvoice.objects.values_list("invoice", "amount")) == [(latest.pk, 6000_00)]


def test_unapplied_money_covers_neither_another_customer_nor_another_currency(in_acme, kaveri):
    bill(kaveri, 100, due=5)
    bill(kaveri, 70, due=5, currency="EUR")
    bill(add_party(name="Second"), 300, due=5)
    record_receipt(party=kaveri, day=TODAY, amount=900_00, currency="INR", shares={})
    assert [(currency, each.counted) for currency, each in forecast().items()] == [("INR", 300_00), ("EUR", 70_00)]


def test_a_debt_that_is_wholly_disputed_forecasts_nothing(in_acme, kaveri):
    record_dispute(party=kaveri, day=TODAY, invoice=bill(kaveri, 5000, due=-30), note="Wrong goods")
    receipts = forecast()["INR"]
    assert (receipts.counted, receipts.weeks[-1].cumulative.high) == (0, 0)


def test_with_no_payment_dates_it_is_a_guess_until_they_promise(in_acme, kaveri):
    bill(kaveri, 1000, due=-5)
    bill(add_party(name="Second"), 300, due=5)
    assert forecast()["INR"].guessed == 1300_00
    promise(kaveri, on=0, by=40)
    assert forecast()["INR"].guessed == 300_00


def test_the_invoices_behind_a_week_add_up_to_it_largest_first(in_acme, kaveri):
    small, large = bill(kaveri, 100, due=3), bill(kaveri, 9000, due=3)
    bill(kaveri, 50, due=3, currency="USD")
    week = forecast()["INR"].weeks[1]
    behind = list(invoices_behind("INR", 1))
    assert [each.invoice for each in behind] == [large, small]
    assert sum(each.share for each in behind) == pytest.approx(week.receipts.expected, abs=1)


def test_instalments_are_one_invoice_and_every_range_holds_its_mean(in_acme, kaveri):
    bill(kaveri, 1000, due=60, terms=70, instalments=[(day(3), 400_00), (day(60), 600_00)])
    weeks = forecast()["INR"].weeks
    expected = ExpectedInvoice.objects.get()
    assert (expected.amount, expected.weeks) == (1000_00, [week.receipts.expected for week in weeks])
    assert all(each.low <= each.expected <= each.high for week in weeks for each in (week.receipts, week.cumulative))


def test_the_worker_follows_the_plan_once_for_many_changes_and_last(acme, kaveri):
    with tenant_context(acme):
        invoice = bill(kaveri, 1000, due=-5)
    work()
    earlier = set(acme.jobs.values_list("pk", flat=True))
    with tenant_context(acme):
        pay(kaveri, 400, invoice=invoice)
        bill(add_party(name="Second"), 50, due=5)
    work()
    (job,) = acme.jobs.filter(handler="reports.cash").exclude(pk__in=earlier)
    assert (job.priority, job.state) == (Priority.BACKFILL, Job.State.DONE)
    with tenant_context(acme):
        assert CashForecast.objects.get().receipts[0].counted == 650_00


def test_a_large_ledger_rests_between_forecasts(in_acme, kaveri, clock, monkeypatch):
    monkeypatch.setattr(cash, "QUICK_UP_TO_INVOICES", 0)
    bill(kaveri, 1000, due=-5)
    forecast()
    with pytest.raises(TryLater):
        handlers.forecast_cash.work(in_acme, 0)
    clock.shift(timedelta(minutes=2))
    handlers.forecast_cash.work(in_acme, 0)


def test_an_invoice_that_has_gone_since_the_plan_was_built_is_not_listed(in_acme, kaveri):
    gone, kept = bill(kaveri, 1000, due=3), bill(kaveri, 500, due=3)
    plan = build_plan(TODAY)
    gone.delete()
    store_cash_forecast(plan)
    assert [each.invoice for each in ExpectedInvoice.objects.all()] == [kept]


def test_a_firm_whose_customers_all_slip_together_gets_a_wider_range(acme, vera):
    with tenant_context(acme):
        parties = [add_party(name=f"Buyer {letter}") for letter in "ABCDEF"]
        for due, late in zip(range(-150, 10, 20), (0, 0, 0, 1, 18, 0, 19, 30), strict=True):
            for party in parties:
                invoice = bill(party, 1000, due=due)
                if due + late < 0:
                    pay(party, 1000, on=due + late, invoice=invoice)
    work()
    with tenant_context(acme):
        assert CashForecast.objects.get().receipts[0].widening.weeks_tried
        assert not trial_is_due()
    assert "widened until they held" in vera.get("/t/acme/").text
