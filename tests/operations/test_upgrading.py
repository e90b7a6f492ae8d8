"""Ledgers with long and untidy pasts in release 0.1.0 keep their figures, and go on working.

`released/record_histories.py` made the backup by driving release 0.1.0 with invented firms. The notes beside it have
that release's own figures for each firm, the last file and batch that it was sent, and some older and newer ones.
"""

import json
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta

import psycopg
import pytest
import time_machine
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

from config.stack.postgres import OWNER, RUNTIME, SUPERUSER
from config.stack.provisioning import provision
from ledger.actions.credits import reverse_allocation
from ledger.actions.reviews import answer_review
from ledger.intake.actions import resettle
from ledger.models import Allocation, Credit, Invoice, Party, Review
from ledger.models.base import EVER, TYPED
from ledger.queries.balances import ageing_by_party
from ledger.queries.parties import party_named
from tenants.context import current_tenant, tenant_context
from tenants.models import Tenant
from tests.operations.released import FOLDER, rows_lost, traces_of_the_books
from tests.operations.released.steps import movements, send
from tests.support.balances import check_ties
from tests.support.cast import day, pay
from tests.support.files import load, row
from tests.support.installations import on, succeeds

BACKUP = FOLDER / "histories" / "0.1.0.backup"
NOTES = json.loads(BACKUP.with_suffix(".json").read_text())
ODDITIES = "oddities-0"
DATABASE = "upgraded"
UPGRADED_AFTER = timedelta(days=9)  # By then, each firm's newer views have been exported.

pytestmark = pytest.mark.xdist_group(DATABASE)
each_firm = pytest.mark.parametrize("slug", NOTES)
one_firm = pytest.mark.parametrize("slug", [ODDITIES])


@pytest.fixture(scope="module")
def installation(postgres):
    with psycopg.connect(postgres.url(SUPERUSER, "postgres"), autocommit=True) as server:
        provision(server, owner_url=postgres.url(OWNER, DATABASE), runtime_url=postgres.url(RUNTIME, DATABASE))
        succeeds("restore", BACKUP, **on(postgres, DATABASE))
        yield on(postgres, DATABASE)
        server.execute(f"DROP DATABASE {DATABASE} WITH (FORCE)")


@contextmanager
def taken_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    current_tenant().refresh_from_db()


@pytest.fixture
def notes(slug, installation, django_db_setup, django_db_blocker, monkeypatch):
    """The test runs inside that firm of the restored database, and what it changes is taken back."""
    today = date.fromisoformat(NOTES[slug]["today"]) + UPGRADED_AFTER
    with django_db_blocker.unblock(), time_machine.travel(datetime.combine(today, time(6, 30), UTC)):
        connection.close()
        monkeypatch.setitem(connection.settings_dict, "NAME", DATABASE)
        with tenant_context(Tenant.objects.get(slug=slug)), taken_back():
            yield NOTES[slug]
        connection.close()
    ContentType.objects.clear_cache()


def balances(as_of=EVER):
    lines = ageing_by_party(as_of).items()
    return {f"party {party} {currency}": line["total"] for (party, currency), line in lines if line["total"]}


def owed_by(names):
    """In whole units, by the first word of each name. A renaming only adds to a name."""
    parties, totals = dict(Party.objects.values_list("pk", "name")), Counter()
    for (party, _), line in ageing_by_party(EVER).items():
        totals[parties[party].split()[0]] += line["total"] // 100
    return {name: totals[name] for name in names}


def figures(without):
    """Return the documents and each day's figures, for all but those parties."""
    invoices, credits = (model.objects.exclude(party__in=without) for model in (Invoice, Credit))
    names = {f"invoice {pk}" for pk in invoices.values_list("pk", flat=True)}
    names |= {f"party {pk}" for pk in Party.objects.exclude(pk__in=without).values_list("pk", flat=True)}
    return (
        set(invoices.values_list("pk", "kind", "issue_date", "due_date", "amount", "reversed_on", "instalments")),
        set(credits.values_list("pk", "kind", "date", "earliest_date", "amount", "reversed_on", "replaced_by")),
        {name: days for name, days in movements().items() if " ".join(name.split()[:2]) in names},
        set(Review.objects.values_list("party", "kind")),
    )


def is_in_review(credit):
    return Review.objects.filter(kind=Review.Kind.TYPED_CREDIT, keys=credit.keys).exists()


def test_every_row_keeps_its_id_and_its_values(installation):
    with psycopg.connect(installation["DATABASE_OWNER_URL"]) as owner:
        assert rows_lost(BACKUP, owner) == traces_of_the_books(BACKUP)


@each_firm
def test_balances_and_open_amounts_are_as_they_were_on_every_day(notes):
    assert movements() == notes["movements"]
    assert balances(date.fromisoformat(notes["today"])) == {
        name: owed for name, owed in notes["balances"].items() if owed
    }


