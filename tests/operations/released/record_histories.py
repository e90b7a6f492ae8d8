"""Writes `histories/0.1.0.backup`, of invented firms with long and untidy pasts, and the figures that go with it.

It runs only in a checkout of release 0.1.0. Copy this folder and `tests/intake/` there, and then:

./run test tests/operations/released/record_histories.py
"""

import json
import os
import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, time

from django.db import transaction

from ledger.actions import credits
from ledger.actions.erasing import erase_party
from ledger.actions.invoices import void_invoice
from ledger.actions.merging import merge_parties
from ledger.actions.parties import add_party
from ledger.actions.undoing import undo_batch
from ledger.models import Allocation, Credit, Invoice, Party
from ledger.queries import history
from ledger.queries.balances import ageing_by_party
from ledger.queries.parties import party_named
from tenants.actions import create_tenant
from tenants.context import current_tenant, tenant_context
from tenants.errors import MunshiError
from tests.intake import exports
from tests.intake.firm import START, Firm
from tests.ledger import test_ties
from tests.loading import test_three_ways
from tests.loading.exports import day_book, receipt, remainder, sale, snapshot
from tests.loading.sent import customer, sent_bill, sent_money
from tests.loading.trade import Trade, exports_of
from tests.operations.released import FOLDER
from tests.operations.released.steps import BOOKS, movements, send
from tests.support.cast import TODAY, bill, day, pay
from tests.support.files import as_csv, row
from tests.support.installations import on, succeeds

SEEDS = range(int(os.environ.get("HISTORY_SEEDS", "3")))  # Of each kind of firm.


def as_step(books, **more):
    return {"books": BOOKS.dump_python(books, mode="json", exclude_defaults=True), **more}


def as_list(*rows, up_to=0, all_unpaid=False):
    return {"text": as_csv(*rows).decode(), "day": str(day(up_to)), "all": all_unpaid}


