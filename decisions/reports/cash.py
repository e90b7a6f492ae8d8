"""Keeping the stored cash forecast in step with today's plan."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from decisions.collect.accounts import gather_firm
from decisions.collect.advice.advise import advise
from decisions.collect.advice.inputs import Baseline
from decisions.collect.models import Plan
from decisions.reports.models import CashForecast, ExpectedInvoice
from decisions.reports.receipts import forecast_receipts

# Every logged call changes the plan. Beyond this many invoices a forecast takes seconds, and would keep a worker busy
# all day, so the next one waits.
QUICK_UP_TO_INVOICES = 1000
REST = timedelta(minutes=1)


def store_cash_forecast(plan: Plan) -> None:
    """With the plan's own model and baseline, so that the weeks agree with the dates in the plan."""
    baseline = Baseline.model_validate(plan.baseline)
    firm, accounts = gather_firm(plan.as_of, model=baseline.model)
    firm = replace(firm, baseline=baseline)
    advice = {party: advise(account, firm) for party, account in accounts.items()}
    currencies, shares = forecast_receipts(advice, plan.as_of)
    currencies.sort(key=lambda each: each.currency != firm.currency)
    stored = [each.model_dump(mode="json") for each in currencies]
    CashForecast.objects.update_or_create(defaults={"as_of": plan.as_of, "currencies": stored})
    ExpectedInvoice.objects.all().delete()
    ExpectedInvoice.objects.bulk_create(
        (ExpectedInvoice(invoice_id=each.invoice_id, amount=each.amount, weeks=each.weeks) for each in shares),
        batch_size=1000,
    )


def rest_needed() -> timedelta:
    latest = CashForecast.objects.first()
    if latest is None or ExpectedInvoice.objects.count() <= QUICK_UP_TO_INVOICES:
        return timedelta()
    return max(latest.made_at + REST - timezone.now(), timedelta())


def invoices_behind(currency: str, week: int) -> QuerySet[ExpectedInvoice]:
    """Largest `share` first. The first week is 0."""
    expected = ExpectedInvoice.objects.filter(invoice__currency=currency).select_related("invoice__party")
    return expected.annotate(share=F(f"weeks__{week}")).filter(share__gt=0).order_by("-share", "invoice")
