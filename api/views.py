"""The page on which a firm's admins make and revoke keys."""

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from api.actions import create_key, revoke_key
from api.models import ApiKey
from tenants.access import FirmRequest, firm_view
from tenants.forms import is_repeat, posted, refusals_as_messages, refusals_shown_on
from tenants.models import Role


class KeyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as Tally connector.")
    access = forms.TypedChoiceField(
        choices=ApiKey.Access.choices, coerce=ApiKey.Access, help_text="Syncing needs read-write."
    )


@firm_view(Role.ADMIN)
def keys(request: FirmRequest) -> HttpResponse:
    form, made, token = KeyForm(posted(request)), None, ""
    if form.is_valid():
        with refusals_shown_on(form):
            if is_repeat(request):
                messages.info(request, "That key had already been made. If you did not copy it, revoke it.")
                return redirect("api-keys", request.tenant.slug)
            made, token = create_key(**form.cleaned_data)
    listed = ApiKey.objects.order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    return render(request, "api/keys.html", {"form": form, "keys": listed, "made": made, "token": token})


@firm_view(Role.ADMIN)
@require_POST
def revoke(request: FirmRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id)
    with refusals_as_messages(request, done=f"{key.name} no longer works."):
        revoke_key(key=key)
    return redirect("api-keys", request.tenant.slug)
