"""A returned cheque is owed once, whatever the books show of it and whichever comes first."""

import pytest

from ledger.models import BankLine, Credit, Party
from ledger.sources.bank.decisions import Decision, Part, decide, return_payment
from ledger.sources.sync.actions import sync_batch
from tests.api.calls import KAVERI
from tests.bank.test_deciding import CHEQUE, RETURN, add, books_receipt, confirm, customer  # noqa: F401
from tests.importing import day_books as tally
from tests.support.balances import answer, check_ties, in_review, owed, unapplied
from tests.support.cast import day, pay
from tests.support.files import load, load_text, row

pytestmark = pytest.mark.usefixtures("in_acme")
with_bills = pytest.mark.usefixtures("customer")  # They owe 11,800 on S/1 and 4,371 on S/2.


def bounced(amount):
    confirm((-8, CHEQUE, amount), (-6, RETURN, -amount))


def in_order(is_bank_first, bank, books):
    for step in (bank, books) if is_bank_first else (books, bank):
        step()


def day_book(*vouchers):
    """The vouchers' days of April are moved to June, where the 9th is the deposit's and the 11th the return's."""
    load_text(tally.day_book(*vouchers).replace("<DATE>202604", "<DATE>202606").replace("Kaveri", "Kaveri Castings"))


def debit(*parts):
    shares = [tally.share(name, "Agst Ref" if name else "On Account", -amount) for name, amount in parts]
    whole = sum(amount for _, amount in parts)
    return tally.voucher("Payment", 12, tally.entry("Kaveri", -whole, *shares), tally.entry("HDFC", whole))


@with_bills
@pytest.mark.parametrize("is_bank_first", [True, False])
@pytest.mark.parametrize(("cheque", "receipts"), [(11600, {"S/1": 11800}), (16171, {"S/1": 11800, "S/2": 4371})])
def test_a_cheque_that_the_books_have_before_tax_or_in_parts_goes_back(cheque, receipts, is_bank_first):
    lines = (f"R{bill},Kaveri Castings,{day(-8)},{amount},{bill}" for bill, amount in receipts.items())
    text = "\n".join(["Receipt No,Customer,Date,Amount,Invoice No", *lines]).replace("RS/", "R")
    in_order(is_bank_first, lambda: bounced(cheque), lambda: load_text(text))
    for line in BankLine.objects.filter(state="waiting", is_return=False):  # With no bill open, Munshi is not sure.
        decide([Decision(line.pk, (Part(Party.objects.get().pk, line.amount),))])
        answer(yes=True)
    assert (owed(), unapplied(), in_review()) == ([11800, 4371], 0, [])
    check_ties()


@with_bills
@pytest.mark.parametrize(("is_the_cheque", "left"), [(True, 4371), (False, 71)])
def test_a_receipt_of_nearly_its_amount_is_asked_about(is_the_cheque, left):
    bounced(4371)
    books_receipt(4300, -8, invoice="S/2")
    assert in_review() == [("returned", 4371)]
    answer(yes=is_the_cheque)
    assert (owed(), in_review()) == ([11800, left], [])


@with_bills
@pytest.mark.parametrize("is_owed", [True, False])
def test_a_later_list_that_still_shows_it_as_paid_is_asked_about(is_owed):
    bounced(4371)
    load(row("S/1", 11800, balance=11800), up_to=-5, all_unpaid=True)
    assert in_review() == [("voided", 4371)]
    answer(yes=is_owed)
    assert (owed(), in_review()) == ([11800, *[4371] * is_owed], [])
    load(row("S/1", 11800, balance=11800), row("S/2", 4371, balance=4371, issued=-50, due=-20), all_unpaid=True)
    assert (owed(), unapplied(), in_review()) == ([11800, 4371], 0, [])
    check_ties()


@with_bills
def test_that_question_goes_once_the_books_catch_up_or_the_cheque_clears():
    bounced(4371)
    load(row("S/1", 11800, balance=11800), up_to=-5, all_unpaid=True)
    load(
        row("S/1", 11800, balance=11800), row("S/2", 4371, balance=4371, issued=-50, due=-20), up_to=-4, all_unpaid=True
    )
    assert (owed(), in_review()) == ([11800, 4371], [])
    confirm((-3, CHEQUE, 4371))
    load(row("S/1", 11800, balance=11800), up_to=-1, all_unpaid=True)
    assert (owed(), unapplied(), in_review()) == ([11800], 0, [])


@with_bills
@pytest.mark.parametrize(("cheque", "debited"), [(4371, 4371), (1000, 1590)])
@pytest.mark.parametrize("is_a_sale", [True, False])
def test_a_debit_that_comes_without_the_receipt_is_asked_about(cheque, debited, is_a_sale):
    confirm((-8, f"{CHEQUE} KAVERI CASTINGS", cheque), (-6, RETURN, -cheque))
    load(row("CHQ RTN", debited, balance=debited, issued=-5, due=-5), up_to=-1)
    assert in_review() == [("voided", cheque)]
    answer(yes=is_a_sale, kind="voided")
    assert (sum(owed()) - unapplied(), in_review()) == (16171 + debited - cheque * (not is_a_sale), [])
    check_ties()


