"""Turns an answer to a review into records, and works out the balance that each answer would leave."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ledger.intake import store
from ledger.intake.records import Records, Void
from ledger.intake.settling import settle
from ledger.intake.settling.typed import REMOVED
from ledger.models import Review

_NEWEST = 2**63  # A report id later than any stored one.
_NO_ENTRY = (Review.Kind.PARTIAL, *Review.OF_IDENTITY, Review.Kind.TIE_OUT)  # Their answers are not records.


def answer_to(review: Review, *, yes: bool) -> dict[str, Any]:
    """Return an answer about one account as the fields of `Records`, so that it is not asked again."""
    if review.kind == Review.Kind.UPGRADE:  # Its keys name the records that keep the stored balance.
        return {"voids": [Void(keys=(key,), reason=REMOVED) for key in review.keys if yes]}
    return {"answers": [(key, yes) for key in review.keys]}


def balances_after(reviews: Sequence[Review]) -> dict[tuple[int, bool], Counter[str]]:
    """Return what each answer would leave owed, by a review's id and the answer. It saves and locks nothing."""
    asked = [(review, review.party_id) for review in reviews if review.party_id and review.kind not in _NO_ENTRY]
    history = dict(store.Archive(store.families({party for _, party in asked})).reports())
    view = replace(store.typed_view(), id=_NEWEST)
    return {
        (review.pk, yes): settle(
            [*history.get(party, ()), (view, {party: Records(**answer_to(review, yes=yes))})]
        ).balances
        for review, party in asked
        for yes in (True, False)
    }
