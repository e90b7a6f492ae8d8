"""Loading what a list says is left of each credit note or payment. Such a figure is called a remainder."""

from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import F, QuerySet

from ledger.bulk import insert_all
from ledger.importing.errors import BadFile
from ledger.importing.records import CreditKind, CreditRecord
from ledger.loading.load import Arrival, Load
from ledger.loading.parties import known_parties
from ledger.models import Credit, Party
from ledger.names import name_key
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
    for key, record in _stated(load, parties).items():
        party_id, old = key[0], unlisted.pop(key, None)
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


def _stated(load: Load, parties: dict[str, Party]) -> dict[tuple[int, str, date], CreditRecord]:
    """Nothing is left of a void credit. Two of one number and date are added up, once their customers are merged."""
    known = known_parties()[0] if load.books.voided_credits else {}
    stated = {
        (party.pk, record.number, record.date): record
        for record in load.books.voided_credits
        if (party := known.get(name_key(record.customer)))
    }
    for record in load.books.credits:
        key = (parties[record.customer].pk, record.number, record.date)
        if (other := stated.get(key)) and other.unapplied and other.currency != record.currency:
            problem = f"Rows {other.row} and {record.row}: one customer's credits of one number and date"
            raise BadFile(load.batch.file_name, [f"{problem} are in two currencies. Give one another number."])
        stated[key] = replace(record, unapplied=record.unapplied + (other.unapplied if other else 0))
    return stated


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
