"""What a Keep decision stores. A new field needs a default, so that earlier decisions still open."""

from datetime import date, datetime
from typing import Literal

from decisions.adjustments import Evidence, Stored
from memory.insights import Portrait

Source = Literal["figures", "precedents", "record", "reflection", "rule", "relationship"]


class Finding(Stored):
    title: str
    body: str
    source: str
    strength: str


class Play(Stored):
    """As the playbook had it then."""

    key: str
    version: int
    title: str
    fits: str
    body: str
    approach: str
    is_offer: bool
    template: str
    template_hinglish: str = ""
    template_hindi: str = ""
    findings: tuple[Finding, ...]


class Concern(Stored):
    """Something that limits which plays may be used, whatever memory says."""

    effect: Literal["opted_out", "complaint", "leave_alone", "no_offer"]
    source: Literal["relationship", "rule"] = "relationship"
    because: str
    evidence: tuple[Evidence, ...] = ()


class Situation(Stored):
    last_purchase: date | None
    concerns: tuple[Concern, ...]
    awaits_memory: bool = False


class Answer(Stored):
    play: Play
    source: Source = "figures"  # What had the last word.
    because: str = ""
    close_second: Play | None = None
    episodes: tuple[Evidence, ...] = ()


class Reflection(Stored):
    """What the language model made of a case. It counts only while the story and the playbook are as it saw them."""

    digest: str
    started_at: datetime
    day: date
    steps: tuple[str, ...] = ()
    finished: bool = False
    put_off: bool = False
    portrait: Portrait | None = None
    key: str = ""  # Of the play that it picked.
    because: str = ""
    evidence: tuple[Evidence, ...] = ()
