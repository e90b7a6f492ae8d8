"""Notices an erased party who comes back in later books."""

from collections.abc import Collection, Iterable

from ledger.erasure.names import ErasedNames, digests_of
from ledger.models import Erasure, Party, Review
from ledger.names import name_key, name_words
from tenants.context import current_tenant


def learn_spellings(names: Iterable[str]) -> None:
    """Give an erasure the digests of its party's name within a text, which release 0.1.0 did not keep."""
    if not (erasures := list(Erasure.objects.all())):
        return
    by_digest = {Erasure.digest_of(name_key(name)): name for name in set(names)}
    for erasure in erasures:
        theirs = [by_digest[digest] for digest in erasure.digests if digest in by_digest]
        if new := {*digests_of([*theirs, *(" ".join(name_words(name)) for name in theirs)])} - {*erasure.digests}:
            Erasure.objects.filter(pk=erasure.pk).update(digests=sorted({*erasure.digests, *new}))


def ask_about_namesakes(new: Collection[Party]) -> None:
    """Open a review for each new party who is named like an erased one. It holds them until somebody answers."""
    if not (new and (erasures := list(Erasure.objects.all()))):
        return
    names, erased = ErasedNames(erasures), {erasure.stand_in: erasure.party_id for erasure in erasures}

    def line(what: str) -> list[dict[str, object]]:
        return [{"what": what, "date": None, "amount": None, "currency": ""}]

    Review.objects.bulk_create(
        Review(
            kind=Review.Kind.ERASED,
            party=party,
            others=[erased[stand_in]],
            first=line(party.name),
            second=line(stand_in),
            opens_on=current_tenant().today(),
        )
        for party in new
        if (stand_in := names.stand_in_for(" ".join(name_words(party.name))))
    )
