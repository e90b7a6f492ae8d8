"""Whether a promise was kept, from the money that followed it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from ledger.withholding import looks_like_tds


class Status(StrEnum):
    OPEN = "open"
    AWAITING_BOOKS = "awaiting the books"  # Its date has passed, but the money may be in and not yet imported.
    KEPT = "kept"
    PART_KEPT = "part-kept"
    BROKEN = "broken"
    MOVED = "moved"  # Replaced by a new promise before it fell due.
    CLEARED = "cleared"  # The debt went, but not by a payment known to be on time: neither kept nor broken.


LIVE = (Status.OPEN, Status.AWAITING_BOOKS)
MISSED = (Status.PART_KEPT, Status.BROKEN)
KEPT_SHARE = 0.8  # Of a promise that was met, this much must be money in time; the rest may be a discount or tax.


@dataclass(frozen=True, slots=True)
class Terms:
    id: int
    made_on: date
    due_date: date
    currency: str
    amount: int
    recorded_at: datetime
    moved_on: date | None = None
    note: str = ""
    reason: str = ""
    interaction_id: int | None = None


@dataclass(frozen=True, slots=True)
class Reduction:
    """A fall in what the party owes, on some day from `earliest` to `latest`."""

    earliest: date
    latest: date
    currency: str
    amount: int
    is_payment: bool
    recorded_at: datetime
    bounced_on: date | None = None  # From then on it counts for nothing.

    def follows(self, terms: Terms) -> bool:
        # "Paid 3,000 today, the rest on Friday": the 3,000 is no part of Friday's promise.
        after = (self.latest, self.recorded_at) > (terms.made_on, terms.recorded_at)
        return after and self.currency == terms.currency


@dataclass(frozen=True, slots=True)
class Verdict:
    terms: Terms
    status: Status
    paid_in_time: int
    paid_in_full_on: date | None
    known_on: date  # The day of the latest fact behind this verdict.

    def days_slipped(self, as_of: date) -> int:
        """From the promised date to the money; while that is still to come, to `as_of`."""
        return max(((self.paid_in_full_on or as_of) - self.terms.due_date).days, 0)


def judge(
    promises: Iterable[Terms], reductions: Iterable[Reduction], *, as_of: date, books_date: date
) -> list[Verdict]:
    """One party's verdicts, oldest first. Money keeps only one promise: the earliest that it was in time for."""
    dated = sorted((each for each in reductions if each.latest <= as_of), key=lambda each: each.latest)
    known = [each for each in dated if (each.bounced_on or date.max) > as_of]
    bounces = [(each, each.bounced_on) for each in dated if each.bounced_on and each.bounced_on <= as_of]
    unclaimed = [each.amount for each in known]
    verdicts = []
    made = sorted(
        (each for each in promises if each.made_on <= as_of), key=lambda each: (each.made_on, each.recorded_at)
    )
    for position, terms in enumerate(made, start=1):
        moved_on = terms.moved_on if terms.moved_on and terms.moved_on <= min(as_of, terms.due_date) else None
        successor = next((each for each in made[position:] if each.currency == terms.currency), None)
        paid = cleared = 0
        met_on = terms.made_on
        for index, reduction in enumerate(known):
            if moved_on and successor and reduction.follows(successor):
                continue
            if reduction.follows(terms) and reduction.earliest <= (moved_on or terms.due_date):
                share = min(unclaimed[index], terms.amount - paid - cleared)
                if reduction.latest <= terms.due_date:  # What may have come late may be for their next promise.
                    unclaimed[index] -= share
                if reduction.is_payment and reduction.latest <= terms.due_date:
                    paid += share
                else:
                    cleared += share
                met_on = reduction.latest if share else met_on
        paid_in_full_on: date | None = met_on
        has_passed = books_date > terms.due_date and as_of > terms.due_date
        if paid + cleared == terms.amount:
            status, known_on = (Status.KEPT if paid >= KEPT_SHARE * terms.amount else Status.CLEARED), met_on
        elif moved_on:
            status, known_on, paid_in_full_on = Status.MOVED, moved_on, None
        elif has_passed and looks_like_tds(terms.amount, terms.amount - paid, terms.currency):
            status, known_on = Status.KEPT, terms.due_date
        elif has_passed:
            paid_in_full_on = _paid_in_full_on(terms, known, unclaimed, short=terms.amount - paid - cleared)
            status, known_on = (Status.PART_KEPT if paid else Status.BROKEN), paid_in_full_on or terms.due_date
        else:
            status = Status.OPEN if as_of <= terms.due_date else Status.AWAITING_BOOKS
            known_on, paid_in_full_on = met_on, None
        ended_on = paid_in_full_on or moved_on or as_of
        known_on = max([known_on, *(day for each, day in bounces if each.follows(terms) and each.latest <= ended_on)])
        verdicts.append(Verdict(terms, status, paid, paid_in_full_on, known_on))
    return verdicts


def bearing_on(day: date, promises: Sequence[Terms]) -> list[Terms]:
    """Those due from that day on, and any that could claim the same money. Their verdicts need no earlier ones."""
    for terms in sorted(promises, key=lambda each: each.due_date, reverse=True):
        if terms.due_date >= day:
            day = min(day, terms.made_on)
    return [terms for terms in promises if terms.made_on >= day]


def _paid_in_full_on(terms: Terms, known: Sequence[Reduction], unclaimed: Sequence[int], *, short: int) -> date | None:
    """Late money is not claimed: the same payment may well keep the promise that they made next."""
    for reduction, amount in zip(known, unclaimed, strict=True):
        if reduction.follows(terms):
            short -= amount
            if short <= 0:
                return reduction.latest
    return None
