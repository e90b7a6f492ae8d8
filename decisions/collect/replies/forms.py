from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import validate_email
from django.http import QueryDict

from decisions.collect.replies.actions import Meaning
from decisions.collect.replies.fitting import AccountOnDay
from decisions.language.replies.dates import in_month
from decisions.language.replies.reading import MAX_REPLY_LENGTH, MOST_INSTALMENTS, Point, PointKind, Reading
from ledger.actions.assignments import assignees
from ledger.actions.promises import FURTHEST_PROMISE, Due, Earlier, likeliest_effect, moved_by
from ledger.forms.fields import AmountField, note_field, today_field, typed_amount
from ledger.forms.parties import described, earlier_field
from ledger.models import Channel, Party, Reason
from ledger.models.notices import DISPUTE_HOLDS_FOR, TASK_DUE_IN
from ledger.money import format_money, to_decimal, to_minor
from ledger.names import name_key
from ledger.phones import normal_phone
from ledger.queries.notices import held_in_dispute
from tenants.context import current_actor, current_tenant
from tenants.errors import MunshiError
from tenants.forms import DayField
from tenants.models import User

KINDS = {
    PointKind.PROMISE: "A promise to pay",
    PointKind.PAID: "They say they have paid",
    PointKind.DISPUTE: "A dispute",
    PointKind.REQUEST: "Something for us to send",
    PointKind.LATER: "Try later",
    PointKind.NEW_CONTACT: "A new contact in Accounts",
    PointKind.WRONG_NUMBER: "A wrong number or address",
    PointKind.STOP: "Never contact them again",
    PointKind.ALARM: "Insolvency or a lawyer's notice",
}
SPARE_LINES = 3
MOST_LINES = MOST_INSTALMENTS + 12


class ReplyForm(forms.Form):
    text = note_field("What did they say?", MAX_REPLY_LENGTH, required=True)
    channel = forms.ChoiceField(
        label="By", choices=[(channel, channel.label) for channel in Channel if channel != Channel.NOTE]
    )
    received = today_field("On")

    def clean_received(self) -> date:
        day: date = self.cleaned_data["received"]
        if day > current_tenant().today():
            raise forms.ValidationError("That day has not come yet.")
        return day


class PointForm(forms.Form):
    """This form is one line of the card.

    It has the fields of every kind, and the stylesheet shows the chosen kind's.
    """

    FIELDS_OF = {
        PointKind.PROMISE: {"amount", "date", "invoices"},
        PointKind.PAID: {"amount", "date", "invoices", "reference"},
        PointKind.DISPUTE: {"amount", "date", "invoices"},
        PointKind.REQUEST: {"date"},
        PointKind.LATER: {"date"},
        PointKind.NEW_CONTACT: {"name", "reference"},
        PointKind.WRONG_NUMBER: {"reference"},
        PointKind.STOP: set(),
        PointKind.ALARM: {"date"},
    }

    kind = forms.TypedChoiceField(choices={"": "Nothing to record"} | KINDS, coerce=PointKind, required=False)
    amount = AmountField(required=False)
    date = DayField(required=False)
    invoices = forms.CharField(required=False, max_length=1000)
    name = forms.CharField(required=False, max_length=200)
    reference = forms.CharField(required=False, max_length=100)
    is_part = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, account: AccountOnDay, currency: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.account, self.currency = account, currency
        self.fields["kind"].widget.attrs["aria-label"] = "It is"
        self.fields["amount"].widget.attrs["placeholder"] = "How much?" if self.initial.get("is_part") else "All of it"
        self.fields["invoices"].widget.attrs |= {
            "list": f"bills-{account.party.pk}",
            "placeholder": "Earliest due first",
        }

    def clean(self) -> dict[str, Any]:
        values, kind = self.cleaned_data, self.cleaned_data.get("kind", "")
        for name in self.fields.keys() - self.FIELDS_OF.get(kind, set()) - {"kind", "is_part"}:
            self.errors.pop(name, None)
            values.pop(name, None)
        for name, check in (
            ("amount", self._amount),
            ("date", self._date),
            ("invoices", self._invoices),
            ("reference", self._reference),
        ):
            if name in values:
                try:
                    values[name] = check(values[name])
                except (MunshiError, forms.ValidationError) as error:
                    self.add_error(name, error if isinstance(error, forms.ValidationError) else str(error))
        return values

    def _amount(self, amount: Decimal | None) -> Decimal | None:
        if amount is None and self.cleaned_data["is_part"] and not self["invoices"].data:
            raise MunshiError("They did not say how much. Give the amount, or choose “Nothing to record”.")
        field: Any = self.fields["amount"]
        return amount and to_decimal(field.in_minor_units(amount, self.currency), self.currency)

    def _date(self, day: Any) -> Any:
        if day is None and self.cleaned_data["kind"] is PointKind.PROMISE:
            raise MunshiError("A promise needs the day that they will pay by.")
        return day

    def _invoices(self, typed: str) -> tuple[str, ...]:
        known = {
            item.number.casefold(): item.number for item in self.account.all_items if item.currency == self.currency
        }
        numbers = (
            [typed] if typed.casefold() in known else [number.strip() for number in typed.split(",") if number.strip()]
        )
        if unknown := [number for number in numbers if number.casefold() not in known]:
            raise MunshiError(f"{unknown[0]} is not one of their open invoices.")
        return tuple(dict.fromkeys(known[number.casefold()] for number in numbers))

    def _reference(self, typed: str) -> str:
        if self.cleaned_data["kind"] is PointKind.PAID:
            return typed
        if not typed:
            raise MunshiError("Give a phone number or an e-mail address, or choose “Nothing to record”.")
        if "@" in typed:
            validate_email(typed)
        address = typed if "@" in typed else normal_phone(typed, current_tenant().locale)
        theirs = {known.lower() for pair in self.account.party.contacts.values_list("phone", "email") for known in pair}
        if self.cleaned_data["kind"] is PointKind.WRONG_NUMBER and address.lower() not in theirs:
            raise MunshiError("That is not among their contacts.")
        return address

    def point(self) -> Point | None:
        values = {name: value for name, value in self.cleaned_data.items() if name != "is_part"}
        return Point(**values) if values.get("kind") else None


