"""Separates what somebody wrote from the history that their mail program quoted."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import dropwhile

from decisions.inbox.reading.signs import ADDRESS, SIGNS, shows
from decisions.language.replies.reading import PointKind
from decisions.language.replies.rules import read_reply

ATTRIBUTION_LINES = 3  # "On …, X wrote:" is wrapped over as many.
LONGEST_ATTRIBUTION = 400
HEADER_LINES = 12  # Of a quoted message's header, with a long list of recipients.
SHORTEST_ECHO = 25  # Characters. A shorter line of ours, such as "Thank you", could well be theirs too.
SHORTEST_SIGNATURE = 4  # Lines, with the sign-off. A name and a title are not worth hiding.

_LABELLED = re.compile(r"\*?([^:*]{1,20}?)\s?\*?[:\uff1a]\*?\s*(.*)")
_TIME = re.compile(r"\d[:.]\d\d|\d{4}")
_RECIPIENTS_RUN_ON = re.compile(r"[@;<>]")
_RULED = re.compile(r"[-_=* ]*")


@dataclass(frozen=True)
class Quoted:
    """A message that was copied into another's text, under its own header."""

    sender: str
    date: str
    subject: str
    text: str


def own_words(text: str, *, answering: str = "") -> str:
    """Return the text without quotations, signature or disclaimer. Words below or between quotations are kept.

    `answering` is the message that it replies to, if that is known, whose lines are dropped however they are quoted.
    """
    lines = [line.strip() for line in text.splitlines()]
    ours = {line for line in map(str.strip, answering.splitlines()) if len(line) >= SHORTEST_ECHO}
    kept, place = [], 0
    while place < len(lines):
        line = lines[place]
        if line.startswith(">") or line in ours or shows("banner", line):
            place += 1
        elif _begins_history(lines, place) or shows("footer", line):
            break
        elif length := _attribution_at(lines, place):
            place += length
            if not _next_words(lines, place).startswith(">"):
                break  # Nothing marks where this quotation ends.
        else:
            kept.append(line)
            place += 1
    while kept and _RULED.fullmatch(kept[-1]):
        kept.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def without_signature(words: str, received: date) -> str:
    """Cut off the last sign-off and a long signature below it, unless anything there could be meant to be read."""
    start = max((sign_off.start() for sign_off in SIGNS["sign_off"].finditer(words, 1)), default=len(words))
    signature = words[start:]
    if sum(map(bool, signature.splitlines())) < SHORTEST_SIGNATURE or shows("postscript", signature):
        return words
    reading = read_reply(signature, received)
    says_something = reading.reason or any(point.kind is not PointKind.NEW_CONTACT for point in reading.points)
    return words if says_something else words[:start].rstrip()


def first_quoted(text: str) -> Quoted | None:
    """Return the first message whose header is copied into the text, as a forward has it."""
    lines = [line.strip() for line in text.splitlines()]
    bare = [line.lstrip("> ") for line in lines]
    for place in range(len(lines)):
        fields, end = _header_at(bare, place)
        if fields:
            rest = list(dropwhile(lambda line: not line or shows("forward_rule", line), lines[end:]))
            if lines[place].startswith(">") or all(line.startswith(">") for line in rest if line):
                rest = [re.sub(r"^> ?", "", line) for line in rest]
            sent, subject = fields.get("date_label", ""), fields.get("subject_label", "")
            return Quoted(fields["from_label"], sent, subject, "\n".join(rest))
    return None


def _begins_history(lines: list[str], place: int) -> bool:
    line = lines[place]
    return shows("history_rule", line) or shows("forward_rule", line) or bool(_header_at(lines, place)[0])


def _label(line: str) -> tuple[str, str]:
    if found := _LABELLED.match(line):
        for name in ("from_label", "date_label", "address_label", "subject_label"):
            if SIGNS[name].fullmatch(found[1]):
                return name, found[2]
    return "", ""


def _header_at(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """Return a quoted header's fields, and the line after it. "From: HDFC, To: SBI" in a payment advice is none."""
    fields: dict[str, str] = {}
    end = start
    if not _label(lines[start])[0]:
        return {}, start
    for place, line in enumerate(lines[start : start + HEADER_LINES], start):
        name, value = _label(line)
        if name == "from_label" and name in fields:
            break
        if name:
            fields.setdefault(name, value)
            end = place + 1
        elif line:
            if not _RECIPIENTS_RUN_ON.search(line):
                break
        elif len(fields) > 2 or not _label(_next_words(lines, place))[0]:
            break
    is_mail = "subject_label" in fields or ADDRESS.search(fields.get("from_label", ""))
    opens_rightly = _label(lines[start])[0] == "from_label" or all(_label(line)[0] for line in lines[start:end])
    return (fields, end) if "from_label" in fields and len(fields) > 1 and is_mail and opens_rightly else ({}, start)


def _attribution_at(lines: list[str], start: int) -> int:
    """Return how many lines "On Monday, X wrote:" takes from here, in any language, or 0."""
    for length in range(1, ATTRIBUTION_LINES + 1):
        last = lines[start : start + length][-1]
        starts_afresh = _opens_attribution(last) or (_TIME.search(last) and "@" in last)
        if not last or (length > 1 and (starts_afresh or not _opens_attribution(lines[start]))):
            break
        if _is_attribution(lines, start, length):
            return length
    return 0


def _opens_attribution(line: str) -> bool:
    return bool(_TIME.search(line)) and (shows("attribution_opening", line) or line.endswith("<"))


def _is_attribution(lines: list[str], start: int, length: int) -> bool:
    words = " ".join(lines[start : start + length])
    if len(words) > LONGEST_ATTRIBUTION:
        return False
    is_dated, has_address, says_wrote = bool(_TIME.search(words)), "@" in words, shows("wrote", words)
    above_quotation = _next_words(lines, start + length).startswith(">")
    if words.endswith((":", "\uff1a")):
        return is_dated + has_address + says_wrote + above_quotation > (1 if says_wrote else 2)
    return is_dated and has_address and words.endswith(">") and above_quotation


def _next_words(lines: list[str], start: int) -> str:
    return next(filter(None, lines[start : start + HEADER_LINES]), "")
