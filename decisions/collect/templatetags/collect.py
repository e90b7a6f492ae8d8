from datetime import date
from functools import lru_cache
from typing import Any

from django import template
from django.urls import reverse
from django.utils.formats import date_format

from decisions.collect.advice.answers import Expectation
from decisions.collect.presenting import Entry
from decisions.collect.replies.forms import KINDS
from decisions.collect.replies.queries import unread_by_party
from decisions.collect.schedule.scoring import score_schedule
from decisions.collect.sendable import may_be_sent_to
from decisions.language.replies.reading import Point, PointKind
from decisions.models import Choice
from decisions.sending.models import Message
from decisions.sending.queries import messages_of_note
from ledger.models import Channel, Reason
from ledger.money import to_minor
from ledger.rules.positions import RESPONSE_DAYS
from ledger.templatetags.figures import day, money
from ledger.wording import counted

register = template.Library()

RANGE_DAYS = 90  # Every bar has this scale, so that rows can be compared at a glance.


@register.simple_tag
@lru_cache(maxsize=16_384)
def row_url(name: str, *arguments: str | int) -> str:
    """Do what `{% url %}` does, and remember it. A plan has hundreds of addresses, which took a sixth of its time."""
    return reverse(name, args=arguments)


@register.inclusion_tag("collect/range.svg")
def range_bar(expected: Expectation, as_of: date) -> dict[str, Any]:
    start, middle, end = (
        min((day - as_of).days, RANGE_DAYS) for day in (expected.earliest, expected.day, expected.latest)
    )
    return {"start": start, "middle": middle, "end": end, "scale": RANGE_DAYS, "runs_on": end == RANGE_DAYS}


@register.filter
def channel_name(channel: str) -> str:
    return str(Channel(channel).label)


@register.inclusion_tag("schedule/scored.html", takes_context=True)
def schedule_score(context: Any) -> dict[str, Any]:
    return {"score": score_schedule(), "days": RESPONSE_DAYS, "slug": context.request.tenant.slug}


@register.filter
def step_name(step: int) -> str:
    """Name a step of the schedule, such as "3 days before"."""
    return f"{counted(abs(step), 'day')} {'before' if step < 0 else 'after'}" if step else "On the due date"


@register.filter
def changer(changed_by: str) -> str:
    return {"memory": "Memory", "playbook": "Your playbook", "both": "Memory and your playbook"}[changed_by]


@register.simple_tag
def point_in_words(point: Point, currency: str, *, with_reference: bool = False) -> str:
    """Write one point of a reply as a sentence, with its amount, date and invoices."""
    words, is_promise = KINDS[point.kind], point.kind == PointKind.PROMISE
    if point.amount:
        words += f"{'' if is_promise else ':'} {money(to_minor(point.amount, currency), currency)}"
    if point.date:
        link = " by" if is_promise else ", by a cheque dated" if point.kind == PointKind.PAID else ", on"
        words += f"{link} {date_format(point.date, 'D')} {day(point.date)}"
    if with_reference and point.reference:
        words += f" ({', '.join(filter(None, (point.name, point.reference)))})"
    return f"{words} ({', '.join(point.invoices)})." if point.invoices else f"{words}."


@register.filter
def reason_name(reason: str) -> str:
    return str(Reason(reason).label)


@register.simple_tag(takes_context=True)
def message_of(context: Any, entry: Entry) -> Message | None:
    """Return the message that a row should mention. One query serves every row on the page."""
    if not hasattr(context.request, "messages_of_note"):
        context.request.messages_of_note = messages_of_note()
    message: Message | None = context.request.messages_of_note.get(entry.row.party_id)
    return None if message is None or message.state == Message.State.CANCELLED else message


@register.simple_tag(takes_context=True)
def unread_replies(context: Any, party_id: int | None = None) -> int:
    """Count one customer's unread replies, or everyone's. One query serves the whole page."""
    if not hasattr(context.request, "unread_replies"):
        context.request.unread_replies = unread_by_party()
    counts: dict[int | None, int] = context.request.unread_replies
    return counts.get(party_id, 0) if party_id else sum(counts.values())


@register.filter
def can_send(entry: Entry, message: Message | None) -> bool:
    if message and message.is_unsettled:
        return False
    # A missed call is best followed by a message.
    choice = entry.choice
    worked_today = choice is not None and choice.date == entry.plan.as_of and choice.kind != Choice.Kind.NO_ANSWER
    return may_be_sent_to(entry.row) and (entry.row.is_awaited or not worked_today)


@register.filter
def is_to_do(entry: Entry, message: Message | None) -> bool:
    """Say whether a row still needs a person.

    A queued e-mail does not, though the row is ticked only once it has gone.
    """
    return entry.needs_action and not (message and message.state in (Message.State.QUEUED, Message.State.SENDING))
