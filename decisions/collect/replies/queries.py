from collections.abc import Collection

from django.db.models import Count, Q
from django.db.models.functions import Lower

from decisions.collect.replies.models import UNREAD, Origin, PendingReply
from ledger.models import Contact
from tenants.context import current_tenant

# The parts of the inbox.
SECTIONS = {
    "unread": ("To read", UNREAD),
    "read": ("Dealt with", Q(interaction__isnull=False) | Q(dismissed_at__isnull=False)),
    "automatic": ("Automatic", Q(origin=Origin.AUTOMATIC)),
}


def paused_by_reply(parties: Collection[int]) -> set[int]:
    """Return those whose schedule waits until somebody has read what they wrote."""
    pausing = Q(origin__in=[Origin.MAIL, Origin.STRAY]) | Q(pauses_until__gt=current_tenant().today())
    unread = PendingReply.objects.unread().filter(pausing)
    # An address that several customers share places its mail with none of them, so all of them wait.
    unplaced = unread.filter(party=None).exclude(sender="").values("sender")
    sharing = Contact.objects.alias(address=Lower("email")).filter(party__in=parties, address__in=unplaced)
    return set(unread.filter(party__in=parties).values_list("party", flat=True).union(sharing.values_list("party")))


def unread_by_party() -> dict[int | None, int]:
    return dict(PendingReply.objects.unread().values_list("party").annotate(Count("pk")))
