"""What happens when the books say something new about a record."""

import random
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

from ledger.actions.credits import allocate, write_off
from ledger.actions.erasing import erase_party
from ledger.actions.imports import load_batch, read_batch, upload_file
from ledger.actions.parties import remove_contact
from ledger.importing.records import AllocationRecord, Books, CreditKind, ReceiptRecord
from ledger.models import Allocation, Contact, Credit, CustomerEvent, Interaction, Invoice, InvoiceVersion, Party
from ledger.models.base import standing
from tenants.context import tenant_context
from tests.api.calls import KAVERI, invoice, problems, receipt, shares
from tests.support.cast import TODAY, day, pay

FILE = "invoice_number,customer,issue_date,due_date,amount,{}\nS/i1,KAVERI  castings,2026-04-01,2026-05-01,8000,{}\n"


def load(firm, columns, cells):
    with tenant_context(firm):
        batch = upload_file(name="invoices.csv", content=FILE.format(columns, cells).encode())
        batch.books_date = date(2026, 5, 31)
        load_batch(batch=batch, books=read_batch(batch))


def test_an_omitted_or_blank_field_keeps_its_value(acme, api):
    api.part_paid()
    api.sync(
        invoices=[{"external_id": "i1", "amount": "9000", "due_date": None, "number": ""}],
        receipts=[{"external_id": "r1", "reference": "UTR 42"}],
    )
    found = api.one("invoices/", "i1")
    assert (found["number"], found["due_date"], found["open_amount"]) == ("S/i1", "2026-05-01", "6000.00")
    with tenant_context(acme):
        assert InvoiceVersion.objects.get().changes == {"amount": [800000, 900000]}


def test_a_field_is_erased_only_by_naming_it_in_clear(api):
    contact = {"external_id": "c1", "party": "p1", "name": "Ravi", "email": "ravi@example.com"}
    api.sync(parties=[KAVERI | {"credit_limit": "100", "credit_days": 10}], contacts=[contact])
    api.sync(parties=[KAVERI | {"clear": ["credit_limit"]}], contacts=[{"external_id": "c1", "clear": ["name"]}])
    party = api.one("parties/", "p1")
    assert (party["credit_limit"], party["credit_days"], party["contacts"][0]["name"]) == (None, 10, "")
    refusal = api.try_sync(
        parties=[KAVERI | {"credit_days": 5, "clear": ["credit_days"]}, {"external_id": "p2", "clear": ["name"]}],
        contacts=[{"external_id": "c1", "clear": ["email"]}],
    )
    assert problems(refusal) == {("parties[0]", "credit_days"), ("parties[1]", "clear[0]"), ("contacts[0]", "phone")}


def test_notes_and_events_of_an_erased_party_are_not_stored_again(acme, api):
    api.sync(parties=[KAVERI])
    with tenant_context(acme):
        erase_party(party=Party.objects.get())
    said = {"external_id": "n1", "party": "p1", "date": str(TODAY), "note": "Ravi is unwell"}
    api.sync(interactions=[said | {"kind": "note", "channel": "note"}], customer_events=[said | {"kind": "complaint"}])
    with tenant_context(acme):
        assert (Interaction.objects.count(), CustomerEvent.objects.count()) == (0, 0)


def test_a_missing_due_date_is_assumed_until_one_comes(api):
    api.sync(parties=[KAVERI | {"credit_days": 10}], invoices=[invoice(due_date=None)])
    assert [api.one("invoices/", "i1")[name] for name in ("due_date", "due_assumed")] == ["2026-04-11", True]
    api.sync(invoices=[invoice()])
    assert [api.one("invoices/", "i1")[name] for name in ("due_date", "due_assumed")] == ["2026-05-01", False]


def test_an_assumed_due_date_follows_new_terms_and_a_stated_one_does_not(api):
    api.sync(parties=[KAVERI | {"credit_days": 10}], invoices=[invoice(due_date=None), invoice("i2")])
    api.sync(parties=[KAVERI | {"credit_days": 20}])
    assert [api.one("invoices/", each)["due_date"] for each in ("i1", "i2")] == ["2026-04-21", "2026-05-01"]
    api.sync(invoices=[{"external_id": "i1", "amount": "9000.00"}])
    assert api.one("invoices/", "i1")["due_date"] == "2026-04-21"


