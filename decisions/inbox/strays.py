"""Tells firms of mail that came to the shared From address, so that their schedules do not run on past it.

Only a plus-address shows whose an e-mail is, and a customer may owe two firms. So none of a stray's words are shown.
"""

import re
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from decisions.collect.replies.handlers import receive_reply
from decisions.collect.replies.models import Origin, PendingReply
from decisions.inbox.models import TakenMail
from decisions.inbox.queries import day_of, is_from_the_firm, party_of, sending_address
from decisions.inbox.reading.bounces import Fate
from decisions.inbox.reading.mail import Author, Mail
from decisions.sending.models import Message
from ledger.models import Channel
from tenants.context import lock, tenant_context
from tenants.digests import token_digest
from tenants.models import Tenant

ANSWERED_WITHIN = timedelta(days=60)  # Later mail is unlikely to be about a reminder.
BOUNCED_WITHIN = timedelta(days=6)  # Mail servers give up after five days.
CLOCKS_DIFFER_BY = timedelta(minutes=10)
MOST_ADDRESSES = 20  # Of one bounce, or ids of one thread.

WROTE = "They wrote to the address that all firms on Munshi share, so their e-mail cannot be shown. Ask what it said."
CAME_BACK = "An e-mail to this customer came back, and it may have been yours. Check their address."


def tell_of_stray(mail: Mail, arrived: datetime) -> None:
    """Put a notice in the inbox of the firm whose thread this follows, or else of each that lately wrote to them."""
    if mail.author is Author.AUTOMATIC or sending_address() not in mail.recipients:
        return
    found = [(firm, message) for firm in Tenant.objects.all() for message in _may_answer(mail, arrived, firm)]
    threaded = [(firm, message) for firm, message in found if message.mail_id in mail.thread]
    for firm, message in threaded or found:
        with tenant_context(firm):
            _tell(mail, message, arrived)


def _may_answer(mail: Mail, arrived: datetime, firm: Tenant) -> list[Message]:
    """Return the firm's e-mails that this one may answer."""
    if mail.bounce:
        failed = [address for address, fate in mail.bounce.fates.items() if fate not in (Fate.DELIVERED, Fate.DELAYED)]
        if not failed:
            return []
        ours = Q(*(("to__iexact", address) for address in failed[:MOST_ADDRESSES]), _connector=Q.OR)
    else:
        ours = Q(to__iexact=mail.sender) | Q(copies__iregex=rf'[{{,]"?{re.escape(mail.sender)}"?[,}}]')
        ours |= Q(mail_id__in=mail.thread[:MOST_ADDRESSES])
    since = min(arrived, timezone.now()) - (BOUNCED_WITHIN if mail.bounce else ANSWERED_WITHIN)
    with tenant_context(firm):
        sent = Message.objects.filter(state__in=[Message.State.SENT, Message.State.UNKNOWN], changed_at__gte=since)
        sent = sent.filter(send_at__lte=arrived + CLOCKS_DIFFER_BY)
        return list(sent.filter(ours, party__isnull=False).exclude(mail_id=""))


def _tell(mail: Mail, message: Message, arrived: datetime) -> None:
    """Add the notice, unless this mail has given one already, or an earlier one is still unread."""
    party = party_of(message)
    if not mail.bounce and is_from_the_firm(mail.sender, message):
        return
    lock("taking mail")
    mark = token_digest(repr(("stray", mail.stamp or arrived, mail.sender, party and party.pk)))
    origin, text = (Origin.BOUNCE, CAME_BACK) if mail.bounce else (Origin.STRAY, WROTE)
    is_waiting = PendingReply.objects.unread().filter(party=party, origin=origin).exists()
    if TakenMail.objects.get_or_create(digest=mark)[1] and not is_waiting:
        sender, day = message.to if mail.bounce else mail.sender[:254], day_of(arrived)
        receive_reply(party=party, text=text, channel=Channel.EMAIL, received=day, origin=origin, sender=sender)
