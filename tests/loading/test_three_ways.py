"""A file, a sync and a person describe the same money. In whatever order, it counts once."""

import os
import random
from collections import Counter
from contextlib import suppress
from itertools import permutations

import pytest
from django.db import transaction

from ledger.actions.credits import record_credit_note, record_receipt, spread, write_off
from ledger.actions.invoices import record_invoice
from ledger.actions.merging import merge_parties
from ledger.actions.undoing import undo_batch
from ledger.importing.records import CreditKind
from ledger.models import Credit, ImportBatch, Invoice, Party
from ledger.queries.balances import ageing_by_party
from ledger.queries.twins import may_be_in_books
from tenants.errors import MunshiError
from tests.loading.exports import KAVERI, day_book, invoice_list, receipt, sale, snapshot
from tests.loading.sent import customer, sent_bill, sent_money, sync
from tests.loading.trade import Trade, exports_of
from tests.support.balances import check_ties, in_review, owed, unapplied
from tests.support.cast import TODAY, day, pay
from tests.support.files import load_records

pytestmark = pytest.mark.usefixtures("in_acme")
SEEDS = int(os.environ.get("LEDGER_SEEDS", "2"))  # Raise it after changing how records are matched.


def type_bill(number, amount, *, on=-60, name=KAVERI):
    with suppress(MunshiError):  # It is there already.
        record_invoice(party=customer(name), number=number, issue_date=day(on), amount=amount * 100, currency="INR")


def is_news(kind, amount, on):
    """Whether the form would record it without asking."""
    return not may_be_in_books(Credit(party=customer(), kind=kind, date=day(on), amount=amount * 100, currency="INR"))


def in_every_order(*steps):
    """What is then owed, and what is unapplied."""
    results = {}
    for order in permutations(range(len(steps))):
        with transaction.atomic():
            for index in order:
                steps[index]()
            check_ties()
            results.setdefault((sum(owed()), unapplied()), order)
            transaction.set_rollback(True)
    return results


@pytest.mark.parametrize(
    ("typed", "filed", "synced"),
    [(("S/1", -60), "S/1", "S/1"), (("s/1", -58), "S/1", "S/1"), (("7", -60), "007", "0007")],
    ids=["alike", "typed days out", "zeros"],
)
def test_one_invoice(typed, filed, synced):
    results = in_every_order(
        lambda: type_bill(typed[0], 800, on=typed[1]),
        lambda: load_records(day_book(sale(filed, 800, external_id="V1:bill"))),
        lambda: sync(invoices=[sent_bill(synced, 800)]),
    )
    assert list(results) == [(800, 0)], results


def test_an_invoice_that_is_typed_after_its_payment_was_loaded():
    load_records(day_book(receipt("V2", 300, on=-9, against=[("S/1", 300)])))
    type_bill("S/1", 800)
    assert owed() == [500]
    undo_batch(batch=ImportBatch.objects.get())
    assert owed() == [800]


def test_a_file_takes_a_like_name_for_a_synced_customer_only_if_the_amount_agrees_too():
    for name in ("Kaveri Castings Pvt Ltd", "Sharma Pvt Ltd"):
        sync(name, invoices=[sent_bill("Opening", 800, customer=name) | {"external_id": name}])
    bills = sale("Opening", 800, balance=800), sale("Opening", 50, balance=50, customer="Sharma")
    load_records(snapshot(0, *bills), all_unpaid=False)
    assert sorted(owed()) == [50, 800, 800]


def test_a_sync_knows_a_files_customer_under_a_like_name_by_their_bill():
    name = "M/s. Kaveri Castings Pvt Ltd"
    load_records(snapshot(0, sale("S/1", 800, balance=500)))
    paid = sent_money("r1", 300, on=-9, against=[("S/1", 300)], customer=name)
    known = customer().pk
    sync(name, invoices=[sent_bill("S/1", 800, customer=name)], receipts=[paid])
    assert (owed(), unapplied(), list(Party.objects.values_list("pk", "name", "external_id"))) == (
        [500],
        0,
        [(known, name, name)],
    )


def test_later_money_on_account_is_not_the_payment_that_a_file_dated():
    load_records(invoice_list(sale("A", 1000, balance=0, paid_date=day(-50)), sale("B", 700, balance=700), as_of=TODAY))
    sync(receipts=[sent_money("r1", 1000, on=-5)])
    assert (owed(), unapplied()) == ([700], 1000)


