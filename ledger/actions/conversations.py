from collections import Counter
from datetime import date, timedelta

from ledger.actions.guards import just_recorded, lock_account, require_not_future, require_positive, require_standing
from ledger.actions.notices import end_hold
from ledger.changes import LedgerChange
from ledger.models import Channel, Interaction, Party, Promise
from ledger.models.base import EVER, standing
from ledger.money import format_money
from ledger.positions import OpenItem
from ledger.promises import LIVE
from ledger.queries.balances import open_items, unapplied_credits
from ledger.queries.history import promise_verdicts
from ledger.withholding import is_withheld
from tenants.changes import record_change
from tenants.context import current_actor, current_tenant
from tenants.errors import MunshiError
from tenants.saving import require_storable, save_valid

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


def log_conversation(*, party: Party, day: date, kind: Interaction.Kind, channel: Channel, note: str) -> Interaction:
    """As typed on a form, which may be sent twice."""
    lock_account(party.pk)
    require_storable(note)
    twin = just_recorded(party.interactions.filter(date=day, kind=kind, channel=channel, note=note.strip()))
    return twin or log_interaction(party=party, day=day, kind=kind, channel=channel, note=note)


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
    """It moves any promise of theirs that is still open, unless it only repeats it: then that one is returned.

    With no amount, it covers what can be asked for by `due_date` or, in a reply, what a reminder asked for on `day`.
    """
    require_not_future(day)
    if not day <= due_date <= day + FURTHEST_PROMISE:
        raise MunshiError("The promised date must be within a year, and not before the day the promise was made.")
    lock_account(party.pk)
    items = [item for item in open_items(day, [party.pk]) if item.currency == currency]
    owed = sum(item.open_amount for item in items)
    only_a_date = amount is None and interaction is not None
    if amount is None:
        past_grace = day - timedelta(current_tenant().grace_days + 1)
        due_by = [past_grace, due_date, EVER] if only_a_date else [due_date, EVER]
        amount = next(filter(None, (_left_to_ask(party, items, day, due_by=each) for each in due_by)), owed)
    if not owed or amount > owed:
        raise MunshiError(f"{party} owed only {format_money(owed, currency, current_tenant().locale)} on that day.")
    require_positive(amount)
    promise = Promise(party=party, date=day, due_date=due_date, currency=currency, amount=amount, note=note.strip())
    promise.reason, promise.interaction = reason, interaction
    for earlier in promise_verdicts(day, [party.pk]).get(party.pk, []):
        if earlier.status in LIVE and (terms := earlier.terms).currency == currency:
            same_amount = only_a_date or amount in (terms.amount, terms.amount - earlier.paid_in_time)
            if terms.due_date == due_date and same_amount:
                return _repeat(promise, of=Promise.objects.get(pk=terms.id))
            promise.replaces_id = terms.id
    # A chat brings in promises that are older than those already on record.
    later = party.promises.filter(reversed_on=None, currency=currency, date__gt=day, date__lte=due_date)
    following = later.order_by("date", "recorded_at").first()
    if following and following.due_date == due_date and (only_a_date or following.amount == amount):
        return _repeat(promise, of=following)
    record_change(
        LedgerChange.PROMISE_RECORDED, save_valid(promise), subject=party.pk, amount=amount, currency=currency
    )
    if following:
        following.replaces = promise
        following.save(update_fields=["replaces"])
    return promise


def _repeat(unsaved: Promise, *, of: Promise) -> Promise:
    """Nothing has been put off, but new words are worth keeping."""
    if unsaved.interaction is None and unsaved.note not in ("", of.note):
        log_conversation(
            party=of.party, day=unsaved.date, kind=Interaction.Kind.NOTE, channel=Channel.NOTE, note=unsaved.note
        )
    return of


def _left_to_ask(party: Party, items: list[OpenItem], day: date, *, due_by: date) -> int:
    """As a reminder has it: less disputes, likely TDS and unapplied money. The items are of one currency."""
    disputes = list(party.disputes.filter(standing(day), hold_until__gte=day))
    due: Counter[int] = Counter()
    for item in items:
        in_full = any(
            each.invoice_id == item.invoice_id if each.invoice_id else item.issue_date <= each.date
            for each in disputes
            if each.amount is None
        )
        if item.due_date <= due_by and not in_full and not is_withheld(item, items):
            due[item.invoice_id] += item.open_amount
    for invoice_id, part in {(each.invoice_id, each.amount) for each in disputes if each.invoice_id and each.amount}:
        due[invoice_id] -= part
    credits = unapplied_credits(day, [party.pk]).filter(currency__in={item.currency for item in items})
    unapplied: int = sum(credit.unapplied for credit in credits)
    return max((+due).total() - unapplied, 0)


def withdraw_promise(*, promise: Promise) -> None:
    lock_account(promise.party_id)
    require_standing(promise)
    promise.mark_reversed(promise.date, _MISTAKE)
    # Or the promise that it had moved would stand again, beside the one that came after.
    Promise.objects.filter(replaces=promise).update(replaces=promise.replaces_id)
    record_change(LedgerChange.PROMISE_WITHDRAWN, promise, subject=promise.party_id)
