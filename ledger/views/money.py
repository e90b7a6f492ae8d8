"""Shows an invoice, and the forms on which money is typed and reversed."""

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from ledger.actions import credits
from ledger.forms.money import (
    AllocationForm,
    CreditNoteForm,
    InvoiceForm,
    ReceiptForm,
    ReversalForm,
    VoidForm,
    WriteOffForm,
)
from ledger.models import Allocation, Credit, Invoice, Party
from ledger.queries.balances import unallocated
from ledger.views.forms import back_to, form_page
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_as_messages
from tenants.models import Role


@firm_view(Role.VIEWER)
def invoice(request: FirmRequest, invoice_id: int) -> HttpResponse:
    invoice = get_object_or_404(Invoice.objects.select_related("party"), pk=invoice_id)
    owed = invoice.kind == Invoice.Kind.ISSUED and not invoice.reversed_on
    context = {
        "invoice": invoice,
        "open_amount": unallocated(invoice) if owed else 0,
        "allocations": invoice.allocations.exclude(reversed_on=F("date")).select_related("credit").order_by("date"),
    }
    return render(request, "ledger/invoice.html", context)


@firm_view(Role.MEMBER)
def add_invoice(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = InvoiceForm(posted(request), party=party)
    return form_page(request, form, title="Add an invoice", done="Invoice added.", party=party)


@firm_view(Role.MEMBER)
def void_invoice(request: FirmRequest, invoice_id: int) -> HttpResponse:
    invoice = get_object_or_404(Invoice, pk=invoice_id)
    form = VoidForm(posted(request), invoice=invoice)
    return form_page(request, form, title=f"Void invoice {invoice.number}", done="Invoice voided.", party=invoice.party)


@firm_view(Role.MEMBER)
def write_off(request: FirmRequest, invoice_id: int) -> HttpResponse:
    invoice = get_object_or_404(Invoice, pk=invoice_id)
    form = WriteOffForm(posted(request), invoice=invoice)
    return form_page(request, form, title=f"Write off {invoice.number}", done="Written off.", party=invoice.party)


@firm_view(Role.MEMBER)
def add_receipt(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = ReceiptForm(posted(request), party=party)
    return form_page(request, form, title="Record a payment", done="Payment recorded.", party=party)


@firm_view(Role.MEMBER)
def add_credit_note(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = CreditNoteForm(posted(request), party=party)
    return form_page(request, form, title="Record a credit note", done="Credit note recorded.", party=party)


@firm_view(Role.MEMBER)
def allocate(request: FirmRequest, credit_id: int) -> HttpResponse:
    credit = get_object_or_404(Credit, pk=credit_id)
    form = AllocationForm(posted(request), credit=credit)
    return form_page(request, form, title="Allocate unapplied money", done="Allocated.", party=credit.party)


@firm_view(Role.MEMBER)
def reverse_credit(request: FirmRequest, credit_id: int) -> HttpResponse:
    credit = get_object_or_404(Credit, pk=credit_id)
    form = ReversalForm(posted(request), credit=credit)
    title = f"Reverse this {credit.get_kind_display().lower()}"
    return form_page(request, form, title=title, done="Recorded.", party=credit.party)


@firm_view(Role.MEMBER)
@require_POST
def reverse_allocation(request: FirmRequest, allocation_id: int) -> HttpResponse:
    allocation = get_object_or_404(Allocation, pk=allocation_id)
    with refusals_as_messages(request, done="That money is unapplied again."):
        credits.reverse_allocation(allocation=allocation)
    return back_to(request, allocation.credit.party_id)
