"""The desks follow the ledger when parties are merged, and when an undone import takes some away."""

from django.utils import timezone

from decisions.buy.models import Candidate
from decisions.keep.listing import KEEP
from decisions.keep.models import Signal
from decisions.models import Case, Desk
from decisions.sending.models import Message, StatementLink
from ledger.changes import LedgerChange, PurchaseChange
from ledger.models import Party
from ledger.relations import keys_to_party, merges_around, move_rows, note_change, set_aside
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
        remaining, steps = merges_around(party_id)
        lock(f"plan {tenant.today()}")
        lock(KEEP)
        for merged, into in steps:
            _hand_over(merged, into)
        announce(LedgerChange.PARTY_CHANGED, subject=remaining)
        announce(PurchaseChange.ORDER_RECORDED, subject=remaining)


def _hand_over(merged: int, into: int) -> None:
    now, today = timezone.now(), current_tenant().today().isoformat()
    # Whoever holds such a link was never meant to see the other account.
    StatementLink.objects.filter(party=merged, revoked_at=None).update(revoked_at=now)
    queued = Message.objects.filter(party=merged, state=Message.State.QUEUED)
    queued.update(
        state=Message.State.STOPPED, why=f"They were merged into {Party.everyone.get(pk=into)}.", changed_at=now
    )
    if closing := _cases_that_give_way(merged, into):
        note_change(merged, Case, "closed_on", closing, None, today)
        Case.objects.filter(pk__in=closing).update(closed_on=today)
    for refused in move_rows("decisions", merged, into):
        if isinstance(refused, Candidate):  # Each had quoted for one request.
            set_aside(merged, refused)
        elif not isinstance(refused, Message):  # That is a record. The rest is worked out again.
            refused.delete()


def _cases_that_give_way(merged: int, into: int) -> list[int]:
    """Return the merged party's open cases, so that what is chosen from now on does not leave with them in an undo.

    Of two Keep cases, the one that is further along stays open, so that a play is scored and is not made twice.
    """
    signals = Signal.objects.filter(Signal.OPEN, case__party__in=[merged, into]).select_related("case")
    ranked = [each.case_id for each in sorted(signals, key=lambda each: (_progress(each), each.case.party_id == into))]
    theirs = Case.objects.filter(party=merged, closed_on=None).exclude(desk=Desk.BUY).exclude(pk__in=ranked)
    return [*theirs.values_list("pk", flat=True), *ranked[:-1]]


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
