"""Lays what people typed over the books. It is linked to its twin or put to review, and never alters their money."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from ledger.intake.records import NOT_THE_BOOKS, TYPED, Bill, Kind, Money, Records, View, Void, derived_key
from ledger.intake.settling import balances
from ledger.intake.settling.account import (
    BOOKED_LATE,
    PAYMENT_BOOKED_WITHIN,
    REPLACED_BY_BOOKS,
    SHORTFALL,
    Account,
    AnyDocument,
    Credit,
    Doubt,
    Invoice,
    Line,
    line_of,
    new_document,
    total,
)
from ledger.intake.settling.allocating import bind, hold_to_allocations, place, room, settlement_keys
from ledger.intake.settling.banked import Bank, may_be_misbooked
from ledger.intake.settling.bounces import may_take_back, take_back_returns

NOTE_BOOKED_WITHIN = timedelta(days=45)  # A credit note or a write-off may wait for the next month's closing.
REMOVED = "Removed in review"

Entry = tuple[View, int, Records]  # With the party that it was typed for.


@dataclass(eq=False, slots=True)
class Placed:
    """An amount of a credit that a person has set against an invoice."""

    credit: Credit
    invoice: Invoice
    amount: int
    by_hand: bool
    since: date | None = None


@dataclass(eq=False, slots=True)
class Typed:
    """A credit that a person entered, with the invoices that it was for and what matching has found of it."""

    credit: Credit
    invoices: set[AnyDocument]
    near: list[Credit] = field(default_factory=list)  # The books' money that puts it in doubt.
    deducted: int = 0  # From a bank's credit, which the books may record before deductions.
    explains: list[tuple[Invoice, int]] = field(default_factory=list)  # The balances that fell because of it.


def void_by_hand(account: Account, entries: list[Entry]) -> None:
    """Apply the voids that people entered. If the books have since changed a voided document, ask again instead."""
    voids = [(view, void) for view, _, records in entries for void in records.voids]
    entered = {money.key: money for _, _, records in entries for money in records.credits}
    # A returned cheque may have settled several bills, and the books would debit it whole.
    cheques = {view.id: entered[key] for view, void in voids for key in void.keys if key in entered}
    for view, void in voids:
        if (document := account.named(void.keys)) is None:
            _end_settlement(account, void, view, cheques.get(view.id))
        elif _may_void(account, document, void, view):
            document.end(void.on, document.end_reason or void.reason)
            account.voided_by_hand.add(document)
            account.touch(document)
    for invoice in account.omitted:
        if invoice.origin.source == TYPED and invoice.stands and account.answer(invoice.keys[0]) is False:
            invoice.end(None, REMOVED)
            account.touch(invoice)
    take_back_returns(account, entered, voids)
    balances.refit(account)


def _may_void(account: Account, document: AnyDocument, void: Void, view: View) -> bool:
    if document.ended:
        return (void.on or document.record.date) < document.ended
    if not account.void_stands(line_of(document), _news_of(document, view), derived_key(void.keys[0], view.id)):
        return False
    return document.record.kind != Kind.RECEIPT or may_take_back(account, line_of(document), void, view)


def _news_of(document: AnyDocument, since: View) -> list[AnyDocument]:
    """Return the documents by which the books have changed or paid this one since that view."""
    is_changed = document.first_report < since.id < document.amounts[-1][0]
    if not isinstance(document.record, Bill):
        return [document] if is_changed else []
    paid = [tie.credit for tie in document.ties if tie.credit.stands and tie.credit.first_report > since.id]
    is_restated = any(
        adjustment.view.id > since.id and (adjustment.balance or adjustment.paid_on)
        for adjustment in document.adjustments
    )
    return paid or ([document] if is_changed or is_restated else [])


def _end_settlement(account: Account, void: Void, view: View, cheque: Money | None) -> None:
    """End the inferred settlement that a void names. `cheque` is the bank's credit that it stood for, if any."""
    for invoice in account.invoices:
        for adjustment in invoice.adjustments:
            if adjustment.amount > 0 and not set(void.keys).isdisjoint(settlement_keys(invoice, adjustment)):
                settled = Line(Kind.INFERRED, "", adjustment.earliest, adjustment.amount, invoice.record.currency)
                if may_take_back(account, Line.of(cheque) if cheque else settled, void, view):
                    adjustment.ended = void.on or adjustment.paid_on or adjustment.view.day
                    adjustment.end_reason = void.reason
                    account.touch(invoice)


