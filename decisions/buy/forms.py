"""Each form's `save` calls an action, which may refuse with MunshiError."""

from decimal import Decimal
from typing import Any

from django import forms

from decisions.buy import actions
from decisions.buy.models import PurchaseRequest
from ledger.actions.parties import add_party
from ledger.actions.purchases import record_delivery
from ledger.forms.fields import AmountField, note_field, today_field, typed_amount
from ledger.models import Delivery, PurchaseOrder
from ledger.queries.parties import party_named
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.forms import DayField


def _quantity(label: str, *, required: bool = False) -> forms.DecimalField:
    return forms.DecimalField(label=label, required=required, min_value=0, max_digits=15, decimal_places=3)


def _typed_quantity(quantity: Decimal) -> str:
    return f"{quantity.normalize():f}"


def _minor(form: forms.Form, name: str, currency: str) -> int | None:
    field, amount = form.fields[name], form.cleaned_data[name]
    assert isinstance(field, AmountField)
    return None if amount is None else field.in_minor_units(amount, currency)


class RequestForm(forms.Form):
    item = forms.CharField(max_length=200)
    quantity = _quantity("Quantity", required=True)
    unit = forms.CharField(required=False, max_length=20, help_text="Such as kg or pieces.")
    need_by = DayField(label="Needed by")
    budget = AmountField(required=False)
    priority = forms.ChoiceField(choices=PurchaseRequest.Priority.choices, initial=PurchaseRequest.Priority.NORMAL)
    notes = note_field("What is it for, and what matters?", 1000)

    def __init__(self, *args: Any, request: PurchaseRequest | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request
        if request:
            self.initial = {name: getattr(request, name) for name in self.fields} | {
                "quantity": _typed_quantity(request.quantity),
                "budget": request.budget and typed_amount(request.budget, request.currency),
            }

    def save(self) -> PurchaseRequest:
        currency = self.request.currency if self.request else current_tenant().currency
        values: dict[str, Any] = self.cleaned_data | {"budget": _minor(self, "budget", currency)}
        if self.request:
            return actions.edit_request(request=self.request, **values)
        return actions.raise_request(currency=currency, **values)


class QuoteForm(forms.Form):
    vendor = forms.CharField(max_length=200, help_text="A name that Munshi does not know adds a new vendor.")
    price = AmountField(label="Price for all of it", required=False)
    promised_date = DayField(label="They promise it by", required=False)

    def __init__(self, *args: Any, request: PurchaseRequest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request

    def save(self) -> PurchaseRequest:
        name = self.cleaned_data["vendor"]
        party = party_named(name) or add_party(name=name)
        if (
            not self.fields["vendor"].disabled
            and self.request.candidates.filter(party=party).exclude(price=None, promised_date=None).exists()
        ):
            raise MunshiError(f"{party} has already quoted. Change their quote on the request's page.")
        price = _minor(self, "price", self.request.currency)
        actions.set_quote(
            request=self.request, party=party, price=price, promised_date=self.cleaned_data["promised_date"]
        )
        return self.request


class ApprovalForm(forms.Form):
    shown = forms.IntegerField(help_text="The decision that the person was looking at.")
    reason = forms.CharField(required=False, max_length=200)


class OutcomeForm(forms.Form):
    kind = forms.TypedChoiceField(label="What happened", choices=Delivery.Kind.choices, coerce=Delivery.Kind)
    day = today_field("On")
    quantity = _quantity("Quantity delivered")
    rejected = _quantity("Of which rejected")
    cause = forms.ChoiceField(
        label="Cause of any trouble", required=False, choices=[("", "None"), *Delivery.Cause.choices]
    )
    note = note_field("Anything worth remembering", 1000)

    def __init__(self, *args: Any, order: PurchaseOrder, corrects: Delivery | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order, self.corrects = order, corrects
        self.fields["quantity"].widget.attrs["placeholder"] = "All that was still to come"
        self.initial = {"rejected": 0 if order.quantity else None}
        if corrects:
            self.initial = {"kind": corrects.kind, "day": corrects.date, "cause": corrects.cause, "note": corrects.note}
            for name in ("quantity", "rejected"):
                if (amount := getattr(corrects, name)) is not None:
                    self.initial[name] = _typed_quantity(amount)

    def save(self) -> None:
        record_delivery(order=self.order, corrects=self.corrects, **self.cleaned_data)
