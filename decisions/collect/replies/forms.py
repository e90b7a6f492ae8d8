import re
from datetime import date
from typing import Any

from django import forms

from decisions.collect.replies.actions import READING, owed_on, record_reply
from decisions.collect.replies.models import PendingReply
from decisions.language.replies import reading
from decisions.language.replies.reading import MAX_REPLY_LENGTH, Kind, Reading
from ledger.forms.fields import MoneyForm, note_field, today_field, typed_amount
from ledger.forms.notices import disputable_invoices
from ledger.models import Channel, Interaction, Invoice, Reason
from ledger.money import to_decimal, to_minor
from tenants.context import current_tenant
from tenants.forms import DayField

KINDS = {
    Kind.PROMISE: "A promise to pay",
    Kind.DELAY: "A delay, with no date",
    Kind.PAID: "They say they have paid",
    Kind.DISPUTE: "A dispute",
    Kind.REQUEST: "They ask for something",
    Kind.STOP: "They ask not to be contacted",
    Kind.OTHER: "Something else",
}


class ReplyForm(forms.Form):
    text = note_field("What did they say?", MAX_REPLY_LENGTH, required=True)
    channel = forms.ChoiceField(label="By", choices=[(each, each.label) for each in Channel if each != Channel.NOTE])
    received = today_field("On")

    def clean_received(self) -> date:
        day: date = self.cleaned_data["received"]
        if day > current_tenant().today():
            raise forms.ValidationError("That day has not come yet.")
        return day


class ConfirmForm(MoneyForm):
    """Opens on Munshi's reading, which a person can change."""

    kind = forms.TypedChoiceField(label="It is", choices=KINDS, coerce=Kind)
    date = DayField(label="Will pay by", required=False)
    invoice = forms.ModelChoiceField[Invoice](None, label="Invoice disputed", required=False, empty_label="All of them")
    reason = forms.ChoiceField(choices=[("", "None given"), *Reason.choices], required=False)

    field_order = ["kind", "date", "invoice", "amount", "currency", "reason"]

    def __init__(self, *args: Any, reply: PendingReply, **kwargs: Any) -> None:
        super().__init__(*args, party=reply.party, **kwargs)
        self.reply, self.reading = reply, READING.validate_python(reply.reading)
        currency = owed_on(reply.party, reply.received, reply.text)[0]
        del self.fields["key"]
        self.fields["amount"].required = False
        self.fields["amount"].widget.attrs["placeholder"] = "All of it"
        invoices = disputable_invoices(self.fields["invoice"], reply.party)
        named = [each for each in invoices if _is_named(each.number, reply.text)]
        amount = self.reading.amount and typed_amount(to_minor(self.reading.amount, currency), currency)
        self.initial = reply.reading | {"amount": amount, "invoice": named[0] if len(named) == 1 else None}
        if any(item.currency == currency for item in self.items):
            self.initial["currency"] = currency

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.get("kind") == Kind.DISPUTE:
            if invoice := values.get("invoice"):
                values["currency"] = invoice.currency
            elif values.get("amount") and "invoice" not in self.errors:
                self.add_error("invoice", "Choose the invoice that this amount is part of, or clear the amount.")
        return super().clean()

    def save(self) -> Interaction:
        values, reply = self.cleaned_data, self.reply
        amount = values["amount"] and to_decimal(values["amount"], values["currency"])
        reply.interaction = record_reply(
            party=reply.party,
            day=reply.received,
            channel=Channel(reply.channel),
            text=reply.text,
            reading=Reading(
                values["kind"], values["date"], amount, reading.Reason(values["reason"]) if values["reason"] else None
            ),
            currency=values["currency"],
            invoice=values["invoice"],
        )
        reply.save(update_fields=["interaction"])
        return reply.interaction


def _is_named(number: str, text: str) -> bool:
    """Invoice 100 is not named by "1000 pieces" or "1,100", where it is part of a figure."""
    whole = rf"(?<!\w)(?<!\d[,.]){re.escape(number)}(?!\w|[,.]\d)"
    return len(number) > 2 and re.search(whole, text, re.IGNORECASE) is not None


class ChatForm(forms.Form):
    file = forms.FileField(
        label="Exported chat",
        widget=forms.FileInput({"accept": ".txt,.zip"}),
        help_text="In WhatsApp, open the chat, choose Export chat, and then Without media.",
    )
