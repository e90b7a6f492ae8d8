"""Describes each firm's ledger as reports, from which the intake derives the same rows under the same ids.

No amount or date is changed here. A firm gets, in this order:

- an empty report for each complete view that it had loaded, so that an older file cannot bring back what has gone;
- a carried report, with every record that came from its books;
- a typed report, with all that people entered, placed, voided or vouched for.

Each account is then settled in memory. One whose balance would differ gets a record of the difference, and a review.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone
from pydantic import TypeAdapter

from ledger.intake.records import (
    EVERY_KIND,
    NOTHING,
    TYPED,
    Bill,
    Channel,
    Coverage,
    Kind,
    Listing,
    Money,
    Placement,
    Record,
    Records,
    Share,
    View,
    Void,
    derived_key,
    file_key,
    key_of,
    sync_key,
)
from ledger.intake.settling import Report, settle
from ledger.names import number_key

Row = Any  # A named tuple of a table's columns, as release 0.1.0 had them.

INVOICE, CREDIT = "invoice", "credit"
ANY_FILE = "file"  # The source of what a file said, where the rows do not tell which.
LONG_AGO = date(1900, 1, 1)
ADVANCE_USED = "advance used "  # Began the external id of a settlement that stood for an advance.
UNPLACED = "unplaced"  # Was the digest of a synced credit whose allocations had never been sent.
VOID = "Void in the books"  # The reason that a sync gives.
WITH_ITS_INVOICE = "Its invoice was voided"
DIFFERENCE = "Balance carried over"
ROWS_AT_ONCE = 1000
SHAPES: dict[type, TypeAdapter[Any]] = {shape: TypeAdapter(shape) for shape in (Records, Coverage, Bill, Money)}


def as_json(value: object) -> Any:
    return SHAPES[type(value)].dump_python(value, mode="json", exclude_defaults=not isinstance(value, Coverage))


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups


def date_of(row: Row) -> date:
    day: date = row.issue_date if hasattr(row, "issue_date") else row.date
    return day


def is_synced(row: Row) -> bool:
    return bool(row.external_id) and row.source != TYPED and row.batch_id is None


def is_remainder(credit: Row) -> bool:
    return bool(credit.kind == Kind.CREDIT_NOTE and credit.batch_id and not credit.external_id)


class Ledger:
    """One firm's rows."""

    def __init__(self, apps: Apps, tenant: Any) -> None:
        self.apps, self.tenant, self.zone = apps, tenant, ZoneInfo(tenant.timezone)
        self.today = timezone.now().astimezone(self.zone).date()
        self.invoices, self.credits = ({row.id: row for row in self.rows(name)} for name in ("Invoice", "Credit"))
        allocations = [row for row in self.rows("Allocation") if row.reversed_on != row.date]
        self.paid_from, self.paid_to = grouped(allocations, "credit_id"), grouped(allocations, "invoice_id")
        self.instalments = grouped(self.rows("Instalment"), "invoice_id")
        self.imports = self.table("ImportBatch").filter(state="loaded", books_date__isnull=False)
        self.import_days = dict(self.imports.values_list("pk", "books_date"))
        # A person may have cleared the firm's date, or set it back.
        self.books_date = max(filter(None, (tenant.books_date, *self.import_days.values())), default=None)
        self.audit = apps.get_model("tenants", "AuditEntry").objects.filter(tenant=tenant)
        by_people = self.audit.filter(change__in=["invoice_voided", "credit_reversed", "credit_allocated"])
        self._by_people = set(by_people.values_list("record_type", "record_id"))

    def table(self, name: str) -> Any:
        return self.apps.get_model("ledger", name).objects.filter(tenant=self.tenant)

    def rows(self, name: str) -> list[Row]:
        return list(self.table(name).order_by("pk").values_list(named=True))

    def insert(self, name: str, rows: Iterable[dict[str, Any]]) -> list[Any]:
        model = self.apps.get_model("ledger", name)
        unsaved = [model(tenant=self.tenant, **values) for values in rows]
        return list(model.objects.bulk_create(unsaved, batch_size=ROWS_AT_ONCE))

    def is_by_hand(self, table: str, row: Row) -> bool:
        """Return whether a person voided this invoice, reversed this credit or made this allocation."""
        return (f"ledger.{table}", row.id) in self._by_people

    def matters(self, table: str, row: Row) -> bool:
        """A row that counts on no day is left alone, unless a sync knows it or a file must not bring it back."""
        may_come_back = is_synced(row) or (self.is_by_hand(table, row) and (table == INVOICE or row.source != TYPED))
        return row.reversed_on != date_of(row) or may_come_back

    def is_settlement(self, credit: Row) -> bool:
        """Return whether the credit is only what a list's balance implied of one invoice."""
        if credit.kind != Kind.RECEIPT or not credit.batch_id or credit.external_id:
            return bool(credit.kind == Kind.INFERRED)
        shares = [(share.amount, share.reversed_on, share.by_hand) for share in self.paid_from[credit.id]]
        return shares == [(credit.amount, credit.reversed_on, False)]

    def balances(self) -> dict[int, Counter[str]]:
        """Return what each party owes, by currency."""
        owed: dict[int, Counter[str]] = defaultdict(Counter)
        for row in self.invoices.values():
            owed[row.party_id][row.currency] += row.amount if row.kind == Kind.ISSUED and not row.reversed_on else 0
        for row in self.credits.values():
            owed[row.party_id][row.currency] -= 0 if row.reversed_on else row.amount
        return owed


