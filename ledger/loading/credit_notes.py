"""Loading what a list says is left of each credit note or payment. Such a figure is called a remainder."""

from datetime import date
from typing import Any

from django.db.models import F, QuerySet

from ledger.bulk import insert_all
from ledger.importing.records import CreditKind
from ledger.loading.load import Arrival, Load
from ledger.models import Credit, Party
from ledger.posting import cancel
from ledger.queries.snapshots import Snapshot, snapshots

USED_UP = "Used up in the books"
RESTATED = "Restated by the books"


def remainders() -> QuerySet[Credit]:
    return Credit.objects.filter(kind=Credit.Kind.CREDIT_NOTE, batch__isnull=False, external_id="").order_by("pk")


def new_remainder(load: Load, party_id: int, number: str, day: date, currency: str, stated: int) -> Credit:
    note = Credit(party_id=party_id, kind=Credit.Kind.CREDIT_NOTE, date=day, reference=number, **load.origin)
    note.currency, note.amount, note.statement_digest = currency, stated, f"{currency} {stated}"
    return note


def load_credit_notes(load: Load, parties: dict[str, Party]) -> None:
    """When a remainder changes, the old figure is reversed and the new recorded."""
    imported = remainders().annotate(listed_on=F("batch__books_date"))
    unlisted: dict[tuple[int, str, date], Credit] = {
        (note.party_id, note.reference, note.date): note for note in imported
    }
    newer = [Snapshot(each) for each in snapshots().filter(books_date__gt=load.books_date, lists_all_unpaid=True)]

    def is_outdated(party_id: int, note: Credit | None) -> bool:
        if any(each.batch.shows_credits and each.covers(party_id) for each in newer):
            return True
        return note is not None and _stated_on(note) > max(load.books_date, note.date)

    new = []
    for record in load.books.credits:
        party_id = parties[record.customer].pk
        old = unlisted.pop((party_id, record.number, record.date), None)
        note = new_remainder(load, party_id, record.number, record.date, record.currency, record.unapplied)
        if is_outdated(party_id, old) or (old and _says_the_same(old, note)):
            continue
        if old and not note.amount:
            _use_up(load, old)
        elif old and old.reversed_on != old.date:
            cancel(old, reason=RESTATED)
            load.counts["restated credit notes"] += 1
        if note.amount:
            new.append(note)
            if not old and record.kind in (None, CreditKind.RECEIPT):
                load.arrivals.append(Arrival(note, None, note.amount))
    if load.batch.lists_all_unpaid and load.states_balances and load.books.shows_credits:
        snapshot = Snapshot(load.batch)
        for note in unlisted.values():
            if snapshot.covers(note.party_id) and not is_outdated(note.party_id, note):
                _use_up(load, note)
    insert_all(new)
    load.counts["credit notes"] += len(new)


def _says_the_same(old: Credit, new: Credit) -> bool:
    if old.reversal_reason == USED_UP:
        return not new.amount
    return old.statement_digest == new.statement_digest or (old.currency, old.amount) == (new.currency, new.amount)


def _stated_on(note: Any) -> date:
    day: date = max(note.listed_on or date.min, note.reversed_on or date.min)
    return day


def _use_up(load: Load, note: Credit) -> None:
    """From the books' date, which is also when the invoice that took it is seen to fall."""
    if not note.reversed_on:
        cancel(note, on=load.books_date, reason=USED_UP)
        load.counts["used credit notes"] += 1
