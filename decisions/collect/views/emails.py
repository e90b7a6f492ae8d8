"""Today's e-mails, reviewed and approved together."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.forms import BooleanField
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from decisions.collect.models import PlanRow
from decisions.collect.presenting import present
from decisions.collect.queries import section_rows, todays_plan
from decisions.collect.sendable import fresh_row, reminder_draft
from decisions.collect.unseen import unseen_from
from decisions.sending.forms.messages import DraftForm
from decisions.sending.models import Message
from decisions.sending.queries import messages_of_note, quiet_until
from ledger.models import Channel, Party
from ledger.wording import counted
from tenants.access import FirmRequest, firm_view
from tenants.forms import refusals_shown_on
from tenants.models import Role


class BatchForm(DraftForm):
    chosen = BooleanField(required=False)

    def __init__(self, data: QueryDict | None, *, row: PlanRow, **kwargs: Any) -> None:
        super().__init__(data, draft=reminder_draft(row), **kwargs)
        self.row, self.unseen = row, ""

    def save(self) -> Message:
        return self.approve(Channel.EMAIL, self.cleaned_data["email"])


@firm_view(Role.MEMBER)
def emails(request: FirmRequest) -> HttpResponse:
    if not settings.MAIL_CONFIGURED:
        return render(request, "collect/emails.html")
    if request.method != "POST":
        forms = _todays_forms()
    elif not (chosen := _chosen_parties(request)):
        messages.warning(request, "Tick the e-mails that should go.")
        forms = _todays_forms()
        for form in forms:  # Keep what was typed, without finding fault with it.
            typed = {
                each.name: each.field.widget.value_from_datadict(request.POST, request.FILES, each.html_name)
                for each in form
            }
            if typed["figures"] == form.initial["figures"]:
                form.initial.update(typed)
    elif not (forms := _approve(request, chosen)):
        return redirect("outbox", request.tenant.slug)
    return render(request, "collect/emails.html", {"by_server": True, "forms": forms, "quiet_until": quiet_until()})


def _todays_forms() -> list[BatchForm]:
    """Return a form for each customer advised an e-mail, ticked if they have an address and nothing unseen has come.

    The other customers who have an address follow, unticked.
    """
    if (plan := todays_plan()) is None:
        return []
    busy = {party for party, message in messages_of_note().items() if message.is_unsettled}
    forms = []
    rows = section_rows(plan, "today").exclude(party__in=busy - {None}).select_related("decision")
    for entry in present(plan, rows):
        if entry.needs_action and not entry.row.is_awaited:
            form = BatchForm(None, row=entry.row, prefix=str(entry.row.party_id))
            advised, has_address = entry.row.advice.channel == "email", bool(form.initial["email"])
            form.initial["chosen"] = advised and has_address
            if advised or has_address:
                forms.append(form)
    unseen = unseen_from([form.row.party_id for form in forms])
    for form in (form for form in forms if form.row.party_id in unseen):
        form.unseen, form.initial["chosen"] = unseen[form.row.party_id], False
    return sorted(forms, key=lambda form: form.row.advice.channel != "email")


def _chosen_parties(request: FirmRequest) -> list[Party]:
    prefixes = (name.removesuffix("-chosen") for name in request.POST if name.endswith("-chosen"))
    return list(Party.objects.filter(pk__in=[each for each in prefixes if each.isdecimal()]).order_by("name_key"))


def _approve(request: FirmRequest, parties: list[Party]) -> list[BatchForm]:
    """Approve each e-mail by itself, and return the forms of those that were refused."""
    approved, refused = 0, []
    for party in parties:
        if (row := fresh_row(party.pk)) is None:
            messages.warning(request, f"{party} owes nothing now.")
            continue
        form = BatchForm(request.POST, row=row, prefix=str(party.pk))
        if form.is_valid():
            with refusals_shown_on(form):
                form.save()
                approved += 1
        if form.errors:
            refused.append(form)
    if approved:
        messages.success(request, f"{counted(approved, 'e-mail')} approved.")
    if refused:
        messages.warning(request, f"{counted(len(refused), 'e-mail')} could not be approved: see why below.")
    return refused
