"""Closing a full sync: the source says how much it has sent, and the ledger must hold just that."""

from decimal import Decimal
from typing import Any

from django.db.models import Count, Sum

from ledger.models import Credit, Invoice
from ledger.models.base import SYNCED
from ledger.money import to_decimal
from ledger.syncing.problems import ControlError, Problem
from ledger.syncing.records import Control


def check_control(source: str, control: Control) -> None:
    sections: dict[str, Any] = {
        "invoices": Invoice.objects.all(),
        "receipts": Credit.objects.filter(kind=Credit.Kind.RECEIPT),
        "credit_notes": Credit.objects.filter(kind=Credit.Kind.CREDIT_NOTE),
    }
    differences = {}
    for section, rows in sections.items():
        if (theirs := getattr(control, section)) is None:
            continue
        synced = rows.filter(SYNCED, source=source, reversed_on=None)
        held = list(synced.values_list("currency").annotate(Count("pk"), Sum("amount")))
        if (count := sum(count for _, count, _ in held)) != theirs.count:
            differences[f"{section}.count"] = f"Munshi has {count}, and the source says {theirs.count}."
        ours = {currency: to_decimal(total, currency) for currency, _, total in held}
        for currency in sorted(ours.keys() | theirs.totals.keys()):
            have, said = ours.get(currency, Decimal()), theirs.totals.get(currency, Decimal())
            if have != said:
                differences[f"{section}.totals.{currency}"] = f"Munshi has {have:f}, and the source says {said:f}."
    if differences:
        raise ControlError([Problem(None, None, f"control.{name}", message) for name, message in differences.items()])
