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
RIVAL_WITHIN = 4  # Words from another supplier to a price that is theirs, as in "others were giving a discount".
RIVALS = ("rival", "no_rival")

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
    has_not: bool  # As "could not afford" has. It negates what follows, like a "not" of its own.


def tells_of_leaving(note: str) -> bool:
    return bool(_LISTS["grammar", "gone"].found_in(note))


@lru_cache(maxsize=1024)  # A case reads the same few notes at each look.
def read_note(note: str, *, leaving: bool = False) -> Reading:
    """With `leaving`, the note says why they left, so a thing that they did not get is the motive."""
    reading, is_short = Reading(), len(folded_words(note)) <= SHORT_NOTE
    for sentence in _SENTENCE_END.split(note.replace("%", " percent ")):
        said = _read_sentence(sentence, leaving=leaving, is_short=is_short)
        reading.given.update(said.given)
        reading.denied |= said.denied
    # A clear statement outweighs a denial elsewhere in the note, unless a discount would follow from it.
    reading.denied -= {motive for motive, weight in reading.given.items() if weight >= CLEAR and motive != "price"}
    for motive in reading.denied:
        del reading.given[motive]
    return reading


def _read_sentence(sentence: str, *, leaving: bool, is_short: bool) -> Reading:
    parts = [_find(folded_words(part), leaving=leaving) for part in _PAUSE.split(sentence)]
    has_rival = any(each.role in RIVALS for part in parts for each in part)
    said: Counter[str] = Counter()
    denied, is_price_stated = set(), False
    for clause in (clause for part in parts for clause in _clauses(part)):
        if clause[0].role == "but":
            said = Counter({motive: weight * BEFORE_BUT for motive, weight in said.items()})
        for cue, holds in _judge(_without_modifiers(clause), leaving=leaving):
            if not holds:
                denied.add(cue.motive)
            elif (cue.motive, cue.role) == ("price", "mentions") and not is_short:
                continue  # Every sale has a price, and a discount needs better evidence than that.
            elif leaving or not (cue.motive == "let_down" and has_rival):  # Then it was not we who let them down.
                said[cue.motive] += {"mentions": CLEAR / 2, "leaving": CLEAR * 2}.get(cue.role, CLEAR)  # type: ignore[assignment]
                is_price_stated |= cue.motive == "price" and cue.role != "suggests"
    is_conceded = said["price"] < CLEAR and not is_short
    if is_conceded or (not is_price_stated and said.keys() - {"price"}):  # As in "negotiated a longer time to pay".
        del said["price"]
    return Reading(said, denied)


def _find(words: list[str], *, leaving: bool) -> list[_Found]:
    """Find every listed phrase, in order. Where two overlap the longer counts, so "full price" is no word for price."""
    text, found = f" {' '.join(words)} ", []
    for (motive, role), phrases in _LISTS.items():
        for phrase in phrases.found_in(text) if role != "gone" and (leaving or role != "leaving") else ():
            has_not = motive != "grammar" and bool(_LISTS["grammar", "not"].found_in(phrase))
            if role == "states" and has_not:
                continue  # Its gap has swallowed a negation, as "it was .. price" would in "it was not the price".
            for place in re.finditer(f"(?= {re.escape(phrase)} )", text):
                start = text.count(" ", 0, place.start())
                found.append(_Found(start, start + len(phrase.split()), motive, role, has_not))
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


def _without_modifiers(clause: list[_Found]) -> list[_Found]:
    """Drop the words that only say what kind of service it was, as in "technical help" or "replaces faulty pieces"."""
    kept = clause[:1]
    for each in clause[1:]:
        last = kept[-1]
        if last.end != each.start or {last.motive, each.motive} & {"grammar", "let_down"}:
            kept.append(each)
        elif last.role == "states" and each.role in ("states", "mentions") and each.motive == "service":
            kept[-1] = each._replace(start=last.start, role="states")
        elif (last.motive, last.role, each.role) != ("service", "states", "troubles"):
            kept.append(each)
    return kept


def _judge(clause: list[_Found], *, leaving: bool) -> Iterator[tuple[_Found, bool]]:
    """Say of each motive in a clause whether it holds, or is denied."""
    # What a rival would not give, or what they left for want of, is a thing that they want.
    opens_with_not = (clause[0].start, clause[0].role) == (0, "not")
    is_a_lack = any(each.role in RIVALS for each in clause) or (leaving and not opens_with_not)
    went_without = any(each.role == "lacks" for each in clause)  # "Did not get a discount" is no word for price.
    for cue in (each for each in clause if each.motive != "grammar"):
        is_dismissed, is_negated = _is_dismissed(cue, clause), _is_negated(cue, clause)
        if cue.role == "against":
            if not is_dismissed:
                yield cue, is_negated  # "Never pays full price" is a word for price.
        elif _is_a_rivals_price(cue, clause) and not (leaving or is_negated or is_dismissed):
            continue  # They came to us although someone else was cheap.
        elif cue.motive == "let_down":
            yield cue, not (is_dismissed or is_negated)
        else:
            is_wanted = is_a_lack or cue.role in ("troubles", "leaving") or (went_without and cue.motive != "price")
            yield cue, not is_dismissed and (not is_negated or is_wanted)


def _is_a_rivals_price(cue: _Found, clause: list[_Found]) -> bool:
    """Tell "a competitor offered a discount" from "cheaper than a competitor", by which comes first."""
    is_low_price = cue.motive == "price" and cue.role in ("states", "suggests")
    return is_low_price and any(each.role == "rival" and 0 <= cue.start - each.end < RIVAL_WITHIN for each in clause)


def _is_dismissed(cue: _Found, clause: list[_Found]) -> bool:
    """Tell whether it is said not to have mattered, as in "not for price" or "price was no issue"."""
    return any(
        (each.role in ("denies", "aside") and each.end <= cue.start)
        or (each.role == "dismisses" and cue.start - each.end < NEGATED_WITHIN)
        for each in clause
    )


def _is_negated(cue: _Found, clause: list[_Found]) -> bool:
    """Two negations cancel, as in "will not order without a discount"."""
    before = ["not" if each.has_not else each.role for each in clause if each.end <= cue.start]
    negations = sum(role in ("not", "is_not", "lacks", "without") for role in before) + (
        "not" in before and "unless" in before
    )
    after = [each for each in clause if each.start >= cue.end and each.role in ("not", "is_not", "lacks")]
    # A discount given wrongly costs money, so any "not" that follows a word for price puts it in doubt.
    return negations % 2 == 1 or any(
        cue.motive == "price" or (each.role == "is_not" and each.start - cue.end < NEGATED_WITHIN) for each in after
    )
