"""The forms that open inside a row. Each one's `save` records the person's choice."""

from typing import Any

from django import forms

from decisions.collect import actions
from decisions.collect.models import PlanRow
from decisions.models import Choice
from ledger.forms.fields import note_field
from ledger.forms.money import ReceiptForm
from ledger.forms.parties import PromiseForm
from ledger.models import Channel
from ledger.models.conversations import MAX_NOTE_LENGTH
from tenants.forms import DayField


class RowForm(forms.Form):
    button = "Save"

    def __init__(self, *args: Any, row: PlanRow, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.row = row

    def save(self) -> None:
        raise NotImplementedError


class DoneForm(RowForm):
    button = "Mark as done"

    def save(self) -> None:
        actions.mark_done(row=self.row)


class NoAnswerForm(RowForm):
    button = "Mark as no answer"

    def save(self) -> None:
        actions.mark_no_answer(row=self.row)


class CallForm(RowForm):
    note = note_field("What did they say?", MAX_NOTE_LENGTH)

    button = "Log the call"

    def save(self) -> None:
        actions.mark_done(row=self.row, channel=Channel.CALL, note=self.cleaned_data["note"])


class CallBackForm(RowForm):
    day = DayField(label="Call back on")

    button = "Hold until then"

    def save(self) -> None:
        actions.call_back(row=self.row, on=self.cleaned_data["day"])


class NeverChaseForm(RowForm):
    reason = forms.CharField(label="Why should they never be chased?", max_length=200)

    button = "Stop chasing them"

    def save(self) -> None:
        actions.never_chase(row=self.row, reason=self.cleaned_data["reason"])


class RowPromiseForm(RowForm, PromiseForm):
    button = "Log the promise"

    def __init__(self, *args: Any, row: PlanRow, **kwargs: Any) -> None:
        super().__init__(*args, row=row, party=row.party, **kwargs)

    def save(self) -> None:
        PromiseForm.save(self)
        actions.record_choice(row=self.row, kind=Choice.Kind.PROMISE)


class RowPaymentForm(RowForm, ReceiptForm):
    button = "Record the payment"

    def __init__(self, *args: Any, row: PlanRow, **kwargs: Any) -> None:
        super().__init__(*args, row=row, party=row.party, **kwargs)

    def save(self) -> None:
        ReceiptForm.save(self)
        actions.record_choice(row=self.row, kind=Choice.Kind.PAYMENT)


ROW_FORMS: dict[str, type[RowForm]] = {
    "done": DoneForm,
    "no-answer": NoAnswerForm,
    "call": CallForm,
    "call-back": CallBackForm,
    "never-chase": NeverChaseForm,
    "promise": RowPromiseForm,
    "payment": RowPaymentForm,
}