def test_instalments_age_apart_and_go_when_the_amount_changes(api):
    parts = [{"due_date": "2026-05-01", "amount": "2000.00"}, {"due_date": "2026-08-01", "amount": "6000.00"}]
    api.sync(parties=[KAVERI], invoices=[invoice(instalments=parts)])
    assert (api.one("invoices/", "i1")["instalments"], api.read("ageing/")["INR"]["not_due"]) == (parts, "6000.00")
    assert problems(api.try_sync(invoices=[invoice(instalments=parts[:1])])) == {("invoices[0]", "instalments")}
    api.sync(invoices=[{"external_id": "i1", "amount": "7000"}])
    assert api.one("invoices/", "i1")["instalments"] == []


def test_allocations_are_replaced_as_a_whole(api):
    api.part_paid()
    api.sync(invoices=[invoice("i2")], receipts=[{"external_id": "r1", "allocations": shares({"i2": "2500"})}])
    assert (api.open_amounts(), api.owed()[1]) == ({"S/i1": "8000.00", "S/i2": "5500.00"}, "-500.00")
    api.sync(receipts=[{"external_id": "r1", "allocations": []}])
    assert api.owed() == ("13000.00", "-3000.00")


def test_two_receipts_can_swap_full_invoices_in_one_batch(api):
    bills = [invoice("i1", "100"), invoice("i2", "100")]
    for first, second in (("i1", "i2"), ("i2", "i1")):
        paid = [receipt("r1", "100", {first: "100"}), receipt("r2", "100", {second: "100"})]
        api.sync(parties=[KAVERI], invoices=bills, receipts=paid)
        assert api.one("receipts/", "r1")["allocations"][0]["invoice"] == api.one("invoices/", first)["id"]


def test_an_amount_cut_below_what_was_paid_leaves_the_latest_money_unapplied(api):
    api.part_paid()
    api.sync(receipts=[receipt("r2", "4000", {"i1": "4000"}, date="2026-05-20")])
    [warning] = api.sync(invoices=[invoice(amount="5000")])["warnings"]
    assert (warning["item"], api.owed()) == ("invoices[0]", ("-2000.00", "-2000.00"))
    assert [api.one("receipts/", each)["unapplied"] for each in ("r1", "r2")] == ["0.00", "2000.00"]


def test_a_corrected_receipt_keeps_its_id_and_leaves_a_void_copy(api):
    api.part_paid()
    before = api.one("receipts/", "r1")["id"]
    api.sync(receipts=[{"external_id": "r1", "amount": "2000", "date": "2026-05-02"}])
    assert (api.one("receipts/", "r1")["id"], api.owed("2026-05-02")) == (before, ("6000.00", "0.00"))
    [copy] = api.listed("receipts/", void="true")
    assert (copy["amount"], copy["date"], copy["replaced_by"]) == ("3000.00", "2026-05-09", before)


def test_a_void_invoice_frees_its_money_and_can_come_back(api):
    api.part_paid()
    api.sync(invoices=[{"external_id": "i1", "void": True}])
    api.sync(invoices=[invoice()])
    assert (api.one("invoices/", "i1")["void"], api.owed()) == (True, ("-3000.00", "-3000.00"))
    again = [receipt(to={"i1": "3000"})]
    assert problems(api.try_sync(receipts=again)) == {("receipts[0]", "allocations[0].invoice")}
    api.sync(invoices=[invoice(void=False)], receipts=again)
    assert api.owed() == ("5000.00", "0.00")


def test_a_bounced_cheque_counts_until_its_void_date_and_breaks_the_promise(api):
    api.sync(parties=[KAVERI], invoices=[invoice()], books_date=TODAY)
    party = api.one("parties/", "p1")["id"]
    api.act("promises/", party=party, date="2026-05-05", due_date="2026-05-10", amount="3000")
    api.part_paid()
    assert api.listed("promises/")[0]["status"] == "kept"
    api.sync(receipts=[{"external_id": "r1", "void_date": "2026-05-15"}])
    assert (api.owed("2026-05-14"), api.owed("2026-05-15")) == (("5000.00", "0.00"), ("8000.00", "0.00"))
    assert api.listed("promises/")[0]["status"] == "broken"