def add_typed_money(account: Account, entries: list[Entry]) -> None:
    """Add typed and banked credits to the account, replacing those that the books also have, and allocate the rest."""
    allowed_for = [credit for credit in account.credits if credit.origin.source == TYPED]
    from_books = [credit for credit in account.credits if credit.origin.source != TYPED]
    typed, placed = _read(account, entries)
    bank = Bank(account, [entry.credit for entry in typed], from_books)
    for entry in typed:
        entry.near, entry.deducted = bank.give_way(entry.credit), bank.deducted[entry.credit]
    waiting = [entry for entry in typed if entry.credit.stands and entry.credit.record.goes_with is None]
    waiting.sort(key=lambda entry: bank.distance(entry.credit))
    if from_books:
        taken: dict[Credit, int] = defaultdict(int)
        taken |= {credit: credit.amount for twins in account.returned.values() for credit in twins}
        # Exact matches first, so that a near miss cannot take another payment's money.
        for entry in [entry for entry in waiting if not _match_exactly(entry, from_books, taken)]:
            _match_by_invoice(entry, from_books, taken, account.answers.get(entry.credit.record.key, (False, 0)))
    for entry in waiting:
        if entry.credit.stands and account.answer(entry.credit.keys[0]) is False:
            entry.credit.end(None, REMOVED)
    bank.follow_credits()
    for entry in (entry for entry in waiting if entry.explains):
        placed = [placing for placing in placed if placing.credit is not entry.credit]
        for invoice, amount in entry.explains:
            place(entry.credit, invoice, amount)
        if entry.credit.record.kind == Kind.WRITE_OFF:
            hold_to_allocations(entry.credit)
    for settlement in allowed_for:
        _give_way(settlement, placed)
    for placing in placed:
        credit = placing.credit
        if (twin := credit.replaced_by) and twin.record.shares is None and twin.record.kind == credit.record.kind:
            credit = twin  # The books do not say what the money was for, so the person's word on that stands.
        if credit.record.kind == Kind.WRITE_OFF:
            if credit.ever_counts and not bind(credit, placing.invoice, placing.since or date.min):
                credit.end(None, REPLACED_BY_BOOKS)
        elif place(credit, placing.invoice, placing.amount, placing.since or date.min):
            credit.allocations[-1].by_hand = placing.by_hand or credit is twin
    for entry in waiting:
        _review(account, entry, total(placing for placing in placed if placing.credit is entry.credit), from_books)
    for invoice in account.invoices if account.omitted else ():
        is_omitted = invoice in account.omitted and invoice.origin.source == TYPED and invoice.stands
        if is_omitted and room(invoice) and account.answer(invoice.keys[0]) is None:
            account.doubts.append(Doubt("typed_invoice", (invoice.keys[0],), [line_of(invoice)], []))


def _read(account: Account, entries: list[Entry]) -> tuple[list[Typed], list[Placed]]:
    """Add the entered credits to the account. Return them, and where people set money against invoices."""
    typed, placed = [], []
    for view, party, records in entries:
        for record in records.credits:
            credit = account.add(new_document(record, party, view))
            shares = [(account.named(share.keys), share) for share in record.shares or ()]
            placings = [
                Placed(credit, bill, share.amount, by_hand=False, since=share.date) for bill, share in shares if bill
            ]
            if record.kind == Kind.WRITE_OFF and not placings:
                credit.end(None, "Its invoice is no longer in the books")
            typed.append(Typed(credit, {placing.invoice for placing in placings}))
            placed += placings
        for void in (void for void in records.voids if account.debited.isdisjoint(void.keys)):
            found = account.named(void.keys)
            if found and found.origin.source in NOT_THE_BOOKS and found.record.kind != Kind.ISSUED:
                found.end(void.on, void.reason)
        for placement in records.placements:
            money, invoice = account.named(placement.credit), account.named(placement.invoice)
            if money and invoice and placement.amount > 0:
                placed.append(Placed(money, invoice, placement.amount, by_hand=True, since=placement.date))
            elif undone := [placing for placing in placed if (placing.credit, placing.invoice) == (money, invoice)]:
                placed.remove(min(undone, key=lambda placing: placing.amount != -placement.amount))
    return typed, placed


