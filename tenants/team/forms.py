from typing import Any

from django import forms

from tenants.models import Membership, Role
from tenants.people.forms import AddressField


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role, initial=Role.MEMBER)


class InvitationForm(RoleForm):
    email = AddressField()

    field_order = ["email", "role"]

    def __init__(self, *args: Any, inviter: Membership, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["role"].widget = forms.Select(choices=[(role, role.label) for role in inviter.grantable_roles])