PointFormSet = forms.formset_factory(
    PointForm, extra=SPARE_LINES, max_num=MOST_LINES, absolute_max=MOST_LINES, validate_max=True
)


class ConfirmForm(forms.Form):
    """This form opens on a reading, with a line for each point, and a person can change any of it before confirming."""

    earlier = earlier_field()
    owner = forms.ModelChoiceField[User](None, label="Who will deal with it", required=False, empty_label=None)
    reason = forms.ChoiceField(label="Their reason", choices=[("", "None given"), *Reason.choices], required=False)
    currency = forms.ChoiceField()

    def __init__(self, data: QueryDict | None, *, account: AccountOnDay, reading: Reading, auto_id: str) -> None:
        super().__init__(data, auto_id=auto_id)
        self.account, self.reading = account, reading
        currencies = dict.fromkeys([account.currency, *(item.currency for item in account.all_items)])
        fields: Any = self.fields
        fields["currency"].choices = [(code, code) for code in currencies]
        if len(currencies) == 1:
            fields["currency"].widget = forms.HiddenInput()
        fields["owner"].queryset = assignees()
        self.initial = {"currency": account.currency, "reason": reading.reason, "owner": current_actor()}
        self._offer_earlier()
        currency = self["currency"].value() if self["currency"].value() in currencies else account.currency
        self.lines = PointFormSet(
            data,
            prefix="points",
            auto_id=auto_id,
            initial=[self._initial(point) for point in reading.points],
            form_kwargs={"account": account, "currency": currency},
        )

    def _offer_earlier(self) -> None:
        account = self.account
        if not account.running:
            del self.fields["earlier"]
            return
        promises = self.reading.of_kind(PointKind.PROMISE)
        dues = [Due(promise.date or account.day, self._minor(promise)) for promise in promises]
        owed = account.owed_minor
        self.initial["earlier"] = (
            likeliest_effect(dues, account.running, day=account.day, owed=owed).value if dues else "move"
        )
        self.fields["earlier"].help_text = described(account.running)
        self._moved = moved_by(sum(due.amount or owed for due in dues) or owed, account.running)
        if len(self._moved) < len(account.running):
            field: Any = self.fields["earlier"]
            field.choices = [("move", f"Instead of {described(self._moved)}"), field.choices[1]]

    def _minor(self, point: Point) -> int | None:
        return None if point.amount is None else to_minor(point.amount, self.account.currency)

    def _initial(self, point: Point) -> dict[str, Any]:
        today, amount = current_tenant().today(), self._minor(point)
        due = {PointKind.DISPUTE: self.account.day + DISPUTE_HOLDS_FOR} | dict.fromkeys(
            (PointKind.REQUEST, PointKind.ALARM), today + TASK_DUE_IN
        )
        return vars(point) | {
            "date": point.date or due.get(point.kind),
            "amount": amount and typed_amount(amount, self.account.currency),
            "invoices": ", ".join(point.invoices),
        }

    @property
    def already_disputed(self) -> str:
        account = self.account
        held = sum(held_in_dispute(account.day, account.party.pk, account.items))
        return format_money(held, account.currency, current_tenant().locale) if held else ""

    @property
    def effect_on_earlier(self) -> str:
        """Say what confirming the reading unchanged would do to a promise that is already running."""
        if "earlier" not in self.fields or not self.reading.of_kind(PointKind.PROMISE):
            return ""
        if self.initial["earlier"] == Earlier.KEEP.value:
            return f"As well as {described(self.account.running)}"
        return f"Instead of {described(self._moved)}"

    def as_it_opens(self) -> list[forms.BoundField]:
        """Return every field that a browser would post, less the spare lines."""
        self.lines.extra = 0
        return [*self, *self.lines.management_form, *(field for line in self.lines for field in line)]

    def is_valid(self) -> bool:
        return super().is_valid() & self.lines.is_valid()

    def meaning(self) -> Meaning:
        values = self.cleaned_data
        points = [point for line in self.lines if (point := line.point())]
        return Meaning(points, values["reason"], values["currency"], values.get("earlier"), values["owner"])


