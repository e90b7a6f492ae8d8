from collections import Counter
from datetime import date, timedelta

from django.db import connection, transaction
from django.utils import timezone

from ledger.changes import LedgerChange, PurchaseChange
from ledger.importing.errors import AmbiguousDates, BadFile
from ledger.importing.orders import read_file
from ledger.importing.records import Books, Orders
from ledger.loading.credit_notes import load_credit_notes
from ledger.loading.invoices import load_invoices
from ledger.loading.load import Load
from ledger.loading.orders import load_orders
from ledger.loading.parties import load_contacts, load_parties
from ledger.loading.settlements import load_settlements
from ledger.models import ImportBatch
from tenants.actions import advance_books_date
from tenants.changes import record_change
from tenants.context import current_actor, current_tenant
from tenants.errors import MunshiError

UPLOADS_KEPT = timedelta(days=2)  # For a preview that nobody went on to load.


def upload_file(*, name: str, content: bytes, date_order: str = "") -> ImportBatch:
    name = "".join(character for character in name if character.isprintable())[-200:]
    return ImportBatch.objects.create(
        file_name=name, content=content, date_order=date_order, uploaded_by=current_actor()
    )


def read_batch(batch: ImportBatch, *, currency: str | None = None) -> Books | Orders:
    return read_file(
        bytes(batch.content),
        batch.file_name,
        currency=currency or current_tenant().currency,
        date_order=batch.date_order or None,
    )


def evident_books_date(books: Books) -> date:
    """The latest day on which the file shows something happening: the books are complete at least that far."""
    days = [day for each in books.invoices for day in (each.issue_date, each.paid_date) if day]
    today = current_tenant().today()
    return max((day for day in days + [each.date for each in books.credits] if day <= today), default=today)


@transaction.atomic
def load_batch(*, batch: ImportBatch, books: Books | Orders) -> None:
    """All of the file or none of it. What the ledger already holds is left alone, so loading again changes nothing."""
    with connection.cursor() as cursor:
        # A plan that this connection made for a key or a trigger while the tables were small would scan them for
        # every row loaded.
        cursor.execute("DISCARD PLANS")
    if isinstance(books, Orders):
        _load_orders(batch, books)
    else:
        _load_books(batch, books)


def _load_orders(batch: ImportBatch, orders: Orders) -> None:
    """Orders say nothing of who has paid, so their batch has no books' date."""
    counts, warnings = load_orders(orders, batch, current_tenant().today())
    if batch.books_date or batch.lists_all_unpaid:
        warnings.append("This is a list of orders, so the books' date and unpaid invoices were left as they were.")
    batch.books_date, batch.lists_all_unpaid = None, False
    _mark_loaded(batch, counts, orders.warnings + warnings)
    if batch.counts:
        record_change(PurchaseChange.ORDERS_IMPORTED, batch, **batch.counts)


def _load_books(batch: ImportBatch, books: Books) -> None:
    today = current_tenant().today()
    batch.books_date = batch.books_date or evident_books_date(books)
    if batch.books_date > today:
        raise MunshiError("The books cannot be complete up to a day that has not come yet.")
    load = Load(books, batch, batch.books_date, today)
    parties = load_parties(load)
    load_contacts(load, parties)
    load_credit_notes(load, parties)
    load_settlements(load, load_invoices(load, parties))
    if future := sum(max(each.issue_date, each.paid_date or today) > today for each in books.invoices):
        load.warnings.append(f"Dates after today, on {future:,} of the invoices, count only once those days come.")

    _mark_loaded(batch, load.counts, books.warnings + load.warnings)
    if (load.shows_debts and advance_books_date(to=batch.books_date)) or batch.counts:
        record_change(LedgerChange.BOOKS_IMPORTED, batch, **batch.counts)


def _mark_loaded(batch: ImportBatch, counts: Counter[str], warnings: list[str]) -> None:
    batch.state, batch.content = ImportBatch.State.LOADED, b""
    batch.counts, batch.notices = dict(+counts), warnings
    batch.save()


def refuse_batch(*, batch: ImportBatch, error: MunshiError) -> None:
    batch.state, batch.content = ImportBatch.State.REFUSED, b""
    batch.notices = error.problems if isinstance(error, BadFile) else [str(error)]
    batch.save()


def give_up_loading(*, batch: ImportBatch) -> None:
    """For a batch whose job has ended. Unless that was just now, and well, it has failed for good."""
    batch.refresh_from_db(fields=["state", "books_date", "counts", "notices"])
    if batch.state == ImportBatch.State.LOADING:
        refuse_batch(batch=batch, error=MunshiError("Loading failed through a fault in Munshi. Its staff can see why."))


def preview_batch(*, batch: ImportBatch) -> Books | Orders | None:
    """None if the file was refused. Raises AmbiguousDates, since that is a question and not a fault."""
    try:
        return read_batch(batch)
    except AmbiguousDates:
        raise
    except BadFile as error:
        refuse_batch(batch=batch, error=error)
        return None


def forget_abandoned_uploads() -> None:
    unloaded = ImportBatch.objects.filter(state__in=[ImportBatch.State.PREVIEW, ImportBatch.State.LOADING])
    unloaded.filter(uploaded_at__lt=timezone.now() - UPLOADS_KEPT).delete()
