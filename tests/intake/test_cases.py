"""Worked cases in which a ledger once differed from the books. Amounts are whole units, and dates days from today."""

import traceback

import pytest
from django.db import connection

from decisions.collect.actions import never_chase
from decisions.collect.advice.answers import HoldKind
from decisions.collect.models import PlanRow
from decisions.collect.planning import build_plan
from decisions.merging import forget_dropped
from ledger.actions.credits import allocate, record_credit_note, reverse_credit, write_off
from ledger.actions.erasing import erase_party
from ledger.actions.invoices import void_invoice
from ledger.actions.merging import merge_parties
from ledger.actions.notices import record_dispute, record_notice
from ledger.actions.undoing import undo_batch
from ledger.importing.records import CreditKind
from ledger.models import Credit, Dispute, Extract, Invoice, Link, Notice, Party, Review
from ledger.queries.books_dates import books_dates
from tenants.models import Job
from tests.loading.exports import KAVERI, day_book, invoice_list, receipt, remainder, sale, snapshot
from tests.loading.sent import customer, sent_bill, sent_money, sync
from tests.support.balances import answer, check_ties, in_review, owed, unapplied
from tests.support.cast import TODAY, bill, day, pay, promise
from tests.support.files import load, load_records, row

pytestmark = pytest.mark.usefixtures("in_acme")


def total():
    check_ties()
    return sum(owed()) - unapplied()


def holds():
    """Why each customer on today's plan is not chased, by name. None for one who is."""
    build_plan(TODAY)
    rows = PlanRow.objects.filter(plan__as_of=TODAY).exclude(standing=PlanRow.Standing.SETTLED)
    return {each.party.name: (each.decision.situation["hold"] or {}).get("kind") for each in rows}


def unpaid(names):
    return [sale(f"S/{name}", 100, balance=100, customer=f"{name} Traders") for name in names]


def test_a_typed_payment_that_is_then_booked_on_account_counts_once():
    load_records(snapshot(-10, sale("S/1", 10000, balance=10000)))
    pay(customer(), 4000, on=-3)
    load_records(snapshot(0, sale("S/1", 10000, balance=10000), remainder("On account", 4000, on=0)))
    assert (total(), in_review(30)) == (6000, [])


def test_a_payment_typed_after_a_day_book_of_sales_gives_way_to_a_snapshot():
    load_records(day_book(sale("S/1", 10000), sale("S/2", 6000, on=-50)))
    pay(customer(), 4000, on=-3)
    load_records(snapshot(0, sale("S/1", 10000, balance=10000), sale("S/2", 6000, on=-50, balance=2000)))
    assert (owed(), total(), in_review(30)) == ([10000, 2000], 12000, [])


@pytest.mark.parametrize(("is_kept", "left"), [(True, -800), (False, 0)])
def test_a_receipt_synced_45_days_after_a_typed_payment_asks_whether_they_are_one(is_kept, left):
    sync(invoices=[sent_bill("S/1", 800)])
    typed = pay(customer(), 800, on=-46)
    sync(receipts=[sent_money("r1", 800, on=-1, against=[("S/1", 800)])])
    typed.refresh_from_db()
    assert (typed.reversed_on, in_review()) == (None, [("typed_credit", 800)])
    assert [line["date"] for line in Review.objects.get().second] == [str(day(-1))]
    answer(yes=is_kept)
    sync(invoices=[sent_bill("S/2", 0)])
    assert (total(), in_review(30)) == (left, [])


def test_a_typed_credit_note_does_not_shrink_a_receipt():
    load(row("S/1", 20000, balance=20000), up_to=-10)
    record_credit_note(
        party=customer(), day=day(-8), amount=2000_00, currency="INR", shares={Invoice.objects.get(): 2000_00}
    )
    load(row("S/1", 20000, balance=12000, paid=-2))
    assert (Credit.objects.get(kind="receipt").amount, total(), in_review()) == (8000_00, 10000, [])


