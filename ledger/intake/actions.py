"""Changes the ledger's money. Each function stores or withdraws a report, and settles the customers that it covers."""

from collections.abc import Collection
from dataclasses import replace
from secrets import randbits
from typing import Any

from django.db.models import F

from ledger.bulk import forget_plans
from ledger.intake import store
from ledger.intake.completeness import reconsider_claims
from ledger.intake.dividing import divide
from ledger.intake.records import (
    NOTHING,
    Additions,
    Channel,
    Keys,
    Listing,
    Records,
)
from ledger.intake.redacting import ERASED, redact_arriving, redact_stored
from ledger.intake.settling import settle
from ledger.intake.writing import Written, blank_texts, write
from ledger.models import Credit, Extract, Invoice, Merge, Party, Report

_SAME_IN_A_REPEAT = ("digest", "source", "day", "until", "coverage", "trust")
MANY_CUSTOMERS = 50  # With more, the tables may have outgrown this connection's query plans.


def new_key() -> int:
    """Return a key for a typed record, which has no id and may look like any other."""
    return randbits(63)


def enter(party: int, **records: Any) -> Written:
    """Submit what a person typed, as a report of one item."""
    return submit(store.new_report(store.typed_view()), {party: Records(**records)})


def enter_each(listings: list[Listing]) -> list[Report]:
    """Store each listing as a report that can be withdrawn by itself, and settle each of their customers once."""
    reports = Report.objects.bulk_create(store.new_report(store.typed_view()) for _ in listings)
    for report, listing in zip(reports, listings, strict=True):
        store.save_extracts(report.pk, listing)
    resettle({party for listing in listings for party in listing})
    return reports


def submit(report: Report, listing: Listing, additions: Additions | None = None) -> Written:
    """Store the report, and settle every customer whom it names or covers.

    Where one sync is all that has spoken of a customer, their documents bear on each other only by its allocations.
    So its `additions` are settled without the rest of the account, and a long history costs a new batch nothing.
    """
    last = Report.objects.order_by("pk").last() if report.digest else None
    report.save()
    if last and not last.withdrawn and all(getattr(last, name) == getattr(report, name) for name in _SAME_IN_A_REPEAT):
        store.save_repeat(report, listing)
        return Written()
    family = _lock_accounts(covered_by(report) | listing.keys())
    if report.channel != Channel.TYPED:
        listing = redact_arriving(listing)
    alone = store.known_only_to(report, family) if additions else set()
    apart = {party: paid for party, paid in (additions or {}).items() if party in alone and party in listing}
    archive = store.Archive({party: now for party, now in family.items() if party not in apart})
    archive.add(report, {party: records for party, records in listing.items() if party not in apart})
    written = _settle(archive)
    written.parties |= _settle_apart(report, {party: listing[party] for party in apart}, apart).parties
    return written


def _settle_apart(report: Report, listing: Listing, additions: Additions) -> Written:
    """Store and settle a sync's new records without reading the rest of those customers' accounts."""
    store.save_extracts(report.pk, listing)
    view = replace(store.view_of(report), coverage=NOTHING)
    accounts = {
        party: settle([(view, {party: replace(records, bills=[*additions[party], *records.bills])})])
        for party, records in listing.items()
    }
    paid = [bill.key for bills in additions.values() for bill in bills]
    return write(accounts, [party for party, bills in additions.items() if bills], only=paid)


def covered_by(report: Report) -> set[int]:
    """Return the parties on whom the report's silence may bear."""
    if report.coverage is None or report.trust != Report.Trust.COMPLETE:
        return set()
    return store.named_by(store.from_others(report.channel, report.source).exclude(pk=report.pk))


def withdraw(report: Report) -> Written:
    """Stop a report from counting, and settle its customers again."""
    report.withdrawn = True
    report.save(update_fields=["withdrawn"])
    reconsider_claims()
    return resettle(_concerned_by(report), undone=report.batch_id)


def trust(report: Report, *, is_complete: bool) -> Written:
    """Record whether a report that looked partial is complete."""
    report.trust = Report.Trust.COMPLETE if is_complete else Report.Trust.PARTIAL
    report.save(update_fields=["trust"])
    reconsider_claims()
    return resettle(_concerned_by(report) if is_complete else ())


def _concerned_by(report: Report) -> set[int]:
    """Return the parties that a stored report names or covers."""
    return covered_by(report) | set(report.extracts.values_list("party", flat=True))


def resettle(parties: Collection[int], *, undone: int | None = None) -> Written:
    """Lock these customers' accounts, derive them from their reports, and save the difference."""
    return _settle(store.Archive(_lock_accounts(parties)), undone=undone)


def _lock_accounts(parties: Collection[int]) -> dict[int, int]:
    """Lock these customers' accounts, and return their `store.families`."""
    family = store.families(parties)
    list(Party.everyone.select_for_update(no_key=True).filter(pk__in=family.values()).order_by("-pk").values("pk"))
    if len(family) > MANY_CUSTOMERS:
        forget_plans()
    return family


def _settle(archive: store.Archive, *, undone: int | None = None) -> Written:
    return write({party: settle(reports) for party, reports in archive.reports()}, archive.family, undone=undone)


def erase_texts(party: int) -> None:
    """Remove what people wrote, and payments' references, from a party's reports and from their documents."""
    family = store.families([party])
    redact_stored(family)
    resettle([party])
    for member in family:  # A merged party keeps its void copy of what was counted once.
        blank_texts(member, ERASED)


def separate(merge: Merge) -> None:
    """Settle both parties of an undone merge, after sharing between them what was typed while they were one."""
    party, other = merge.party_id, merge.into_id
    account = settle(dict(store.Archive(store.families([party])).reports())[party])
    documents: list[Any] = [*account.invoices, *account.credits]
    owned = {key for document in documents for key in document.keys}
    typed = Extract.objects.filter(party=other, report__channel=Channel.TYPED, report__made_at__gte=merge.merged_at)
    extracts = list(typed.order_by("report"))
    entries = [store.RECORDS.validate_python(extract.records) for extract in extracts]
    for extract, shares in zip(extracts, divide(entries, party, owned, _twins(other, entries)), strict=True):
        extract.delete()
        listing = {owner: own for owner, own in zip((other, party), shares, strict=True) if own != Records()}
        store.save_extracts(extract.report_id, listing)
    resettle([party, other])


def _twins(party: int, entries: list[Records]) -> dict[int, Keys]:
    """Return the keys of the books' own copy of each of these typed records that has one, by the record's key."""
    typed = {record.key for entry in entries for record in (*entry.bills, *entry.credits)}
    invoices = Invoice.objects.filter(party=party, keys__overlap=list(typed), keys__len__gt=1)
    credits = Credit.objects.filter(party=party, keys__overlap=list(typed), replaced_by__amount__gte=F("amount"))
    pairs = [*invoices.values_list("keys", "keys"), *credits.values_list("keys", "replaced_by__keys")]
    return {key: tuple(set(twin) - {key}) for keys, twin in pairs for key in typed.intersection(keys)}