class Description:
    """A ledger's rows as records: what the books said, what people typed, and what each sync has sent."""

    def __init__(self, ledger: Ledger, snapshots: list[View]) -> None:
        self.ledger, self.snapshots = ledger, snapshots
        self.keys: dict[str, dict[int, int]] = {INVOICE: {}, CREDIT: {}}  # By table and id.
        self.carried: Listing = defaultdict(Records)
        self.typed: Listing = defaultdict(Records)
        self.sent: list[tuple[Row, Record]] = []
        self._taken: set[int] = set()
        self._newest = {self._looks(row): row.id for row in (*ledger.invoices.values(), *ledger.credits.values())}
        for row in ledger.invoices.values():
            if ledger.matters(INVOICE, row):
                self._add_invoice(row)
        for row in ledger.credits.values():
            if ledger.matters(CREDIT, row) and not ledger.is_settlement(row):
                self._add_credit(row)

    @staticmethod
    def _looks(row: Row) -> tuple[Any, ...]:
        """Return how a list names an invoice or a remainder. Any other credit looks like no other."""
        if hasattr(row, "number"):
            return row.party_id, number_key(row.number), row.issue_date
        return (row.party_id, "left", row.reference, row.date) if is_remainder(row) else (row.id,)

    def _give_key(self, table: str, row: Row, key: int | None = None) -> int:
        """Give the row the key that its source would give it now, or else one of its own."""
        if key is None and is_synced(row):
            key = sync_key(row.source, row.external_id, is_invoice=table == INVOICE)
        elif key is None and row.batch_id and row.external_id:
            key = file_key(row.source, row.external_id, is_invoice=table == INVOICE)
        elif key is None and row.batch_id and (table == INVOICE or is_remainder(row)) and not self._is_replaced(row):
            key = key_of(*self._looks(row))
        if key is None or key in self._taken:
            key = key_of("row", table, row.id)
        self._taken.add(key)
        self.keys[table][row.id] = key
        return key

    def _is_replaced(self, row: Row) -> bool:
        return bool(row.reversed_on and not row.external_id and self._newest[self._looks(row)] != row.id)

    def _values(self, table: str, row: Row, key: int, *, is_typed: bool, is_overruled: bool) -> dict[str, Any]:
        """Return the fields that every record has.

        A person's void of one of the books' records is a typed entry, so that the next file does not undo it. One that
        later books have `overruled`, by putting another record in its place, has simply ended.
        """
        ended = row.reversed_on
        if ended and not (is_typed or is_overruled) and self.ledger.is_by_hand(table, row):
            self.typed[row.party_id].voids.append(Void(keys=(key,), on=ended, reason=row.reversal_reason))
            ended = None
        return {
            "key": key,
            "date": date_of(row),
            "currency": row.currency,
            "amount": row.amount,
            "external_id": row.external_id,
            "version": row.source_version,
            "ended": ended,
            "end_reason": row.reversal_reason if ended else "",
            "origin": None if is_typed else (ANY_FILE if row.source == TYPED else row.source, row.batch_id),
        }

    def _note_sent(self, row: Row, record: Record) -> None:
        if is_synced(row):
            self.sent.append((row, replace(record, origin=None, end_reason=VOID if record.ended else "")))

    def _add_invoice(self, row: Row) -> None:
        ledger, key = self.ledger, self._give_key(INVOICE, row)
        shares, row = sorted(ledger.paid_to[row.id], key=lambda share: share.date), self._as_last_stated(row)
        implied = [share for share in shares if ledger.is_settlement(ledger.credits[share.credit_id])]
        is_typed = row.source == TYPED and not (row.stated_on or implied)
        bill = Bill(
            **self._values(INVOICE, row, key, is_typed=is_typed, is_overruled=self._is_replaced(row)),
            kind=Kind(row.kind),
            number=row.number,
            due_date=row.due_date,
            due_assumed=row.due_assumed,
            instalments=tuple(sorted((part.due_date, part.amount) for part in ledger.instalments[row.id])),
            amount_known=row.amount_known,
            implied=row.implied,
        )
        if is_typed:
            self.typed[row.party_id].bills.append(bill)
        else:
            self.carried[row.party_id].bills.append(replace(bill, settlements=tuple(self._settlements(row, implied))))
            self._note_sent(row, bill)

    def _as_last_stated(self, invoice: Row) -> Row:
        """An invoice that typed money had closed kept its old balance, though a later snapshot left it out."""
        if invoice.stated_balance and not invoice.reversed_on and not is_synced(invoice):
            for view in self.snapshots:
                if view.day > invoice.stated_on and view.coverage.includes(invoice.party_id):
                    return invoice._replace(stated_balance=0, stated_on=view.day, stated_until=view.day)
        return invoice

    def _settlements(self, invoice: Row, shares: list[Row]) -> Iterator[Money]:
        """Yield what balances implied had been paid. One of no amount marks a day on which a balance was stated."""
        ledger, key = self.ledger, self.keys[INVOICE][invoice.id]
        is_stated = invoice.stated_balance is not None and invoice.stated_until is not None
        standing = [share for share in ledger.paid_to[invoice.id] if share.reversed_on in (None, invoice.reversed_on)]
        typed = [share for share in standing if ledger.credits[share.credit_id].source == TYPED]
        # What the last balance shows as paid, beyond the books' money that still stands.
        unshown = invoice.amount - (invoice.stated_balance or 0) - sum(share.amount for share in standing)
        unshown += sum(share.amount for share in typed)
        draws = [share for share in shares if ledger.credits[share.credit_id].external_id.startswith(ADVANCE_USED)]
        is_void_by_hand = invoice.reversed_on and ledger.is_by_hand(INVOICE, invoice) and not self._is_replaced(invoice)
        settlements = []
        for share in reversed(shares):
            row = ledger.credits[share.credit_id]
            is_overruled = row.amount > unshown
            unshown -= row.amount if ledger.is_by_hand(CREDIT, row) and not is_overruled else 0
            if is_void_by_hand and row.reversal_reason == WITH_ITS_INVOICE:  # The typed void ends it again.
                row = row._replace(reversed_on=None)
            # An advance that was used takes the key that its Day Book would give it.
            drawn = derived_key(key, -2 * (draws.index(share) + 1)) if share in draws else None
            money = self._money(row, self._give_key(CREDIT, row, drawn), is_overruled=is_overruled)
            placed = (Share(amount=share.amount, date=share.date),)
            settlements.append(replace(money, external_id="", earliest=row.earliest_date, shares=placed))
        settlements.reverse()
        if not is_stated:
            yield from settlements
            return
        last = min(invoice.stated_on or invoice.stated_until, invoice.stated_until)
        mark = Money(
            key=0, kind=Kind.INFERRED, date=last, until=invoice.stated_until, currency=invoice.currency, amount=0
        )
        if not (invoice.amount_known or invoice.implied):
            first = ledger.import_days.get(invoice.batch_id, last)
            yield replace(mark, date=first, until=None, origin=(invoice.source, invoice.batch_id))
        yield from settlements[:-1]
        yield from (replace(money, until=max(invoice.stated_until, money.date)) for money in settlements[-1:])
        entered = sum(share.amount for share in typed if not ledger.credits[share.credit_id].provisional)
        if (allowed_for := min(unshown, entered)) > 0:  # The balance had fallen by what a person had typed.
            own = {"key": key_of("typed part", invoice.id), "earliest": invoice.issue_date, "origin": (TYPED, None)}
            yield replace(mark, amount=allowed_for, **own)
        elif invoice.stated_balance:
            yield mark

    def _money(self, row: Row, key: int, *, is_overruled: bool) -> Money:
        return Money(
            **self._values(CREDIT, row, key, is_typed=row.source == TYPED, is_overruled=is_overruled),
            kind=Kind.REMAINDER if is_remainder(row) else Kind(row.kind),
            number=row.reference,
            reason=row.reason,
            names=tuple(row.advances or ()),
        )

    def _add_credit(self, row: Row) -> None:
        ledger, typed = self.ledger, self.typed[row.party_id]
        allocations = [share for share in ledger.paid_from[row.id] if share.invoice_id in self.keys[INVOICE]]
        is_overruled = self._is_replaced(row) or (row.reversed_on and any(map(self._is_paid_again, allocations)))
        money = self._money(row, self._give_key(CREDIT, row), is_overruled=bool(is_overruled))
        is_unplaced, shares = row.statement_digest == UNPLACED, []
        for share in allocations:
            invoice = (self.keys[INVOICE][share.invoice_id],)
            # Where a sync did not say, Munshi itself set money against what a balance showed as paid.
            if share.by_hand and (not is_unplaced or ledger.is_by_hand("allocation", share)):
                typed.placements.append(
                    Placement(credit=(money.key,), invoice=invoice, amount=share.amount, date=share.date)
                )
            else:
                shares.append(Share(keys=invoice, amount=share.amount, date=share.date))
        money = replace(money, shares=tuple(shares))
        if row.source == TYPED:
            typed.credits.append(replace(money, provisional=row.provisional, doubted=row.doubtful))
            typed.answers += [(money.key, True)] if row.reviewed_on and not row.doubtful else []
        else:
            self.carried[row.party_id].credits.append(money)
            sent = None if is_unplaced else tuple(replace(share, date=None) for share in shares)
            self._note_sent(row, replace(money, names=(), shares=sent))

    def _is_paid_again(self, ended: Row) -> bool:
        """Return whether other money from the books has taken the room that this allocation left on its invoice."""
        ledger = self.ledger
        standing = (share for share in ledger.paid_to[ended.invoice_id] if not (share.reversed_on or share.by_hand))
        paid = sum(share.amount for share in standing if ledger.credits[share.credit_id].source != TYPED)
        return not ended.by_hand and bool(paid + ended.amount > ledger.invoices[ended.invoice_id].amount)


