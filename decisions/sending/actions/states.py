"""Moving a message from one state to the next."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from decisions.models import Choice
from decisions.sending.changes import SendingChange
from decisions.sending.models import Message
from ledger.actions.conversations import log_interaction, withdraw_interaction
from ledger.models import Channel, Interaction
from tenants.changes import record_change
from tenants.context import current_tenant

State = Message.State

_AUDITED = {
    State.SENT: SendingChange.MESSAGE_SENT,
    State.STOPPED: SendingChange.MESSAGE_STOPPED,
    State.FAILED: SendingChange.MESSAGE_FAILED,
    State.BOUNCED: SendingChange.MESSAGE_BOUNCED,
    State.UNKNOWN: SendingChange.MESSAGE_INTERRUPTED,
    State.CANCELLED: SendingChange.MESSAGE_CANCELLED,
    State.REPEATED: SendingChange.MESSAGE_REPEATED,
}


def lock_message(message: Message) -> None:
    """Read a message afresh, and keep workers and other people from moving it until the transaction ends."""
    message.refresh_from_db(from_queryset=Message.objects.select_for_update(no_key=True))


def move(*, message: Message, to: State, why: str = "") -> None:
    message.state, message.why, message.changed_at = to, why, timezone.now()
    message.save(update_fields=["state", "why", "changed_at"])
    if to in _AUDITED:
        record_change(_AUDITED[to], message, subject=message.pk)


def stop_scheduled(*, why: str, approved_before: datetime | None = None) -> None:
    queued = Message.objects.filter(tenant=current_tenant(), is_scheduled=True, state=State.QUEUED)
    if approved_before:
        queued = queued.filter(approved_at__lt=approved_before)
    for message in queued.select_for_update(no_key=True).order_by("pk"):
        move(message=message, to=State.STOPPED, why=why)


def _reminders_since(message: Message) -> QuerySet[Interaction]:
    reminders = Interaction.objects.filter(party=message.party_id, kind=Interaction.Kind.REMINDER, reversed_on=None)
    return reminders.filter(channel=message.channel, recorded_at__gte=message.approved_at)


def is_recorded(message: Message) -> bool:
    """Say whether a reminder by the same channel has been recorded since the message was approved."""
    return _reminders_since(message).exists()


def record_sent(*, message: Message) -> None:
    was_recorded = message.awaits_word and is_recorded(message)
    move(message=message, to=State.SENT)
    if message.party and message.is_scheduled and not was_recorded:  # Nobody chose it, so the desk records no choice.
        day, kind = current_tenant().today(), Interaction.Kind.REMINDER
        log_interaction(party=message.party, day=day, kind=kind, channel=Channel.EMAIL, tone=message.tone)
    elif message.party and message.decision and not was_recorded:
        message.desk.record_contact(party=message.party, decision=message.decision, channel=Channel(message.channel))
    message.reminder = _reminders_since(message).order_by("pk").last()
    message.save(update_fields=["reminder"])


def record_bounce(*, message: Message, why: str) -> None:
    """Mark an e-mail as returned by its addressee's server, and take back the reminder and the tick that it made."""
    lock_message(message)
    if message.state in (State.SENDING, State.UNKNOWN, State.SENT):
        move(message=message, to=State.BOUNCED, why=why)
        if message.reminder and not message.reminder.reversed_on:
            for choice in Choice.objects.filter(interaction=message.reminder, reversed_on=None):
                choice.mark_reversed(choice.date, "The e-mail came back")
            withdraw_interaction(interaction=message.reminder)
