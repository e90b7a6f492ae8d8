"""After any history, a complete newest view leaves the balances that it would give an empty firm."""

import os
import random
from collections import Counter
from datetime import date, timedelta
from functools import partial

import pytest

from ledger.intake.records import Channel, Kind
from ledger.intake.settling import settle
from tests.intake.firm import Firm
from tests.intake.views import Sources

SEEDS = int(os.environ.get("LEDGER_SEEDS", "300"))  # Raise it after changing how records are settled.
BATCHES = [range(first, SEEDS, 10) for first in range(10)]


def settled(reports, *parties):
    """Several parties are a customer who has been merged."""
    return settle([(view, {each: listing[each] for each in parties if each in listing}) for view, listing in reports])


def left(document, day=date.max):
    """What is open or unapplied at the end of that day, worked out from the allocations alone."""

    def counts(since, until):
        return since <= day and (until is None or until > day)

    whole = document.amount if counts(document.record.date, document.ended) else 0
    return whole - sum(each.amount for each in document.allocations if counts(each.date, each.ended))


def balance(account, day=date.max):
    return sum(left(each, day) for each in account.invoices) - sum(left(each, day) for each in account.credits)


def check_ties(account):
    documents = account.invoices + account.credits
    days = {day for each in documents for part in (each.record, *each.allocations) for day in (part.date, part.ended)}
    for day in filter(None, days | {each.ended for each in documents}):
        assert all(left(each, day) >= 0 for each in documents), f"overdrawn on {day}"
        assert not any(left(each, day) for each in account.credits if each.record.kind == Kind.INFERRED)
    keys = Counter(key for each in documents for key in each.keys)
    assert keys.total() == len(keys), "two documents share a key"


def any_history(seed, *, typing=False, banking=False):
    """Views of any kind, complete or not. Some are undone, and they arrive in any order."""
    chance = random.Random(seed)
    firm, reports, banked = Firm(chance), [], set()
    sources = Sources(firm)
    kinds = [
        *(partial(sources.snapshot, is_bare=each) for each in (True, False)),
        lambda: sources.day_book(firm.today - timedelta(chance.choice([3, 10, 30, 300]))),
        *(partial(sources.sync, is_closed=each) for each in (True, False)),
        *(partial(sources.invoice_list, share) for share in (1, 0.5)),
        *(partial(sources.payment_list, is_placed=each) for each in (True, False)),
    ]
    for _ in range(chance.randrange(1, 7)):
        firm.work(chance.randrange(1, 8))
        if typing and firm.payments:
            payment = firm.payments[-1]
            unpaid = [each for each in settled(reports, payment.customer).invoices if left(each)]
            reports.append(sources.typed(payment, unpaid))
        for payment in (each for each in firm.payments if banking and each.is_cash and not each.cancelled):
            if payment not in banked and chance.random() < 0.7:
                banked.add(payment)
                unpaid = [each for each in settled(reports, payment.customer).invoices if left(each)]
                reports.append(sources.banked(payment, unpaid))
        reports.append(chance.choice(kinds)())
        if reports[-1][0].channel == Channel.FILE and chance.random() < 0.15:
            reports.pop()
    firm.work(chance.randrange(4))
    last = chance.choice([sources.snapshot, partial(sources.snapshot, is_bare=True), sources.day_book, sources.sync])()
    return firm, chance.sample([*reports, last], len(reports) + 1)


@pytest.mark.parametrize("seeds", BATCHES)
def test_a_complete_newest_view_gives_the_books_balances_bill_by_bill(seeds):
    for seed in seeds:
        firm, reports = any_history(seed)
        for customer, owed in firm.owed().items():
            account = settled(reports, customer)
            check_ties(account)
            unpaid = {each.number: firm.open_amount(each) for each in firm.sales if each.customer == customer}
            ours = {each.record.number: left(each) for each in account.invoices if left(each)}
            assert (balance(account), ours) == (owed, {name: each for name, each in unpaid.items() if each}), seed


@pytest.mark.parametrize("seeds", BATCHES[:4])
def test_merged_customers_owe_together_what_they_owed_apart(seeds):
    for seed in seeds:
        firm, reports = any_history(seed)
        check_ties(account := settled(reports, 1, 2))
        assert balance(account) == firm.owed()[1] + firm.owed()[2], seed


@pytest.mark.parametrize(("typing", "banking"), [(True, False), (False, True), (True, True)])
@pytest.mark.parametrize("seeds", BATCHES[:4])
def test_typed_and_banked_money_is_replaced_or_put_to_review_and_never_changes_the_books_own(seeds, typing, banking):
    for seed in seeds:
        firm, reports = any_history(seed, typing=typing, banking=banking)
        for customer, owed in firm.owed().items():
            check_ties(account := settled(reports, customer))
            asked = {key for each in account.doubts if each.kind == "typed_credit" for key in each.keys}
            in_review = sum(each.amount for each in account.credits if each.keys[0] in asked)
            assert balance(account) == owed - in_review, seed


@pytest.mark.parametrize("seeds", [*BATCHES[:4], [4261]])  # In that one, an advance is taken for an earlier one.
def test_a_snapshot_is_the_truth_on_its_day_whatever_later_ones_show(seeds):
    for seed in seeds:
        firm, reports, owed = Firm(random.Random(seed)), [], {}
        firm.CHANGES = {name: firm.CHANGES[name] for name in ("sell", "pay", "advance", "apply", "refund")}
        sources = Sources(firm)
        for _ in range(5):
            firm.work(4)
            reports.append(sources.snapshot(is_bare=seed % 2))
            owed[firm.today] = firm.owed()[1]
        account = settled(reports, 1)
        assert {day: balance(account, day) for day in owed} == owed, seed


@pytest.mark.parametrize("seeds", BATCHES[:4])
def test_a_record_that_is_stored_once_and_repeated_gives_the_same_as_its_copies(seeds):
    def result(account):
        documents = account.invoices + account.credits
        return [(each.keys, each.amount, each.ended, left(each), each.view.id) for each in documents], account.doubts

    for seed in seeds:
        _, reports = any_history(seed)
        before, known = result(settled(reports, 1)), {}
        for records in (listing[1] for _, listing in reports if 1 in listing):
            for part in (records.bills, records.credits):
                part[:] = [known.setdefault(each, each) for each in part]
        assert result(settled(reports, 1)) == before, seed
