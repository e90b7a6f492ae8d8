"""Finds an erased party's names in later books, when only digests of those names are left."""

import re
from collections.abc import Hashable, Iterable, Iterator

from ledger.erasure.mentions import LETTER, SHORTEST, Redactor
from ledger.models import Erasure, Party, PurchaseOrder
from ledger.names import name_key

_LETTERS = re.compile(f"(?:{LETTER})+")
_STAND_IN = re.compile(r"(Erased (?:party \d+|reference \w+))", re.IGNORECASE)
MOST_WORDS = 16  # In one name, or groups of digits in one phone number.


def digests_of(words: Iterable[str]) -> Iterator[str]:
    """Yield the digests by which `ErasedNames` will know these names and addresses."""
    return (_digest(word) for word in words if len("".join(_LETTERS.findall(word))) >= SHORTEST)


def _digest(text: str) -> str:
    """Return a digest that ignores spacing, punctuation and a phone number's first zero, and is no name's own."""
    return Erasure.digest_of("within\n" + "".join(_LETTERS.findall(name_key(text))).lstrip("0"))


class ErasedNames(Redactor):
    """Replaces erased names in a document's number. Stored and arriving ones change alike, and so still match."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self._stand_ins = {digest: erasure.stand_in for erasure in erasures for digest in erasure.digests}
        self._replaced: dict[str, str] = {}

    @classmethod
    def by_party(cls) -> dict[int, "ErasedNames"]:
        """Return each erased party's own names, under their id and the ids of those merged into them."""
        own = {erasure.party_id: cls([erasure]) for erasure in Erasure.objects.all()}
        merged = Party.everyone.filter(merged_into__in=own).values_list("pk", "merged_into")
        return own | {party: own[into] for party, into in merged if into}

    def replace(self, text: str) -> str:
        if self._stand_ins and text not in self._replaced:
            pieces = _STAND_IN.split(text)
            pieces[::2] = map(self._replace_in, pieces[::2])
            self._replaced[text] = "".join(pieces)
        return self._replaced.get(text, text)

    def _replace_in(self, text: str) -> str:
        """Replace each longest run of whole words that has a known digest."""
        words, pieces, done = list(_LETTERS.finditer(text)), [], 0
        for place, first in enumerate(words):
            for last in reversed(words[place : place + MOST_WORDS]) if first.start() >= done else ():
                if stand_in := self.stand_in_for(text[first.start() : last.end()]):
                    pieces += [text[done : first.start()], stand_in]
                    done = last.end()
                    break
        return "".join(pieces) + text[done:]

    def stand_in_for(self, words: str) -> str | None:
        """Return the neutral name of the erased party whom exactly these words name, if any."""
        return self._stand_ins.get(_digest(words))

    def line_of(self, order: PurchaseOrder) -> Hashable:
        """Return what tells one line of an order from another, whether or not a name in it has been replaced."""
        return order.party_id, self.replace(order.number), self.replace(order.item_key).casefold()
