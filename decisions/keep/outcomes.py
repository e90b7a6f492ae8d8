"""A later order settles a case, and so does the lack of one. A correction in the ledger settles it again."""

from datetime import date

from django.db.models import Q

from decisions.cases import CORRECTED_WITHIN
from decisions.keep.changes import WatchChange
from decisions.keep.listing import KEEP
from decisions.keep.models import Signal
from decisions.keep.queries import todays_watch
from decisions.models import Case, Desk, Outcome
from ledger.queries.balances import PartyIds
from ledger.queries.buying import sales_history, sales_known_to
from memory.changes import MemoryChange
from memory.models import PlayResult
from tenants.changes import announce
from tenants.context import lock


def settle_signals(today: date, parties: PartyIds) -> None:
    lock(KEEP)
    # One that was closed with no outcome gave way to another, as in a merge.
    settled = Q(case__closed_on__gte=today - CORRECTED_WITHIN, case__outcome__isnull=False)
    signals = Signal.objects.filter(Signal.OPEN | settled)
    signals = signals if parties is None else signals.filter(case__party__in=parties)
    recent = list(signals.select_related("case", "case__outcome").order_by("pk"))
    if not recent:
        return
    sales, watch = sales_history(today, {signal.case.about for signal in recent}), todays_watch()
    known_to = (watch and watch.known_to) or sales_known_to(today)  # That reads every invoice, and the list has it.
    later_case: dict[int, Signal] = {}
    for signal in reversed(recent):
        party, after = signal.case.about, signal.last_purchase or date.min
        # An order settles one case, so those that a later case was waiting for are not this one's.
        until = (later_case[party].last_purchase or date.min) if party in later_case else date.max
        ordered_on = next((sale.day for sale in sales.get(party, ()) if after < sale.day <= until), None)
        result = _result(signal, ordered_on, date.max if party in later_case else known_to)
        later_case[party] = signal
        recorded = getattr(signal.case, "outcome", None)
        if result != (recorded and recorded.result):
            _record(signal, result, today)


def _result(signal: Signal, ordered_on: date | None, known_to: date) -> dict[str, object] | None:
    """`came_back` is None if they had ordered before the case opened, and the books only caught up later."""
    if ordered_on and ordered_on <= signal.ends_on:
        return {"came_back": True if ordered_on >= signal.case.opened_on else None, "day": ordered_on.isoformat()}
    if signal.given_up_on or ordered_on or known_to >= signal.ends_on:
        return {"came_back": False, "day": (signal.given_up_on or signal.ends_on).isoformat()}
    return None


def _record(signal: Signal, result: dict[str, object] | None, today: date) -> None:
    case, play = signal.case, signal.play
    Outcome.objects.filter(case=case).delete()
    PlayResult.objects.filter(case_number=case.pk).delete()
    this = Case.objects.filter(pk=case.pk)
    if result:
        day, decision = date.fromisoformat(str(result["day"])), signal.decision()
        # An order that came before the play was carried out owes it nothing.
        play = play if result["came_back"] is not None and signal.done_on and signal.done_on <= day else None
        followed = bool(play and decision and play.key == decision.with_memory["play"]["key"])
        Outcome.objects.create(case=case, date=day, result=result, errors={}, followed=followed)
        this.filter(closed_on=None).update(closed_on=today)
        if play:
            told = {"key": play.key, "title": play.title, "date": day, "came_back": bool(result["came_back"])}
            PlayResult.objects.create(party_id=case.about, case_number=case.pk, **told)
    elif not Case.objects.filter(desk=Desk.KEEP, party=case.party_id, closed_on=None).exists():
        this.update(closed_on=None)
    announce(MemoryChange.PLAY_SETTLED, subject=case.about)
    if signal.valuable:
        announce(WatchChange.VALUABLE_SLIPPING_CHANGED, subject=case.about)
