"""Keeping a firm's banks in step with its episodes. Call these outside any transaction."""

from django.db.models import F

from memory import gateway
from memory.gateway import Bank, Document
from memory.models import Episode
from tenants.context import lock, tenant_context
from tenants.models import Tenant

BATCH_SIZE = 50  # Hindsight retains no faster in larger ones, and other firms wait for each batch.


def ensure_banks(tenant: Tenant) -> None:
    """If a bank has gone, everything is sent again."""
    if not gateway.banks_exist(tenant):
        mark_all_unsent(tenant)
        gateway.create_banks(tenant)


def mark_all_unsent(tenant: Tenant) -> None:
    with tenant_context(tenant):
        lock("episodes")
        # A new version, so that a batch already on its way cannot mark itself as sent.
        Episode.objects.update(version=F("version") + 1)


def send_batch(tenant: Tenant) -> int:
    """Retain or remove the most urgent unsent episodes, and return how many."""
    with tenant_context(tenant):
        unsent = list(Episode.objects.filter(Episode.UNSENT).order_by("urgency", "party")[:BATCH_SIZE])
    if not unsent:
        return 0
    if unsent[0].urgency <= Episode.Urgency.NEWS:  # Someone is waiting for these, so do not pad them with backfill.
        unsent = [episode for episode in unsent if episode.urgency == unsent[0].urgency]
    if documents := [
        Document(each.document_id, each.text, each.date, each.tags) for each in unsent if not each.withdrawn
    ]:
        gateway.retain(tenant, Bank.RELATIONSHIPS, documents)
    for episode in unsent:
        if episode.withdrawn:
            gateway.forget(tenant, Bank.RELATIONSHIPS, episode.document_id)
    with tenant_context(tenant):
        lock("episodes")
        for episode in unsent:
            unchanged = Episode.objects.filter(pk=episode.pk, version=episode.version)
            if episode.withdrawn:
                unchanged.delete()
            else:
                unchanged.update(retained_version=episode.version)
    return len(unsent)
