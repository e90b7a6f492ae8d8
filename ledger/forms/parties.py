"""Each form's `save` calls one action, which may refuse with MunshiError."""

from typing import Any

from django import forms

from ledger.actions.conversations import log_conversation, record_promise
from ledger.actions.parties import add_contact_once, add_party, update_party
from ledger.forms.fields import MoneyForm, note_field, today_field
from ledger.models import Channel, Interaction, Party
from ledger.models.conversations import MAX_NOTE_LENGTH
from tenants.forms import DayField


class PartyForm(forms.ModelForm[Party]):
    class Meta:
        model = Party
        fields = ["name", "credit_days", "language"]

    def save(self, commit: bool = True) -> Party:
        if self.instance.pk is None:
            return add_party(**self.cleaned_data)
        party = Party.objects.get(pk=self.instance.pk)  # Validation has already changed the form's own copy.
        update_party(party=party, **self.cleaned_data)
        return party


class _AboutParty(forms.Form):
    def __init__(self, *args: Any, party: Party, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.party = party


class ContactForm(_AboutParty):
    name = forms.CharField(required=False, max_length=200)
    phone = forms.CharField(required=False, max_length=30, widget=forms.TelInput)
    email = forms.EmailField(label="E-mail", required=False, max_length=254)

    def save(self) -> None:
        add_contact_once(party=self.party, **self.cleaned_data)


class InteractionForm(_AboutParty):
    kind = forms.TypedChoiceField(label="What happened", choices=Interaction.Kind.choices, coerce=Interaction.Kind)
    channel = forms.TypedChoiceField(label="How", choices=Channel.choices, coerce=Channel)
    day = today_field("On")
    note = note_field("What was said", MAX_NOTE_LENGTH)

    def save(self) -> None:
        log_conversation(party=self.party, **self.cleaned_data)


class PromiseForm(MoneyForm):
    due_date = DayField(label="Will pay by")
    day = today_field("Promised on")
    note = note_field("What they said", MAX_NOTE_LENGTH)

    field_order = ["due_date"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["key"]
        self.fields["amount"].required = False
        self.fields["amount"].widget.attrs["placeholder"] = "All that is due by then"

    def save(self) -> None:
        record_promise(party=self.party, **self.cleaned_data)
