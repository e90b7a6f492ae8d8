from datetime import timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from ledger.models import Party
from memory import gateway, searching
from memory.models import MAX_QUERY_LENGTH, Search
from tenants.access import FirmRequest, firm_view
from tenants.forms import refusals_shown_on
from tenants.models import Role

GIVE_UP_AFTER = timedelta(seconds=90)


class SearchForm(forms.Form):
    query = forms.CharField(max_length=MAX_QUERY_LENGTH)


@firm_view(Role.VIEWER)
@require_POST
def start_search(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = SearchForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            return _results(request, searching.start_search(party=party, query=form.cleaned_data["query"]))
    return render(request, "memory/search.html", {"errors": next(iter(form.errors.values()))})


@firm_view(Role.VIEWER)
def search_results(request: FirmRequest, search_id: int) -> HttpResponse:
    return _results(request, get_object_or_404(Search, pk=search_id))


def _results(request: FirmRequest, search: Search) -> HttpResponse:
    waiting = search.state == Search.State.WAITING and timezone.now() < search.asked_at + GIVE_UP_AFTER
    context = {"search": search, "waiting": waiting, "configured": gateway.is_configured()}
    return render(request, "memory/search.html", context)
