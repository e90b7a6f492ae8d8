"""Scoring plays against a customer's story through recall, with no language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from memory import gateway
from memory.gateway import Bank
from memory.insights import Cited
from memory.journeys import Phase
from memory.playbook.models import Entry, Trial
from memory.stories import Story
from tenants.models import Tenant

CUE = "cue"  # The tag of a play's "when it fits", and of each of its examples.
# What has happened since counts for a little less than how they came, which says more about what they want.
WEIGHTS = {Phase.ORIGIN: 1.0, Phase.SINCE: 0.8}
BEST_CUES = 3  # A play's examples may describe different customers, and one customer need not be like them all.


@dataclass(frozen=True)
class Fit:
    score: float
    phase: Phase


def cues(play: Entry | Trial) -> dict[str, str]:
    """By document id."""
    texts = [play.fits, *play.example_lines] if play.is_matched else []
    return {f"{play.name_in_bank}-cue{number}": text for number, text in enumerate(texts)}


def similarities(tenant: Tenant, query: str, plays: Sequence[Entry | Trial], tag: str) -> list[float]:
    found = gateway.recall(tenant, Bank.PLAYBOOK, query, tags=[tag])
    return [fmean(sorted(found.get(name, 0.0) for name in cues(play))[-BEST_CUES:]) for play in plays]


def score_plays(
    tenant: Tenant, story: Story, plays: Sequence[Entry | Trial], baselines: Sequence[float], tag: str = CUE
) -> list[Fit]:
    """One for each play: its fit with the part of the story that it fits better. The story must not be empty."""
    fits: list[list[Fit]] = [[] for _ in plays]
    for phase, episodes in ((Phase.ORIGIN, story.origin), (Phase.SINCE, story.since[::-1])):
        if episodes:
            found = similarities(tenant, _query(episodes), plays, tag)
            for own, similarity, baseline in zip(fits, found, baselines, strict=True):
                own.append(Fit(round((similarity - baseline) * WEIGHTS[phase], 3), phase))
    return [max(own, key=lambda fit: fit.score) for own in fits]


def _query(episodes: Sequence[Cited]) -> str:
    """People's own words go first, since a long query loses its end."""
    return " ".join(sorted(dict.fromkeys(each.text for each in episodes), key=lambda text: not text.startswith("“")))
