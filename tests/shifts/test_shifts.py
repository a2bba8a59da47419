"""Shifts, totals and mixtures, against sums that were worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nondetect as nd
from nondetect.dataset import Dataset
from nondetect.reading import open_table
from support import ROOT, command, row

INF = np.inf


def read(source, oel=None, **options):
    return Dataset.read(open_table(source, options), options, oel=oel)


def ends(dataset, name=""):
    """A group's intervals, in the order of the rows."""
    data = dataset.data.take(dataset.data.group == dataset.data.names.index(name))
    return pytest.approx(np.column_stack([data.lower, data.upper]))


def detects(*values):
    return np.column_stack([values, values])


def test_consecutive_samples_long_shifts_and_non_detects(csv):
    path = csv(
        "who,minutes,result\nA,240,4\nA,240,<2\nB,720,34\nC,300,6\nC,100,2\nD,240,<1\nD,240,<3\n"
        "E,240,>8\nE,240,2\n"
    )
    found = read(path, sample="who", duration="minutes")
    assert ends(found) == np.array([[2, 3], [51, 51], [5, 5], [-INF, 2], [5, INF]])
    assert found.data.account().startswith("9 rows read, 9 used as 5 values")
    assert "In 1 sample, unsampled time was taken to be like sampled time." in found.data.remarks


@pytest.mark.parametrize(
    ("columns", "duration"),
    [
        ({"time": [720, 240]}, "time"),
        ({"Duration (h)": [12, 4]}, "duration"),
        ({"time": [12, 4]}, "time h"),
        ({"time": ["12 h", "240 min"]}, "time"),
        ({"time": ["12:00", "04:00:00"]}, "time"),
        ({"time": [12, 240], "time unit": ["hours", "min"]}, "time"),
        ({"on": ["19:00", "8:00 am"], "off": ["07:00", "12:00 PM"]}, "on,off"),
        (
            {"on": ["2026-03-02 19:00"] * 2, "off": ["2026-03-03 07:00", "2026-03-02 23:00"]},
            "on,off",
        ),
    ],
)
def test_ways_to_write_a_duration(columns, duration):
    assert ends(read({"result": [34, 10]} | columns, duration=duration)) == detects(51, 10)


def test_one_duration_for_all_rows():
    assert ends(read([34, 10], duration="12 h")) == detects(51, 15)


def test_noise_adds_as_energy():
    table = {"who": list("AABC"), "hours": [4, 4, 16, 8], "LAeq": [90, 80, 85, 83]}
    found = read(table, sample="who", duration="hours")
    assert ends(found) == detects(10 * np.log10(5.5e8), 85 + 10 * np.log10(2), 83)


def test_a_brief_sample_is_set_aside_and_pointed_out():
    table = {"minutes": [480, 470, 460, 30], "result": [1, 2, 1.5, 90]}
    result = nd.decide(table, oel=20, duration="minutes")
    assert row(result, "n").estimate == 3
    assert "1 sampled too briefly" in result.details()[0]
    assert "row 4, at 90" in result.findings()[1]
    assert "row 4, at 90" in " ".join(nd.fit(table, oel=20, duration="minutes").details())


def test_a_short_term_limit_has_its_own_period():
    table = {"who": list("AABBBC"), "min": [15, 15, 5, 5, 5, 480], "result": [9, 3, 1, 2, 6, 1]}
    found = read(table, sample="who", duration="min", period="15 min")
    assert ends(found) == detects(9, 3, 3)
    assert "1 sampled too long" in found.data.account()


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Air volume (L)": [960, 480]}, {}),
        ({"volume_m3": [0.96, 0.48]}, {}),
        ({"flow_lpm": [2, 1], "minutes": [480, 480]}, {"duration": "minutes"}),
        ({"Flow (mL/min)": [2000, 1000]}, {"duration": "8 h"}),
        ({"air": ["960 L", "0.48 m3"]}, {"volume": "air"}),
        ({"pump": [2, 1]}, {"volume": "pump L/min", "duration": "8 h"}),
    ],
)
def test_a_mass_becomes_a_concentration(columns, options):
    found = read({"mass_ug": ["48", "<4.8"]} | columns, "50 ug/m3", value="mass_ug", **options)
    assert ends(found) == np.array([[50, 50], [-INF, 10]])
    assert (found.data.unit, found.oel) == ("ug/m3", [50])


