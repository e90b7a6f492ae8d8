"""What every connection shares, tried through Zoho's stand-in."""

import logging
import threading
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.db import connection as database

from config.checkup.connections import check_connections
from decisions.collect.models import PlanRow
from decisions.collect.planning import build_plan
from decisions.credit.accounts import check_order
from ledger.actions.erasing import erase_party
from ledger.actions.merging import merge_parties, undo_merge
from ledger.actions.reviews import answer_review
from ledger.bulk import FEW
from ledger.models import ConnectedEntry, Delivery, Invoice, Merge, Party, PurchaseOrder, Review
from ledger.queries.reviews import held_parties
from ledger.sources.connections.oauth import Session, reencrypt_tokens
from ledger.sources.connections.queries import syncing_parties
from ledger.sources.connections.syncing import sync_for
from operations.exporting import write_export
from tenants.context import tenant_context
from tests.connections.histories import SEEDS, check_against, connection_of, consent, sync_on_schedule, work
from tests.connections.serving import Answer
from tests.intake.firm import Sale
from tests.intake.test_histories import send
from tests.support.cast import TODAY, pay
from tests.support.furnished import contents

PAGE = "/t/acme/connections/"


@pytest.fixture
def connected(acme, alice, books, zoho):
    books.work(10)
    consent(alice, "zoho")
    work(acme)
    check_against(acme, books)


def named(books, customer):
    return Party.objects.get(name=books.names[customer])


def test_a_sync_with_no_changes_makes_few_calls_and_writes_only_its_own_time(acme, clock, zoho, connected):
    zoho.per_page = 200
    sync_on_schedule(acme, clock)
    zoho.requests.clear()
    before = contents(acme)
    sync_on_schedule(acme, clock)
    changed = {table for table, digest in contents(acme).items() if digest != before[table]}
    assert (len(zoho.calls), changed) == (6, {"ledger_connection"})


@pytest.mark.parametrize("source", ["snapshot", "zoho", "day book"])
@pytest.mark.parametrize("seed", SEEDS[1:])
def test_a_firm_that_began_with_files_counts_nothing_twice(acme, alice, clock, books, zoho, source):
    books.work(12)
    with tenant_context(acme):
        send(books, source)
    books.work(4)
    consent(alice, "zoho")
    work(acme)
    check_against(acme, books)
    with tenant_context(acme):
        assert Party.objects.count() == len(books.names) + len(books.vendors)
        send(books, source)
    books.work(2)
    sync_on_schedule(acme, clock)
    check_against(acme, books)


def test_a_first_sync_that_runs_out_of_calls_brings_the_largest_debt_and_holds_the_rest(
    acme, alice, clock, books, zoho
):
    with tenant_context(acme):
        send(books, "snapshot")
    books.sales[2].amount, zoho.per_page, zoho.calls_left = 90_000, 200, 8
    consent(alice, "zoho")
    work(acme)
    acme.refresh_from_db()
    with tenant_context(acme):
        parties = set(Party.objects.values_list("pk", flat=True))
        assert {named(books, each).pk for each in (1, 2, 4, 5)} <= syncing_parties(parties)
        build_plan(TODAY)
        assert [row.party.name for row in PlanRow.objects.exclude(standing="held")] == ["Mehta Traders"]
        answer = check_order(named(books, 1), 100).advice.with_memory
        assert (answer.terms.verdict, "still arriving" in answer.reasons[0]) == ("hold", True)
    assert "calls to Zoho Books have been used up" in alice.get(PAGE).text
    assert "Your books are arriving" in alice.get("/t/acme/collect/").text
    calls, zoho.calls_left = len(zoho.calls), 100
    alice.post(f"{PAGE}sync/")
    clock.shift(timedelta(minutes=110))
    work(acme)
    assert len(zoho.calls) == calls
    sync_on_schedule(acme, clock)
    check_against(acme, books)


def test_a_difference_is_a_review_which_holds_the_customer_until_it_is_mended(
    acme, alice, clock, books, zoho, connected
):
    zoho.unexplained[4] = 500
    sync_on_schedule(acme, clock)
    assert "1 customer does not match Zoho Books" in alice.get(PAGE).text
    assert "Balance in Zoho Books" in alice.get("/t/acme/reviews/").text
    with tenant_context(acme):
        review, anchor = Review.objects.get(), named(books, 4).pk
        assert (review.party_id, review.second[0]["amount"] - review.first[0]["amount"]) == (anchor, 500_00)
        assert held_parties(TODAY, [anchor])
        answer_review(review=review, yes=False)
        assert syncing_parties([anchor])
    zoho.unexplained.clear()
    work(acme)
    check_against(acme, books)