def test_a_renamed_customer_is_one_customer_with_all_that_people_entered():
    load_records(snapshot(-5, sale("S/1", 800, balance=800), sale("S/2", 70, balance=70)))
    party, first = customer(), Invoice.objects.get(number="S/1")
    record_notice(party=party, kind=Notice.Kind.OPT_OUT, day=TODAY)
    record_dispute(party=party, day=TODAY, note="Short", invoice=first)
    promised, name = promise(party, on=0, by=5), f"{KAVERI} Pvt Ltd"
    batch = load_records(
        snapshot(0, sale("S/1", 800, balance=500, customer=name), sale("S/2", 70, balance=70, customer=name))
    )
    assert (list(Party.objects.values_list("pk", "name")), total(), holds()) == (
        [(party.pk, name)],
        570,
        {name: HoldKind.OPT_OUT},
    )
    assert (Dispute.objects.get().invoice, party.promises.get()) == (first, promised)
    load_records(snapshot(-9, sale("S/1", 800, balance=800)))
    assert (Party.objects.get().name, total()) == (name, 570)
    undo_batch(batch=batch)
    assert (list(Party.objects.values_list("pk", "name")), total()) == ([(party.pk, KAVERI)], 870)


@pytest.mark.parametrize(("is_one", "customers", "left"), [(True, 1, 800), (False, 2, 1600)])
def test_one_bill_under_quite_another_name_holds_both_until_someone_says(is_one, customers, left):
    load(row("S/1", 800), up_to=-5)
    load(row("S/1", 800, customer="KC Foundry"))
    assert holds() == {KAVERI: HoldKind.REVIEW, "KC Foundry": HoldKind.REVIEW}
    answer(yes=is_one)
    assert (Party.objects.count(), total(), in_review()) == (customers, left, [])


@pytest.mark.parametrize(("is_complete", "left"), [(True, 50), (False, 650)])
def test_a_file_of_one_new_invoice_that_claims_to_list_all_is_a_question(is_complete, left):
    load_records(snapshot(-5, *unpaid("ABCDEF")))
    load(row("N/1", 50, customer="A Traders", issued=-1, due=29), all_unpaid=True)
    assert (total(), in_review(), set(holds().values())) == (650, [("partial", 100)], {HoldKind.REVIEW})
    answer(yes=is_complete)
    assert (total(), in_review(), HoldKind.REVIEW in holds().values()) == (left, [], False)


def test_a_snapshot_whose_total_disagrees_settles_nothing_until_a_sound_one_comes():
    load_records(snapshot(-5, *unpaid("ABCDEFGHIJ")))
    load_records(snapshot(-1, *unpaid("ABCDEF"), stated_totals={"INR": 1000_00}))
    assert (total(), in_review()) == (1000, [("partial", 100)])
    load_records(snapshot(0, *unpaid("ABCDEFGHI"), stated_totals={"INR": 900_00}))
    assert (total(), in_review()) == (900, [])


def test_a_day_book_with_no_receipts_removes_none_unasked():
    load_records(day_book(sale("S/1", 800), receipt("R1", 300, on=-9, against=[("S/1", 300)])))
    load_records(day_book(sale("S/1", 800), period_start=day(-60), as_of=TODAY, lacks=("receipt", "credit_note")))
    assert (total(), in_review()) == (500, [("partial", 300)])


@pytest.mark.parametrize(("repeated", "asked"), [("ABCDE", [("partial", 100)]), ("AB", [])])
def test_a_plain_list_that_repeats_most_unpaid_invoices_asks_about_the_rest(repeated, asked):
    load_records(invoice_list(*unpaid("ABCDEF"), as_of=day(-5)))
    load_records(invoice_list(*unpaid(repeated), as_of=TODAY))
    assert (total(), in_review()) == (600, asked)


@pytest.mark.parametrize("by", ["file", "sync", "sync with a payment"])
def test_another_customers_new_invoice_does_not_bring_a_stale_debt_up_to_date(by):
    load(row("S/1", 800, issued=-150, due=-120, balance=800), up_to=-100)
    if by == "file":
        load(row("N/1", 50, customer="Mehta", issued=-40, due=-10, balance=50))
    else:
        paid = [sent_money("r1", 5, on=0, customer="Mehta")] if "payment" in by else []
        sync("Mehta", invoices=[sent_bill("N/1", 50, on=0, customer="Mehta")], receipts=paid)
    assert holds()[KAVERI] == HoldKind.STALE_BOOKS
    assert books_dates(None) == ({} if by == "sync" else {customer().pk: day(-100)})


