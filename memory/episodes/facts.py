"""This module gathers what the ledger knows about a party, from which episodes and profiles are written."""

import tomllib
from calendar import monthrange
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.resources import files

from django.db.models import Q

from ledger.models import Channel, Credit, CustomerEvent, Interaction
from ledger.models.base import standing
from ledger.queries.balances import PartyIds, of_parties
from ledger.queries.history import billing_history, bounced_by
from ledger.queries.promises import promise_verdicts
from ledger.queries.purchases import purchase_history
from ledger.queries.sales import customer_events
from ledger.rules.orders import Purchase
from ledger.rules.positions import HABIT_INVOICES, Billed
from ledger.rules.promises import Status, Verdict
from ledger.rules.withholding import TDS_REASON
from memory.episodes.remarks import Remark
from memory.models import PlayResult

SENTENCES = tomllib.loads((files("memory.episodes") / "data/sentences.toml").read_text("utf-8"))

MONTH_END_DAYS = 3


@dataclass
class Facts:
    invoices: list[Billed] = field(default_factory=list)
    promises: list[Verdict] = field(default_factory=list)
    interactions: list[Interaction] = field(default_factory=list)
    bounced: list[Credit] = field(default_factory=list)
    write_offs: list[Credit] = field(default_factory=list)
    purchases: list[Purchase] = field(default_factory=list)  # Those that have ended, unless by our own cancellation.
    events: list[CustomerEvent] = field(default_factory=list)
    results: list[PlayResult] = field(default_factory=list)

    @property
    def interactions_without_promise(self) -> list[Interaction]:
        """List the interactions that no promise was recorded from."""
        told = {verdict.terms.interaction_id for verdict in self.promises}
        return [interaction for interaction in self.interactions if interaction.pk not in told]

    @property
    def remarks(self) -> list[Remark]:
        """List what the party has said about paying, oldest first."""
        said = [
            (
                terms.recorded_at,
                Remark(f"promise-{terms.id}", terms.made_on, terms.note, terms.reason, terms.due_date, paid),
            )
            for terms, paid in ((verdict.terms, self._promise_paid_on(verdict)) for verdict in self.promises)
            if terms.note
        ]
        said += [
            (
                interaction.recorded_at,
                Remark(
                    f"interaction-{interaction.pk}",
                    interaction.date,
                    interaction.note,
                    interaction.reason,
                    None,
                    self._paid_after(interaction.date),
                ),
            )
            for interaction in self.interactions_without_promise
            if is_remark(interaction)
        ]
        return [remark for _, remark in sorted(said, key=lambda pair: (pair[1].said_on, pair[0]))]

    def _promise_paid_on(self, verdict: Verdict) -> date | None:
        return self._paid_after(verdict.terms.made_on) if verdict.status == Status.MOVED else verdict.paid_in_full_on

    def _paid_after(self, day: date) -> date | None:
        """Return the day on which the earliest invoice that was open on `day` was paid, if it has been."""
        then_open = [
            invoice
            for invoice in self.invoices
            if invoice.issue_date <= day and (invoice.open_amount or (invoice.paid_on or day) > day)
        ]
        # One that is still unpaid may be long dead, and must not hide how the others ended.
        paid = [invoice for invoice in then_open if invoice.paid_on and invoice.due_date <= day] or then_open
        return min(paid, key=lambda invoice: invoice.due_date).paid_on if paid else None


def is_remark(interaction: Interaction) -> bool:
    """Say whether an interaction's note holds the party's words. The note on a written reminder holds ours."""
    ours = interaction.kind == Interaction.Kind.REMINDER and interaction.channel in (Channel.EMAIL, Channel.WHATSAPP)
    return bool(interaction.note) and not ours


def gather(as_of: date, parties: PartyIds) -> dict[int, Facts]:
    """Gather each party's invoices, promises, conversations, bounced payments and write-offs."""
    facts: dict[int, Facts] = defaultdict(Facts)
    for invoice in billing_history(as_of, parties):
        facts[invoice.party_id].invoices.append(invoice)
    for party, verdicts in promise_verdicts(as_of, parties).items():
        facts[party].promises = verdicts
    for interaction in of_parties(Interaction.objects.filter(standing(as_of)), parties).order_by("date", "pk"):
        facts[interaction.party_id].interactions.append(interaction)
    written_off = Q(standing(as_of), ~Q(reason=TDS_REASON), kind=Credit.Kind.WRITE_OFF)
    for credit in of_parties(Credit.objects.filter(bounced_by(as_of) | written_off), parties):
        known = facts[credit.party_id]
        (known.write_offs if credit.kind == Credit.Kind.WRITE_OFF else known.bounced).append(credit)
    return facts


def gather_everything(as_of: date, parties: PartyIds) -> dict[int, Facts]:
    """Gather what `gather` does, and also each party's events, play results and ended purchases."""
    facts = gather(as_of, parties)
    for event in customer_events(as_of, parties):
        facts[event.party_id].events.append(event)
    for result in of_parties(PlayResult.objects.filter(date__lte=as_of), parties):
        facts[result.party_id].results.append(result)
    for purchase in purchase_history(as_of, parties):
        if purchase.ended_on and not purchase.withdrawn:
            facts[purchase.party_id].purchases.append(purchase)
    return facts


def habits(paid: Sequence[Billed]) -> list[str]:
    """Name the habits that these paid invoices show, by their keys in sentences.toml."""
    if len(paid) < HABIT_INVOICES:
        return []
    days = {invoice.paid_on for invoice in paid if invoice.paid_on}
    month_ends = sum(monthrange(day.year, day.month)[1] - day.day < MONTH_END_DAYS for day in days)
    shown = {
        "in_parts": sum(invoice.payments > 1 for invoice in paid) >= len(paid) / 2,
        "month_end": month_ends >= max(HABIT_INVOICES, 0.8 * len(days)),
    }
    return [habit for habit, seen in shown.items() if seen]
