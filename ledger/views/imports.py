from decimal import Decimal
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRefresh

from ledger.actions.imports import evident_books_date, give_up_loading, preview_batch, upload_file
from ledger.forms.imports import DateOrderForm, LoadForm, UploadForm
from ledger.handlers import load_file
from ledger.importing.errors import AmbiguousDates
from ledger.importing.limits import MAX_FILE_BYTES
from ledger.importing.records import Orders
from ledger.importing.summary import summarise, summarise_orders
from ledger.models import ImportBatch
from ledger.money import decimals
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted
from tenants.models import Role

RECENT_IMPORTS = 20


@firm_view(Role.MEMBER)
def imports(request: FirmRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        return redirect("import", request.tenant.slug, upload_file(name=file.name, content=file.read()).pk)
    batches = ImportBatch.objects.defer("content").select_related("uploaded_by").order_by("-pk")[:RECENT_IMPORTS]
    return render(request, "ledger/imports.html", {"form": form, "batches": batches, "limit": MAX_FILE_BYTES})


@firm_view(Role.MEMBER)
def one_import(request: FirmRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(ImportBatch.objects.defer("content"), pk=batch_id)
    if batch.state == ImportBatch.State.LOADING and not load_file.is_pending(batch.pk):
        give_up_loading(batch=batch)
    if request.htmx:  # The page is following the load.
        return HttpResponse(status=204) if batch.state == ImportBatch.State.LOADING else HttpResponseClientRefresh()
    if batch.state != ImportBatch.State.PREVIEW:
        return render(request, "ledger/import.html", {"batch": batch})

    unloaded = ImportBatch.objects.filter(pk=batch.pk, state=ImportBatch.State.PREVIEW)
    order, form = DateOrderForm(posted(request)), LoadForm(posted(request))
    if "date_order" in request.POST:
        if order.is_valid():
            unloaded.update(date_order=order.cleaned_data["date_order"])
    elif form.is_valid():
        if unloaded.update(state=ImportBatch.State.LOADING, **form.cleaned_data):
            load_file.queue(batch.pk)
    else:
        return render(request, "ledger/import.html", {"batch": batch, "form": form, **_preview(batch, form)})
    return redirect("import", request.tenant.slug, batch.pk)


def _preview(batch: ImportBatch, form: LoadForm) -> dict[str, Any]:
    try:
        books = preview_batch(batch=batch)
    except AmbiguousDates as question:
        return {"ambiguous_date": question.example}
    if books is None:
        return {}
    columns = {heading: field.replace("_", " ") for heading, field in books.columns.items()}
    if isinstance(books, Orders):
        return {"summary": summarise_orders(books), "columns": columns.items(), "first_orders": books.records[:3]}
    form.initial["books_date"] = evident_books_date(books)
    summary = summarise(books)
    amounts = {
        name: [
            (int(Decimal(amount).scaleb(decimals(currency))), currency)  # A total may be more than `to_minor` allows.
            for currency, amount in summary[f"{name}_by_currency"].items()
        ]
        for name in ("invoice_open", "unapplied_credit", "received")
    }
    return {"summary": summary, "amounts": amounts, "columns": columns.items(), "first_invoices": books.invoices[:3]}
