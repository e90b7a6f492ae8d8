"""Each form's `save` calls an action, which may refuse with MunshiError."""

from decimal import Decimal
from typing import Any

from babel.numbers import get_decimal_symbol
from django import forms
from django.db import transaction
from django.http import QueryDict

from decisions.buy import actions
from decisions.buy.models import Candidate, PurchaseRequest
from ledger.actions.parties import add_vendor
from ledger.actions.purchases import ExcessError, record_delivery
from ledger.forms.fields import AmountField, note_field, today_field, typed_amount
from ledger.importing.values.currencies import currencies_for
from ledger.models import Delivery, Party, PurchaseOrder
from ledger.money import to_decimal
from ledger.queries.parties import parties_named_like, party_named
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.forms import DayField, refusals_shown_on


def _quantity(label: str, *, required: bool = False) -> forms.DecimalField:
    return forms.DecimalField(label=label, required=required, min_value=0, max_digits=15, decimal_places=3)


def _typed_quantity(quantity: Decimal) -> str:
    return f"{quantity.normalize():f}"


def _minor(form: forms.Form, name: str, currency: str) -> int | None:
    field, amount = form.fields[name], form.cleaned_data[name]
    assert isinstance(field, AmountField)
    return None if amount is None else field.in_minor_units(amount, currency)


def _still_needed(request: PurchaseRequest) -> Decimal:
    parts = Delivery.objects.filter(order=request.order_id, reversed_on=None) if request.order_id else ()
    accepted = sum((part.quantity or 0) - (part.rejected or 0) for part in parts)
    return max(request.quantity - accepted, Decimal())


