"""Asks whether a ledger is a customer's, where neither a Tally file nor the firm's own records show it."""

from collections.abc import Mapping

from ledger.importing.errors import quote
from ledger.importing.findings import Findings
from ledger.importing.options import EVERY_STRANGER, Options
from ledger.importing.values.statuses import key_of

MOST_ASKED_SINGLY = 5  # With more, one answer may do for them all.
MOST_NAMED = 30
ONE = {"customer": "Yes, a customer", "other": "No, so leave it out"}
ALL = {"customer": "All are customers", "other": "None is, so leave them out", "each": "Ask me about each"}


def customers_among(doubtful: Mapping[str, str], why: str, findings: Findings, options: Options) -> set[str] | None:
    """Return the keys of those ledgers that are customers. `doubtful` has their names by `name_key`.

    With no firm to look them up in, nobody is asked, and it returns None.
    """
    if not doubtful:
        return set()
    if options.known_roles is None:
        findings.warn(f"{why} An import asks about {_named(list(doubtful.values()))}, unless it knows them.")
        return None
    roles = options.known_roles(doubtful.keys())
    strangers = [name for key, name in doubtful.items() if key not in roles]
    unanswered = [name for name in strangers if key_of("ledger", name) not in findings.answers]
    of_all = "each"
    if len(unanswered) > MOST_ASKED_SINGLY or findings.answers.get(EVERY_STRANGER) in ALL:
        of_all = findings.ask(EVERY_STRANGER, f"{why} Are these your customers: {_named(unanswered)}?", ALL)

    def is_a_customer(key: str, name: str) -> bool:
        if roles.get(key) == "customer":
            return True
        if of_all != "each" and key not in roles and key_of("ledger", name) not in findings.answers:
            return of_all == "customer"
        too = ", as well as a vendor" if key in roles else ""
        return findings.ask(key_of("ledger", name), f"{why} Is {quote(name)} a customer{too}?", ONE) == "customer"

    customers = {key for key, name in doubtful.items() if is_a_customer(key, name)}
    findings.raise_problems()
    if others := [name for key, name in doubtful.items() if key not in customers]:
        findings.warn(f"Left out, as you said that they are not customers: {_named(others)}.")
    return customers


def _named(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(map(quote, names[:MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")
