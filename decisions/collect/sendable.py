"""Whether a reminder may go. Asked when it is approved, and again at the moment of sending."""

import re
from hashlib import sha256

from decisions.cases.desks import Draft, desk_named
from decisions.collect.models import PlanRow
from decisions.collect.planning import revisit
from decisions.collect.queries import todays_row
from decisions.models import DeskName
from decisions.sending.composing import usual_subject
from ledger.models import Interaction
from tenants.context import current_tenant
from tenants.errors import MunshiError


def figures_of(row: PlanRow) -> str:
    """A digest of the draft's lines that hold a figure, so that a tone which hardens overnight stops nothing."""
    lines = [line for line in row.draft.splitlines() if re.search(r"\d", line)]
    return sha256("\n".join(lines).encode()).hexdigest()


def may_be_sent_to(row: PlanRow) -> bool:
    return bool(row.draft) and (row.is_awaited or row.standing in (PlanRow.Standing.CHASE, PlanRow.Standing.VERY_OLD))


def fresh_row(party_id: int) -> PlanRow | None:
    """As the ledger and the holds have it now. This takes the plan's lock, so approvals and claims take turns."""
    revisit(party_id)
    return todays_row(party_id)


def row_to_read(party_id: int) -> PlanRow | None:
    """Fresh, unless a worker has the plan. Reading a draft need not wait for it, since approving checks again."""
    revisit(party_id, wait=False)
    return todays_row(party_id) or fresh_row(party_id)


def require_sendable(row: PlanRow | None, *, figures: str) -> PlanRow:
    if row is None:
        raise MunshiError("Nothing is owed now.")
    if not may_be_sent_to(row):
        raise MunshiError(row.reason)
    # A very old debt keeps that standing after a reminder, so no hold says this for it.
    reminders = Interaction.objects.filter(party=row.party_id, kind=Interaction.Kind.REMINDER, reversed_on=None)
    if not row.is_awaited and reminders.filter(date=current_tenant().today()).exists():
        raise MunshiError("They have already been reminded today.")
    if figures_of(row) != figures:
        raise MunshiError("The figures changed after this was written.")
    return row


def reminder_draft(row: PlanRow) -> Draft:
    return Draft(
        desk=desk_named(DeskName.COLLECT),
        party=row.party,
        decision=row.decision,
        channel="whatsapp" if row.is_awaited and row.advice.channel == "call" else row.advice.channel,
        subject=usual_subject(row.party),
        body=row.message,
        figures=figures_of(row),
        tone=row.advice.tone,
        is_held=not may_be_sent_to(row),
        is_answer=row.is_awaited,
    )