def _give_way(settlement: Credit, placed: list[Placed]) -> None:
    """Reduce a carried settlement by the typed money that its balance had allowed for, and that still stands."""
    for part in settlement.allocations:
        theirs = [
            placing
            for placing in placed
            if placing.invoice is part.invoice and placing.credit.origin.source in NOT_THE_BOOKS
        ]
        standing = total(placing for placing in theirs if placing.credit.ended in (None, part.invoice.ended))
        settlement.amount = part.amount = max(part.amount - standing, 0)
        if not part.amount:
            part.invoice.allocations.remove(part)


def _news(typed: Credit, from_books: list[Credit], taken: dict[Credit, int]) -> dict[Credit, int]:
    """Return the money that the books have brought since this was typed, less what other typed records were.

    A person who types a payment has seen the ledger. A bank's credit may be any money in it, whenever that came.
    """
    news, since = {}, 0 if typed.record.booked_from else typed.first_report
    for credit in from_books:
        if credit.record.currency == typed.record.currency and not credit.is_gone:
            before = [amount for report, amount in credit.amounts if report < since]
            if (amount := credit.amount - (before[-1] if before else 0) - taken[credit]) > 0:
                news[credit] = amount
    return news


def _could_be(typed: Credit, credit: Credit) -> bool:
    """Return whether the kinds and dates allow these to be the same money. A balance does not say what kind it was."""
    ours, theirs = typed.record, credit.record
    is_cash = ours.kind == Kind.RECEIPT
    if theirs.kind in (Kind.RECEIPT, Kind.CREDIT_NOTE) and is_cash != (theirs.kind == Kind.RECEIPT):
        return False
    before, after = (BOOKED_LATE, PAYMENT_BOOKED_WITHIN) if is_cash else (NOTE_BOOKED_WITHIN, NOTE_BOOKED_WITHIN)
    earliest = ours.date if theirs.is_on_account else theirs.earliest or theirs.date
    return (theirs.until or theirs.date) >= (ours.booked_from or ours.date - before) and earliest <= ours.date + after


def _match_exactly(typed: Typed, from_books: list[Credit], taken: dict[Credit, int]) -> bool:
    """Replace a typed credit by the books' money of the same amount, and say whether there was any.

    It may be one payment or one day's payments, on any invoices.
    """
    ours, news = typed.credit, _news(typed.credit, from_books, taken)
    fitting = [
        credit for credit in news if _could_be(ours, credit) and (not credit.ended or credit.ended > ours.record.date)
    ]
    fitting = [credit for credit in fitting if credit.ever_counts and not _went_with_its_invoice(credit)]
    if ours.record.is_another:  # Earlier money may be the very money that a person told it apart from.
        fitting = [credit for credit in fitting if (credit.record.until or credit.record.date) >= ours.record.date]
    fitting.sort(key=lambda credit: (not _paid_on(typed, credit), abs(credit.record.date - ours.record.date)))
    days = [
        [credit for credit in fitting if credit.record.date == one.record.date and credit.stands] for one in fitting
    ]
    # A person may type what a payment settled, with the tax that was withheld from it.
    notes = [credit for credit in news if credit.record.kind == Kind.CREDIT_NOTE and credit.stands]
    gross = [paid + [note for note in notes if note.record.date == paid[0].record.date] for paid in days if paid]
    for group in [*([credit] for credit in fitting), *days, *(gross if ours.record.kind == Kind.RECEIPT else [])]:
        is_corrected_to_it = len(group) == 1 and group[0].amount == ours.amount and not taken[group[0]]
        if is_corrected_to_it or sum(news[credit] for credit in group) in (ours.amount, ours.amount + typed.deducted):
            for credit in group:
                taken[credit] += ours.amount if is_corrected_to_it else news[credit]
            is_only_a_balance = all(credit.record.kind == Kind.INFERRED and credit.stands for credit in group)
            if is_only_a_balance and ours.record.kind != Kind.RECEIPT:
                _explain(typed, group)
            else:
                ours.end(None, REPLACED_BY_BOOKS)
                ours.replaced_by = group[0]
            return True
    return False


