"""These actions record what a person does with a row of today's plan."""

from datetime import date, timedelta

from decisions.cases.recording import make_choice
from decisions.changes import DecisionChange
from decisions.collect.models import PlanRow
from decisions.collect.queries import choices_on, todays_row
from decisions.models import Choice
from ledger.actions.conversations import log_interaction, withdraw_interaction
from ledger.actions.guards import lock_account, require_reason, require_standing
from ledger.actions.notices import end_hold, record_notice
from ledger.models import Channel, Interaction, Notice
from tenants.changes import record_change
from tenants.context import current_tenant
from tenants.errors import MunshiError

FURTHEST_CALL_BACK = timedelta(days=366)


def record_choice(
    *,
    row: PlanRow,
    kind: Choice.Kind,
    until: date | None = None,
    note: str = "",
    interaction: Interaction | None = None,
) -> Choice:
    today, note = current_tenant().today(), note.strip()
    lock_account(row.party_id)
    latest = choices_on(today).filter(decision__case__party=row.party_id).order_by("pk").last()
    if latest and (latest.kind, latest.until, latest.note, latest.interaction) == (kind, until, note, interaction):
        return latest  # A second tap, which would have to be undone twice.
    choice = make_choice(row.decision, kind, note=note, until=until, interaction=interaction)
    record_change(DecisionChange.CHOICE_MADE, choice, subject=row.party_id)
    return choice


def mark_done(*, row: PlanRow, channel: Channel | None = None, note: str = "") -> Choice:
    """Record that the customer was reminded or, if that was the advice, sent what they asked for.

    The channel is the one advised, unless another is given.
    """
    if row.situation.to_send and channel != Channel.CALL:
        lock_account(row.party_id)
        for request in row.party.notices.filter(kind=Notice.Kind.REQUEST, reversed_on=None):
            end_hold(record=request)
    return _approach(row, Choice.Kind.DONE, Interaction.Kind.REMINDER, channel or Channel(row.advice.channel), note)


def mark_no_answer(*, row: PlanRow) -> Choice:
    return _approach(row, Choice.Kind.NO_ANSWER, Interaction.Kind.NO_ANSWER, Channel.CALL, "")


def _approach(row: PlanRow, kind: Choice.Kind, outcome: Interaction.Kind, channel: Channel, note: str) -> Choice:
    today = current_tenant().today()
    lock_account(row.party_id)
    same = {"interaction__party": row.party, "interaction__channel": channel, "interaction__note": note.strip()}
    if repeated := choices_on(today).filter(kind=kind, interaction__reversed_on=None, **same).first():
        return repeated  # A second tap.
    tone = row.advice.tone if outcome == Interaction.Kind.REMINDER else ""
    interaction = log_interaction(party=row.party, day=today, kind=outcome, channel=channel, tone=tone, note=note)
    return record_choice(row=row, kind=kind, interaction=interaction)


def note_reply(*, reply: Interaction) -> None:
    """Finish the customer's row for today, because they replied. A reply on a call also counts as a reminder."""
    row = todays_row(reply.party_id)
    if row and reply.date == current_tenant().today():
        if reply.channel == Channel.CALL:
            calls = reply.party.interactions.filter(
                date=reply.date, kind=Interaction.Kind.REMINDER, channel=Channel.CALL
            )
            # A call that was logged under Send kept its note until now, in case nobody confirmed it.
            if not calls.filter(reversed_on=None, note=reply.note).update(note=""):
                mark_done(row=row, channel=Channel.CALL)
        record_choice(row=row, kind=Choice.Kind.REPLY, interaction=reply)


def call_back(*, row: PlanRow, on: date) -> Choice:
    today = current_tenant().today()
    if not today < on <= today + FURTHEST_CALL_BACK:
        raise MunshiError("Choose a day after today, and within a year.")
    return record_choice(row=row, kind=Choice.Kind.CALL_BACK, until=on)


def never_chase(*, row: PlanRow, reason: str) -> Choice:
    """Stop chasing the customer, for this debt and all later ones, until the choice is undone."""
    return record_choice(row=row, kind=Choice.Kind.NEVER_CHASE, note=require_reason(reason))


def undo_choice(*, choice: Choice) -> None:
    party_id = choice.decision.case.about
    lock_account(party_id)
    require_standing(choice)
    if not choice.can_be_undone:
        raise MunshiError("Reverse the promise or payment itself, on the customer's page.")
    choice.mark_reversed(max(current_tenant().today(), choice.date), "Undone")
    if choice.interaction and not choice.interaction.reversed_on:
        withdraw_interaction(interaction=choice.interaction)
    if choice.kind == Choice.Kind.DONE and (sent := choice.decision.situation.get("to_send")):
        _ask_again(choice, sent)
    record_change(DecisionChange.CHOICE_UNDONE, choice, subject=party_id)


def _ask_again(choice: Choice, sent: str) -> None:
    """Record afresh the customer's requests that a choice had marked as done."""
    requests = Notice.objects.filter(party=choice.decision.case.about, kind=Notice.Kind.REQUEST)
    known = set(requests.filter(reversed_on=None).values_list("note", flat=True))
    for request in requests.filter(reversed_on=choice.date).select_related("party").order_by("pk"):
        if request.note in sent and request.note not in known:
            known.add(request.note)
            record_notice(
                party=request.party,
                kind=Notice.Kind.REQUEST,
                day=request.date,
                note=request.note,
                interaction=request.interaction,
            )
