"""What `decide` says and shows, and what it refuses."""

import pickle
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

import nondetect as nd
from support import ROOT, command, interval, row

TASK_2 = ["<0.5"] * 5 + [14]
TASKS = ROOT / "examples" / "simulated_tasks.csv"
JUDGEMENTS = ROOT / "examples" / "simulated_judgements.csv"


def test_a_conflict_gives_the_data_only_answer_beside_it():
    result = nd.decide(TASK_2, oel=10, unit="ppm", judgement=[10, 75, 10, 5])
    alone = row(nd.decide(TASK_2, oel=10), "risk").estimate
    assert row(result, "risk_data_only").estimate == pytest.approx(alone, abs=0.001)
    assert result.verdicts() == {"": "conflict"}
    assert "conflict" in row(result, "risk").note
    first, second, *rest = result.findings()
    assert first.endswith("treat exposure as problematic.")
    assert f"{alone:.0%} from the data alone" in second
    assert "1 of 6 samples is above the exposure limit: 14 ppm." in rest


def test_a_judgement_that_fits_the_data_is_no_conflict():
    assert nd.decide([2, 3, 1.5, 2.2], oel=20, judgement=[10, 75, 10, 5]).verdicts()[""] == (
        "acceptable"
    )


@pytest.mark.parametrize(("gm", "gsd"), [(80, 2), (1e-6, 2), (0.05, 12), (0.3, 1.01)])
def test_the_papers_bounds_never_cap_an_answer(gm, gsd):
    values = gm * gsd ** np.random.default_rng(1).standard_normal(60)
    result, free = (
        nd.decide(values, oel=1, prior="area"),
        nd.decide(values, oel=1, prior="expostats"),
    )
    assert "widened" in row(result, "risk").note
    assert "widened" in " ".join(result.findings())
    assert row(result, "meanlog").estimate == pytest.approx(np.log(values).mean(), abs=0.2)
    assert row(result, "sdlog").estimate == pytest.approx(row(free, "sdlog").estimate, rel=0.15)


def test_the_users_bounds_hold():
    values = 0.05 * 12 ** np.random.default_rng(1).standard_normal(60)
    result = nd.decide(values, oel=1, prior="banerjee", gsd_range=[1.05, 4], gm_range=[5e-4, 5])
    assert row(result, "gsd").upper <= 4
    assert "widened" not in row(result, "risk").note


def test_no_detects_give_bounds_and_a_verdict():
    result = nd.decide(["<0.01"] * 6, oel=1)
    estimate, lower, upper = interval(result, "p95")
    assert np.isnan([estimate, lower]).all()
    assert upper < 0.05
    assert result.verdicts() == {"": "acceptable"}


@pytest.mark.parametrize("cells", [["<2"] * 3, ["<1e6"] * 2, ["<0.1"]])
def test_high_detection_limits_prove_nothing(cells):
    assert nd.decide(cells, oel=1).verdicts() == {"": "undecided"}


def test_with_high_detection_limits_a_verdict_rests_on_the_judgement():
    judged = " ".join(nd.decide(["<2"] * 3, oel=1, judgement=[80, 15, 4, 1]).findings())
    assert "rests on the judgement" in judged
    assert "From the data alone" not in judged


def test_a_sample_above_the_limit_is_pointed_out_even_if_exposure_is_acceptable():
    result = nd.decide([*np.exp(ndtri(np.arange(0.5, 200) / 201) - 2.6), ">1.5"], oel=1)
    assert result.verdicts() == {"": "acceptable"}
    assert result.findings()[1] == "1 of 201 samples is above the exposure limit: 1.5 or more."
    assert "above the exposure limit" in row(result, "risk").note


def test_a_disagreement_with_en689_is_explained():
    result = nd.decide([24.7, 64.1, 13.8, 43.7, 19.9, 133, 32.1, 15, 53.7], oel=200)
    assert result.verdicts() == {"": "tolerable"}
    assert "compliant. It asks for 70% confidence" in " ".join(result.findings())


