"""Lists of invoices, written and loaded. Dates are days from today, as in the cast."""

import csv
import io

from ledger.actions.imports import load_batch, read_batch, upload_file
from tenants.jobs.outbox import handlers
from tenants.models import Job
from tests.support.cast import day


def row(number, amount, *, issued=-60, due=-30, paid=None, customer="Kaveri Castings", **more):
    dates = {"issue_date": issued, "due_date": due, "paid_date": paid}
    cells = {"invoice_number": number, "customer": customer, "amount": amount, **more}
    return cells | {name: None if offset is None else day(offset) for name, offset in dates.items()}


def as_csv(*rows, without=()):
    headings = [name for name in {name: None for each in rows for name in each} if name not in without]
    writer = csv.DictWriter(text := io.StringIO(), headings, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def load(*rows, up_to=0, all_unpaid=False, without=()):
    batch = upload_file(name="invoices.csv", content=as_csv(*rows, without=without))
    batch.books_date, batch.lists_all_unpaid = None if up_to is None else day(up_to), all_unpaid
    batch.reading = {"answers": {"list": "sales"}} if "due_date" in without else {}
    load_batch(batch=batch, books=read_batch(batch))
    return batch


def load_records(contents, *, up_to=None, all_unpaid=None):
    """Of any kind, as a reader would have returned them."""
    batch = upload_file(name=f"{contents.layout}.csv", content=b"")
    batch.books_date, batch.lists_all_unpaid = None if up_to is None else day(up_to), all_unpaid
    load_batch(batch=batch, books=contents)
    return batch


def work_on_imports():
    """The ledger's own jobs, and none of the far slower ones that follow from them."""
    for job in Job.objects.filter(handler__startswith="ledger.", state=Job.State.QUEUED):
        handlers[job.handler].work(job.tenant, job.subject)
        job.delete()


def load_text(text, **options):
    batch = upload_file(name="export", content=text.encode())
    vars(batch).update(options)
    load_batch(batch=batch, books=read_batch(batch))
    return batch
