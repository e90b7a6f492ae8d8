from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from decisions.collect.presenting import present
from decisions.collect.queries import todays_row
from ledger.models import Party
from ledger.queries.balances import ageing, open_items, unapplied_credits
from ledger.queries.timeline import timeline
from memory.models import Profile
from tenants.access import FirmRequest, firm_view
from tenants.models import Role

LATEST_EVENTS = 30
MOST_EVENTS = 2000


@firm_view(Role.VIEWER)
def customer(request: FirmRequest, party_id: int) -> HttpResponse:
    """One party, as every desk sees them."""
    party = get_object_or_404(Party, pk=party_id)
    today = request.tenant.today()
    shown = MOST_EVENTS if "history" in request.GET else LATEST_EVENTS
    events = timeline(party, today, most=shown + 1)
    row = todays_row(party.pk)
    context = {
        "party": party,
        "today": today,
        "balances": ageing(today, [party.pk]),
        "items": [(item, item.days_overdue(today)) for item in open_items(today, [party.pk])],
        "credits": unapplied_credits(today, [party.pk]),
        "events": events[:shown],
        "more_events": len(events) > shown == LATEST_EVENTS,
        "profile": Profile.objects.filter(party=party).first(),
        "entry": row and present(row.plan, [row])[0],
    }
    return render(request, "decisions/customer.html", context)