def test_todays_synced_invoice_and_payment_outlast_this_mornings_snapshot():
    paid = sent_money("r1", 300, on=0, against=[("S/1", 300)])
    sync(invoices=[sent_bill("S/1", 800), sent_bill("S/2", 70, on=0)], receipts=[paid])
    load_records(snapshot(0, sale("S/1", 800, balance=800)))
    assert owed() == [500, 70]


@pytest.mark.parametrize(("as_of", "asked"), [(0, []), (-9, [("twin", 500)])], ids=["today's file", "an older file"])
def test_a_receipt_that_was_voided_and_entered_again_counts(as_of, asked):
    sync(invoices=[sent_bill("S/1", 800)], receipts=[sent_money("r1", 500, on=-9, against=[("S/1", 500)])])
    sync(receipts=[{"external_id": "r1", "void": True}])
    load_records(day_book(receipt("V2", 500, on=-9, against=[("S/1", 500)]), as_of=day(as_of)))
    assert (total(), in_review()) == (300, asked)
    if asked:
        answer(yes=True)
        assert total() == 800


@pytest.mark.parametrize(("stays_void", "left"), [(True, -300), (False, 500)])
def test_money_synced_to_an_invoice_that_was_voided_by_hand_is_a_review(stays_void, left):
    sync(invoices=[sent_bill("S/1", 800)])
    void_invoice(invoice=Invoice.objects.get(), reason="Billed twice")
    sync(receipts=[sent_money("r1", 300, on=-1, against=[("S/1", 300)])])
    assert (total(), in_review()) == (500, [("voided", 800)])
    answer(yes=stays_void)
    assert (total(), in_review()) == (left, [])


def test_an_older_day_book_does_not_bring_back_an_erased_partys_corrected_receipt():
    for amount in (300, 250):
        paid = sent_money("r1", amount, on=-9, against=[("S/1", amount)]) | {"reference": "Ravi's cheque"}
        sync(invoices=[sent_bill("S/1", 800)], receipts=[paid])
    erase_party(party=customer())
    assert "Ravi" not in str([*Extract.objects.values(), *Link.objects.values(), *Credit.objects.values()])
    load_records(day_book(receipt("V2", 300, on=-9, against=[("S/1", 300)])))
    assert (total(), in_review()) == (550, [])


def test_never_chase_outlasts_an_undo_and_a_second_import(in_acme):
    batch = load(row("S/1", 800))
    build_plan(TODAY)
    never_chase(row=PlanRow.objects.get(), reason="The owner's brother")
    undo_batch(batch=batch)
    forget_dropped.work(in_acme, 0)
    load(row("S/1", 800))
    assert holds() == {KAVERI: HoldKind.NEVER_CHASE}


@pytest.mark.parametrize(("is_one", "left"), [(True, 550), (False, 250)])
def test_a_receipt_that_may_be_another_sources_corrected_is_a_review(is_one, left):
    load_records(day_book(sale("S/1", 800), receipt("V2", 300, on=-9, against=[("S/1", 300)]), as_of=day(-5)))
    sync(invoices=[sent_bill("S/1", 800)], receipts=[sent_money("r1", 250, on=-8, against=[("S/1", 250)])])
    assert (in_review(), holds()) == ([("twin", 300)], {KAVERI: HoldKind.REVIEW})
    answer(yes=is_one)
    assert (total(), in_review()) == (left, [])


@pytest.mark.parametrize(("was_settled", "left"), [(True, 0), (False, 70)])
def test_an_old_invoice_that_a_snapshot_lacked_is_no_debt_until_someone_says(was_settled, left):
    load_records(snapshot(-5, sale("S/1", 800, balance=800)))
    sync(invoices=[sent_bill("S/2", 70)])
    assert (total(), in_review()) == (800, [("unexplained", 70)])
    answer(yes=was_settled)
    assert (total(), in_review()) == (800 + left, [])


