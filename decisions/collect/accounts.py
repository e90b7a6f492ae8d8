"""This module gathers what the advice needs, in a number of queries that does not grow with the customers."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

from decisions.collect.advice.asking import payments_told
from decisions.collect.advice.baseline import measure_baseline
from decisions.collect.advice.inputs import Account, Approach, Baseline, Firm, Pause, Person, Routine, Wording
from decisions.collect.schedule.planner import care_of
from decisions.collect.schedule.queries import recent_post, routine_in_force
from decisions.forecasting.payments.forecast import PaymentModel, fit, forecast
from decisions.keep.queries import valuable_and_slipping
from decisions.models import Choice, DeskName
from decisions.sending.models import Template
from ledger.models import Contact, Credit, Interaction, Party
from ledger.models.base import standing
from ledger.queries.balances import PartyIds, owed_on, unapplied_credits
from ledger.queries.books_dates import books_dates
from ledger.queries.history import payments
from ledger.queries.notices import standing_notices, unresolved_disputes
from ledger.queries.reviews import held_parties
from ledger.rules.positions import Unapplied
from ledger.sources.connections.queries import syncing_parties
from memory.episodes import facts
from memory.playbook.queries import guidance_for
from memory.recall.precedents import stored_recalls
from memory.reflection.queries import insights_as_of
from tenants.context import current_tenant

Accounts = dict[int, Account]


def gather_firm(as_of: date, *, model: PaymentModel | None = None) -> tuple[Firm, Accounts]:
    """Return the firm with its baseline, and the accounts of all who owe, by name. With no model, one is fitted."""
    everyone = _histories(as_of, None)
    history = [invoice for account in everyone.values() for invoice in account.history]
    firm = _firm(as_of, Baseline(model=model or fit(history, as_of)))
    debtors = _debtors(firm, everyone, None)
    return replace(firm, baseline=measure_baseline(firm, everyone)), debtors


def gather_party(as_of: date, party_id: int, baseline: Baseline) -> tuple[Firm, Accounts]:
    """Return the firm, and one customer's account if they owe anything."""
    firm = _firm(as_of, baseline)
    return firm, _debtors(firm, _histories(as_of, [party_id]), [party_id])


def gather_for_schedule(baseline: Baseline, routine: Routine, parties: list[int]) -> tuple[Firm, Accounts]:
    """Return the firm and today's accounts as they would be under a routine, whether or not it is in force."""
    firm = replace(_firm(current_tenant().today(), baseline), routine=routine)
    return firm, _debtors(firm, _histories(firm.as_of, parties), parties)


def _firm(as_of: date, baseline: Baseline) -> Firm:
    tenant = current_tenant()
    return Firm(
        name=tenant.name,
        locale=tenant.locale,
        currency=tenant.currency,
        grace_days=tenant.grace_days,
        smallest_chased=tenant.smallest_chased,
        as_of=as_of,
        books_date=tenant.books_cover(as_of),
        baseline=baseline,
        guidance=guidance_for(DeskName.COLLECT),
        routine=routine_in_force(as_of),
        wordings={
            (template.language, template.occasion): Wording(template.subject, template.body)
            for template in Template.objects.all()
        },
    )


def _histories(as_of: date, parties: PartyIds) -> Accounts:
    accounts: Accounts = defaultdict(lambda: Account("", ""))
    recalls = stored_recalls(parties)
    for party, known in facts.gather(as_of, parties).items():
        account = accounts[party]
        account.history, account.promises, account.remarks = known.invoices, known.promises, known.remarks
        account.recalls = recalls[party]
        account.approaches = [
            Approach(
                interaction.pk,
                interaction.date,
                interaction.kind == Interaction.Kind.REMINDER,
                interaction.channel,
                interaction.tone,
            )
            for interaction in known.interactions
            if interaction.kind in (Interaction.Kind.REMINDER, Interaction.Kind.NO_ANSWER)
        ]
    return accounts


def _debtors(firm: Firm, everyone: Accounts, parties: PartyIds) -> Accounts:
    items = owed_on(firm.as_of, parties).certain
    debtors = {}
    for party in Party.objects.filter(pk__in={item.party_id for item in items}).order_by("name_key", "pk"):
        account = debtors[party.pk] = everyone[party.pk]
        account.party_id = party.pk
        account.name, account.language = party.name, party.language or current_tenant().language
    history = [invoice for account in debtors.values() for invoice in account.history]
    for item, expected in zip(items, forecast(firm.baseline.model, items, history, firm.as_of), strict=True):
        debtors[item.party_id].items.append(item)
        debtors[item.party_id].forecasts.append(expected)
    for credit in unapplied_credits(firm.as_of, debtors.keys()):
        is_receipt, is_part = credit.kind == Credit.Kind.RECEIPT, credit.unapplied < credit.amount
        left = Unapplied(is_receipt, credit.reference, credit.date, credit.currency, credit.unapplied, is_part)
        debtors[credit.party_id].credits.append(left)
    for contact in Contact.objects.filter(party__in=debtors).order_by("pk"):
        debtors[contact.party_id].contacts.append(
            Person(contact.name, contact.role, contact.phone, contact.working_email)
        )
    _add_books_dates(debtors, firm.as_of, parties)
    _add_reasons_to_hold(debtors, firm.as_of)
    for party_id in valuable_and_slipping(firm.as_of, debtors.keys()):
        debtors[party_id].is_slipping = True
    for party_id, insight in insights_as_of(firm.as_of, debtors.keys()).items():
        debtors[party_id].insight = insight
    if firm.routine:
        posts = recent_post(debtors.keys())
        for party_id, account in debtors.items():
            account.post = posts[party_id]
            account.care = care_of(account, firm)
    return debtors


def _add_books_dates(accounts: Accounts, as_of: date, parties: PartyIds) -> None:
    tenant, own_dates = current_tenant(), books_dates(parties)
    for party_id, account in accounts.items():
        account.books_date = tenant.books_cover(as_of, own_dates.get(party_id))
        account.books_are_stale = tenant.books_are_stale(as_of, own_dates.get(party_id))


def _add_reasons_to_hold(accounts: Accounts, as_of: date) -> None:
    for party_id in held_parties(as_of, accounts):
        accounts[party_id].is_under_review = True
    for party_id in syncing_parties(accounts):
        accounts[party_id].is_syncing = True
    for party_id, notices in standing_notices(as_of, accounts).items():
        accounts[party_id].notices = notices
    if telling := [party_id for party_id, account in accounts.items() if payments_told(account)]:
        came = payments(as_of, telling, or_bounced=True)
        for party_id, day, currency, amount in came.values_list("party", "date", "currency", "amount"):
            accounts[party_id].payments.append((day, currency, amount))
    for party_id, disputes in unresolved_disputes(as_of, accounts).items():
        accounts[party_id].disputes = disputes
    pauses = Choice.objects.filter(
        standing(as_of),
        kind__in=[Choice.Kind.CALL_BACK, Choice.Kind.NEVER_CHASE],
        decision__case__desk=DeskName.COLLECT,
        decision__case__party__in=accounts,
    )
    for party, since, until, note in pauses.order_by("pk").values_list(
        "decision__case__party", "date", "until", "note"
    ):
        accounts[party].pauses.append(Pause(since, until, note))
