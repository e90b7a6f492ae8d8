"""The desks follow the ledger when parties are merged, and when an undone import takes some away."""

from django.utils import timezone

from decisions.keep.listing import KEEP
from decisions.keep.models import Signal
from decisions.models import Case
from decisions.sending.models import Message, StatementLink
from ledger.actions.erasing import with_merged
from ledger.changes import LedgerChange, PurchaseChange
from ledger.models import Party
from ledger.relations import keys_to_party, move_rows
from tenants.changes import announce
from tenants.context import current_tenant, lock, tenant_context
from tenants.jobs.outbox import job
from tenants.models import Tenant

_BY_PROGRESS: list[str] = [
    Signal.State.NEW,
    Signal.State.HELD_OUT,
    Signal.State.DISMISSED,
    Signal.State.CHOSEN,
    Signal.State.DONE,
]


@job("decisions.merge", on=[LedgerChange.PARTIES_MERGED, LedgerChange.PARTY_RENAMED])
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
        _close_lesser_keep_cases(party)
        for refused in move_rows("decisions", merged, party):
            if isinstance(refused, Case):  # Each had one open. Its decisions and choices are kept.
                Case.objects.filter(pk=refused.pk).update(party=party, closed_on=tenant.today())
            elif not isinstance(refused, Message):  # That is a record. The rest is worked out again.
                refused.delete()
        announce(LedgerChange.PARTY_CHANGED, subject=party.pk)
        if party.orders.exists():
            announce(PurchaseChange.ORDER_RECORDED, subject=party.pk)


def _close_lesser_keep_cases(party: Party) -> None:
    """The one that is furthest along stays open, so that a play is scored and is not made twice."""
    lock(KEEP)
    signals = Signal.objects.filter(Signal.OPEN, case__party__in=with_merged(party.pk)).select_related("case")
    ranked = sorted(signals, key=lambda signal: (_progress(signal), signal.case.party_id == party.pk))
    Case.objects.filter(signal__in=ranked[:-1]).update(closed_on=current_tenant().today())


def _progress(signal: Signal) -> int:
    does_nothing = signal.play is not None and signal.play.approach == "nothing"
    return _BY_PROGRESS.index(Signal.State.DISMISSED if does_nothing else signal.state)


@job("decisions.forget_dropped", on=[LedgerChange.IMPORT_UNDONE])
def forget_dropped(tenant: Tenant, _: int) -> None:
    """Nobody spoke to a dropped party, or they would have been kept, so all that goes here is advice."""
    with tenant_context(tenant):
        lock(f"plan {tenant.today()}")
        for key in keys_to_party("decisions"):
            if key.model is not Message:
                key.model._base_manager.filter(**{f"{key.name}__dropped": True}).delete()
