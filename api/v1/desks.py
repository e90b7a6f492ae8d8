"""Which action each kind of choice and outcome is, on each desk."""

from collections.abc import Callable
from typing import Any

from rest_framework.exceptions import ValidationError

from api.v1.errors import Conflict
from decisions.buy import actions as buy
from decisions.buy.answers import Answer
from decisions.collect import actions as collect
from decisions.collect.models import PlanRow
from decisions.collect.queries import todays_row
from decisions.collect.replies.actions import owed_on
from decisions.keep import actions as keep
from decisions.models import Choice, Decision, Desk
from ledger.actions.credits import record_receipt, spread
from ledger.actions.purchases import record_delivery
from ledger.models import Channel, Delivery
from ledger.money import to_minor

Sent = dict[str, Any]
Act = Callable[[Decision, Sent], object]


def _needed(sent: Sent, name: str) -> Any:
    if sent.get(name) in (None, ""):
        raise ValidationError({name: f"This is required for `{sent['kind']}`."})
    return sent[name]


def _row(decision: Decision) -> PlanRow:
    row = todays_row(decision.case.about)
    if row is None or row.decision_id != decision.pk:
        raise Conflict("This decision is not in today's plan.")
    return row


def _reminded(decision: Decision, sent: Sent) -> None:
    channel = Channel(sent["channel"]) if "channel" in sent else None
    collect.mark_done(row=_row(decision), channel=channel, note=sent["note"])


def _paid(decision: Decision, sent: Sent) -> None:
    party = decision.case.party
    assert party
    currency = sent.get("currency") or owed_on(party, sent["date"], "")[0]
    paid: Sent = {"party": party, "amount": to_minor(_needed(sent, "amount"), currency), "currency": currency}
    record_receipt(day=sent["date"], reference=sent["reference"], shares=spread(**paid), **paid)
    if row := todays_row(party.pk):
        collect.record_choice(row=row, kind=Choice.Kind.PAYMENT)


def _approve(decision: Decision, sent: Sent) -> None:
    advised = next((risk.party_id for risk in Answer.model_validate(decision.with_memory).ranking), None)
    candidate = decision.case.request.candidates.filter(party=sent.get("party", advised)).first()
    if candidate is None:
        raise ValidationError({"party": "Name a vendor who is among the request's quotes."})
    buy.approve(candidate=candidate, reason=sent["note"])


def _delivered(decision: Decision, sent: Sent) -> None:
    if (order := decision.case.request.order) is None:
        raise Conflict("No vendor has been approved for this request.")
    facts = {name: sent[name] for name in ("quantity", "rejected", "cause", "note") if name in sent}
    record_delivery(order=order, day=sent["date"], kind=Delivery.Kind(sent["kind"]), **facts)


def _accept(decision: Decision, sent: Sent) -> None:
    advised = decision.with_memory["play"]["key"]
    if sent.get("play", advised) != advised:
        raise ValidationError({"play": "That is not the play advised. Choose it with the kind `changed`."})
    keep.choose_play(signal=decision.case.signal, key=advised, note=sent["note"])


def _change(decision: Decision, sent: Sent) -> None:
    keep.choose_play(signal=decision.case.signal, key=_needed(sent, "play"), note=sent["note"])


def _dismiss(decision: Decision, sent: Sent) -> None:
    keep.dismiss_play(signal=decision.case.signal, note=_needed(sent, "note"))


def _returned_or_not(decision: Decision, sent: Sent) -> None:
    keep.record_outcome(signal=decision.case.signal, came_back=sent["kind"] == "came_back", day=sent["date"])


CHOICES: dict[str, dict[str, Act]] = {
    Desk.COLLECT: {
        "done": _reminded,
        "no_answer": lambda decision, _: collect.mark_no_answer(row=_row(decision)),
        "call_back": lambda decision, sent: collect.call_back(row=_row(decision), on=_needed(sent, "until")),
        "never_chase": lambda decision, sent: collect.never_chase(row=_row(decision), reason=_needed(sent, "note")),
    },
    Desk.BUY: {"approved": _approve},
    Desk.KEEP: {"accepted": _accept, "changed": _change, "dismissed": _dismiss},
}
OUTCOMES: dict[str, dict[str, Act]] = {
    Desk.COLLECT: {"paid": _paid},
    Desk.BUY: dict.fromkeys(Delivery.Kind.values, _delivered),
    Desk.KEEP: dict.fromkeys(["came_back", "stayed_away"], _returned_or_not),
}
