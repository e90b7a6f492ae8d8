"""Finds what has come from a customer that nobody has looked at yet, and that may make a reminder wrong."""

from collections.abc import Collection
from datetime import date, datetime, timedelta
from functools import lru_cache
from uuid import UUID

from decisions.collect.replies.models import Origin, PendingReply
from decisions.collect.replies.queries import paused_by_reply
from decisions.collect.schedule.planner import IN_THE_BANK
from decisions.sending.models import Message
from ledger.intake.settling.account import BOOKED_LATE
from ledger.models import BankLine, Credit
from ledger.sources.bank.payers import suggestions_for
from ledger.sources.bank.queries import waiting
from tenants.context import current_tenant

BANK_LINES_HOLD = timedelta(days=10)  # By then the books should show the money, whether or not anybody confirms it.
UNREAD = "They have written, and nobody has read it yet."


def unseen_from(parties: Collection[int]) -> dict[int, str]:
    """Return, for each of these customers who has one, a reason to look before reminding them."""
    return dict.fromkeys(likely_payers() & set(parties), IN_THE_BANK) | dict.fromkeys(paused_by_reply(parties), UNREAD)


def news_since(message: Message) -> str:
    """Return why a reminder that a person approved should not go after all, or nothing."""
    theirs = PendingReply.objects.unread().filter(party=message.party_id).exclude(origin=Origin.BOUNCE)
    if theirs.filter(created_at__gt=message.approved_at).exists():
        return UNREAD
    return IN_THE_BANK if message.party_id in likely_payers(uploaded_after=message.approved_at) else ""


def likely_payers(uploaded_after: datetime | None = None) -> set[int]:
    """Return those who probably paid a recent bank credit that is waiting, and that the ledger does not yet show."""
    firm = current_tenant()
    lines = list(waiting().filter(date__gte=firm.today() - BANK_LINES_HOLD).select_related("statement"))
    if not (news := [line for line in lines if not uploaded_after or line.statement.uploaded_at > uploaded_after]):
        return set()
    payers = _payers(firm.uid, firm.today(), tuple(lines))
    since = firm.today() - BANK_LINES_HOLD - BOOKED_LATE
    shown = set(
        Credit.objects.filter(party__in=payers.values(), date__gte=since, reversed_on=None).values_list(
            "party", "amount"
        )
    )
    return {payers[line] for line in news if line in payers and (payers[line], line.amount) not in shown}


@lru_cache(maxsize=64)
def _payers(_firm: UUID, _day: date, lines: tuple[BankLine, ...]) -> dict[BankLine, int]:
    """Return the payer of each line that has a sure or an only one. It reads every open bill, so the answer is kept."""
    return {
        line: payer
        for line, suggestion in suggestions_for(lines).items()
        for choice in suggestion.choices[:1]
        if (payer := choice.payer) and (suggestion.is_sure or {each.payer for each in suggestion.choices} == {payer})
    }