def view_on(day: date, channel: Channel, source: str, coverage: Coverage = NOTHING, batch: int | None = None) -> View:
    return View(channel=channel, source=source, day=day, until=day, coverage=coverage, batch=batch)


def last_snapshots(ledger: Ledger) -> Iterator[View]:
    """Yield the last list of all that was unpaid, or the last of each group if the firm exports group by group."""
    lists = ledger.imports.filter(balances__isnull=False).order_by("books_date", "pk")
    rows = list(lists.values_list("id", "group", "books_date", "lists_all_unpaid", "shows_credits", named=True))
    is_by_group = len({row.group.lower() for row in rows} - {""}) > 1
    sources = {row.batch_id: row.source for row in (*ledger.invoices.values(), *ledger.credits.values())}
    remaining = dict(ledger.table("Party").exclude(merged_into=None).values_list("pk", "merged_into"))
    last = {row.group.lower() if is_by_group else "": row for row in rows if row.lists_all_unpaid}
    for group, row in last.items():
        members = None
        if group:
            files = lists.filter(group__iexact=group).values_list("balances", flat=True).iterator(chunk_size=1)
            members = frozenset(remaining.get(line[0], line[0]) for lines in files for line in lines)
        # A file that changed nothing left no row to name its source.
        known = [sources[other.id] for other in rows if other.id <= row.id and other.id in sources]
        coverage = Coverage(balances=True, remainders=row.shows_credits, parties=members)
        yield view_on(row.books_date, Channel.FILE, known[-1] if known else ANY_FILE, coverage, row.id)