def test_a_sync_that_is_asked_for_during_another_is_not_lost_to_a_second_look(acme, alice, books, zoho, connected):
    zoho.unexplained[4] = 500
    alice.post(f"{PAGE}sync/")
    while connection_of(acme).stage != "posting":
        sync_for(acme, connection_of(acme).pk, seconds=0)
    books.order()
    alice.post(f"{PAGE}sync/")
    work(acme)
    with tenant_context(acme):
        assert PurchaseOrder.objects.filter(number=books.purchases[-1].number).exists()


def test_an_accepted_difference_is_asked_again_only_when_it_changes(acme, alice, clock, books, zoho, connected):
    zoho.unexplained[4] = 500
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        answer_review(review=Review.objects.get(), yes=True)
    books.sell(4)
    sync_on_schedule(acme, clock)
    check_against(acme, books)
    assert "accepted for 1 customer" in alice.get(PAGE).text
    zoho.unexplained[4] = 700
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        assert Review.objects.get().kind == "tie_out"


def test_a_typed_payment_and_a_merge_make_no_difference(acme, clock, books, connected):
    with tenant_context(acme):
        pay(named(books, 4), 100)
        merge_parties(party=named(books, 5), into=named(books, 4))
    books.sell(5)
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        assert not Review.objects.filter(kind="tie_out")
        undo_merge(merge=Merge.objects.get())
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        assert not Review.objects.filter(kind="tie_out")


def test_one_bad_item_is_a_review_and_the_rest_load(acme, alice, books, zoho):
    books.sell(4)
    books.sales[-1].amount = -50
    zoho.contacts[1] = {"contact_persons": [{"contact_person_id": "1", "mobile": "ask Ravi", "email": "r@example.com"}]}
    consent(alice, "zoho")
    work(acme)
    with tenant_context(acme):
        assert Invoice.objects.count() == 5
        assert Review.objects.get().detail.startswith("Munshi could not take in S/6: ")
        assert list(named(books, 1).contacts.values_list("phone", "email")) == [("", "r@example.com")]


def test_an_account_that_cannot_be_read_is_a_review_and_the_rest_load(acme, alice, clock, books, zoho):
    zoho.frozen = zoho.records()
    zoho.frozen["invoices"][books.sales[3].id]["date"] = ""
    consent(alice, "zoho")
    work(acme)
    with tenant_context(acme):
        assert (Invoice.objects.count(), Review.objects.get().party.name) == (4, "Anchor Mills")
    zoho.frozen = None
    books.sales[3].amount += 1
    sync_on_schedule(acme, clock)
    check_against(acme, books)


def test_a_customer_who_was_erased_before_connecting_stays_erased(acme, alice, books, zoho):
    books._receive(4, 100)
    with tenant_context(acme):
        send(books, "day book")
        erase_party(party=named(books, 4))
    consent(alice, "zoho")
    work(acme)
    with tenant_context(acme):
        assert not Party.everyone.filter(name="Anchor Mills")
        assert ConnectedEntry.objects.get(kind="payment").facts["reference"] == ""
        assert not Review.objects.all()


def test_pages_too_large_for_one_statement_are_saved_and_corrected(acme, alice, clock, books, zoho):
    books.names |= {each: f"Customer {each}" for each in range(200, 200 + FEW + 1)}
    books.sales += [Sale(f"s{each}", each, f"S/{each}", books.today, 100) for each in books.names if each >= 200]
    zoho.per_page = 200
    consent(alice, "zoho")
    work(acme)
    for sale in books.sales:
        sale.amount += 1
    sync_on_schedule(acme, clock)
    check_against(acme, books)


def test_an_empty_list_deletes_nothing(acme, clock, books, zoho, connected):
    zoho.frozen = zoho.records() | {"invoices": {}}
    clock.shift(timedelta(days=8))
    sync_on_schedule(acme, clock)
    check_against(acme, books)


def test_a_deleted_order_is_withdrawn_by_the_weekly_reading(acme, alice, clock, books, zoho):
    books.order()
    books.order()
    consent(alice, "zoho")
    work(acme)
    books.delete_order()
    for _ in range(2):
        clock.shift(timedelta(days=8))
        books.order()
        sync_on_schedule(acme, clock)
    with tenant_context(acme):
        ended = Delivery.objects.values_list("order__number", "kind", "date", "reversed_on")
        assert list(ended) == [(books.deleted[0].number, "withdrawn", TODAY + timedelta(8), None)]


