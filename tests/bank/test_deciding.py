import pytest

from ledger.actions.credits import reverse_credit
from ledger.actions.erasing import erase_party
from ledger.actions.merging import merge_parties, undo_merge
from ledger.actions.notices import record_notice
from ledger.actions.parties import add_party
from ledger.models import BankLine, BankStatement, Credit, Merge, Notice, Party
from ledger.rules.promises import Status
from ledger.sources.bank import queries
from ledger.sources.bank.decisions import Decision, Part, decide, return_payment, undo_line
from ledger.sources.bank.forms import decision_of
from ledger.sources.bank.payers import suggestions_for
from ledger.sources.bank.statements import add_statements, remove_statement
from tenants.errors import MunshiError
from tests.bank.statements import hdfc
from tests.support.balances import answer, check_ties, in_review, owed, statuses, unapplied
from tests.support.cast import bill, day, pay, promise
from tests.support.files import load, load_text, row

pytestmark = pytest.mark.usefixtures("in_acme")
NEFT, CHEQUE = "NEFT CR-SBIN0001234-KAVERI CASTINGS-ACME-N123456789012345", "CHQ DEP - CTS CLG1 - 412671"
RETURN = "CHQ DEP RET-FUNDS INSUFFICIENT-000412671"


def add(*movements, **more):
    content = hdfc(*((day(on), narration, amount) for on, narration, amount in movements), **more)
    return add_statements(name="statement.csv", content=content)[0]


def sure():
    return {line: each.sure for line, each in suggestions_for(list(queries.waiting())).items()}


def confirm(*movements, **more):
    add(*movements, **more) if movements else None
    return decide([decision_of(line, choice, was_sure=True) for line, choice in sure().items() if choice])


def books_receipt(amount, on, invoice="S/1"):
    return load_text(f"Receipt No,Customer,Date,Amount,Invoice No\nR{on},Kaveri Castings,{day(on)},{amount},{invoice}")


@pytest.fixture
def customer(in_acme):
    load(row("S/1", 11800, balance=11800), row("S/2", 4371, balance=4371, issued=-50, due=-20), up_to=-12)
    return Party.objects.get()


def test_overlapping_statements_add_each_line_once_and_two_that_look_alike_both_stay():
    cash, neft = (-3, "CASH DEP", 500), (-3, NEFT, 70)
    assert [add(cash), add(cash, cash, neft, (-3, "RENT", -9)), add(neft, cash, cash, balance=7)] == [1, 2, 0]
    assert add((-3, "UPI-SOMEONE ELSE", 500)) == 1
    assert add(cash, title=["Account No :,XXXX7777"]) == 1
    as_ofx = f"<OFX><STMTRS><ACCTID>10042<STMTTRN><DTPOSTED>{day(-3):%Y%m%d}<TRNAMT>70<NAME>Kaveri</STMTRS></OFX>"
    assert add_statements(name="a.ofx", content=as_ofx.encode())[0] == 0
    assert "RENT" not in str(list(BankLine.objects.values()))


def test_equal_credits_in_another_format_are_told_apart_by_their_utrs():
    def add_ofx(*utrs):
        lines = "".join(f"<STMTTRN><DTPOSTED>{day(-3):%Y%m%d}<TRNAMT>70<NAME>NEFT {utr}</STMTTRN>" for utr in utrs)
        return add_statements(name="a.ofx", content=f"<OFX><STMTRS><ACCTID>10042{lines}</STMTRS></OFX>".encode())[0]

    add((-3, NEFT, 70))
    assert [add_ofx("N555566667777888", "N123456789012345"), add_ofx("N999900001111222")] == [1, 1]
    assert sorted(line.narration[-4:] for line in BankLine.objects.all()) == ["1222", "2345", "7888"]
    assert add_ofx("DE89370400440532013000") == 0


