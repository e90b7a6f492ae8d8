from collections import Counter
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from decisions.collect.actions import note_reply
from decisions.collect.replies import handlers
from decisions.collect.replies.actions import READING, fitted_to_ledger
from decisions.collect.replies.chats import record_chat, worth_keeping
from decisions.collect.replies.forms import ChatForm, ConfirmForm, ReplyForm
from decisions.collect.replies.models import PendingChat, PendingReply
from decisions.collect.views.updates import updated_row
from decisions.language import gateway
from decisions.language.chats import read_chat
from decisions.language.replies.rules import read_reply
from decisions.sending.views.panel import panel
from ledger.importing.dates import DATE_ORDERS
from ledger.importing.errors import AmbiguousDates, BadFile
from ledger.models import Channel, Party
from ledger.views.forms import back_to
from ledger.wording import counted
from tenants.access import FirmRequest, firm_view
from tenants.forms import posted, refusals_as_messages, refusals_shown_on
from tenants.models import Role

MODEL_PATIENCE = timedelta(seconds=6)  # Then the person gets the rules' reading, since they have other calls to make.


@firm_view(Role.MEMBER)
def add_reply(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = ReplyForm(
        posted(request), initial={"channel": request.GET.get("by", Channel.WHATSAPP)}, auto_id=f"reply-{party.pk}-%s"
    )
    if not form.is_valid():
        return panel(request, party, "collect/row_form.html", {"form": form, "button": "Read it"})
    reply = PendingReply(party=party, awaits_model=gateway.is_configured(), **form.cleaned_data)
    reading = fitted_to_ledger(read_reply(reply.text, reply.received), party, reply.received, reply.text)
    reply.reading = READING.dump_python(reading, mode="json")
    reply.save()
    if reply.awaits_model:
        handlers.read_with_model.queue(reply.pk)
    return redirect("confirm-reply", request.tenant.slug, reply.pk)


@firm_view(Role.MEMBER)
def confirm_reply(request: FirmRequest, reply_id: int) -> HttpResponse:
    reply = get_object_or_404(PendingReply.objects.select_for_update(), pk=reply_id)
    if reply.interaction_id:  # A second tap.
        return updated_row(request, reply.party_id)
    form = ConfirmForm(posted(request), reply=reply, auto_id=f"reply-{reply.party_id}-%s")
    if form.is_valid():
        with refusals_shown_on(form):
            note_reply(reply=form.save())
            return updated_row(request, reply.party_id)
    waiting = reply.awaits_model and not form.is_bound and timezone.now() < reply.created_at + MODEL_PATIENCE
    return panel(request, reply.party, "collect/confirm_reply.html", {"form": form, "reply": reply, "waiting": waiting})


@firm_view(Role.MEMBER)
def add_chat(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    form = ChatForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        chat = PendingChat.objects.create(party=party, file_name=file.name[-200:], content=file.read())
        return redirect("chat", request.tenant.slug, chat.pk)
    return render(request, "collect/add_chat.html", {"form": form, "party": party})


@firm_view(Role.MEMBER)
def chat(request: FirmRequest, chat_id: int) -> HttpResponse:
    """Asks what the file cannot say, in the address, and then offers the buyer's messages."""
    chat = get_object_or_404(PendingChat, pk=chat_id)
    context: dict[str, Any] = {"chat": chat, "party": chat.party}
    order, sender = request.GET.get("order"), request.GET.get("sender", "")
    try:
        said = read_chat(bytes(chat.content), chat.file_name, date_order=order if order in DATE_ORDERS else None)
    except AmbiguousDates as question:
        return render(request, "collect/chat.html", context | {"ambiguous_date": question.example})
    except BadFile as error:
        return render(request, "collect/chat.html", context | {"problems": error.problems})
    senders = Counter(message.sender for message in said)
    if sender not in senders:
        return render(request, "collect/chat.html", context | {"senders": senders.most_common(20)})
    if request.method == "POST":
        with refusals_as_messages(request):
            kept = record_chat(party=chat.party, messages=said, sender=sender, keys=set(request.POST.getlist("keep")))
            messages.success(request, f"Added {counted(kept, 'message')} to their history.")
            chat.delete()
            return back_to(request, chat.party_id)
    offered = worth_keeping(said, party=chat.party, sender=sender)
    return render(request, "collect/chat.html", context | {"sender": sender, "offered": offered})
