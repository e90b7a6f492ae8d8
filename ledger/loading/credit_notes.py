from ledger.loading.load import BULK_SIZE, Load
from ledger.models import Credit, Party
from ledger.posting import cancel


def load_credit_notes(load: Load, parties: dict[str, Party]) -> None:
    """A file gives what is left of each credit. When that changes, the old figure is reversed and the new recorded."""
    imported = Credit.objects.filter(kind=Credit.Kind.CREDIT_NOTE, batch__isnull=False).select_related("batch")
    latest = {(note.party_id, note.reference, note.date): note for note in imported.order_by("pk")}
    new = []
    for record in load.books.credits:
        party = parties[record.customer]
        if old := latest.get((party.pk, record.number, record.date)):
            unchanged = (old.amount, old.currency) == (record.unapplied, record.currency)
            stated_on = max(filter(None, [old.date, old.batch.books_date if old.batch else None, old.reversed_on]))
            if unchanged or (stated_on > max(load.books_date, old.date)):
                continue
            if not old.reversed_on:
                cancel(old, reason="Restated by the books")
                load.counts["restated credit notes"] += 1
        if record.unapplied:
            note = Credit(party=party, kind=Credit.Kind.CREDIT_NOTE, date=record.date, **load.origin)
            note.reference, note.currency, note.amount = record.number, record.currency, record.unapplied
            new.append(note)
    Credit.objects.bulk_create(new, BULK_SIZE)
    load.counts["credit notes"] += len(new)
