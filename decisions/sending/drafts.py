"""What each desk would have sent to a customer, and what it does once they have been reached."""

from dataclasses import dataclass
from hashlib import sha256

from decisions.collect.actions import mark_done
from decisions.collect.models import PlanRow
from decisions.keep.actions import lock_open, mark_carried_out
from decisions.keep.drafts import draft_of
from decisions.keep.models import Signal
from decisions.keep.queries import Options, open_signal
from decisions.models import Decision, Desk
from decisions.sending.checks import figures_of, fresh_row, may_be_sent_to, require_sendable
from decisions.sending.composing import usual_subject
from decisions.sending.queries import newest_address
from ledger.models import Channel, Party
from tenants.errors import MunshiError


@dataclass(frozen=True)
class Draft:
    desk: Desk
    party: Party
    decision: Decision
    channel: str
    subject: str
    body: str
    figures: str  # Stands for what the words rest on. If it changes, they must be approved again.
    tone: str = ""
    is_held: bool = False


def reminder_draft(row: PlanRow) -> Draft:
    return Draft(
        desk=Desk.COLLECT,
        party=row.party,
        decision=row.decision,
        channel=row.advice.channel,
        subject=usual_subject(row.party),
        body=row.message,
        figures=figures_of(row),
        tone=row.advice.tone,
        is_held=not may_be_sent_to(row),
    )


def play_draft(signal: Signal) -> Draft:
    """Refuses a play that may not go now. This takes the desk's lock, so approvals and claims take turns."""
    lock_open(signal)
    play, decision, party = signal.play, signal.decision(), signal.party
    if signal.state != Signal.State.CHOSEN or play is None or decision is None:
        raise MunshiError("No play is waiting to be carried out.")
    if refusal := Options(party.pk).refusal(play.key):
        raise MunshiError(refusal)
    only_phone = newest_address(party.pk, "phone") and not newest_address(party.pk, "email")
    channel = Channel.CALL if play.approach == "call" else Channel.WHATSAPP if only_phone else Channel.EMAIL
    figures = sha256(f"{signal.pk} {play.key}".encode()).hexdigest()
    return Draft(Desk.KEEP, party, decision, channel, usual_subject(party, "greeting"), draft_of(play, party), figures)


def cleared_draft(desk: str, party_id: int, *, figures: str) -> Draft:
    """Asked when a message is approved, and again at the moment of sending."""
    if desk == Desk.COLLECT:
        return reminder_draft(require_sendable(fresh_row(party_id), figures=figures))
    if (signal := open_signal(party_id)) is None:
        raise MunshiError("Their case has been settled.")
    if (draft := play_draft(signal)).figures != figures:
        raise MunshiError("The play changed after this was written.")
    return draft


def record_contact(*, party: Party, decision: Decision, channel: Channel, note: str = "") -> None:
    """`decision` is the advice that was approved, which today's may have moved on from."""
    if decision.case.desk == Desk.KEEP:
        mark_carried_out(decision=decision, channel=channel, note=note)
    else:
        mark_done(row=PlanRow(party=party, decision=decision), channel=channel, note=note)
