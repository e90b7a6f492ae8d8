"""Everything that has passed between the firm and a party."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Exists, F, OuterRef

from ledger.models import Credit, Dispute, Interaction, Invoice, Notice, Party, Promise
from ledger.queries.history import promise_verdicts


@dataclass(frozen=True)
class Event:
    day: date
    recorded_at: datetime
    kind: str  # Which part of the timeline's template draws it.
    record: Invoice | Credit | Interaction | Promise | Dispute | Notice
    status: str = ""


def timeline(party: Party, today: date, *, most: int) -> list[Event]:
    """The latest events, newest first. A mistake that was withdrawn is in the audit trail, and not here."""
    return sorted(_events(party, today, most), key=lambda event: (event.day, event.recorded_at), reverse=True)[:most]


def _events(party: Party, today: date, most: int) -> Iterator[Event]:
    for invoice in party.invoices.order_by("-issue_date", "-pk")[:most]:
        yield Event(invoice.issue_date, invoice.recorded_at, "invoice", invoice)
    for credit in party.credits.exclude(reversed_on=F("date")).order_by("-date", "-pk")[:most]:
        yield Event(credit.date, credit.recorded_at, "credit", credit)
        if credit.reversed_on:
            yield Event(credit.reversed_on, credit.recorded_at, "reversal", credit)
    told = Promise.objects.filter(interaction=OuterRef("pk"), reversed_on=None)  # The promise shows their words.
    for interaction in party.interactions.filter(~Exists(told), reversed_on=None).order_by("-date", "-pk")[:most]:
        yield Event(interaction.date, interaction.recorded_at, "interaction", interaction)
    for dispute in party.disputes.exclude(reversed_on=F("date")).select_related("invoice"):
        yield Event(dispute.date, dispute.recorded_at, "dispute", dispute)
    for notice in party.notices.exclude(reversed_on=F("date")):
        yield Event(notice.date, notice.recorded_at, "notice", notice)
    statuses = {verdict.terms.id: verdict.status for verdict in promise_verdicts(today, [party.pk]).get(party.pk, [])}
    for promise in party.promises.filter(pk__in=statuses):
        yield Event(promise.date, promise.recorded_at, "promise", promise, statuses[promise.pk])
