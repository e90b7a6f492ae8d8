"""Works out what is left of each dispute, and of each payment that a customer says they have made."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from ledger.models import Allocation, Credit, Dispute, Invoice, Notice
from ledger.models.base import standing
from ledger.queries.history import bounced_by, daily_totals
from ledger.rules.disputes import Disputed, disputed_shares, holding
from ledger.rules.positions import OpenItem, Told
from ledger.rules.withholding import TDS_REASON, looks_like_tds

# Somebody who says "we have paid" may mean a payment of up to this long ago, which the books have yet to show.
CLAIM_REACHES_BACK = timedelta(days=45)
LOST_ON_THE_WAY = 0.01  # Of a payment that they speak of, this much may go in bank charges or rounding.


@dataclass
class _Credited:
    """A credit, with what is left of it once earlier disputes or claims have had their share."""

    day: date
    recorded_at: datetime
    kind: str
    currency: str
    amount: int
    left: int
    invoices: dict[int, int]
    reversed_on: date | None

    @property
    def is_payment(self) -> bool:
        return self.kind in (Credit.Kind.RECEIPT, Credit.Kind.INFERRED)

    def is_news_to(self, notice: Notice) -> bool:
        """Say whether the firm could not have seen it when it recorded that notice, and it had not yet bounced."""
        had_bounced = self.reversed_on is not None and self.reversed_on <= notice.date
        return not had_bounced and (self.day > notice.date or self.recorded_at > notice.recorded_at)

    def take(self, wanted: int) -> int:
        taken = min(self.left, wanted)
        self.left -= taken
        return taken


class _Movements(NamedTuple):
    billed: list[tuple[date, int]]
    credited: list[tuple[date, int]]

    def lowest_balance(self) -> int:
        """Return the least that was owed at the end of any of the days."""
        changes: Counter[date] = Counter()
        for day, amount in self.billed:
            changes[day] += amount
        for day, amount in self.credited:
            changes[day] -= amount
        balance, balances = 0, []
        for day in sorted(changes):
            balance += changes[day]
            balances.append(balance)
        return min(balances, default=0)

    def since(self, first_day: date) -> "_Movements":
        return _Movements(*([(max(day, first_day), amount) for day, amount in side] for side in self))


def unresolved_disputes(as_of: date, parties: Collection[int]) -> dict[int, list[Disputed]]:
    """Return each party's disputes, oldest first, with those that have run out. One with nothing left is left out."""
    rows = Dispute.objects.filter(standing(as_of), party__in=parties).select_related("owner", "invoice")
    disputes = said_once(rows.order_by("date", "pk"))
    found: dict[int, list[Disputed]] = defaultdict(list)
    if not disputes:
        return found
    parties, since = {dispute.party_id for dispute in disputes}, min(dispute.date for dispute in disputes)
    credits = _credits(
        as_of, parties, since, or_settling=[dispute.invoice_id for dispute in disputes if dispute.invoice_id]
    )
    invoices = Invoice.objects.filter(standing(as_of, "issue_date"), party__in=parties, kind=Invoice.Kind.ISSUED)
    billed = daily_totals(invoices, "issue_date", since)
    credited = daily_totals(Credit.objects.filter(standing(as_of), party__in=parties), "date", since)
    for dispute in disputes:
        amount, account = None, (dispute.party_id, dispute.in_currency)
        if dispute.invoice and dispute.invoice.reversed_on and dispute.invoice.reversed_on <= as_of:
            continue
        if dispute.invoice or dispute.amount:
            # Once they have owed less than they dispute, they have paid the difference.
            lowest = _Movements(billed[account], credited[account]).since(dispute.date).lowest_balance()
            amount = min(_not_credited(dispute, credits[dispute.party_id]), lowest)
            if amount <= 0:
                continue
        owner = str(dispute.owner or "")
        found[dispute.party_id].append(
            Disputed(
                dispute.date, dispute.hold_until, dispute.invoice_id, amount, dispute.in_currency, owner, dispute.pk
            )
        )
    return found


def held_in_dispute(as_of: date, party_id: int, items: list[OpenItem]) -> list[int]:
    """Return how much of each of that party's items is held by a dispute."""
    return disputed_shares(holding(unresolved_disputes(as_of, [party_id])[party_id], as_of), items)


def said_once(disputes: Iterable[Dispute]) -> list[Dispute]:
    """Drop disputes that a later one repeats in words and money, unless one message made both."""
    latest: dict[object, Dispute] = {}
    places: Counter[object] = Counter()
    for dispute in disputes:
        words = dispute.note.strip().casefold() if dispute.amount else ""
        key = (dispute.party_id, dispute.invoice_id, dispute.amount, words)
        places[key, dispute.interaction_id] += bool(dispute.interaction_id and dispute.amount)
        latest[key, max(places[key, dispute.interaction_id], 1)] = dispute
    return list(latest.values())


