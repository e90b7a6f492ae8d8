"""Every reply is received, read and then confirmed here, however it came."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from textwrap import shorten

from django.db import transaction
from django.utils import timezone

from decisions.collect.actions import call_back, note_reply
from decisions.collect.queries import todays_row
from decisions.collect.replies.changes import ReplyChange
from decisions.collect.replies.fitting import AccountOnDay
from decisions.collect.replies.models import Origin, PendingChat, PendingReply, PlacedBy
from decisions.inbox.reading.signs import addresses_in
from decisions.language.replies.reading import Point, PointKind
from ledger.actions.conversations import log_interaction
from ledger.actions.guards import lock_account, require_not_erased
from ledger.actions.notices import record_dispute, record_notice
from ledger.actions.parties import add_contact_once, retire_address
from ledger.actions.promises import Due, Earlier, record_arrangement
from ledger.changes import LedgerChange
from ledger.models import Channel, Contact, Erasure, Interaction, Invoice, Notice, Party
from ledger.models.notices import MAX_NOTICE_LENGTH
from ledger.money import to_minor
from tenants.changes import announce, record_change
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.models import User

UNCONFIRMED_KEPT = timedelta(days=2)
AUTOMATIC_KEPT = timedelta(days=30)  # Long enough to find one that a person wrote after all.


@dataclass(frozen=True)
class Meaning:
    """This holds what a person has confirmed that a reply says."""

    points: Sequence[Point] = ()
    reason: str | None = None
    currency: str = ""  # By default, the one that the reply is about.
    earlier: Earlier | None = None
    owner: User | None = None  # Of any dispute, request or alarm in it.
    invoice: Invoice | None = None  # The one disputed, where a number would not say which.


@transaction.atomic
def record_reply(
    *, party: Party, day: date, channel: Channel, text: str, meaning: Meaning, external_id: str = ""
) -> Interaction:
    """Log what they said, and record each of its points."""
    lock_account(party.pk)
    reason = meaning.reason or ""
    reply = log_interaction(
        party=party,
        day=day,
        kind=Interaction.Kind.REPLY,
        channel=channel,
        note=text,
        reason=reason,
        external_id=external_id,
    )
    account = AccountOnDay(party, day, text)
    currency = meaning.currency or account.currency
    # Disputes come first, because a promise with no amount leaves them out.
    for point in meaning.points:
        if point.kind is PointKind.DISPUTE:
            _record_dispute(point, reply, account, meaning)
        elif point.kind in (PointKind.WRONG_NUMBER, PointKind.NEW_CONTACT):
            _change_contacts(point, party)
        elif point.kind not in (PointKind.PROMISE, PointKind.LATER):
            _record_notice(point, reply, currency, meaning.owner)
    if dues := list(_dues(meaning.points, account, currency)):
        record_arrangement(
            party=party,
            day=day,
            currency=currency,
            dues=dues,
            earlier=meaning.earlier,
            note=text,
            reason=reason,
            interaction=reply,
        )
    return reply


@transaction.atomic
def confirm_reply(*, party: Party, day: date, channel: Channel, text: str, meaning: Meaning) -> Interaction:
    """Record a reply that has just come, and bring their row in today's plan into line with it."""
    reply = record_reply(party=party, day=day, channel=channel, text=text, meaning=meaning)
    note_reply(reply=reply)
    for point in meaning.points:
        is_ahead = point.kind is PointKind.LATER and (point.date or day) > current_tenant().today()
        if is_ahead and (row := todays_row(party.pk)):
            call_back(row=row, on=point.date or day)
    return reply


def _minor(point: Point, currency: str) -> int | None:
    return None if point.amount is None else to_minor(point.amount, currency)


def _dues(points: Iterable[Point], account: AccountOnDay, currency: str) -> Iterator[Due]:
    for point in points:
        if point.kind is PointKind.PROMISE:
            if point.date is None:
                raise MunshiError("A promise needs the day that they will pay by.")
            named = sum(
                item.open_amount
                for item in account.all_items
                if item.number in point.invoices and item.currency == currency
            )
            yield Due(
                point.date, _minor(point, currency) if point.amount is not None else named or None, point.invoices
            )


def _record_dispute(point: Point, reply: Interaction, account: AccountOnDay, meaning: Meaning) -> None:
    """Record a dispute point.

    An amount makes one dispute, on its invoice if it names just one. Invoices with no amount are each disputed whole.
    """
    ids = {item.invoice_id for item in account.all_items if item.number in point.invoices}
    invoices: list[Invoice | None] = (
        [meaning.invoice] if meaning.invoice else [*Invoice.objects.filter(pk__in=ids).order_by("pk")]
    )
    open_on_them = sum(item.open_amount for item in account.all_items if item.invoice_id in ids)
    if ids and _minor(point, meaning.currency or account.currency) == open_on_them:
        point = replace(point, amount=None)
    if not invoices or (point.amount is not None and len(invoices) > 1):
        invoices = [None]
    for invoice in invoices:
        currency = invoice.currency if invoice else meaning.currency or account.currency
        record_dispute(
            party=reply.party,
            day=reply.date,
            note=reply.note,
            invoice=invoice,
            amount=_minor(point, currency),
            currency=currency,
            owner=meaning.owner,
            hold_until=point.date,
            interaction=reply,
        )


