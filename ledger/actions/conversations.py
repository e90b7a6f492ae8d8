"""Records and withdraws contacts with a party."""

from datetime import date

from ledger.actions.guards import just_recorded, lock_account, require_not_future, require_standing
from ledger.actions.notices import end_hold
from ledger.actions.promises import MISTAKE, Due, Earlier, record_arrangement, withdraw_promise
from ledger.changes import LedgerChange, ReminderChange
from ledger.models import Channel, Interaction, Party, Promise
from tenants.changes import announce, record_change
from tenants.context import current_actor
from tenants.errors import MunshiError
from tenants.saving import require_storable, save_valid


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
    if kind == Interaction.Kind.REMINDER:
        announce(ReminderChange.REMINDER_LOGGED, subject=party.pk)
    return interaction


def log_conversation(*, party: Party, day: date, kind: Interaction.Kind, channel: Channel, note: str) -> Interaction:
    """Log an interaction that was typed on a form. A form that is sent twice logs it once."""
    lock_account(party.pk)
    require_storable(note)
    twin = just_recorded(party.interactions.filter(date=day, kind=kind, channel=channel, note=note.strip()))
    return twin or log_interaction(party=party, day=day, kind=kind, channel=channel, note=note)


def withdraw_interaction(*, interaction: Interaction) -> None:
    """Withdraw an interaction, with the promises, disputes and notices that were recorded from it."""
    lock_account(interaction.party_id)
    require_standing(interaction)
    for promise in interaction.promises.filter(reversed_on=None):
        withdraw_promise(promise=promise)
    for dispute in interaction.disputes.filter(reversed_on=None):
        end_hold(record=dispute, mistaken=True)
    for notice in interaction.notices.filter(reversed_on=None):
        end_hold(record=notice, mistaken=True)
    interaction.mark_reversed(interaction.date, MISTAKE)
    record_change(LedgerChange.INTERACTION_WITHDRAWN, interaction, subject=interaction.party_id)


def record_promise(
    *,
    party: Party,
    day: date,
    due_date: date,
    currency: str,
    amount: int | None = None,
    earlier: Earlier | None = None,
    note: str = "",
    reason: str = "",
    interaction: Interaction | None = None,
) -> Promise:
    """Record an arrangement of one promise. If it only repeats an open one, that one is returned."""
    (promise,), is_new = record_arrangement(
        party=party,
        day=day,
        currency=currency,
        dues=[Due(due_date, amount)],
        earlier=earlier,
        note=note,
        reason=reason,
        interaction=interaction,
    )
    if not is_new and interaction is None and note.strip() not in ("", promise.note):  # New words are worth keeping.
        log_conversation(party=party, day=day, kind=Interaction.Kind.NOTE, channel=Channel.NOTE, note=note)
    return promise
