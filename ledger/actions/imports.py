"""Takes a file from its upload to its load, and remembers what people said of its columns."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from ledger.actions.parties import PARTY_NAMES
from ledger.bulk import forget_plans
from ledger.changes import EventChange, LedgerChange, PurchaseChange, TidyingChange
from ledger.garbage import without_collecting
from ledger.importing.errors import BadFile, Outline
from ledger.importing.files import TALLY_XML, read_file
from ledger.importing.options import FOR_ONE_FILE, Options, Reading
from ledger.importing.records import Books, Contacts, Contents, Events, Orders
from ledger.models import ColumnMapping, Contact, ImportBatch, ImportTrace, Party
from ledger.queries.books_dates import books_dates
from ledger.sources.files.books import load_books
from ledger.sources.files.contacts import load_contact_sheet
from ledger.sources.files.events import load_events
from ledger.sources.files.orders import load_orders
from ledger.sources.files.parties import has_loaded, known_bills, known_roles
from ledger.sources.files.progress import Stage, report_stage
from ledger.sources.files.questions import Topic
from ledger.sources.files.tracing import TRACED, traced
from tenants.actions import advance_books_date
from tenants.changes import Change, record_change
from tenants.context import current_actor, current_tenant, lock
from tenants.errors import MunshiError

UPLOADS_KEPT = timedelta(days=2)  # For a preview that nobody went on to load.
UNDONE_WITHIN = timedelta(days=30)  # After a month's work on top of a file, a newer file is the better correction.


def upload_file(*, name: str, content: bytes, date_order: str = "") -> ImportBatch:
    name = "".join(character for character in name if character.isprintable())[-200:]
    return ImportBatch.objects.create(
        file_name=name, content=content, date_order=date_order, uploaded_by=current_actor()
    )


def reading_options(batch: ImportBatch, *, currency: str | None = None) -> Options:
    return Options(
        currency=currency or current_tenant().currency,
        date_order=batch.date_order or None,
        readings=_readings(batch),
        answers=batch.reading.get("answers", {}),
        trust_due_dates=batch.answers.get(Topic.DUE_DATES, False),
        known_bills=known_bills,
        known_roles=known_roles,
        has_loaded=has_loaded,
    )


def _readings(batch: ImportBatch) -> dict[str, Reading]:
    """Return what is remembered of each set of headings, with what a person has said of this file in its place."""
    said = batch.reading
    readings = {
        mapping.signature: Reading(mapping.kind, mapping.columns, {} if said.get("afresh") else mapping.answers)
        for mapping in ColumnMapping.objects.all()
    }
    if "columns" in said:
        answers = readings.get(said["signature"], Reading()).answers
        readings[said["signature"]] = Reading(said["kind"], said["columns"], answers)
    return readings


def read_batch(batch: ImportBatch) -> Contents:
    report_stage(batch, Stage.READING)
    return read_file(bytes(batch.content), batch.file_name, reading_options(batch))


def answer_questions(*, batch: ImportBatch, answers: Mapping[str, bool]) -> None:
    batch.answers = batch.answers | dict(answers)
    batch.save(update_fields=["answers"])


def _remember_reading(outline: Outline, said: Mapping[str, Any]) -> None:
    answers = {key: answer for key, answer in said.get("answers", {}).items() if key not in FOR_ONE_FILE}
    if not (answers or "columns" in said):
        return
    mapping, _ = ColumnMapping.objects.get_or_create(signature=outline.signature, defaults={"columns": {}})
    is_replaced = said.get("afresh") and outline.signature != TALLY_XML.signature  # That has other files' answers too.
    mapping.headings, mapping.answers = outline.headings, answers if is_replaced else mapping.answers | answers
    if "columns" in said:
        mapping.kind, mapping.columns = said["kind"], said["columns"]
    mapping.save()
    record_change(TidyingChange.COLUMNS_MAPPED, mapping)


def forget_mapping(*, mapping: ColumnMapping) -> None:
    record_change(TidyingChange.MAPPING_FORGOTTEN, mapping)
    mapping.delete()


@transaction.atomic
@without_collecting()
def load_batch(*, batch: ImportBatch, books: Contents) -> None:
    """Load all of the file or none of it. Loading the same file again changes nothing."""
    lock(PARTY_NAMES)
    with traced(batch, (Contact, Party) if isinstance(books, Books) else TRACED):
        change = apply_file(batch, books)
        report_stage(batch, Stage.FINISHING)
    if books.outline:
        _remember_reading(books.outline, batch.reading)
    batch.state, batch.content, batch.preview, batch.reading = ImportBatch.State.LOADED, b"", {}, {}
    batch.save()
    if change:
        record_change(change, batch, **batch.counts)


def apply_file(batch: ImportBatch, contents: Contents) -> Change | None:
    """Write a file's records to the ledger, and return the change to announce, if any.

    It also sets the batch's counts and notices. The caller holds the lock on names.
    """
    forget_plans()
    (load, change), lagging = _LOADERS[type(contents)], books_dates(None)
    counts, warnings = load(contents, batch)
    if not isinstance(contents, Books):
        if batch.books_date or batch.lists_all_unpaid:
            warnings.append("It lists no invoices, so the books' date and unpaid invoices were left as they were.")
        batch.books_date, batch.lists_all_unpaid = None, False
    batch.counts, batch.notices = dict(+counts), contents.warnings + warnings
    complete_to = batch.reports.values_list("complete_to", flat=True).first()
    has_moved = complete_to and advance_books_date(to=complete_to)
    # Even if the firm's date stays, a customer's own may have moved.
    return change if has_moved or batch.counts or (complete_to and books_dates(None) != lagging) else None


# For each kind of file: what loads it, returning what changed and the warnings; and the change that announces it.
_LOADERS: dict[type, tuple[Callable[[Any, ImportBatch], tuple[Counter[str], list[str]]], Change]] = {
    Books: (load_books, LedgerChange.BOOKS_IMPORTED),
    Orders: (load_orders, PurchaseChange.ORDERS_IMPORTED),
    Contacts: (load_contact_sheet, LedgerChange.CONTACTS_IMPORTED),
    Events: (load_events, EventChange.EVENTS_IMPORTED),
}


def refuse_batch(*, batch: ImportBatch, error: MunshiError) -> None:
    batch.state, batch.content, batch.preview, batch.reading = ImportBatch.State.REFUSED, b"", {}, {}
    batch.notices = error.problems if isinstance(error, BadFile) else [str(error)]
    batch.save(update_fields=["state", "content", "preview", "reading", "notices"])


def refuse_undoing(*, batch: ImportBatch, error: MunshiError) -> None:
    batch.state, batch.preview = ImportBatch.State.LOADED, {"not_undone": str(error)}
    batch.save(update_fields=["state", "preview"])


def give_up(*, batch: ImportBatch) -> None:
    """Mark a batch as failed if its job has ended without moving it on."""
    waited_for = batch.state
    batch.refresh_from_db()
    if batch.state == waited_for:
        refuse = refuse_undoing if batch.state == ImportBatch.State.UNDOING else refuse_batch
        refuse(batch=batch, error=MunshiError("It failed through a fault in Munshi. Its staff can see why."))


def forget_old_uploads() -> None:
    states = [ImportBatch.State.READING, ImportBatch.State.PREVIEW, ImportBatch.State.LOADING]
    ImportBatch.objects.filter(state__in=states, uploaded_at__lt=timezone.now() - UPLOADS_KEPT).delete()
    ImportTrace.objects.filter(made_at__lt=timezone.now() - UNDONE_WITHIN).delete()
