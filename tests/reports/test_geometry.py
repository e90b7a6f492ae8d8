import pytest

from decisions.reports.geometry import Axis, lines, range_bars


@pytest.mark.parametrize(
    ("highest", "ticks"),
    [(0, [0, 1]), (0.3, [0, 1]), (7.2, [0, 2, 4, 6, 8]), (20, [0, 5, 10, 15, 20]), (410, [0, 200, 400, 600])],
)
def test_an_axis_climbs_from_zero_in_round_steps(highest, ticks):
    assert [value for value, _ in Axis.reaching([highest]).ticks] == ticks


def test_a_range_is_drawn_from_its_high_end_down():
    _, (first, second) = range_bars([(10, 20, 40), (0, 5, 0)])
    assert (first.left, first.right, first.top, first.height, first.mark) == (10, 40, 0, 75, 50)
    assert (second.slot.centre, second.height, second.mark) == (75, 0, 87.5)


def test_lines_share_one_axis():
    _, drawn = lines({"ours": [2, 1], "theirs": [4, 4]})
    assert drawn["ours"].segments == [(25, 50, 75, 75)]
    assert drawn["theirs"].points == [(25, 0), (75, 0)]
