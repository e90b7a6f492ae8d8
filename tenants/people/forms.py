from typing import Any

from allauth.account.forms import ResetPasswordKeyForm
from django import forms
from django.contrib.auth.password_validation import validate_password


class AddressField(forms.EmailField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label="E-mail", max_length=254, **kwargs)

    def clean(self, value: Any) -> str:
        return str(super().clean(value)).lower()


class AddressForm(forms.Form):
    email = AddressField(widget=forms.EmailInput({"autocomplete": "email"}))


class PasswordForm(forms.Form):
    password1 = forms.CharField(
        label="Password",
        strip=False,
        validators=[validate_password],
        help_text="At least 10 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    password2 = forms.CharField(
        label="Password again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_password2(self) -> str:
        again: str = self.cleaned_data["password2"]
        if again != self.cleaned_data.get("password1", again):
            raise forms.ValidationError("The two passwords differ.")
        return again


class AddressAndPasswordForm(PasswordForm, AddressForm):
    pass


class SetPasswordFromLinkForm(ResetPasswordKeyForm):  # type: ignore[misc]
    def save(self) -> None:
        self.user.address_unproven = False  # Only its mailbox, or the operator, could have supplied the link.
        super().save()
