import pytest

from decisions.reports.comparison import Scored, compare


def saving(days, *, party=None):
    return [Scored(party or number, {"figures": 20, "record": 20 - saved}) for number, saved in enumerate(days)]


def test_each_source_is_credited_against_the_one_before_it():
    comparison = compare(
        [Scored(1, {"precedents": 7, "figures": 10, "record": 4}), Scored(2, {"figures": 6, "record": 4})]
    )
    assert comparison.errors == {"figures": 8, "record": 4, "precedents": 5.5}
    record, precedents = comparison.sources.values()
    assert (record.saved, record.better, record.worse) == (4, 2, 0)
    assert (precedents.saved, precedents.better, precedents.worse) == (-1.5, 0, 1)
    assert comparison.memory.saved == 2.5


def test_with_one_answer_a_party_the_interval_is_students():
    # A mean of 2, and a standard error of 1 / sqrt(3).
    assert compare(saving([1, 2, 3])).memory.interval == pytest.approx((-0.48, 4.48), abs=0.01)


def test_repeating_a_partys_answer_does_not_narrow_the_interval():
    answers = saving([1, 2, 3])
    assert compare(answers * 20).memory.interval == pytest.approx(compare(answers).memory.interval)


@pytest.mark.parametrize(
    ("answers", "finding"),
    [
        (saving([3, 5] * 5), "helped"),
        (saving([-3, -5] * 5), "hurt"),
        (saving([9, -8] * 5), "unclear"),
        (saving([5] * 9 + [0] * 50), "too_few"),
        (saving([5] * 50, party=1), "too_few"),
        (saving([0] * 50), "unmoved"),
    ],
)
def test_a_finding_takes_enough_changed_answers_and_an_interval_clear_of_zero(answers, finding):
    assert compare(answers).memory.finding == finding