def test_a_confirmed_credit_closes_its_bill_with_its_tax_and_can_be_undone(customer):
    assert (confirm((-2, NEFT, 11600)), owed(), confirm()) == (1, [4371], 0)
    (sheet_row,) = queries.unbooked_sheet().rows
    assert (sheet_row[1], sheet_row[4].minor, sheet_row[5].minor) == ("Kaveri Castings", 1160000, 20000)
    undo_line(line=BankLine.objects.get())
    assert (owed(), unapplied(), queries.unbooked_sheet().rows) == ([11800, 4371], 0, [])
    assert (confirm(), owed()) == (1, [4371])
    check_ties()


BOOKS = {
    "a receipt": lambda: books_receipt(11600, -2),
    "a receipt before tax, a day late": lambda: books_receipt(11800, -1),
    "a receipt on account": lambda: books_receipt(11600, -2, invoice=""),
    "a list of what is unpaid": lambda: load(
        row("S/2", 4371, balance=4371, issued=-50, due=-20), up_to=-1, all_unpaid=True
    ),
    "a typed payment": lambda: pay(Party.objects.get(), 11600, on=-3),
}


@pytest.mark.parametrize("bank_first", [True, False])
@pytest.mark.parametrize("books", BOOKS)
def test_the_same_money_counts_once_in_either_order(customer, books, bank_first):
    steps = [lambda: confirm((-2, NEFT, 11600)), BOOKS[books]]
    if books == "a typed payment" and bank_first:
        steps[1] = lambda: pay(customer, 11600, on=-3, invoice=customer.invoices.get(number="S/1"))
    for step in steps if bank_first else reversed(steps):
        step()
    assert BankLine.objects.get().state == BankLine.State.MATCHED
    assert sum(owed()) - unapplied() in (4371, 4571)  # The books may not have the tax yet.
    assert (in_review(), queries.unbooked_payments().count()) == ([], int(books == "a typed payment"))
    check_ties()


def test_last_weeks_payment_of_the_same_amount_is_not_this_weeks(customer):
    books_receipt(1000, -7)
    confirm((-2, NEFT, 1000))
    assert (owed(), in_review()) == ([9800, 4371], [])


def test_another_amount_in_the_books_is_asked_about(customer):
    confirm((-4, NEFT, 1000))
    books_receipt(100, -4, invoice="")
    assert in_review() == [("typed_credit", 1000)]


@pytest.mark.parametrize("books", [None, "before", "after"])
@pytest.mark.parametrize("is_together", [True, False])
def test_a_returned_cheque_reopens_its_bills_even_if_the_books_still_have_it(customer, is_together, books):
    if books == "before":
        books_receipt(4371, -7, invoice="S/2")
    confirm((-5, CHEQUE, 4371), *[(-2, RETURN, -4371)] * is_together)
    add((-5, CHEQUE, 4371), (-2, RETURN, -4371))
    if books == "after":
        books_receipt(4371, -7, invoice="S/2")
    assert (owed(-3), unapplied(-3), owed(), queries.waiting().count()) == ([11800], 0, [11800, 4371], 0)
    undo_line(line=BankLine.objects.get(is_return=True))
    add((-1, NEFT, 70))
    assert owed() == [11800]
    check_ties()


TAKEN_BACK = {
    "with its deposit": lambda: confirm((-7, CHEQUE, 4371), (-4, RETURN, -4371)),
    "alone": lambda: (
        add((-4, RETURN, -4371)) and return_payment(line=BankLine.objects.get(), credit=Credit.objects.get())
    ),
    "by hand": lambda: reverse_credit(credit=Credit.objects.get(), day=day(-4), reason="Bounced"),
}


@pytest.mark.parametrize("is_a_sale", [True, False])
@pytest.mark.parametrize("debit", [4371, 4371 + 750])
@pytest.mark.parametrize("taken_back", TAKEN_BACK)
def test_a_bounce_that_the_books_enter_as_a_new_debit_is_owed_once(customer, taken_back, debit, is_a_sale):
    books_receipt(4371, -7, invoice="S/2")
    TAKEN_BACK[taken_back]()
    assert owed() == [11800, 4371]
    load(row("CHQ RTN", debit, balance=debit, issued=-3, due=-3), up_to=-1)
    assert (owed(), in_review()) == ([11800, debit], [("voided", 4371)])
    answer(yes=is_a_sale)
    assert (owed(), unapplied(), in_review()) == ([11800, *[4371] * is_a_sale, debit], 0, [])
    check_ties()