def _record_notice(point: Point, reply: Interaction, currency: str, owner: User | None) -> None:
    kinds = {
        PointKind.STOP: Notice.Kind.OPT_OUT,
        PointKind.REQUEST: Notice.Kind.REQUEST,
        PointKind.ALARM: Notice.Kind.ALARM,
    }
    payable_on = point.date if point.kind is PointKind.PAID and point.date and point.date > reply.date else None
    kind = kinds.get(point.kind, Notice.Kind.CHEQUE if payable_on else Notice.Kind.PAID)
    note = reply.note if kind in Notice.TASKS else " ".join([point.reference, *point.invoices])
    record_notice(
        party=reply.party,
        kind=kind,
        day=reply.date,
        payable_on=payable_on,
        amount=_minor(point, currency),
        currency=currency,
        owner=owner,
        due_on=point.date,
        note=shorten(note, MAX_NOTICE_LENGTH, placeholder="…"),
        interaction=reply,
    )


def _change_contacts(point: Point, party: Party) -> None:
    if point.kind is PointKind.WRONG_NUMBER:
        retire_address(party=party, address=point.reference)
    else:
        phone, email = ("", point.reference) if "@" in point.reference else (point.reference, "")
        add_contact_once(party=party, name=point.name, phone=phone, email=email, role=Contact.Role.ACCOUNTS)


def forget_unconfirmed() -> None:
    """Delete what was typed in and left, and what machines wrote. What a customer sent is never tidied away."""
    now = timezone.now()
    PendingChat.objects.filter(created_at__lt=now - UNCONFIRMED_KEPT).delete()
    for origin, kept in ((Origin.TYPED, UNCONFIRMED_KEPT), (Origin.AUTOMATIC, AUTOMATIC_KEPT)):
        PendingReply.objects.filter(origin=origin, created_at__lt=now - kept).delete()


def forget_unplaced(parties: list[int]) -> None:
    """Delete mail that was never given to a customer, if it is from or quotes an address of those being erased."""
    theirs = {word.lower() for erasure in Erasure.objects.filter(party__in=parties) for word in erasure.words}
    unplaced = PendingReply.objects.filter(party=None)
    mail = unplaced.values_list("pk", "sender", "whole").iterator()
    unplaced.filter(pk__in=[pk for pk, sender, whole in mail if theirs & {sender, *addresses_in(whole)}]).delete()


def announce_reply(reply: PendingReply) -> None:
    """Have their row and their schedule looked at again, since either may wait on an unread reply."""
    if reply.party_id and reply.origin in (Origin.MAIL, Origin.PAGE, Origin.STRAY):
        announce(LedgerChange.PARTY_CHANGED, subject=reply.party_id)


def dismiss_reply(*, reply: PendingReply) -> None:
    """Mark a waiting reply as read, and record nothing from it."""
    _require_unconfirmed(reply)
    if reply.dismissed_at is None:
        reply.dismissed_at = timezone.now()
        _save(reply, ReplyChange.REPLY_DISMISSED)


def restore_reply(*, reply: PendingReply) -> None:
    """Put a reply that was dismissed, or taken for a machine's, back among those to read."""
    _require_unconfirmed(reply)
    if reply.dismissed_at or reply.origin == Origin.AUTOMATIC:
        reply.dismissed_at = None
        reply.origin = Origin.MAIL if reply.origin == Origin.AUTOMATIC else reply.origin
        _save(reply, ReplyChange.REPLY_RESTORED)


def place_reply(*, reply: PendingReply, party: Party, keep_sender: bool = False) -> None:
    """Say which customer an e-mail is from. With `keep_sender`, the next from that address finds them by itself."""
    _require_unconfirmed(reply)
    require_not_erased(party.pk, "nothing more is kept of them")
    if reply.origin != Origin.MAIL:
        raise MunshiError("Only an e-mail from a person can be given to another customer.")
    announce_reply(reply)  # For whoever had it.
    reply.party, reply.placed_by, reply.model_reading = party, PlacedBy.PERSON, None
    _save(reply, ReplyChange.REPLY_PLACED)
    if keep_sender and reply.sender and not party.contacts.filter(email__iexact=reply.sender).exists():
        add_contact_once(party=party, name="", phone="", email=reply.sender)


def _require_unconfirmed(reply: PendingReply) -> None:
    if reply.interaction_id:
        raise MunshiError("That reply has already been confirmed. It can be withdrawn on the customer's page.")


def _save(reply: PendingReply, change: ReplyChange) -> None:
    reply.save()
    record_change(change, reply, subject=reply.pk)
    announce_reply(reply)