def day_books(ledger: Ledger) -> Iterator[View]:
    """Yield each Day Book's period, for the kinds of voucher that it had, unless a later one spans it."""
    rows = [row for row in (*ledger.invoices.values(), *ledger.credits.values()) if row.external_id]
    days = {kind: {date_of(row) for row in rows if row.kind == kind and row.source != TYPED} for kind in EVERY_KIND}
    periods = ledger.imports.filter(balances__isnull=True, period_start__isnull=False)
    earliest = dict.fromkeys(EVERY_KIND, date.max)
    for start, end in periods.order_by("-books_date", "period_start").values_list("period_start", "books_date"):
        shown = {kind for kind in EVERY_KIND if any(start <= day <= end for day in days[kind])}
        if any(start < earliest[kind] for kind in shown):
            earliest |= {kind: min(start, earliest[kind]) for kind in shown}
            yield view_on(end, Channel.FILE, "tally", Coverage(documents=frozenset(shown), start=start))


def last_syncs(ledger: Ledger) -> Iterator[View]:
    """Yield what each source has sent. Nothing records whether it was closed, so it covers only its own customers."""
    batches = ledger.audit.filter(change="batch_synced").order_by("pk").values_list("details__source", "at")
    days = {source: at.astimezone(ledger.zone).date() for source, at in batches}
    synced = filter(is_synced, (*ledger.invoices.values(), *ledger.credits.values()))
    for source, rows in grouped(synced, "source").items():
        coverage = Coverage(
            documents=frozenset(kind for kind in EVERY_KIND if any(row.kind == kind for row in rows)),
            start=min(map(date_of, rows)),
            parties=frozenset(row.party_id for row in rows),
        )
        if coverage.documents and source in days:
            yield view_on(days[source], Channel.SYNC, source, coverage)


