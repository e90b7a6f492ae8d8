"""Makes documents agree with stated balances, by adjustments that give way when the real documents come."""

from copy import copy
from dataclasses import replace
from datetime import date
from typing import Any

from ledger.intake.records import EVERY_KIND, TYPED, Bill, Kind, View, derived_key
from ledger.intake.settling.account import (
    BOOKED_LATE,
    NEVER,
    Account,
    Adjustment,
    Invoice,
    total,
)
from ledger.intake.settling.matching import speaks_for

OWED_AGAIN = "Owed again in the books"


def paid_between(invoice: Invoice, view: View) -> tuple[int, int]:
    """Return the least and the most that the view can have seen paid, since a day's entries may follow its export."""
    least = most = 0
    for tie in invoice.ties:
        credit = tie.credit
        if credit.ever_counts and tie.after < view.order:
            ended = credit.ended or date.max
            least += tie.amount if tie.date < view.day and ended > view.until else 0
            most += tie.amount if tie.date <= view.until and ended >= view.day else 0
    return least, most


def _unexplained(paid: int, invoice: Invoice, view: View) -> int:
    """Return how far a figure for what is paid lies above, or below, what the documents can account for."""
    if not invoice.ties:
        return paid
    least, most = paid_between(invoice, view)
    return max(paid - most, 0) + min(paid - least, 0)


def adjusted_on(adjustments: list[Adjustment], day: date) -> int:
    """Add up the adjustments that count on that day. One that the books overruled before an upgrade never counts."""
    standing = (adjustment for adjustment in adjustments if not (adjustment.carried and adjustment.carried.ended))
    return total(adjustment for adjustment in standing if (adjustment.ended or date.max) > day) if adjustments else 0


def refit(account: Account) -> None:
    """Fit the money of each touched invoice to it again. An adjustment shrinks to what is still unexplained."""
    for invoice in account.touched:
        account.unsettled[invoice] = None
        if invoice.ties or invoice.adjustments or invoice.record.implied:
            _fit_ties(account, invoice)
            _shrink(invoice)
    account.touched = {}


def _fit_ties(account: Account, invoice: Invoice) -> None:
    """Fit the money tied to an invoice into its amount, earliest first. What does not fit is unapplied."""
    record = invoice.record
    if not record.amount_known and not invoice.adjustments:
        standing = sum(tie.stated for tie in invoice.ties if tie.credit.stands)
        least = max([standing, *(tie.stated for tie in invoice.ties if tie.credit.ever_counts)])
        invoice.amount = least if record.implied else max(least, invoice.amount)
    room = invoice.amount - total(adjustment for adjustment in invoice.adjustments if adjustment.amount < 0)
    for tie in sorted(invoice.ties, key=lambda tie: tie.date):
        credit = tie.credit
        fits = record.kind == Kind.ISSUED and record.currency == credit.record.currency
        fits = fits and invoice.ever_counts and credit.ever_counts
        tie.amount = min(tie.stated, invoice.amount if credit.ended else room) if fits else 0
        room -= 0 if credit.ended else tie.amount
        account.unsettled[credit] = None
        cut(credit.adjustments, -credit.left)


def _shrink(invoice: Invoice) -> None:
    """Reduce each of the invoice's adjustments to what its documents still leave unexplained."""
    for place, adjustment in enumerate(invoice.adjustments):
        paid = invoice.amount - adjustment.balance if adjustment.paid is None else adjustment.paid
        needed = _unexplained(
            paid - adjusted_on(invoice.adjustments[:place], adjustment.view.day), invoice, adjustment.view
        )
        if not adjustment.is_first:
            adjustment.amount = min(max(needed, min(adjustment.amount, 0)), max(adjustment.amount, 0))
        elif invoice.record.amount_known:  # Whatever was billed beyond the first balance had been settled by then.
            adjustment.amount, adjustment.is_first = max(needed, 0), False
        elif needed < 0:
            invoice.amount -= needed
    if invoice.stands:
        cut(invoice.adjustments, -invoice.left)
        cut(invoice.adjustments, invoice.left - invoice.amount, sign=-1)


