from typing import Any

from django import forms

from ledger.names import name_key


class ConfirmationForm(forms.Form):
    confirmation = forms.CharField(max_length=400, widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, *args: Any, name: str) -> None:
        super().__init__(*args)
        self.name = name
        self.fields["confirmation"].label = f"To confirm, type “{name}”"

    def clean_confirmation(self) -> str:
        if name_key(self.cleaned_data["confirmation"]) != name_key(self.name):
            raise forms.ValidationError("That is not the name. Nothing has been erased.")
        return self.name
