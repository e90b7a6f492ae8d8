"""Gives an e-mail to the firm whose address it was sent to, once, and suggests which customer it is from."""

import logging
from datetime import date, datetime, timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import F

from decisions.collect.replies.handlers import receive_reply
from decisions.collect.replies.models import LONGEST_SUBJECT, Origin, PlacedBy
from decisions.inbox.addresses import keys_by_firm
from decisions.inbox.models import ReplyAddress, TakenMail
from decisions.inbox.queries import day_of, is_from_the_firm, party_of
from decisions.inbox.reading.bounces import Bounce, Fate
from decisions.inbox.reading.mail import Author, Mail, read_mail
from decisions.inbox.reading.mime import LONGEST_TEXT
from decisions.inbox.reading.quoting import own_words, without_signature
from decisions.inbox.reading.signs import shows
from decisions.inbox.strays import tell_of_stray
from decisions.language.replies.reading import MAX_REPLY_LENGTH
from decisions.sending.actions.links import without_links
from decisions.sending.actions.states import record_bounce
from decisions.sending.models import Message
from ledger.actions.parties import mark_bounced
from ledger.models import Channel, Contact, Party
from tenants.context import current_tenant, lock, tenant_context
from tenants.digests import token_digest
from tenants.models import Tenant

logger = logging.getLogger(__name__)

OLDEST_FORWARD = timedelta(days=366)  # An earlier date on a forwarded mail has been misread.
MOST_ATTACHMENTS = 20  # Whose names are kept.
LONGEST_FILE_NAME = 100
UNOPENED = "Munshi could not open this e-mail. Read it in your own mail."

_WHY = {
    Fate.NO_SUCH_ADDRESS: "The e-mail to {} came back. Nothing more goes to that address until you correct or save it.",
    Fate.REFUSED: "The e-mail to {} was refused, perhaps as spam or by a full mailbox. The address may be right.",
}


def take(raw: bytes, *, arrived: datetime) -> None:
    """Store an e-mail for its firm. If it cannot be opened it is listed by its headers, and holds up no other."""
    try:
        _take(read_mail(raw), arrived)
    except (InterfaceError, OperationalError):  # The database is at fault, and the next poll will try again.
        raise
    except Exception:
        logger.exception("Could not open an e-mail.")
        _take(read_mail(raw, headers_only=True), arrived)


def _take(mail: Mail, arrived: datetime) -> None:
    """Give the mail to each firm whose address it has. A bounce has none, so the Reply-To that it quotes is used."""
    claims = keys_by_firm(mail.recipients) or keys_by_firm(mail.bounce.reply_to if mail.bounce else ())
    if not claims:
        tell_of_stray(mail, arrived)
    for firm in Tenant.objects.filter(pk__in=claims):
        with tenant_context(firm):
            addresses = ReplyAddress.objects.filter(key__in=claims[firm.pk]).select_related("message")
            if address := addresses.order_by(F("message").desc(nulls_last=True)).first():
                _take_for_firm(mail, address.message, day_of(arrived))


def _take_for_firm(mail: Mail, addressed: Message | None, day: date) -> None:
    layers = _layers_to_the_customer(mail, addressed)
    mail = layers[-1]
    # Read as the customer's, a colleague's "please pay by Friday" would be a promise.
    is_colleagues = mail.author is Author.PERSON and is_from_the_firm(mail.sender, addressed)
    if is_colleagues and addressed:
        return  # They replied to all.
    if len(layers) > 1 and mail.written_on and day - OLDEST_FORWARD < mail.written_on < day:
        day = mail.written_on
    if not _mark_taken(mail, day):
        return
    threaded = _message_in(mail.thread or layers[0].thread)
    party, placed_by = (None, "") if is_colleagues else _customer(mail, threaded, addressed)
    answered = threaded or addressed
    if mail.bounce:
        answered = addressed or threaded
        party = party_of(answered) or party
        origin, text = _note_bounce(mail.bounce, answered)
    else:
        origin = Origin.MAIL if mail.author is Author.PERSON else Origin.AUTOMATIC
        text = _words(mail, answered)
    whole = "\n\n".join(layer.body for layer in layers if layer.body and not layer.is_copied)
    receive_reply(
        party=party,
        text=without_links(text)[:MAX_REPLY_LENGTH],
        channel=Channel.EMAIL,
        received=day,
        origin=origin,
        placed_by=placed_by,
        sender=mail.sender[:254],
        subject=mail.subject[:LONGEST_SUBJECT],
        whole=without_links(whole)[:LONGEST_TEXT],
        attachments=[name[:LONGEST_FILE_NAME] for layer in layers for name in layer.attachments][:MOST_ATTACHMENTS],
    )