def _not_credited(dispute: Dispute, credits: list[_Credited]) -> int:
    """Return what was disputed, less the credit notes and write-offs that have answered it since."""
    raised = (dispute.date, dispute.recorded_at)
    left = dispute.amount or 0
    if dispute.invoice:
        settled = sum(
            credit.invoices.get(dispute.invoice.pk, 0)
            for credit in credits
            if (credit.day, credit.recorded_at) <= raised
        )
        left = dispute.amount or dispute.invoice.amount - settled
    disputed = left
    for credit in credits:
        if (
            not credit.is_payment
            and credit.currency == dispute.in_currency
            and (credit.day, credit.recorded_at) > raised
        ):
            is_for_it = dispute.invoice_id is None or credit.amount == disputed
            left -= credit.take(left if is_for_it else min(left, credit.invoices.get(dispute.invoice_id or 0, 0)))
    return left


def standing_notices(as_of: date, parties: Collection[int]) -> dict[int, list[Told]]:
    """Return each party's notices, oldest first. A payment's amount is what the books have not shown of it yet."""
    rows = Notice.objects.filter(standing(as_of), party__in=parties).select_related("owner")
    notices = list(rows.order_by("date", "pk"))
    claims = [notice for notice in notices if notice.amount]
    since = min((claim.date for claim in claims), default=as_of) - CLAIM_REACHES_BACK
    credits = _credits(as_of, {claim.party_id for claim in claims}, since) if claims else {}
    told: dict[int, list[tuple[Notice, _Claim]]] = defaultdict(list)
    for notice in notices:
        theirs = told[notice.party_id]
        # "We paid 40,000", said twice before it shows, is one payment. So the later telling takes the earlier's place.
        earlier = next((pair for pair in theirs if _says_again(notice, *pair)), None)
        if earlier:
            theirs.remove(earlier)
        theirs.append((notice, earlier[1] if earlier else _claim(notice, credits.get(notice.party_id, []))))
    found: dict[int, list[Told]] = defaultdict(list)
    for party, theirs in told.items():
        for notice, claim in theirs:
            if claim.unseen != 0:
                details = (notice.currency, notice.note, str(notice.owner or ""), notice.due_on, claim.may_be_booked)
                found[party].append(Told(notice.kind, notice.date, notice.payable_on, claim.unseen, *details))
    return found


class _Claim(NamedTuple):
    """What the books say of a payment that a customer spoke of."""

    unseen: int | None
    shown_by: list[_Credited]
    may_be_booked: bool  # One like it was in the books before.


def _claim(notice: Notice, credits: list[_Credited]) -> _Claim:
    """Look for a claimed payment among the credits, and use up those that show it."""
    if not (amount := notice.amount):
        return _Claim(None, [], may_be_booked=False)
    since = notice.date - CLAIM_REACHES_BACK
    payments = [
        credit for credit in credits if credit.is_payment and credit.currency == notice.currency and credit.day >= since
    ]
    unseen, shown_by = amount, []
    for payment in payments:
        # Other money that comes before a cheque's own date is not that cheque.
        could_be_it = payment.amount == amount or payment.day >= (notice.payable_on or since)
        if could_be_it and payment.is_news_to(notice) and (taken := payment.take(unseen)):
            unseen -= taken
            shown_by.append(payment)
    has_come = unseen <= LOST_ON_THE_WAY * amount or looks_like_tds(amount, unseen, notice.currency)
    return _Claim(0 if has_come else unseen, shown_by, any(payment.amount == amount for payment in payments))


def _says_again(notice: Notice, earlier: Notice, claim: _Claim) -> bool:
    """Say whether a notice repeats an earlier one: the same sum, no other reference, and no payment shown between."""
    is_alike = all(getattr(notice, name) == getattr(earlier, name) for name in ("amount", "currency", "payable_on"))
    is_another = bool(notice.note and earlier.note) and notice.note != earlier.note
    was_unseen = bool(claim.unseen) or any(payment.is_news_to(notice) for payment in claim.shown_by)
    return is_alike and was_unseen and not is_another


def _credits(
    as_of: date, parties: Collection[int], since: date, *, or_settling: Collection[int] = ()
) -> dict[int, list[_Credited]]:
    """Return each party's credits from that day on, and any earlier ones on those invoices, oldest first.

    A payment that bounced is among them, since it did come, and is no longer to be waited for.
    """
    shares: dict[int, dict[int, int]] = defaultdict(Counter)
    allocations = Allocation.objects.filter(standing(as_of), invoice__in=or_settling)
    for credit_id, invoice_id, amount in allocations.values_list("credit", "invoice", "amount"):
        shares[credit_id][invoice_id] += amount
    theirs = Credit.objects.filter(standing(as_of) | bounced_by(as_of), party__in=parties)
    # Tax that they withheld answers neither a dispute nor their word of a payment.
    answering = theirs.filter(date__gte=since).exclude(kind=Credit.Kind.WRITE_OFF, reason=TDS_REASON)
    rows = (answering | theirs.filter(pk__in=shares)).order_by("date", "pk")
    credits = defaultdict(list)
    for pk, party, reversed_on, day, recorded_at, kind, currency, amount in rows.values_list(
        "pk", "party", "reversed_on", "date", "recorded_at", "kind", "currency", "amount"
    ):
        credits[party].append(
            _Credited(day, recorded_at, kind, currency, amount, amount, shares.get(pk, {}), reversed_on)
        )
    return credits