class PlaceForm(forms.Form):
    customer = forms.CharField(
        max_length=200, widget=forms.TextInput({"list": "customers", "autocomplete": "off", "autofocus": True})
    )
    keep_sender = forms.BooleanField(label="Add the sender to their contacts", required=False)

    def names(self) -> list[str]:
        return list(Party.objects.order_by("name_key").values_list("name", flat=True))

    def clean_customer(self) -> Party:
        typed = self.cleaned_data["customer"]
        for match in ({"name": typed}, {"name_key": name_key(typed)}, {"name__icontains": typed}):
            found = list(Party.objects.filter(**match)[:2])
            if len(found) == 1:
                return found[0]
        raise forms.ValidationError("Several customers have such a name." if found else "No customer has that name.")


class ProposalForm(forms.Form):
    GAPS = {"7": "Every week", "14": "Every two weeks", "month": "Every month"}

    total = AmountField()
    count = forms.IntegerField(label="Instalments", min_value=2, max_value=MOST_INSTALMENTS, initial=3)
    first = DayField(label="The first on", initial=lambda: current_tenant().today() + timedelta(7))
    gap = forms.ChoiceField(label="Then", choices=GAPS, initial="14")

    def __init__(self, data: QueryDict | None, *, account: AccountOnDay, auto_id: str) -> None:
        super().__init__(data, auto_id=auto_id)
        self.account = account
        self.fields["total"].label = f"Total, in {account.currency}"
        self.initial["total"] = typed_amount(to_minor(account.asked, account.currency), account.currency)

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        values, account = self.cleaned_data, self.account
        if values["total"] > account.owed:
            owed = format_money(account.owed_minor, account.currency, current_tenant().locale)
            self.add_error("total", f"They owe only {owed}.")
        elif values["total"] < values["count"]:
            self.add_error("total", "That is too little to divide.")
        elif (
            not account.day <= values["first"] <= account.day + FURTHEST_PROMISE
            or self._days()[-1] > account.day + FURTHEST_PROMISE
        ):
            self.add_error("first", "Every instalment must fall within the coming year.")
        return values

    def _days(self) -> list[date]:
        first, gap = self.cleaned_data["first"], self.cleaned_data["gap"]
        steps = range(self.cleaned_data["count"])
        return [
            in_month(first, step, first.day) if gap == "month" else first + timedelta(int(gap) * step) for step in steps
        ]

    def points(self) -> tuple[Point, ...]:
        """Return equal instalments in whole units. The last takes what is over."""
        total, count = self.cleaned_data["total"], self.cleaned_data["count"]
        amounts = [total // count] * (count - 1)
        amounts.append(total - sum(amounts))
        return tuple(Point(PointKind.PROMISE, day, amount) for day, amount in zip(self._days(), amounts, strict=True))


class ChatForm(forms.Form):
    file = forms.FileField(
        label="Exported chat",
        widget=forms.FileInput({"accept": ".txt,.zip"}),
        help_text="In WhatsApp, open the chat, choose Export chat, and then Without media.",
    )
