"""`regress` adds rows up as `decide` does, and takes decibels."""

import numpy as np
import pandas as pd
import pytest

import nondetect as nd
from support import ROOT, interval, row

EXPORT = pd.read_csv(ROOT / "examples" / "simulated_export.csv", dtype=str)
LIMITS = ROOT / "examples" / "example_limits.csv"
SHIFTS = {"where": "type=personal", "sample": "worker,date", "duration": "minutes"}
RNG = np.random.default_rng(5)
AREA = RNG.normal(82, 4, 60).round(1)
NOISE = pd.DataFrame({"area (dBA)": AREA, "worn (dBA)": (10 + 0.9 * AREA + RNG.normal(0, 2, 60))})


def test_a_raw_export_gives_the_shifts_and_limits_of_decide():
    result = nd.regress(EXPORT, y="xylene", x="toluene", group="job", oel=LIMITS, seed=1, **SHIFTS)
    decided = nd.decide(EXPORT, by="job", oel=LIMITS, **SHIFTS).answers[0].question
    for ours in result.problem.measured:
        own = decided.data.labels["agent"] == ours.name
        theirs, ours = decided.data.take(own[decided.data.group]), ours.take(~ours.missing)
        np.testing.assert_allclose(np.sort(ours.upper), np.sort(theirs.upper))
        np.testing.assert_allclose(np.sort(ours.lower), np.sort(theirs.lower))
    np.testing.assert_allclose(result.problem.oel, decided.oel[own][0])
    assert row(result, "risk", job="Packing").verdict == "undecided"  # It has only "<" of toluene.
    assert result.details()[0].startswith(f"{len(EXPORT)} rows read")
    assert "minutes" not in result.completed(1)


def test_a_brief_sample_is_counted_and_pointed_out_if_it_is_high():
    table = pd.DataFrame({"x": AREA, "y": AREA * RNG.lognormal(0, 0.3, 60), "minutes": 480})
    table.loc[3, ["y", "minutes"]] = 9000, 20
    result = nd.regress(table, y="y", x="x", duration="minutes", oel=1000, seed=1)
    assert "60 rows read, 59 used" in result.details()[0]
    assert "Left out: 1 sampled too briefly" in result.details()[0]
    assert "The highest is row 4, at 9000" in " ".join(result.findings())


def test_one_total_on_another_and_masses_beside_concentrations():
    a, b, c = RNG.lognormal(0, 1, (3, 20))
    long = pd.DataFrame(
        {
            "id": np.tile(range(20), 3),
            "family": np.repeat(["PCB", "PCB", "dioxin"], 20),
            "congener": np.repeat(["28", "52", "TCDD"], 20),
            "result": np.r_[a, b, c],
        }
    )
    options = {"y": "dioxin", "x": "PCB", "method": "mle"}
    slope = np.polyfit(np.log(a + b), np.log(c), 1)[0]
    summed = nd.regress(long, sample="id", total="congener", **options)
    assert row(summed, "slope").estimate == pytest.approx(slope, abs=1e-4)
    wide = pd.DataFrame({"PCB (ppm)": a + b, "dioxin (ug)": c * a, "litres": a})
    weighed = nd.regress(wide, volume="litres", **options)
    assert row(weighed, "slope").estimate == pytest.approx(slope, abs=1e-4)
    with pytest.raises(nd.InputError, match="which sum each row"):
        nd.regress(long, y="28", x="52", sample="id", total="congener")


def test_decibels_give_the_least_squares_line():
    result = nd.regress(NOISE, y="worn", x="area", method="gibbs,mle", oel=85, seed=1)
    worn = NOISE["worn (dBA)"]
    slope, intercept = np.polyfit(AREA, worn, 1)
    scatter = np.std(worn - intercept - slope * AREA)
    expected = {"slope": slope, "intercept": intercept, "sigma_residual": scatter}
    expected |= {"am_y": worn.mean(), "p95_y": worn.mean() + 1.645 * worn.std(ddof=0)}
    table = result.summary().set_index(["method", "quantity"])
    for name, value in expected.items():
        assert table.estimate["mle", name] == pytest.approx(value, rel=1e-3)
        assert table.estimate["gibbs", name] == pytest.approx(
            value, abs=table.sd["gibbs", name] / 2
        )
    assert table.estimate["gibbs", "exceedance"] == pytest.approx((worn > 85).mean(), abs=0.08)
    assert table.verdict["gibbs", "risk"] == "problematic"
    assert result.predict([90]).estimate[0] == pytest.approx(intercept + 90 * slope, abs=0.3)
    assert "Where area is 1 dBA higher, worn changes by" in " ".join(result.findings())
    assert result.plot("scatter").axes[0].get_yscale() == "linear"


def test_decibels_add_as_energy():
    halves = pd.concat([NOISE, NOISE - 10]).assign(minutes=240).reset_index()
    options = {"y": "worn", "x": "area", "method": "mle"}
    joined = nd.regress(halves, sample="index", duration="minutes", **options)
    expected = nd.regress(NOISE + 10 * np.log10(0.55), **options)
    np.testing.assert_allclose(interval(joined, "am_y"), interval(expected, "am_y"))


def test_a_small_group_far_from_the_rest_is_not_given_their_level():
    rng, job = np.random.default_rng(1), np.repeat([*"abcdefg"], [40] * 6 + [4])
    x = rng.normal(size=len(job))
    y = 0.7 * x + rng.normal(0, 0.4, len(job)) + 3 * (job == "g")
    table = {"job": job, "x": np.exp(x), "y": np.exp(y)}
    result = nd.regress(table, y="y", x="x", group="job", oel=20, seed=1)
    means = result.summary().query("quantity == 'gm_y'").set_index("job")["estimate"]
    assert list(means.index[means.isna()]) == ["g"]
    assert row(result, "risk", job="g").verdict == "problematic"
    advised = nd.regress(table, y="y", x="x", group="job", residual_sd="common", seed=1)
    _, lower, upper = interval(advised, "gm_y", job="g")
    assert 5 < lower < np.exp(y[job == "g"].mean()) < upper


def test_a_group_of_one_row_never_leads_the_verdict():
    x = np.append(RNG.lognormal(0, 0.7, 30), 9)
    table = pd.DataFrame({"x": x, "y": x * RNG.lognormal(0, 0.2, 31), "job": [*"ABC" * 10, "lone"]})
    limit = 1.05 * table["y"].iloc[-1]
    result = nd.regress(table, y="y", x="x", group="job", oel=limit, seed=1)
    risks = result.summary().query("quantity == 'risk'").set_index("job")
    assert risks.estimate.idxmax() == "lone" and risks.verdict["lone"] == "undecided"
    assert any(said.startswith("Undecided") and "lone" in said for said in result.findings())
