from datetime import date
from typing import Any

from django import template

from decisions.collect.advice.answers import Expectation
from decisions.collect.replies.forms import KINDS
from decisions.language.replies.reading import Kind
from ledger.models import Channel, Reason

register = template.Library()

RANGE_DAYS = 90  # Every bar has this scale, so that rows can be compared at a glance.


@register.inclusion_tag("collect/range.svg")
def range_bar(expected: Expectation, as_of: date) -> dict[str, Any]:
    start, middle, end = (
        min((day - as_of).days, RANGE_DAYS) for day in (expected.earliest, expected.day, expected.latest)
    )
    return {"start": start, "middle": middle, "end": end, "scale": RANGE_DAYS, "runs_on": end == RANGE_DAYS}


@register.filter
def channel_name(channel: str) -> str:
    return str(Channel(channel).label)


@register.filter
def kind_name(kind: Kind) -> str:
    return KINDS[kind]


@register.filter
def reason_name(reason: str) -> str:
    return str(Reason(reason).label)