class RequestForm(forms.Form):
    item = forms.CharField(max_length=200)
    quantity = _quantity("Quantity", required=True)
    unit = forms.CharField(required=False, max_length=20, help_text="Such as kg or pieces.")
    need_by = DayField(label="Needed by")
    budget = AmountField(required=False)
    priority = forms.ChoiceField(choices=PurchaseRequest.Priority.choices, initial=PurchaseRequest.Priority.NORMAL)
    notes = note_field("What is it for, and what matters?", 1000)

    def __init__(self, *args: Any, request: PurchaseRequest | None = None, afresh: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request, self.afresh = request, afresh
        if request:
            self.initial = {name: getattr(request, name) for name in self.fields} | {
                "quantity": _typed_quantity(_still_needed(request) if afresh else request.quantity),
                "budget": request.budget and typed_amount(request.budget, request.currency),
            }
        if request and request.candidates.exclude(price=None).exists():
            self.fields["item"].help_text = "If you change the item or its unit, the vendors have to quote again."

    def save(self) -> PurchaseRequest:
        currency = self.request.currency if self.request else current_tenant().currency
        values: dict[str, Any] = self.cleaned_data | {"budget": _minor(self, "budget", currency)}
        if self.request and not self.afresh:
            return actions.edit_request(request=self.request, **values)
        return actions.raise_request(currency=currency, replaces=self.request, **values)


class QuoteForm(forms.Form):
    """This form is one row of the grid of quotes: a candidate's, or a blank one for another vendor."""

    NEW = "new"

    vendor = forms.CharField(max_length=200, widget=forms.TextInput({"list": "vendors", "autocomplete": "off"}))
    meant = forms.ChoiceField(required=False, widget=forms.RadioSelect({"autofocus": True}))
    rate = AmountField(required=False)
    tax_percent = AmountField(label="Tax %", required=False, allow_zero=True)
    freight = AmountField(required=False, allow_zero=True)
    credit_days = forms.IntegerField(required=False, min_value=0, max_value=365)
    promised_date = DayField(label="Delivery by", required=False)

    def __init__(self, data: QueryDict | None, request: PurchaseRequest, candidate: Candidate | None, row: str) -> None:
        # A row that came after the page was shown is not in the data, and must not be read as cleared.
        posted = data if data and f"{row}-rate" in data else None
        super().__init__(posted, prefix=row, empty_permitted=True, use_required_attribute=False)
        self.request, self.candidate = request, candidate
        self.party = candidate.party if candidate else None
        self.alike: list[Party] = []
        if candidate:
            del self.fields["vendor"]
            self.initial = _as_typed(candidate)
            for field in self.fields.values():  # So that a row left as it was shown does not undo a colleague's quote.
                field.show_hidden_initial = True
        elif (name := (self["vendor"].data or "").replace("\0", "").strip()[:200]) and not party_named(name):
            self.alike = parties_named_like(name)
            meant: Any = self.fields["meant"]
            meant.choices = [*((party.pk, party.name) for party in self.alike), (self.NEW, f"No, “{name}” is new")]
        if not self.alike:
            del self.fields["meant"]

    def clean_rate(self) -> Decimal | None:
        rate: Decimal | None = self.cleaned_data["rate"]
        sign = getattr(self.fields["rate"], "currency_sign", "")
        if sign and self.request.currency not in currencies_for(sign):
            raise forms.ValidationError(f"Write the amount in {self.request.currency}.")
        return rate

    def clean(self) -> dict[str, Any]:
        if self.alike and not self.cleaned_data.get("meant") and "meant" not in self.errors:
            self.add_error("meant", "Choose whom you meant.")
        return self.cleaned_data

    def save(self) -> None:
        values, party = self.cleaned_data, self.party or self._named_party()
        # The rate that is shown for a lump sum is rounded, so the sum stands until the rate itself is changed.
        lump = self.candidate and self.candidate.rate is None and "rate" not in self.changed_data
        price = {"price": self.candidate.price} if self.candidate and lump else {"rate": values["rate"]}
        actions.set_quote(
            request=self.request,
            party=party,
            tax_percent=values["tax_percent"] or Decimal(),
            freight=_minor(self, "freight", self.request.currency) or 0,
            credit_days=values["credit_days"] or 0,
            promised_date=values["promised_date"],
            **price,
        )

    def _named_party(self) -> Party:
        name, meant = self.cleaned_data["vendor"], self.cleaned_data.get("meant")
        party = next((vendor for vendor in self.alike if str(vendor.pk) == meant), None) or party_named(name)
        if party and self.request.candidates.filter(party=party).exclude(price=None, promised_date=None).exists():
            raise MunshiError(f"{party} has already quoted. Change their own row.")
        return party or add_vendor(name=name)


def _as_typed(candidate: Candidate) -> dict[str, Any]:
    request, mark = candidate.request, get_decimal_symbol(current_tenant().locale)
    rate = candidate.rate or (
        candidate.price and round(to_decimal(candidate.price, request.currency) / request.quantity, 4)
    )
    decimals = {"rate": rate, "tax_percent": candidate.tax_percent}
    return {name: _typed_quantity(Decimal(value)).replace(".", mark) for name, value in decimals.items() if value} | {
        "freight": typed_amount(candidate.freight, request.currency) if candidate.freight else None,
        "credit_days": candidate.credit_days or None,
        "promised_date": candidate.promised_date,
    }


class QuoteGrid:
    """This holds every quote for a request, and saves them together or not at all."""

    BLANK_ROWS = 3

    def __init__(self, data: QueryDict | None, *, request: PurchaseRequest) -> None:
        candidates = request.candidates.select_related("party").order_by("pk")
        self.rows = [QuoteForm(data, request, candidate, f"quote{candidate.pk}") for candidate in candidates]
        self.rows += [QuoteForm(data, request, None, f"new{number}") for number in range(self.BLANK_ROWS)]

    def save(self) -> bool:
        changed = [row for row in self.rows if row.is_bound and row.has_changed()]
        if any(row.errors for row in changed):
            return False
        with transaction.atomic():
            for row in changed:
                with refusals_shown_on(row):
                    row.save()
            transaction.set_rollback(refused := any(row.errors for row in changed))
        return not refused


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
    confirmed = forms.BooleanField(label="Yes, that much came", required=False, widget=forms.HiddenInput)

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
        try:
            record_delivery(order=self.order, corrects=self.corrects, **self.cleaned_data)
        except ExcessError:
            self.fields["confirmed"].widget = forms.CheckboxInput()
            raise
