"""Matches the names in a file to the ledger's parties, and adds those that are new."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ledger.bulk import insert_all
from ledger.erasure.returning import ask_about_namesakes, learn_spellings
from ledger.importing.records import CreditKind
from ledger.models import Credit, Erasure, Invoice, Party
from ledger.names import name_key
from ledger.queries.parties import unbilled_vendor_ids


def known_parties(named: Iterable[str] = ()) -> tuple[dict[str, Party], dict[tuple[str, str], Party]]:
    """Return the parties by `name_key`, and by source and external id.

    A merged party's names and id lead to the party that remains. An erased party is found only under those of their old
    names that are in `named`.
    """
    parties = list(Party.everyone.filter(dropped=False).order_by("-pk"))
    by_pk = {party.pk: party for party in parties}
    merged_first = sorted(parties, key=lambda party: party.merged_into_id is None)
    pairs = [(party, by_pk[party.merged_into_id or party.pk]) for party in merged_first]
    by_name = {party.books_key: now for party, now in pairs} | {party.name_key: now for party, now in pairs}
    if erased := {
        digest: by_pk.get(erasure.party_id) for erasure in Erasure.objects.all() for digest in erasure.digests
    }:
        unknown = {name_key(name) for name in named} - by_name.keys()
        by_name |= {key: party for key in unknown if (party := erased.get(Erasure.digest_of(key)))}
    return by_name, {(party.source, party.external_id): now for party, now in pairs if party.external_id}


def known_bills() -> set[tuple[str, str]]:
    """Return each invoice's number under every name that its customer has had, both by `name_key`."""
    names = defaultdict(list)
    for key, party in known_parties()[0].items():
        names[party.pk].append(key)
    bills = Invoice.objects.filter(kind=Invoice.Kind.ISSUED).values_list("party", "number")
    return {(name, name_key(number)) for party, number in bills for name in names[party]}


def has_loaded(vouchers: Collection[str]) -> bool:
    """Say whether a Day Book that still counts has brought any of these opening balances."""
    ids = [f"{voucher}:{kind}" for voucher in vouchers for kind in ("bill", CreditKind.ADJUSTMENT)]
    return any(model.objects.filter(external_id__in=ids, reversed_on=None).exists() for model in (Invoice, Credit))


def known_roles(keys: Collection[str]) -> dict[str, str]:
    """Say of each `name_key` that the firm knows whether it is a customer's, or only a vendor's."""
    known, vendors = known_parties(keys)[0], unbilled_vendor_ids()
    return {key: "vendor" if known[key].pk in vendors else "customer" for key in keys if key in known}


def match_parties(
    names: Iterable[str], origin: dict[str, Any], ids: Mapping[str, str] | None = None
) -> tuple[dict[str, Party], int]:
    """Add a party for each name that is new.

    Return every party by `name_key`, and how many were added. `ids` has the books' id for each name, by which a renamed
    customer is recognised.
    """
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
    learn_spellings(distinct)
    ask_about_namesakes(new)
    return known, len(new)
