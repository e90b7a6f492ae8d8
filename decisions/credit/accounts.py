"""Gathering what the advice needs, in a number of queries that does not depend on the number of customers."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median_low
from typing import NamedTuple

from django.db.models import Max
from django.db.models.functions import Coalesce

from decisions.collect.advice.inputs import Baseline
from decisions.collect.models import Plan
from decisions.credit.advice.advise import Advice, advise
from decisions.credit.advice.billing import Released, match_bills
from decisions.credit.advice.inputs import LATEST_BILLS, Account, Firm, Loss
from decisions.credit.advice.limits import Suggestion, suggest_limit, usual_terms
from decisions.credit.models import DESK, SalesOrder
from decisions.forecasting.payments.forecast import PaymentModel
from decisions.forecasting.payments.lateness import FirmLateness
from decisions.forecasting.spells import spells_of
from decisions.keep.queries import valuable_and_slipping
from ledger.models import Credit, Notice, Party
from ledger.models.base import standing
from ledger.queries.balances import open_items, unapplied_credits
from ledger.queries.books_dates import books_dates
from ledger.queries.history import payments, real_bills
from ledger.queries.notices import unresolved_disputes
from ledger.queries.purchases import purchase_history
from ledger.queries.reviews import held_parties
from ledger.sources.connections.queries import syncing_parties
from memory.episodes import facts
from memory.playbook.queries import guidance_for
from memory.recall.precedents import stored_recalls
from tenants.context import current_tenant


class Check(NamedTuple):
    advice: Advice
    account: Account
    suggestion: Suggestion | None  # Only where they have no limit.


def check_order(party: Party, amount: int) -> Check:
    """Advise on an order today, and store nothing. The page, the API and held orders all get their answer here."""
    account = gather([party])[party.pk]
    plan = Plan.objects.filter(replay=False, built_at__isnull=False).order_by("as_of").last()
    baseline = Baseline.model_validate(plan.baseline) if plan else Baseline()
    firm, model = todays_firm(), baseline.model
    if not model.firm.payments:  # Fitting the whole firm is too slow for a page, so their own payments must serve.
        model = PaymentModel(firm=FirmLateness.of(spells_of(account.history, firm.as_of), firm.as_of.toordinal(), 1))
    firm = replace(firm, model=model, trust_in_slips=baseline.trust.in_doubts, guidance=guidance_for(DESK))
    if account.limit is None:
        firm = replace(firm, usual_bill=_usual_bill(firm))
    return Check(
        advise(amount, account, firm), account, suggest_limit(account, firm) if account.limit is None else None
    )


def _usual_bill(firm: Firm) -> int:
    """Return the median of the firm's latest bills in its own currency, or zero if it has none."""
    latest = real_bills(firm.as_of).filter(currency=firm.currency).order_by("-issue_date", "-pk")[:LATEST_BILLS]
    return median_low(list(latest.values_list("amount", flat=True)) or [0])


def todays_firm() -> Firm:
    tenant = current_tenant()
    return Firm(tenant.currency, tenant.locale, tenant.today(), tenant.grace_days)


def gather(parties: Sequence[Party]) -> dict[int, Account]:
    """Return each party's account as it stands today, by their id."""
    tenant, ids = current_tenant(), [party.pk for party in parties]
    today = tenant.today()
    known, recalls, own_dates = facts.gather(today, ids), stored_recalls(ids), books_dates(ids)
    disputes, released = unresolved_disputes(today, ids), released_orders(ids)
    reviewed, syncing, slipping = held_parties(today, ids), syncing_parties(ids), valuable_and_slipping(today, ids)
    alarms = Notice.objects.filter(standing(today), kind=Notice.Kind.ALARM, party__in=ids)
    alarmed = set(alarms.values_list("party", flat=True))
    surely_after = Coalesce("earliest_date", "date")  # A settlement with no known day may be as old as its bill.
    last_paid = dict(payments(today, ids).values_list("party").annotate(day=Max(surely_after)))
    accounts = {}
    for party in parties:
        theirs, own_date = known[party.pk], own_dates.get(party.pk)
        bills, covered_to = match_bills(released[party.pk], theirs.invoices), tenant.books_cover(today, own_date)
        orders = (order for order in released[party.pk] if order.currency == tenant.currency)
        unbilled = {order: order.unbilled(bills[order.id], covered_to) for order in orders}
        terms = (party.credit_days, usual_terms(theirs.invoices), tenant.credit_days)
        accounts[party.pk] = Account(
            party_id=party.pk,
            credit_days=next(days for days in terms if days is not None),
            limit=party.credit_limit,
            unbilled=sum(unbilled.values()),
            advances=sum(min(order.advance, left) for order, left in unbilled.items()),
            disputes=disputes[party.pk],
            history=theirs.invoices,
            last_paid=last_paid.get(party.pk),
            promises=theirs.promises,
            bounces=_losses(theirs.bounced),
            write_offs=_losses(theirs.write_offs),
            remarks=theirs.remarks,
            recalls=recalls[party.pk],
            books_date=own_date or tenant.books_date,
            books_are_stale=tenant.books_are_stale(today, own_date),
            is_under_review=party.pk in reviewed,
            is_syncing=party.pk in syncing,
            has_alarm=party.pk in alarmed,
            is_slipping=party.pk in slipping,
        )
    for item in open_items(today, ids):
        accounts[item.party_id].items.append(item)
    for credit in unapplied_credits(today, ids):
        accounts[credit.party_id].unapplied[credit.currency] += credit.unapplied
    for purchase in purchase_history(today, ids):
        accounts[purchase.party_id].purchases.append(purchase)
    return accounts


def released_orders(parties: Collection[int]) -> dict[int, list[Released]]:
    """Return the orders that were let go, by party and oldest first."""
    orders = SalesOrder.objects.filter(SalesOrder.RELEASED, case__party__in=parties).select_related("case")
    found = defaultdict(list)
    for order in orders.order_by("decided_on", "pk"):
        found[order.case.about].append(order.as_released)
    return found


def _losses(credits: list[Credit]) -> list[Loss]:
    in_order = sorted(credits, key=lambda credit: (credit.date, credit.pk))
    return [Loss(credit.pk, credit.date, credit.currency, credit.amount) for credit in in_order]
