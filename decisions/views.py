from typing import Any

from django.db.models import Q
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from decisions.collect.advice.holds import LONGEST_CLEARING
from decisions.collect.presenting import present
from decisions.collect.queries import todays_row
from ledger.models import Notice, Party
from ledger.positions import OpenItem
from ledger.queries.balances import aged, ageing_totals, open_items, unapplied_credits
from ledger.queries.timeline import timeline
from ledger.withholding import is_withheld
from memory.models import Profile
from tenants.access import FirmRequest, firm_view
from tenants.models import Role

EARLIEST_ITEMS = 25
LATEST_EVENTS = 20
MOST_EVENTS = 2000


@firm_view(Role.VIEWER)
def customer(request: FirmRequest, party_id: int) -> HttpResponse:
    """One party, as every desk sees them."""
    party = get_object_or_404(Party, pk=party_id)
    today = request.tenant.today()
    shown = MOST_EVENTS if "history" in request.GET else LATEST_EVENTS
    events = timeline(party, today, most=shown + 1)
    row, items = todays_row(party.pk), open_items(today, [party.pk])
    credits = list(unapplied_credits(today, [party.pk]))
    listed = items if "invoices" in request.GET else items[:EARLIEST_ITEMS]
    context = {
        "party": party,
        "today": today,
        "balances": ageing_totals(aged(items, credits, today)),
        "items": [(item, item.days_overdue(today), is_withheld(item, items)) for item in listed],
        "unlisted": len(items) - len(listed),
        "credits": [(credit, _suggested(credit, items)) for credit in credits],
        "disputes": party.disputes.filter(reversed_on=None, hold_until__gte=today).prefetch_related("invoice", "owner"),
        "notices": party.notices.alias(recent=Coalesce("payable_on", "date")).filter(
            Q(kind=Notice.Kind.OPT_OUT) | Q(recent__gte=today - LONGEST_CLEARING), reversed_on=None
        ),
        "events": events[:shown],
        "more_events": len(events) > shown == LATEST_EVENTS,
        "profile": Profile.objects.filter(party=party).first(),
        "entry": row and present(row.plan, [row])[0],
    }
    return render(request, "decisions/customer.html", context)


def _suggested(credit: Any, items: list[OpenItem]) -> OpenItem | None:
    """Where unapplied money seems to belong: an invoice of exactly that amount, or else the earliest due."""
    possible = [item for item in items if item.currency == credit.currency]
    return min(possible, key=lambda item: item.open_amount != credit.unapplied, default=None)
