"""Asks whether a ledger is a customer's, where neither a Tally file nor the firm's own records show it."""

from collections.abc import Collection, Mapping
from unicodedata import category

from ledger.importing.errors import quote
from ledger.importing.findings import Findings
from ledger.importing.options import EVERY_STRANGER, EVERY_VENDOR

MOST_ASKED_SINGLY = 5  # With more, one answer may do for them all.
MOST_NAMED = 30
ONE = {"customer": "Yes, a customer", "other": "No, so leave it out"}
ALL = {"customer": "All are customers", "other": "None is, so leave them out", "each": "Ask me about each"}


def customers_among(
    doubtful: Mapping[str, str],
    why: str,
    findings: Findings,
    roles: Mapping[str, str] | None,
    billed: Collection[str] = (),
) -> set[str] | None:
    """Return the keys of those ledgers that are customers. `doubtful` has their names by `name_key`.

    Those who seem to have been `billed` are asked about afresh, whatever was said of their advances. With no firm,
    and so no `roles`, nobody is asked, and it returns None.
    """
    if not doubtful:
        return set()
    if roles is None:
        findings.warn(f"{why} An import asks about {_named(list(doubtful.values()))}, unless it knows them.")
        return None
    topics = {key: _topic(key, "billed" if key in billed else "ledger") for key in doubtful}
    strangers = [key for key in doubtful if key not in roles and topics[key] not in findings.answers]
    of_strangers = "each"
    if len(strangers) > MOST_ASKED_SINGLY or findings.answers.get(EVERY_STRANGER) in ALL:
        names = _named([doubtful[key] for key in strangers])
        of_strangers = findings.ask(EVERY_STRANGER, f"{why} Are these your customers: {names}?", ALL)

    def answer_for(key: str) -> str:
        if roles.get(key) == "customer":
            return "customer"
        of_all = findings.answers.get(EVERY_VENDOR, "each") if key in roles else of_strangers
        if of_all in ("", *ONE) and topics[key] not in findings.answers:
            return of_all
        too = ", as well as a vendor" if key in roles else ""
        return findings.ask(topics[key], f"Is {quote(doubtful[key])} a customer{too}? {why}", ONE)

    customers = {key for key in doubtful if answer_for(key) == "customer"}
    findings.raise_problems()
    if others := [name for key, name in doubtful.items() if key not in customers]:
        findings.warn(f"Left out, as you said that they are not customers: {_named(others)}.")
    return customers


def _topic(key: str, kind: str) -> str:
    """Return the key of the question about one ledger. It keeps the vowel signs that tell Indian names apart."""
    return f"{kind}:{''.join(letter for letter in key if category(letter)[0] in 'LMN')}"


def _named(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(map(quote, names[:MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")
