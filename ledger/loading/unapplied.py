"""Making unapplied money agree with the latest snapshot, where the books' own receipts are loaded too.

A snapshot's remainders and the unapplied part of those receipts are the same money, so the receipts stand and the
remainders cover only the rest. What the receipts hold beyond the snapshot has been used, though no file says where.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

from django.db.models import F, Q, QuerySet

from ledger.loading.credit_notes import RESTATED, USED_UP, new_remainder, remainders
from ledger.loading.fitting import REPLACED
from ledger.loading.load import Load
from ledger.loading.receipts import ADVANCE_USED, implied_invoice
from ledger.models import Allocation, Credit
from ledger.models.base import EVER, standing
from ledger.posting import (
    UNPLACED,
    allows_for,
    cancel,
    copy_of,
    is_from_books,
    post_allocation,
    recorded_credits,
    total,
    unallocated,
)
from ledger.queries.balances import PartyIds, left_after_allocations, of_parties, unapplied_credits
from ledger.queries.snapshots import Balance, Snapshot, snapshots

USED_ELSEWHERE = "Used in the books"  # As the number of an implied invoice.

Account = tuple[int, str]  # A party's id, and a currency.


def fit_unapplied(load: Load, only: PartyIds = None) -> None:
    recorded = of_parties(recorded_credits(), only)
    waiting = set(recorded.values_list("party", flat=True).distinct())
    listed: Counter[int] = Counter()
    stated_on: dict[int, date] = {}
    for snapshot in map(Snapshot, snapshots().filter(shows_credits=True) if waiting else []):
        if parties := {party for party in waiting if snapshot.gives_credits_of(party)}:
            listed += _fit_to(load, snapshot, parties)
            stated_on |= dict.fromkeys(parties, snapshot.date)
            waiting -= parties
        if not waiting:
            break
    for drawn in recorded.filter(external_id__startswith=ADVANCE_USED, reversed_on=None).order_by("date", "pk"):
        if drawn.date > stated_on.get(drawn.party_id, date.min):  # Or the snapshot has allowed for it.
            _find_advance(drawn)
    _place(load, unapplied_credits(EVER, only).filter(statement_digest=UNPLACED), listed)


def _fit_to(load: Load, snapshot: Snapshot, parties: Collection[int]) -> Counter[int]:
    """Returns how much of each synced credit the snapshot lists as unapplied."""
    day = snapshot.date
    still_held: Counter[int] = Counter()
    held: dict[Account, dict[Credit, int]] = defaultdict(dict)
    left = left_after_allocations("credit", day, by_hand=False)
    for each in recorded_credits().filter(standing(day), party__in=parties).annotate(left=left).filter(left__gt=0):
        held[each.party_id, each.currency][each] = each.left
    rows = defaultdict(list)
    for note in remainders().filter(party__in=parties):
        rows[note.party_id, note.reference, note.date].append(note)
    lines: dict[Account, list[Balance]] = defaultdict(list)
    added_up: Counter[Balance] = Counter()  # Customers since merged may each have a credit of one number and date.
    for line in (line for party in parties for line in snapshot.balances.get(party, []) if line.amount < 0):
        added_up[line._replace(amount=0)] += line.amount
    for line, amount in added_up.items():
        lines[line.party_id, line.currency].append(line._replace(amount=amount))

    for account in held.keys() | lines.keys():
        names = {name for credit in held[account] for name in credit.advances or []}
        unmatched = sum(held[account].values())
        for line in sorted(lines[account], key=lambda line: line.number not in names):
            same = min(unmatched, -line.amount)
            unmatched -= same
            _resize(load, line, rows[line.party_id, line.number, line.day], -line.amount - same, day)
        listed = {line.number for line in lines[account]}
        for credit in sorted(
            held[account], key=lambda each: (bool(listed & {*(each.advances or [])}), each.date, each.pk)
        ):
            # One of that very day may be later than the export.
            if unmatched and credit.batch_id and credit.date < day:
                unmatched -= _use(load, credit, min(unmatched, held[account][credit]), held[account][credit], day)
            elif credit.statement_digest == UNPLACED:
                used = min(unmatched, held[account][credit])
                unmatched, still_held[credit.pk] = unmatched - used, held[account][credit] - used
    return still_held


def _place(load: Load, unplaced: QuerySet[Any], listed: Counter[int]) -> None:
    """Money that came with no allocations takes the place of what files say had been settled, or drawn from it."""
    credits = list(unplaced)
    from_files = Allocation.objects.filter(
        Q(credit__external_id="") | Q(credit__external_id__startswith=ADVANCE_USED),
        reversed_on=None,
        credit__batch__isnull=False,
        credit__party__in={each.party_id for each in credits},
    )
    stand_ins = defaultdict(list)
    for each in from_files.prefetch_related("credit", "invoice").order_by("date", "pk"):
        if each.credit.external_id or is_from_books(each):
            stand_ins[each.credit.party_id, each.credit.currency].append(each)
    for credit in credits:
        left, theirs = credit.unapplied, stand_ins[credit.party_id, credit.currency]
        for each in sorted(theirs, key=lambda each: each.amount != left):
            # What a snapshot lists as unapplied can only have been drawn on since.
            free = left if each.credit.external_id else left - listed[credit.pk]
            if (share := min(free, each.amount)) > 0 and _may_be(credit, each):
                theirs.remove(each)
                cancel(each.credit, reason=REPLACED, replaced_by=credit)
                if (rest := copy_of(each.credit, each.amount - share)).amount:
                    rest.external_id = each.credit.external_id and f"{ADVANCE_USED}rest of {each.credit_id}"
                    rest.save()
                    theirs.insert(0, post_allocation(rest, each.invoice, rest.amount))
                post_allocation(credit, each.invoice, share, by_hand=True)
                left -= share
                load.counts["settlements explained by the books"] += 1


def _may_be(credit: Credit, stand_in: Allocation) -> bool:
    """Nothing ties the two but their dates. Where the file gave the day of payment, later money is other money."""
    if stand_in.credit.kind == Credit.Kind.RECEIPT and not stand_in.credit.external_id:
        return credit.date <= stand_in.credit.date
    return allows_for(stand_in, stand_in.invoice, credit.date)


def _resize(load: Load, line: Balance, rows: list[Credit], amount: int, day: date) -> None:
    if rows and rows[-1].reversed_on and rows[-1].reversal_reason not in (REPLACED, RESTATED, USED_UP):
        return  # A person reversed it.
    counted = [each for each in rows if not each.reversed_on or each.reversed_on > max(day, each.date)]
    if total(counted) != amount:
        for each in counted:
            cancel(each, reason=REPLACED)
        if amount:
            note = new_remainder(load, line.party_id, line.number, line.day, line.currency, -line.amount)
            note.amount, note.batch_id = amount, rows[-1].batch_id if rows else note.batch_id
            note.save()
        load.counts["credits explained by the books"] += 1


def _use(load: Load, credit: Credit, used: int, held: int, day: date) -> int:
    """What a person has already set against invoices is taken to be where it went. Returns `used`."""
    free = unallocated(credit)
    if (amount := min(used - (held - free), free)) > 0:
        invoice = implied_invoice(load, credit.party, USED_ELSEWHERE, day, credit.currency)
        invoice.amount = amount
        invoice.save()
        post_allocation(credit, invoice, amount)
        load.counts["used advances"] += 1
    return used


def _find_advance(drawn: Credit) -> None:
    """An invoice drew on an advance from before its file. Take it from wherever the ledger holds that advance."""
    account = Q(party=drawn.party_id, currency=drawn.currency, reversed_on=None, date__lte=drawn.date)
    allocation = drawn.allocations.filter(reversed_on=None).select_related("invoice").first()
    if allocation is None:
        return
    for receipt in recorded_credits().filter(account, advances__contains=[drawn.reference]).order_by("date", "pk"):
        if unallocated(receipt) >= allocation.amount:
            cancel(drawn, reason=REPLACED, replaced_by=receipt)
            post_allocation(receipt, allocation.invoice, allocation.amount)
            return
    if drawn.replaces.filter(reversed_on__gt=F("date")).exists():
        return
    if note := remainders().filter(account, reference=drawn.reference, date__lt=drawn.date).last():
        used = copy_of(note, min(note.amount, drawn.amount))
        rest = copy_of(note, note.amount - used.amount)
        cancel(note, reason=RESTATED)
        used.save()
        cancel(used, on=drawn.date, reason=USED_UP, replaced_by=drawn)
        if rest.amount:
            rest.save()
