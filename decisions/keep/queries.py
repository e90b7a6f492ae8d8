from collections.abc import Collection
from datetime import date

from django.db.models import Q

from decisions.keep.answers import Concern, Finding, Play
from decisions.keep.choosing import NOTHING, RECOVERY, obstacle
from decisions.keep.concerns import concerns_about
from decisions.keep.models import HoldOut, Signal, Watch, WatchRow
from decisions.models import Desk
from memory.playbook.models import Entry
from memory.playbook.queries import in_use, shipped_play, standing_of
from tenants.context import current_tenant


def todays_watch() -> Watch | None:
    return Watch.objects.filter(as_of=current_tenant().today()).exclude(known_to=None).first()


def open_signal(party_id: int) -> Signal | None:
    return Signal.objects.filter(Signal.OPEN, case__party=party_id).select_related("case__party").first()


def hold_out() -> HoldOut:
    return HoldOut.objects.first() or HoldOut()


def valuable_and_slipping(as_of: date, parties: Collection[int]) -> set[int]:
    """Those on that day's list, and those whose case was open."""
    rows = WatchRow.objects.filter(watch__as_of=as_of, party__in=parties, valuable=True).order_by()
    was_open = Q(case__opened_on__lte=as_of) & (Signal.OPEN | Q(case__closed_on__gt=as_of))
    signals = Signal.objects.filter(was_open, case__party__in=parties, valuable=True)
    return set(rows.values_list("party", flat=True).union(signals.values_list("case__party", flat=True)))


class Options:
    """The plays open to one customer today, and what limits them."""

    def __init__(self, party_id: int) -> None:
        today = current_tenant().today()
        figures, entries = standing_of(party_id, Desk.KEEP, today), list(in_use().filter(desk=Desk.KEEP))
        self.in_force = [each for each in entries if each.is_matched]
        self.entries = [each for each in self.in_force if each.guidance.applies_to(figures)]
        self.versions = [each.name_in_bank for each in entries]
        self.concerns = concerns_about(figures, today)
        self.plays = {each.key: _as_play(each, entries) for each in self.entries}
        self.fixed = {key: self.plays.get(key) or _as_play(shipped_play(key), entries) for key in (RECOVERY, NOTHING)}

    def obstacle(self, play: Play) -> Concern | None:
        return obstacle(play, self.concerns)

    def all_plays(self) -> dict[str, Play]:
        has_complaint = any(concern.effect == "complaint" for concern in self.concerns)
        return {**self.plays, **{key: play for key, play in self.fixed.items() if has_complaint or key == NOTHING}}


def _as_play(entry: Entry, entries: list[Entry]) -> Play:
    findings = {each.key: each for each in entries if each.kind == Entry.Kind.FINDING}
    behind = [
        Finding(title=each.title, body=each.body, source=each.source, strength=each.get_strength_display())
        for key in entry.findings
        if (each := findings.get(key))
    ]
    return Play.model_validate(entry.content() | {"key": entry.key, "version": entry.version, "findings": behind})
