from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from ledger.actions.parties import PARTY_NAMES
from ledger.bulk import insert_all
from ledger.importing.records import InvoiceRecord, ReceiptRecord, Standing
from ledger.loading.load import Load
from ledger.models import Erasure, Party
from ledger.names import bare_name, name_key, number_key
from tenants.context import lock

Bill = tuple[str, date, int | None]  # Its `number_key`, its date, and its amount if that is to be compared.


def lock_accounts() -> None:
    """Until the transaction ends, nobody else adds a party or moves anyone's money."""
    lock(PARTY_NAMES)
    list(Party.objects.select_for_update(no_key=True).order_by("-pk").values_list("pk"))


def known_parties(named: Iterable[str] = ()) -> tuple[dict[str, Party], dict[tuple[str, str], Party]]:
    """By `name_key`, and by source and external id. A merged party's names and id lead to the one that remains.

    An erased party is found only under those of their old names that are in `named`.
    """
    parties = list(Party.everyone.filter(dropped=False).order_by("-pk"))
    by_pk = {party.pk: party for party in parties}
    merged_first = sorted(parties, key=lambda party: party.merged_into_id is None)
    pairs = [(party, by_pk[party.merged_into_id or party.pk]) for party in merged_first]
    by_name = {party.books_key: now for party, now in pairs} | {party.name_key: now for party, now in pairs}
    if erased := {digest: by_pk.get(each.party_id) for each in Erasure.objects.all() for digest in each.digests}:
        unknown = {name_key(name) for name in named} - by_name.keys()
        by_name |= {key: party for key in unknown if (party := erased.get(Erasure.digest_of(key)))}
    return by_name, {(party.source, party.external_id): now for party, now in pairs if party.external_id}


def load_parties(load: Load) -> dict[str, Party]:
    """The party for each name as the file spells it."""
    books = load.books
    documents: list[InvoiceRecord | ReceiptRecord] = [*books.invoices, *books.receipts]
    names = [each.customer for each in books.invoices if each.standing != Standing.VOID]
    names += [each.customer for each in books.credits] + [each.customer for each in books.receipts]
    ids = {each.customer: each.customer_id for each in documents if each.customer_id}
    _note_other_names(load)
    known, new = match_parties(names, load.origin, ids)
    load.counts["new customers"] += new
    spellings = {*names, *(each.customer for each in books.invoices)}
    return {name: known[key] for name in spellings if (key := name_key(name)) in known}


def under_other_names(bills: Mapping[str, set[Bill]], parties: Iterable[Party]) -> Iterator[tuple[str, Party]]:
    """Each name with the party that it seems to be: they differ only in punctuation or legal form, and share a bill."""
    by_bare_name = defaultdict(list)
    for party in parties:
        by_bare_name[bare_name(party.name)].append(party)
    for name, theirs in bills.items():
        if len(alike := by_bare_name.get(bare_name(name), [])) == 1:
            held = alike[0].invoices.filter(reversed_on=None).values_list("number", "issue_date", "amount")
            if any(
                (number_key(number), day, each) in theirs for number, day, amount in held for each in (amount, None)
            ):
                yield name, by_bare_name.pop(bare_name(name))[0]


def _note_other_names(load: Load) -> None:
    """For customers who were synced or typed in. The file's name then leads to them, as a merged one does."""
    if not (parties := list(Party.objects.filter(batch=None))):
        return
    known = known_parties()[0]
    bills: dict[str, set[Bill]] = defaultdict(set)
    balances: dict[str, set[Bill]] = defaultdict(set)
    keys = {name: name_key(name) for name in {each.customer for each in load.books.invoices}}
    for each in load.books.invoices:
        if keys[each.customer] not in known:
            bills[each.customer].add((number_key(each.number), each.issue_date, each.amount))
            if not each.amount_known:
                balances[each.customer].add((number_key(each.number), each.issue_date, None))
    named = {known[key] for key in keys.values() if key in known}
    for name, party in under_other_names(bills, [each for each in parties if each not in named]):
        Party.objects.create(name=name, name_key=keys[name], books_key=keys[name], merged_into=party, **load.origin)
        load.warnings.append(f"“{name}” is taken to be your customer “{party}”, who has the same invoices.")
        named.add(party)
    # Sister firms can share a number and a date, and a merge cannot be undone.
    for name, party in under_other_names(balances, (each for each in parties if each not in named)):
        load.warnings.append(perhaps_one(name, party))


def perhaps_one(name: str, party: Party) -> str:
    return (
        f"“{party}” has an invoice with the same number and date as “{name}”. "
        "If they are one customer, it counts twice until you merge them."
    )


def match_parties(
    names: Iterable[str], origin: dict[str, Any], ids: Mapping[str, str] | None = None
) -> tuple[dict[str, Party], int]:
    """Every party by `name_key`, and how many of `names` had to be added. `ids` follow a renaming in the books."""
    distinct = dict.fromkeys(names)
    known, by_id = known_parties(distinct)
    new = []
    for name in distinct:
        key, external_id = name_key(name), (ids or {}).get(name, "")
        if key not in known and (origin["source"], external_id) in by_id:
            known[key] = by_id[origin["source"], external_id]
        elif key not in known:
            known[key] = Party(name=name, name_key=key, books_key=key, external_id=external_id, **origin)
            by_id |= {(origin["source"], external_id): known[key]} if external_id else {}
            new.append(known[key])
    insert_all(new)
    return known, len(new)
