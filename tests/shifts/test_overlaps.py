"""Pumps that ran side by side do not count their time twice."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nondetect as nd


def shift(minutes, results=(2, 4), overlap=None, **columns):
    """The first worker's exposure. Another has a plain shift."""
    table = {"worker": [*"A" * len(minutes), "B"], "minutes": [*minutes, 480]}
    table |= {"result": [*results, 1]} | {name: [*x, x[0]] for name, x in columns.items()}
    found = nd.fit(table, sample="worker", duration="minutes", overlap=overlap, method="mle")
    return found.problem.data.upper[0]


@pytest.mark.parametrize(
    ("minutes", "together", "in_turn"),
    [([480, 480], 3, 6), ([720, 720], 4.5, 9), ([480, 60], 2, 2.5)],
)
def test_durations_that_cast_doubt_are_asked_about(minutes, together, in_turn):
    with pytest.raises(nd.InputError, match=r"rows 1 and 2 .* time twice") as caught:
        shift(minutes)
    assert [question.option for question in caught.value.questions] == ["overlap"]
    assert shift(minutes, overlap="yes") == pytest.approx(together)
    assert shift(minutes, overlap="no") == pytest.approx(in_turn)


@pytest.mark.parametrize("minutes", [[240, 240], [360, 360], [480, 240], [450, 15], [480, 15]])
def test_a_usual_shift_in_parts_is_not(minutes):
    expected = np.dot(minutes, [2, 4]) / min(480, sum(minutes))
    assert shift(minutes) == shift(minutes, overlap="yes") == pytest.approx(expected)


@pytest.mark.parametrize("starts", [["06:00", "06:05"], ["23:58", "00:03"]])
def test_a_column_of_starts_shows_an_overlap(starts):
    with pytest.raises(nd.InputError, match="ran at the same time"):
        shift([360, 360], start=starts, overlap="no")
    assert shift([360, 360], start=starts, overlap="yes") == pytest.approx(3)


@pytest.mark.parametrize("starts", [["06:00", "14:00"], ["22:00", "06:00"]])
def test_and_settles_that_there_was_none(starts):
    assert shift([480, 480], start=starts) == pytest.approx(6)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(2, 6)), min_size=2, max_size=4))
def test_a_shift_lasts_for_the_hours_that_any_pump_ran(pumps):
    hours = {hour for start, length in pumps for hour in range(start, start + length)}
    starts = [f"{(18 + start) % 24}:30" for start, _ in pumps]  # over midnight
    found = shift([60 * length for _, length in pumps], [2] * len(pumps), "yes", start=starts)
    assert found == pytest.approx(2 * max(1, len(hours) / 8))


def test_a_task_within_a_night_shift_is_left_out():
    assert shift([480, 60], start=["22:00", "01:00"], overlap="yes") == pytest.approx(2)
