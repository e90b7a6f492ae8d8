"""Turning "this much of the invoice is settled" into receipts and inferred settlements, counting nothing twice."""

from ledger.bulk import copier, insert_all
from ledger.loading.fitting import allocations_by_invoice
from ledger.loading.load import Load, Statement
from ledger.models import Allocation, Credit, Invoice
from ledger.posting import CORRECTED, cancel, copy_of, is_from_books, is_recorded, open_since, post_allocation, total


def load_settlements(load: Load, statements: list[Statement]) -> list[tuple[Credit, Invoice]]:
    """Returns the money that was not known before. Invoices with the books' own receipts are left in `load.to_fit`."""
    past = allocations_by_invoice([each.invoice.pk for each in statements if not each.is_new])
    first_money: list[tuple[Credit, Invoice]] = []
    news: list[tuple[Credit, Invoice]] = []
    for statement in statements:
        invoice = statement.invoice
        if invoice.pk not in past:
            if statement.settled:
                first_money.append((load.stand_in(statement, statement.settled), invoice))
        elif any(map(is_recorded, past[invoice.pk])):
            load.to_fit[invoice.pk] = statement
        elif credit := _reconcile(load, statement, [each for each in past[invoice.pk] if not each.reversed_on]):
            news.append((credit, invoice))

    insert_all(credit for credit, _ in first_money)
    new_allocation = copier(Allocation())
    insert_all(
        new_allocation(
            credit_id=credit.pk, invoice_id=invoice.pk, amount=credit.amount, date=max(credit.date, invoice.issue_date)
        )
        for credit, invoice in first_money
    )
    return first_money + news


def _reconcile(load: Load, statement: Statement, held: list[Allocation]) -> Credit | None:
    """Only what files put here is ever reversed. Returns the credit it added, if that is money not known before."""
    kept, replaced = _superseded(statement, [each for each in held if is_from_books(each)])
    if total(kept) >= statement.settled:  # Nothing takes their place, so they are owed again.
        kept, replaced = kept + replaced, []
    for allocation in replaced:
        cancel(allocation.credit, reason=CORRECTED)
    if (excess := total(kept) - statement.settled) > 0:
        _take_back(load, statement.invoice, kept, excess)

    missing = _left_to_books(statement, [each for each in held if not is_from_books(each)]) - total(kept)
    if missing <= 0:
        return None
    credit = load.stand_in(statement, missing)
    if not credit.stands_alone:
        credit.date = max(credit.date, open_since(statement.invoice))
    credit.save()
    post_allocation(credit, statement.invoice, missing)
    if replaced:
        Credit.objects.filter(pk__in=[each.credit_id for each in replaced]).update(replaced_by=credit)
    return credit if missing > total(replaced) else None


def _left_to_books(statement: Statement, typed: list[Allocation]) -> int:
    """What people have entered counts towards the file's figure, except payments that the books have yet to show."""
    room = statement.invoice.amount - total(typed)
    forgiven = total(each for each in typed if each.credit.kind != Credit.Kind.RECEIPT)
    if statement.invoice.amount - statement.settled <= forgiven:
        return room  # The balance in the books is what was written off here, and it must not come back as debt.
    return min(statement.settled - total(each for each in typed if not each.credit.provisional), room)


def _take_back(load: Load, invoice: Invoice, held: list[Allocation], amount: int) -> None:
    """Latest first. Where only part of a settlement comes back, the rest keeps its date, and is no new payment."""
    for allocation in reversed(held):
        if amount <= 0:
            return
        credit, amount = allocation.credit, amount - allocation.amount
        if amount < 0:
            cancel(credit, reason=CORRECTED)
            staying, credit = copy_of(credit, -amount), copy_of(credit, credit.amount + amount)
            for part in (staying, credit):
                if not part.stands_alone:
                    part.date = max(part.date, open_since(invoice))
                part.save()
                post_allocation(part, invoice, part.amount)
        cancel(credit, on=load.books_date, reason="Owed again in the books")
        load.counts["reversed settlements"] += 1


def _superseded(statement: Statement, held: list[Allocation]) -> tuple[list[Allocation], list[Allocation]]:
    """Split into those that stand, and those that a dated payment replaces: guesses, wrong dates and wrong amounts."""
    paid_date = statement.paid_date
    if paid_date is None:
        return list(held), []
    kept = [each for each in held if each.credit.date < paid_date]
    same_day = [each for each in held if each.credit.date == paid_date and each.credit.kind == Credit.Kind.RECEIPT]
    if same_day and total(kept + same_day) <= statement.settled:
        kept += same_day
    else:
        while kept and total(kept) >= statement.settled:
            kept.pop()
    return kept, [each for each in held if each not in kept]
