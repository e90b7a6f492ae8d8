from typing import Any

from django import template

from decisions.collect.presenting import Entry
from decisions.models import Choice
from decisions.sending.checks import may_be_sent_to
from decisions.sending.models import Message
from decisions.sending.queries import messages_of_note

register = template.Library()

_TAG_CLASSES = {"sent": "good", "opened": "medium", "unknown": "medium", "stopped": "bad", "failed": "bad"}


@register.simple_tag(takes_context=True)
def message_of(context: Any, entry: Entry) -> Message | None:
    """The message that a row should mention. One query serves every row on the page."""
    if not hasattr(context.request, "messages_of_note"):
        context.request.messages_of_note = messages_of_note()
    message: Message | None = context.request.messages_of_note.get(entry.row.party_id)
    return None if message is None or message.state == Message.State.CANCELLED else message


@register.filter
def can_send(entry: Entry, message: Message | None) -> bool:
    if message and message.is_unsettled:
        return False
    # A missed call is best followed by a message.
    choice = entry.choice
    worked_today = choice is not None and choice.date == entry.plan.as_of and choice.kind != Choice.Kind.NO_ANSWER
    return may_be_sent_to(entry.row) and not worked_today


@register.filter
def tag_class(message: Message) -> str:
    return _TAG_CLASSES.get(message.state, "")
