"""Finds customers' names in a narration, where they may be cut short or have another legal form."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache

from ledger.importing.words import word_file
from ledger.sources.bank.matching.narrations import Narration, words_of
from ledger.sources.bank.matching.records import Payer

SHORTEST_CUT = 8  # Letters. No bank leaves fewer, though spaces count among them.
SHORTEST_CUT_LETTERS = SHORTEST_CUT - 1
SHORTEST_NAME = 3
SHORTEST_INSIDE = 8  # A shorter name turns up by chance inside other words.
LONGEST_NAME = 80


class Likeness(IntEnum):
    INSIDE = 1  # It is among other words, which may make it another firm's.
    OTHER_FORM = 2  # It has another legal form.
    SAME = 3  # It is whole, or was cut short.


@cache
def legal_forms() -> dict[str, tuple[str, ...]]:
    """Return all the spellings of each legal form, by each of them."""
    return {form: tuple(forms) for forms in word_file("bank")["narrations"]["legal_forms"] for form in forms}


def split_form(name: str) -> tuple[str, tuple[str, ...]]:
    """Return a name's letters without its legal form, and the ways to spell that form."""
    words = words_of(name)
    for length in (2, 1):
        if len(words) > length and (forms := legal_forms().get("".join(words[-length:]))):
            return "".join(words[:-length]), forms
    return "".join(words), ()


class Names:
    def __init__(self, payers: Iterable[Payer]) -> None:
        self.payers: defaultdict[str, list[tuple[Payer, tuple[str, ...]]]] = defaultdict(list)
        for payer in payers:
            for letters, forms in set(map(split_form, payer.names)):
                self.payers[letters].append((payer, forms))
        self.in_order = sorted(self.payers)

    def find(self, narration: Narration) -> dict[Payer, tuple[Likeness, int]]:
        """Return the payers whose names fit best, each with its likeness and the number of letters that fit."""
        found: dict[Payer, tuple[Likeness, int]] = {}
        for payer, likeness, length in self._all(narration):
            found[payer] = max(found.get(payer, (likeness, length)), (likeness, length))
        longest = max((length for likeness, length in found.values() if likeness == Likeness.SAME), default=0)
        best = max((likeness for likeness, _ in found.values()), default=None)
        # Two names in one narration both fit, unless one is only the start of the other.
        return {
            payer: fit
            for payer, fit in found.items()
            if fit[0] == best and (best != Likeness.SAME or 2 * fit[1] > longest)
        }

    def _all(self, narration: Narration) -> Iterator[tuple[Payer, Likeness, int]]:
        letters, stops = narration.letters, (*narration.words[1:], len(narration.letters))
        for start in narration.words:
            is_aligned = start in narration.starts
            for stop in (stop for stop in stops if SHORTEST_NAME <= stop - start <= LONGEST_NAME):
                name = letters[start:stop]
                for payer, forms in self.payers.get(name, ()):
                    rest = letters[stop : narration.ends[bisect_left(narration.ends, stop)]]
                    likeness = _likeness(rest, forms) if is_aligned else Likeness.INSIDE
                    if likeness != Likeness.INSIDE or len(name) >= SHORTEST_INSIDE:
                        yield payer, likeness, len(name) + len(rest) * (likeness == Likeness.SAME)
                if is_aligned and stop in narration.starts and len(name) >= SHORTEST_CUT_LETTERS:
                    yield from ((payer, Likeness.SAME, len(name)) for payer in self._cut_to(name))

    def _cut_to(self, start: str) -> Iterator[Payer]:
        """A cut may fall inside "and", which names are kept without."""
        for cut in {start, start.removesuffix("an"), start.removesuffix("a")}:
            for place in range(bisect_left(self.in_order, cut), len(self.in_order)):
                if len(cut) < SHORTEST_CUT_LETTERS or not self.in_order[place].startswith(cut):
                    break
                if cut == start or not self._has(start):
                    yield from (payer for payer, _ in self.payers[self.in_order[place]])

    def _has(self, start: str) -> bool:
        place = bisect_left(self.in_order, start)
        return place < len(self.in_order) and self.in_order[place].startswith(start)


def _likeness(rest: str, forms: tuple[str, ...]) -> Likeness:
    """Judge a whole name by what follows it."""
    if not rest or any(form.startswith(rest) for form in forms):
        return Likeness.SAME
    if any(form.startswith(rest) for form in legal_forms()):
        return Likeness.OTHER_FORM
    return Likeness.OTHER_FORM if any(rest.startswith(form) for form in forms) else Likeness.INSIDE