def _layers_to_the_customer(mail: Mail, addressed: Message | None) -> list[Mail]:
    """Return the mail and each message inside it, as far as the one that the customer wrote.

    A customer's own forward, as of their bank's advice, is not looked into, because the words above it are theirs.
    """
    layers = []
    for layer in mail.chain:
        layers.append(layer)
        if is_from_the_firm(layer.sender, addressed):
            passes_it_on = layer.is_forward or not addressed
        else:
            passes_it_on = layer.is_forward and not (addressed or _parties_at(layer.sender))
        if not passes_it_on:
            break
    return layers


def _mark_taken(mail: Mail, day: date) -> bool:
    """Note that the mail has been taken, and return False if it had been already.

    A mail is known by its words as well as its id, so that nobody can suppress one by using its id first. A copy in a
    forward has no id, so it is matched with its original by sender, day and words.
    """
    lock("taking mail")
    words = "".join(mail.words.replace("*", "").split())  # Forwarding wraps lines afresh, and marks bold with stars.
    marks = {token_digest(repr((mail.stamp or day, mail.sender, words)))}
    known_by = set(marks)
    if words:
        original, copy = (token_digest(repr((kind, day, mail.sender, words))) for kind in ("original", "copy"))
        marks.add(copy if mail.is_copied else original)
        known_by |= {original, copy} if mail.is_copied else {copy}
    if TakenMail.objects.filter(digest__in=known_by).exists():
        return False
    TakenMail.objects.bulk_create([TakenMail(digest=digest) for digest in marks], ignore_conflicts=True)
    return True


def _message_in(thread: tuple[str, ...]) -> Message | None:
    ours = {message.mail_id: message for message in Message.objects.filter(mail_id__in=thread)}
    return next((ours[mail_id] for mail_id in thread if mail_id in ours), None)


def _parties_at(address: str) -> list[Party]:
    contacts = Contact.objects.filter(email__iexact=address).exclude(email="")
    return list(Party.objects.filter(pk__in=contacts.values("party")))


def _customer(mail: Mail, threaded: Message | None, addressed: Message | None) -> tuple[Party | None, str]:
    """Suggest the customer: by the thread, then by the sender's address, then by whom the plus-address was given to."""
    if party := party_of(threaded):
        return party, PlacedBy.THREAD
    party = party_of(addressed)
    if len(known := _parties_at(mail.sender)) == 1 and known != [party]:
        return known[0], PlacedBy.SENDER
    return party, PlacedBy.THREAD if party else ""


def _words(mail: Mail, answered: Message | None) -> str:
    if not mail.is_opened:
        return UNOPENED
    is_own_subject = not (answered or shows("answering_subject", mail.subject))
    words = without_signature(
        own_words(mail.body, answering=answered.body if answered else ""), current_tenant().today()
    )
    return words or (mail.subject if is_own_subject else "")


def _note_bounce(bounce: Bounce, message: Message | None) -> tuple[Origin, str]:
    """Record a bounce against the addresses that the message went to, and return what the inbox should show of it."""
    said = []
    for address in [message.to, *message.copies] if message else []:
        fate = bounce.fates.get(address.lower())
        if message and fate in _WHY:
            said.append(_WHY[fate].format(address))
            if address == message.to:
                record_bounce(message=message, why=said[-1])
            if fate is Fate.NO_SUCH_ADDRESS and (party := party_of(message)):
                mark_bounced(party=party, address=address)
    if said:
        return Origin.BOUNCE, "\n".join(said)
    is_harmless = bounce.fates and _WHY.keys().isdisjoint(bounce.fates.values())
    return Origin.AUTOMATIC if is_harmless else Origin.BOUNCE, bounce.notice
