from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from ledger.models import Party
from ledger.queries.balances import ageing_by_party, ageing_totals
from tenants.access import FirmRequest, firm_view
from tenants.forms import AsOfForm
from tenants.models import Role
from tenants.views import PAGE_SIZE


@firm_view(Role.VIEWER)
def ageing(request: FirmRequest) -> HttpResponse:
    form = AsOfForm(request.GET)
    as_of = form.day(request.tenant.today())
    lines = ageing_by_party(as_of)
    largest_first = sorted(lines, key=lambda key: (key[1], -lines[key]["total"], key[0]))
    page = Paginator(largest_first, PAGE_SIZE).get_page(request.GET.get("page"))
    parties = Party.objects.in_bulk([party_id for party_id, _ in page])
    rows = [(parties[party_id], currency, lines[party_id, currency]) for party_id, currency in page]
    context = {"form": form, "as_of": as_of, "totals": ageing_totals(lines), "rows": rows, "page": page}
    return render(request, "ledger/ageing.html", context)
