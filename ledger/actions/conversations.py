from datetime import date, timedelta

from ledger.actions.guards import lock_account, require_not_future, require_positive, require_standing
from ledger.actions.notices import end_hold
from ledger.changes import LedgerChange
from ledger.models import Channel, Interaction, Party, Promise
from ledger.money import format_money
from ledger.promises import LIVE
from ledger.queries.balances import open_items
from ledger.queries.history import promise_verdicts
from tenants.changes import record_change
from tenants.context import current_actor, current_tenant
from tenants.errors import MunshiError
from tenants.saving import save_valid

FURTHEST_PROMISE = timedelta(days=366)  # Anything later is a slip in the year, and would stop the chasing for as long.
_MISTAKE = "Entered by mistake"


def log_interaction(
    *,
    party: Party,
    day: date,
    kind: Interaction.Kind,
    channel: Channel,
    tone: str = "",
    note: str = "",
    reason: str = "",
    external_id: str = "",
) -> Interaction:
    require_not_future(day)
    if kind in (Interaction.Kind.REPLY, Interaction.Kind.NOTE) and not note.strip():
        raise MunshiError("Write down what was said.")
    interaction = Interaction(party=party, date=day, kind=kind, channel=channel, tone=tone, note=note.strip())
    interaction.reason, interaction.external_id, interaction.logged_by = reason, external_id, current_actor()
    record_change(LedgerChange.INTERACTION_LOGGED, save_valid(interaction), subject=party.pk)
    return interaction


def withdraw_interaction(*, interaction: Interaction) -> None:
    """With whatever was recorded because of it."""
    lock_account(interaction.party_id)
    require_standing(interaction)
    for promise in interaction.promises.filter(reversed_on=None):
        withdraw_promise(promise=promise)
    for dispute in interaction.disputes.filter(reversed_on=None):
        end_hold(record=dispute, mistaken=True)
    for notice in interaction.notices.filter(reversed_on=None):
        end_hold(record=notice, mistaken=True)
    interaction.mark_reversed(interaction.date, _MISTAKE)
    record_change(LedgerChange.INTERACTION_WITHDRAWN, interaction, subject=interaction.party_id)


def record_promise(
    *,
    party: Party,
    day: date,
    due_date: date,
    currency: str,
    amount: int | None = None,
    note: str = "",
    reason: str = "",
    interaction: Interaction | None = None,
) -> Promise:
    """With no amount, it covers what is due by `due_date`. It moves any promise of theirs that is still open."""
    require_not_future(day)
    if not day <= due_date <= day + FURTHEST_PROMISE:
        raise MunshiError("The promised date must be within a year, and not before the day the promise was made.")
    lock_account(party.pk)
    items = [item for item in open_items(day, [party.pk]) if item.currency == currency]
    owed = sum(item.open_amount for item in items)
    if amount is None:
        amount = sum(item.open_amount for item in items if item.due_date <= due_date) or owed
    if not owed or amount > owed:
        raise MunshiError(f"{party} owed only {format_money(owed, currency, current_tenant().locale)} on that day.")
    require_positive(amount)
    promise = Promise(party=party, date=day, due_date=due_date, currency=currency, amount=amount, note=note.strip())
    promise.reason, promise.interaction = reason, interaction
    for earlier in promise_verdicts(day, [party.pk]).get(party.pk, []):
        if earlier.status in LIVE and earlier.terms.currency == currency:
            if (earlier.terms.due_date, earlier.terms.amount, earlier.terms.made_on) == (due_date, amount, day):
                return Promise.objects.get(pk=earlier.terms.id)  # A form sent twice has not put anything off.
            promise.replaces_id = earlier.terms.id
    record_change(
        LedgerChange.PROMISE_RECORDED, save_valid(promise), subject=party.pk, amount=amount, currency=currency
    )
    return promise


def withdraw_promise(*, promise: Promise) -> None:
    require_standing(promise)
    promise.mark_reversed(promise.date, _MISTAKE)
    record_change(LedgerChange.PROMISE_WITHDRAWN, promise, subject=promise.party_id)
