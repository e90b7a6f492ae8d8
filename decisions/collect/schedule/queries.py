from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta

from django.conf import settings
from django.db.models import Q

from decisions.collect.advice.holds import REMINDER_GAP
from decisions.collect.advice.inputs import Post, Routine
from decisions.collect.replies.queries import paused_by_reply
from decisions.collect.schedule.models import Schedule, Turn
from decisions.collect.unseen import likely_payers
from decisions.sending.models import Message
from decisions.sending.models.messages import AWAITING_WORD
from decisions.sending.queries import start_of_today
from tenants.context import current_tenant

State = Message.State

_MAY_HAVE_GONE = (State.SENDING, State.OPENED, State.UNKNOWN, State.SENT, State.BOUNCED, State.REPEATED)


def firms_schedule() -> Schedule:
    return Schedule.objects.filter(tenant=current_tenant()).first() or Schedule()


def routine_of(schedule: Schedule) -> Routine:
    """Describe a schedule to the planner. One that is off is described as if it were switched on today."""
    started_on = schedule.started_on or current_tenant().today()
    return Routine(
        tuple(sorted(schedule.steps)), started_on, frozenset(schedule.days_off), frozenset(schedule.holidays)
    )


def routine_in_force(as_of: date) -> Routine | None:
    """Return the schedule if it is on. A past day has none, because the schedule keeps no history."""
    if settings.MAIL_CONFIGURED and as_of == current_tenant().today() and (schedule := firms_schedule()).is_on:
        return routine_of(schedule)
    return None


def recent_post(parties: Collection[int]) -> dict[int, Post]:
    """Sum up each party's recent messages. The ledger is not enough, since undoing a reminder does not unsend it."""
    posts: dict[int, Post] = defaultdict(Post)
    since = start_of_today() - REMINDER_GAP + timedelta(days=1)

    def written(party: int, day: date) -> None:
        posts[party] = replace(posts[party], last_written=max(day, posts[party].last_written or day))

    messages = Message.objects.filter(Q(changed_at__gte=since) | Q(state__in=AWAITING_WORD), party__in=parties)
    for message in messages.defer("body"):
        party = message.party_id
        assert party
        # Whoever cancels a routine e-mail does not want it back tomorrow.
        if message.state in _MAY_HAVE_GONE or (message.is_scheduled and message.state == State.CANCELLED):
            written(party, message.changed_at.astimezone(since.tzinfo).date())
        if message.is_scheduled and message.reminder_id:
            posts[party] = replace(posts[party], scheduled=posts[party].scheduled | {message.reminder_id})
        if message.awaits_word:
            posts[party] = replace(posts[party], awaits_word=True)
        if message.state in (State.FAILED, State.BOUNCED):
            posts[party] = replace(posts[party], was_refused=True)
    for turn in Turn.objects.filter(party__in=parties, message=None, date__gte=since.date()):
        written(turn.party_id, turn.date)
    for party in paused_by_reply(parties):
        posts[party] = replace(posts[party], has_unread_reply=True)
    for party in likely_payers().intersection(parties):
        posts[party] = replace(posts[party], may_have_paid=True)
    return posts
