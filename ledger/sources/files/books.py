"""Turning a file of invoices, balances or receipts into a report for the intake."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate
from typing import Any

from ledger.actions.invoices import assumed_due_date
from ledger.importing import records as read
from ledger.importing.records import Books, CreditKind, InvoiceRecord, ReceiptRecord, Standing
from ledger.importing.summary import net_owed
from ledger.intake import store
from ledger.intake.actions import submit
from ledger.intake.completeness import Claim, examine, report_of, review_claim
from ledger.intake.records import (
    EVERY_KIND,
    NOTHING,
    Bill,
    Channel,
    Coverage,
    Kind,
    Listing,
    Money,
    Records,
    Share,
    View,
    Void,
    file_key,
    key_of,
)
from ledger.intake.renames import follow_renames
from ledger.intake.settling.documents import BOUNCED
from ledger.models import Credit, ImportBatch, Invoice, Merge, Party, Report
from ledger.names import name_key, number_key
from ledger.queries.snapshots import Snapshot, snapshots
from ledger.sources.files.contacts import load_contacts_of_books
from ledger.sources.files.parties import match_parties
from ledger.sources.files.progress import Stage, report
from ledger.wording import counted, format_day
from tenants.context import current_tenant
from tenants.errors import MunshiError

NO_CREDITS = "This layout cannot show credit notes or money paid on account. Customers may owe less."
PARTIAL = "partial"  # The topic of the question whether a file is as complete as it claims.
ROUNDING = 5  # In minor units. A total of unrounded figures can be this far from the total of the rounded ones.
_KINDS = {each: Kind.ISSUED if each == Standing.VOID else Kind(each) for each in Standing}
_REASONS = {CreditKind.WITHHELD: "Tax withheld", CreditKind.ADJUSTMENT: "Adjusted in the books"}


@dataclass(frozen=True)
class Prepared:
    claim: Claim
    listing: Listing
    parties: dict[str, Party]  # By each name as the file spells it.
    counts: Counter[str]


def states_balances(books: Books) -> bool:
    """Neither a list of sales nor a day book does."""
    if books.coverage == read.Coverage.LIST:
        return any(each.standing == Standing.ISSUED for each in books.invoices)
    return books.coverage == read.Coverage.OPEN_ITEMS


def evident_books_date(books: Books, today: date) -> date:
    """Return the day that the file states, or else the latest on which it shows something happening."""
    if books.as_of:
        return min(books.as_of, today)
    days = [day for each in books.invoices for day in (each.issue_date, each.paid_date, each.last_paid_date)]
    days += [each.date for each in books.credits]
    for receipt in books.receipts:
        days += [receipt.date, receipt.reversed_on, *(each.date for each in receipt.allocations)]
    return max((day for day in days if day and day <= today), default=today)


def prepare(books: Books, batch: ImportBatch) -> Prepared:
    """Add the file's new customers, follow renamings, and return its records with its claim to be complete."""
    is_undeclared = batch.lists_all_unpaid is None
    view = _view(books, batch)
    documents: list[InvoiceRecord | ReceiptRecord] = [*books.invoices, *books.receipts]
    names = [each.customer for each in documents if getattr(each, "standing", None) != Standing.VOID]
    names += [each.customer for each in books.credits]
    ids = {each.customer: each.customer_id for each in documents if each.customer_id}
    known, new = match_parties(names, {"source": view.source, "batch_id": batch.pk}, ids)
    spellings = {*names, *(each.customer for each in books.invoices), *(each.customer for each in books.voided_credits)}
    parties = {name: known[key] for name in spellings if (key := name_key(name)) in known}
    listing = _listing(books, view, parties)
    renamed = follow_renames(view, listing)
    survivors = Party.objects.in_bulk(renamed.values())
    parties = {name: survivors.get(renamed.get(party.pk), party) for name, party in parties.items()}
    _void_what_has_gone(books, view, listing)
    if states_balances(books):
        batch.balances = _balances(books, parties)
    if view.coverage.balances and (members := Snapshot(batch).members) is not None:
        view = replace(view, coverage=replace(view.coverage, parties=members.union(listing)))
    if view.coverage == NOTHING and states_balances(books):
        claim = _unclaimed(books, view, listing, may_ask=is_undeclared)
    else:
        claim = examine(view, listing, EVERY_KIND - set(books.lacks))
        claim = replace(claim, doubt=_why_partial(books, claim) or claim.doubt)
    counts = Counter({"new customers": new - len(renamed), "renamed customers": len(renamed)})
    return Prepared(claim, listing, parties, counts)


