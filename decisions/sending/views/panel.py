"""The panel that a row's Send button opens. Without htmx, it is an ordinary page."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from decisions.collect.views.updates import panel, reload_page, updated_row
from decisions.sending.actions.links import fill_in_link
from decisions.sending.checks import fresh_row, may_be_sent_to
from decisions.sending.composing import opening_link
from decisions.sending.forms.messages import SendForm
from decisions.sending.models import Message
from decisions.sending.queries import quiet_until
from decisions.sending.talking_points import talking_points
from ledger.models import Party
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_shown_on
from tenants.models import Role


@firm_view(Role.MEMBER)
def send(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    if (row := fresh_row(party.pk)) is None:
        messages.warning(request, f"{party} is not in today's plan.")
        return reload_page(request)
    form = SendForm(posted(request), row=row, auto_id=f"send-{party.pk}-%s")
    if not form.is_bound and not may_be_sent_to(row):
        return panel(request, party, "sending/held.html", {"row": row})
    if form.is_valid():
        with refusals_shown_on(form):
            message = form.save()
            if message is None or message.state != Message.State.OPENED:
                return updated_row(request, party.pk)
            # A link for the person to tap: the policy's form-action would block a redirect to another site.
            text = fill_in_link(message=message)
            opened = {"message": message, "text": text, "link": opening_link(message, text)}
            return panel(request, party, "sending/opened.html", opened)
    context = {"form": form, "points": talking_points(row, request.tenant.locale), "quiet_until": quiet_until()}
    return panel(request, party, "sending/send.html", context | {"row": row, "by_server": settings.MAIL_CONFIGURED})
