from django import forms

from decisions.sending.models import Sender


class ClockInput(forms.TimeInput):
    input_type = "time"

    def __init__(self) -> None:
        super().__init__(format="%H:%M")


class SenderForm(forms.ModelForm[Sender]):
    class Meta:
        model = Sender
        fields = ["name", "reply_to", "signature", "quiet_from", "quiet_until", "bank_details", "upi_id"]
        widgets = {
            "signature": forms.Textarea({"rows": 3}),
            "bank_details": forms.Textarea({"rows": 4}),
            "quiet_from": ClockInput,
            "quiet_until": ClockInput,
        }