LABORATORY = """analyte,site,result,unit,oel
lead,A,10,ug/m3,50
lead,A,0.02,mg/m3,0.05
lead,A,<5,ug/m3,50
lead,B,0,ug/m3,50
lead,B,700,ug/m3,50
lead,C,<0.1,ug/m3,50
lead,C,<0.1,ug/m3,50
lead,C,<0.1,ug/m3,50
toluene,A,3,ppm,20
toluene,A,5,ppm,20
toluene,B,4,ppm,
toluene,C,,ppm,20
"""


@pytest.mark.parametrize(
    "options", [{}, {"judgement": [1, 3, 3, 1]}, {"prior": ["expostats", "area"]}]
)
def test_bad_groups_get_a_note_and_the_others_run(csv, options):
    result = nd.decide(csv(LABORATORY), oel="oel", by=["analyte", "site"], seed=1, **options)
    first = {"prior": "expostats"} if "prior" in options else {}
    for analyte, values, oel in (("lead", [10, 20, "<5"], 50), ("toluene", [3, 5], 20)):
        alone = row(nd.decide(values, oel=oel, **options), "risk", **first).estimate
        found = row(result, "risk", analyte=analyte, site="A", **first).estimate
        assert found == pytest.approx(alone, abs=1e-6)
    for analyte, site, reason in (
        ("lead", "B", "row 5: 0 is not above zero"),
        ("toluene", "B", "has no exposure limit"),
        ("toluene", "C", "no measurements"),
    ):
        found = row(result, "risk", analyte=analyte, site=site, **first)
        assert np.isnan(found.estimate)
        assert reason in found.note
    assert row(result, "risk", analyte="lead", site="C", **first).estimate < 0.01
    assert "Samples above the exposure limit: lead / B (1, up to 700 ug/m3)." in result.findings()
    assert "for 2. Groups with no exposure limit: 1 more." in result.findings()[0]
    assert result.views()[0].rows[0][:2] == ["lead", "B"]
    assert "20 ppm" in repr(result)


def test_past_data_need_one_unit(csv):
    with pytest.raises(nd.InputError, match="several units"):
        nd.decide(csv(LABORATORY), oel="oel", by=["analyte", "site"], past=[5, 2, 5])


def test_past_data_alone_give_no_verdict_to_a_group_that_was_set_aside():
    result = nd.decide({"g": list("aabb"), "x": [1, 2, 0, 3]}, oel=50, by="g", past=[1, 2, 30])
    assert result.verdicts() == {"a": "acceptable", "b": ""}


def test_a_wide_file_gives_each_column_the_limit_in_its_own_unit():
    frame = {"lead (ug/m3)": [10, 20, "<5"], "zinc (mg/m3)": [0.01, 0.02, "<0.005"]}
    result = nd.decide(frame, oel="0.05 mg/m3", value=["lead", "zinc"])
    lead, zinc = (row(result, "risk", analyte=name).estimate for name in frame)
    assert lead == pytest.approx(zinc)
    assert result.title == "Results against each group's exposure limit"


def test_a_limit_may_have_its_own_unit():
    converted = nd.decide([10, 20, 8], unit="ug/m3", oel="0.05 mg/m3")
    plain = nd.decide([10, 20, 8], oel=50)
    assert row(converted, "risk").estimate == pytest.approx(row(plain, "risk").estimate)
    assert converted.title == "Results against the exposure limit of 50 ug/m3"


def prior_of(result, **group):
    return [row(result, f"prior_category[{k}]", **group).estimate for k in (1, 2, 3, 4)]


@pytest.mark.parametrize("typed", [[10, 60, 25, 5], "10%,60%,25%,5%", [0.1, 0.6, 0.25, 0.05]])
def test_percentages_serve_as_weights(typed):
    assert prior_of(nd.decide([1, 2], oel=9, judgement=typed)) == pytest.approx(
        [0.1, 0.6, 0.25, 0.05]
    )


