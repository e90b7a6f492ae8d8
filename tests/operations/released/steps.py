"""Sending a firm a file or a batch, and reading its figures, by means that release 0.1.0 has too."""

from collections import Counter, defaultdict
from datetime import date

from pydantic import TypeAdapter

from ledger.actions.imports import load_batch, read_batch, upload_file
from ledger.importing.records import Books
from ledger.models import Allocation, Credit, Invoice

try:
    from ledger.sources.sync.actions import sync_batch
except ImportError:
    from ledger.syncing.actions import sync_batch

BOOKS = TypeAdapter(Books)


def send(step):
    """A step has a `sync`, a file's `text`, or the `books` that a reader would have returned for a file."""
    if "sync" in step:
        return sync_batch(sent=step["sync"])
    batch = upload_file(name="export", content=step.get("text", "").encode())
    batch.books_date, batch.lists_all_unpaid = step.get("day") and date.fromisoformat(step["day"]), step.get("all")
    load_batch(batch=batch, books=BOOKS.validate_python(step["books"]) if "books" in step else read_batch(batch))
    return batch


def movements():
    """Return how each account's balance and each invoice's open amount move, by day. Equal ones agree on every day."""
    moves = defaultdict(Counter)

    def count(name, start, row, amount):
        moves[name][str(start)] += amount
        moves[name][str(row.reversed_on)] -= amount if row.reversed_on else 0

    for invoice in Invoice.objects.filter(kind="issued"):
        count(f"party {invoice.party_id} {invoice.currency}", invoice.issue_date, invoice, invoice.amount)
        count(f"invoice {invoice.pk}", invoice.issue_date, invoice, invoice.amount)
    for credit in Credit.objects.all():
        count(f"party {credit.party_id} {credit.currency}", credit.date, credit, -credit.amount)
    for allocation in Allocation.objects.all():
        count(f"invoice {allocation.invoice_id}", allocation.date, allocation, -allocation.amount)
    days = {name: {day: amount for day, amount in sorted(own.items()) if amount} for name, own in moves.items()}
    return {name: own for name, own in sorted(days.items()) if own}
