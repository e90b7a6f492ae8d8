"""Turns a file of invoices, balances or receipts into a report for the intake."""

from collections import Counter
from dataclasses import dataclass, replace

from ledger.erasure.names import ErasedNames
from ledger.importing.records import Books, InvoiceRecord, ReceiptRecord, Standing
from ledger.intake import store
from ledger.intake.actions import submit
from ledger.intake.completeness import Claim, is_in_review, report_of, review_claim
from ledger.intake.records import (
    Listing,
)
from ledger.intake.redacting import redact_arriving
from ledger.intake.renames import follow_renames
from ledger.models import ImportBatch, Party, Report
from ledger.names import name_key
from ledger.queries.snapshots import Snapshot
from ledger.sources.files.claims import claim_of, narrow_earlier_groups, states_balances, view_of_file
from ledger.sources.files.contacts import load_contacts_of_books
from ledger.sources.files.listing import listing_of, void_what_has_gone
from ledger.sources.files.namesakes import place_namesakes, take_from_namesakes
from ledger.sources.files.parties import match_parties
from ledger.sources.files.profiles import load_profiles
from ledger.sources.files.progress import Stage, report_stage
from ledger.wording import counted
from tenants.context import current_tenant

NO_CREDITS = "This layout cannot show credit notes or money paid on account. Customers may owe less."
PARTIAL = "partial"  # The topic of the question whether a file is as complete as it claims.


@dataclass(frozen=True)
class Prepared:
    """A file's records, matched to parties and ready to submit."""

    books: Books  # With each namesake under the ledger's name for it.
    claim: Claim
    listing: Listing
    parties: dict[str, Party]  # By each name as the file spells it.
    counts: Counter[str]


def prepare(books: Books, batch: ImportBatch) -> Prepared:
    """Add the file's new customers, follow renamings, and return its records with its claim to be complete."""
    is_undeclared = batch.lists_all_unpaid is None
    books = place_namesakes(books)
    view = view_of_file(books, batch)
    documents: list[InvoiceRecord | ReceiptRecord] = [*books.invoices, *books.receipts]
    names = [document.customer for document in documents if getattr(document, "standing", None) != Standing.VOID]
    names += [credit.customer for credit in books.credits]
    ids = {document.customer: document.customer_id for document in documents if document.customer_id}
    known, new = match_parties(names, {"source": view.source, "batch_id": batch.pk}, ids)
    spellings = {
        *names,
        *(invoice.customer for invoice in books.invoices),
        *(credit.customer for credit in books.voided_credits),
    }
    parties = {name: known[key] for name in spellings if (key := name_key(name)) in known}
    named = ((party, profile) for profile in books.profiles if (party := known.get(name_key(profile.customer))))
    detailed = load_profiles(named, corrects=False, has_codes=not books.package)
    listing = redact_arriving(listing_of(books, view, parties))  # So that its numbers compare with the ledger's.
    renamed = follow_renames(view, listing)
    survivors = Party.objects.in_bulk(renamed.values())
    parties = {name: survivors.get(renamed.get(party.pk), party) for name, party in parties.items()}
    void_what_has_gone(books, view, listing)
    take_from_namesakes(books, parties, listing)
    if states_balances(books):
        batch.balances = _balances(books, parties)
    if view.coverage.balances and (members := Snapshot(batch).members) is not None:
        view = replace(view, coverage=replace(view.coverage, parties=members.union(listing)))
    claim = claim_of(books, view, listing, is_undeclared=is_undeclared)
    counts = Counter({"new customers": new - len(renamed), "renamed customers": len(renamed)})
    counts["customers with new details"] = detailed
    return Prepared(books, claim, listing, parties, counts)


def load_books(books: Books, batch: ImportBatch) -> tuple[Counter[str], list[str]]:
    """Load the file. Return what changed, by its name on the page, and the warnings."""
    report_stage(batch, Stage.CUSTOMERS)
    prepared = prepare(books, batch)
    books, claim, counts = prepared.books, prepared.claim, prepared.counts
    counts["new contacts"] = load_contacts_of_books(books, prepared.parties, claim.view.source, batch)
    shows_payments = states_balances(books) or books.receipts
    stored = report_of(claim, batch.answers.get(PARTIAL), complete_to=batch.books_date if shows_payments else None)
    stored.digest = store.digest_of(prepared.listing)
    batch.lists_all_unpaid = claim.view.coverage.balances and stored.trust == Report.Trust.COMPLETE
    batch.state = ImportBatch.State.LOADED  # So that it is among the snapshots from here on.
    batch.save(update_fields=["state", "books_date", "lists_all_unpaid", "group", "shows_credits", "balances"])
    narrow_earlier_groups(batch)
    report_stage(batch, Stage.INVOICES)
    counts += submit(stored, prepared.listing).counts
    review_claim(stored, claim, batch.file_name)
    counts["questions to review"] += (is_asked := is_in_review(stored))
    return counts, _warnings(books, batch, claim, is_asked=is_asked)


def _warnings(books: Books, batch: ImportBatch, claim: Claim, *, is_asked: bool) -> list[str]:
    today, warnings = current_tenant().today(), []
    if is_asked:
        warnings.append(f"{claim.doubt} Nothing that it leaves out is settled until you answer on the Reviews page.")
    elif claim.left_out and states_balances(books) and not batch.lists_all_unpaid:
        warnings.append(f"Not in this file, and still counted as owed: {counted(len(claim.left_out), 'invoice')}.")
    if future := sum(max(invoice.issue_date, invoice.paid_date or today) > today for invoice in books.invoices):
        warnings.append(f"Dates after today, on {future:,} of the invoices, count only once those days come.")
    return warnings + ([NO_CREDITS] if states_balances(books) and not batch.shows_credits else [])


def _balances(books: Books, parties: dict[str, Party]) -> list[tuple[int, str, str, str, int]]:
    """Return each open item as a tuple of the fields of `queries.snapshots.Balance`."""
    owed = [
        (
            invoice.customer,
            invoice.currency,
            invoice.number,
            invoice.issue_date,
            invoice.amount - (invoice.settled or 0),
        )
        for invoice in books.invoices
        if invoice.standing == Standing.ISSUED
    ]
    owed += [
        (credit.customer, credit.currency, credit.number, credit.date, -credit.unapplied) for credit in books.credits
    ]
    erased, nobody = ErasedNames.by_party(), ErasedNames(())
    return [
        (parties[name].pk, currency, erased.get(parties[name].pk, nobody).replace(number), day.isoformat(), amount)
        for name, currency, number, day, amount in owed
        if amount
    ]
