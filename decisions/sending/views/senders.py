from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from decisions.sending.actions.senders import send_test, update_sender
from decisions.sending.forms.senders import SenderForm
from decisions.sending.models import Message
from decisions.sending.queries import firms_sender
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_shown_on
from tenants.models import Role


@firm_view(Role.ADMIN)
def sender_settings(request: FirmRequest) -> HttpResponse:
    form = SenderForm(posted(request), instance=firms_sender())
    if form.is_valid():
        with refusals_shown_on(form):
            update_sender(**form.cleaned_data)
            if "test" in request.POST:
                send_test(user=request.user)
            messages.success(request, "Settings saved.")
            return redirect("sender-settings", request.tenant.slug)
    test = Message.objects.filter(party=None, approved_by=request.user).order_by("pk").last()
    context = {"form": form, "test": test, "by_server": settings.MAIL_CONFIGURED}
    return render(request, "sending/settings.html", context)
