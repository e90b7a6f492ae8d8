"""The model's books go through real files, syncs, typing, merges and undoing, and end as the newest complete view."""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest
from django.db.models import Sum

from ledger.actions.credits import record_receipt, spread
from ledger.actions.merging import merge_parties, undo_merge
from ledger.actions.reviews import answer_review
from ledger.actions.undoing import undo_batch
from ledger.importing.errors import BadFile
from ledger.intake.actions import resettle
from ledger.intake.records import NOT_THE_BOOKS
from ledger.models import Credit, Merge, Party, Review
from ledger.queries.balances import ageing_by_party
from ledger.queries.parties import party_named
from ledger.queries.reviews import open_reviews
from ledger.sources.bank.decisions import decide
from ledger.sources.bank.forms import decision_of
from ledger.sources.bank.payers import suggestions_for
from ledger.sources.bank.queries import waiting
from ledger.sources.bank.statements import add_statements
from ledger.sources.sync.actions import sync_batch
from tests.bank.statements import hdfc
from tests.intake import exports
from tests.intake.firm import START, Firm
from tests.support.balances import check_ties
from tests.support.cast import TODAY
from tests.support.files import load_text

pytestmark = pytest.mark.usefixtures("in_acme")
SEEDS = range(int(os.environ.get("HISTORY_SEEDS", "6")))  # Raise it after changing how a source is read.


def send(firm, source, start=START):
    """Returns the import, if it is one."""
    if source in ("sync", "open sync"):
        sync_batch(sent=exports.batch(firm, is_closed=source == "sync"))
    elif source == "snapshot":
        return load_text(exports.outstandings(firm))
    elif source == "zoho":
        load_text(exports.zoho_invoices(firm), books_date=firm.today, lists_all_unpaid=True)
        return (payments := exports.zoho_payments(firm)) and load_text(payments, books_date=firm.today)
    else:
        with suppress(BadFile):  # Its period is empty.
            return load_text(exports.day_book(firm, start))
    return None


def confirm_bank(firm):
    """The bank has every payment as it now stands, and a person confirms those of which Munshi is sure."""
    paid = sorted((each for each in firm.payments if each.is_cash and each.stands), key=lambda each: each.date)
    lines = [(each.date, f"NEFT-{each.id}-{firm.names[each.customer]}", each.amount) for each in paid]
    add_statements(name="bank", content=hdfc((START, "RENT", -1), *lines))
    decide([decision_of(line, each.sure) for line, each in suggestions_for(list(waiting())).items() if each.sure])


def owed_by_first_name(firm):
    """A renaming only adds to a name."""
    names, totals = dict(Party.objects.values_list("pk", "name")), Counter()
    for (party, _), line in ageing_by_party(TODAY).items():
        totals[names[party].split()[0]] += line["total"] // 100
    return {customer: totals[name.split()[0]] for customer, name in firm.names.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_ends_with_the_balances_of_its_newest_complete_view(seed):
    chance = random.Random(seed)
    firm = Firm(chance)
    for _ in range(5):
        firm.work(chance.randrange(2, 7))
        if firm.payments and (party := party_named(firm.names[firm.payments[-1].customer])) and chance.random() < 0.5:
            money = {"party": party, "amount": firm.payments[-1].amount * 100, "currency": "INR"}
            record_receipt(day=firm.today, shares=spread(**money), **money)
        if chance.random() < 0.5:
            confirm_bank(firm)
        source = chance.choice(["sync", "open sync", "snapshot", "zoho", "day book", "day book"])
        loaded = send(firm, source, chance.choice([START, firm.edited_from]))
        if loaded and chance.random() < 0.2:
            undo_batch(batch=loaded)
        if Party.objects.count() > 1 and not Merge.objects.exists() and chance.random() < 0.3:
            party, into = chance.sample(list(Party.objects.order_by("pk")), 2)
            merge_parties(party=party, into=into)
        check_ties()
    for merge in Merge.objects.all():
        undo_merge(merge=merge)
    firm.work(2)
    send(firm, chance.choice(["sync", "snapshot", "day book"]))
    for kind, yes in ((Review.Kind.PARTIAL, True), (Review.Kind.TYPED_CREDIT, False)):
        while review := Review.objects.filter(kind=kind).exclude(opens_on=Review.SET_ASIDE).order_by("pk").last():
            answer_review(review=review, yes=yes)
    assert not Credit.objects.filter(source__in=NOT_THE_BOOKS, reversed_on=None).aggregate(total=Sum("amount"))["total"]
    assert owed_by_first_name(firm) == firm.owed()
    assert not resettle(list(Party.objects.values_list("pk", flat=True))).parties, "settling again changed something"
    check_ties()


@pytest.mark.parametrize("seed", SEEDS)
def test_after_every_view_each_customer_owes_what_the_books_say_or_is_in_review(seed):
    chance = random.Random(seed)
    firm = Firm(chance)
    for step in range(5):
        firm.work(chance.randrange(1, 6))
        source = chance.choice(["sync", "snapshot", "day book"])
        send(firm, source, firm.edited_from if step else START)
        asked = {name and name.split()[0] for name in open_reviews(TODAY).values_list("party__name", flat=True)}
        ours = owed_by_first_name(firm)
        wrong = {firm.names[each].split()[0] for each, owed in firm.owed().items() if ours[each] != owed}
        assert None in asked or wrong <= asked, (step, source, ours, firm.owed())
