"""Books that come after an erasure find the same documents, and bring no name back."""

import pytest

from ledger.actions.erasing import erase_party
from ledger.actions.merging import undo_merge
from ledger.actions.parties import add_contact, add_party
from ledger.erasure.names import ErasedNames
from ledger.models import Contact, Erasure, Invoice, Merge, Party, PurchaseOrder, Review
from ledger.queries.balances import ageing
from tenants.context import tenant_context
from tests.api.calls import KAVERI, Caller, invoice
from tests.erasing.searching import columns_holding
from tests.importing.day_books import day_book, receipt, sale
from tests.support.cast import TODAY, day, work
from tests.support.files import load, load_text, row

NAME = "Zanzibar Quills Pvt Ltd"


def erase(name):
    erase_party(party=(party := Party.objects.get(name=name)))
    return party


def numbers():
    return sorted(Invoice.objects.filter(reversed_on=None).values_list("number", flat=True))


def owed():
    return ageing(TODAY)["INR"]["total"] // 100


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("ZANZIBAR-QUILLS/7", "{}/7"),
        ("7/ZanzibarQuills", "7/{}"),
        ("Zanzibar Quills Pvt. Ltd 7", "{} 7"),
        ("098765 43210/7", "{}/7"),
        ("Zanzibar Quillson/7", "Zanzibar Quillson/7"),
    ],
)
def test_digests_find_a_name_however_it_is_written(in_acme, written, left):
    add_contact(party=add_party(name=NAME), phone="98765 43210")
    party, names = erase(NAME), ErasedNames(Erasure.objects.all())
    assert names.replace(written) == names.replace(left.format(party)) == left.format(party)


def test_a_list_finds_a_bill_whose_number_held_the_name(committed_db, postgres, acme):
    first, second = (row(f"Zanzibar Quills/{number}", 100 * number, customer=NAME) for number in (1, 2))
    with tenant_context(acme):
        load(first)
        party = erase(NAME)
    work()
    with tenant_context(acme):
        load(first, second)
        assert (numbers(), owed(), Review.objects.count()) == ([f"{party}/1", f"{party}/2"], 300, 0)
    work()
    assert columns_holding(postgres.owner_url, "zanzibar") == set()


def test_a_receipt_still_pays_such_a_bill(in_acme):
    load_text(day_book(sale("Kaveri/1", 1000)))
    party = erase("Kaveri")
    load_text(day_book(receipt("KAVERI/1", 400)))
    assert (numbers(), owed(), ageing(TODAY)["INR"].get("unapplied", 0)) == ([f"{party}/1"], 600, 0)


def test_other_customers_invoices_keep_their_numbers(in_acme):
    rows = [row("RAJ/1", 100, customer="Raj"), row("RAJ/2", 50, customer="Meru")]
    load(*rows)
    party = erase("Raj")
    assert load(*rows).counts == {}
    assert (numbers(), owed()) == ([f"{party}/1", "RAJ/2"], 150)


def test_orders_that_name_them_are_not_loaded_twice(in_acme):
    head = "order_number,vendor,order_date,item,quantity\n"
    orders = f"{head}ABB/1,ABB,{day(-9)},ABB motor,1\nP/2,Meru,{day(-9)},ABB switch,2\n"
    load_text(orders)
    party = erase("ABB")
    assert load_text(f"{orders}ABB/3,ABB,{day(-2)},ABB motor,1\n").counts == {"new orders": 1}
    assert sorted(PurchaseOrder.objects.values_list("number", "item")) == [
        (f"{party}/1", f"{party} motor"),
        (f"{party}/3", f"{party} motor"),
        ("P/2", f"{party} switch"),
    ]


def theirs(party):
    bill = {"external_id": f"{party}/Kaveri Castings", "number": "Kaveri Castings/1"}
    order = {"external_id": f"{party}/Kaveri Castings/o", "number": "Kaveri Castings 1", "item": "Rods"}
    return {
        "parties": [KAVERI | {"external_id": party}],
        "contacts": [{"external_id": f"c{len(party)}", "party": party, "phone": "98765 43210"}],
        "invoices": [invoice() | bill | {"party": party}],
        "purchase_orders": [order | {"party": party, "date": "2026-06-01"}],
    }


def test_another_source_finds_the_erased_account_and_counts_nothing_twice(committed_db, postgres, acme):
    api = Caller.of(acme)
    assert api.try_sync(**theirs("p1")).status_code == 200
    with tenant_context(acme):
        party, before = erase(KAVERI["name"]), owed()
    work()
    answers = [api.try_sync(**theirs("cust_kaveri"), source="newer") for _ in range(2)]
    work()
    assert [answer.status_code for answer in answers] == [200, 200]
    assert f"merged into {party}" in answers[0].text
    with tenant_context(acme):
        assert (list(Party.objects.all()), Contact.objects.count(), owed()) == ([party], 0, before)
    assert columns_holding(postgres.owner_url, "kaveri") == set()


def test_a_namesake_under_a_new_id_can_be_taken_out_again(acme):
    api = Caller.of(acme)
    namesake = {
        "parties": [KAVERI | {"external_id": "p2"}],
        "invoices": [invoice() | {"external_id": "i2", "party": "p2", "number": "S/2"}],
    }
    api.try_sync(parties=[KAVERI], invoices=[invoice()])
    with tenant_context(acme):
        erase(KAVERI["name"])
    api.try_sync(**namesake)
    with tenant_context(acme):
        assert Party.objects.count() == 1
        undo_merge(merge=Merge.objects.get())
    api.try_sync(**namesake)
    with tenant_context(acme):
        party = Party.objects.get(name=KAVERI["name"])
        assert ([bill.number for bill in party.invoices.all()], party.notices.count()) == (["S/2"], 0)
