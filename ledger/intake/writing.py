"""Saving the difference between what `settle` derived and what the tables hold. Nothing else writes those tables."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from ledger.bulk import delete_rows, insert_all, insert_rows, rows_by_key, update_rows
from ledger.intake.records import CORRECTED, ERASED_REFERENCE, Bill, Kind
from ledger.intake.settling import Settled
from ledger.intake.settling.account import AnyDocument
from ledger.models import Allocation, Credit, Dispute, Instalment, Invoice, InvoiceVersion, Review
from ledger.names import number_key
from tenants.context import current_tenant

GONE = "No longer in the books"
TWIN = "Listed twice"
EXPLAINED = "undated settlements worked out again"

Row = tuple[Any, ...]  # Its id, and then its values.

# The columns that both kinds of document have come first, at these places in a row.
_SHARED = ("party_id", "kind", "reversed_on", "reversal_reason", "keys", "batch_id", "external_id")
_UNPLACED = ("currency", "amount", "source", "source_version")
ID, PARTY, KIND, ENDED, END_REASON, KEYS, BATCH, EXTERNAL_ID, DATE, NUMBER = range(10)
_OF_INVOICE = ("issue_date", "number", "due_date", "due_assumed", "amount_known", "implied")
_OF_CREDIT = ("date", "reference", "reason", "earliest_date", "provisional")
COLUMNS = {Invoice: (*_SHARED, *_OF_INVOICE, *_UNPLACED), Credit: (*_SHARED, *_OF_CREDIT, *_UNPLACED)}
IMPLIED = 1 + COLUMNS[Invoice].index("implied")
_VERSIONED = {"party_id", "kind", "currency", "amount", "issue_date", "number", "due_date"}
_OF_ALLOCATION = ("credit_id", "invoice_id", "date", "amount", "reversed_on", "by_hand")
_STORED_KINDS = {kind: kind.value for kind in Kind} | {Kind.REMAINDER: Kind.CREDIT_NOTE.value}
_NEW = {"receipt": "payments", "inferred": "settlements with no date", "credit_note": "credit notes"}
_ASKED_ELSEWHERE = (Review.Kind.PARTIAL, Review.Kind.SAME_CUSTOMER, Review.Kind.UPGRADE)


@dataclass
class Written:
    counts: Counter[str] = field(default_factory=Counter)  # What changed, by its name on the page.
    parties: set[int] = field(default_factory=set)  # Those whose accounts did.
    ids: dict[AnyDocument, int] = field(default_factory=dict)


def write(
    accounts: dict[int, Settled], members: Collection[int], *, undone: int | None = None, only: list[int] | None = None
) -> Written:
    """Make the rows of `members` what the accounts say. It has those who are merged into these parties too.

    The rows of an `undone` import are deleted. Given `only`, rows that have none of those keys are left as they are.
    """
    written, among = Written(), () if only is None else ("keys[1] = ANY(%s::bigint[])", only)
    invoices, credits = (
        _Table(model, rows_by_key(model, "party_id", members, ("id", *names), *among), written, undone)
        for model, names in COLUMNS.items()
    )
    invoices.save([(party, each) for party, account in accounts.items() for each in account.invoices])
    credits.save([(party, each) for party, account in accounts.items() for each in account.credits])
    owners = {written.ids[each]: party for party, account in accounts.items() for each in account.invoices}
    owners = {pk: row[PARTY] for pk, row in invoices.rows.items()} | owners
    allocations = [
        (written.ids[credit], written.ids[each.invoice], each.date, each.amount, each.ended, each.by_hand)
        for account in accounts.values()
        for credit in account.credits
        for each in credit.allocations
    ]
    changed = _replace(Allocation, _OF_ALLOCATION, invoices.rows, allocations)
    instalments = [
        (written.ids[each], *part)
        for account in accounts.values()
        for each in account.invoices
        if each.record.instalments and sum(amount for _, amount in each.record.instalments) == each.amount
        for part in each.record.instalments
    ]
    changed |= _replace(Instalment, ("invoice_id", "due_date", "amount"), invoices.rows, instalments)
    written.parties |= {owners[invoice] for invoice in changed}
    _link_replaced(accounts, credits, written)
    credits.delete()
    invoices.delete()
    _save_reviews(accounts, members, written)
    for document in written.ids:  # With no cycles left, they are freed at once and the collector need not find them.
        document.allocations.clear()
        document.ties.clear()
    written.ids.clear()
    return written


def _values(party: int, document: AnyDocument) -> Row:
    record, origin, ended = document.record, document.origin, document.ended
    number = "" if record.number.startswith(ERASED_REFERENCE) else record.number
    first: Row = party, _STORED_KINDS[record.kind], ended and max(ended, record.date), document.end_reason
    first += document.keys, origin.batch, origin.external_id, record.date, number
    last = record.currency, document.amount, origin.source, origin.version
    if isinstance(record, Bill):
        return *first, record.due_date, record.due_assumed, record.amount_known, record.implied, *last
    return *first, record.reason, record.earliest, record.provisional, *last


class _Table:
    """The stored invoices or credits of some customers. A document keeps the row that shares one of its keys."""

    def __init__(self, model: Any, rows: list[Row], written: Written, undone: int | None) -> None:
        self.model, self.names, self.written, self.undone = model, COLUMNS[model], written, undone
        self.noun = "invoices" if model is Invoice else "payments and credits"
        self.rows = {row[ID]: row for row in rows}
        self.unclaimed = dict(self.rows)
        self.by_key: dict[int, list[int]] = defaultdict(list)
        for row in self.rows.values():
            for key in row[KEYS]:
                self.by_key[key].append(row[ID])
        self.doomed: list[int] = []
        implied = (row for row in self.rows.values() if model is Invoice and row[IMPLIED])
        self.implied = {(row[PARTY], number_key(row[NUMBER])): row[ID] for row in implied}

    def save(self, documents: list[tuple[int, AnyDocument]]) -> None:
        new, changed = {}, []
        heirs: dict[int, int] = {}  # For a row that has turned out to be another one, that one's id.
        # Those whose keys are unchanged choose first, so that two documents that were one each find their own row.
        claims = [(party, each, self._claim(party, each, exactly=True)) for party, each in documents]
        for party, document, exact in claims:
            values = _values(party, document)
            if row := exact or self._claim(party, document, exactly=False):
                self.written.ids[document] = row[ID]
                heirs |= {pk: row[ID] for key in document.keys for pk in self.by_key.get(key, ()) if pk != row[ID]}
                changed += [(row[ID], *values)] if row[1:] != values else []
            else:
                new[document] = values
                self.written.parties.add(party)
                self.written.counts[_name_of_new(document)] += 1
        self._keep_versions(changed)
        update_rows(self.model, self.names, changed + self._void_unclaimed(heirs))
        self.written.ids |= zip(new, insert_rows(self.model, self.names, list(new.values())), strict=True)

    def _claim(self, party: int, document: AnyDocument, *, exactly: bool) -> Row | None:
        if not self.unclaimed:
            return None
        rows = [row for key in document.keys for pk in self.by_key.get(key, ()) if (row := self.unclaimed.get(pk))]
        if exactly:
            rows = [row for row in rows if row[KEYS] == document.keys]
        elif self.implied and not rows:  # A bill takes the row that its payments had implied.
            rows = list(
                filter(None, [self.unclaimed.get(self.implied.get((party, number_key(document.record.number)), 0))])
            )
        best = min(rows, key=lambda row: (row[PARTY] != party, row[ENDED] is not None, row[ID]), default=None)
        return best and self.unclaimed.pop(best[ID])

    def _keep_versions(self, changed: list[Row]) -> None:
        """What a correction replaced is kept: as a version of an invoice, or as a void copy of a synced credit."""
        versions: list[Any] = []
        for row in changed:
            old = dict(zip(self.names, self.rows[row[ID]][1:], strict=True))
            news = {name: [old[name], now] for name, now in zip(self.names, row[1:], strict=True) if now != old[name]}
            if not news.keys() - {"keys", "batch_id", "external_id", "source", "source_version"}:
                continue
            self.written.parties |= {old["party_id"], row[PARTY]}
            name = "completed" if old.get("implied") else "corrected"
            name = f"{'voided' if 'reversed_on' in news and row[ENDED] else name} {self.noun}"
            self.written.counts[EXPLAINED if old["kind"] == Kind.INFERRED else name] += 1
            if self.undone or not news.keys() & {*_VERSIONED, "date"} - {"party_id"} or old.get("implied"):
                continue
            if self.model is Invoice:
                versions.append(
                    InvoiceVersion(invoice_id=row[ID], changes={n: news[n] for n in news.keys() & _VERSIONED})
                )
            elif old["external_id"] and not old["batch_id"] and not old["provisional"]:
                void = {"keys": [], "external_id": "", "reversed_on": old["date"], "reversal_reason": CORRECTED}
                versions.append(Credit(**old | void, replaced_by_id=row[ID]))
        insert_all(versions)

    def _void_unclaimed(self, heirs: dict[int, int]) -> list[Row]:
        """A row that no document claims counts on no day, and stays in case one does again."""
        voided = []
        for pk, row in self.unclaimed.items():
            if self.undone and row[BATCH] == self.undone:
                self.doomed.append(pk)
            elif row[ENDED] != row[DATE]:
                values = list(row)
                values[ENDED], values[END_REASON] = row[DATE], TWIN if pk in heirs else GONE
                values[EXTERNAL_ID] = "" if pk in heirs else row[EXTERNAL_ID]
                voided.append(tuple(values))
                self.written.counts[EXPLAINED if row[KIND] == Kind.INFERRED else f"removed {self.noun}"] += 1
            else:
                continue
            if pk in heirs and self.model is Invoice:
                Dispute.objects.filter(invoice=pk).update(invoice=heirs[pk])
            self.written.parties.add(row[PARTY])
        if self.doomed and self.model is Invoice:  # A disputed one waits, void, for the file to be loaded again.
            disputed = set(Dispute.objects.exclude(invoice=None).values_list("invoice", flat=True))
            for row in (self.rows[pk] for pk in disputed.intersection(self.doomed)):
                voided.append((*row[:ENDED], row[DATE], GONE, *row[KEYS:]))
            self.doomed = [pk for pk in self.doomed if pk not in disputed]
        return voided

    def delete(self) -> None:
        """Through the ORM, so that what other apps have derived from these rows goes with them."""
        if self.doomed and self.model is Credit:
            Credit.objects.filter(replaced_by__in=self.doomed).update(replaced_by=None)
        self.model.objects.filter(pk__in=self.doomed).delete()


def _name_of_new(document: AnyDocument) -> str:
    if isinstance(document.record, Bill):
        return "bills known only from their payments" if document.record.implied else "new invoices"
    return _NEW.get(document.record.kind, "credit notes")


def _replace(model: Any, names: tuple[str, ...], invoices: Collection[int], wanted: list[Row]) -> set[int]:
    """Make the rows that belong to those invoices the wanted ones. Return the invoices whose rows changed."""
    missing, surplus = Counter(wanted), []
    for row in rows_by_key(model, "invoice_id", invoices, ("id", *names)):
        if missing[row[1:]]:
            missing[row[1:]] -= 1
        else:
            surplus.append(row)
    delete_rows(model, [row[ID] for row in surplus])
    insert_rows(model, names, added := list(missing.elements()))
    place = names.index("invoice_id")
    return {row[place] for row in added} | {row[place + 1] for row in surplus}


def _link_replaced(accounts: dict[int, Settled], credits: _Table, written: Written) -> None:
    """A typed credit points to the books' record of the same money, for as long as there is one."""
    typed = {
        written.ids[each]: each.replaced_by and written.ids.get(each.replaced_by)
        for account in accounts.values()
        for each in account.credits
        if each.view.channel == "typed"
    }
    stored = rows_by_key(Credit, "id", typed, ("id", "replaced_by_id"))
    changed = [(pk, typed[pk]) for pk, twin in stored if twin != typed[pk]]
    update_rows(Credit, ("replaced_by_id",), changed)
    if found := sum(bool(twin) for _, twin in changed):
        written.counts["typed payments found in the books"] += found
        written.counts["voided payments and credits"] -= found


