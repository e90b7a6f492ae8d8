from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from django.db.models import QuerySet

from ledger.actions.invoices import assumed_due_date
from ledger.bulk import insert_all
from ledger.loading.matching import NUMBER_LASTS, is_redated, numbered
from ledger.models import Instalment, Invoice, InvoiceVersion, Party
from ledger.names import number_key
from ledger.syncing.files import is_only_a_balance, settle_what_was_unseen, warn_of_other_names
from ledger.syncing.lookups import by_key
from ledger.syncing.records import InvoiceItem
from ledger.syncing.sync import Sync
from ledger.syncing.upserts import Fault, Section, Upserted, minor


class Invoices(Section[InvoiceItem, Invoice]):
    name, model, dated = "invoices", Invoice, "issue_date"
    required = ("party", "number", "issue_date", "amount")
    copied = ("number", "kind", "issue_date")

    def __init__(self, sync: Sync) -> None:
        super().__init__(sync)
        self.partly_seen: set[int] = set()  # Billed for more than the balance that a file gave.

    def upsert(self) -> list[Upserted[InvoiceItem, Invoice]]:
        warn_of_other_names(self.sync)
        return super().upsert()

    def values(self, item: InvoiceItem, row: Invoice, parent: Party | None) -> dict[str, Any]:
        values = self.money(item, row)
        schedule = _schedule(item, values["currency"])
        if item.amount is not None:
            values |= {"amount_known": True, "implied": False}
            if is_only_a_balance(row) and values["amount"] > row.amount and values["currency"] == row.currency:
                self.partly_seen.add(row.pk)
            elif row.stated_balance is not None:  # What a file said had been paid stays the same.
                values["stated_balance"] = max(row.stated_balance + values["amount"] - row.amount, 0)
            if item.kind is None and not row.is_synced:  # Though a file had it as a draft or a sale.
                values["kind"] = Invoice.Kind.ISSUED.value
        if due_date := max((day for day, _ in schedule), default=item.due_date):
            values |= {"due_date": due_date, "due_assumed": False}
        elif row.pk is None:
            assert parent
            assert item.issue_date
            values |= {"due_date": assumed_due_date(parent, item.issue_date), "due_assumed": True}
        elif row.due_assumed and item.issue_date:
            values["due_date"] = row.due_date + (item.issue_date - row.issue_date)
        return values | {"stated_on": self.today}  # So that an older file does not overrule it.

    def faults(self, item: InvoiceItem, row: Invoice) -> Iterator[Fault]:
        if item.instalments and sum(amount for _, amount in _schedule(item, row.currency)) != row.amount:
            yield "instalments", "They must add up to the invoice's amount."
        yield from self.void_date_faults(item)

    def looks(self, row: Invoice) -> tuple[Any, ...]:
        return row.party_id, number_key(row.number)

    def candidates(self, unsynced: QuerySet[Invoice], fresh: list[Invoice]) -> list[Invoice]:
        self.sent = {(self.looks(each), each.issue_date) for each in fresh}
        theirs = unsynced.filter(reversed_on=None, party__in={each.party_id for each in fresh})
        return numbered(theirs, (each.number for each in fresh))

    def choose_twin(self, new: Upserted[InvoiceItem, Invoice], alike: list[Invoice]) -> Invoice | None:
        """As for a file: the one of its date, or else one that has been redated and that no other item claims."""
        issued = new.row.issue_date

        def distance(invoice: Invoice) -> timedelta:
            return abs(invoice.issue_date - issued)

        def is_it(invoice: Invoice) -> bool:
            if (self.looks(invoice), invoice.issue_date) in self.sent:
                return invoice.issue_date == issued
            return is_redated(invoice, issued, new.row.amount) and distance(invoice) <= NUMBER_LASTS

        return min(filter(is_it, alike), key=distance, default=None)

    def after_saving(self, saved: list[Upserted[InvoiceItem, Invoice]]) -> None:
        """A schedule that no longer agrees with its invoice goes. What each invoice said before is kept."""
        stored = defaultdict(list)
        for instalment in by_key(Instalment, "invoice_id", [each.row.pk for each in saved if not each.is_new]):
            stored[instalment.invoice_id].append(instalment)
        dropped, added, versions = [], [], []
        for each in saved:
            invoice, corrections = each.row, each.corrections
            old = sorted((part.due_date, part.amount) for part in stored.get(invoice.pk, ()))
            restated = each.item.instalments is not None or corrections.keys() & {"amount", "currency", "due_date"}
            if restated and old != (new := _schedule(each.item, invoice.currency)):
                dropped += [part.pk for part in stored.get(invoice.pk, ())]
                added += [Instalment(invoice_id=invoice.pk, due_date=day, amount=amount) for day, amount in new]
                corrections["instalments"], each.parts_changed = [old, new], True
            if corrections and not each.is_new:
                versions.append(InvoiceVersion(invoice_id=invoice.pk, changes=corrections))
        Instalment.objects.filter(pk__in=dropped).delete()
        insert_all(added)
        insert_all(versions)
        owed = (each for each in saved if each.row.kind == Invoice.Kind.ISSUED and not each.row.reversed_on)
        settle_what_was_unseen([each for each in owed if each.row.pk in self.partly_seen])


def _schedule(item: InvoiceItem, currency: str) -> list[tuple[date, int]]:
    return sorted((part.due_date, minor(part.amount, currency, "instalments")) for part in item.instalments or ())
