from datetime import date

from ledger.intake.dividing import divide
from ledger.intake.records import Kind, Money, Records, Share

OURS, THEIRS = 11, 22  # The keys of two invoices.


def test_a_deduction_follows_its_part_of_a_bank_credit_that_is_cut_in_two():
    facts = {"date": date(2026, 6, 1), "currency": "INR"}
    shares = Share(keys=(OURS,), amount=500), Share(keys=(THEIRS,), amount=980)
    credit = Money(key=1, kind=Kind.RECEIPT, amount=1480, shares=shares, **facts)
    tax = Money(key=2, kind=Kind.WRITE_OFF, amount=20, shares=(Share(keys=(THEIRS,), amount=20),), goes_with=1, **facts)
    ((stays, goes),) = divide([Records(credits=[credit, tax])], 7, {THEIRS}, {})
    assert [each.amount for each in (*stays.credits, *goes.credits)] == [500, 980, 20]
    assert goes.credits[1].goes_with == goes.credits[0].key
