"""Recognises a renamed customer, by their bills reappearing under a new name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Q

from ledger.bulk import rows_by_key
from ledger.changes import LedgerChange
from ledger.intake import store
from ledger.intake.records import Bill, Channel, Listing, View
from ledger.intake.settling.account import Line
from ledger.models import Distinction, Erasure, Extract, Invoice, Party, Report, Review
from ledger.models.base import EVER
from ledger.names import bare_name, name_words, number_key
from ledger.queries.balances import receivables
from ledger.relations import inherit_terms, move_rows
from tenants.changes import record_change
from tenants.context import current_tenant

TOO_COMMON = 10  # A number and date that this many new customers have, such as "Opening", says little alone.
_NAME = ("name", "name_key")
_ID = ("source", "external_id", "source_version", "batch_id")


class Shared(NamedTuple):
    """An invoice in the ledger that a report lists, or pays, under another customer's name."""

    invoice: Invoice
    bill: Bill | None  # None where only a payment names the invoice.


def follow_renames(view: View, listing: Listing) -> dict[int, int]:
    """Move each renamed customer's records to their existing party. Return that party's id by the new party's.

    Where the signs are weak, the two stay apart and a review asks.
    """
    renamed: dict[int, int] = {}
    for new, old, shared in _sharing_bills(view, listing):
        listed = [pair for pair in shared if pair.bill]
        exact = [pair for pair in shared if pair.bill and pair.bill.amount == pair.invoice.amount]
        has_serial = any(map(str.isdigit, "".join(pair.invoice.number for pair in shared)))
        is_theirs = bool(exact) or (has_serial and not (new.is_synced and old.is_synced))
        if bare_name(new.name) == bare_name(old.name):
            is_sure = is_theirs
        elif _are_alike(new, old):  # It may be a branch, to which one bill has been moved.
            is_sure = is_theirs and bool(listed) and _are_half(listed, old)
        elif exact:
            is_sure = len(exact) > 1 and _are_half(exact, old)
        else:
            continue
        if is_sure and old.pk not in listing:
            _rename(view, old, new)
            listing[old.pk], renamed[new.pk] = listing.pop(new.pk), old.pk
        elif not Distinction.objects.filter(party__in=[old, new], other__in=[old, new]).exists():
            _ask(new, old, (exact or shared)[0])
    return renamed


def _are_alike(party: Party, other: Party) -> bool:
    """Return whether one name only adds whole words to the other."""
    shorter, longer = sorted((party.name, other.name), key=lambda name: len(bare_name(name)))
    return bare_name(shorter) in accumulate(name_words(longer))


def _are_half(shared: list[Shared], party: Party) -> bool:
    """Say whether the shared bills number at least half of the party's unpaid invoices."""
    return 2 * len(shared) >= receivables(EVER, [party.pk]).filter(open_amount__gt=0).count()


def _sharing_bills(view: View, listing: Listing) -> Iterator[tuple[Party, Party, list[Shared]]]:
    """Yield each party that is new to the books, with the party left unnamed that has most of its bills."""
    if not store.from_others(view.channel, view.source).exists():
        return
    known = {party for (party,) in rows_by_key(Invoice, "party_id", listing, ("party_id",), limit=1)}
    newcomers = {party: own for party, own in listing.items() if party not in known}
    bills = defaultdict(list)
    for party, own in newcomers.items():
        for bill in own.bills:
            bills[number_key(bill.number), bill.date].append((party, bill))
    shares = (
        (party, share) for party, own in newcomers.items() for credit in own.credits for share in credit.shares or ()
    )
    paid = {share.number: party for party, share in shares if share.number}
    if not (bills or paid):
        return
    named = {*store.families(listing).values(), *Erasure.party_ids()}
    theirs = Invoice.objects.filter(Q(issue_date__in={day for _, day in bills}) | Q(number__in=paid), reversed_on=None)
    if view.channel == Channel.SYNC:
        theirs = theirs.exclude(party__source=view.source, party__batch=None)
    found: dict[int, dict[int, list[Shared]]] = defaultdict(lambda: defaultdict(list))
    for invoice in theirs.exclude(party__in=named).order_by("pk"):
        listed: list[Any] = bills.get((number_key(invoice.number), invoice.issue_date), [])
        for party, bill in listed or [(paid.get(invoice.number), None)]:
            if party and (len(listed) < TOO_COMMON or bill.amount == invoice.amount):
                found[party][invoice.party_id].append(Shared(invoice, bill))
    parties = Party.objects.in_bulk({*found, *(old for olds in found.values() for old in olds)})
    for new, olds in found.items():
        if new in parties:
            old = max(olds, key=lambda pk: (_are_alike(parties[new], parties[pk]), len(olds[pk])))
            yield parties[new], parties[old], olds[old]


def _rename(view: View, old: Party, new: Party) -> None:
    """Give the old party the new name, and turn the new party into an alias that holds the former name.

    The old party stays, with all that people have entered. A report that is older than the ledger's does not change its
    name.
    """
    is_older = Extract.objects.filter(
        party=old, report__in=Report.objects.filter(Report.FROM_BOOKS, day__gt=view.day)
    ).exists()
    before = old.name
    for name in (*(() if is_older else _NAME), *(_ID if new.is_synced and not old.is_synced else ())):
        ours, theirs = getattr(old, name), getattr(new, name)
        setattr(old, name, theirs)
        setattr(new, name, ours)
    new.merged_into, new.books_key = old, new.name_key
    Party.everyone.filter(pk=old.pk).update(external_id="")
    new.save()
    old.save()
    inherit_terms(new, old)
    Review.objects.filter(party=new, kind=Review.Kind.ERASED).delete()  # Their bills show who they are.
    move_rows("ledger", new.pk, old.pk)
    record_change(LedgerChange.PARTY_RENAMED, old, subject=old.pk, name=[before, old.name])


def _ask(new: Party, old: Party, shared: Shared) -> None:
    """Open a review that asks whether the two parties are one customer."""
    invoice, bill = shared
    ours = Line("issued", invoice.number, invoice.issue_date, invoice.amount, invoice.currency).as_shown()
    theirs = ours | {"amount": bill.amount if bill else None}
    Review.objects.get_or_create(
        kind=Review.Kind.SAME_CUSTOMER,
        party=new,
        others=[old.pk],
        defaults={
            "first": [theirs | {"what": f"{new}: {ours['what']}"}],
            "second": [ours | {"what": f"{old}: {ours['what']}"}],
            "opens_on": current_tenant().today(),
        },
    )
