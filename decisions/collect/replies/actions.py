import re
from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter

from decisions.collect.replies.models import PendingChat, PendingReply
from decisions.language.replies.reading import Kind, Reading
from ledger.actions.conversations import FURTHEST_PROMISE, log_interaction, record_promise
from ledger.actions.guards import lock_account
from ledger.actions.notices import record_dispute, record_notice
from ledger.importing.currencies import currencies_for
from ledger.models import Channel, Interaction, Invoice, Notice, Party
from ledger.money import to_minor
from ledger.queries.balances import open_items
from tenants.errors import MunshiError

READING = TypeAdapter(Reading)
UNCONFIRMED_KEPT = timedelta(days=2)

_SIGN = re.compile(r"[a-z]*\$|[a-z]+|रु|[^\w\s]", re.IGNORECASE)
_NOTICES = {Kind.PAID: Notice.Kind.PAID, Kind.STOP: Notice.Kind.OPT_OUT}


@transaction.atomic
def record_reply(
    *,
    party: Party,
    day: date,
    channel: Channel,
    text: str,
    reading: Reading,
    currency: str = "",
    invoice: Invoice | None = None,
    external_id: str = "",
) -> Interaction:
    """Log what they said, and record what a person has confirmed that it means. `invoice` is for a dispute."""
    lock_account(party.pk)
    reason = reading.reason or ""
    reply = log_interaction(
        party=party,
        day=day,
        kind=Interaction.Kind.REPLY,
        channel=channel,
        note=text,
        reason=reason,
        external_id=external_id,
    )
    if reading.kind == Kind.PROMISE:
        if reading.date is None:
            raise MunshiError("A promise needs the day that they will pay by.")
        currency = currency or owed_on(party, day, text)[0]
        amount = None if reading.amount is None else to_minor(reading.amount, currency)
        record_promise(
            party=party,
            day=day,
            due_date=reading.date,
            currency=currency,
            amount=amount,
            note=text,
            reason=reason,
            interaction=reply,
        )
    elif reading.kind == Kind.DISPUTE:
        amount = to_minor(reading.amount, invoice.currency) if invoice and reading.amount else None
        record_dispute(party=party, day=day, note=text, invoice=invoice, amount=amount, interaction=reply)
    elif reading.kind in _NOTICES:
        record_notice(party=party, kind=_NOTICES[reading.kind], day=day, interaction=reply)
    return reply


def owed_on(party: Party, day: date, text: str) -> tuple[str, int]:
    """The currency of their earliest debt that day, unless the text names another debt's, and all owed in it."""
    items = open_items(day, [party.pk])
    named = {currency for sign in _SIGN.findall(text) for currency in currencies_for(sign)}
    meant = [item for item in items if item.currency in named] or items
    currency = meant[0].currency if meant else party.tenant.currency
    return currency, sum(item.open_amount for item in items if item.currency == currency)


def fitted_to_ledger(reading: Reading, party: Party, day: date, text: str) -> Reading:
    """A promise of more than was owed is a promise of what was owed. With nothing owed, it is only talk."""
    if reading.kind != Kind.PROMISE:
        return reading
    currency, owed = owed_on(party, day, text)
    if not owed or reading.date is None or not day <= reading.date <= day + FURTHEST_PROMISE:
        return Reading(Kind.OTHER, reason=reading.reason)
    if reading.amount is not None and not (reading.amount <= owed and 0 < to_minor(reading.amount, currency) <= owed):
        return Reading(Kind.PROMISE, reading.date, None, reading.reason)
    return reading


def forget_unconfirmed() -> None:
    for model in (PendingReply, PendingChat):
        model.objects.filter(created_at__lt=timezone.now() - UNCONFIRMED_KEPT).delete()
