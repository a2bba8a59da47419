"""Pumps that ran at the same time, and would count their time twice."""

import numpy as np

from nondetect.measurements import Bools, Floats, Ints
from nondetect.shifts.amounts import DAY, SHIFT, in_words
from nondetect.shifts.questions import asking
from nondetect.shifts.timing import Timing

CHANGEOVER = 10  # minutes for which a new pump may run beside the old one
WHOLE_SHIFT, LONGEST_SHIFT, LONGEST_TASK = 7 * 60, 13 * 60, 2 * 60
ANSWERS = {"They ran at the same time": "yes", "They followed one another": "no"}
IF_TOGETHER = (
    "`overlap=yes` averages such rows without adding up their time, and leaves out a brief sample "
    "beside a whole shift's."
)


def time_sampled(
    timing: Timing, shift: Ints, of_shifts: Bools, overlap: str | None
) -> tuple[Floats, Bools]:
    """The minutes that each shift covers, and the brief rows that a longer one already includes.

    Args:
        shift: Of each row, numbered from 0 without gaps.
        of_shifts: The rows whose period is eight hours, so that more time means more exposure.
        overlap: The option.
    """
    minutes, total = timing.minutes, np.bincount(shift, timing.minutes)
    longest = np.zeros(len(total))
    np.maximum.at(longest, shift, minutes)
    task = (longest[shift] >= WHOLE_SHIFT) & (minutes < LONGEST_TASK)
    timed = (np.bincount(shift, np.isnan(timing.start)) == 0)[shift]
    repeated = np.zeros(len(shift))
    if timed.any():
        repeated[timed] = _repeated(timing.start[timed], minutes[timed], shift[timed])
    seen = np.bincount(shift, repeated > CHANGEOVER) > 0
    if seen.any() and overlap != "yes":
        text = f"{_rows(timing, shift, seen)} are of one shift, but ran at the same time."
        remedy = (
            f"If they are of different days or workers, add that column to `sample`. {IF_TOGETHER}"
        )
        raise asking(text, "overlap", dict([*ANSWERS.items()][:1]), remedy)
    # Durations alone can only cast doubt: by more time than a shift has, or by tasks beside one.
    too_long = (total > LONGEST_SHIFT) & (total > longest)
    with_tasks = (np.bincount(shift, minutes * task) > longest / 10) & (total > SHIFT)
    doubted = (too_long | with_tasks) & (np.bincount(shift, of_shifts & ~timed) > 0)
    if (doubted := doubted & (total <= DAY)).any() and overlap is None:
        text = (
            f"{_rows(timing, shift, doubted)} are of one shift, whose durations add up to "
            f"{in_words(total[doubted.argmax()])}. Pumps that ran at the same time would count "
            "their time twice."
        )
        raise asking(
            text,
            "overlap",
            ANSWERS,
            f"If they followed one another, give `overlap=no`. {IF_TOGETHER}",
        )
    doubted &= overlap == "yes"
    covered = np.where(doubted, longest, total - np.bincount(shift, repeated))
    return covered, task & (seen | doubted)[shift] & (~timed | (repeated > CHANGEOVER))


def _repeated(start: Floats, minutes: Floats, shift: Ints) -> Floats:
    """How much of each row's time the rows that began before it had already covered."""
    order = np.lexsort((-minutes, start, shift))
    shift, start, end = shift[order], start[order], (start + minutes)[order]
    apart = shift * (end.max() - start.min() + 2 * DAY)  # so that one running maximum serves all
    reached = np.maximum.accumulate(end + apart)
    before = np.append(-np.inf, reached[:-1]) - apart
    last = np.searchsorted(shift, shift, side="right") - 1
    past_midnight = np.where(start < DAY, reached[last] - apart - DAY, -np.inf)
    found = np.empty(len(order))
    found[order] = (np.maximum(before, past_midnight) - start).clip(0, end - start).round(3)
    return found


def _rows(timing: Timing, shift: Ints, wrong: Bools) -> str:
    *first, last = timing.row[shift == wrong.argmax()][:4]
    return f"rows {', '.join(map(str, first))} and {last}" if first else f"The times of row {last}"
