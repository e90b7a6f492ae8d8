from datetime import UTC, datetime

import pytest

from decisions.keep.answers import Concern, Play, Reflection
from decisions.keep.choosing import NOTHING, RECOVERY, Inputs, Recalled, choose
from decisions.keep.returns import Rate
from memory.playbook.library import SHIPPED
from tests.support.cast import TODAY

PLAYS = {
    key: Play.model_validate({"is_offer": False, "template": ""} | entry | {"key": key, "version": 1, "findings": []})
    for key, entry in SHIPPED.items()
    if "fits" in entry
}


def chosen(scores, *, concerns=(), plays=PLAYS, **more):
    recalled = {key: Recalled(score, (), True) for key, score in scores.items()}
    concerns = [Concern(effect=effect, because=effect) for effect in concerns]
    fixed = {key: PLAYS[key] for key in (RECOVERY, NOTHING)}
    _, answer, adjustments = choose(Inputs(plays, fixed, False, concerns, recalled=recalled, **more))
    return answer, [(each.source, each.moved) for each in adjustments]


def test_a_story_that_fits_nothing_leaves_the_standard_play():
    answer, adjustments = chosen({"loyalty-rate": 0.06})
    assert (answer.play.key, answer.source, adjustments) == ("check-in", "figures", [])


def test_a_close_match_shows_both_unless_the_second_is_ruled_out():
    scores = {"demonstration": 0.2, "loyalty-rate": 0.18}
    assert chosen(scores)[0].close_second.key == "loyalty-rate"
    assert chosen(scores, concerns=["no_offer"])[0].close_second is None
    assert chosen(scores | {"demonstration": 0.22})[0].close_second is None


def test_results_move_a_choice_slowly():
    scores = {"demonstration": 0.2, "loyalty-rate": 0.18}
    assert chosen(scores, results={"demonstration": (0, 3), "loyalty-rate": (3, 3)})[0].play.key == "demonstration"
    many = {"demonstration": (10, 60), "loyalty-rate": (45, 60)}
    assert chosen(scores, results=many)[1] == [("precedents", "play"), ("record", "play")]
    assert chosen(scores | {"demonstration": 0.3}, results=many)[0].play.key == "demonstration"


@pytest.mark.parametrize(
    ("concerns", "key"),
    [
        (["no_offer"], "demonstration"),
        (["complaint", "no_offer"], RECOVERY),
        (["complaint", "leave_alone"], RECOVERY),
        (["leave_alone"], NOTHING),
        (["opted_out", "complaint"], NOTHING),
    ],
)
def test_a_concern_overrules_memory_and_the_model_and_each_shows(concerns, key):
    said = Reflection(digest="", day=TODAY, started_at=datetime.now(UTC), key="loyalty-rate")
    answer, adjustments = chosen({"loyalty-rate": 0.3, "demonstration": 0.1}, concerns=concerns, reflection=said)
    assert (answer.play.key, answer.source) == (key, "relationship")
    assert [source for source, _ in adjustments] == ["precedents"] + ["relationship"] * len(concerns)


def test_a_complaint_comes_first_even_if_every_play_is_retired():
    assert chosen({}, plays={})[0].play.key == NOTHING
    assert chosen({}, plays={}, concerns=["complaint"])[0].play.key == RECOVERY


def test_rates_have_wilson_intervals_and_a_verdict_only_with_enough_cases():
    assert Rate("", 8, 10).interval == pytest.approx((0.490, 0.943), abs=0.001)
    assert Rate("", 10, 10).against(Rate("", 0, 50)) == "Too few cases to tell"
    assert Rate("", 30, 50).against(Rate("", 25, 50)) == "No clear difference"
    assert Rate("", 40, 50).against(Rate("", 25, 50)) == "Better"
    assert Rate("", 10, 50).against(Rate("", 25, 50)) == "Worse"