def save_report(ledger: Ledger, view: View, complete_to: date | None = None) -> View:
    values = {name: getattr(view, name) for name in ("channel", "source", "day", "until")}
    values |= {"batch_id": view.batch, "complete_to": complete_to}
    values["coverage"] = None if view.coverage == NOTHING else as_json(view.coverage)
    return replace(view, id=ledger.insert("Report", [values])[0].pk)


def differences(party: int, stored: Counter[str], derived: Counter[str], day: date) -> Iterator[Record]:
    """Yield the records that keep the stored balance, until a person or newer books decide otherwise."""
    for currency in sorted({*stored, *derived}):
        amount = stored[currency] - derived[currency]
        values: dict[str, Any] = {"key": key_of(DIFFERENCE, party, currency), "number": DIFFERENCE, "date": day}
        values |= {"currency": currency, "amount": abs(amount), "origin": (ANY_FILE, None)}
        if amount > 0:
            yield Bill(**values, kind=Kind.ISSUED, due_date=day, due_assumed=True)
        elif amount < 0:
            yield Money(**values, kind=Kind.REMAINDER, shares=())


def reconcile(ledger: Ledger, reports: list[Report], carried: Listing) -> Iterator[dict[str, Any]]:
    """Settle each account and yield its reviews. Where its balance would differ, add the difference to `carried`."""
    for party, stored in sorted(ledger.balances().items()):
        account = settle([(view, {party: listing[party]} if party in listing else {}) for view, listing in reports])
        for doubt in account.doubts:
            first, second = ([line.as_shown() for line in lines] for lines in (doubt.first, doubt.second))
            review = {"kind": doubt.kind, "keys": list(doubt.keys), "first": first, "second": second}
            yield review | {"party_id": party, "opens_on": doubt.opens_on or ledger.today}
        derived = account.balances
        if records := list(differences(party, stored, derived, ledger.books_date or ledger.today)):
            for record in records:
                carried[party].add(record)
            first, second = (
                [{"what": "Balance", "date": None, "amount": owed[r.currency], "currency": r.currency} for r in records]
                for owed in (stored, derived)
            )
            review = {"kind": "upgrade", "keys": [record.key for record in records], "first": first, "second": second}
            yield review | {"party_id": party, "opens_on": ledger.today}