def cut(adjustments: list[Adjustment], excess: int, *, sign: int = 1) -> None:
    """Take `excess` off the adjustments of one sign, latest first, as if it had never been there."""
    for adjustment in reversed(adjustments):
        if not adjustment.ended and (part := min(excess, sign * adjustment.amount)) > 0:
            adjustment.amount, excess = adjustment.amount - sign * part, excess - part


def adjust(account: Account, invoice: Invoice, view: View, amount: int, **said: Any) -> Adjustment:
    """Add an adjustment to the invoice, for what the view's balance needs."""
    earliest = max(min(invoice.balance_stated_at[0], view.day), invoice.record.date)
    invoice.adjustments.append(
        adjustment := Adjustment(amount, view, earliest, account.serial(invoice.keys[0]), **said)
    )
    return adjustment


def state_listed(account: Account, invoice: Invoice, view: View, said: Bill, *, is_new: bool) -> None:
    """Make the invoice agree with whatever its line in the view shows of being open."""
    if is_new and (said.amount_known or said.balance is None) and not said.paid_on:
        _settle_by_snapshot(account, invoice, view)
    if invoice.is_repeated and invoice.left == said.balance and not invoice.ties:
        invoice.balance_stated_at = view.order
    elif said.balance is not None:
        state_balance(account, invoice, view, said.balance, said)
    elif said.is_unpaid:  # It reopens what lists had closed, and says nothing against the books' receipts.
        if invoice.left <= 0:
            _take_back(account, invoice, view.day, invoice.amount)
        invoice.balance_stated_at, account.unsettled[invoice] = view.order, None


def state_balance(account: Account, invoice: Invoice, view: View, balance: int, said: Bill | None = None) -> None:
    """Make the invoice's open amount on the view's day equal that balance. `said` is None for a view's silence."""
    is_bare = said is None or not said.amount_known
    if not invoice.record.amount_known and said and invoice.balance_stated_at == NEVER:
        invoice.amount = max(invoice.amount if invoice.ties else 0, balance + paid_between(invoice, view)[1])
        adjust(account, invoice, view, 0, balance=balance, is_first=True)
    elif balance > invoice.amount:
        invoice.amount, invoice.record = balance, replace(invoice.record, amount_known=False, instalments=())
        invoice.applied = None
    if invoice.ties:
        _fit_ties(account, invoice)
    paid = invoice.amount - balance
    missing = _unexplained(paid - adjusted_on(invoice.adjustments, view.day), invoice, view)
    paid_on = said.paid_on if said else None
    if missing < 0:
        missing += _take_back(account, invoice, view.day, -missing)
    if paid_on and missing >= 0 and invoice.adjustments:
        _date_settlements(invoice, paid_on, is_last=not missing)
    if missing:
        adjust(account, invoice, view, missing, paid=None if is_bare else paid, balance=balance, paid_on=paid_on)
        cut(invoice.adjustments, -invoice.left)
    invoice.balance_stated_at, account.unsettled[invoice] = view.order, None


def _take_back(account: Account, invoice: Invoice, day: date, wanted: int) -> int:
    """End that much of the settlements, latest first, and return how much there was to end."""
    taken = 0
    for place, settlement in reversed(list(enumerate(invoice.adjustments))):
        if not settlement.ended and (part := min(wanted - taken, settlement.amount)) > 0:
            if part < settlement.amount:
                settlement.amount -= part
                invoice.adjustments.insert(place + 1, settlement := copy(settlement))
                settlement.amount, settlement.serial, settlement.carried = part, account.serial(invoice.keys[0]), None
            settlement.ended, settlement.end_reason, taken = day, OWED_AGAIN, taken + part
    return taken


def _date_settlements(invoice: Invoice, paid_on: date, *, is_last: bool) -> None:
    """Date the invoice's settlements, or correct their dates, by the day of the last payment that a list gives."""
    settlements = [adjustment for adjustment in invoice.adjustments if adjustment.amount > 0 and not adjustment.ended]
    if any(tie.date >= paid_on for tie in invoice.ties if tie.credit.stands):
        return
    for settlement in settlements:
        if (is_last and settlement is settlements[-1]) or (settlement.paid_on or settlement.view.day) > paid_on:
            settlement.paid_on = paid_on


