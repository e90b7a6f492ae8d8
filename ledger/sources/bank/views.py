"""The bank's pages: the lines that wait, and one line to search for its payer or split."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ledger.exporting.workbooks import excel_response
from ledger.importing.errors import BadFile, OpenQuestions
from ledger.models import BankLine, BankStatement, Credit, Party
from ledger.names import name_key
from ledger.sources.bank import decisions, queries, statements
from ledger.sources.bank.forms import SplitForm, StatementForm, decision_of, dismissals, sealed, unsealed
from ledger.sources.bank.matching.records import Suggestion
from ledger.sources.bank.payers import payers_since, suggestions_for
from ledger.sources.bank.reading import MAX_STATEMENT_BYTES
from ledger.wording import counted
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_as_messages, refusals_shown_on
from tenants.models import Role

SURE_AT_ONCE, UNSURE_SHOWN, DECIDED_A_PAGE, STATEMENTS_SHOWN, FOUND_SHOWN = 200, 30, 20, 10, 8


class Chosen(forms.Form):
    party = forms.ModelMultipleChoiceField(Party.objects.all(), required=False)
    q = forms.CharField(required=False, max_length=200)


class Returned(forms.Form):
    payment = forms.ModelChoiceField(Credit.objects.all())


@firm_view(Role.MEMBER)
def bank(request: FirmRequest) -> HttpResponse:
    form = StatementForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            added, warnings = statements.add_statements(
                name=file.name, content=file.read(MAX_STATEMENT_BYTES + 1), answers=request.POST.dict()
            )
        except OpenQuestions as questions:
            form.ask(questions.doubts)
        except BadFile as error:
            for problem in error.problems[:3]:
                form.add_error("file", problem)
        else:
            messages.success(request, f"{counted(added, 'new line')}." if added else "It has nothing new.")
            for warning in warnings:
                messages.warning(request, warning)
            return redirect("bank", request.tenant.slug)
    context = {
        "form": form,
        "page": Paginator(queries.decided(), DECIDED_A_PAGE).get_page(request.GET.get("page")),
        "statements": queries.statements()[:STATEMENTS_SHOWN],
        "unbooked": queries.unbooked_payments().count(),
    }
    return render(request, "ledger/bank/bank.html", context | _waiting())


def _waiting() -> dict[str, Any]:
    lines = list(queries.waiting())
    suggested = suggestions_for(lines)
    all_sure = [(line, suggestion.sure) for line, suggestion in suggested.items() if suggestion.sure]
    sure, sure_lines = all_sure[:SURE_AT_ONCE], {line for line, _ in all_sure}
    waiting = {line.pk for line in lines}  # A return whose deposit is among these is entered with it.
    unsure = [line for line in lines if line not in sure_lines and line.returns_id not in waiting]
    choices = {line: suggested.get(line, Suggestion()).choices for line in unsure[:UNSURE_SHOWN]}
    every_choice = (*(choice for _, choice in sure), *(choice for own in choices.values() for choice in own))
    names = Party.objects.in_bulk([choice.payer for choice in every_choice if choice.payer])
    returned = {line.returns_id: line for line in lines if line.returns_id}
    totals: Counter[str] = Counter()
    for line, choice in sure:
        totals[line.currency] += line.amount if choice.payer else 0
    return {
        "sure": [(line, choice, names.get(choice.payer or 0), returned.get(line.pk)) for line, choice in sure],
        "confirm_sure": sealed(decision_of(line, choice, was_sure=True) for line, choice in sure),
        "sure_totals": dict(+totals),
        "more_sure": len(all_sure) - len(sure),
        "unsure": [
            {
                "line": line,
                "returned": returned.get(line.pk),
                "choices": [
                    (choice, names.get(choice.payer or 0), sealed([decision_of(line, choice)])) for choice in own
                ],
                "payments": queries.payments_like(line) if line.is_return else [],
                "dismissals": dismissals(line),
            }
            for line, own in choices.items()
        ],
        "unsure_count": len(unsure),
    }


@firm_view(Role.MEMBER)
@require_POST
def decide(request: FirmRequest) -> HttpResponse:
    with refusals_as_messages(request):
        if count := decisions.decide(unsealed(request.POST.get("decisions", ""))):
            messages.success(request, f"{counted(count, 'line')} done.")
    return redirect("bank", request.tenant.slug)


@firm_view(Role.MEMBER)
def one_line(request: FirmRequest, line_id: int) -> HttpResponse:
    line = get_object_or_404(BankLine, pk=line_id)
    if line.state != BankLine.State.WAITING or line.is_return:
        return redirect("bank", request.tenant.slug)
    chosen = Chosen(request.GET)
    chosen.is_valid()
    parties, query = [party.pk for party in chosen.cleaned_data.get("party", ())], chosen.cleaned_data.get("q", "")
    form = SplitForm(posted(request), line=line, payers=list(payers_since(line.date, parties).values()))
    if parties and form.is_valid():
        with refusals_shown_on(form):
            decisions.decide([form.decision()])
            messages.success(request, "1 line done.")
            return redirect("bank", request.tenant.slug)
    found = Party.objects.filter(name_key__contains=name_key(query)).exclude(pk__in=parties).order_by("name_key")
    context = {
        "line": line,
        "form": form,
        "parties": parties,
        "query": query,
        "found": found[:FOUND_SHOWN] if query else None,
        "dismissals": dismissals(line),
    }
    return render(request, "ledger/bank/line.html", context)


@firm_view(Role.MEMBER)
@require_POST
def return_payment(request: FirmRequest, line_id: int) -> HttpResponse:
    line, form = get_object_or_404(BankLine, pk=line_id), Returned(request.POST)
    if form.is_valid():
        with refusals_as_messages(request, done="Its bills are open again."):
            decisions.return_payment(line=line, credit=form.cleaned_data["payment"])
    return redirect("bank", request.tenant.slug)


@firm_view(Role.MEMBER)
@require_POST
def undo_line(request: FirmRequest, line_id: int) -> HttpResponse:
    with refusals_as_messages(request, done="Undone. The line is waiting again."):
        decisions.undo_line(line=get_object_or_404(BankLine, pk=line_id))
    return redirect("bank", request.tenant.slug)


@firm_view(Role.MEMBER)
@require_POST
def remove_statement(request: FirmRequest, statement_id: int) -> HttpResponse:
    with refusals_as_messages(request, done="Removed."):
        statements.remove_statement(statement=get_object_or_404(BankStatement, pk=statement_id))
    return redirect("bank", request.tenant.slug)


@firm_view(Role.MEMBER)
def unbooked_in_excel(request: FirmRequest) -> HttpResponse:
    return excel_response([queries.unbooked_sheet()], name=f"not-in-the-books-{request.tenant.today()}")
