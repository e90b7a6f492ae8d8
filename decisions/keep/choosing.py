"""From the standard play to the chosen one, a source at a time. Pure functions: no database, and no clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from decisions.adjustments import Adjustment, Evidence
from decisions.keep.answers import Answer, Concern, Play, Reflection, Source
from ledger.wording import counted
from memory.playbook.scores import CLOSE_WITHIN, FITS_FROM

METHOD = "keep-1"  # Stored with each decision. Change it whenever the same inputs would give other advice.
CHECK_IN, CALL, RECOVERY, NOTHING = "check-in", "personal-call", "service-recovery", "do-nothing"
# Results move a score slowly: a play's return rate counts as if it began with this many average cases, and a rate
# ten points above average is then worth 0.01.
PRIOR_CASES = 30
RESULT_WEIGHT = 0.1
TRIED_IN_VAIN = 0.05  # Taken off a play that brought no order from this same customer.


@dataclass(frozen=True)
class Recalled:
    """A play's fit with the customer's story, and the episodes that it was compared with."""

    score: float
    evidence: tuple[Evidence, ...]
    is_origin: bool


@dataclass(frozen=True)
class Inputs:
    plays: Mapping[str, Play]  # Those in force whose conditions they meet.
    fixed: Mapping[str, Play]  # RECOVERY and NOTHING, whether or not they are in force.
    valuable: bool
    concerns: Sequence[Concern] = ()
    story: tuple[Evidence, ...] = ()
    recalled: Mapping[str, Recalled] = field(default_factory=dict)
    results: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # By play: those who came back, and all.
    tried_in_vain: Mapping[str, Evidence] = field(default_factory=dict)
    reflection: Reflection | None = None


def standard_play(inputs: Inputs) -> Answer:
    """Figures say only how much a customer is worth."""
    for key in (CALL, CHECK_IN) if inputs.valuable else (CHECK_IN, CALL):
        if key in inputs.plays:
            worth = "one of your most valuable customers" if inputs.valuable else "a customer"
            return Answer(play=inputs.plays[key], because=f"The usual first step when {worth} goes quiet.")
    return Answer(play=inputs.fixed[NOTHING], because="The playbook has no standard play in force.")


def nudges(inputs: Inputs) -> dict[str, float]:
    """What results add to each play's score."""
    came_back, cases = (sum(each) for each in zip((0, 0), *inputs.results.values(), strict=True))
    usual = came_back / cases if cases else 0
    moved = {
        key: RESULT_WEIGHT * (back - usual * count) / (count + PRIOR_CASES)
        for key, (back, count) in inputs.results.items()
    }
    return {key: moved.get(key, 0) - TRIED_IN_VAIN * (key in inputs.tried_in_vain) for key in inputs.plays}


def ruled_out_by(play: Play, concerns: Sequence[Concern]) -> Concern | None:
    """What rules that play out, if anything does. The concerns are in order of precedence."""
    if play.approach == "nothing":
        return None
    for concern in concerns:
        if concern.effect == "complaint" and play.key == RECOVERY:
            return next((each for each in concerns if each.effect == "no_offer" and play.is_offer), None)
        if concern.effect != "no_offer" or play.is_offer:
            return concern
    return None


def choose(inputs: Inputs) -> tuple[Answer, Answer, list[Adjustment]]:
    """The answer from figures alone, the answer with memory, and what leads from one to the other."""
    standard = standard_play(inputs)
    path = _Path(standard)
    plays = {**inputs.plays, standard.play.key: standard.play}
    scores = {key: each.score for key, each in inputs.recalled.items() if each.score >= FITS_FROM}
    fitting = set(scores)
    scores.setdefault(standard.play.key, FITS_FROM)

    if (best := _ranked(scores)[0]) in fitting:
        recalled = inputs.recalled[best]
        told = "How they first came to buy" if recalled.is_origin else "What has been noted about them lately"
        path.move(plays[best], "precedents", f"{told} fits this play best.", recalled.evidence)

    moved = nudges(inputs)
    scores = {key: score + moved.get(key, 0) for key, score in scores.items()}
    ranked = _ranked(scores)
    if ranked[0] != best:
        path.move(plays[ranked[0]], "record", *_by_results(inputs, plays[best], plays[ranked[0]]))

    reflection = inputs.reflection
    if reflection and reflection.key in inputs.plays:
        path.move(plays[reflection.key], "reflection", reflection.because, reflection.evidence)

    others = [*(plays[key] for key in ranked), inputs.fixed[NOTHING]]
    for concern in inputs.concerns:
        _heed(concern, path, inputs, others)

    answer = path.answer.model_copy(update={"episodes": inputs.story})
    if answer.source in ("precedents", "record") and len(ranked) > 1:
        second, lead = plays[ranked[1]], scores[ranked[0]] - scores[ranked[1]]
        if lead < CLOSE_WITHIN and not ruled_out_by(second, inputs.concerns):
            answer = answer.model_copy(update={"close_second": second})
    return standard, answer, path.adjustments


class _Path:
    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.adjustments: list[Adjustment] = []

    def move(self, play: Play, source: Source, because: str, evidence: Sequence[Evidence]) -> None:
        if play.key != self.answer.play.key:
            self.note(source, "play", f"“{play.title}” instead of “{self.answer.play.title}”", because, evidence)
        self.answer = Answer(play=play, source=source, because=because)

    def note(self, source: Source, moved: str, change: str, because: str, evidence: Sequence[Evidence]) -> None:
        values = {"source": source, "moved": moved, "change": change, "because": because, "evidence": evidence}
        self.adjustments.append(Adjustment.model_validate(values))


def _ranked(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=lambda key: (-scores[key], key))


def _by_results(inputs: Inputs, before: Play, after: Play) -> tuple[str, list[Evidence]]:
    if before.key in inputs.tried_in_vain:
        return f"“{before.title}” was tried on them before, and no order followed.", [inputs.tried_in_vain[before.key]]
    tallies = (inputs.results.get(play.key, (0, 0)) for play in (after, before))
    ours, theirs = (f"{back} of {counted(cases, 'customer')}" for back, cases in tallies)
    return f"The fit was close. This play has brought back {ours}, and the other {theirs}.", []


def _heed(concern: Concern, path: _Path, inputs: Inputs, others: Sequence[Play]) -> None:
    preferred = [inputs.fixed[RECOVERY]] if concern.effect == "complaint" else []
    play = next(each for each in (*preferred, path.answer.play, *others) if not ruled_out_by(each, inputs.concerns))
    if play.key != path.answer.play.key and (preferred or ruled_out_by(path.answer.play, [concern])):
        path.move(play, concern.source, concern.because, concern.evidence)
    else:
        moved = "offers" if concern.effect == "no_offer" else "other plays"
        path.note(concern.source, moved, "ruled out", concern.because, concern.evidence)