def test_a_bounce_that_a_list_of_balances_shows_as_a_new_bill_is_owed_once(customer):
    first = row("S/1", 11800, balance=11800)
    confirm((-8, CHEQUE, 4371))
    load(first, up_to=-7, all_unpaid=True)
    add((-6, RETURN, -4371))
    load(first, row("CHQ RTN", 4371, balance=4371, issued=-6, due=-6), up_to=-1, all_unpaid=True)
    assert (owed(), unapplied(), in_review()) == ([11800, 4371], 0, [("voided", 4371)])
    answer(yes=False)
    assert (owed(), unapplied(), in_review()) == ([11800, 4371], 0, [])
    check_ties()


def test_a_debited_bounce_of_a_cheque_for_two_bills_is_owed_once(customer):
    other = row("S/3", 700, balance=700, issued=-9, due=20)
    confirm((-8, CHEQUE, 16171))
    load(other, up_to=-7, all_unpaid=True)
    add((-6, RETURN, -16171))
    load(other, row("CHQ RTN", 16171, balance=16171, issued=-6, due=-6), up_to=-1, all_unpaid=True)
    assert (owed(), in_review()) == ([16171, 700], [("voided", 16171)])


def test_two_bounces_of_one_day_are_asked_about_apart(customer):
    books_receipt(4371, -7, invoice="S/2")
    books_receipt(11800, -6)
    for credit in Credit.objects.order_by("pk"):
        reverse_credit(credit=credit, day=day(-4), reason="Bounced")
    load(*(row(f"D/{each}", each, balance=each, issued=-3, due=-3) for each in (4500, 11800)), up_to=-1)
    assert sorted(in_review()) == [("voided", 4371), ("voided", 11800)]


def test_keeping_a_void_beside_one_sale_says_nothing_of_a_later_debit(customer):
    books_receipt(4371, -7, invoice="S/2")
    TAKEN_BACK["by hand"]()
    load(row("S/3", 4500, balance=4500, issued=-3, due=-3), up_to=-2)
    answer(yes=True)
    load(row("CHQ RTN", 4371, balance=4371, issued=-2, due=-2), up_to=-1)
    assert (owed(), in_review()) == ([11800, 4500, 4371], [("voided", 4371)])


def test_a_cheque_that_was_split_between_two_who_are_then_merged_goes_back_whole(customer):
    other = add_party(name="Kaveri Works")
    add((-5, CHEQUE, 1000))
    decide([Decision(BankLine.objects.get().pk, (Part(customer.pk, 600_00), Part(other.pk, 400_00)))])
    merge_parties(party=other, into=customer)
    add((-2, RETURN, -1000))
    assert sum(owed()) - unapplied() == 16171


def test_a_return_with_no_deposit_takes_back_the_payment_that_a_person_chooses(customer):
    books_receipt(4371, -7, invoice="S/2")
    add((-2, RETURN, -4371))
    (payment,) = queries.payments_like(line := BankLine.objects.get())
    return_payment(line=line, credit=payment)
    assert (owed(-3), owed()) == ([11800], [11800, 4371])


def test_a_correction_teaches_the_sender_and_what_is_not_from_a_customer(customer):
    add((-9, "UPI-RAMESH K-ramesh@okaxis-612345678901", 300), (-9, "NEFT-N123456789012-LOHIT FINANCE", 700))
    ramesh, lohit = sure()
    assert list(sure().values()) == [None, None]
    decide([Decision(ramesh.pk, (Part(customer.pk, 30000),)), Decision(lohit.pk, ())])
    add((-2, "UPI-RAMESH K-ramesh@okaxis-612345678902", 450), (-2, "NEFT-N123456789013-LOHIT FINANCE", 4371))
    assert [choice.payer for choice in sure().values()] == [customer.pk, None]
    confirm()
    assert [(each.count, each.sure) for each in queries.statements()] == [(2, 2), (2, 0)]


