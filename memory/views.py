from datetime import timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from ledger.models import Party
from memory import gateway, handlers
from memory.models import MAX_QUERY_LENGTH, Search
from tenants.access import FirmRequest, firm_view
from tenants.models import Role

MAX_SEARCHES_A_MINUTE = 60  # For a firm: each one goes ahead of other work.
GIVE_UP_AFTER = timedelta(seconds=90)


class SearchForm(forms.Form):
    query = forms.CharField(max_length=MAX_QUERY_LENGTH)

    def clean_query(self) -> str:
        query: str = self.cleaned_data["query"]
        if not any(character.isalnum() for character in query):
            raise forms.ValidationError("Type a word or two.")
        if Search.objects.filter(asked_at__gt=timezone.now() - timedelta(minutes=1)).count() >= MAX_SEARCHES_A_MINUTE:
            raise forms.ValidationError("Too many searches. Try again in a minute.")
        return query


@firm_view(Role.VIEWER)
@require_POST
def start_search(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = SearchForm(request.POST)
    if not form.is_valid():
        return render(request, "memory/search.html", {"errors": form.errors["query"]})
    search = Search.objects.create(party=party, query=form.cleaned_data["query"])
    handlers.search.queue(search.pk)
    return _results(request, search)


@firm_view(Role.VIEWER)
def search_results(request: FirmRequest, search_id: int) -> HttpResponse:
    return _results(request, get_object_or_404(Search, pk=search_id))


def _results(request: FirmRequest, search: Search) -> HttpResponse:
    waiting = search.state == Search.State.WAITING and timezone.now() < search.asked_at + GIVE_UP_AFTER
    context = {"search": search, "waiting": waiting, "configured": gateway.is_configured()}
    return render(request, "memory/search.html", context)