@each_firm
def test_settling_again_changes_only_accounts_that_are_in_review(slug, notes):
    asked = dict(Review.objects.filter(kind=Review.Kind.UPGRADE).values_list("party", "party__name"))
    assert sorted(asked.values()) == (["Damaged", "Mistaken"] if slug == ODDITIES else [])
    before = figures(without=asked), balances()
    resettle(list(Party.objects.values_list("pk", flat=True)))
    assert (figures(without=asked), balances()) == before
    check_ties()


@each_firm
def test_typed_payments_that_were_in_review_still_are(notes):
    waiting = Credit.objects.filter(pk__in=notes["in_review"])
    assert all(map(is_in_review, waiting))
    resettle(list(Party.objects.values_list("pk", flat=True)))
    assert all(map(is_in_review, waiting))
    assert not any(map(is_in_review, Credit.objects.filter(party__name="Confirmed")))


@each_firm
def test_the_last_file_and_the_last_batch_again_change_no_balance(notes):
    """Unless release 0.1.0 had misread them. Then they give what the firm's books really say."""
    before = balances()
    for kind, step in notes["last"].items():
        with taken_back():
            result = send(step)
            assert balances() == before or owed_by(notes["owed"]) == notes["owed"], kind
            if kind == "sync":
                assert not any(counts["created"] or counts["updated"] for counts in result.counts.values())
            elif balances() == before:
                assert not result.counts.keys() & {"new invoices", "payments", "credit notes", "removed invoices"}


@each_firm
def test_an_older_file_changes_no_present_balance(notes):
    """One from another package may have an entry that has been edited since, and then a person is asked."""
    before = balances()
    for step in notes["older"]:
        with taken_back():
            send(step)
            changed = {int(name.split()[1]) for name, _ in balances().items() ^ before.items()}
            assert changed <= set(Review.objects.filter(kind=Review.Kind.TWIN).values_list("party", flat=True))


@each_firm
def test_a_newer_complete_view_gives_its_own_totals(notes):
    for step in notes["newer"]:
        with taken_back():
            send(step)
            for kind, yes in (("partial", True), ("typed_credit", False), ("typed_invoice", False)):
                while review := Review.objects.filter(kind=kind).last():
                    answer_review(review=review, yes=yes)
            assert owed_by(notes["newer_owed"]) == notes["newer_owed"]


@one_firm
def test_what_a_person_voided_or_bounced_stays_so_when_the_books_come_again(notes):
    for step in notes["last"].values():
        send(step)
    bounced = Credit.objects.filter(external_id__in=["RBounced", "y2"]).order_by("date")
    assert [credit.reversed_on for credit in bounced] == [day(-30), day(-4)]
    assert [invoice.reversed_on for invoice in Invoice.objects.filter(number__in=["S/Voided", "Y/5"])] == [day(0)] * 2
    assert not Review.objects.filter(kind=Review.Kind.VOIDED).exists()


@one_firm
@pytest.mark.parametrize("external_id", ["RAdvanced", "y1", "y3"])
def test_what_a_person_allocated_can_still_be_taken_off(notes, external_id):
    placed = Allocation.objects.filter(credit__external_id=external_id)
    resettle([placed.get().credit.party_id])
    reverse_allocation(allocation=placed.get())
    assert not placed.exists()


@one_firm
def test_a_write_off_that_a_balance_allowed_for_counts_once(notes):
    send(notes["newer"][0])
    standing = party_named("Allowed").credits.filter(reversed_on=None)
    assert list(standing.values_list("source", "kind", "amount")) == [(TYPED, "write_off", 50_00)]


@one_firm
@pytest.mark.parametrize(("name", "stored", "derived"), [("Mistaken", 90, 0), ("Damaged", 100, 500)])
@pytest.mark.parametrize("paid_meanwhile", [0, 30])
@pytest.mark.parametrize("yes", [True, False])
def test_an_account_that_would_differ_keeps_its_balance_until_a_person_takes_the_new_one(
    notes, name, stored, derived, paid_meanwhile, yes
):
    review = Review.objects.get(kind=Review.Kind.UPGRADE, party__name=name)
    assert (review.first[0]["amount"], review.second[0]["amount"]) == (stored * 100, derived * 100)
    if paid_meanwhile:
        pay(review.party, paid_meanwhile)
    assert owed_by([name]) == {name: stored - paid_meanwhile}
    answer_review(review=review, yes=yes)
    assert owed_by([name]) == {name: (derived if yes else stored) - paid_meanwhile}
    resettle([party_named("Damaged").pk])
    check_ties()


@one_firm
@pytest.mark.parametrize("name", ["Mistaken", "Damaged"])
@pytest.mark.parametrize("yes", [True, False])
def test_neither_answer_changes_what_a_newer_snapshot_has_decided(notes, name, yes):
    load(row("N/1", 40, customer=name, issued=1, due=31, balance=40), up_to=3, all_unpaid=True)
    for partial in Review.objects.filter(kind=Review.Kind.PARTIAL):
        answer_review(review=partial, yes=True)
    assert owed_by([name]) == {name: 40}
    answer_review(review=Review.objects.get(kind=Review.Kind.UPGRADE, party__name=name), yes=yes)
    assert owed_by([name]) == {name: 40}
