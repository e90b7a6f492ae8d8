"""Books that come after an erasure find the same documents, and bring no name back."""

import pytest

from ledger.actions.erasing import erase_party
from ledger.actions.merging import merge_parties
from ledger.actions.parties import add_contact, add_party
from ledger.actions.undoing import undo_batch
from ledger.erasure.names import ErasedNames
from ledger.models import Contact, Erasure, Invoice, Party, PurchaseOrder, Review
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


def test_another_source_once_merged_counts_nothing_twice_and_brings_nothing_back(committed_db, postgres, acme, alice):
    api = Caller.of(acme)
    assert api.try_sync(**theirs("p1")).status_code == 200
    with tenant_context(acme):
        party, before = erase(KAVERI["name"]), owed()
    work()
    api.try_sync(**theirs("cust_kaveri"), source="newer")
    with tenant_context(acme):
        review = Review.objects.get(kind="erased")
    alice.post("/t/acme/reviews/answer/", {"review": review.pk, "answer": "yes"})
    work()
    assert api.try_sync(**theirs("cust_kaveri"), source="newer").status_code == 200
    work()
    with tenant_context(acme):
        assert (list(Party.objects.all()), Contact.objects.count(), owed()) == ([party], 0, before)
    assert columns_holding(postgres.owner_url, "kaveri") == set()


def return_as(firm, name, **batch):
    """Erase a synced customer, and sync a new one with the same invoice."""
    api, again = Caller.of(firm), {"external_id": "p2"}
    api.try_sync(parties=[KAVERI], invoices=[invoice()])
    with tenant_context(firm):
        erase(KAVERI["name"])
    work()
    bill = invoice() | again | {"party": "p2"}
    assert api.try_sync(parties=[again | {"name": name}], invoices=[bill], **batch).status_code == 200
    with tenant_context(firm):
        return {"review": Review.objects.get(kind="erased").pk}


def test_a_second_id_from_the_same_source_may_be_a_namesake_and_is_asked_about(acme, bob):
    bob.post("/t/acme/reviews/answer/", return_as(acme, KAVERI["name"]) | {"answer": "no"})
    with tenant_context(acme):
        party = Party.objects.get(name=KAVERI["name"])
        assert (party.invoices.count(), party.notices.count(), Review.objects.count()) == (1, 0, 0)


def test_a_similar_name_is_erased_too_once_an_admin_says_that_it_is_theirs(committed_db, postgres, acme, alice, bob):
    yes = return_as(acme, "M/s. Kaveri Castings Pvt. Ltd.", source="newer") | {"answer": "yes"}
    assert "Only an admin" in bob.post("/t/acme/reviews/answer/", yes, follow=True).text
    alice.post("/t/acme/reviews/answer/", yes)
    work()
    with tenant_context(acme):
        assert (Party.objects.count(), len(numbers()), Review.objects.count()) == (1, 1, 0)
    assert columns_holding(postgres.owner_url, "kaveri") == set()


def test_a_living_namesake_is_not_merged_into_the_erased_account(acme):
    api = Caller.of(acme)
    living = {"parties": [KAVERI | {"external_id": "p2"}], "invoices": [invoice() | {"party": "p2"}]}
    api.try_sync(parties=[KAVERI])
    api.try_sync(**living)
    with tenant_context(acme):
        erase_party(party=Party.objects.get(external_id="p1"))
    api.try_sync(**living, source="newer")
    with tenant_context(acme):
        assert (list(Invoice.objects.values_list("party__name", flat=True)), Review.objects.count()) == (
            [KAVERI["name"]],
            0,
        )


def test_a_files_other_spelling_is_asked_about_and_goes_with_the_file(in_acme):
    load(row("1", 100, customer=NAME))
    erase(NAME)
    batch = load(row("2", 50, customer="Zanzibar Quills Pvt. Ltd."))
    assert [review.kind for review in Review.objects.all()] == ["erased"]
    undo_batch(batch=batch)
    assert (Review.objects.count(), Party.objects.count()) == (0, 1)


def test_an_erasure_by_the_first_release_learns_to_find_the_name_in_a_number(in_acme):
    load(bill := row("Zanzibar Quills/1", 100, customer=NAME))
    party = erase(NAME)
    Erasure.objects.update(digests=[Erasure.digest_of(NAME.casefold())])
    load(bill)
    assert (numbers(), Review.objects.count()) == ([f"{party}/1"], 0)


def test_a_sync_adopts_a_files_order_whose_item_held_the_name(acme):
    with tenant_context(acme):
        load_text(f"order_number,vendor,order_date,item\nP/1,ABB,{day(-9)},ABB motor\nP/2,Meru,{day(-9)},ABB switch\n")
        erase("ABB")
    orders = [
        {"external_id": f"o{place}", "party": f"v{place}", "number": f"P/{place}", "item": item, "date": str(day(-9))}
        for place, item in enumerate(["ABB motor", "ABB switch"], 1)
    ]
    parties = [{"external_id": "v1", "name": "ABB"}, {"external_id": "v2", "name": "Meru"}]
    assert Caller.of(acme).try_sync(parties=parties, purchase_orders=orders).status_code == 200
    with tenant_context(acme):
        assert PurchaseOrder.objects.count() == 2


def test_the_question_stays_with_a_party_that_outlasts_its_file_and_follows_no_merge(in_acme):
    load(row("1", 100, customer=NAME))
    erase(NAME)
    batch = load(row("2", 50, customer="Zanzibar Quills"))
    add_contact(party=(new := Party.objects.get(name="Zanzibar Quills")), email="z@example.com")
    undo_batch(batch=batch)
    assert Review.objects.get().party == new
    merge_parties(party=new, into=add_party(name="Meru"))
    assert not Review.objects.exists()
