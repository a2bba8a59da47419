"""Honest intervals, arithmetic means, and the way from a matrix to people's exposures."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nondetect as nd
from nondetect.imputation.inputs.spreads import Spreads, across_times
from nondetect.imputation.methods import exact
from nondetect.measurements import Measurements
from simulated_jobs import chemical, jobs, summaries
from support import ROOT, row

EXAMPLES = ROOT / "examples"
LEVELS = ["major", "broad"]
BOUNDS = ["estimate", "lower", "upper"]
ISCO = {"job": "isco", "hierarchy": "isco", "levels": "major,unit", "seed": 1}


def spells(*rows):
    return pd.DataFrame(rows, columns=["person", "isco", "start", "end"])


def people(matrix, histories, **options):
    return matrix.for_histories(histories, **options).attached.set_index("person")


@pytest.fixture(scope="module")
def silica():
    """Known almost exactly: GMs of 1 and 4 with a GSD of e, so means of 1.649 and 6.595."""
    data = {"isco": ["7112", "7113"], "gm": [1, 4], "gsd": np.e, "n": 10**6}
    return nd.impute(pd.DataFrame(data), unit="mg/m3", unexposed=[4], imputations=3, **ISCO)


def test_small_jobs_are_covered_though_true_sds_differ():
    rng, covered = np.random.default_rng(0), []
    for _ in range(10):
        table = jobs(rng, (10, 400), missing=0).assign(n=[2, 3] * 200)
        data = summaries(rng, table, 5.5 * rng.lognormal(0, 0.5, 400))
        found = nd.impute(data, levels=LEVELS).matrix()
        covered.append(data["truth"].between(found["lower"], found["upper"]))
    assert np.mean(covered) > 0.93


@pytest.mark.parametrize("freedom", [4, 12])
def test_the_spread_of_jobs_variances_is_recovered(freedom):
    rng, own = np.random.default_rng(0), np.resize([2.0, 30], 20_000)
    squares = rng.chisquare(own) / rng.chisquare(freedom, len(own))
    assert Spreads.of(squares, own, 1, np.inf).pooled_freedom == pytest.approx(freedom, rel=0.06)


def test_roberts_takes_every_sd_as_known():
    data = pd.DataFrame(
        {"job": list("abc"), "mean": [80, 85, 90], "sd": [0.1, 5, 6], "n": [2, 9, 4]}
    )
    given = nd.impute(data, levels="job", prior="roberts").recipes()[""].model.data
    np.testing.assert_allclose(given["sampling_var"], data["sd"] ** 2 / data["n"])


def test_the_arithmetic_mean_is_named_and_has_the_generalised_interval():
    rng = np.random.default_rng(1)
    values = rng.lognormal([[-2], [1]], 1.3, (2, 300))
    result = nd.impute(
        pd.DataFrame({"job": np.repeat(["a", "b"], 300), "ppm": values.ravel()}), levels="job"
    )
    logs, found = np.log(values[0]), result.matrix().iloc[0]
    variance = logs.var() * 300 / rng.chisquare(299, 10**5)
    pivot = np.exp(rng.normal(logs.mean(), np.sqrt(variance / 300)) + variance / 2)
    expected = np.quantile(pivot, [0.5, 0.025, 0.975])
    assert [*found[["am", "am_lower", "am_upper"]]] == pytest.approx(expected, rel=0.02)
    assert "mean" not in found and found["statistic"] == "geometric mean"
    assert row(result, "am", job="a").estimate == found["am"]
    assert row(result, "exposure", job="a").note.startswith("Geometric mean.")


def test_a_groups_arithmetic_mean_includes_the_spread_of_its_jobs():
    rng = np.random.default_rng(2)
    logs = rng.normal(0, 0.8, 2000)
    data = {"major": ["a", "b"] * 1000, "broad": range(2000), "gm": np.exp(logs), "gsd": 2, "n": 99}
    found = row(nd.impute(pd.DataFrame(data), levels=LEVELS), "am", major="a", broad="")
    assert found.estimate == pytest.approx(np.exp(logs[::2] + np.log(2) ** 2 / 2).mean(), rel=0.05)


def test_concentrations_without_a_unit_get_no_negative_bound():
    data = pd.DataFrame(
        {"job": list("abc"), "mean": [0.05, 2.1, 0.4], "sd": [0.08, 3, 0.7], "n": 6}
    )
    with pytest.raises(nd.InputError, match="lognormal"):
        nd.impute(data, levels="job")
    assert (nd.impute(data, levels="job", unit="ppm").matrix()["lower"] > 0).all()


def test_a_top_group_without_data_gives_a_cohort_no_exposure(silica):
    cohort = pd.DataFrame({"isco": ["7112", "7115", "2411", "4110"]})
    found = silica.attach(cohort)
    assert [*found["source"]] == ["observed", "imputed", "unknown", "unexposed"]
    assert found.filter(regex="estimate|lower|upper|am|imputation").iloc[2].isna().all()
    assert [*found.loc[3, ["estimate", "am", "imputation[1]"]]] == [0, 0, 0]
    data = pd.DataFrame({"isco": ["7112", "7113"], "gm": [1, 4], "gsd": 2, "n": 9})
    asked = nd.impute(data, cohort=cohort, extrapolate=True, unexposed="7115,3", **ISCO)
    assert [*asked.attached["source"]] == ["observed", "unexposed", "overall", "overall"]
    assert "Nobody's job lies under these unexposed codes: 3." in asked.details()


def test_histories_add_arithmetic_means_by_hand(silica):
    histories = spells(
        ("plain", 7112, 1980, 1990),
        ("plain", 7113, 1990, 1995),
        ("plain", 4110, 1995, 2000),
        ("both", 7112, 1980, 1990),
        ("both", 7113, 1986, 1990),
        ("brief", 7112, 1980, 1980),
        ("clerk", 4110, 1980, 1990),
        ("gap", 7112, 1980, 1990),
        ("gap", 2411, 1990, 1992),
    )
    found, am = people(silica, histories).loc[histories["person"].unique()], np.exp(0.5)
    cumulative = np.array([10 + 4 * 5, 8 + 4 * 2, 0.5, 0, np.nan]) * am
    for name in ("cumulative", "cumulative_lower", "cumulative_upper", "cumulative[3]"):
        np.testing.assert_allclose(found[name], cumulative, 0.01)
    np.testing.assert_allclose(found["duration"], [15, 10, 0.5, 0, np.nan])
    np.testing.assert_allclose(found["intensity"], [2 * am, 1.6 * am, am, np.nan, np.nan], 0.01)
    assert found.loc["gap", "cumulative_known"] == pytest.approx(10 * am, rel=0.01)
    assert found.loc["gap", "years_unknown"] == 2


def test_a_lag_counts_back_from_each_persons_date(silica):
    histories = spells(
        ("a", 7112, "01/01/1980", "31/12/1989"), ("a", 7113, "1990-01-01", "present")
    )
    found = people(silica, histories.assign(ill=["2004-01-01", None]), until="ill", lag=10).loc["a"]
    assert [found.duration, found.years_lagged] == pytest.approx([14, 10], abs=0.01)
    assert found.cumulative == pytest.approx((10 + 4 * 4) * np.exp(0.5), rel=0.01)


def test_noise_adds_as_energy():
    data = pd.DataFrame({"isco": ["7112", "7113"], "mean": [80, 100], "sd": 3, "n": 10**6})
    matrix = nd.impute(data, unit="dBA", unexposed="4", **ISCO)
    histories = spells(("a", 7112, 1980, 1989), ("a", 7113, 1989, 1990), ("b", 4110, 1980, 1990))
    found = people(matrix, histories)
    assert [*found.loc["a", ["cumulative", "intensity"]]] == pytest.approx(
        [100.374, 90.374], abs=0.01
    )
    assert np.isnan(found.loc["b", "cumulative"]) and found.loc["b", "duration"] == 0


def test_years_outside_the_data_take_the_nearest_and_are_counted(tmp_path):
    histories = spells(("a", 7113, "1975-01-01", "1987-01-01"))
    options = {"time": "year", "trend": True, "years": [1985, 1986], "sources": "agency", **ISCO}
    result = nd.impute(EXAMPLES / "simulated_quartz.csv", histories=histories, **options)
    am = result.matrix().query("unit == '7113' and year < '1987'")["am"]
    assert row(result, "cumulative").estimate == pytest.approx(am @ [11, 1], rel=0.01)
    assert row(result, "years_outside_data").estimate == 10
    assert "10.0 were in exposed jobs at times without data" in " ".join(result.findings())
    data = pd.read_csv(EXAMPLES / "simulated_quartz.csv")
    assert [*result.counts()["after 2009"]] == [*data.query("year > 2009").groupby("agency").size()]
    result.save(tmp_path / "x.nd")
    assert repr(nd.load(tmp_path / "x.nd")) == repr(result)


@settings(max_examples=5)
@given(st.integers(0, 99))
def test_splitting_or_shuffling_spells_changes_nothing(silica, seed):
    rng = np.random.default_rng(seed)
    start = rng.integers(1960, 2000, 12)
    whole = spells(
        *zip(rng.choice(list("abc"), 12), [7112, 7115] * 6, start, start + 9, strict=True)
    )
    parts = pd.concat([whole.assign(end=start + 4), whole.assign(start=start + 4)])
    pd.testing.assert_frame_equal(
        people(silica, whole), people(silica, parts.sample(frac=1, random_state=seed))
    )


@pytest.mark.parametrize(
    ("spell", "options", "message"),
    [
        (("a", 7112, 1990, 1980), {}, 'row 1: "1980" is before'),
        (("a", 7112, None, 1980), {}, "is no start"),
        (("a", 7112, 1990, None), {}, "leaves the spell open"),
        ((None, 7112, 1980, 1990), {}, "names nobody"),
        (("a", 7112, 1980, "soon"), {}, '"soon" is not a date'),
        (("a", 7112, 1980, 1990), {"lag": 5}, "until="),
        (("a", 7112, 1980, 1990), {"lag": -5, "until": 2000}, "from 0 up"),
    ],
)
def test_a_bad_spell_is_refused(silica, spell, options, message):
    with pytest.raises(nd.InputError, match=message):
        silica.for_histories(spells(spell, ("b", 7112, 1980, 1990)), **options)


def test_a_trend_fits_with_one_sample_a_year():
    rng, years = np.random.default_rng(3), np.tile(np.arange(1990, 2010), 6)
    job = np.repeat(np.arange(6), 20)
    logs = rng.normal(job / 3 - 0.07 * (years - 2000), 0.8)
    data = pd.DataFrame({"job": job, "year": years, "ppm": np.exp(logs)})
    result = nd.impute(data, levels="job", time="year", trend=True)
    line, squares, *_ = np.linalg.lstsq(np.column_stack([years / 10, np.eye(6)[job]]), logs)
    assert result.problem.evidence.pooled_sd == pytest.approx(np.sqrt(squares[0] / 113))
    assert np.log(row(result, "trend", job="").estimate) == pytest.approx(line[0], abs=0.02)


def test_the_sd_across_times_allows_for_censoring():
    rng, job = np.random.default_rng(4), np.arange(8000) % 4
    times = rng.normal(size=(8000, 1))
    logs = rng.normal(job - times[:, 0], 0.8)
    data = Measurements.between(np.where(logs < 1.5, -np.inf, logs), logs.clip(min=1.5))
    assert across_times(data, job, times)[0] == pytest.approx(0.8, rel=0.04)


def test_many_censored_jobs_get_the_figures_of_the_full_computation(monkeypatch):
    data = chemical(np.random.default_rng(5), (10, 200), limit=2, most=8, missing=0.1)
    options = {"levels": LEVELS, "value": "value", "flag": "below"}
    full = nd.impute(data, **options)
    monkeypatch.setattr(exact, "MANY_SITES", 100)
    quick = nd.impute(data, **options)
    assert not quick.table.equals(full.table)
    full, quick = (np.log(x.table.dropna(subset="lower")[BOUNDS].to_numpy()) for x in (full, quick))
    assert (np.abs(quick - full) < 0.04 * (full[:, [2]] - full[:, [1]])).all()


def test_a_hold_out_gives_the_papers_tables_2_and_3():
    data = pd.read_csv(EXAMPLES / "simulated_jem.csv")
    result = nd.impute(data, levels=LEVELS, prior="roberts", validate="holdout", seed=1)
    data.loc[data["broad"].isin(result.validation()["broad"]), ["mean", "sd", "n"]] = np.nan
    blind = nd.impute(data, levels=LEVELS, prior="roberts")
    for quantity in ("overall_mean", "sd[broad]"):
        expected = row(blind, quantity).estimate
        assert row(result.training(), quantity).estimate == pytest.approx(expected, abs=0.02)
    assert row(result.training(), "n").estimate == data["n"].sum()
    assert sum(view.caption.startswith("Without the hidden") for view in result.views()) == 2


def test_validation_gives_no_errors_when_the_lowest_jobs_cannot_be_scored():
    rng, job = np.random.default_rng(0), np.repeat(np.arange(60), 3)
    value = np.exp(rng.normal(size=60)[job] + rng.normal(size=len(job)))
    data = pd.DataFrame({"a": job // 10, "b": job, "result": value.clip(min=1), "nd": value < 1})
    result = nd.impute(data, levels="a,b", value="result", flag="nd", validate="kfold", seed=1)
    found = result.summary().query("method == 'exact'").set_index("quantity")
    assert found.loc[["bias", "rmse"], "estimate"].isna().all()
    assert found.loc["coverage", "estimate"] > 0.85 and "no fair bias" in " ".join(
        result.findings()
    )