def test_a_reference_in_a_reply_finds_the_payer(customer):
    record_notice(party=customer, kind=Notice.Kind.PAID, day=day(-3), note="Sent vide UTR N999888777666555")
    assert (confirm((-2, "NEFT-N999888777666555-S GUPTA", 800)), owed()) == (1, [11000, 4371])


def test_a_credit_keeps_a_promise_and_a_statement_that_covers_its_day_breaks_one(customer):
    promise(customer, on=-6, by=-3, amount=4371)
    add((-8, "RENT", -1), (-4, "RENT", -1))
    before = statuses(customer)
    add((-3, "UPI-WHO IS THIS", 4371), (-2, "RENT", -1))
    assert statuses(customer) == before != [Status.BROKEN]
    decide([Decision(BankLine.objects.get().pk, ())])
    assert statuses(customer) == [Status.BROKEN]
    undo_line(line=BankLine.objects.get())
    decide([Decision(BankLine.objects.get().pk, (Part(customer.pk, 437100),))])
    assert statuses(customer) == [Status.KEPT]


@pytest.mark.parametrize(
    ("told", "narration", "status"),
    [
        ("noted", CHEQUE, Status.KEPT),
        ("typed", CHEQUE, Status.KEPT),
        ("", CHEQUE, Status.CLEARED),
        ("", NEFT, Status.BROKEN),
    ],
)
def test_a_cheque_that_is_credited_just_after_the_promised_day_breaks_no_promise(customer, told, narration, status):
    promise(customer, on=-8, by=-5, amount=4371)
    if told == "noted":
        cheque = {"payable_on": day(-5), "amount": 437100, "currency": "INR"}
        record_notice(party=customer, kind=Notice.Kind.CHEQUE, day=day(-6), **cheque)
    elif told == "typed":
        pay(customer, 4371, on=-5)
    add((-11, "RENT", -1), (-2, narration, 4371), (-1, "RENT", -1))
    decide([Decision(BankLine.objects.get().pk, (Part(customer.pk, 437100),))])
    assert statuses(customer) == [status]


def test_a_statement_with_a_gap_before_it_breaks_no_promise(customer):
    promise(customer, on=-6, by=-3, amount=4371)
    add((-4, "RENT", -1), (-1, "RENT", -1))
    assert statuses(customer) != [Status.BROKEN]


def test_a_credit_is_split_between_customers_and_follows_a_merge_and_its_undoing(customer):
    other = add_party(name="Seher Foods")
    bill(other, 900, due=-3)
    add((-2, "NEFT-N123456789012-KS GROUP", 1000))
    line = BankLine.objects.get()
    with pytest.raises(MunshiError, match="add up"):
        decide([Decision(line.pk, (Part(customer.pk, 100),))])
    decide([Decision(line.pk, (Part(customer.pk, 60000), Part(other.pk, 40000)))])
    merge_parties(party=other, into=customer)
    undo_merge(merge=Merge.objects.get())
    assert dict(Credit.objects.filter(reversed_on=None).values_list("party", "amount")) == {
        customer.pk: 60000,
        other.pk: 40000,
    }
    with pytest.raises(MunshiError, match="Undo those first"):
        remove_statement(statement=BankStatement.objects.get())


