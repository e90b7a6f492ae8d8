"""Gathering what the advice needs, in a number of queries that does not depend on the number of customers."""

from dataclasses import replace
from datetime import date

from decisions.collect.advice.baseline import measure_baseline
from decisions.collect.advice.inputs import Account, Approach, Baseline, Firm, Pause
from decisions.models import Choice, Desk
from ledger.models import Contact, Credit, Interaction, Party
from ledger.models.base import standing
from ledger.positions import Unapplied
from ledger.queries.balances import PartyIds, open_items, unapplied_credits
from ledger.queries.history import billing_history, promise_verdicts
from tenants.context import current_tenant


def gather(as_of: date, parties: PartyIds = None, baseline: Baseline | None = None) -> tuple[Firm, dict[int, Account]]:
    """The accounts of those who owe, by name. With no baseline, one is measured: so then ask for every party."""
    tenant = current_tenant()
    items = open_items(as_of, parties)
    debtors = Party.objects.filter(pk__in={item.party_id for item in items}).order_by("name_key", "pk")
    accounts = {party.pk: Account(party.name, party.language or tenant.language) for party in debtors}
    history, promises = billing_history(as_of, parties), promise_verdicts(as_of, parties)

    for item in items:
        accounts[item.party_id].items.append(item)
    for invoice in history:
        if invoice.paid_on and invoice.party_id in accounts:
            accounts[invoice.party_id].days_late.append(invoice.days_late)
    for party, account in accounts.items():
        account.promises = promises.get(party, [])
    for credit in unapplied_credits(as_of, accounts.keys()):
        left = Unapplied(
            credit.kind == Credit.Kind.RECEIPT, credit.reference, credit.date, credit.currency, credit.unapplied
        )
        accounts[credit.party_id].credits.append(left)
    _add_dealings(accounts, as_of)

    firm = Firm(tenant.name, tenant.locale, tenant.grace_days, as_of, tenant.books_cover(as_of), baseline or Baseline())
    if baseline is None:
        firm = replace(firm, baseline=measure_baseline(firm, history, promises.values(), accounts.values()))
    return firm, accounts


def _add_dealings(accounts: dict[int, Account], as_of: date) -> None:
    for contact in Contact.objects.filter(party__in=accounts):
        accounts[contact.party_id].has_phone |= bool(contact.phone)
    kinds = [Interaction.Kind.REMINDER, Interaction.Kind.NO_ANSWER]
    for each in Interaction.objects.filter(standing(as_of), party__in=accounts, kind__in=kinds).order_by("date", "pk"):
        accounts[each.party_id].approaches.append(Approach(each.date, each.kind == Interaction.Kind.REMINDER))
    pauses = Choice.objects.filter(
        standing(as_of),
        kind__in=[Choice.Kind.CALL_BACK, Choice.Kind.NEVER_CHASE],
        decision__case__desk=Desk.COLLECT,
        decision__case__party__in=accounts,
    )
    for party, since, until, note in pauses.order_by("pk").values_list(
        "decision__case__party", "date", "until", "note"
    ):
        accounts[party].pauses.append(Pause(since, until, note))
