from datetime import date

from ledger.loading.load import BULK_SIZE, Load
from ledger.models import Credit, Party
from ledger.posting import cancel

_USED_UP = "Used up in the books"


def load_credit_notes(load: Load, parties: dict[str, Party]) -> None:
    """A file gives what is left of each credit. When that changes, the old figure is reversed and the new recorded."""
    imported = Credit.objects.filter(kind=Credit.Kind.CREDIT_NOTE, batch__isnull=False).select_related("batch")
    unlisted = {(note.party_id, note.reference, note.date): note for note in imported.order_by("pk")}
    new = []
    for record in load.books.credits:
        party = parties[record.customer]
        if old := unlisted.pop((party.pk, record.number, record.date), None):
            left = 0 if old.reversal_reason == _USED_UP else old.amount
            if (left, old.currency) == (record.unapplied, record.currency) or _is_outdated(load, old):
                continue
            if not record.unapplied:
                _use_up(load, old)
            elif old.reversed_on != old.date:
                cancel(old, reason="Restated by the books")
                load.counts["restated credit notes"] += 1
        if record.unapplied:
            note = Credit(party=party, kind=Credit.Kind.CREDIT_NOTE, date=record.date, **load.origin)
            note.reference, note.currency, note.amount = record.number, record.currency, record.unapplied
            new.append(note)
    if load.batch.lists_all_unpaid and load.shows_debts:
        for note in unlisted.values():
            if not _is_outdated(load, note):
                _use_up(load, note)
    Credit.objects.bulk_create(new, BULK_SIZE)
    load.counts["credit notes"] += len(new)


def _is_outdated(load: Load, note: Credit) -> bool:
    stated_on = max((note.batch and note.batch.books_date) or date.min, note.reversed_on or date.min)
    return stated_on > max(load.books_date, note.date)


def _use_up(load: Load, note: Credit) -> None:
    """From the books' date, which is also when the invoice that took it is seen to fall."""
    if not note.reversed_on:
        cancel(note, on=load.books_date, reason=_USED_UP)
        load.counts["used credit notes"] += 1
