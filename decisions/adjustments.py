"""How a decision shows its working. These shapes are stored, so a new field needs a default."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Evidence(Stored):
    record: str  # The kind and id of the record behind it, such as "promise-12". An episode's document id is the same.
    day: date
    text: str
    words: str = ""  # The party's own.


class Adjustment(Stored):
    """One thing that was moved: by memory, by a rule of the playbook, or by what another desk knows."""

    source: Literal["record", "motive", "precedents", "reflection", "rule", "relationship"]
    moved: str
    change: str
    because: str
    evidence: tuple[Evidence, ...]
    party_id: int | None = None  # Where a decision weighs several parties.