def test_a_void_contact_is_removed(api):
    api.sync(parties=[KAVERI], contacts=[{"external_id": "c1", "party": "p1", "email": "ravi@example.com"}])
    for outcome in ("updated", "unchanged"):
        assert api.sync(contacts=[{"external_id": "c1", "void": True}])["counts"]["contacts"][outcome] == 1
    assert api.one("parties/", "p1")["contacts"] == []


def test_a_late_retry_does_not_bring_back_a_void_contact_and_a_newer_version_does(api):
    contact = {"external_id": "c1", "party": "p1", "email": "ravi@example.com", "source_version": 1}
    api.sync(parties=[KAVERI], contacts=[contact])
    api.sync(contacts=[{"external_id": "c1", "void": True, "source_version": 2}])
    assert api.sync(contacts=[contact])["counts"]["contacts"]["stale"] == 1
    assert api.sync(contacts=[contact | {"source_version": 3}])["counts"]["contacts"]["created"] == 1


def test_a_contact_that_a_person_removed_does_not_come_back(acme, api):
    batch = {"parties": [KAVERI], "contacts": [{"external_id": "c1", "party": "p1", "phone": "98765 43210"}]}
    api.sync(**batch)
    with tenant_context(acme):
        remove_contact(contact=Contact.objects.get())
    assert (len(api.sync(**batch)["warnings"]), api.one("parties/", "p1")["contacts"]) == (1, [])


def test_an_invoice_known_only_from_a_file_of_payments_is_completed(acme, api):
    paid = ReceiptRecord(
        row=2,
        external_id="z1",
        kind=CreditKind.RECEIPT,
        number="1",
        customer="Kaveri Castings",
        date=date(2026, 5, 9),
        currency="INR",
        amount=300000,
        allocations=(AllocationRecord(number="S/i1", issue_date=None, amount=300000, date=date(2026, 5, 9)),),
    )
    with tenant_context(acme):
        load_batch(batch=upload_file(name="payments.csv", content=b""), books=Books("payments", [], receipts=[paid]))
    api.sync(parties=[KAVERI], invoices=[invoice()], receipts=[receipt("r0", "500", {"i1": "500"}, date="2026-04-20")])
    assert api.open_amounts() == {"S/i1": "4500.00"}
    api.part_paid()
    assert api.owed() == ("4500.00", "0.00")


@pytest.mark.parametrize("paid", [("balance", "5000"), ("balance,paid_date", "5000,2026-05-09")])
@pytest.mark.parametrize("receipts", [["3000"], ["1000", "2000"]])
def test_records_first_loaded_from_a_file_are_taken_over_and_their_money_counts_once(acme, api, paid, receipts):
    load(acme, *paid)
    [loaded] = api.listed("invoices/")
    api.sync(parties=[KAVERI], invoices=[invoice()])
    assert (api.one("invoices/", "i1")["id"], api.owed()) == (loaded["id"], ("5000.00", "0.00"))
    for amount in receipts:
        api.sync(receipts=[receipt(f"r{amount}", amount, {"i1": amount})])
        assert api.owed() == ("5000.00", "0.00")
    assert len(api.listed("parties/")) == 1
    assert len(api.listed("receipts/", void="false") + api.listed("settlements/", void="false")) == len(receipts)


def test_money_that_came_after_the_file_is_added_to_it(acme, api):
    load(acme, "balance", "5000")
    api.sync(parties=[KAVERI], invoices=[invoice()], receipts=[receipt("r2", "1000", {"i1": "1000"}, date=day(-1))])
    assert api.owed() == ("4000.00", "0.00")


def test_a_file_loaded_after_a_sync_doubles_nothing(acme, api):
    api.part_paid()
    load(acme, "balance,paid_date", "5000,2026-05-09")
    assert (api.owed(), len(api.listed("invoices/"))) == (("5000.00", "0.00"), 1)


