from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ledger.actions import merging
from ledger.forms.parties import MergeForm
from ledger.models import Party
from ledger.queries.balances import ageing_by_party
from ledger.queries.parties import likely_duplicates
from ledger.views.forms import back_to
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_as_messages, refusals_shown_on
from tenants.models import Role
from tenants.views import PAGE_SIZE


@firm_view(Role.MEMBER)
def duplicates(request: FirmRequest) -> HttpResponse:
    page = Paginator(likely_duplicates(), PAGE_SIZE).get_page(request.GET.get("page"))
    shown = {party.pk for pair in page for party in (pair.older, pair.newer)}
    owed: dict[int, list[tuple[int, str]]] = {party_id: [] for party_id in shown}
    for (party_id, currency), line in ageing_by_party(request.tenant.today(), shown).items():
        owed[party_id].append((line["total"], currency))
    pairs = [
        (pair, [(pair.older, owed[pair.older.pk], pair.newer), (pair.newer, owed[pair.newer.pk], pair.older)])
        for pair in page
    ]
    return render(request, "ledger/duplicates.html", {"page": page, "pairs": pairs})


@firm_view(Role.MEMBER)
def merge(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = MergeForm(posted(request), party=party)
    if form.is_valid():
        with refusals_shown_on(form):
            form.save()
            into = form.cleaned_data["into"]
            messages.success(request, f"{party} is now part of {into}.")
            return redirect("duplicates", request.tenant.slug) if form.data.get("other") else back_to(request, into.pk)
    return render(request, "ledger/merge.html", {"form": form, "party": party})


@firm_view(Role.MEMBER)
@require_POST
def keep_apart(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    if (form := MergeForm(request.POST, party=party)).is_valid():
        with refusals_as_messages(request, done="They will not be suggested again."):
            merging.keep_apart(party=party, other=form.cleaned_data["into"])
    return redirect("duplicates", request.tenant.slug)
