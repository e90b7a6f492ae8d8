"""A second reading of a buyer's reply, by the language model."""

import datetime
import json
import re
from decimal import Decimal

from pydantic import BaseModel, ValidationError

from decisions.language import gateway
from decisions.language.phrases import PHRASES
from decisions.language.replies.numbers import mark_amounts, write_digits
from decisions.language.replies.reading import MAX_REPLY_LENGTH, Kind, Reading, Reason
from decisions.language.replies.words import read_words
from ledger.actions.conversations import FURTHEST_PROMISE
from memory.grounding.text import plain
from tenants.budget import record_setback
from tenants.models import Purpose, Setback, Tenant

SECONDS = 8  # A person is waiting, and already has the rules' reading.
ANSWER_TOKENS = 600  # The labels take about forty. The rest is for reasoning.

_SCHEMA = {
    "type": "object",
    "properties": {
        "kind": {"type": "string", "enum": list(Kind)},
        "date": {"type": ["string", "null"]},
        "amount": {"type": ["number", "null"]},
        "reason": {"type": ["string", "null"], "enum": [*Reason, None]},
    },
    "required": ["kind", "date", "amount", "reason"],
    "additionalProperties": False,
}


class _Labels(BaseModel):
    kind: Kind
    date: datetime.date | None = None
    amount: Decimal | None = None
    reason: Reason | None = None


def improve_reading(tenant: Tenant, text: str, received: datetime.date, by_rules: Reading) -> Reading | None:
    """None whenever the rules' reading should stand. Call it outside any firm: it tries once, and never waits."""
    # An opt-out never depends on a model, and a reply that gives orders is not shown to one.
    if not gateway.is_configured() or by_rules.kind == Kind.STOP or PHRASES["instruction"].found_in(text):
        return None
    text = text[:MAX_REPLY_LENGTH]
    material = {"received": received.isoformat(), "weekday": f"{received:%A}", "reply": text}
    question = gateway.Question(
        Purpose.REPLIES,
        gateway.PROMPTS["reply"]["instructions"],
        json.dumps(material, ensure_ascii=False),
        ANSWER_TOKENS,
        SECONDS,
        _SCHEMA,
    )
    try:
        labels = _Labels.model_validate_json(gateway.ask(tenant, question))
    except gateway.ModelError:
        return None
    except ValidationError:
        record_setback(tenant, Purpose.REPLIES, Setback.MALFORMED)
        return None
    if labels.kind != Kind.PROMISE:
        return Reading(labels.kind, reason=labels.reason)
    amount_is_theirs = labels.amount in {None, by_rules.amount, *_sums(text)}
    if amount_is_theirs and _date_is_plausible(labels.date, text, received, by_rules):
        return Reading(labels.kind, labels.date, labels.amount, labels.reason)
    record_setback(tenant, Purpose.REPLIES, Setback.FAILED_CHECKS)
    return None


def _date_is_plausible(day: datetime.date | None, text: str, received: datetime.date, by_rules: Reading) -> bool:
    if day is None or not received <= day <= received + FURTHEST_PROMISE:
        return False
    respelt = f"{text} {read_words(text)}"
    return bool(by_rules.date or re.search(r"\d", text) or PHRASES["time"].found_in(respelt))


def _sums(text: str) -> set[Decimal]:
    """Every sum that the text states, in figures or in words. The number of an invoice or a transfer is none."""
    marked = mark_amounts(write_digits(read_words(plain(text))))
    return {Decimal(value) for value in re.findall(r"SUM:([\d.]+)", marked)}