def _save_reviews(accounts: dict[int, Settled], members: Collection[int], written: Written) -> None:
    stored = Review.objects.filter(Q(party__in=members), ~Q(kind__in=_ASKED_ELSEWHERE))
    unasked = {(each.party_id, each.kind, *each.keys): each for each in stored}
    today, new, changed = current_tenant().today(), [], []
    for party, doubt in ((party, doubt) for party, account in accounts.items() for doubt in account.doubts):
        first, second = ([line.as_shown() for line in lines] for lines in (doubt.first, doubt.second))
        old = unasked.pop((party, doubt.kind, *doubt.keys), None)
        opens_on = doubt.opens_on or min(today, old.opens_on if old else today)
        if old and (old.first, old.second, old.opens_on) == (first, second, opens_on):
            continue
        review = Review(
            party_id=party, kind=doubt.kind, keys=list(doubt.keys), first=first, second=second, opens_on=opens_on
        )
        new.append(review)
        changed += [old] if old else []
        written.counts["questions to review"] += opens_on <= today
    delete_rows(Review, [each.pk for each in (*unasked.values(), *changed)])
    insert_all(new)
    written.parties |= {each.party_id for each in (*new, *unasked.values()) if each.party_id}


def blank_texts(party: int, stand_in: str) -> None:
    """Clear, for erasure, the words on rows that no report describes any more."""
    InvoiceVersion.objects.filter(invoice__party=party).delete()
    void = Credit.objects.filter(party=party, reversed_on__isnull=False)
    void.filter(kind=Credit.Kind.RECEIPT).update(reference="")
    void.exclude(reason="").update(reason=stand_in)
    allocations = Allocation.objects.filter(credit__party=party)
    for rows in (void, Invoice.objects.filter(party=party), allocations):
        rows.exclude(reversal_reason="").update(reversal_reason=stand_in)
