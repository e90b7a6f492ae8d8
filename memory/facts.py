"""Everything that the ledger knows about a party, gathered for writing episodes and profiles."""

import tomllib
from calendar import monthrange
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.resources import files

from django.db.models import F, Q

from ledger.models import Credit, Interaction
from ledger.models.base import standing
from ledger.positions import HABIT_INVOICES, Billed
from ledger.promises import Verdict
from ledger.queries.history import billing_history, promise_verdicts

SENTENCES = tomllib.loads((files("memory") / "data/sentences.toml").read_text("utf-8"))

MONTH_END_DAYS = 3


@dataclass
class Facts:
    invoices: list[Billed] = field(default_factory=list)
    promises: list[Verdict] = field(default_factory=list)
    interactions: list[Interaction] = field(default_factory=list)
    bounced: list[Credit] = field(default_factory=list)
    write_offs: list[Credit] = field(default_factory=list)


def gather(as_of: date, parties: Collection[int]) -> dict[int, Facts]:
    facts: dict[int, Facts] = defaultdict(Facts)
    for invoice in billing_history(as_of, parties):
        facts[invoice.party_id].invoices.append(invoice)
    for party, verdicts in promise_verdicts(as_of, parties).items():
        facts[party].promises = verdicts
    for interaction in Interaction.objects.filter(standing(as_of), party__in=parties).order_by("date", "pk"):
        facts[interaction.party_id].interactions.append(interaction)
    # A receipt reversed on its own date was our mistake, and says nothing about them.
    bounced = Q(kind=Credit.Kind.RECEIPT, reversed_on__gt=F("date"), reversed_on__lte=as_of)
    written_off = Q(standing(as_of), kind=Credit.Kind.WRITE_OFF)
    for credit in Credit.objects.filter(bounced | written_off, party__in=parties):
        known = facts[credit.party_id]
        (known.write_offs if credit.kind == Credit.Kind.WRITE_OFF else known.bounced).append(credit)
    return facts


def habits(paid: Sequence[Billed]) -> list[str]:
    """The names, in sentences.toml, of the habits that these paid invoices show."""
    if len(paid) < HABIT_INVOICES:
        return []
    days = {invoice.paid_on for invoice in paid if invoice.paid_on}
    month_ends = sum(monthrange(day.year, day.month)[1] - day.day < MONTH_END_DAYS for day in days)
    shown = {
        "in_parts": sum(invoice.payments > 1 for invoice in paid) >= len(paid) / 2,
        "month_end": month_ends >= max(HABIT_INVOICES, 0.8 * len(days)),
    }
    return [habit for habit, seen in shown.items() if seen]
