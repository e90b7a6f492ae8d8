"""The panel that a row's Send button opens. Without htmx, it is an ordinary page."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django_htmx.http import HttpResponseClientRefresh

from decisions.collect.views.updates import panel, reload_page, updated_row
from decisions.keep.models import Signal
from decisions.sending.actions.links import fill_in_link
from decisions.sending.checks import fresh_row, row_to_read
from decisions.sending.composing import opening_link
from decisions.sending.drafts import Draft, play_draft, reminder_draft
from decisions.sending.forms.messages import SendForm
from decisions.sending.models import Message
from decisions.sending.queries import quiet_until
from decisions.sending.talking_points import Point, talking_points
from ledger.models import Party
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_as_messages, refusals_shown_on
from tenants.models import Role


@firm_view(Role.MEMBER)
def send(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    row = fresh_row(party.pk) if request.method == "POST" else row_to_read(party.pk)
    if row is None:
        messages.warning(request, f"{party} is not in today's plan.")
        return reload_page(request)
    draft = reminder_draft(row)
    if request.method != "POST" and draft.is_held:
        return panel(request, party, "sending/held.html", {"row": row})
    return _review(request, draft, talking_points(row, request.tenant.locale)) or updated_row(request, party.pk)


@firm_view(Role.MEMBER)
def send_play(request: FirmRequest, signal_id: int) -> HttpResponse:
    signal = get_object_or_404(Signal, pk=signal_id)
    with refusals_as_messages(request):
        draft = play_draft(signal)
        if response := _review(request, draft, []):
            return response
    return HttpResponseClientRefresh() if request.htmx else redirect("keep-case", request.tenant.slug, signal.pk)


def _review(request: FirmRequest, draft: Draft, points: list[Point]) -> HttpResponse | None:
    """The panel, or None once it has nothing more to show."""
    party = draft.party
    form = SendForm(posted(request), draft=draft, auto_id=f"send-{party.pk}-%s")
    if form.is_valid():
        with refusals_shown_on(form):
            message = form.save()
            if message is None or message.state != Message.State.OPENED:
                return None
            # A link for the person to tap: the policy's form-action would block a redirect to another site.
            text = fill_in_link(message=message)
            opened = {"message": message, "text": text, "link": opening_link(message, text)}
            return panel(request, party, "sending/opened.html", opened)
    context = {"form": form, "points": points, "quiet_until": quiet_until(), "by_server": settings.MAIL_CONFIGURED}
    return panel(request, party, "sending/send.html", context)
