"""Bringing in a buyer's past from a WhatsApp export."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date

from decisions.collect.replies.actions import fitted_to_ledger, record_reply
from decisions.language.chats import ChatMessage
from decisions.language.replies.reading import MAX_REPLY_LENGTH, Kind, Reading
from decisions.language.replies.rules import read_reply
from ledger.actions.guards import lock_account
from ledger.models import Channel, Party
from tenants.context import current_tenant

MOST_READ = 2000  # The latest of their messages.
MOST_OFFERED = 200  # A list that a person can still look through.
SMALL_TALK_WORDS = 6  # A shorter message that says nothing about payment is a greeting.


@dataclass(frozen=True)
class Said:
    key: str  # The same in every export of the chat.
    day: date
    text: str
    reading: Reading
    about_payment: bool


def worth_keeping(messages: Iterable[ChatMessage], *, party: Party, sender: str) -> list[Said]:
    """That sender's messages which are not in the ledger yet, oldest first."""
    known = set(party.interactions.filter(channel=Channel.WHATSAPP).values_list("external_id", flat=True))
    pasted = set(party.interactions.filter(channel=Channel.WHATSAPP, reversed_on=None).values_list("date", "note"))
    theirs = [each for each in messages if each.sender == sender and each.sent_at.date() <= current_tenant().today()]
    found = []
    for message in reversed(theirs[-MOST_READ:]):
        day, text = message.sent_at.date(), message.text[:MAX_REPLY_LENGTH]
        key = hashlib.blake2b(f"{party.pk} {day} {text}".encode(), digest_size=16).hexdigest()
        if key in known or (day, text.strip()) in pasted:
            continue
        known.add(key)
        reading = read_reply(text, day)
        about_payment = reading.kind != Kind.OTHER or reading.reason is not None
        if about_payment or len(text.split()) >= SMALL_TALK_WORDS:
            found.append(Said(key, day, text, fitted_to_ledger(reading, party, day, text), about_payment))
        if len(found) == MOST_OFFERED:
            break
    return found[::-1]


def record_chat(*, party: Party, messages: Iterable[ChatMessage], sender: str, keys: Collection[str]) -> int:
    lock_account(party.pk)
    chosen = [each for each in worth_keeping(messages, party=party, sender=sender) if each.key in keys]
    for each in chosen:
        record_reply(
            party=party,
            day=each.day,
            channel=Channel.WHATSAPP,
            text=each.text,
            reading=each.reading,
            external_id=each.key,
        )
    return len(chosen)
