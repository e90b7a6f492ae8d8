"""Describes each firm's ledger as reports, from which the intake derives the same rows under the same ids.

No amount or date is changed here. Each account is settled in memory, and one that would differ gets a review.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date

from django.db import migrations
from django.utils import timezone
from pydantic import TypeAdapter

from ledger.intake.records import (
    NOTHING,
    TYPED,
    Bill,
    Channel,
    Coverage,
    Kind,
    Money,
    Placement,
    Records,
    Share,
    View,
    Void,
    key_of,
    sync_key,
)
from ledger.intake.settling import settle
from ledger.names import number_key

LONG_AGO = date(1900, 1, 1)
ADVANCE_USED = "advance used "  # Began the external id of a settlement that stood for an advance.
UNPLACED = "unplaced"  # Was the digest of a synced credit whose allocations had never been sent.
SHAPES = {shape: TypeAdapter(shape) for shape in (Records, Coverage, Bill, Money)}


def as_json(value):
    return SHAPES[type(value)].dump_python(value, mode="json", exclude_defaults=not isinstance(value, Coverage))


def is_synced(row):
    return bool(row.external_id) and row.source != TYPED and row.batch_id is None


def grouped(rows, name):
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, name)].append(row)
    return groups


class Firm:
    def __init__(self, apps, tenant):
        self.apps, self.tenant = apps, tenant
        self.invoices, self.credits = (self.rows(name) for name in ("Invoice", "Credit"))
        allocations = [each for each in self.rows("Allocation") if each.reversed_on != each.date]
        self.allocations, self.instalments = (
            grouped(allocations, "credit_id"),
            grouped(self.rows("Instalment"), "invoice_id"),
        )
        self.invoice = {each.id: each for each in self.invoices}
        self.batches = self.model("ImportBatch").objects.filter(tenant=tenant, state="loaded")
        self.days = dict(self.batches.values_list("pk", "books_date"))
        audit = apps.get_model("tenants", "AuditEntry").objects.filter(tenant=tenant)
        self.by_hand = set(
            audit.filter(change__in=["invoice_voided", "credit_reversed"]).values_list("record_type", "record_id")
        )
        self.keys = {"invoice": {}, "credit": {}}
        self.used = set()
        self.carried, self.typed, self.links = defaultdict(Records), defaultdict(Records), []

    def model(self, name):
        return self.apps.get_model("ledger", name)

    def rows(self, name):
        return list(self.model(name).objects.filter(tenant=self.tenant).order_by("pk").values_list(named=True))

    def key(self, table, row):
        """The key that its source would give it now, where there is one."""
        key = None
        if is_synced(row):
            key = sync_key(row.source, row.external_id, is_invoice=table == "invoice")
        elif row.external_id and row.batch_id:
            key = key_of("file", row.source, row.external_id)
        elif table == "invoice" and row.batch_id and not row.reversed_on:
            key = key_of(row.party_id, number_key(row.number), row.issue_date)
        key = self.keys[table][row.id] = key if key and key not in self.used else key_of("row", table, row.id)
        self.used.add(key)
        return key

    def shared(self, table, row, day, *, is_typed):
        """A person's void of one of the books' records is a typed entry, so that the next file does not undo it."""
        key, ended = self.key(table, row), row.reversed_on
        if ended and not is_typed and (f"ledger.{table}", row.id) in self.by_hand:
            self.typed[row.party_id].voids.append(Void(keys=(key,), on=ended, reason=row.reversal_reason))
            ended = None
        return {
            "key": key,
            "date": day,
            "currency": row.currency,
            "amount": row.amount,
            "external_id": row.external_id,
            "version": row.source_version,
            "ended": ended,
            "end_reason": row.reversal_reason if ended else "",
            "origin": None if is_typed else ("file" if row.source == TYPED else row.source, row.batch_id),
        }

    def describe(self):
        def matters(table, row, day):
            return row.reversed_on != day or is_synced(row) or (f"ledger.{table}", row.id) in self.by_hand

        paid_by_books = {
            each.invoice_id for row in self.credits if self.is_settlement(row) for each in self.allocations[row.id]
        }
        bills = {
            row.id: self.bill(row, is_typed=row.source == TYPED and not row.stated_on and row.id not in paid_by_books)
            for row in self.invoices
            if matters("invoice", row, row.issue_date)
        }
        settlements = defaultdict(list)
        for row in (row for row in self.credits if matters("credit", row, row.date)):
            shares = [each for each in self.allocations[row.id] if each.invoice_id in bills]
            if not self.is_settlement(row):
                self.credit(row, shares)
            elif shares:
                money = self.money(row, is_typed=False)
                settlements[shares[0].invoice_id].append(replace(money, earliest=row.earliest_date))
        for pk, bill in bills.items():
            row = self.invoice[pk]
            if bill.origin is None:
                self.typed[row.party_id].bills.append(bill)
                continue
            self.carried[row.party_id].bills.append(replace(bill, settlements=self.settlements(row, settlements[pk])))
            if is_synced(row):
                self.links.append((row, replace(bill, origin=None)))

    def bill(self, row, *, is_typed):
        return Bill(
            **self.shared("invoice", row, row.issue_date, is_typed=is_typed),
            kind=Kind(row.kind),
            number=row.number,
            due_date=row.due_date,
            due_assumed=row.due_assumed,
            instalments=tuple(sorted((each.due_date, each.amount) for each in self.instalments[row.id])),
            amount_known=row.amount_known,
            implied=row.implied,
        )

    def settlements(self, row, credits):
        """With one of no amount for the first balance of a bill whose amount is unknown, and one for its last."""
        credits = sorted(credits, key=lambda each: each.date)
        if row.stated_balance is None or not row.stated_until:
            return tuple(credits)
        last = min(row.stated_on or row.stated_until, row.stated_until)
        mark = Money(key=0, kind=Kind.INFERRED, date=last, until=row.stated_until, currency=row.currency, amount=0)
        if credits:
            credits[-1] = replace(credits[-1], until=max(row.stated_until, credits[-1].date))
        first = replace(mark, date=self.days.get(row.batch_id) or last, until=None, origin=(row.source, row.batch_id))
        return (
            *([] if row.amount_known or row.implied else [first]),
            *credits,
            *([mark] if row.stated_balance else []),
        )

    def is_settlement(self, row):
        """Whether it is only what a list's balance implied of one invoice."""
        shares = self.allocations[row.id]
        is_whole = len(shares) == 1 and shares[0].amount == row.amount and not shares[0].by_hand
        is_listed = row.kind == "receipt" and row.batch_id and not row.external_id and is_whole
        return row.kind == "inferred" or (is_listed and shares[0].reversed_on == row.reversed_on)

    def money(self, row, *, is_typed):
        is_remainder = row.kind == "credit_note" and row.batch_id and not row.external_id
        values = self.shared("credit", row, row.date, is_typed=is_typed)
        values |= {"external_id": ""} if row.external_id.startswith(ADVANCE_USED) else {}
        kind = Kind.REMAINDER if is_remainder else Kind(row.kind)
        return Money(**values, kind=kind, number=row.reference, reason=row.reason, names=tuple(row.advances or ()))

    def credit(self, row, allocations):
        is_typed, is_unplaced = row.source == TYPED, row.statement_digest == UNPLACED
        money, shares, typed = self.money(row, is_typed=is_typed), [], self.typed[row.party_id]
        for each in allocations:
            keys = (self.keys["invoice"][each.invoice_id],)
            if each.by_hand and not is_unplaced:
                typed.placements.append(Placement(credit=(money.key,), invoice=keys, amount=each.amount))
            else:
                shares.append(Share(keys=keys, amount=each.amount, date=each.date))
        money = replace(money, shares=tuple(shares))
        if is_typed:
            typed.credits.append(replace(money, provisional=row.provisional, doubted=row.doubtful))
            typed.answers += [(money.key, True)] if row.reviewed_on and not row.doubtful else []
            return
        self.carried[row.party_id].credits.append(money)
        if is_synced(row):
            sent = None if is_unplaced else tuple(replace(each, date=None) for each in shares)
            self.links.append((row, replace(money, origin=None, names=(), shares=sent)))

    def report(self, channel, source, day, listing, *, coverage=NOTHING, **more):
        values = {"channel": channel, "source": source, "day": day, "until": day}
        stored = None if coverage == NOTHING else as_json(coverage)
        report = self.model("Report").objects.create(tenant=self.tenant, coverage=stored, **values, **more)
        extract = self.model("Extract")
        extract.objects.bulk_create(
            (
                extract(tenant=self.tenant, report=report, party_id=party, records=as_json(own))
                for party, own in listing.items()
            ),
            batch_size=200,
        )
        return View(id=report.pk, coverage=coverage, **values), listing

    def save(self):
        today, reports = timezone.now().date(), []
        snapshots = self.batches.filter(lists_all_unpaid=True, balances__isnull=False).order_by("books_date", "pk")
        latest = snapshots.values_list("pk", "books_date", "shows_credits").last()
        if latest and len({group.lower() for group in snapshots.values_list("group", flat=True)} - {""}) < 2:
            # So that an older file, loaded from now on, does not bring back what this one had settled.
            source = next((each.source for each in self.invoices if each.batch_id == latest[0]), "file")
            coverage = Coverage(balances=True, remainders=latest[2])
            reports.append(self.report(Channel.FILE, source, latest[1], {}, coverage=coverage, batch_id=latest[0]))
        if (day := self.tenant.books_date) or self.carried:
            reports.append(self.report(Channel.CARRIED, "file", day or LONG_AGO, self.carried, complete_to=day))
        if typed := {party: own for party, own in self.typed.items() if own != Records()}:
            reports.append(self.report(Channel.TYPED, TYPED, today, typed))
        link = self.model("Link")
        link.objects.bulk_create(
            (
                link(
                    tenant=self.tenant, source=row.source, key=record.key, party_id=row.party_id, record=as_json(record)
                )
                for row, record in self.links
            ),
            batch_size=2000,
        )
        self.check(reports, today)

    def check(self, reports, today):
        stored = defaultdict(Counter)
        for sign, rows in ((1, [each for each in self.invoices if each.kind == "issued"]), (-1, self.credits)):
            for row in (row for row in rows if not row.reversed_on):
                stored[row.party_id][row.currency] += sign * row.amount
        for party in sorted({*stored, *self.carried, *self.typed}):
            account = settle([(view, {party: own[party]} if party in own else {}) for view, own in reports])
            derived = Counter()
            for sign, documents in ((1, account.invoices), (-1, account.credits)):
                for each in (each for each in documents if each.stands and each.record.kind not in ("draft", "sale")):
                    derived[each.record.currency] += sign * each.amount
            asked = [
                (
                    doubt.kind,
                    doubt.keys,
                    *([shown(line) for line in lines] for lines in (doubt.first, doubt.second)),
                    doubt.opens_on,
                )
                for doubt in account.doubts
            ]
            if derived != stored[party]:
                currencies = sorted({*derived, *stored[party]})
                balances = [
                    [{"what": "Balance", "date": None, "amount": side[each], "currency": each} for each in currencies]
                    for side in (stored[party], derived)
                ]
                asked.append(("upgrade", (), *balances, None))
            for kind, keys, first, second, opens_on in asked:
                versions = {"keys": list(keys), "first": first, "second": second, "opens_on": opens_on or today}
                self.model("Review").objects.create(tenant=self.tenant, party_id=party, kind=kind, **versions)