@pytest.mark.parametrize(
    "text",
    [
        "task,p1,p2,p3,p4\nWELD ,10,60,25,5\nsaw,1,1,1,7\n",
        "oel,cat 4 (over),cat 3 (50-100%),Task,cat 2,cat 1,comment\n9,5%,25%,weld,60%,10%,dusty\n",
        "task;low;medium;high;too high\nweld;0,1;0,6;0,25;0,05\n",
    ],
)
def test_judgements_from_a_table(csv, text):
    frame = {"task": ["weld", "weld", "paint", "paint"], "x": [1, 2, 3, 4]}
    result = nd.decide(frame, oel=9, by="task", judgement=csv(text))
    assert prior_of(result, task="weld") == pytest.approx([0.1, 0.6, 0.25, 0.05])
    assert prior_of(result, task="paint") == [0.25] * 4
    assert "Without a judgement, so on equal weights: paint." in result.findings()
    assert ("matched no group" in " ".join(result.details())) == ("saw" in text)


def test_judgements_from_columns_that_are_filled_in_once(csv):
    path = csv("x,a,b,c,d\n1,10,60,25,5\n2,,,,\n")
    assert prior_of(nd.decide(path, oel=9, judgement="a,b,c,d"))[1] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,oel,low,mid,high,over\nweld,9,10,60,25,5\n", "add up to neither"),
        ("task,p1,p2,p3,p4\nweld,10,,25,5\n", "row 2.*not a weight"),
        ("task,p1,p2,p3,p4\nweld,1,1,1,2\nweld,2,1,1,1\n", "row 3.*differs"),
        ("task,p1,p2,p3,p4\nsaw,1,1,1,2\n", "No judgement is about"),
        ("job,p1,p2,p3,p4\nweld,1,1,1,2\n", 'of judgements: There is no column "task"'),
        ("task,category\nweld,2\n", "4 weights"),
    ],
)
def test_unclear_tables_of_judgements_are_refused(csv, text, message):
    with pytest.raises(nd.InputError, match=message):
        nd.decide({"task": ["weld"] * 2, "x": [1, 2]}, oel=9, by="task", judgement=csv(text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judgement": [1, -1, 1, 1]}, "negative"),
        ({"judgement": [0, 0, 0, 0]}, "no weight above zero"),
        ({"judgement": [1, 2, 3]}, "4 weights"),
        ({"judgement": 3}, "a weight for each"),
        ({"judgement": [1, 2, np.nan, 1]}, "must be a number"),
        ({"judgement": "10,60,25,5%"}, "percent sign"),
        ({"judgement": [1, 2, 3, 4], "cuts": [1]}, "2 weights"),
        ({"judgement": [1, 2, 3, 4], "prior": "expostats"}, "no place for a judgement"),
        ({"judgement": [1, 2, 3, 4], "gm_range": [2, 5]}, "Category 1 has weight"),
        ({"oel": 0}, "positive"),
        ({"oel": -1}, "positive"),
        ({"oel": None}, "Give oel="),
        ({"cuts": [1, 0.5]}, "increasing"),
        ({"statistic": "median"}, "Choose am"),
        ({"gsd_range": [0.5, 3]}, "above 1"),
        ({"past": [5, 2]}, "three numbers"),
        ({"error_cv": 20}, "fraction"),
        ({"baseline": "before"}, "needs by="),
        ({"further": 1000}, "from 1 to 100"),
        ({"worker": "x", "prior": "area"}, "one prior"),
    ],
)
def test_bad_options_get_clear_errors(options, message):
    with pytest.raises(nd.InputError, match=message):
        nd.decide([1, 2, 3], **{"oel": 5} | options)


def test_every_plot_is_drawn_and_results_pickle():
    workers = pd.read_csv(ROOT / "examples" / "webexpo_workers.csv").head(30)
    results = {
        ("decision", "priors", "samples", "posterior"): nd.decide(TASK_2, oel=10, prior="all"),
        ("workers", "traces"): nd.decide(workers, oel=150, worker="worker", seed=1),
        ("overview",): nd.decide(TASKS, oel="oel", by="task"),
    }
    for kinds, result in results.items():
        copy = pickle.loads(pickle.dumps(result))
        assert copy.summary().equals(result.summary())
        assert all(copy.plot(kind).axes for kind in kinds)
    panels = nd.decide(TASK_2, oel=10, judgement=[10, 75, 10, 5]).plot().axes
    assert [bar.get_height() for bar in panels[0].patches] == pytest.approx([0.1, 0.75, 0.1, 0.05])
    assert len(panels) == 3