def test_erasure_reaches_a_name_that_the_bank_cut_short(customer):
    confirm((-2, "UPI-KAVERI CAS-kc@okaxis-612345678901", 4371))
    add((-1, "IMPS-612345678902-KAVERI CAST-X", 77))
    erase_party(party=customer)
    assert "kaveri" not in str(list(BankLine.objects.values())).lower()
    assert add((-2, "UPI-KAVERI CAS-kc@okaxis-612345678901", 4371)) == 0
    add((-1, "UPI-KAVERI CAS-kc@okaxis-612345678903", 90))
    decide([Decision(BankLine.objects.get(amount=90_00).pk, (Part(customer.pk, 90_00),))])
    assert "kaveri" not in str(list(BankLine.objects.values())).lower()


def test_credits_from_before_the_first_list_of_balances_are_not_counted_again(customer):
    assert (confirm((-25, NEFT, 3000), (-24, NEFT, 4371), (-13, NEFT, 500)), owed()) == (1, [11800, 4371])
    states = BankLine.objects.order_by("date").values_list("state", flat=True)
    assert list(states) == [BankLine.State.BOOKED, BankLine.State.WAITING, BankLine.State.WAITING]
    assert (confirm((-2, NEFT, 800)), owed()) == (1, [11000, 4371])


def test_a_cheque_that_is_presented_again_pays_its_bill_once(customer):
    confirm((-8, CHEQUE, 4371), (-6, "OW RTN CLG: REJECT:412671", -4371), (-2, CHEQUE, 4371))
    assert (owed(-7), owed(-5), owed(), unapplied()) == ([11800], [11800, 4371], [11800], 0)
    check_ties()


def test_rupees_from_a_customer_who_owes_dollars_are_asked_about(customer):
    bill(add_party(name="Seher Foods"), 100, due=-3, currency="USD")
    assert confirm((-2, "NEFT-N123456789012-SEHER FOODS", 8350)) == 0


def test_a_line_is_known_by_its_utr_or_cheque_number_however_else_it_is_written():
    assert add((-3, NEFT, 70), (-3, CHEQUE, 90)) == 2
    assert add((-3, NEFT, 70), title=["Account No :,XXXX7777"]) == add((-3, "CLG 412671", 90)) == 0


def test_a_line_that_is_undone_finds_the_books_receipt_again(customer):
    books_receipt(11800, -2)
    confirm((-3, NEFT, 11600))
    undo_line(line=BankLine.objects.get())
    assert (confirm(), owed(), unapplied()) == (1, [4371], 0)


@pytest.mark.parametrize("is_together", [True, False])
def test_two_credits_may_be_one_fall_in_a_balance(customer, is_together):
    load(row("S/1", 11800, balance=1800), row("S/2", 4371, balance=4371, issued=-50, due=-20), all_unpaid=True)
    first, second = (-3, NEFT, 6000), (-2, NEFT.replace("345", "999"), 4000)
    assert (confirm(first, second) if is_together else confirm(first) + confirm(second)) == 2
    assert (owed(), unapplied(), in_review()) == ([1800, 4371], 0, [])


def test_a_payment_that_was_typed_bill_by_bill_is_one_credit(customer):
    pay(customer, 11800, on=-3)
    pay(customer, 4371, on=-3)
    assert (confirm((-2, NEFT, 16171)), owed(), unapplied(), in_review()) == (1, [], 0, [])


def test_a_list_of_balances_from_before_a_return_does_not_close_its_bill_again(customer):
    confirm((-8, CHEQUE, 4371), (-6, RETURN, -4371))
    load(row("S/1", 11800, balance=11800), up_to=-7, all_unpaid=True)
    assert (owed(), unapplied()) == ([11800, 4371], 0)
    load(row("S/1", 11800, balance=11800), row("S/2", 4371, balance=4371, issued=-50, due=-20), all_unpaid=True)
    assert (owed(), unapplied()) == ([11800, 4371], 0)
    check_ties()


def test_a_cheque_in_hand_names_the_payer_of_a_round_sum(customer):
    held = {"day": day(-10), "payable_on": day(-4), "amount": 500_000, "currency": "INR"}
    record_notice(party=customer, kind=Notice.Kind.CHEQUE, **held)
    assert (confirm((-2, CHEQUE, 5000)), owed()) == (1, [6800, 4371])
