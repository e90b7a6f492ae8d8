"""The desks follow the ledger when parties are merged, and when an undone import takes some away."""

from django.utils import timezone

from decisions.models import Case
from decisions.sending.models import Message, StatementLink
from ledger.changes import LedgerChange, PurchaseChange
from ledger.models import Party
from ledger.relations import keys_to_party, move_rows
from tenants.changes import announce
from tenants.context import lock, tenant_context
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("decisions.merge", on=[LedgerChange.PARTIES_MERGED])
def merge(tenant: Tenant, party_id: int) -> None:
    with tenant_context(tenant):
        if (party := Party.objects.filter(pk=party_id).first()) is None:
            return  # Merged in its turn, and that job moves everything.
        lock(f"plan {tenant.today()}")
        merged = Party.everyone.filter(merged_into=party)
        # Whoever holds such a link was never meant to see the other account.
        StatementLink.objects.filter(party__in=merged, revoked_at=None).update(revoked_at=timezone.now())
        queued = Message.objects.filter(party__in=merged, state=Message.State.QUEUED)
        queued.update(state=Message.State.STOPPED, why=f"They were merged into {party}.", changed_at=timezone.now())
        for refused in move_rows("decisions", merged, party):
            if isinstance(refused, Case):  # Each had one open. Its decisions and choices are kept.
                Case.objects.filter(pk=refused.pk).update(party=party, closed_on=tenant.today())
            elif not isinstance(refused, Message):  # That is a record. The rest is worked out again.
                refused.delete()
        announce(LedgerChange.PARTY_CHANGED, subject=party.pk)
        if party.orders.exists():
            announce(PurchaseChange.ORDER_RECORDED, subject=party.pk)


@job("decisions.forget_dropped", on=[LedgerChange.IMPORT_UNDONE])
def forget_dropped(tenant: Tenant, _: int) -> None:
    """Nobody spoke to a dropped party, or they would have been kept, so all that goes here is advice."""
    with tenant_context(tenant):
        lock(f"plan {tenant.today()}")
        for key in keys_to_party("decisions"):
            if key.model is not Message:
                key.model._base_manager.filter(**{f"{key.name}__dropped": True}).delete()
