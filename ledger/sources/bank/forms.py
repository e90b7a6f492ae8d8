"""The forms of the bank's pages."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.core import signing
from django.http import QueryDict
from pydantic import TypeAdapter

from ledger.forms.fields import AmountField, typed_amount
from ledger.importing.errors import Doubt
from ledger.models import BankLine
from ledger.money import format_money
from ledger.sources.bank.decisions import Decision, Part
from ledger.sources.bank.matching.records import Bill, Choice, Payer, Share
from ledger.sources.bank.matching.sums import best_fit, part_shares, shares_of
from tenants.context import current_tenant
from tenants.errors import MunshiError

DECISIONS = TypeAdapter(list[Decision])
SALT = "bank decisions"
MOST_BILLS_SHOWN = 100


class StatementForm(forms.Form):
    file = forms.FileField(
        label="Statement",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.xml,.sta,.940,.mt940,.ofx,.qfx"}),
    )

    def ask(self, doubts: Iterable[Doubt]) -> None:
        """Add a field for each question about the file, named by the question's key."""
        for doubt in doubts:
            choices = list(doubt.choices.items())
            self.fields[doubt.key] = forms.ChoiceField(label=doubt.question, choices=choices, widget=forms.RadioSelect)
        self.add_error("file", "Answer below, and choose the file again.")


def decision_of(line: BankLine, choice: Choice, *, was_sure: bool = False) -> Decision:
    parts = (Part(choice.payer, line.amount, choice.shares, choice.deduction == "tax"),) if choice.payer else ()
    return Decision(line.pk, parts, was_sure, choice.is_booked)


def dismissals(line: BankLine) -> list[tuple[str, str]]:
    """Return the label and value of each button that decides the line and enters nothing."""
    buttons = [("Not a customer's" if line.is_return else "Not from a customer", Decision(line.pk, ()))]
    firm = current_tenant()
    if line.date <= firm.books_cover(firm.today()):
        buttons.append(("Already in the books", Decision(line.pk, (), is_booked=True)))
    return [(label, sealed([decision])) for label, decision in buttons]


def sealed(decisions: Iterable[Decision]) -> str:
    """Return a button's value. It holds all that the page showed, so that a tap records exactly that."""
    return signing.dumps(DECISIONS.dump_python(list(decisions), mode="json"), salt=SALT, compress=True)


def unsealed(value: str) -> list[Decision]:
    try:
        return DECISIONS.validate_python(signing.loads(value, salt=SALT))
    except signing.BadSignature:
        raise MunshiError("That page was out of date, so nothing was recorded. Choose again.") from None


class SplitForm(forms.Form):
    """Shares a credit among the bills of one or more customers."""

    deduction = forms.ChoiceField(
        label="What was deducted is", choices=[("tax", "Tax withheld"), ("charges", "Bank charges or rounding")]
    )

    def __init__(self, data: QueryDict | None, *, line: BankLine, payers: Sequence[Payer]) -> None:
        super().__init__(data)
        self.line, self.payers = line, payers
        self.bills = {payer.id: self._bills_of(payer) for payer in payers}
        shares = self._likeliest() if len(payers) == 1 else {}
        for payer in payers:
            self.bills[payer.id] = [
                bill for place, bill in enumerate(self.bills[payer.id]) if place < MOST_BILLS_SHOWN or bill.id in shares
            ]
            for bill in self.bills[payer.id]:
                share = shares.get(bill.id, Share(bill.id, bill.number, 0))
                self._add(f"paid_{bill.id}", f"Paid on {bill.number}", share.amount)
                self._add(f"deducted_{bill.id}", f"Deducted from {bill.number}", share.deducted)
            if len(payers) > 1:
                self._add(f"account_{payer.id}", f"On account of {payer.names[0]}", 0)

    def _bills_of(self, payer: Payer) -> list[Bill]:
        return [
            bill for bill in payer.bills if bill.currency == self.line.currency and self.line.date <= bill.settled_by
        ]

    def _likeliest(self) -> dict[int, Share]:
        payer = self.payers[0]
        bills = [bill for bill in self.bills[payer.id] if bill.issued <= self.line.date]
        fit = best_fit(bills, (), self.line.amount, payer.rates)
        self.initial["deduction"] = (fit and fit.deduction) or "tax"
        return {share.bill: share for share in (shares_of(fit) if fit else part_shares(bills, self.line.amount))}

    def _add(self, name: str, label: str, amount: int) -> None:
        initial = typed_amount(amount, self.line.currency) if amount else ""
        self.fields[name] = AmountField(label=label, required=False, allow_zero=True, initial=initial)
        self.fields[name].widget.attrs["aria-label"] = label

    def accounts(self) -> list[tuple[Payer, list[tuple[Bill, Any, Any]], Any]]:
        """Return each payer with their bills' fields, and their field for money on account if they have one."""
        return [
            (
                payer,
                [(bill, self[f"paid_{bill.id}"], self[f"deducted_{bill.id}"]) for bill in self.bills[payer.id]],
                self[f"account_{payer.id}"] if len(self.payers) > 1 else None,
            )
            for payer in self.payers
        ]

    def decision(self) -> Decision:
        """Return the decision that the form describes.

        With one customer, whatever the bills do not take stays on their account.
        """
        parts = []
        for payer in self.payers:
            shares = tuple(filter(None, map(self._share, self.bills[payer.id])))
            amount = sum(share.amount for share in shares) + self._minor(f"account_{payer.id}")
            amount = max(amount, self.line.amount) if len(self.payers) == 1 else amount
            if amount or shares:
                parts.append(Part(payer.id, amount, shares, self.cleaned_data["deduction"] == "tax"))
        if (total := sum(part.amount for part in parts)) != self.line.amount:
            raise MunshiError(f"These come to {self._money(total)}, and the credit is {self._money(self.line.amount)}.")
        return Decision(self.line.pk, tuple(parts))

    def _share(self, bill: Bill) -> Share | None:
        paid, deducted = self._minor(f"paid_{bill.id}"), self._minor(f"deducted_{bill.id}")
        if paid + deducted > bill.open:
            raise MunshiError(f"{bill.number} has only {self._money(bill.open)} open.")
        return Share(bill.id, bill.number, paid, deducted) if paid or deducted else None

    def _minor(self, name: str) -> int:
        field: Any = self.fields.get(name)
        amount = self.cleaned_data.get(name)
        return int(field.in_minor_units(amount, self.line.currency)) if amount else 0

    def _money(self, amount: int) -> str:
        return format_money(amount, self.line.currency, current_tenant().locale)