def shown(line):
    what = {"receipt": "Payment", "issued": "Invoice"}.get(line.kind, "Credit")
    return {
        "what": f"{what} {line.number}".strip(),
        "date": str(line.date),
        "amount": line.amount,
        "currency": line.currency,
    }


def seed(apps, schema_editor):
    connection = schema_editor.connection
    with connection.cursor() as cursor:
        for table in ("invoice", "credit"):  # Giving a row its key is no change that a client should hear of.
            cursor.execute(f"ALTER TABLE ledger_{table} DISABLE TRIGGER USER")
        for tenant in apps.get_model("tenants", "Tenant").objects.order_by("pk"):
            firm = Firm(apps, tenant)
            firm.describe()
            firm.save()
            for table, keys in firm.keys.items():
                cursor.execute(
                    f"UPDATE ledger_{table} SET keys = ARRAY[given.key] "
                    f"FROM unnest(%s::bigint[], %s::bigint[]) AS given (id, key) WHERE ledger_{table}.id = given.id",
                    [list(keys), list(keys.values())],
                )
        # What an import did to money can no longer be put back, since it left no report.
        apps.get_model("ledger", "ImportTrace").objects.filter(batch__books_date__isnull=False).delete()
        connection.check_constraints()
        for table in ("invoice", "credit"):
            cursor.execute(f"ALTER TABLE ledger_{table} ENABLE TRIGGER USER")


class Migration(migrations.Migration):
    dependencies = [("ledger", "0004_reports")]

    operations = [migrations.RunPython(seed)]
