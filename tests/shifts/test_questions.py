"""What a raw export evidently holds is asked about, or reaches the register."""

import pandas as pd
import pytest

import nondetect as nd
from support import row

RESULTS = {"result": [1, 2, 3]}


@pytest.mark.parametrize(
    "columns",
    [
        {"Sampling Period (min)": [120, 130, 700]},
        {"Run Time (hh:mm)": ["2:00", "8:00", "8:10"]},
        {"Probenahmedauer (min)": [120, 130, 700]},
        {"Time On": ["07:00", "07:00", "22:00"], "Time Off": ["19:00", "15:00", "06:00"]},
    ],
)
def test_the_answer_to_evident_durations_works(columns):
    with pytest.raises(nd.InputError, match="did not last about 8 h") as caught:
        nd.decide(RESULTS | columns, oel=50)
    answer = next(iter(caught.value.questions[0].answers.values()))
    assert "time-weighted" in " ".join(
        nd.decide(RESULTS | columns, oel=50, duration=answer).details()
    )


def test_times_that_give_whole_shifts_and_times_of_day_are_no_question():
    whole = {"start": ["07:00", "07:10", "22:00"], "end": ["15:00", "15:00", "06:00"]}
    for columns in (whole, {"sample time": ["09:30", "11:00", "14:00"]}):
        assert row(nd.decide(RESULTS | columns, oel=50), "n").estimate == 3


def test_rows_of_one_worker_and_day_are_not_taken_for_shifts():
    table = RESULTS | {"worker": ["A"] * 3, "date": ["2025-03-14"] * 3}
    with pytest.raises(nd.InputError, match="share their worker and day"):
        nd.decide(table, oel=50)
    assert row(nd.decide(table, oel=50, sample="none"), "n").estimate == 3
    assert row(nd.decide(table, oel=50, period="15 min"), "n").estimate == 3


def test_a_high_sample_that_was_set_aside_reaches_the_register():
    table = {"job": [*"AAAABBB"], "minutes": [20, *[480] * 6], "result": [900, *[1, 2, 3] * 2]}
    steps = nd.decide(table, by="job", oel=100, duration="minutes").register().set_index("job")
    assert "set aside" in steps["next_step"]["A"] and "set aside" not in steps["next_step"]["B"]


def test_a_peak_that_meets_its_short_term_limit_is_not_lost():
    limits = pd.DataFrame({"agent": ["toluene"], "oel": [20], "stel": [100]})
    table = {"agent": ["toluene"] * 4, "minutes": [15, 15, 15, 480], "result": [30, 40, 50, 2]}
    result = nd.decide(table, oel=limits, duration="minutes")
    assert result.details()[0] == "4 rows read, 4 used (none censored)."
    assert "Set aside" not in " ".join(result.findings())
    alone = nd.decide(table, oel=limits, duration="minutes", period="15 min").register()
    assert alone[["oel", "n"]].values.tolist() == [[100, 3]]


def test_totals_of_which_nothing_is_known_are_refused():
    table = {"id": [1, 2], "part": ["a", "b"], "result": ["<1", "<2"]}
    with pytest.raises(nd.InputError, match="No sample has a detect"):
        nd.decide(table, oel=5, sample="id", total="part")


def test_a_zero_within_a_shift_is_pointed_out():
    table = {"worker": [*"AABC"], "minutes": [240, 240, 480, 480], "result": [0, 4, 1, 2]}
    assert "true zeros (1)" in repr(nd.fit(table, sample="worker", duration="minutes"))


def test_agents_without_a_limit_do_not_bury_the_others():
    agents = ["lead", "bad", *(f"agent {i}" for i in range(40))]
    table = pd.DataFrame(
        {"agent": agents * 3, "result": [1] * 42 + [2] * 42 + [3] * 42, "depth": 2}
    )
    table = table.astype({"result": str})
    table.loc[1, "result"] = "1x2"
    result = nd.decide(table, oel={"lead": 100, "bad": 100})
    assert result.findings()[0] == (
        "Exposure is acceptable in 1 of 2 groups. There is no verdict for 1. "
        "Groups with no exposure limit: 40 more."
    )
    assert len(repr(result).splitlines()) < 35 and len(result.register()) == 42
    assert "en689" not in result.register()


def test_no_verb_is_silent_about_samples_that_contradict_its_fit():
    values = [*(0.02 + 0.001 * i for i in range(36)), 1.1, 1.2, 1.4, 1.6]
    table = {"job": ["A"] * 40 + ["B"] * 5, "y": [*values, 0.01, 0.02, 0.015, 0.012, 0.018]}
    grouped = " ".join(nd.fit(table, by="job", oel=1).findings())
    assert "cannot rule that out for 1 group (A)" in grouped
    assert "Of the 40 samples, 4 exceeded it." in nd.fit(values, oel=1).findings()[0]
    said = nd.model(table, formula="y ~ job", method="mle").findings()
    assert "does not look lognormal" in " ".join(said)
