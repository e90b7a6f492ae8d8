from typing import Any

from django import forms

from decisions.keep import actions
from decisions.keep.models import HoldOut, Signal
from ledger.actions.events import record_event
from ledger.forms.fields import note_field, today_field
from ledger.models import CustomerEvent, Party
from ledger.models.conversations import MAX_NOTE_LENGTH


class EventForm(forms.Form):
    kind = forms.ChoiceField(label="What happened", choices=CustomerEvent.Kind.choices)
    day = today_field("Date")
    at = forms.TimeField(label="Time", required=False, widget=forms.TimeInput({"type": "time"}))
    about = forms.CharField(label="Page or product", max_length=200, required=False)
    note = note_field("What was said, or noticed", MAX_NOTE_LENGTH)

    def __init__(self, *args: Any, party: Party, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.party = party

    def save(self) -> CustomerEvent:
        return record_event(party=self.party, **self.cleaned_data)


class OutcomeForm(forms.Form):
    came_back = forms.TypedChoiceField(
        label="How it ended",
        choices=[("yes", "They ordered again"), ("no", "They are not coming back")],
        coerce=lambda value: value == "yes",
    )
    day = today_field("Date")

    def __init__(self, *args: Any, signal: Signal, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.signal = signal

    def save(self) -> None:
        actions.record_outcome(signal=self.signal, **self.cleaned_data)


class HoldOutForm(forms.ModelForm[HoldOut]):
    class Meta:
        model = HoldOut
        fields = ["percent"]
