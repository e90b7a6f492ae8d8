from datetime import date, datetime, timedelta
from email.utils import parseaddr

from django.conf import settings
from django.utils import timezone

from decisions.inbox.account import Account
from decisions.inbox.models import Bookmark
from decisions.sending.models import Message
from decisions.sending.queries import firms_sender
from ledger.models import Party
from tenants.context import current_tenant
from tenants.digests import fingerprint

DOWN_AFTER = timedelta(minutes=15)  # Thirty polls, so that one dropped connection holds nothing up.


def mailbox_name(account: Account) -> str:
    return fingerprint((account.host, account.user, account.folder))


def mailbox_is_down() -> bool:
    """Say whether there is a mailbox that may hold replies which Munshi has not been able to see."""
    if settings.INBOX is None:
        return False
    lately = timezone.now() - DOWN_AFTER
    return not Bookmark.objects.filter(mailbox=mailbox_name(settings.INBOX), read_at__gt=lately).exists()


def day_of(arrived: datetime) -> date:
    """Return the firm's day on which an e-mail arrived."""
    firm = current_tenant()
    return min(arrived.astimezone(firm.now().tzinfo).date(), firm.today())


def sending_address() -> str:
    """Return the From address, which all firms share."""
    return parseaddr(settings.DEFAULT_FROM_EMAIL)[1].lower()


def is_from_the_firm(sender: str, addressed: Message | None) -> bool:
    """Say whether the sender is the firm or one of its members. A member who was the addressee is a customer."""
    if addressed and sender == addressed.to.lower():
        return False
    own = (firms_sender().reply_to.lower(), sending_address())
    return bool(sender) and (sender in own or current_tenant().memberships.filter(user__email__iexact=sender).exists())


def party_of(message: Message | None) -> Party | None:
    party = message.party if message else None
    return (party.merged_into or party) if party else None