def test_a_person_chooses_among_companies_and_is_asked_before_another_takes_its_place(acme, alice, books, zoho):
    zoho.organizations["7002"] = "Acme Exports"
    consent(alice, "zoho")
    work(acme)
    assert "Acme Exports" in alice.get(PAGE).text
    alice.post(f"{PAGE}company/", {"company": "7001"})
    work(acme)
    check_against(acme, books)
    del zoho.organizations["7001"]
    consent(alice, "zoho")
    work(acme)
    assert "Read Acme Exports in place of Acme Traders?" in alice.get(PAGE).text
    assert "An admin must choose the company" in alice.get("/t/acme/").text
    assert connection_of(acme).company == "7001"


def test_admins_are_told_once_of_a_day_of_failure_and_reconnecting_goes_on(
    acme, alice, clock, books, zoho, connected, mail
):
    zoho.tokens.revoke()
    for hours, told in ((2, []), (23, []), (2, ["alice@example.com"]), (9, ["alice@example.com"])):
        clock.shift(timedelta(hours=hours))
        work(acme)
        assert mail.recipients == told
    assert "withdrawn Munshi's access" in mail.texts[0]
    assert "Nothing is arriving from Zoho Books" in alice.get("/t/acme/").text
    books.work(3)
    consent(alice, "zoho")
    work(acme)
    check_against(acme, books)


def test_tokens_are_never_stored_plainly_logged_or_exported_and_go_on_disconnecting(acme, alice, zoho, clock, caplog):
    caplog.set_level(logging.DEBUG)
    consent(alice, "zoho")
    work(acme)
    zoho.faults.extend([Answer(b"<html>", 500), None, Answer(b"{")])
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        write_export(file := BytesIO())
    exported, stored = "".join(ZipFile(file).read(n).decode() for n in ZipFile(file).namelist()), connection_of(acme)
    assert stored.secret not in exported
    assert not [each for each in zoho.tokens.issued if each in f"{exported}{caplog.text}{vars(stored)}"]
    alice.post(f"{PAGE}disconnect/")
    work(acme)
    assert (connection_of(acme).secret, zoho.tokens.refreshing) == ("", set())


def test_workers_who_find_the_token_expired_together_refresh_it_once(committed_db, acme, clock, zoho, connected):
    zoho.tokens.rotates, statuses, together = True, [], threading.Barrier(4)
    clock.shift(timedelta(hours=2))

    def call():
        with Session(acme, connection_of(acme)) as session:
            together.wait()
            statuses.append(session.get("/organizations", {}).status_code)
        database.close()

    workers = [threading.Thread(target=call) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, workers))
    assert (statuses, zoho.tokens.refreshes) == ([200] * 4, 1)


def test_a_callback_that_this_person_did_not_begin_connects_nothing(acme, alice, bob, zoho):
    alice.post(f"{PAGE}connect/", {"package": "zoho", "region": "in"})
    state = alice.session["connection_consent"]["state"]
    for client, given in ((alice, "another"), (bob, state)):
        assert client.get("/connections/callback/", {"state": given, "code": "1"})["Location"] == "/"
    assert "access was not allowed" in alice.get(f"/connections/callback/?state={state}&error=no", follow=True).text
    assert "Nothing is connected" in bob.get(PAGE).text


def test_a_sync_brings_back_nothing_of_an_erased_customer(acme, clock, books, zoho, connected):
    payment = books._receive(4, 100)
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        erase_party(party=(anchor := named(books, 4)))
    payment.amount, books.names[4] = 200, "Anchor Mills Ltd"
    books._receive(4, 50)
    sync_on_schedule(acme, clock)
    with tenant_context(acme):
        anchor.refresh_from_db()
        kept = ConnectedEntry.objects.filter(kind="payment", accounts=["4"])
        assert [each.facts["reference"] for each in kept] == ["", ""]
        assert (anchor.name, anchor.contacts.count()) == (f"Erased party {anchor.pk}", 0)
        assert not Review.objects.all()


def test_the_check_calls_each_firms_service(acme, zoho, connected):
    assert list(check_connections()) == [("ok", "acme, Zoho Books: It answers.")]
    zoho.tokens.revoke()
    assert list(check_connections()) == [("FAIL", "acme, Zoho Books: Zoho Books has withdrawn Munshi's access.")]


def test_tokens_outlast_a_change_of_the_secret_key(acme, clock, books, settings, connected):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "a new key"
    assert reencrypt_tokens() == [acme]
    settings.SECRET_KEY_FALLBACKS = [old]
    assert reencrypt_tokens() == []
    settings.SECRET_KEY_FALLBACKS = []
    sync_on_schedule(acme, clock)
