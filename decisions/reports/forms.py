from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from ledger.actions.assignments import assignees
from ledger.models import Invoice, Party, PurchaseOrder
from ledger.names import name_key
from tenants.models import User

NOBODY = "nobody"


class MemberField(forms.ChoiceField):
    """Its value is a user's id, or NOBODY."""

    def offer(self, members: list[User], *, blank: str) -> None:
        self.choices = [("", blank), *((member.pk, member.email) for member in members), (NOBODY, "Nobody")]


class FindCustomersForm(forms.Form):
    q = forms.CharField(
        max_length=200, required=False, widget=forms.SearchInput({"aria-label": "Name", "placeholder": "Name"})
    )
    member = MemberField(required=False, widget=forms.Select({"aria-label": "Assigned to"}))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["member"].offer(list(assignees()), blank="All customers")

    def customers(self) -> QuerySet[Party]:
        if not self.is_valid():
            return Party.objects.none()
        ordered_from, billed = (Exists(each.objects.filter(party=OuterRef("pk"))) for each in (PurchaseOrder, Invoice))
        found = Party.objects.filter(billed | ~ordered_from, name_key__contains=name_key(self.cleaned_data["q"]))
        if member := self.cleaned_data["member"]:
            found = found.filter(assigned_to=None if member == NOBODY else member)
        return found.filter(merged_into=None).select_related("assigned_to").order_by("name_key", "pk")


class AssignForm(forms.Form):
    to = MemberField(
        widget=forms.Select({"aria-label": "Assign to"}), error_messages={"required": "Choose whom to assign them to."}
    )
    parties = forms.ModelMultipleChoiceField(
        Party.objects.all(), error_messages={"required": "Tick at least one customer."}
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["to"].offer(list(assignees()), blank="Assign those ticked to…")

    def clean_to(self) -> User | None:
        chosen = self.cleaned_data["to"]
        return None if chosen == NOBODY else User.objects.get(pk=chosen)