@pytest.mark.parametrize(("is_held", "left"), [(True, 500), (False, 800)])
def test_an_advance_that_a_report_may_hide_is_asked_about_once(is_held, left):
    load_records(day_book(sale("S/1", 800), receipt("V2", 300, on=-9)))
    hiding = {"shows_credits": False, "may_show_credits": True}
    load_records(snapshot(-5, sale("S/1", 800, balance=800), **hiding))
    assert in_review() == [("unlisted_credit", 300)]
    answer(yes=is_held)
    load_records(snapshot(0, sale("S/1", 800, balance=800), **hiding))
    assert (total(), in_review()) == (left, [])


@pytest.mark.parametrize(("is_kept", "left"), [(True, 870), (False, 800)])
def test_a_typed_invoice_that_the_books_lack_is_a_review(kaveri, is_kept, left):
    bill(kaveri, 70, due=-5)
    load_records(snapshot(0, sale("S/1", 800, balance=800)))
    assert (total(), in_review()) == (870, [("typed_invoice", 70)])
    answer(yes=is_kept)
    assert (total(), in_review()) == (left, [])


def test_a_receipt_entered_late_is_not_taken_for_an_older_settlement():
    for as_of in (-20, -10):
        load_records(snapshot(as_of, sale("S/1", 1000, balance=1000), sale("S/2", 900, balance=500)))
    load_records(day_book(receipt("V2", 100, on=-11, against=[("S/2", 100)]), as_of=TODAY))
    assert owed() == [1000, 400]


def test_a_bill_that_a_snapshot_left_out_is_not_owed_on_its_day_though_it_returns():
    load_records(snapshot(-20, sale("S/2", 70, balance=70)))
    load_records(snapshot(-10, sale("S/1", 800, balance=800), sale("S/2", 70, balance=70)))
    assert (owed(-20), sorted(owed())) == ([70], [70, 800])


def test_syncing_one_receipt_revisits_only_that_customer():
    for name in (KAVERI, "Mehta"):
        sync(name, invoices=[sent_bill(name, 800, customer=name)], books_date=str(day(-1)))
    Job.objects.all().delete()
    sync(receipts=[sent_money("r1", 300, on=0, against=[(KAVERI, 300)])])
    assert set(
        Job.objects.filter(handler__in=["collect.update", "memory.refresh"]).values_list("subject", flat=True)
    ) == {customer().pk}


def test_the_queries_of_a_load_do_not_grow_with_its_rows(django_assert_max_num_queries):
    names = [f"Customer {each}" for each in range(300)]
    paid = [
        receipt(f"R{name}", 30, on=-9, against=[(name, 30)], customer=name, kind=CreditKind.RECEIPT) for name in names
    ]
    load_records(day_book(*(sale(name, 100, customer=name) for name in names), *paid))
    with django_assert_max_num_queries(100):
        load_records(snapshot(0, *(sale(name, 100, balance=50, customer=name) for name in names)))
    assert total() == 300 * 50


def test_only_the_intakes_writer_changes_documents_and_allocations():
    writers = set()

    def note_writer(execute, sql, *more):
        verb, _, rest = sql.partition("ledger_")
        if verb.startswith(("INSERT INTO", "UPDATE", "DELETE FROM")) and rest.startswith(
            ("invoice", "credit", "alloc", "instal")
        ):
            writers.add(any(each.filename.endswith("intake/writing.py") for each in traceback.extract_stack()))
        return execute(sql, *more)

    with connection.execute_wrapper(note_writer):
        batch = load(row("S/1", 800, balance=500), row("S/2", 90, customer="Mehta"), up_to=-5)
        sync(invoices=[sent_bill("S/1", 800)], receipts=[sent_money("r1", 40, on=-1)])
        invoice = Invoice.objects.get(number="S/1")
        allocate(credit=Credit.objects.get(external_id="r1"), invoice=invoice)
        reverse_credit(credit=pay(customer(), 10), reason="Mistake")
        write_off(invoice=invoice, day=TODAY, reason="Discount", amount=100)
        merge_parties(party=customer("Mehta"), into=customer())
        undo_batch(batch=batch)
    assert writers == {True}