def settle_unlisted(account: Account, view: View) -> None:
    """Settle the open invoices that a list of all open invoices leaves out."""
    for invoice in account.with_something_left(Bill):
        if invoice.balance_stated_at != view.order and speaks_for(view, invoice):
            settle_omitted(account, invoice, view)
    account.snapshots.append(view)
    account.unexplained = {}
    account.twins = {key: pair for key, pair in account.twins.items() if not view.coverage.includes(pair[1].party)}


def settle_omitted(account: Account, invoice: Invoice, view: View) -> None:
    """Settle an invoice that a list of all open ones leaves out. About a typed one, a person is asked instead."""
    if invoice.origin.source != TYPED:
        state_balance(account, invoice, view, 0)
    elif view.id > invoice.first_report:
        account.omitted.add(invoice)


def _settle_by_snapshot(account: Account, invoice: Invoice, view: View) -> None:
    """Settle a newly seen invoice that an earlier list of all open invoices lacked.

    It may only have been entered late, so a person is asked unless the view says how much of it is open.
    """
    record = invoice.record
    since = record.date if record.against else record.date + BOOKED_LATE
    snapshot = next(
        (earlier for earlier in account.snapshots if earlier.day > since and earlier.coverage.includes(invoice.party)),
        None,
    )
    if snapshot and invoice.left and (record.against or not _tells_all_of(view, invoice)):
        state_balance(account, invoice, snapshot, 0)
        if invoice.adjustments and not record.against and record.balance is None and not record.is_unpaid:
            _doubt(account, invoice, invoice.adjustments[-1])


def _tells_all_of(view: View, invoice: Invoice) -> bool:
    """Say whether the view lists every invoice and receipt since this invoice's date."""
    coverage = view.coverage
    return coverage.documents >= EVERY_KIND - {Kind.CREDIT_NOTE} and view.spans(invoice.record.date)


def drop_adjustments(account: Account, view: View) -> None:
    """Drop the adjustments of each invoice whose whole life the view documents.

    Where the view covers only the days of an adjustment, and still does not explain it, that adjustment is put in
    doubt.
    """
    coverage = view.coverage
    for invoice in account.invoices if coverage.documents >= {Kind.ISSUED, Kind.RECEIPT} else ():
        if invoice.record.against or not coverage.includes(invoice.party):
            continue
        if _tells_all_of(view, invoice):
            invoice.balance_stated_at = view.order if invoice.record.amount_known else invoice.balance_stated_at
            if invoice.adjustments:
                invoice.adjustments = [
                    adjustment for adjustment in invoice.adjustments if adjustment.view.until > view.day
                ]
                account.touched[invoice] = None
            continue
        for adjustment in invoice.adjustments:
            began_within = ((adjustment.paid_on or adjustment.earliest) - coverage.start).days >= -1
            if began_within and adjustment.view.until < view.day:
                _doubt(account, invoice, adjustment)


def doubt_key(invoice: Invoice, adjustment: Adjustment) -> int:
    return derived_key(invoice.keys[0], -adjustment.view.day.toordinal())


def _doubt(account: Account, invoice: Invoice, adjustment: Adjustment) -> None:
    """Put an adjustment to review, or apply the answer that a person has already given."""
    if (is_settled := account.answer(doubt_key(invoice, adjustment))) is None:
        account.unexplained[adjustment] = invoice
    elif not is_settled and adjustment.amount > 0:
        adjustment.amount, account.unsettled[invoice] = 0, None


def draw_advances(account: Account, invoice: Invoice, view: View, said: Bill) -> None:
    """Settle a sale by the advances that it used from before its Day Book, whether or not the ledger has them."""
    draws: list[Adjustment] = []
    on_its_day = replace(view, day=said.date, until=said.date)
    # A ledger that is carried over may have the advance on this invoice already, from a later day.
    found = [tie.amount for tie in invoice.ties if tie.credit.stands and tie.credit.record.date <= said.date < tie.date]
    for name, amount in said.draws:
        if amount in found:
            found.remove(amount)
            continue
        draws.append(Adjustment(amount, on_its_day, said.date, -1 - len(draws), total(draws) + amount, advance=name))
    invoice.adjustments = draws + [adjustment for adjustment in invoice.adjustments if adjustment.advance is None]
    account.touched[invoice] = None
