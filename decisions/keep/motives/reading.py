"""Reading the motive in a salesperson's note, with its negation. The words are in `words.toml`."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from memory.grounding.text import Phrases, folded_words

CLEAR = 2.0  # The weight of words that state a motive. A bare mention, such as "the rate", has half of it.
BEFORE_BUT = 0.5  # What is said before "but" is usually conceded.
SHORT_NOTE = 3  # Words. A note as short as "Our rates" means its one noun.
NEGATED_WITHIN = 3  # Words from a motive to the "not" that follows it, as in "price was really not".

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
_LISTS = {(motive, role): Phrases.from_list(text) for motive, roles in _WORDS.items() for role, text in roles.items()}
_SENTENCE_END = re.compile(r"[!?।\n]|\.(?!\d)")
_PAUSE = re.compile(r"[;:()\u2013\u2014]|,(?!\d)| - ")


@dataclass
class Reading:
    """The weight of each motive that a note gives, in the order in which it gives them, and those that it denies."""

    given: Counter[str] = field(default_factory=Counter)
    denied: set[str] = field(default_factory=set)


class _Found(NamedTuple):
    start: int  # In words.
    end: int
    motive: str  # Or "grammar".
    role: str


def tells_of_leaving(note: str) -> bool:
    return bool(_LISTS["grammar", "gone"].found_in(note))


@lru_cache(maxsize=1024)  # A case reads the same few notes at each look.
def read_note(note: str, *, leaving: bool = False) -> Reading:
    """With `leaving`, the note says why they left, so a thing that they did not get is the motive."""
    reading, is_short = Reading(), len(folded_words(note)) <= SHORT_NOTE
    for sentence in _SENTENCE_END.split(note.replace("%", " percent ")):
        parts = [_find(folded_words(part), leaving=leaving) for part in _PAUSE.split(sentence)]
        has_rival = any(each.role == "rival" for part in parts for each in part)
        said: Counter[str] = Counter()
        for clause in (clause for part in parts for clause in _clauses(part)):
            if clause[0].role == "but":
                said = Counter({motive: weight * BEFORE_BUT for motive, weight in said.items()})
            for cue, holds in _judge(clause, leaving=leaving):
                if not holds:
                    reading.denied.add(cue.motive)
                elif (cue.motive, cue.role) == ("price", "mentions") and not is_short:
                    continue  # Every sale has a price, and a discount needs better evidence than that.
                elif leaving or not (cue.motive == "let_down" and has_rival):  # Then it was not we who let them down.
                    said[cue.motive] += {"mentions": CLEAR / 2, "leaving": CLEAR * 2}.get(cue.role, CLEAR)  # type: ignore[assignment]
        if said["price"] < CLEAR and not is_short:  # It was conceded.
            del said["price"]
        reading.given.update(said)
    # A clear statement outweighs a denial elsewhere in the note, unless a discount would follow from it.
    reading.denied -= {motive for motive, weight in reading.given.items() if weight >= CLEAR and motive != "price"}
    for motive in reading.denied:
        del reading.given[motive]
    return reading


def _find(words: list[str], *, leaving: bool) -> list[_Found]:
    """Find every listed phrase, in order. Where two overlap the longer counts, so "full price" is no word for price."""
    text, found = f" {' '.join(words)} ", []
    for (motive, role), phrases in _LISTS.items():
        for phrase in phrases.found_in(text) if role != "gone" and (leaving or role != "leaving") else ():
            if role == "states" and _LISTS["grammar", "not"].found_in(phrase):
                continue  # Its gap has swallowed a negation, as "it was .. price" would in "it was not the price".
            for place in re.finditer(f"(?= {re.escape(phrase)} )", text):
                start = text.count(" ", 0, place.start())
                found.append(_Found(start, start + len(phrase.split()), motive, role))
    kept: list[_Found] = []
    for each in sorted(found, key=lambda each: (each.start - each.end, each.role != "leaving", each)):
        if all(each.end <= other.start or other.end <= each.start for other in kept):
            kept.append(each)
    return sorted(kept)


def _clauses(found: list[_Found]) -> Iterator[list[_Found]]:
    clause: list[_Found] = []
    for each in found:
        if clause and each.role in ("joins", "but", "aside"):
            yield clause
            clause = []
        clause.append(each)
    if clause:
        yield clause


def _judge(clause: list[_Found], *, leaving: bool) -> Iterator[tuple[_Found, bool]]:
    """Say of each motive in a clause whether it holds, or is denied."""
    # What a rival would not give, or what they left for want of, is a thing that they want.
    opens_with_not = (clause[0].start, clause[0].role) == (0, "not")
    is_a_lack = any(each.role == "rival" for each in clause) or (leaving and not opens_with_not)
    for cue in (each for each in clause if each.motive != "grammar"):
        is_dismissed, is_negated = _is_dismissed(cue, clause), _is_negated(cue, clause)
        if cue.role == "against":
            if not is_dismissed:
                yield cue, is_negated  # "Never pays full price" is a word for price.
        elif cue.motive == "let_down":
            yield cue, not (is_dismissed or is_negated)
        else:
            yield cue, not is_dismissed and (not is_negated or is_a_lack or cue.role in ("troubles", "leaving"))


def _is_dismissed(cue: _Found, clause: list[_Found]) -> bool:
    """Tell whether it is said not to have mattered, as in "not for price" or "price was no issue"."""
    return any(
        (each.role in ("denies", "aside") and each.end <= cue.start)
        or (each.role == "dismisses" and cue.start - each.end < NEGATED_WITHIN)
        for each in clause
    )


def _is_negated(cue: _Found, clause: list[_Found]) -> bool:
    """Two negations cancel, as in "will not order without a discount"."""
    before = [each.role for each in clause if each.end <= cue.start]
    negations = sum(role in ("not", "is_not", "without") for role in before) + ("not" in before and "unless" in before)
    after = [each for each in clause if each.start >= cue.end and each.role in ("not", "is_not")]
    # A discount given wrongly costs money, so any "not" that follows a word for price puts it in doubt.
    return negations % 2 == 1 or any(
        cue.motive == "price" or (each.role == "is_not" and each.start - cue.end < NEGATED_WITHIN) for each in after
    )
