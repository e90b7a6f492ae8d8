"""The steps of loading a file of invoices, balances or receipts, in their order."""

from collections import Counter
from dataclasses import replace
from datetime import date

from ledger.importing.records import Books, Coverage, Standing
from ledger.loading.bounces import join_bounces
from ledger.loading.contacts import load_contacts_of_books
from ledger.loading.credit_notes import load_credit_notes, remainders
from ledger.loading.fitting import fit_invoices, new_money
from ledger.loading.invoices import InvoiceLoader
from ledger.loading.load import Load, states_balances
from ledger.loading.matching import Register, match_invoices
from ledger.loading.omissions import settle_by_later_snapshots, settle_unlisted
from ledger.loading.parties import load_parties
from ledger.loading.progress import Stage, report
from ledger.loading.provisional import restore_provisional, set_aside_provisional
from ledger.loading.receipts import ReceiptLoader
from ledger.loading.settlements import load_settlements
from ledger.loading.unapplied import fit_unapplied
from ledger.loading.vouchers import absorbed_vouchers, without_absorbed
from ledger.models import ImportBatch, Party
from ledger.queries.snapshots import snapshots
from tenants.context import current_tenant
from tenants.errors import MunshiError

NO_CREDITS = "This layout cannot show credit notes or money paid on account. Customers may owe less."


def evident_books_date(books: Books, today: date) -> date:
    """The day that the file states, or else the latest on which it shows something happening."""
    if books.as_of:
        return min(books.as_of, today)
    days = [day for each in books.invoices for day in (each.issue_date, each.paid_date, each.last_paid_date)]
    days += [each.date for each in books.credits]
    for receipt in books.receipts:
        days += [receipt.date, receipt.reversed_on, *(each.date for each in receipt.allocations)]
    return max((day for day in days if day and day <= today), default=today)


def load_books(books: Books, batch: ImportBatch) -> tuple[Counter[str], list[str]]:
    """What changed, by its name on the page, and the warnings."""
    today = current_tenant().today()
    if books.may_show_credits and _has_shown_credits(books):
        books = replace(books, shows_credits=True)
    load = _begin(books, batch, today)
    books = load.books = without_absorbed(load)
    report(batch, Stage.CUSTOMERS)
    parties = load_parties(load)
    load_contacts_of_books(load, parties)
    if load.states_balances:
        batch.balances = _balances(books, parties)
    batch.state = ImportBatch.State.LOADED  # So that it is among the snapshots from here on.
    batch.save(update_fields=["state", "books_date", "lists_all_unpaid", "group", "shows_credits", "balances"])
    load_credit_notes(load, parties)

    report(batch, Stage.INVOICES)
    register = Register()
    matches, unlisted = match_invoices(load, register, parties)
    invoices, receipts = InvoiceLoader(load, register, parties), ReceiptLoader(load, register, parties)
    listed = invoices.run(matches)
    statements = invoices.statements + settle_unlisted(load, unlisted)

    report(batch, Stage.PAYMENTS)
    reopened = join_bounces(load, register)  # First, so that a second cheque for the same bill has room.
    receipts.run(listed)
    load.arrivals += new_money(register.by_id, receipts.placements, receipts.restated)
    paid = [register.by_id[each.invoice_id] for each in load.arrivals if each.invoice_id]
    typed = set_aside_provisional(statements, paid)
    settled = load_settlements(load, statements)
    fit_invoices(load, receipts.placements)
    restore_provisional(load, typed, settled)

    report(batch, Stage.CHECKING)
    reopened |= join_bounces(load, register)
    touched = reopened | {invoice for _, invoice in listed} | {register.by_id[each] for each in receipts.placements}
    load_settlements(load, settle_by_later_snapshots(load, touched))
    fit_invoices(load, {})
    fit_unapplied(load)
    if future := sum(max(each.issue_date, each.paid_date or today) > today for each in books.invoices):
        load.warnings.append(f"Dates after today, on {future:,} of the invoices, count only once those days come.")
    if load.states_balances and not books.shows_credits:
        load.warnings.append(NO_CREDITS)
    return load.counts, load.warnings


def _has_shown_credits(books: Books) -> bool:
    """If this firm's report listed some before, one that lists none means that they have all been used."""
    alike = snapshots().filter(shows_credits=True, group__iexact=books.group[:200])
    return remainders().filter(source=books.package, batch__in=alike.values("pk")).exists()


def _begin(books: Books, batch: ImportBatch, today: date) -> Load:
    evident = evident_books_date(books, today)
    batch.books_date = batch.books_date or evident
    if batch.books_date > today:
        raise MunshiError("The books cannot be complete up to a day that has not come yet.")
    if batch.lists_all_unpaid is None or not states_balances(books):
        batch.lists_all_unpaid = books.coverage == Coverage.OPEN_ITEMS
    batch.company, batch.group = books.company[:200], books.group[:200]
    batch.shows_credits, batch.stated_totals = books.shows_credits, books.stated_totals
    batch.period_start, batch.absorbed_vouchers = books.period_start, absorbed_vouchers(books)
    is_proven = books.as_of or any(each.paid_date or each.last_paid_date for each in books.invoices)
    return Load(books, batch, batch.books_date, today, date_is_a_guess=batch.books_date == evident and not is_proven)


def _balances(books: Books, parties: dict[str, Party]) -> list[tuple[int, str, str, str, int]]:
    """In the order of `Balance`."""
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