def test_a_typed_cheque_that_came_back_is_not_paid_by_the_books_receipt(customer):  # noqa: F811
    pay(customer, 4371, on=-8, invoice=customer.invoices.get(number="S/2"))
    add((-6, RETURN, -4371))
    return_payment(line=BankLine.objects.get(), credit=Credit.objects.get())
    books_receipt(4371, -8, invoice="S/2")
    assert (owed(), unapplied(), in_review()) == ([11800, 4371], 0, [])


@pytest.mark.parametrize("is_one_file", [True, False])
@pytest.mark.parametrize("parts", [[("S/1", 16550), ("S/2", 4371 - 4000)], [("S/1", 11800), ("S/2", 4371), ("", 750)]])
def test_a_bounce_that_tally_debits_to_the_same_bills_with_a_fee_is_owed_once(parts, is_one_file):
    bills = {"S/1": 11800, "S/2": 4371}
    paid = tally.entry("Kaveri", 16171, *(tally.share(name, "Agst Ref", amount) for name, amount in bills.items()))
    first = [tally.sale(name, amount, day=amount % 7 + 1) for name, amount in bills.items()]
    first.append(tally.voucher("Receipt", 9, paid, tally.entry("HDFC", -16171)))
    day_book(*first)
    bounced(16171)
    assert sum(owed()) == 16171
    day_book(*first * is_one_file, debit(*parts))
    assert (sum(owed()) - unapplied(), in_review()) == (16921, [("voided", 16171)])


@pytest.mark.parametrize("amounts", [[4371, 9492], [9492]])
def test_a_bounce_that_a_sync_adds_to_the_bill_is_owed_once(acme, amounts):
    bill = {"external_id": "i", "party": "p1", "number": "S/2", "issue_date": str(day(-50))}
    receipt = {"external_id": "r", "party": "p1", "date": str(day(-8)), "amount": "4371"}
    receipt["allocations"] = [{"invoice": "i", "amount": "4371"}]
    for amount in amounts:
        sync_batch(
            sent={
                "source": "books",
                "books_date": str(day(-1)),
                "parties": [KAVERI],
                "invoices": [bill | {"amount": str(amount)}],
                "receipts": [receipt],
            }
        )
    add((-6, RETURN, -4371))
    return_payment(line=BankLine.objects.get(), credit=Credit.objects.get())
    assert (owed(), in_review()) == ([5121], [("voided", 4371)])


def test_a_bounced_half_of_a_bill_that_was_synced_before_is_owed_again_unasked():
    bill = {"external_id": "i", "party": "p1", "number": "S/2", "issue_date": str(day(-50)), "amount": "10000"}
    receipt = {"external_id": "r", "party": "p1", "date": str(day(-8)), "amount": "5000"}
    books = {"source": "books", "parties": [KAVERI], "invoices": [bill]}
    sync_batch(sent=books | {"books_date": str(day(-20))})
    books["receipts"] = [receipt | {"allocations": [{"invoice": "i", "amount": "5000"}]}]
    sync_batch(sent=books | {"books_date": str(day(-1))}, is_closing=True)
    add((-6, RETURN, -5000))
    return_payment(line=BankLine.objects.get(), credit=Credit.objects.get())
    assert (owed(), in_review()) == ([10000], [])


@with_bills
@pytest.mark.parametrize("all_unpaid", [True, False])
def test_a_sale_of_its_size_raises_no_question_where_the_books_never_counted_it(all_unpaid):
    bounced(4371)
    unpaid = row("S/1", 11800, balance=11800), row("S/2", 4371, balance=4371, issued=-50, due=-20)
    load(*unpaid, row("S/3", 4800, balance=4800, issued=-4, due=-4), up_to=-1, all_unpaid=all_unpaid)
    assert (owed(), in_review()) == ([11800, 4371, 4800], [])


@with_bills
def test_an_earlier_payment_of_nearly_its_amount_on_another_bill_is_left_alone():
    books_receipt(4400, -12)
    bounced(4371)
    assert (owed(), in_review()) == ([7400, 4371], [])


def test_a_later_part_payment_does_not_undo_the_answer(customer):  # noqa: F811
    bounced(4371)
    load(row("S/1", 11800, balance=11800), up_to=-5, all_unpaid=True)
    answer(yes=True)
    pay(customer, 1000, on=-2, invoice=customer.invoices.get(number="S/2"))
    assert (owed(), unapplied()) == ([11800, 3371], 0)


def test_keeping_the_void_beside_a_sale_says_nothing_of_a_later_debit_to_the_bill():
    first = tally.sale("S/2", 4371), tally.receipt("S/2", 4371), tally.sale("S/3", 4500, day=12)
    day_book(*first)
    add((-6, RETURN, -4371))
    return_payment(line=BankLine.objects.get(), credit=Credit.objects.get())
    answer(yes=True)
    day_book(*first, debit(("S/2", 5121)))
    assert (sum(owed()), in_review()) == (4500 + 5121, [("voided", 4371)])
