from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from decisions.keep.forms import EventForm
from ledger.actions.events import resolve_complaint, withdraw_event
from ledger.models import CustomerEvent, Party
from ledger.views.forms import back_to, form_page
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_as_messages
from tenants.models import Role


@firm_view(Role.MEMBER)
def add_event(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = EventForm(posted(request), party=party, initial={"kind": request.GET.get("kind")})
    return form_page(request, form, title="Add to their story", done="Added.", party=party)


@firm_view(Role.MEMBER)
@require_POST
def withdraw(request: FirmRequest, event_id: int) -> HttpResponse:
    event = get_object_or_404(CustomerEvent, pk=event_id)
    with refusals_as_messages(request, done="Withdrawn."):
        withdraw_event(event=event)
    return back_to(request, event.party_id)


@firm_view(Role.MEMBER)
@require_POST
def resolve(request: FirmRequest, event_id: int) -> HttpResponse:
    event = get_object_or_404(CustomerEvent, pk=event_id)
    with refusals_as_messages(request, done="The complaint is resolved."):
        resolve_complaint(event=event)
    return back_to(request, event.party_id)