def test_totals_with_factors_and_a_missing_congener():
    table = {
        "id": [1, 1, 2, 2, 3, 4, 4],
        "congener": list("ababaab"),
        "result": ["2", "<10", "<1", "<10", "3", "0.001", "20"],
        "unit": ["ng/L"] * 5 + ["ug/L", "ng/L"],
        "tef": [1, 0.1, 1, 0.1, 1, 1, 0.1],
    }
    options = {"value": "result", "sample": "id", "total": "congener"}
    assert ends(read(table, **options)) == np.array([[2, 12], [-INF, 11], [3, INF], [21, 21]])
    expected = np.array([[2, 3], [-INF, 2], [3, INF], [3, 3]])
    for factors in ("tef", {"A": 1, "b": 0.1}, pd.DataFrame({"x": ["a", "b"], "TEF": [1, 0.1]})):
        assert ends(read(table, factors=factors, **options)) == expected
    assert read(table, factors={"a": 1, "b": 0}, **options).data.upper[2] == 3
    with pytest.raises(nd.InputError, match='row 2: "b" has no factor'):
        read(table, factors={"a": 1}, **options)


def test_a_total_of_columns():
    found = read({"a": ["1", "<2"], "b": ["3", "4"]}, value=["a", "b"], total="analyte")
    assert ends(found) == np.array([[4, 4], [4, 6]])


LIMITS = "Substance,OEL,STEL,Units,MW,Mixture\nToluene,20,100,ppm,92.14,solvents\n"
LIMITS += "xylene,100,,ppm,106.17,solvents\nlead,0.05,,mg/m3,,\nunused,1,,ppm,,solvents\n"
EXPORT = """id,analyte,minutes,result,unit
1,toluene,465,10,ppm
1,toluene,15,42,ppm
1,xylene,480,217.1166,mg/m3
2,toluene,480,37.68507,mg/m3
2,xylene,480,<43.42331,mg/m3
3,toluene,480,4,ppm
3,lead,480,20,ug/m3
3,zinc,480,20,ug/m3
"""


def test_a_table_of_limits(csv):
    found = read(csv(EXPORT), csv(LIMITS, "limits.csv"), sample="id", duration="minutes")
    limits = dict(zip(found.data.names, found.oel, strict=True))
    assert np.isnan(limits.pop("zinc"))
    assert limits == pytest.approx(
        {"lead": 50, "toluene": 20, "xylene": 434.233, "toluene (15 min)": 100, "solvents": 1}
    )
    assert ends(found, "toluene") == detects(11, 10, 4)
    assert ends(found, "toluene (15 min)") == detects(42)
    assert ends(found, "solvents") == np.array([[1.05, 1.05], [0.5, 0.6], [0.2, INF]])
    assert found.data.account().startswith("8 rows read")
    assert 'The mixture "solvents" leaves out what was not measured: unused.' in found.data.remarks


def test_limits_as_a_dictionary_for_a_wide_table():
    table = {"Toluene (ppm)": [4, 8], "Xylene (ppb)": [500, 900]}
    found = read(table, {"toluene": "20 ppm", "xylene": "1 ppm"}, value=list(table))
    assert found.oel == pytest.approx([20, 1000])


def test_no_output_replaces_the_table_of_limits(csv):
    limits = csv(LIMITS, "limits.csv")
    done = command("fit", csv(EXPORT), "--oel", limits, "--out", limits)
    assert "would overwrite the input" in done.stderr


TABLE = {"worker": list("AAB"), "date": ["2026-03-02"] * 3, "result": [1, 2, 3]}


