"""Lists the whole firm's promises, disputes and cheques."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from django.db.models import Max

from ledger.models import Dispute, Notice, Party
from ledger.models.base import standing
from ledger.queries.balances import PartyIds, of_parties, open_items
from ledger.queries.history import payments
from ledger.queries.notices import standing_notices, unresolved_disputes
from ledger.queries.promises import promise_verdicts
from ledger.rules.disputes import disputed_shares
from ledger.rules.positions import OpenItem, Told
from ledger.rules.promises import Status, Verdict


class Promised(NamedTuple):
    party: Party
    verdict: Verdict


class OpenDispute(NamedTuple):
    dispute: Dispute
    amounts: dict[str, int]  # The unpaid money that it is over and no earlier dispute is, by currency.


class HeldCheque(NamedTuple):
    party: Party
    told: Told


def promises_that_are(statuses: Collection[Status], today: date) -> list[Promised]:
    """Return the promises that have one of these statuses, earliest due first."""
    verdicts = promise_verdicts(today)
    parties = Party.objects.only("name", "name_key").in_bulk(verdicts)
    found = [
        Promised(party, verdict)
        for party in parties.values()
        for verdict in verdicts[party.pk]
        if verdict.status in statuses
    ]
    return sorted(found, key=lambda row: (row.verdict.terms.due_date, row.party.name_key, row.verdict.terms.id))


def open_disputes(today: date, parties: PartyIds = None) -> list[OpenDispute]:
    """Return the unresolved disputes, earliest due first. One ends by itself once none of its money is owed."""
    rows = of_parties(Dispute.objects.filter(standing(today)), parties)
    if not (disputes := rows.select_related("party", "owner", "invoice").in_bulk()):
        return []
    concerned = {dispute.party_id for dispute in disputes.values()}
    items = _items_by_party(today, concerned)
    found = []
    for party, unresolved in unresolved_disputes(today, concerned).items():
        live = [disputed for disputed in unresolved if disputed.is_over_any(items[party])]
        before: Counter[str] = Counter()
        for count, disputed in enumerate(live, start=1):
            so_far: Counter[str] = Counter()
            for item, share in zip(items[party], disputed_shares(live[:count], items[party]), strict=True):
                so_far[item.currency] += share
            found.append(OpenDispute(disputes[disputed.id], dict(so_far - before)))
            before |= so_far
    return sorted(found, key=lambda row: (row.dispute.hold_until, row.dispute.pk))


def cheques_in_hand(today: date) -> list[HeldCheque]:
    """Return the cheques that the books have yet to show, earliest dated first.

    One whose amount was not noted is taken to have shown once a payment is dated on or after it.
    """
    holders = Notice.objects.filter(standing(today), kind=Notice.Kind.CHEQUE).values("party")
    parties = Party.objects.filter(pk__in=holders).in_bulk()
    owing = _items_by_party(today, parties)
    last_paid = dict(payments(today, parties, or_bounced=True).values_list("party").annotate(Max("date")))
    found = [
        (told.payable_on, HeldCheque(parties[party], told))
        for party, notices in standing_notices(today, parties).items()
        for told in notices
        if told.kind == Notice.Kind.CHEQUE and told.payable_on
        if told.amount or (owing[party] and last_paid.get(party, date.min) < told.payable_on)
    ]
    return [cheque for _, cheque in sorted(found, key=lambda pair: (pair[0], pair[1].party.name_key))]


def _items_by_party(today: date, parties: Collection[int]) -> dict[int, list[OpenItem]]:
    items = defaultdict(list)
    for item in open_items(today, parties) if parties else []:
        items[item.party_id].append(item)
    return items