def load_books(books: Books, batch: ImportBatch) -> tuple[Counter[str], list[str]]:
    """Return what changed, by its name on the page, and the warnings."""
    report(batch, Stage.CUSTOMERS)
    prepared = prepare(books, batch)
    claim, counts = prepared.claim, prepared.counts
    counts["new contacts"] = load_contacts_of_books(books, prepared.parties, claim.view.source, batch)
    shows_payments = states_balances(books) or books.receipts
    stored = report_of(claim, batch.answers.get(PARTIAL), complete_to=batch.books_date if shows_payments else None)
    stored.digest = store.digest_of(prepared.listing)
    batch.lists_all_unpaid = claim.view.coverage.balances and stored.trust == Report.Trust.COMPLETE
    batch.state = ImportBatch.State.LOADED  # So that it is among the snapshots from here on.
    batch.save(update_fields=["state", "books_date", "lists_all_unpaid", "group", "shows_credits", "balances"])
    _narrow_earlier_groups(batch)
    report(batch, Stage.INVOICES)
    counts += submit(stored, prepared.listing).counts
    review_claim(stored, claim, batch.file_name)
    counts["questions to review"] += stored.trust == Report.Trust.ASKED
    return counts, _warnings(books, batch, claim, stored.trust)


def _view(books: Books, batch: ImportBatch) -> View:
    today = current_tenant().today()
    evident = evident_books_date(books, today)
    day = batch.books_date = batch.books_date or evident
    if day > today:
        raise MunshiError("The books cannot be complete up to a day that has not come yet.")
    if batch.lists_all_unpaid is None or not states_balances(books):
        batch.lists_all_unpaid = books.coverage == read.Coverage.OPEN_ITEMS
    source = books.package or books.layout
    batch.company, batch.group, batch.period_start = books.company[:200], books.group[:200], books.period_start
    batch.shows_credits, batch.stated_totals = books.shows_credits, books.stated_totals
    if books.may_show_credits and not books.shows_credits:  # If it listed some before, they have all been used.
        batch.shows_credits = snapshots().filter(shows_credits=True, reports__source=source).exists()
    coverage = NOTHING
    if batch.lists_all_unpaid:
        coverage = Coverage(
            balances=True, remainders=batch.shows_credits or (None if books.may_show_credits else False)
        )
    elif books.lists_every:
        first = min((each.date for each in books.receipts), default=day)
        coverage = Coverage(documents=frozenset(map(Kind, books.lists_every)), start=books.period_start or first)
    # With no date of its own, a list of balances may have been exported on any day since its last entry.
    is_proven = books.as_of or books.receipts or any(each.paid_date or each.last_paid_date for each in books.invoices)
    until = today if day == evident and not is_proven and states_balances(books) else day
    return View(channel=Channel.FILE, source=source, day=day, until=until, batch=batch.pk, coverage=coverage)


