from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from ledger.actions.notices import confirm_tds, end_hold
from ledger.models import Dispute, Invoice, Notice
from ledger.views.forms import back_to
from tenants.access import FirmRequest, firm_view
from tenants.forms import refusals_as_messages
from tenants.models import Role


@firm_view(Role.MEMBER)
@require_POST
def resolve_dispute(request: FirmRequest, dispute_id: int) -> HttpResponse:
    dispute = get_object_or_404(Dispute, pk=dispute_id)
    with refusals_as_messages(request, done="Dispute resolved."):
        end_hold(record=dispute)
    return back_to(request, dispute.party_id)


@firm_view(Role.MEMBER)
@require_POST
def end_notice(request: FirmRequest, notice_id: int) -> HttpResponse:
    notice = get_object_or_404(Notice, pk=notice_id)
    with refusals_as_messages(
        request, done="Done." if notice.kind == Notice.Kind.REQUEST else "They can be chased again."
    ):
        end_hold(record=notice)
    return back_to(request, notice.party_id)


@firm_view(Role.MEMBER)
@require_POST
def close_as_tds(request: FirmRequest, invoice_id: int) -> HttpResponse:
    invoice = get_object_or_404(Invoice, pk=invoice_id)
    with refusals_as_messages(request, done=f"{invoice} is closed."):
        confirm_tds(invoice=invoice)
    return back_to(request, invoice.party_id)
