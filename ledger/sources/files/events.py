"""Loads a list of customer events. What a person has withdrawn never comes back."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable
from datetime import date
from hashlib import sha256
from typing import Any

from ledger.bulk import insert_all, update_all
from ledger.importing.findings import Findings
from ledger.importing.records import EventRecord, Events
from ledger.models import CustomerEvent, Erasure, ImportBatch
from ledger.names import name_key
from ledger.relations import note_arrivals, separable_names
from ledger.sources.files.orders import changed_facts, refuse_future_dates
from ledger.sources.files.parties import match_parties
from tenants.context import current_tenant

CORRECTED = ("time", "about", "note", "resolved_on")


def load_events(events: Events, batch: ImportBatch) -> tuple[Counter[str], list[str]]:
    """Load the events. Return what changed, by its name on the page, and the warnings."""
    today, findings = current_tenant().today(), Findings(batch.file_name)
    refuse_future_dates(events.records, batch.file_name, date="has the date", resolved_on="has the date")
    origin = {"source": events.layout, "batch_id": batch.pk}
    parties, new_parties = match_parties([record.customer for record in events.records], origin)
    erased = Erasure.party_ids()
    stated: dict[Hashable, CustomerEvent] = {}
    merged, arrivals = separable_names(), []
    for record in events.records:
        name = name_key(record.customer)
        event = _as_event(record, parties[name].pk, merged.get(name), today, origin)
        arrivals.append((merged.get(name), event))
        if event.party_id in erased:
            findings.warn("left out, because that customer's data has been erased.", record.row)
        elif stated.setdefault(event.external_id or record.row, event) is not event:
            findings.warn("left out, because an earlier row has the same event with the same id.", record.row)

    new, corrected = [], []
    for event, known in _pair_off(list(stated.values())):
        if known is None:
            new.append(event)
        elif not known.reversed_on and (changes := changed_facts(event, known, CORRECTED)):
            vars(known).update(changes)
            corrected.append(known)
    insert_all(new)
    note_arrivals((named, event) for named, event in arrivals if event.pk)
    update_all(corrected, CORRECTED)
    counts = {"new customers": new_parties, "new events": len(new), "corrected events": len(corrected)}
    return Counter(counts), findings.warnings()


def _as_event(
    record: EventRecord, party_id: int, merged: int | None, today: date, origin: dict[str, Any]
) -> CustomerEvent:
    # Exports may each number their rows from 1, so an id is trusted only for one customer, kind and day.
    identity = "\n".join((str(merged or party_id), record.kind, str(record.date), record.event_id))
    return CustomerEvent(
        party_id=party_id,
        kind=record.kind,
        date=record.date or today,
        external_id=sha256(identity.encode()).hexdigest() if record.event_id else "",
        **{name: getattr(record, name) for name in CORRECTED},
        **origin,
    )


def _pair_off(stated: list[CustomerEvent]) -> list[tuple[CustomerEvent, CustomerEvent | None]]:
    """Pair each event with the ledger's own, by id or else by likeness. Two like rows are two events."""
    ids = {(event.source, event.external_id) for event in stated if event.external_id}
    by_id: dict[str, CustomerEvent] = {}
    alike: dict[Hashable, deque[CustomerEvent]] = defaultdict(deque)
    held = CustomerEvent.objects.filter(party__in={event.party_id for event in stated})
    for known in held.order_by("pk").iterator():
        if (known.source, known.external_id) in ids:
            by_id[known.external_id] = known
        else:
            alike[_likeness(known)].append(known)
    pairs = []
    for event in stated:
        twins = alike[_likeness(event)]
        pairs.append((event, by_id.get(event.external_id) or (twins.popleft() if twins else None)))
    return pairs


def _likeness(event: CustomerEvent) -> Hashable:
    """Return what two copies of one event have in common.

    An origin is the same on whichever day its sheet is loaded.
    """
    when = None if event.kind == CustomerEvent.Kind.ORIGIN else (event.date, event.time)
    return event.party_id, event.kind, when, event.about, event.note
