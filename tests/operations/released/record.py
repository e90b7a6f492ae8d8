"""Writes this release's backup and notes. Run it once, as the release is made:

./run test tests/operations/released/record.py
"""

import json
from importlib.metadata import version
from urllib.parse import urlsplit

from allauth.mfa.models import Authenticator
from django.utils import timezone

from config.samples.quiet import load_journey
from decisions.buy.actions import approve
from decisions.keep.actions import choose_play, mark_carried_out, record_outcome, set_hold_out
from decisions.reports.actions import ask_for_backtest
from decisions.sending.actions.links import make_link
from decisions.sending.actions.senders import update_sender
from ledger.actions.erasing import erase_party
from ledger.actions.merging import keep_apart, merge_parties
from ledger.actions.parties import add_contact, add_party
from ledger.models import Channel
from operations.actions import request_export
from operations.backups.archive import open_archive
from tenants.context import tenant_context
from tenants.encryption import encrypt
from tenants.models import Job
from tests.api.calls import KAVERI, Caller, invoice, receipt
from tests.buy.vendors import ask, vendor
from tests.keep.customers import FIRST_ORDER, advice, new_day, quiet, signal_of
from tests.keep.test_stories import BARGAINER
from tests.memory.test_reflection import EXCUSE, PROFILE, said
from tests.operations.released import FOLDER, REAL_HASHERS, SECRET_KEY, TWO_FACTOR_SECRET, migration_digests
from tests.support.cast import TODAY, bill, day, pay, promise, work
from tests.support.files import load, row
from tests.support.furnished import furnish
from tests.support.installations import on, succeeds
from tests.support.signing_in import give_password


def erase_someone(firm):
    """First, since it clears files and exports."""
    with tenant_context(firm):
        bill(party := add_party(name="Zanzibar Quills"), 40, due=-5)
        add_contact(party=party, email="gone@example.com")
        erase_party(party=party)
    work()


def keep_books(firm):
    with tenant_context(firm):
        buyer = add_party(name="श्री गणेश Mills")
        merge_parties(party=add_party(name="Shree Ganesh Mills"), into=buyer)
        keep_apart(party=buyer, other=add_party(name="Shree Ganesh Motors"))
        for due in range(-330, -20, 15):
            pay(buyer, 100, on=due + 9, invoice=bill(buyer, 100, due=due))
        bill(buyer, 600, due=-10, instalments=[(day(-20), 20000), (day(-10), 40000)])
        bill(buyer, 12.5, due=-10, currency="USD")
        for days_ago in (30, 12):
            said(buyer, EXCUSE, on=-days_ago)
        promise(buyer, on=-25, by=-20)
        for amount in (900, 950):
            load(row("F/1", amount, customer="Sundaram Tools"))
        update_sender(signature="Accounts,\n\tAcme \\ Sons")
        return make_link(party=buyer)


def work_the_desks(firm):
    with tenant_context(firm):
        load_journey(slipping := quiet("Quiet Looms"), BARGAINER, FIRST_ORDER)
        request = ask({vendor("Deccan Steel", (0, 0), (9, 2, "Late again")): 100, vendor("Konkan Steel", (0, 0)): 110})
    new_day(firm)
    (answer, decision), signal = advice(firm, slipping), signal_of(firm, slipping)
    with tenant_context(firm):
        approve(candidate=request.candidates.first(), reason="The cheapest")
        choose_play(signal=signal, key=answer.play.key)
        mark_carried_out(decision=decision, channel=Channel.CALL)
        record_outcome(signal=signal, came_back=True, day=TODAY)
        set_hold_out(percent=10)
        ask_for_backtest()
    work()


def test_record_this_release(committed_db, postgres, acme, reflecting_hindsight, model, settings):
    settings.SECRET_KEY, settings.PASSWORD_HASHERS = SECRET_KEY, REAL_HASHERS
    settings.GROQ_DAILY_TOKENS = 10**7
    model.reflects(PROFILE)
    Authenticator.objects.create(user=give_password("alice"), type="totp", data={"secret": encrypt(TWO_FACTOR_SECRET)})
    erase_someone(acme)
    link = keep_books(acme)
    api = Caller.of(acme)
    api.try_sync("first", parties=[KAVERI], invoices=[invoice()], receipts=[receipt(to={"i1": "3000.00"})])
    furnish(acme)
    work_the_desks(acme)
    Job.objects.filter(state=Job.State.QUEUED).update(run_after=timezone.now())
    work()
    with tenant_context(acme):
        request_export()  # Left waiting, so that a later release has a job of this one's to do.

    backup = FOLDER / f"{version('munshi')}.backup"
    succeeds("backup", backup, **on(postgres))
    notes = {"api_key": api.token, "statement": urlsplit(link).path, "ageing": api.read("ageing/")}
    backup.with_suffix(".json").write_text(json.dumps(notes | {"migrations": migration_digests()}, indent=1) + "\n")
    with open_archive(backup) as (_, manifest):
        empty = sorted(name for name, table in manifest.tables.items() if not table.rows)
        assert len(empty) < len(manifest.tables) / 4, f"Too many tables have no rows: {empty}"
