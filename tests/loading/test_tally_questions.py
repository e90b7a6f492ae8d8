"""What an import asks about Tally's XML, which may not show who is a customer or what is still owed."""

import pytest

from ledger.actions.erasing import erase_party
from ledger.actions.imports import forget_mapping
from ledger.actions.parties import add_party, add_vendor
from ledger.importing.errors import OpenQuestions
from ledger.models import ColumnMapping, Credit, Invoice, Party
from tests.importing.day_books import day_book, entry, receipt, sale, share, voucher
from tests.importing.samples import read
from tests.support.files import load_text


def receivable(*bills):
    rows = (
        f"<BILLFIXED><BILLDATE>1-May-26</BILLDATE><BILLREF>{number}</BILLREF><BILLPARTY>{name}</BILLPARTY></BILLFIXED>"
        "<BILLCL>-100</BILLCL><BILLDUE>31-May-26</BILLDUE><BILLOVERDUE></BILLOVERDUE>\n"
        for name, number in bills
    )
    return f"<ENVELOPE>\n{''.join(rows)}</ENVELOPE>"


def on_account(payer):
    return voucher("Receipt", 5, entry(payer, 70), entry("HDFC", -70), number=payer)


def master(amount, *bills):
    listed = "".join(
        f"<BILLALLOCATIONS.LIST><NAME>{name}</NAME><BILLDATE>{day}</BILLDATE>"
        f"<OPENINGBALANCE>-{amount}</OPENINGBALANCE></BILLALLOCATIONS.LIST>"
        for name, day in bills
    )
    head = f"<PARENT>Sundry Debtors</PARENT><OPENINGBALANCE>-{amount}</OPENINGBALANCE>"
    return f'<LEDGER NAME="Kaveri">{head}{listed}</LEDGER>'


def asked(text, **answers):
    with pytest.raises(OpenQuestions) as caught:
        answered(text, **answers)
    return [doubt.key for doubt in caught.value.doubts]


def answered(text, **answers):
    return load_text(text, reading={"answers": {key.replace("_", ":"): each for key, each in answers.items()}})


def names():
    return sorted(Party.objects.values_list("name", flat=True))


SALES = [("Kaveri", "INV/26/9"), ("Meru", "INV/26/10")]


@pytest.mark.parametrize("number", ["ADV/1", "12", "Steel order"])
def test_a_new_name_outside_the_series_of_invoices_is_asked_about_once(in_acme, number):
    text = receivable(*SALES, ("Ispat", number))
    assert asked(text) == ["ledger:ispat"]
    answered(text, ledger_ispat="other")
    assert 'not customers: "Ispat"' in str(answered(text).notices)
    assert (names(), Invoice.objects.count()) == (["Kaveri", "Meru"], 2)
    forget_mapping(mapping=ColumnMapping.objects.get())
    assert asked(text) == ["ledger:ispat"]


def test_a_known_customer_is_not_asked_about_and_a_known_vendor_always_is(in_acme):
    add_party(name="Ojasvi")
    add_vendor(name="Ispat")
    text = receivable(*SALES, ("Ojasvi", "Old"), ("Ispat", "INV/26/11"))
    assert asked(text) == asked(text, ledgers="customer") == ["billed:ispat"]
    answered(text, vendors="other")
    assert Invoice.objects.count() == 3
    answered(text, billed_ispat="customer")
    assert Invoice.objects.count() == 4


def test_a_vendor_whose_advance_was_left_out_is_asked_about_again_once_they_are_invoiced(in_acme):
    add_vendor(name="Ispat")
    answered(receivable(*SALES, ("Ispat", "ADV/1")), ledger_ispat="other")
    assert asked(receivable(*SALES, ("Ispat", "INV/26/90"))) == ["billed:ispat"]


def test_beside_bare_numbers_two_advances_make_no_series(in_acme):
    text = receivable(("राम", 1), ("रमा", 2), ("A", "PI/12"), ("B", "PI/40"))
    assert asked(text) == ["ledger:राम", "ledger:रमा", "ledger:a", "ledger:b"]


def test_what_is_paid_to_a_customer_for_their_own_bill_is_not_their_debt(in_acme):
    paid = voucher("Payment", 6, entry("Ispat", -800, share("P/77", "Agst Ref", -800)), entry("HDFC", 800))
    answered(day_book(sale("S/1", 1000), on_account("Ispat"), paid), ledger_ispat="customer")
    assert [bill.number for bill in Invoice.objects.all()] == ["S/1"]


def test_openings_that_are_all_credits_are_asked_about_once(in_acme):
    in_credit = master(80).replace("-80", "80")
    answered(day_book(in_credit, sale("S/1", 1000)), openings="count")
    answered(day_book(in_credit, sale("S/2", 5, day=28)))
    assert list(Credit.objects.values_list("amount", flat=True)) == [8000]


def test_advances_in_a_series_of_their_own_are_not_taken_for_the_invoices(in_acme):
    text = receivable(*SALES, *((name, f"ADV-{number}") for number, name in enumerate("ABC")))
    assert asked(text) == ["ledger:a", "ledger:b", "ledger:c"]


def test_many_new_names_take_one_answer_which_is_not_remembered(in_acme):
    text = receivable(*((name, number) for number, name in enumerate("ABCDEF", 1)))
    assert (asked(text), len(asked(text, ledgers="each"))) == (["ledgers"], 6)
    answered(text, ledgers="customer")
    assert names() == list("ABCDEF")
    assert asked(receivable(("A", 1), ("G", 7))) == ["ledger:g"]


def test_a_day_book_without_masters_asks_about_a_payer_whom_nothing_places(in_acme):
    add_party(name="Ojasvi")
    erase_party(party=add_party(name="Gone"))
    text = day_book(sale("S/1", 1000), *map(on_account, ("Kaveri", "Ojasvi", "Gone", "Meru", "Interest")))
    assert asked(text) == ["ledger:meru", "ledger:interest"]
    answered(text, ledger_meru="customer", ledger_interest="other")
    assert (Credit.objects.count(), "Meru" in names(), "Interest" in names()) == (4, True, False)
    assert answered(text).counts == {}


@pytest.mark.parametrize(
    ("ledger", "first_day"),
    [(master(80), 1), (master(80, ("S/0", "20260310")), 25), (master(80, ("S/0", "20230310")), 1)],
)
def test_opening_balances_that_may_have_been_paid_count_only_on_a_persons_word(in_acme, ledger, first_day):
    text = day_book(ledger, sale("S/1", 1000, day=first_day))
    assert asked(text) == ["openings"]
    answered(text, openings="skip")
    assert (Invoice.objects.count(), asked(text)) == (1, ["openings"])
    answered(text, openings="count")
    answered(day_book(ledger, sale("S/2", 5, day=28)))
    assert sorted(Invoice.objects.filter(reversed_on=None).values_list("amount", flat=True)) == [500, 8000, 100000]


def test_a_day_book_that_starts_with_the_books_asks_nothing(in_acme):
    answered(day_book(master(80, ("S/0", "20260310")), sale("S/1", 1000), receipt("S/0", 50)))
    assert Invoice.objects.count() == 2


def test_with_no_firm_a_reading_names_whom_an_import_would_ask_about():
    assert 'asks about "Ispat"' in str(read(receivable(*SALES, ("Ispat", "ADV/1"))).warnings)
    assert 'asks about "Meru"' in str(read(day_book(sale("S/1", 5), on_account("Meru"))).warnings)