def seed_firm(ledger: Ledger) -> dict[str, dict[int, int]]:
    """Save the firm's reports, links and reviews. Return the key of each row, by table and id."""
    snapshots = list(last_snapshots(ledger))
    said, day = Description(ledger, snapshots), ledger.books_date or LONG_AGO
    reports: list[Report] = []
    for view in (*snapshots, *day_books(ledger), *last_syncs(ledger)):
        before_carried = min(view.day, day)
        reports.append((save_report(ledger, replace(view, day=before_carried, until=before_carried)), {}))
    carried = view_on(day, Channel.CARRIED, ANY_FILE)
    if has_books := bool(ledger.books_date or said.carried):
        reports.append((save_report(ledger, carried, ledger.tenant.books_date), said.carried))
    if typed := {party: records for party, records in said.typed.items() if records != Records()}:
        reports.append((save_report(ledger, view_on(ledger.today, Channel.TYPED, TYPED)), typed))
    ledger.insert("Review", reconcile(ledger, reports, said.carried))
    if said.carried and not has_books:  # It holds only differences.
        reports.append((save_report(ledger, carried), said.carried))
    for view, listing in reports:
        extracts = ({"party_id": party, "records": as_json(records)} for party, records in listing.items())
        ledger.insert("Extract", (values | {"report_id": view.id} for values in extracts))
    links = (
        {"source": row.source, "key": record.key, "party_id": row.party_id, "record": as_json(record)}
        for row, record in said.sent
    )
    ledger.insert("Link", links)
    return said.keys


def seed(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    connection = schema_editor.connection
    with connection.cursor() as cursor:
        for table in (INVOICE, CREDIT):  # Giving a row its key is no change that a client should hear of.
            cursor.execute(f"ALTER TABLE ledger_{table} DISABLE TRIGGER USER")
        for tenant in apps.get_model("tenants", "Tenant").objects.order_by("pk"):
            for table, keys in seed_firm(Ledger(apps, tenant)).items():
                cursor.execute(
                    f"UPDATE ledger_{table} SET keys = ARRAY[given.key] "
                    "FROM unnest(%s::bigint[], %s::bigint[]) AS given (id, key) "
                    f"WHERE ledger_{table}.id = given.id AND tenant_id = %s",
                    [list(keys), list(keys.values()), tenant.pk],
                )
        # What an import did to money can no longer be put back, since it left no report.
        apps.get_model("ledger", "ImportTrace").objects.filter(batch__books_date__isnull=False).delete()
        connection.check_constraints()  # A table with checks still waiting cannot be altered.
        for table in (INVOICE, CREDIT):
            cursor.execute(f"ALTER TABLE ledger_{table} ENABLE TRIGGER USER")


class Migration(migrations.Migration):
    dependencies = [("ledger", "0004_reports")]

    operations = [migrations.RunPython(seed)]
