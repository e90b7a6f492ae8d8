"""Saves the difference between what `settle` derived and what the tables hold. Nothing else writes those tables."""

from collections import Counter, defaultdict, namedtuple
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Q

from ledger.bulk import Row, delete_rows, insert_all, insert_rows, rows_by_key, update_rows
from ledger.intake.records import CORRECTED, ERASED_REFERENCE, Bill, Channel, Kind
from ledger.intake.settling import Settled
from ledger.intake.settling.account import AnyDocument
from ledger.models import Allocation, Credit, Dispute, Instalment, Invoice, InvoiceVersion, Review
from ledger.names import number_key
from tenants.context import current_tenant

GONE = "No longer in the books"
TWIN = "Listed twice"
EXPLAINED = "undated settlements worked out again"

_SHARED = ("id", "party_id", "kind", "currency", "amount", "reversed_on", "reversal_reason", "keys")
_ORIGIN = ("source", "batch_id", "external_id", "source_version")  # In the order of `Origin`.
_OWN = {
    Invoice: ("issue_date", "number", "due_date", "due_assumed", "amount_known", "implied"),
    Credit: ("date", "reference", "reason", "earliest_date", "provisional"),
}
_SHAPES: dict[Any, Any] = {model: namedtuple("Stored", _SHARED + _ORIGIN + own) for model, own in _OWN.items()}
_VERSIONED = {"kind", "currency", "amount", "date", "issue_date", "number", "due_date"}
_OF_ALLOCATION = ("credit_id", "invoice_id", "date", "amount", "reversed_on", "by_hand")
_STORED_KINDS = {kind: kind.value for kind in Kind} | {Kind.REMAINDER: Kind.CREDIT_NOTE.value}
_NEW = {"receipt": "payments", "inferred": "settlements with no date", "credit_note": "credit notes"}
_ASKED_ELSEWHERE = (Review.Kind.PARTIAL, *Review.OF_IDENTITY, Review.Kind.UPGRADE, Review.Kind.TIE_OUT)


@dataclass
class Written:
    """What one call of `write` changed."""

    counts: Counter[str] = field(default_factory=Counter)  # What changed, by its name on the page.
    parties: set[int] = field(default_factory=set)  # The parties whose accounts changed.
    ids: dict[AnyDocument, int] = field(default_factory=dict)


def write(
    accounts: dict[int, Settled], members: Collection[int], *, undone: int | None = None, only: list[int] | None = None
) -> Written:
    """Make the rows of the parties in `members`, which includes merged ones, agree with the settled accounts.

    The rows of an `undone` import are deleted. Given `only`, rows that have none of those keys are left as they are.
    """
    written = Written()
    # One table at a time, as a large firm's stored rows take as much memory as its settled accounts.
    invoices = _Table(Invoice, members, only, written, undone).save(
        [(party, invoice) for party, account in accounts.items() for invoice in account.invoices]
    )
    credits = _Table(Credit, members, only, written, undone).save(
        [(party, credit) for party, account in accounts.items() for credit in account.credits]
    )
    owners = {written.ids[invoice]: party for party, account in accounts.items() for invoice in account.invoices}
    owners = invoices.owners | owners
    allocations = [
        (
            written.ids[credit],
            written.ids[allocation.invoice],
            allocation.date,
            allocation.amount,
            allocation.ended,
            allocation.by_hand,
        )
        for account in accounts.values()
        for credit in account.credits
        for allocation in credit.allocations
    ]
    changed = _replace(Allocation, _OF_ALLOCATION, invoices.owners, allocations)
    instalments = [
        (written.ids[invoice], *part)
        for account in accounts.values()
        for invoice in account.invoices
        if invoice.record.instalments and sum(amount for _, amount in invoice.record.instalments) == invoice.amount
        for part in invoice.record.instalments
    ]
    changed |= _replace(Instalment, ("invoice_id", "due_date", "amount"), invoices.owners, instalments)
    written.parties |= {owners[invoice] for invoice in changed}
    _link_replaced(accounts, written)
    # Through the ORM, so that what other apps have derived from these rows goes with them.
    Credit.objects.filter(replaced_by__in=credits.to_delete).update(replaced_by=None)
    Credit.objects.filter(pk__in=credits.to_delete).delete()
    Invoice.objects.filter(pk__in=invoices.to_delete).delete()
    _save_reviews(accounts, members, written)
    for document in written.ids:  # With no cycles left, they are freed at once and the collector need not find them.
        document.allocations.clear()
        document.ties.clear()
    written.ids.clear()
    return written