def _went_with_its_invoice(credit: Credit) -> bool:
    """Say whether the credit is an inferred settlement that ended only because its invoice was voided."""
    return credit.record.kind == Kind.INFERRED and any(part.invoice.ended for part in credit.allocations)


def _explain(typed: Typed, settlements: list[Credit]) -> None:
    """Keep a typed write-off or credit note in place of the inferred settlements that it accounts for."""
    typed.explains = [(part.invoice, part.amount) for settlement in settlements for part in settlement.allocations]
    for settlement in settlements:
        settlement.is_gone = True
        for part in settlement.allocations:
            part.invoice.allocations.remove(part)


def _paid_on(typed: Typed, credit: Credit) -> int:
    """Return how much of the books' credit went to the invoices that the typed one was for."""
    return total(
        allocation for allocation in credit.allocations if allocation.invoice in typed.invoices and not allocation.ended
    )


def _match_by_invoice(
    typed: Typed, from_books: list[Credit], taken: dict[Credit, int], answer: tuple[bool, int]
) -> None:
    """Reduce a typed payment by the books' later payments on the same invoices, which are the same money.

    Other money in the books that it might be is noted in `near`, for a person to judge.
    """
    is_other_money, answered = answer
    ours = typed.credit
    is_cash, left = ours.record.kind == Kind.RECEIPT, ours.amount
    for credit, amount in _news(ours, from_books, taken).items():
        if is_other_money and credit.amounts[-1][0] < answered:
            continue
        record = credit.record
        is_later = (record.until or record.date) >= ours.record.date
        if not credit.stands:
            is_unclear = credit.ended in (record.date, ours.record.date)  # It is only void, or bounced that very day.
            typed.near += [credit] if is_unclear and amount == ours.amount and _could_be(ours, credit) else []
        elif is_cash and is_later and _could_be(ours, credit) and (part := min(left, amount, _paid_on(typed, credit))):
            taken[credit], left = taken[credit] + part, left - part
            typed.near.append(credit)
        elif amount == ours.amount and is_later:
            typed.near.append(credit)
        elif ours.record.booked_from:
            typed.near += [credit] if _could_be(ours, credit) and may_be_misbooked(ours, credit, amount) else []
        elif _could_be(ours, credit) and (is_cash or (record.kind != Kind.RECEIPT and amount > ours.amount)):
            typed.near += [credit] if is_cash or not typed.invoices or _paid_on(typed, credit) else []
    if left:
        ours.amount = left
    else:
        ours.end(None, REPLACED_BY_BOOKS)
        ours.replaced_by = next(credit for credit in typed.near if credit in taken and _paid_on(typed, credit))


def _review(account: Account, typed: Typed, meant: int, from_books: list[Credit]) -> None:
    """Ask about typed money that the books contradict or crowd out, or a payment that they have not shown in a week."""
    credit, record = typed.credit, typed.credit.record
    if typed.explains or not credit.stands or not (from_books or record.provisional or typed.near):
        return
    near = typed.near
    if credit.amount - room(credit) < min(meant, credit.amount):
        near = near or [booked for booked in from_books if _paid_on(typed, booked) and booked.stands]
    if answer := account.answers.get(record.key):  # Only new evidence asks again.
        near = [booked for booked in near if booked.first_report > answer[1] and booked.amount == credit.amount]
    if near or (not answer and (record.doubted or record.provisional)):
        wait = PAYMENT_BOOKED_WITHIN if record.booked_from else BOOKED_LATE
        opens_on = None if near or record.doubted else record.date + wait
        rest = [line_of(credit)._replace(kind=SHORTFALL, number="")] if credit.amount < record.amount else []
        lines = [line_of(credit, record.amount), *rest], list(map(line_of, near))
        account.doubts.append(Doubt("typed_credit", (record.key,), *lines, opens_on))
