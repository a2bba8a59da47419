"""The fast methods against the JAGS files, which define the models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nondetect as nd
from support import ROOT, interval, row

CELLS = [0.12, 0.3, 0.67, "<0.08", "<0.16", ">0.5", "[0.13-0.25]"]
WORKERS = ROOT / "examples" / "webexpo_workers.csv"
RUN = {"seed": 1, "chains": 2, "draws": 6000, "jobs": 1}


def error_of(share, found):
    """Four Monte Carlo standard errors of a probability."""
    return 4 * np.sqrt(max(share * (1 - share), 0.005) / found.ess)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (CELLS, {"prior": "expostats"}),
        (CELLS, {"prior": "uniform", "past": [0.1, 2, 4]}),
        (CELLS, {"prior": "banerjee", "judgement": [1, 2, 5, 2]}),
        (CELLS, {"prior": "area", "judgement": [1, 1, 2, 5, 2], "statistic": "am"}),
        (CELLS, {"prior": "hewett", "judgement": [0, 2, 5, 2]}),
        (["<0.2"] * 4, {"judgement": [1, 2, 5, 2]}),
        (CELLS, {"error_cv": 0.3}),
        (CELLS, {"error_cv": [0.15, 0.35], "judgement": [1, 2, 5, 2]}),
        (CELLS, {"dist": "normal", "judgement": [1, 2, 5, 2]}),
    ],
)
def test_exact_agrees_with_jags(cells, options):
    exact = nd.decide(cells, oel=1, **options)
    sampled = nd.decide(cells, oel=1, method="jags", **options, **RUN)
    for name in ["risk", *exact.answers[0].question.categories.names()]:
        expected, found = row(exact, name).estimate, row(sampled, name, "jags")
        assert found.estimate == pytest.approx(expected, abs=error_of(expected, found))
    name = exact.answers[0].question.statistic.name
    below = (sampled.draws()[name] < row(exact, name).upper).mean()
    assert below == pytest.approx(0.95, abs=error_of(0.95, row(sampled, name)))


def test_jags_runs_each_group_and_passes_over_a_bad_one():
    frame = {"g": ["a"] * 3 + ["b"] * 2 + ["c"] * 3, "x": [0.2, 0.05, 0.1, 0, 1, 2, 0.5, 1]}
    options = {"oel": 1, "by": "g", "judgement": [1, 2, 5, 2]}
    exact, sampled = nd.decide(frame, **options), nd.decide(frame, method="jags", **options, **RUN)
    for group in "ac":
        expected, found = (row(x, "category[3]", g=group) for x in (exact, sampled))
        assert found.estimate == pytest.approx(expected.estimate, abs=error_of(0.5, found))
    assert "not above zero" in row(sampled, "risk", g="b").note


def test_export_writes_the_model(tmp_path):
    nd.decide(CELLS, oel=1, judgement=[1, 2, 5, 2], seed=1).export(tmp_path / "out")
    assert any("position ~ dunif" in x.read_text() for x in (tmp_path / "out").rglob("*.jags"))


def test_a_wide_range_of_errors_is_averaged_over_finely_enough(monkeypatch):
    def risk():
        cells = [0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.85] * 4
        return row(nd.decide(cells, oel=0.85, error_cv=[0, 0.9]), "risk").estimate

    usual = risk()
    monkeypatch.setattr("nondetect.decision.methods.error.CV_NODES", 25)
    assert usual == pytest.approx(risk(), abs=0.005)


def test_webexpo_workers():
    result = nd.decide(WORKERS, oel=150, worker="worker", seed=1, draws=4000)
    assert interval(result, "gsd_between") == pytest.approx([1.24, 1.09, 1.55], rel=0.02)
    assert interval(result, "gsd_within") == pytest.approx([2.35, 2.14, 2.62], rel=0.02)
    draws = result.draws()
    between, within = np.log(draws["gsd_between"]), np.log(draws["gsd_within"])
    assert draws["rho"] == pytest.approx(between**2 / (between**2 + within**2))
    assert draws["r_ratio"] == pytest.approx(np.exp(2 * 1.2816 * between), rel=1e-3)
    levels = np.random.default_rng(1).normal(draws["meanlog"], between)
    share = (levels + 1.645 * within > np.log(150)).mean()
    assert row(result, "share_overexposed")["mean"] == pytest.approx(share, abs=0.012)
    assert "Differences between workers" in " ".join(result.findings())


def unbalanced():
    rng = np.random.default_rng(3)
    who = np.repeat(list("abcdefg"), [1, 2, 2, 3, 5, 8, 3])
    level = dict(zip("abcdefg", rng.normal(-1.5, 0.7, 7), strict=True))
    values = rng.lognormal([level[name] for name in who], 0.6)
    return pd.DataFrame({"who": who, "x": [f"{x:.3f}" if x > 0.15 else "<0.15" for x in values]})


@pytest.mark.parametrize("error_cv", [None, 0.3, [0, 0.6]])
def test_the_workers_sampler_agrees_with_jags(error_cv):
    frame = unbalanced()
    if error_cv:
        frame.loc[[4, 9, 14], "x"] = [">0.4", ">0.6", "[0.2-0.3]"]
    options = {"oel": 1, "worker": "who", "seed": 1, "jobs": 1, "error_cv": error_cv}
    fast, slow = (nd.decide(frame, method=m, **options) for m in ("exact", "jags"))
    least = min(x.summary().ess.min() for x in (fast, slow))
    error = 4 * np.sqrt(2 / least)
    for name in ("gm", "p95", "gsd_between", "gsd_within", "rho", "share_overexposed"):
        for value, p in zip(interval(fast, name), (0.5, 0.05, 0.95), strict=True):
            below = (slow.draws()[name] < value).mean()
            assert below == pytest.approx(p, abs=error * np.sqrt(p * (1 - p)))
    for name in "abcdefg":
        ours, theirs = (row(x, "worker_risk", who=name).estimate for x in (fast, slow))
        assert ours == pytest.approx(theirs, abs=error / 2)


@pytest.mark.parametrize("cells", [["<80"] * 5 + ["84"], ["81", "83", "79", "84", "80", "86"]])
def test_one_day_for_each_worker_agrees_with_a_grid(cells):
    """Only the total spread then has a likelihood, and the two SDs have the same prior."""
    frame = {"who": list("abcdef"), "x": cells}
    result = nd.decide(frame, oel=85, worker="who", dist="normal", seed=1)
    assert result.summary().ess.min() > 1000
    values, below = np.array([float(x.strip("<")) for x in cells]), np.char.startswith(cells, "<")
    rng = np.random.default_rng(1)
    total = np.hypot(*rng.lognormal(np.log(values.std(ddof=1)), 2, (2, 4000)))[:, None, None]
    z = (values - values[-1]) / total + np.linspace(-8, 8, 101)[:, None]
    each = np.where(below, stats.norm.logcdf(z), stats.norm.logpdf(z) - np.log(total))
    weight = np.exp(each.sum(axis=2)).sum(axis=1) * total.ravel()
    for value, p in zip(interval(result, "sigma"), (0.5, 0.05, 0.95), strict=True):
        share = weight[total.ravel() < value].sum() / weight.sum()
        assert share == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) * 2 / 1000))
    assert (result.draws()["rho"] < 0.5).mean() == pytest.approx(0.5, abs=2 / np.sqrt(1000))


def test_workers_in_a_wide_file_match_each_column_alone():
    frame = unbalanced()
    frame["y"] = frame["x"].to_numpy()[::-1]
    options = {"oel": 1, "worker": "who", "seed": 1, "draws": 1500}
    wide = nd.decide(frame, value=["x", "y"], **options)
    alone = nd.decide(frame[["who", "y"]], **options)
    for name in "af":
        found = row(wide, "worker_gm", analyte="y", who=name).estimate
        assert found == pytest.approx(row(alone, "worker_gm", who=name).estimate, rel=0.08)
    assert [view.caption for view in wide.views()][-1] == "Workers, worst first"


def test_measurement_error_takes_its_share_of_the_spread_within_workers():
    options = {"oel": 1, "worker": "who", "seed": 1, "jobs": 1}
    plain, noisy = (nd.decide(unbalanced(), error_cv=cv, **options) for cv in (None, 0.3))
    assert row(noisy, "gsd_within").estimate < row(plain, "gsd_within").estimate


def test_a_row_without_a_worker_is_named():
    with pytest.raises(nd.InputError, match=r"row 2: .* has no worker"):
        nd.decide({"who": ["a", None, "b"], "x": [1, 2, 3]}, oel=5, worker="who")