def _values(party: int, document: AnyDocument) -> Row:
    """Return the document's columns, without an id."""
    record, ended = document.record, document.ended
    number = "" if record.number.startswith(ERASED_REFERENCE) else record.number
    shared: Row = party, _STORED_KINDS[record.kind], record.currency, document.amount, ended and max(ended, record.date)
    shared += document.end_reason, document.keys, *document.origin, record.date, number
    if isinstance(record, Bill):
        return *shared, record.due_date, record.due_assumed, record.amount_known, record.implied
    return *shared, record.reason, record.earliest, record.provisional


class _Before(NamedTuple):
    """What is still needed of a table's earlier rows, once it has been saved."""

    owners: dict[int, int]  # The party of each, by its id.
    to_delete: set[int]


class _Table:
    """The stored invoices or credits of some customers. A document keeps the row that shares one of its keys."""

    def __init__(
        self, model: Any, members: Collection[int], only: list[int] | None, written: Written, undone: int | None
    ) -> None:
        self.model, self.written, self.undone, self.shape = model, written, undone, _SHAPES[model]
        self.noun = "invoices" if model is Invoice else "payments and credits"
        among = () if only is None else ("keys[1] = ANY(%s::bigint[])", only)
        stored = map(self.shape._make, rows_by_key(model, "party_id", members, self.shape._fields, *among))
        self.rows = {row.id: row for row in stored}
        self.unclaimed = dict(self.rows)
        self.to_delete: set[int] = set()
        self.by_key: dict[Hashable, list[int]] = defaultdict(list)
        for row in self.rows.values():
            for key in row.keys:
                self.by_key[key].append(row.id)
            if model is Invoice and row.implied:  # A bill takes the row that its payments had implied.
                self.by_key[row.party_id, number_key(row.number)].append(row.id)

    def save(self, documents: list[tuple[int, AnyDocument]]) -> _Before:
        """Insert or update a row for each document, and void the rows that no document claims."""
        new, changed, columns = {}, [], self.shape._fields[1:]
        heirs: dict[int, int] = {}  # For a row that has turned out to be another one, that one's id.
        # Those whose keys are unchanged choose first, so that two documents that were one each find their own row.
        claims = [(party, document, self._claim(party, document.keys, exactly=True)) for party, document in documents]
        for party, document, row in claims:
            values = _values(party, document)
            if self.unclaimed and not row:
                as_implied = party, number_key(document.record.number)
                row = self._claim(party, document.keys) or self._claim(party, [as_implied])
            if row:
                self.written.ids[document] = row.id
                heirs |= {pk: row.id for key in document.keys for pk in self.by_key.get(key, ()) if pk != row.id}
                changed += [self.shape(row.id, *values)] if row[1:] != values else []
            else:
                new[document] = values
                self.written.parties.add(party)
                self.written.counts[_name_of_new(document)] += 1
        insert_all(filter(None, [self._note_correction(self.rows[row.id], row) for row in changed]))
        update_rows(self.model, columns, changed + self._void_unclaimed(heirs))
        self.written.ids |= zip(new, insert_rows(self.model, columns, list(new.values())), strict=True)
        return _Before({pk: row.party_id for pk, row in self.rows.items()}, self.to_delete)

    def _claim(self, party: int, keys: Sequence[Hashable], *, exactly: bool = False) -> Any:
        """Take the unclaimed row that best fits the keys, if any has one of them."""
        if not self.unclaimed:
            return None
        rows = [row for key in keys for pk in self.by_key.get(key, ()) if (row := self.unclaimed.get(pk))]
        fitting = [row for row in rows if row.keys == keys] if exactly else rows
        best = min(fitting, key=lambda row: (row.party_id != party, bool(row.reversed_on), row.id), default=None)
        return best and self.unclaimed.pop(best.id)

    def _note_correction(self, old: Any, new: Any) -> InvoiceVersion | Credit | None:
        """Count the change. Return what keeps the old values: an invoice's version, or a synced credit's void copy."""
        news = {name: [was, now] for name, was, now in zip(old._fields, old, new, strict=True) if was != now}
        if news.keys() <= {"keys", *_ORIGIN}:
            return None
        self.written.parties |= {old.party_id, new.party_id}
        was_implied = self.model is Invoice and old.implied
        done = "voided" if "reversed_on" in news and new.reversed_on else "completed" if was_implied else "corrected"
        self._count(done, old)
        if self.undone or was_implied or _VERSIONED.isdisjoint(news):
            return None
        if self.model is Invoice:
            return InvoiceVersion(
                invoice_id=old.id, changes={n: news[n] for n in news.keys() & {*_VERSIONED, "party_id"}}
            )
        void = old._replace(id=None, keys=[], external_id="", reversed_on=old.date, reversal_reason=CORRECTED)
        is_synced = old.external_id and not (old.batch_id or old.provisional)
        return Credit(**void._asdict(), replaced_by_id=old.id) if is_synced else None

    def _void_unclaimed(self, heirs: dict[int, int]) -> list[Row]:
        """Return the rows that no document claims, voided.

        They stay in case a document claims them again. The rows of an undone import are marked for deletion instead,
        unless a dispute is waiting for the file to be loaded again.
        """
        undone = {pk for pk, row in self.unclaimed.items() if self.undone and row.batch_id == self.undone}
        gone = [row for row in self.unclaimed.values() if row.id in undone or row.reversed_on != _date_of(row)]
        self.written.parties |= {row.party_id for row in gone}
        self.to_delete = undone
        if self.model is Invoice:
            for twin in (row.id for row in gone if row.id in heirs):
                Dispute.objects.filter(invoice=twin).update(invoice=heirs[twin])
            self.to_delete -= set(Dispute.objects.filter(invoice__in=undone).values_list("invoice", flat=True))
        voided = []
        for row in (row for row in gone if row.id not in self.to_delete):
            why = {"reversal_reason": TWIN, "external_id": ""} if row.id in heirs else {"reversal_reason": GONE}
            voided.append(row._replace(reversed_on=_date_of(row), **why))
            self._count("removed", row)
        return voided

    def _count(self, done: str, row: Any) -> None:
        self.written.counts[EXPLAINED if row.kind == Kind.INFERRED else f"{done} {self.noun}"] += 1