class Story:
    """One firm's past, with what it might send after an upgrade."""

    def __init__(self, seed, clock, monkeypatch):
        self.chance, self.clock, self.monkeypatch = random.Random(seed), clock, monkeypatch
        self.notes = {"last": {}, "older": [], "newer": []}

    def go_to(self, today):
        self.clock.move_to(datetime.combine(today, time(6, 30), UTC))

    def send(self, step, *, then_undo=False):
        with suppress(MunshiError), transaction.atomic():
            result, kind = send(step), "sync" if "sync" in step else "file"
            if then_undo and kind == "file":
                undo_batch(batch=result)
            else:
                self.notes["last"][kind] = step

    def clerk(self):
        """Typing, allocating, writing off, bouncing and voiding in two currencies, among lists that keep changing."""

        def load(*rows, **options):
            self.send(step := as_list(*rows, **options))
            return send(step)

        self.monkeypatch.setattr(test_ties, "load", load)
        clerk = test_ties.Clerk(self.chance.random(), [add_party(name="Kaveri"), add_party(name="Ojasvi")])
        weights = {"bill": 2, "pay": 4, "credit_note": 1, "allocate": 4, "unallocate": 1, "write_off": 2, "reverse": 2}
        weights |= {"void": 1, "load": 4}
        for step in self.chance.choices(list(weights), list(weights.values()), k=self.chance.choice([15, 30, 50])):
            with suppress(MunshiError), transaction.atomic():
                getattr(clerk, step)()

    def trade(self):
        """Snapshots with bare balances, Day Books that draw on advances, and a sync, in any order."""
        trade, chance = Trade(self.chance), self.chance
        files = exports_of(trade, chance)
        names = [*sorted(files), *["sync"] * (chance.random() < 0.5)]
        if chance.random() < 0.4:
            self.send(as_step(trade.snapshot(-31)))
            test_three_ways.type_last_month(trade)
        for name in chance.sample(names, len(names)):
            if name == "sync":
                batch = {"source": "tally"}
                self.monkeypatch.setattr(test_three_ways, "sync", lambda **lists: batch.update(lists | batch))  # noqa: B023
                test_three_ways.sync_trade(trade, allocated=chance.random() < 0.5)
                self.send({"sync": batch})
            else:
                self.send(as_step(files[name]))
        owed = Counter({"Kaveri": 0, "Mehta": 0})
        for number, left in trade.owed(0).items():
            owed[trade.bills[number][0]] += left
        for payment in trade.payments:
            owed[payment.customer] -= trade.left(payment, 0)
        self.notes |= {"owed": owed, "newer_owed": owed, "newer": [as_step(trade.snapshot(2))]}
        self.notes["older"] = [as_step(trade.snapshot(-70)), as_step(trade.day_book(-90, -61))]

    def books(self):
        """An accountant's changing books, as real exports and syncs, with typed payments and undone imports."""
        chance = self.chance
        firm = Firm(chance)
        sources = chance.sample(["sync", "snapshot", "zoho", "day book"], chance.choice([1, 2, 4]))
        for turn in range(4):
            firm.work(chance.randrange(2, 7))
            self.go_to(firm.today)
            if turn == 0:
                self.notes["older"] = [{"text": exports.outstandings(firm)}, {"text": exports.day_book(firm)}]
            paid = firm.payments[-1:] if chance.random() < 0.3 else []
            if paid and (party := party_named(firm.names[paid[0].customer])):
                pay(party, paid[0].amount, on=(firm.today - TODAY).days)
            source, dated = chance.choice(sources), {"day": str(firm.today)}
            if source == "sync":
                self.send({"sync": exports.batch(firm)})
            elif source == "zoho":
                self.send({"text": exports.zoho_invoices(firm), "all": True, **dated})
                if payments := exports.zoho_payments(firm):
                    self.send({"text": payments, **dated})
            else:
                start = chance.choice([START, firm.edited_from])
                text = exports.outstandings(firm) if source == "snapshot" else exports.day_book(firm, start)
                self.send({"text": text}, then_undo=turn == 1 and chance.random() < 0.5)
        self.notes["owed"] = {firm.names[each].split()[0]: owed for each, owed in firm.owed().items()}
        firm.work(2)
        self.notes["newer"] = [{"text": exports.outstandings(firm)}, {"sync": exports.batch(firm)}]
        self.notes["newer_owed"] = {firm.names[each].split()[0]: owed for each, owed in firm.owed().items()}

    def oddities(self):
        """One customer for each thing that the other firms meet seldom or never."""
        bill(customer("Typed Only"), 600, due=-10, instalments=[(day(-20), 20000), (day(-10), 40000)])
        bill(customer("Typed Only"), 90, due=-10, kind=Invoice.Kind.DRAFT)
        pay(customer("Typed Only"), 250, on=-5)
        names = ["Bounced", "Voided", "Confirmed", "Doubted", "Short", "Erased", "Old Name", "Forgiven", "Advanced"]
        bills = [sale(f"S/{name}", 800, customer=name, external_id=f"V{name}:bill") for name in names]
        paid = [receipt(f"R{name}", 300, on=-40, against=[(f"S/{name}", 300)], customer=name) for name in names[:6]]
        paid.append(receipt("RAdvanced", 120, on=-40, customer="Advanced", advance="A/1"))
        paid.append(receipt("RImplied", 70, on=-40, against=[("S/Unseen", 70)], customer="Implied"))
        drawing = sale("S/Drawn", 500, on=-45, customer="Drawn", advances=[("A/0", 200)], external_id="VDrawn:bill")
        self.send(as_step(day_book(*bills, drawing, *paid)))
        sales = [row("H/1", 40, customer="History", status="Draft"), row("H/2", 60, customer="History", balance=0)]
        self.send(as_list(*sales, up_to=-39))
        self.send(as_list(row("U/1", 10, customer="Undone"), up_to=-38), then_undo=True)
        bare = sale("B/1", None, balance=400, customer="Bare")
        self.send(as_step(snapshot(-37, bare, remainder("CN/1", 50, on=-50, customer="Bare")), all=False))
        credits.reverse_credit(credit=Credit.objects.get(external_id="RBounced"), reason="Bounced", day=day(-30))
        void_invoice(invoice=Invoice.objects.get(number="S/Voided"), reason="Billed twice")
        credits.write_off(invoice=Invoice.objects.get(number="S/Forgiven"), day=day(-20), reason="Closed down")
        credits.allocate(
            credit=Credit.objects.get(external_id="RAdvanced"), invoice=customer("Advanced").invoices.get()
        )
        credits.confirm_receipt(receipt=pay(customer("Confirmed"), 100, on=-20))
        pay(customer("Doubted"), 300, on=-38)
        pay(customer("Short"), 200, on=-12)
        pay(customer("Erased"), 50, on=-2)
        bill(customer("New Name"), 75, due=-3, currency="USD")
        merge_parties(party=customer("Old Name"), into=customer("New Name"))
        later = receipt("RShort2", 150, on=-11, against=[("S/Short", 150)], customer="Short")
        self.send(as_step(day_book(*bills, drawing, *paid, later)))
        erase_party(party=customer("Erased"))
        # Two accounts that cannot be worked out again: a bill that nothing implies any more, and a damaged row.
        mistake = receipt("RMistaken", 90, on=-12, against=[("S/Never", 90)], customer="Mistaken")
        send(as_step(day_book(mistake)))
        credits.reverse_credit(credit=Credit.objects.get(external_id="RMistaken"), reason="Never came")
        send(as_list(row("D/1", 500, customer="Damaged", balance=100), up_to=-39))
        Allocation.objects.filter(invoice__number="D/1").delete()
        send(as_list(row("W/1", 500, issued=-200, customer="Allowed", balance=500), up_to=-150))
        credits.write_off(invoice=Invoice.objects.get(number="W/1"), day=day(-140), reason="Short", amount=50_00)
        send(allowed := as_list(row("W/1", 500, issued=-200, customer="Allowed", balance=450), up_to=-39))
        self.notes |= {"newer": [allowed | {"day": str(day(2))}], "newer_owed": {"Allowed": 450}}
        schedule = [{"due_date": str(day(-9)), "amount": "100"}, {"due_date": str(day(9)), "amount": "200"}]
        invoices = [
            sent_bill("Y/1", 300, customer="Synced") | {"instalments": schedule},
            sent_bill("Y/2", 45, customer="Synced") | {"kind": "sale"},
            sent_bill("Y/3", 55, customer="Synced") | {"kind": "draft"},
            sent_bill("Y/4", 65, customer="Synced") | {"currency": "USD"},
            sent_bill("Y/5", 85, customer="Synced"),
            sent_bill("Y/6", 95, customer="Twin"),
        ]
        receipts = [
            sent_money("y1", 80, on=-9, customer="Synced"),
            sent_money("y2", 20, on=-8, against=[("Y/1", 20)], customer="Synced"),
            sent_money("y3", 30, on=-7, against=[], customer="Synced"),
        ]
        parties = [{"external_id": name, "name": name} for name in ("Synced", "Twin")]
        self.send({"sync": {"source": "books", "parties": parties, "invoices": invoices, "receipts": receipts}})
        for name in ("y1", "y3"):
            credits.allocate(credit=Credit.objects.get(external_id=name), invoice=Invoice.objects.get(number="Y/1"))
        credits.reverse_credit(credit=Credit.objects.get(external_id="y2"), reason="Bounced", day=day(-4))
        void_invoice(invoice=Invoice.objects.get(number="Y/5"), reason="Billed twice")
        merge_parties(party=customer("Twin"), into=customer("Synced"))

    def figures(self):
        """Return the notes, with what this release makes of the ledger today."""
        today = current_tenant().today()
        in_review = list(history.receipts_to_review(today).values_list("pk", flat=True))
        totals = {
            f"party {party} {currency}": line["total"] for (party, currency), line in ageing_by_party(today).items()
        }
        return self.notes | {"today": str(today), "balances": totals, "in_review": in_review, "movements": movements()}


def live_through(kind, seed, clock, monkeypatch):
    story = Story(seed, clock, monkeypatch)
    story.go_to(TODAY)
    with tenant_context(firm := create_tenant(slug=f"{kind}-{seed}", owner_email="alice@example.com")):
        getattr(story, kind)()
        assert Party.objects.exists()
        return firm.slug, story.figures()


def test_record_the_histories(committed_db, postgres, owner_connection, clock, monkeypatch):
    firms = [("oddities", 0), *((kind, seed) for kind in ("clerk", "trade", "books") for seed in SEEDS)]
    notes = dict(live_through(kind, seed, clock, monkeypatch) for kind, seed in firms)
    owner_connection.execute("DELETE FROM tenants_job")
    (folder := FOLDER / "histories").mkdir(exist_ok=True)
    (folder / "0.1.0.backup").unlink(missing_ok=True)
    succeeds("backup", folder / "0.1.0.backup", **on(postgres))
    lines = (f"{json.dumps(slug)}: {json.dumps(own, separators=(',', ':'))}" for slug, own in notes.items())
    (folder / "0.1.0.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
