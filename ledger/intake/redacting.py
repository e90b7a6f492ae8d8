"""Removes what people wrote, and payments' references, from what sources say about an erased party.

Records are matched by their references, so each reference gives way to a digest of itself, and no total changes.
"""

from collections.abc import Collection, Iterable
from typing import Any

from ledger.intake import store
from ledger.intake.records import ERASED_REFERENCE, Kind, Listing
from ledger.models import Erasure, Extract, Link
from ledger.names import number_key

ERASED = "Erased"  # In place of a text that may not be blank.
Stored = dict[str, Any]  # A record, or one customer's `Records`, as JSON.


def redact_stored(parties: Collection[int]) -> None:
    """Redact every stored report and link of these parties."""
    extracts, links = list(Extract.objects.filter(party__in=parties)), list(Link.objects.filter(party__in=parties))
    tokens = _tokens([extract.records for extract in extracts], links)
    for extract in extracts:
        extract.records = _redact_all(extract.records, tokens)
    Extract.objects.bulk_update(extracts, ["records"])
    _redact_links(links, tokens)


def redact_arriving(listing: Listing, family: dict[int, int]) -> Listing:
    """Return a new report's listing with each erased party's records redacted, and redact a sync's links to them."""
    erased = Erasure.party_ids()
    members = [party for party, remaining in family.items() if remaining in erased]
    arriving = {
        party: store.RECORDS.dump_python(listing[party], mode="json", exclude_defaults=True)
        for party in members
        if party in listing
    }
    if not arriving:
        return listing
    links = list(Link.objects.filter(party__in=members))
    earlier = Extract.objects.filter(party__in=members).values_list("records", flat=True)
    tokens = _tokens([*earlier, *arriving.values()], links)
    _redact_links(links, tokens)
    return listing | {party: store.RECORDS.validate_python(_redact_all(own, tokens)) for party, own in arriving.items()}


def _token(reference: str) -> str:
    if reference.startswith(ERASED_REFERENCE):
        return reference
    return ERASED_REFERENCE + Erasure.digest_of(number_key(reference))[:32]


def _tokens(listed: Iterable[Stored], links: list[Link]) -> set[str]:
    """Return the token of every receipt's reference. Other names, such as a bill's number, are kept."""
    records = [*(credit for own in listed for credit in own.get("credits", ())), *(link.record for link in links)]
    return {_token(record["number"]) for record in records if record["kind"] == Kind.RECEIPT and record.get("number")}


def _redact_links(links: list[Link], tokens: set[str]) -> None:
    for link in links:
        link.record = _redact(link.record, tokens)
    Link.objects.bulk_update(links, ["record"])


def _redact_all(records: Stored, tokens: set[str]) -> Stored:
    sections = ("bills", "credits", "voids")
    return records | {name: [_redact(record, tokens) for record in records.get(name, ())] for name in sections}


def _redact(record: Stored, tokens: set[str]) -> Stored:
    def hidden(name: str) -> str:
        return token if (token := _token(name)) in tokens else name

    texts: Stored = {name: ERASED for name in ("reason", "end_reason") if record.get(name)}
    naming = "number" if record.get("kind") in (Kind.RECEIPT, Kind.REMAINDER) else "against"
    if naming in record:
        texts[naming] = hidden(record[naming])
    if "names" in record:
        texts["names"] = list(map(hidden, record["names"]))
    if "draws" in record:
        texts["draws"] = [[hidden(name), part] for name, part in record["draws"]]
    return record | texts