def test_an_invoice_stays_settled_when_the_money_guessed_for_it_proves_to_be_anothers():
    load_records(invoice_list(sale("A", 1000, balance=0), sale("B", 1000, balance=0), as_of=TODAY))
    sync(invoices=[sent_bill("A", 1000), sent_bill("B", 1000)], receipts=[sent_money("r1", 1000, on=-5)])
    sync(receipts=[sent_money("r1", 1000, on=-5, against=[("B", 1000)])])
    assert (owed(), unapplied()) == ([], 0)
    check_ties()


@pytest.mark.parametrize("step", [1, -1])
def test_merging_a_customer_who_was_synced_under_quite_another_name(step):
    paid = sent_money("r1", 300, on=-9, against=[("S/1", 300)], customer="KC Foundry")
    batch = {"invoices": [sent_bill("S/1", 800, customer="KC Foundry")], "receipts": [paid]}
    book = day_book(sale("S/1", 800, external_id="V1:bill"), receipt("V2", 300, on=-9, against=[("S/1", 300)]))
    sync("KC Foundry", **batch)
    load_records(book)
    load_records(snapshot(0, sale("S/1", 800, balance=500)), all_unpaid=False)
    party, into = [customer(), customer("KC Foundry")][::step]
    merge_parties(party=party, into=into)
    for again in (lambda: None, lambda: sync("KC Foundry", **batch), lambda: load_records(book)):
        again()
        assert (owed(), unapplied()) == ([500], 0)
    check_ties()


def test_like_names_with_no_bill_in_common_stay_two_customers():
    load_records(snapshot(0, sale("S/1", 800, balance=500)))
    sync("Kaveri Castings LLP", invoices=[sent_bill("S/2", 70, on=-2, customer="Kaveri Castings LLP")])
    assert (Party.objects.count(), owed()) == (2, [500, 70])


FILES = {
    "balance": invoice_list(sale("S/1", 800, balance=500), as_of=TODAY),
    "day book": day_book(receipt("V2:receipt", 300, on=-9, against=[("S/1", 300)]), voucher_ids=["V2"]),
}
SYNCS = {
    "allocated": [sent_money("V2", 300, on=-9, against=[("S/1", 300)])],
    "unallocated": [sent_money("V2", 300, on=-9)],
    "split": [sent_money(f"r{share}", share, on=-9, against=[("S/1", share)]) for share in (100, 200)],
}


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("receipts", SYNCS)
def test_one_payment(file, receipts):
    sync(invoices=[sent_bill("S/1", 800)])
    results = in_every_order(
        lambda: is_news("receipt", 300, -8) and pay(customer(), 300, on=-8),
        lambda: load_records(FILES[file]),
        lambda: sync(receipts=SYNCS[receipts]),
    )
    assert {total - spare for total, spare in results} == {500}, results


@pytest.mark.parametrize("typed_as", ["credit_note", "write_off"])
def test_a_deduction_that_is_booked_a_month_after_it_was_typed(typed_as):
    def type_it():
        if typed_as == "write_off":
            write_off(invoice=Invoice.objects.get(), day=day(-40), reason="Short delivery", amount=5000)
        else:
            record_credit_note(party=customer(), day=day(-40), amount=5000, currency="INR")

    sync(invoices=[sent_bill("S/1", 800)])
    results = in_every_order(
        lambda: is_news(typed_as, 50, -40) and type_it(),
        lambda: load_records(day_book(receipt("V3", 50, on=-9, against=[("S/1", 50)], kind=CreditKind.CREDIT_NOTE))),
        lambda: sync(credit_notes=[sent_money("n1", 50, on=-9, against=[("S/1", 50)])]),
    )
    assert list(results) == [(750, 0)], results


def test_a_file_from_before_a_synced_correction_does_not_bring_the_old_payment_back():
    for amount in (300, 250):
        sync(invoices=[sent_bill("S/1", 800)], receipts=[sent_money("r1", amount, on=-9, against=[("S/1", amount)])])
    load_records(FILES["day book"])
    assert (owed(), unapplied()) == ([550], 0)


