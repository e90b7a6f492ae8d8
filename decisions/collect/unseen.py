"""Finds what has come from a customer that nobody has looked at yet, and that may make a reminder wrong."""

from collections.abc import Collection
from datetime import date, timedelta
from functools import lru_cache
from uuid import UUID

from decisions.collect.replies.models import Origin, PendingReply
from decisions.collect.replies.queries import paused_by_reply
from decisions.sending.models import Message
from ledger.sources.bank.payers import suggestions_for
from ledger.sources.bank.queries import waiting
from tenants.context import current_tenant

BANK_LINES_HOLD = timedelta(days=10)  # By then the books should show the money, whether or not anybody confirms it.
UNREAD = "They have written, and nobody has read it yet."
IN_THE_BANK = "A credit in the bank may be theirs, and nobody has confirmed it yet."


def unseen_from(parties: Collection[int]) -> dict[int, str]:
    """Return, for each of these customers who has one, a reason to look before reminding them."""
    return dict.fromkeys(likely_payers() & set(parties), IN_THE_BANK) | dict.fromkeys(paused_by_reply(parties), UNREAD)


def news_since(message: Message) -> str:
    """Return why a queued reminder should not go after all, or nothing. Its approver knew of what came before."""
    theirs = PendingReply.objects.unread().filter(party=message.party_id).exclude(origin=Origin.BOUNCE)
    if not message.is_scheduled and theirs.filter(created_at__gt=message.approved_at).exists():
        return UNREAD
    is_news = message.is_scheduled or waiting().filter(statement__uploaded_at__gt=message.approved_at).exists()
    return IN_THE_BANK if is_news and message.party_id in likely_payers() else ""


def likely_payers() -> frozenset[int]:
    """Return those whom Munshi would suggest first for a recent bank credit that is waiting."""
    firm = current_tenant()
    lines = tuple(waiting().filter(date__gte=firm.today() - BANK_LINES_HOLD).values_list("pk", flat=True))
    return _likely_payers(firm.uid, firm.today(), lines) if lines else frozenset()


@lru_cache(maxsize=64)
def _likely_payers(_firm: UUID, _day: date, lines: tuple[int, ...]) -> frozenset[int]:
    """Match the lines once for all of a day's e-mails, since that reads every open bill."""
    firsts = (
        each.choices[0] for each in suggestions_for(list(waiting().filter(pk__in=lines))).values() if each.choices
    )
    return frozenset(choice.payer for choice in firsts if choice.payer)
