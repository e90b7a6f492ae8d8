"""Turning a batch's invoices, receipts and credit notes into a report for the intake."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Field, TypeAdapter

from ledger.actions.invoices import assumed_due_date
from ledger.bulk import insert_rows, rows_by_key, update_rows
from ledger.erasure.sealing import is_sealed, sealed_if_named
from ledger.intake.records import Additions, Bill, Kind, Listing, Money, Record, Records, Share, Void, sync_key
from ledger.intake.store import as_json
from ledger.models import Link
from ledger.money import to_decimal
from ledger.sources.sync.problems import BadFieldError
from ledger.sources.sync.sync import Key, Sync
from ledger.sources.sync.upserts import NOT_YET, VOID, Items, minor, money_of

LINKED: TypeAdapter[Any] = TypeAdapter(Annotated[Bill | Money, Field(union_mode="left_to_right")])  # A link's record.
UNFITTED = "Money that was allocated no longer fits, and is now unapplied."
# SQL for whether a link's record has a share of any of the given invoices.
_PAYS = """EXISTS (SELECT FROM jsonb_array_elements(record -> 'shares') AS share
    WHERE (share -> 'keys' -> 0)::bigint = ANY(%s::bigint[]))"""


class Sent(NamedTuple):
    """Holds all that a source has sent under one id."""

    party: int
    record: Any
    link: int | None = None


def read_links(column: str, ids: Any, *condition: Any) -> dict[int, Sent]:
    rows = rows_by_key(Link, column, ids, ("id", "key", "party_id", "record"), *condition)
    return {key: Sent(party, LINKED.validate_json(record), pk) for pk, key, party, record in rows}


def _substance(record: Record) -> Record:
    """Return the record without its version, the order of its allocations, or those of a void credit."""
    if isinstance(record, Money):
        shares = None if record.ended else record.shares
        record = replace(record, shares=shares and tuple(sorted(shares, key=lambda share: (share.keys, share.amount))))
    return replace(record, version=None)


class Documents(Items):
    """Reads invoices or credits. An item gives only what has changed, so it is laid over what was sent before."""

    kind: ClassVar[Kind]
    dated: ClassVar[str] = "date"

    def key(self, external_id: str) -> int:
        return sync_key(self.sync.batch.source, external_id, is_invoice=self.kind == Kind.ISSUED)

    def upsert(self) -> None:
        sync, items = self.sync, self.items()
        sync.before |= read_links("key", [self.key(item.external_id) for item in items])
        for item in items:
            place, key = (self.name, item.external_id), self.key(item.external_id)
            old = sync.sent.get(key) or sync.before.get(key)
            if not self.admits(item, old and old.record, old and old.record.version):
                continue
            try:
                party = self.parent_of(item)
                if place not in sync.refused:
                    record = self.record(item, old and old.record, party)
                    was_party, was, link = old or (0, None, None)
                    if names := sync.erased.get(party.pk if party else was_party):
                        record = replace(record, external_id=sealed_if_named(record.external_id, names))
                    new = Sent(sync.filed_under(party) if party else was_party, record, link)
                    sync.sent[key], sync.sent_as[key] = new, (place, item)
                    is_same = was and (was_party, _substance(was)) == (new.party, _substance(record))
                    sync.counts[self.name]["unchanged" if is_same else "updated" if old else "created"] += 1
            except BadFieldError as error:
                sync.refuse(place, error.field, error.message)

    def values(self, item: Any, old: Any) -> dict[str, Any]:
        """Return the fields that every document has."""
        currency, amount = money_of(item, old)
        day = getattr(item, self.dated) or old.date
        if item.void_date and item.void is False:
            raise BadFieldError("void_date", "It cannot have this unless it is void.")
        if item.void_date and item.void_date > self.today:
            raise BadFieldError("void_date", NOT_YET)
        ended = item.void_date or (old.ended if old and old.ended != old.date else None)
        is_void = item.void is not False and bool(item.void or item.void_date or (old and old.ended))
        return {
            "key": self.key(item.external_id),
            "external_id": old.external_id if old and is_sealed(old.external_id) else item.external_id,
            "version": old.version if old and item.source_version is None else item.source_version,
            "date": day,
            "currency": currency,
            "amount": old.amount if amount is None else amount,
            "ended": max(ended or day, day) if is_void else None,
            "end_reason": VOID if is_void else "",
        }

    def record(self, item: Any, old: Any, party: Any) -> Record:
        raise NotImplementedError


class Invoices(Documents):
    name, kind, dated = "invoices", Kind.ISSUED, "issue_date"
    required = ("party", "number", "issue_date", "amount")

    def record(self, item: Any, old: Any, party: Any) -> Bill:
        values = self.values(item, old)
        day, currency = values["date"], values["currency"]
        parts = tuple(
            sorted((each.due_date, minor(each.amount, currency, "instalments")) for each in item.instalments or ())
        )
        if parts and sum(amount for _, amount in parts) != values["amount"]:
            raise BadFieldError("instalments", "They must add up to the invoice's amount.")
        due_date = max((day for day, _ in parts), default=item.due_date)
        is_assumed = not due_date and (not old or old.due_assumed)
        if old and not due_date:  # An assumed one moves with the invoice's date.
            due_date = old.due_date + (day - old.date) if is_assumed else old.due_date
        values |= {"due_date": due_date or assumed_due_date(party, day), "due_assumed": is_assumed}
        is_as_it_was = old and (old.amount, old.currency, old.due_date) == (values["amount"], currency, due_date)
        if is_as_it_was and item.instalments is None:
            parts = old.instalments
        kind = Kind(item.kind) if item.kind else old.kind if old else Kind.ISSUED
        return Bill(**values, kind=kind, number=item.number or old.number, instalments=parts)


class Receipts(Documents):
    name, kind = "receipts", Kind.RECEIPT
    required = ("party", "date", "amount")

    def record(self, item: Any, old: Any, party: Any) -> Money:
        if old and old.kind != self.kind:
            raise BadFieldError("external_id", "Receipts and credit notes cannot share an external id. Add a prefix.")
        values, cleared = self.values(item, old), self.cleared(item)
        if not values["amount"]:
            raise BadFieldError("amount", "It must be more than zero. To cancel the record, send `void`.")
        for ours, theirs in (("number", "reference"), ("reason", "reason")):
            values[ours] = getattr(item, theirs) or ("" if theirs in cleared or not old else getattr(old, ours))
        shares = old and old.shares
        if item.allocations is not None:
            shares = tuple(
                Share(
                    keys=(sync_key(self.sync.batch.source, part.invoice, is_invoice=True),),
                    amount=minor(part.amount, values["currency"], f"allocations[{index}].amount"),
                )
                for index, part in enumerate(item.allocations)
            )
        return Money(**values, kind=self.kind, shares=shares)


class CreditNotes(Receipts):
    name, kind = "credit_notes", Kind.CREDIT_NOTE


def related_links(sync: Sync, family: dict[int, int]) -> dict[int, Sent]:
    """Return the earlier invoices that the batch pays or corrects, and the credits that had been set against them."""
    paying = [each for each in sync.sent.values() if isinstance(each.record, Money)]
    invoices = read_links("key", {key for each in paying for key in _paid_by(each.record)} - sync.sent.keys())
    invoices |= {key: sync.sent.get(key, old) for key, old in sync.before.items() if isinstance(old.record, Bill)}
    owners = {family.get(each.party) for each in invoices.values()}
    return invoices | read_links("party_id", [pk for pk in family if family[pk] in owners], _PAYS, list(invoices))


def _paid_by(record: Record) -> list[int]:
    return [share.keys[0] for share in record.shares or ()] if isinstance(record, Money) else []


def additions_of(sync: Sync, news: dict[int, Sent], related: dict[int, Sent]) -> Additions:
    """Return the parties who only get new records, and whose earlier invoices among those paid had no money yet."""
    paid_before = {key for each in related.values() for key in _paid_by(each.record)}
    additions: dict[int, dict[int, Bill]] = {each.party: {} for each in news.values()}
    entangled = {each.party for key in news.keys() & sync.before.keys() for each in (news[key], sync.before[key])}
    for party, record, _ in news.values():
        for key in _paid_by(record):
            if key in paid_before:
                entangled.add(party)
            elif key not in news and key in related and related[key].party == party:
                additions[party][key] = related[key].record
    return {party: list(bills.values()) for party, bills in additions.items() if party not in entangled}


def check_allocations(sync: Sync, family: dict[int, int], related: dict[int, Sent]) -> None:
    """Refuse allocations that contradict what this source has itself sent. What other sources say is for `settle`."""
    stated = {key for key, (_, item) in sync.sent_as.items() if getattr(item, "allocations", None)}
    corrected = {key for key, old in sync.before.items() if key in sync.sent and old.record != sync.sent[key].record}
    known = related | sync.sent
    allocated: Counter[int] = Counter()
    for key, (_, record, _) in known.items():
        if key not in stated and isinstance(record, Money) and not record.ended:
            for share in record.shares or ():
                allocated[share.keys[0]] += share.amount
    for key in corrected:
        record = sync.sent[key].record
        needed = allocated[key] if isinstance(record, Bill) else sum(share.amount for share in record.shares or ())
        if key not in stated and needed > (0 if record.ended and isinstance(record, Bill) else record.amount):
            sync.warn(sync.sent_as[key][0], None, UNFITTED)
    for key in (key for key in sync.sent if key in stated and not sync.sent[key].record.ended):
        for field, message in _faults(sync, sync.sent[key], sync.sent_as[key], known, family, allocated):
            sync.refuse(sync.sent_as[key][0], field, message)


def _faults(
    sync: Sync,
    credit: Sent,
    sent_as: tuple[Key, Any],
    known: dict[int, Sent],
    family: dict[int, int],
    allocated: Counter[int],
) -> Iterator[tuple[str, str]]:
    record = credit.record
    if sum(share.amount for share in record.shares) > record.amount:
        yield "allocations", "They add up to more than its amount."
        return
    for index, (share, part) in enumerate(zip(record.shares, sent_as[1].allocations, strict=True)):
        field, key = f"allocations[{index}]", share.keys[0]
        if ("invoices", part.invoice) in sync.refused:
            continue  # The problem has been reported where it lies.
        if key not in known:
            yield f"{field}.invoice", sync.unknown("invoice")
            continue
        party, invoice, _ = known[key]
        mismatches = {
            "That invoice is void.": invoice.ended,
            "Nothing is owed on that invoice: it is a draft or sales history.": invoice.kind != Kind.ISSUED,
            "That invoice is another party's.": family.get(party) != family[credit.party],
            f"That invoice is in {invoice.currency}.": invoice.currency != record.currency,
        }
        if mismatch := next(filter(mismatches.get, mismatches), None):
            yield f"{field}.invoice", mismatch
        elif share.amount > (room := max(invoice.amount - allocated[key], 0)):
            left = f"{to_decimal(room, invoice.currency):f} {invoice.currency}"
            yield f"{field}.amount", f"That invoice has only {left} open."
        else:
            allocated[key] += share.amount


def listing_of(sent: dict[int, Sent], before: dict[int, Sent]) -> Listing:
    """Return the records by party. One that has changed hands is also taken from the party that had it."""
    listing: Listing = defaultdict(Records)
    for key, (party, record, _) in sent.items():
        listing[party].add(record)
        if key in before and before[key].party != party:
            listing[before[key].party].voids.append(Void(keys=(key,), moved=True))
    return dict(listing)


def save_links(sync: Sync, renamed: dict[int, int]) -> None:
    rows = [
        (link, key, renamed.get(party, party), sync.batch.source, as_json(LINKED, record))
        for key, (party, record, link) in sync.sent.items()
        if sync.before.get(key) != sync.sent[key]
    ]
    names = ("key", "party_id", "source", "record")
    update_rows(Link, names, [row for row in rows if row[0]])
    insert_rows(Link, names, [row[1:] for row in rows if not row[0]])
