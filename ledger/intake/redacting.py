"""Removes names, what people wrote, and payments' references from what sources say about an erased party.

Records are matched by their references, so each reference gives way to a digest of itself, and no total changes.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from ledger.erasure.names import ErasedNames
from ledger.importing.limits import MAX_NUMBER_LENGTH
from ledger.intake import store
from ledger.intake.records import ERASED_REFERENCE, Kind, Listing
from ledger.models import Erasure, Extract, Link
from ledger.names import number_key

ERASED = "Erased"  # In place of a text that may not be blank.
Stored = dict[str, Any]  # A record, or one customer's `Records`, as JSON.


def redact_stored(parties: Collection[int]) -> None:
    """Redact every stored report and link of these parties."""
    extracts, links = list(Extract.objects.filter(party__in=parties)), list(Link.objects.filter(party__in=parties))
    tokens, erased = _tokens([extract.records for extract in extracts], links), ErasedNames.by_party()
    for extract in extracts:
        extract.records = _redact_all(extract.records, tokens, erased.get(extract.party_id))
    Extract.objects.bulk_update(extracts, ["records"])
    _redact_links(links, tokens, erased)


def redact_arriving(listing: Listing) -> Listing:
    """Return a new report's listing with each erased party's records redacted, and redact a sync's links to them."""
    erased = ErasedNames.by_party()
    arriving = {
        party: store.RECORDS.dump_python(listing[party], mode="json", exclude_defaults=True)
        for party in erased.keys() & listing.keys()
    }
    if not arriving:
        return listing
    members = store.families(arriving)
    links = list(Link.objects.filter(party__in=members))
    earlier = Extract.objects.filter(party__in=members).values_list("records", flat=True)
    tokens = _tokens([*earlier, *arriving.values()], links)
    _redact_links(links, tokens, erased)
    return listing | {
        party: store.RECORDS.validate_python(_redact_all(own, tokens, erased[party])) for party, own in arriving.items()
    }


def _token(reference: str) -> str:
    if reference.startswith(ERASED_REFERENCE):
        return reference
    return ERASED_REFERENCE + Erasure.digest_of(number_key(reference))[:32]


def _tokens(listed: Iterable[Stored], links: list[Link]) -> set[str]:
    """Return the token of every receipt's reference. Other names, such as a bill's number, are kept."""
    records = [*(credit for own in listed for credit in own.get("credits", ())), *(link.record for link in links)]
    return {_token(record["number"]) for record in records if record["kind"] == Kind.RECEIPT and record.get("number")}


def _redact_links(links: list[Link], tokens: set[str], erased: dict[int, ErasedNames]) -> None:
    changed = []
    for link in links:
        if (record := _redact(link.record, tokens, erased.get(link.party_id))) != link.record:
            link.record = record
            changed.append(link)
    Link.objects.bulk_update(changed, ["record"])


def _redact_all(records: Stored, tokens: set[str], names: ErasedNames | None) -> Stored:
    sections = ("bills", "credits", "voids")
    return records | {part: [_redact(record, tokens, names) for record in records.get(part, ())] for part in sections}


def _without_names(record: Stored, names: ErasedNames) -> Stored:
    """Replace the names in each document's number that the record gives."""

    def bare(number: str) -> str:
        return names.replace(number)[:MAX_NUMBER_LENGTH]

    changes: dict[str, Callable[[Any], Any]] = {
        "number": bare,
        "against": bare,
        "names": lambda numbers: list(map(bare, numbers)),
        "draws": lambda draws: [[bare(number), part] for number, part in draws],
        "shares": lambda shares: [_without_names(share, names) for share in shares],
    }
    return record | {field: change(record[field]) for field, change in changes.items() if record.get(field)}


def _redact(record: Stored, tokens: set[str], names: ErasedNames | None) -> Stored:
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
    return _without_names(record | texts, names) if names else record | texts