def sync_trade(trade, *, allocated):
    lists = {"receipts": [], "credit_notes": []}
    for each in trade.payments:
        against = each.against if allocated else None
        item = sent_money(each.key, each.amount, on=each.on, against=against, customer=each.customer)
        item |= {"void_date": str(day(each.bounced))} if each.bounced else {}
        lists["receipts" if each.kind == CreditKind.RECEIPT else "credit_notes"].append(item)
    bills = [sent_bill(number, amount, on=on, customer=name) for number, (name, on, amount) in trade.bills.items()]
    sync(parties=[{"external_id": name, "name": name} for name in ("Kaveri", "Mehta")], invoices=bills)
    sync(parties=[], **lists)


def type_last_month(trade):
    for number, (name, on, amount) in trade.bills.items():
        if on > -31:
            type_bill(number, amount, on=on, name=name)
    for each in trade.payments:
        if each.on > -31 and each.kind == CreditKind.RECEIPT and not each.bounced:
            money = {"party": customer(each.customer), "amount": each.amount * 100, "currency": "INR"}
            record_receipt(day=day(each.on), shares=spread(**money), **money)


@pytest.mark.parametrize("allocated", [True, False], ids=["allocated", "unallocated"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_quarters_trade(seed, allocated):
    chance = random.Random(seed)
    trade = Trade(chance)
    files = exports_of(trade, chance)
    story = chance.sample([*sorted(files), "sync"], len(files) + 1)
    if seed % 2:
        load_records(trade.snapshot(-31))
        type_last_month(trade)
    for name in story:
        sync_trade(trade, allocated=allocated) if name == "sync" else load_records(files[name])

    truth = Counter()
    for number, left in trade.owed(0).items():
        truth[trade.bills[number][0]] += left * 100
    for each in trade.payments:
        truth[each.customer] -= trade.left(each, 0) * 100
    names = dict(Party.objects.values_list("pk", "name"))
    assert Counter({names[party]: line["total"] for (party, _), line in ageing_by_party(TODAY).items()}) == truth, story
    trade.check(story) if allocated else check_ties()


def test_money_on_account_from_a_file_and_a_sync_explains_a_later_fall_in_a_balance():
    load_records(day_book(sale("S/1", 800, external_id="V1:bill"), receipt("V2:receipt", 500, on=-20)))
    sync(invoices=[sent_bill("S/1", 800)], receipts=[sent_money("r1", 500, on=-20)])
    assert (owed(), unapplied()) == ([800], 500)
    load_records(snapshot(0, sale("S/1", 800, balance=300)))
    assert (owed(), unapplied()) == ([300], 0)
    check_ties()


@pytest.mark.parametrize(("balance", "left", "asked"), [(800, [800], []), (50, [50, 800], [("same_customer", 50)])])
def test_a_bare_balance_joins_a_like_name_only_if_it_is_the_bills_amount(balance, left, asked):
    sync("Sharma Pvt Ltd", invoices=[sent_bill("Opening", 800, customer="Sharma Pvt Ltd")])
    load_records(snapshot(0, sale("Opening", None, balance=balance, customer="Sharma LLP")), all_unpaid=False)
    assert (sorted(owed()), Party.objects.count()) == (left, len(left))
    assert in_review() == asked


@pytest.mark.parametrize(
    ("first", "cash"), [(900, 980), (980, 980), (900, 880)], ids=["as corrected", "once net of tax", "as it was"]
)
def test_a_corrected_receipt_is_known_when_a_file_splits_off_its_tax(first, cash):
    sync(invoices=[sent_bill("S/1", 5000)], receipts=[sent_money("r0", 70, on=-9) | {"void": True}])
    for amount in (first, 1000):
        sync(receipts=[sent_money("r1", amount, on=-9, against=[("S/1", amount)])])
    tax = receipt("V2:withheld", 20, on=-9, against=[("S/1", 20)], kind=CreditKind.WITHHELD)
    load_records(day_book(receipt("V2:receipt", cash, on=-9, against=[("S/1", cash)]), tax))
    assert (owed(), unapplied()) == ([4000], 0)


def test_a_sync_that_moves_nothing_of_a_files_leaves_the_import_to_be_undone():
    load_records(snapshot(-5, sale("S/1", 800, balance=500)))
    paid = sent_money("r1", 300, on=-9, against=[("S/1", 300)])
    sync(invoices=[sent_bill("S/1", 800)], receipts=[paid])
    latest = load_records(day_book(sale("S/2", 70, on=-2)))
    sync(receipts=[paid | {"reference": "UTR 1"}])
    undo_batch(batch=latest)
    assert owed() == [500]
