"""Loads what a file says of each customer: code, tax number, credit terms, address and salesperson."""

from collections.abc import Iterable
from typing import Any

from ledger.bulk import update_all
from ledger.importing.records import ProfileRecord
from ledger.intake.terms import follow_terms
from ledger.models import Erasure, Party
from ledger.money import to_minor
from tenants.context import current_tenant

FACTS = ("code", "tax_number", "credit_days", "credit_limit", "address", "salesperson")


def load_profiles(profiles: Iterable[tuple[Party, ProfileRecord]], *, corrects: bool, has_codes: bool = True) -> int:
    """Fill in what each party lacks and, if the file `corrects`, replace what differs. Return how many changed.

    A package's own ids are no codes that the firm's lists would use, so they are kept only to mark a namesake.
    """
    pairs = list(profiles)
    erased = Erasure.party_ids() if pairs else set()
    changed, new_terms = {}, set()
    for party, profile in (pair for pair in pairs if pair[0].pk not in erased):
        facts: dict[str, Any] = {name: getattr(profile, name) for name in FACTS}
        facts["credit_limit"] = profile.credit_limit and to_minor(profile.credit_limit, current_tenant().currency)
        if not (has_codes or profile.customer != profile.name):
            del facts["code"]
        for name, value in facts.items():
            if value not in (None, "", getattr(party, name)) and (corrects or getattr(party, name) in (None, "")):
                setattr(party, name, value)
                changed[party.pk] = party
                new_terms |= {party.pk} if name == "credit_days" else set()
    update_all(list(changed.values()), list(FACTS))
    follow_terms(new_terms)
    return len(changed)