@pytest.mark.parametrize(
    ("columns", "options", "said"),
    [
        ({"Sample time (min)": [480, 240, 480]}, {}, r"Sample time \(min\).*1 row did not last"),
        ({"hours": [12, 12, 12]}, {}, 'duration="hours"'),
        ({"min": [240, 240, 480]}, {"duration": "min"}, 'sample="worker,date"'),
        ({"time": [8, 8, 12]}, {"duration": "time"}, "minutes or hours"),
        ({"min": [480, None, 480]}, {"duration": "min"}, "row 2.*no duration"),
        ({"min": [900, 900, 480]}, {"duration": "min", "sample": "worker"}, "over a day"),
        ({"min": [15, 15, 15]}, {"duration": "min"}, 'period="15 min"'),
        ({}, {"sample": "worker"}, "rows 1 and 2 are of one sample"),
        ({}, {"duration": "12 h", "dist": "normal"}, "Decibels are averaged as energy"),
        ({}, {"total": "worker"}, "sample="),
        ({"type": ["Personal", "Area", "personal"]}, {}, "personal samples and area samples"),
        ({"what": ["personal", "Blank", "personal"]}, {}, "personal samples and blanks"),
        ({"unit": ["ug"] * 3, "volume (L)": [900] * 3}, {"sample": "none"}, "results are masses"),
        ({"unit": ["ug"] * 3, "flow (L/min)": [2] * 3}, {"oel": "1 mg/m3"}, "is a flow"),
        (
            {"agent": list("xxx"), "unit": ["ppm"] * 3},
            {"oel": {"x": "1 mg/m3"}, "sample": "none"},
            "molar mass",
        ),
        ({"agent": list("xxx")}, {"oel": {"y": 1}, "sample": "none"}, "has no row for"),
    ],
)
def test_what_cannot_be_known_is_asked(columns, options, said):
    with pytest.raises(nd.InputError, match=said):
        nd.decide(TABLE | columns, **{"oel": 10, "value": "result"} | options)


def test_the_answers_to_those_questions_lead_on():
    table = TABLE | {"hours": [12, 12, 12], "type": ["personal", "area", "personal"]}
    options = {"oel": 10, "value": "result"}
    for option in ("where", "duration"):
        with pytest.raises(nd.InputError) as caught:
            nd.decide(table, **options)
        (question,) = caught.value.questions
        assert question.option == option
        options[option] = sorted(question.answers.values())[-1]
    assert row(nd.decide(table, **options), "gm").estimate == pytest.approx(3**0.5, rel=1e-3)


def test_other_verbs_read_shifts_too():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"job": np.repeat(list("abc"), 6), "result": rng.lognormal(size=18)})
    raised = table.assign(result=1.5 * table["result"])
    for verb, options in ((nd.fit, {"by": "job"}), (nd.impute, {"levels": "job", "seed": 1})):
        found = verb(table, duration="12 h", **options).summary()["estimate"]
        np.testing.assert_allclose(found, verb(raised, **options).summary()["estimate"], 1e-6)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_the_order_of_rows_and_the_cutting_of_a_sample_change_nothing(seed):
    rng = np.random.default_rng(seed)
    values = [f"{'<' if rng.random() < 0.3 else ''}{x:.3g}" for x in rng.lognormal(size=12)]
    table = pd.DataFrame({"id": np.arange(12) // 2, "min": rng.integers(130, 400, 12), "x": values})
    cut = pd.concat([table.assign(min=table["min"] * part) for part in (0.25, 0.75)])
    one, other = (
        read(each, value="x", sample="id", duration="min").data
        for each in (table, cut.sample(frac=1, random_state=seed))
    )
    np.testing.assert_allclose(np.sort([one.lower, one.upper]), np.sort([other.lower, other.upper]))


def test_the_annual_review_matches_sums_by_pandas():
    path = ROOT / "examples" / "simulated_export.csv"
    options = {"by": "job", "where": "type=personal", "sample": "worker,date"}
    found = read(path, ROOT / "examples" / "example_limits.csv", duration="minutes", **options)
    raw = pd.read_csv(path).query(
        "job == 'Welding' and agent == 'manganese' and type == 'personal'"
    )
    doses = (raw["result"].astype(float) * raw["minutes"]).groupby(raw["date"]).sum()
    assert ends(found, "Welding / manganese") == detects(*doses / 480)


def test_pumps_that_ran_side_by_side_are_not_added_up(csv):
    rows = "who,start,end,result\nA,22:00,02:05,4\nA,{},06:00,4\nB,08:00,16:00,3\n"
    options = {"sample": "who", "duration": "start,end"}
    assert ends(read(csv(rows.format("02:05")), **options)) == detects(4, 3)
    with pytest.raises(nd.InputError, match="rows 2 and 3 are of one shift, but ran at the same"):
        read(csv(rows.format("22:30")), **options)