@pytest.mark.parametrize(("in_books", "owed", "waiting"), [("2000", "6000.00", []), ("1500", "6000.00", [50000])])
def test_a_typed_payment_gives_way_to_the_same_money(acme, api, in_books, owed, waiting):
    api.sync(parties=[KAVERI], invoices=[invoice()])
    acme.refresh_from_db()
    with tenant_context(acme):
        pay(Party.objects.get(), 2000, on=-3)
    api.sync(receipts=[receipt("r1", in_books, {"i1": in_books}, date=day(-1))])
    assert api.owed() == (owed, "0.00")
    with tenant_context(acme):
        assert [each.amount for each in Credit.objects.filter(provisional=True, reversed_on=None)] == waiting
    assert len(api.listed("reviews/")) == len(waiting)


def test_a_write_off_stands_until_the_books_show_that_money(acme, api):
    api.part_paid()
    with tenant_context(acme):
        write_off(invoice=Invoice.objects.get(), day=TODAY, reason="Gone away")
    api.part_paid()
    assert api.owed() == ("0.00", "0.00")
    api.sync(receipts=[receipt("r2", "1000", {"i1": "1000"}, date=TODAY)])
    assert [each["amount"] for each in api.listed("settlements/", void="false")] == ["4000.00"]
    assert api.owed() == ("0.00", "0.00")


def test_through_any_run_of_corrections_the_total_is_the_books_and_nothing_is_overdrawn(acme, api):
    chance, books = random.Random(7), {}
    api.sync(parties=[KAVERI, {"external_id": "p2", "name": "Deccan Forge"}])

    def an_item(name, dated):
        item = {"external_id": name, "amount": str(chance.randrange(1, 9)), dated: day(-chance.randrange(10))}
        item["party"] = chance.choice(["p1"] * 6 + ["p2"])
        return item | chance.choice([{"void": False}] * 4 + [{"void": True}, {"void_date": day(-chance.randrange(5))}])

    accepted = 0
    for _ in range(60):
        bills = [an_item(f"i{each}", "issue_date") | {"number": f"S/{each}"} for each in chance.sample(range(4), 1)]
        paid = [an_item(f"r{each}", "date") for each in chance.sample(range(4), 2)]
        paid[0]["allocations"] = shares({f"i{chance.randrange(4)}": str(chance.randint(1, int(paid[0]["amount"])))})
        response = api.try_sync(invoices=bills, receipts=paid)
        assert response.status_code in (200, 400)
        if response.status_code == 400:
            continue
        accepted += 1
        for item in bills + paid:
            sign = 1 if "number" in item else -1
            books[item["external_id"]] = sign * int(item["amount"]) if item.get("void") is False else 0
        assert Decimal(api.owed()[0]) == sum(books.values())
        with tenant_context(acme):
            for as_of in (day(-7), day(-4), day(-2), TODAY):
                used = Counter()
                for each in Allocation.objects.filter(standing(as_of)).select_related("invoice", "credit"):
                    assert each.invoice.party_id == each.credit.party_id
                    for document, dated in ((each.invoice, each.invoice.issue_date), (each.credit, each.credit.date)):
                        used[document] += each.amount
                        assert used[document] <= document.amount
                        assert dated <= as_of < (document.reversed_on or date.max)
    assert accepted > 20


def test_money_that_a_person_placed_gives_way_to_the_books_and_is_not_lost(acme, api):
    api.sync(parties=[KAVERI], invoices=[invoice()], receipts=[receipt()])
    with tenant_context(acme):
        allocate(credit=Credit.objects.get(), invoice=Invoice.objects.get())
    api.sync(receipts=[receipt("r2", "7000", {"i1": "7000"})])
    assert api.open_amounts() == {"S/i1": "0.00"}
    assert api.one("receipts/", "r1")["unapplied"] == "2000.00"


def test_voiding_what_was_never_sent_does_not_stop_the_batch(api):
    answer = api.sync(parties=[KAVERI], invoices=[{"external_id": "i9", "void": True}, invoice()])
    assert ([each["external_id"] for each in answer["warnings"]], list(api.open_amounts())) == (["i9"], ["S/i1"])


def test_what_cannot_be_void_says_what_to_do_instead(api):
    void = [{"external_id": "x", "void": True}]
    party, order = api.try_sync(parties=void, purchase_orders=void).json()["error"]["problems"]
    assert ("Void its invoices" in party["message"], "withdrawn" in order["message"]) == (True, True)
