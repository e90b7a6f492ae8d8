"""One firm's trade is invented and exported in several ways. In whatever order they load, the ledger is the truth."""

import random

import pytest
from django.db import transaction

from ledger.actions.credits import record_receipt, spread
from ledger.actions.parties import add_party
from ledger.actions.undoing import undo_batch
from ledger.importing.records import CreditKind
from ledger.models import Credit, Invoice
from ledger.queries.balances import open_items, unapplied_credits
from ledger.queries.parties import party_named
from tests.loading.trade import Trade, exports_of
from tests.support.balances import check_ties
from tests.support.cast import TODAY, day
from tests.support.files import load_records

pytestmark = pytest.mark.usefixtures("in_acme")


@pytest.mark.parametrize("seed", range(8))
def test_snapshots_and_day_books_give_the_true_balances_in_any_order(seed):
    chance = random.Random(seed)
    trade = Trade(chance)
    files = exports_of(trade, chance)
    order = chance.sample(sorted(files), len(files))
    for names in (order, order[::-1]):
        with transaction.atomic():
            for name in names:
                load_records(files[name])
            trade.check(names)
            again = chance.choice(names)
            assert load_records(files[again]).counts == {}, (names, again)
            transaction.set_rollback(True)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("step", [1, -1], ids=["invoices first", "payments first"])
def test_invoices_and_payments_count_each_payment_once(seed, step):
    trade = Trade(random.Random(seed))
    for books in [trade.invoice_list(), trade.day_book(-90, 0, sales=False)][::step]:
        load_records(books)
    trade.check(step)
    cash = sum(each.amount for each in trade.payments if each.kind == CreditKind.RECEIPT and not each.bounced)
    standing = Credit.objects.filter(reversed_on=None)
    assert sum(standing.filter(kind="receipt").values_list("amount", flat=True)) == cash * 100
    assert not standing.filter(kind="inferred").exists()
    assert Invoice.objects.filter(implied=False).count() == Invoice.objects.count() == len(trade.bills)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("step", [1, -1], ids=["snapshot first", "day book first"])
def test_typed_payments_give_way_to_the_books_and_undoing_brings_them_back(seed, step):
    trade = Trade(random.Random(seed))
    load_records(trade.snapshot(-31))
    typed = [each for each in trade.payments if each.on > -31 and each.kind == CreditKind.RECEIPT and not each.bounced]
    for each in typed:
        money = {
            "party": party_named(each.customer) or add_party(name=each.customer),
            "amount": each.amount * 100,
            "currency": "INR",
        }
        record_receipt(day=day(each.on), shares=spread(**money), **money)
    before = open_items(TODAY), list(unapplied_credits(TODAY).values_list("pk", "unapplied"))
    batches = [load_records(books) for books in [trade.snapshot(0), trade.day_book(-30, 0)][::step]]
    trade.check(step)
    assert typed and not Credit.objects.filter(provisional=True, reversed_on=None).exists()  # noqa: PT018
    for batch in reversed(batches):
        undo_batch(batch=batch)
    assert (open_items(TODAY), list(unapplied_credits(TODAY).values_list("pk", "unapplied"))) == before
    check_ties()