def _date_of(row: Any) -> date:
    day: date = getattr(row, "issue_date", None) or row.date
    return day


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
    delete_rows(model, [pk for pk, *_ in surplus])
    insert_rows(model, names, added := list(missing.elements()))
    place = names.index("invoice_id")
    return {row[place] for row in added} | {row[place + 1] for row in surplus}


def _link_replaced(accounts: dict[int, Settled], written: Written) -> None:
    """Point each typed credit to the books' record of the same money, for as long as there is one."""
    typed = {
        written.ids[credit]: credit.replaced_by and written.ids.get(credit.replaced_by)
        for account in accounts.values()
        for credit in account.credits
        if credit.view.channel == Channel.TYPED
    }
    stored = rows_by_key(Credit, "id", typed, ("id", "replaced_by_id"))
    changed = [(pk, typed[pk]) for pk, twin in stored if twin != typed[pk]]
    update_rows(Credit, ("replaced_by_id",), changed)
    if found := sum(bool(twin) for _, twin in changed):
        written.counts["typed payments found in the books"] += found
        written.counts["voided payments and credits"] -= found


def _save_reviews(accounts: dict[int, Settled], members: Collection[int], written: Written) -> None:
    """Make the stored reviews agree with the doubts that settling raised."""
    stored = Review.objects.filter(Q(party__in=members), ~Q(kind__in=_ASKED_ELSEWHERE))
    unasked = {(review.party_id, review.kind, *review.keys): review for review in stored}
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
    delete_rows(Review, [review.pk for review in (*unasked.values(), *changed)])
    insert_all(new)
    written.parties |= {review.party_id for review in (*new, *unasked.values()) if review.party_id}


def blank_texts(party: int, stand_in: str) -> None:
    """Clear, for erasure, the words on rows that no report describes any more."""
    InvoiceVersion.objects.filter(invoice__party=party).delete()
    void = Credit.objects.filter(party=party, reversed_on__isnull=False)
    void.filter(kind=Credit.Kind.RECEIPT).update(reference="")
    void.exclude(reason="").update(reason=stand_in)
    allocations = Allocation.objects.filter(credit__party=party)
    for rows in (void, Invoice.objects.filter(party=party), allocations):
        rows.exclude(reversal_reason="").update(reversal_reason=stand_in)
