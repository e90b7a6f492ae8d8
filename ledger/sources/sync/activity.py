"""Saves a batch's interactions with parties, and its customer events."""

from collections.abc import Iterator

from ledger.models import CustomerEvent, Interaction
from ledger.sources.sync.records import EventItem, InteractionItem
from ledger.sources.sync.upserts import Fault, Row, Section, Sent, Upserted


class _Activity(Section[Sent, Row]):
    def review(self, accepted: list[Upserted[Sent, Row]]) -> list[Upserted[Sent, Row]]:
        """Skip what concerns a party who has been erased, since it would bring their words back."""
        erased = self.sync.erased
        kept = []
        for each in accepted:
            if vars(each.row)["party_id"] in erased:
                self.skip(each, "the party has been erased")
            else:
                kept.append(each)
        return kept


class Interactions(_Activity[InteractionItem, Interaction]):
    name, model = "interactions", Interaction
    required = ("party", "date", "kind", "channel")
    copied = ("date", "kind", "channel", "tone", "reason", "note")
    likeness = ("party_id", "date", "kind", "channel", "note")

    def faults(self, item: InteractionItem, row: Interaction) -> Iterator[Fault]:
        if row.kind in (Interaction.Kind.REPLY, Interaction.Kind.NOTE) and not row.note:
            yield "note", "Write down what was said."


class Events(_Activity[EventItem, CustomerEvent]):
    name, model = "customer_events", CustomerEvent
    required = ("party", "kind", "date")
    copied = ("kind", "date", "time", "about", "note", "resolved_on")
    likeness = ("party_id", "date", "kind", "time", "about", "note")

    def faults(self, item: EventItem, row: CustomerEvent) -> Iterator[Fault]:
        if row.resolved_on and not row.date <= row.resolved_on <= self.today:
            yield "resolved_on", "It must be from the event's own date to today."