def test_the_report_answers_first_and_keeps_text_as_text(tmp_path):
    frame = {"task": ["<b>$x$"] * 3, "dust (mg/m3)": [1, 2, "<0.5"]}
    result = nd.decide(frame, oel=3, by="task", error_cv=0.1, past=[1, 2, 3], seed=1)
    result.report(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert "<b>$x$" not in html
    assert result.findings()[0].startswith("Exposure is problematic")
    for said in (
        "exposure limit of 3 mg/m3",
        "variation of 10%",
        "3 more measurements",
        "expostats",
    ):
        assert said in html


def test_the_command_line_takes_lists_and_files():
    done = command("decide", TASKS, "--oel=oel", "--by=task", f"--judgement={JUDGEMENTS}")
    assert "Exposure is problematic in 4 of 5 groups" in done.stdout


def test_the_example_walks_through_the_papers_three_settings(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["banerjee.py"])
    results = runpy.run_path(str(ROOT / "examples" / "banerjee.py"))["results"]
    assert results["tasks"].verdicts()["Filter change"] == "conflict"
    assert row(results["foundry"], "category[4]").estimate > 0.99
    # As in the paper: twice too high for the operator, and twice too low for the analyst.
    table = results["periods_audit"].summary()
    differences = table[table["quantity"] == "difference"]["estimate"]
    assert list(np.sign(differences)) == [1, 1, 0, -1, 0, -1]
    assert "==== periods ====" in capsys.readouterr().out


NOISE = [72.1, 74.5, 69.8, 73.3, 76.2, 71.0]


def test_decibels_are_normal_and_their_categories_are_shares_of_sound_energy():
    with pytest.raises(nd.InputError, match="decibels, which are already logarithms"):
        nd.decide(NOISE, oel=85, dist="lognormal", unit="dB(A)")
    options = {"oel": 85, "unit": "dBA", "dist": "normal"}
    with pytest.raises(nd.InputError, match="mean of decibels understates"):
        nd.decide(NOISE, statistic="am", **options)
    result = nd.decide(NOISE, **options)
    own = nd.decide(NOISE, cuts=np.array([65, 75, 82, 85]) / 85, **options)
    assert row(result, "category[2]").estimate == pytest.approx(row(own, "category[3]").estimate)
    assert "category 2 (10-50% of the exposure limit)" in result.findings()[1]


def test_a_group_in_decibels_does_not_stop_the_others():
    data = {
        "job": list("aaabbb"),
        "result": [80, 82, 84, 1, 2, 3],
        "unit": ["dB"] * 3 + ["ppm"] * 3,
    }
    result = nd.decide(data | {"oel": [85] * 3 + [100] * 3}, by="job", oel="oel")
    assert result.verdicts() == {"a": "", "b": "acceptable"}
    assert 'dist="normal"' in row(result, "risk", job="a").note


@pytest.mark.parametrize(
    ("cells", "oel", "caution"),
    [
        (NOISE, 85, "If they are decibels"),
        ([3], 20, "With only 1 sample"),
        (["<0.1"], 20, "there are too few samples"),
        (["<0.001"] * 4, 0.05, "category 1 or below"),
        ([0.02, 0.03, 0.025, 0.01, 0.04] * 4 + [1.3], 1, "have in common"),
    ],
)
def test_findings_warn_where_a_verdict_could_mislead(cells, oel, caution):
    assert caution in " ".join(nd.decide(cells, oel=oel).findings())
    assert caution not in " ".join(nd.decide([0.2, 0.05, 0.1, 1.4], oel=1).findings())


def test_a_group_does_not_hide_an_overexposed_worker():
    data = {"who": np.repeat(list("ABCDEFGHIJKZ"), 3), "x": [0.2, 0.3, 0.25] * 11 + [4.9, 4.6, 4.1]}
    first, *rest = nd.decide(data, oel=5, worker="who", seed=1, jobs=1).findings()
    assert "problematic" not in first
    (named,) = [said for said in rest if said.startswith("Workers whose own exposure")]
    assert "is problematic: Z (" in named and "," not in named
