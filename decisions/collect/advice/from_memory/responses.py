"""The reminders that were followed by payment before suggest the channel and the tone to use now."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from decisions.adjustments import Adjustment, Evidence
from decisions.collect.advice.answers import CHANNELS, TONES
from decisions.collect.advice.figures import Stance
from decisions.collect.advice.inputs import Account, Approach, Firm
from ledger.rules.positions import RESPONSE_DAYS, was_followed_by_payment
from ledger.wording import counted

PRIOR_REMINDERS = 2  # A customer's rates start from the firm's, and the firm's from a half, worth this many each.
PATTERN_REMINDERS = 2
CLEAR_LEAD = 0.2  # In the chance of payment. Less than this is not worth changing the advice for.
LATEST_REMINDERS = 20

Tried = tuple[Approach, bool]  # A reminder, and whether payment followed.


def tried(account: Account, as_of: date) -> list[Tried]:
    """Pair each recent reminder with whether payment followed, leaving out any that is too recent to judge."""
    reminders = [approach for approach in account.approaches if approach.reached][-LATEST_REMINDERS:]
    results = ((reminder, was_followed_by_payment(reminder.day, account.history)) for reminder in reminders)
    return [(reminder, paid) for reminder, paid in results if paid or (as_of - reminder.day).days > RESPONSE_DAYS]


def count_responses(reminders: Iterable[Tried]) -> dict[str, tuple[int, int]]:
    counts: dict[str, tuple[int, int]] = {}
    for approach, paid in reminders:
        for way in filter(None, (approach.channel, approach.tone)):
            worked, total = counts.get(way, (0, 0))
            counts[way] = (worked + paid, total + 1)
    return counts


def adjust_for_responses(
    stance: Stance, account: Account, firm: Firm, *, settled: bool
) -> tuple[Stance, list[Adjustment]]:
    """Move to the channel and the tone that have worked. With `settled`, broken promises have already decided both."""
    if settled or not account.approaches:
        return stance, []
    reminders = tried(account, firm.as_of)
    own, adjustments = count_responses(reminders), []
    options: dict[str, Sequence[str]] = {
        "channel": [channel for channel in CHANNELS if account.can_use(channel)],
        "tone": TONES,
    }
    for moved, ways in options.items():
        current = getattr(stance, moved)
        proven = [way for way in ways if own.get(way, (0, 0))[0] >= PATTERN_REMINDERS]
        best: Any = max(proven, key=lambda way: _chance(way, own, firm), default=current)
        if _chance(best, own, firm) - _chance(current, own, firm) >= CLEAR_LEAD:
            stance = replace(stance, **{moved: best})
            because = f"Payment followed {_score(best, own)}" + (
                f", and {_score(current, own)}." if current in own else "."
            )
            cited = [pair for pair in reminders if getattr(pair[0], moved) in (best, current)]
            change = f"{CHANNELS.get(best, best)} instead of {CHANNELS.get(current, current)}"
            adjustments.append(_adjustment(moved, change, because, cited))
    if stance.channel != "call" and account.can_use("call") and len(ignored := _ignored(account)) >= PATTERN_REMINDERS:
        because = f"The last {counted(len(ignored), 'message')} brought neither a reply nor a payment, so ring them."
        adjustments.append(_adjustment("channel", "a call instead of a message", because, ignored))
        stance = replace(stance, channel="call")
    return stance, adjustments


def _chance(way: str, own: dict[str, tuple[int, int]], firm: Firm) -> float:
    chance = 0.5
    for worked, total in (firm.baseline.responses.get(way, (0, 0)), own.get(way, (0, 0))):
        chance = (worked + PRIOR_REMINDERS * chance) / (total + PRIOR_REMINDERS)
    return chance


def _score(way: str, own: dict[str, tuple[int, int]]) -> str:
    worked, total = own[way]
    return (
        f"{worked} of {counted(total, 'reminder')} by {CHANNELS[way]}"
        if way in CHANNELS
        else f"{worked} of {counted(total, f'{way} reminder')}"
    )


def _ignored(account: Account) -> list[Tried]:
    """List the messages sent since the customer last paid, said anything or was rung."""
    heard = [
        *(remark.said_on for remark in account.remarks),
        *(verdict.terms.made_on for verdict in account.promises),
        *(approach.day for approach in account.approaches if approach.reached and approach.channel == "call"),
        *(credit.day for credit in account.credits if credit.is_receipt),
        *(
            day
            for invoice in account.history
            for day in (invoice.paid_on, *(day for day, _ in invoice.part_payments))
            if day
        ),
    ]
    since = max(heard, default=date.min)
    days = {approach.day: approach for approach in account.approaches if approach.reached and approach.day > since}
    return [(approach, False) for approach in days.values()]


def _adjustment(moved: str, change: str, because: str, reminders: Sequence[Tried]) -> Adjustment:
    evidence = tuple(_evidence(reminder, paid) for reminder, paid in reversed(reminders))
    return Adjustment(source="record", moved=moved, change=change, because=because, evidence=evidence)


def _evidence(reminder: Approach, paid: bool) -> Evidence:
    what, channel = f"{reminder.tone} reminder".strip().capitalize(), CHANNELS.get(reminder.channel, reminder.channel)
    text = f"{what} by {channel}: {'payment followed' if paid else 'no payment followed'}."
    return Evidence(record=f"interaction-{reminder.id}", day=reminder.day, text=text)