def _listing(books: Books, view: View, parties: dict[str, Party]) -> Listing:
    """Records are kept under the party that the file names, even a merged one, so that the merge can be undone."""
    merged = {
        key: party
        for party, *keys in Merge.objects.values_list("party", "party__name_key", "party__books_key")
        for key in keys
    }
    filed = {name: merged.get(name_key(name), party.pk) for name, party in parties.items()}
    listing: Listing = defaultdict(Records)
    seen: Counter[int] = Counter()

    def identity(party: int, external_id: str, *looks: object, is_invoice: bool = False) -> dict[str, Any]:
        key = file_key(view.source, external_id, is_invoice=is_invoice) if external_id else key_of(party, *looks)
        seen[key] += 1
        return {"key": key if seen[key] == 1 else key_of(key, seen[key]), "external_id": external_id}

    columns = set(books.columns.values())
    is_a_list = books.coverage != read.Coverage.MOVEMENTS
    blank_is_unpaid = bool(columns & {"paid", "paid_date"}) and "balance" not in columns
    for each in (each for each in books.invoices if each.customer in filed):
        party, is_void = filed[each.customer], each.standing == Standing.VOID
        is_stated = each.settled is not None or (is_a_list and (view.coverage.balances or not each.amount_known))
        due_date = max((part.due_date for part in each.instalments), default=each.due_date)
        bill = Bill(
            **identity(party, each.external_id, number_key(each.number), each.issue_date, is_invoice=True),
            kind=_KINDS[each.standing],
            number=each.number,
            date=each.issue_date,
            due_date=due_date or assumed_due_date(parties[each.customer], each.issue_date),
            due_assumed=due_date is None,
            instalments=tuple((part.due_date, part.amount) for part in each.instalments),
            currency=each.currency,
            amount=each.amount,
            amount_known=each.amount_known,
            balance=each.amount - (each.settled or 0) if is_stated else None,
            paid_on=each.paid_date,
            is_unpaid=blank_is_unpaid and not is_stated,
            ended=max(view.day, each.issue_date) if is_void else None,
            end_reason="Void in the books" if is_void else "",
            draws=tuple((advance.number, advance.amount) for advance in each.advances),
            against=each.against,
            later=each.later,
        )
        listing[party].bills.append(bill)
    for paid in (each for each in (*books.receipts, *books.refunded) if each.customer in filed):
        party, is_cash = filed[paid.customer], paid.kind == CreditKind.RECEIPT
        shares = tuple(
            Share(amount=part.amount, number=part.number, issue_date=part.issue_date, date=part.date)
            for part in paid.allocations
        )
        money = Money(
            **identity(party, paid.external_id, "paid", paid.date, paid.amount),
            kind=Kind.RECEIPT if is_cash else Kind.CREDIT_NOTE,
            number=(paid.reference or paid.number if is_cash else paid.number)[:100],
            date=paid.date,
            currency=paid.currency,
            amount=paid.amount,
            reason=_REASONS.get(paid.kind, ""),
            shares=shares if shares or books.package else None,  # A plain list may just not say.
            names=tuple(advance.number for advance in paid.advances),
            ended=paid.reversed_on and max(paid.reversed_on, paid.date),
            end_reason=BOUNCED if paid.reversed_on else "",
            later=paid.later,
        )
        listing[party].credits.append(money)
    for left in (each for each in (*books.credits, *books.voided_credits) if each.customer in filed):
        party = filed[left.customer]
        said: dict[str, Any] = {
            "number": left.number,
            "date": left.date,
            "currency": left.currency,
            "amount": left.unapplied,
        }
        listing[party].credits.append(
            Money(**identity(party, "", "left", left.number, left.date), kind=Kind.REMAINDER, **said)
        )
    return dict(listing)


def _void_what_has_gone(books: Books, view: View, listing: Listing) -> None:
    """Void what the file's ids show to be cancelled, to be another customer's now, or to have left its voucher."""
    listed = {
        (type(each), each.external_id): party
        for party, own in listing.items()
        for each in (*own.bills, *own.credits)
        if each.external_id
    }
    if not (listed or books.voided_ids):
        return
    family, ended = store.families(listing), {*books.voided_ids, *books.voucher_ids}
    for model, kind in ((Invoice, Bill), (Credit, Money)):
        rows = model.objects.filter(source=view.source, batch__isnull=False).exclude(external_id="")
        for party, external_id in rows.values_list("party", "external_id"):
            keys = (file_key(view.source, external_id, is_invoice=kind is Bill),)
            if (now := listed.get((kind, external_id))) and family[now] != party:
                listing.setdefault(party, Records()).voids.append(Void(keys=keys, moved=True))
            elif not now and not ended.isdisjoint(accumulate(external_id.split(":"), "{}:{}".format)):
                listing.setdefault(party, Records()).voids.append(Void(keys=keys, reason="Cancelled in the books"))


def _unclaimed(books: Books, view: View, listing: Listing, *, may_ask: bool) -> Claim:
    """A plain list settles nothing by silence. But one that repeats most unpaid invoices may list them all."""
    claim = examine(
        replace(view, coverage=Coverage(balances=True, remainders=books.shows_credits)), listing, EVERY_KIND
    )
    # A list that has paid invoices too may be an export of a period, and says nothing of those before it.
    start = min(each.issue_date for each in books.invoices) if any(map(_is_paid, books.invoices)) else date.min
    missing = sum(each.day >= start for each in claim.left_out)
    if may_ask and 0 < missing <= claim.listed:
        doubt = f"It has most of the invoices that were unpaid, and leaves out {missing:,}, which may have been paid."
        return replace(claim, doubt=doubt)
    return Claim(view, claim.left_out)


def _is_paid(invoice: InvoiceRecord) -> bool:
    return invoice.settled == invoice.amount


def _why_partial(books: Books, claim: Claim) -> str:
    """Return what the file itself shows of being only a part, if anything."""
    if not (claim.view.coverage.balances and claim.left_out):
        return ""
    ours, latest = net_owed(books), snapshots().first()
    if any(abs(ours.get(currency, 0) - stated) > ROUNDING for currency, stated in books.stated_totals.items()):
        return "Its rows do not add up to its own total."
    start = books.period_start or date.min
    if (before := sum(each.day < start for each in claim.left_out)) and all(
        each.issue_date >= start for each in books.invoices
    ):
        since = format_day(start, current_tenant().locale)
        return f"It starts on {since}, and leaves out {counted(before, 'earlier unpaid invoice')}."
    is_other_group = latest and books.group and name_key(books.group) != name_key(latest.group)
    if is_other_group and claim.view.coverage.parties is None and len({each.customer for each in books.invoices}) == 1:
        return f"It covers only “{books.group}”."
    return ""


def _narrow_earlier_groups(batch: ImportBatch) -> None:
    """Once a second group of ledgers appears, each earlier snapshot of a group covers only that group's customers."""
    if batch.group and Snapshot(batch).members is not None:
        earlier: Any
        for earlier in Report.objects.filter(coverage__parties=None, coverage__balances=True).exclude(batch__group=""):
            earlier.coverage["parties"] = sorted(Snapshot(earlier.batch).members or ())
            earlier.save(update_fields=["coverage"])


def _warnings(books: Books, batch: ImportBatch, claim: Claim, trust: str) -> list[str]:
    today, warnings = current_tenant().today(), []
    if trust == Report.Trust.ASKED:
        warnings.append(f"{claim.doubt} Nothing that it leaves out is settled until you answer on the Reviews page.")
    elif claim.left_out and states_balances(books) and not batch.lists_all_unpaid:
        warnings.append(f"Not in this file, and still counted as owed: {counted(len(claim.left_out), 'invoice')}.")
    if future := sum(max(each.issue_date, each.paid_date or today) > today for each in books.invoices):
        warnings.append(f"Dates after today, on {future:,} of the invoices, count only once those days come.")
    return warnings + ([NO_CREDITS] if states_balances(books) and not batch.shows_credits else [])


def _balances(books: Books, parties: dict[str, Party]) -> list[tuple[int, str, str, str, int]]:
    """Return each open item, in the order of `Balance`."""
    owed = [
        (each.customer, each.currency, each.number, each.issue_date, each.amount - (each.settled or 0))
        for each in books.invoices
        if each.standing == Standing.ISSUED
    ]
    owed += [(each.customer, each.currency, each.number, each.date, -each.unapplied) for each in books.credits]
    return [
        (parties[name].pk, currency, number, day.isoformat(), amount)
        for name, currency, number, day, amount in owed
        if amount
    ]
