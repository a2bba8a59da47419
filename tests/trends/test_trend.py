import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nondetect as nd
from support import ROOT, in_r, interval, r_vector, row

GROUNDWATER = ROOT / "examples" / "simulated_groundwater.csv"
WELLS = {"value": "arsenic", "time": "date"}


def series(values, **columns):
    return pd.DataFrame({"year": 2000 + np.arange(len(values)), "result": values} | columns)


def simulated(seed, n=40, slope=-0.05):
    rng = np.random.default_rng(seed)
    year, flow = 2000 + np.arange(n) / 4, rng.lognormal(size=n)
    true = np.exp(slope * (year - 2005) + 0.5 * np.log(flow) + rng.normal(0, 0.5, n))
    limit = rng.choice([0.5, 1], n)
    columns = {"year": year, "flow": flow, "quarter": np.arange(n) % 4}
    return pd.DataFrame(columns | {"result": np.maximum(true, limit), "censored": true < limit})


def trend(data, **options):
    return nd.trend(data, **{"value": "result", "time": "year"} | options)


def test_iron_in_the_brazos_where_nadas_p_misleads():
    *columns, tau, p = in_r("""suppressMessages(library(NADA)); data(DFe)
        fit <- with(DFe, cenken(Summer, SummerCen, Year))
        c(DFe$Year, DFe$Summer, DFe$SummerCen, fit$tau, fit$p)""")
    year, value, below = np.reshape(columns, (3, -1))
    data = pd.DataFrame({"year": year, "result": value, "censored": below > 0})
    result = trend(data, dist="normal", method="kendall,nada")
    assert row(result, "tau", "kendall").estimate == pytest.approx(tau)
    assert row(result, "p", "kendall").estimate == pytest.approx(0.04056309)
    assert row(result, "slope", "kendall").estimate == pytest.approx(-2.55)
    assert row(result, "p", "nada").estimate == pytest.approx(p)
    assert "misleads" in row(result, "p", "nada").note and p > 0.1


def test_the_regression_is_survregs():
    data = simulated(1)
    vectors = "\n".join(f"{name} <- {r_vector(data[name])}" for name in data)
    slope, se, effect, p = in_r(f"""library(survival); {vectors}
        less <- survreg(Surv(result, !censored, type = "left") ~ log(flow) + factor(quarter),
          dist = "lognormal")
        fit <- update(less, . ~ . + year)
        c(coef(fit)[["year"]], sqrt(vcov(fit)["year", "year"]), coef(fit)[[2]],
          pchisq(2 * (fit$loglik[2] - less$loglik[2]), 1, lower.tail = FALSE))""")
    result = trend(data, season="quarter", covariates="log(flow)")
    found = row(result, "slope", "mle")
    assert [found.estimate, found.sd] == pytest.approx([slope, se], rel=1e-5)
    assert row(result, "change", "mle").estimate == pytest.approx(100 * np.expm1(slope), rel=1e-5)
    assert row(result, "effect[log(flow)]").estimate == pytest.approx(effect, rel=1e-5)
    assert row(result, "p", "mle").estimate == pytest.approx(p, rel=1e-4)


def test_the_samplers_agree_with_each_other():
    result = trend(simulated(2), method="hmc,jags", covariates="log(flow)", seed=1, jobs=1)
    ours, theirs = (row(result, "slope", method) for method in ("hmc", "jags"))
    error = np.hypot(ours.sd / ours.ess**0.5, theirs.sd / theirs.ess**0.5)
    assert abs(ours["mean"] - theirs["mean"]) < 4 * error
    assert row(result, "rising", "hmc").estimate == (result.draws()["slope"] > 0).mean()
    assert result.recipes()[""].model.data["p"] == 3


def test_seasons_add_their_s_and_their_variances():
    data = simulated(3).assign(censored=False, result=lambda d: d["flow"])
    taus = [stats.kendalltau(x["year"], x["result"])[0] for _, x in data.groupby("quarter")]
    s, variance = 45 * sum(taus), 4 * 10 * 9 * 25 / 18
    result = trend(data, season="quarter")
    assert row(result, "s").estimate == pytest.approx(s)
    assert row(result, "p", "kendall").estimate == pytest.approx(
        2 * stats.norm.sf((abs(s) - 1) / variance**0.5)
    )
    dates = pd.date_range("2000-02-01", periods=40, freq="3MS")
    from_dates = trend(data.drop(columns="quarter").assign(year=dates), season="quarter")
    assert row(from_dates, "s").estimate == pytest.approx(s)


def share_rejected(result):
    table = result.summary().query("method == 'kendall' and quantity == 'p'")
    return (table["estimate"] < 0.05).mean()


def test_a_falling_limit_alone_makes_no_trend():
    true, limit = np.random.default_rng(4).lognormal(size=30_000), np.repeat([3, 1, 0.3], 10)
    limit, wells = np.tile(limit, 1000), np.arange(30_000) // 30
    data = pd.DataFrame({"well": wells, "year": 1990 + np.arange(30_000) % 30})
    options = {"by": "well", "method": "kendall"}
    honest = trend(data.assign(result=np.maximum(true, limit), censored=true < limit), **options)
    assert 0.03 < share_rejected(honest) < 0.07
    assert abs(honest.summary().query("quantity == 'tau'")["estimate"].mean()) < 0.01
    assert set(honest.directions().values()) == {"no clear trend"}
    assert share_rejected(trend(data.assign(result=np.maximum(true, limit)), **options)) > 0.5


def test_a_trend_in_flow_alone_makes_none_once_flow_is_allowed_for():
    rng, year = np.random.default_rng(5), np.tile(np.arange(30), 500)
    flow = rng.normal(0.1 * year)
    true = np.exp(flow + rng.normal(size=len(year)))
    data = pd.DataFrame({"well": np.arange(len(year)) // 30, "year": year, "flow": flow})
    data = data.assign(result=np.maximum(true, 2), censored=true < 2)
    assert share_rejected(trend(data, by="well", method="kendall")) > 0.7
    assert 0.02 < share_rejected(trend(data, by="well", method="kendall", covariates="flow")) < 0.08


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([1e-9, 1e6]), st.sampled_from(["lognormal", "normal"]))
def test_neither_the_unit_nor_the_order_of_rows_matters(seed, factor, dist):
    data, options = simulated(seed), {"season": "quarter", "covariates": "flow", "dist": dist}
    other = data.sample(frac=1, random_state=seed).assign(result=data["result"] * factor)
    one, two = trend(data, **options), trend(other, **options)
    for method in ("kendall", "mle"):
        slope = np.multiply(interval(one, "slope", method), factor if dist == "normal" else 1)
        np.testing.assert_allclose(interval(two, "slope", method), slope, rtol=1e-5)
        assert row(two, "p", method).estimate == pytest.approx(row(one, "p", method).estimate)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (series(["<5", "<5", "<2", "<1"]), "No detects"),
        (series(["1", "<5", "<5", "<9"]), "limits lie above"),
        (series([2, 2, 2, 2]), "all the same"),
        (series([1, 2, 3, 4], year=2020), "one time"),
        (series([1]), "one time"),
    ],
)
def test_what_cannot_be_told_is_left_empty_with_its_reason(data, reason):
    result = trend(data, method="all", seed=1)
    table = result.summary().query("method != 'data'")
    assert table["estimate"].isna().all() and table["note"].str.contains(reason).all()
    assert reason in result.findings()[0] and result.plot().axes


def test_one_detect_gives_a_test_and_no_slope():
    result = trend(series(["<1"] * 9 + [4]))
    assert row(result, "s").estimate == 9 and np.isnan(row(result, "slope", "kendall").estimate)
    assert "two detects" in row(result, "slope", "kendall").note


def test_tied_dates_are_not_compared_and_are_pointed_out():
    result = trend(series([1, 2, 4, 3, 6, 5], year=[2001, 2001, 2002, 2002, 2003, 2003]))
    assert row(result, "s").estimate == 12
    assert any("repeat the time of another: 3" in line for line in result.details())


def test_an_exact_doubling_is_100_per_cent_a_year_however_the_time_is_written():
    values, years = 2.0 ** np.arange(8), 2001 + np.arange(8)
    serials = (pd.to_datetime(years.astype(str)) - pd.Timestamp("1899-12-30")).days
    for dates in (years, [f"01.01.{x}" for x in years], years * 10_000 + 101, serials):
        result = trend(series(values, date=dates).drop(columns="year"), time="date")
        assert row(result, "change", "kendall").estimate == pytest.approx(100)
        assert "a year" in result.findings()[1]
    assert "per unit of visit" in trend(series(values, visit=range(8)), time="visit").findings()[1]


def test_a_record_of_hours_has_a_slope_but_no_yearly_change():
    result = trend(series(np.arange(1, 11), year=pd.date_range("2024-01-01", periods=10, freq="h")))
    assert row(result, "slope", "kendall").estimate > 1000 and "extrapolation" in repr(result)
    assert np.isnan(row(result, "change", "kendall").estimate)


def test_rows_without_a_time_are_counted():
    result = trend(series([1, 2, 3, 5, 4], year=[2001, None, 2003, 2004, 2005]))
    assert "Left out: 1 without year" in result.details()[0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"season": "year"}, "only one of"),
        ({"season": "month"}, "needs dates"),
        ({"covariates": "log(depth)"}, "row 1: .*not above zero"),
        ({"time": "note"}, 'row 1: "spring" is not a date'),
    ],
)
def test_a_wrong_option_is_explained(options, said):
    with pytest.raises(nd.InputError, match=said):
        trend(series([1, 2, 3], depth=[0, 1, 2], note="spring"), **options)


def test_a_covariate_that_is_time_in_disguise_leaves_no_trend():
    result = trend(simulated(6).assign(age=lambda d: d["year"] - 1990), covariates="age")
    slopes = result.summary().query("quantity == 'slope'")
    assert slopes["estimate"].isna().all() and slopes["note"].str.contains("in step").all()


def test_groups_are_as_if_alone_and_their_p_values_are_adjusted():
    result = nd.trend(GROUNDWATER, **WELLS, by="well", season="quarter")
    alone = nd.trend(GROUNDWATER, **WELLS, where="well=MW-4", season="quarter")
    for method in ("kendall", "mle"):
        found = interval(result, "change", method, well="MW-4")
        assert found == pytest.approx(interval(alone, "change", method), rel=1e-6)
    table = result.summary().query("method == 'kendall'").set_index("quantity")["estimate"]
    np.testing.assert_allclose(table["p_adjusted"], stats.false_discovery_control(table["p"]))
    moving = {well: word for well, word in result.directions().items() if word != "no clear trend"}
    assert moving == {"MW-3": "rising", "MW-4": "falling"}


def test_a_group_that_cannot_be_used_leaves_the_others():
    data = pd.concat([series([1, 3, 2, 5, 7], well="a"), series([1, 0, 2], well="b")])
    result = trend(data, by="well", method="kendall,mle,nada", jobs=1)
    assert row(result, "s", well="a").estimate == 8
    assert "not above zero" in row(result, "s", well="b").note
    assert all(result.plot(kind).axes for kind in result.plots())


def test_the_plot_has_each_result_and_each_slope():
    data = simulated(7)
    result = trend(data)
    axes = result.plot("series").axes[0]
    drawn = {dots.get_label(): dots.get_offsets() for dots in axes.collections}
    for label, which in (
        ("detect", ~data["censored"]),
        ("below this detection limit", data["censored"]),
    ):
        np.testing.assert_allclose(drawn[label], data.loc[which, ["year", "result"]])
    for line in axes.lines:
        time, value = line.get_data()
        slope = row(result, "slope", line.get_label()).estimate
        assert np.diff(np.log(value)) / np.diff(time) == pytest.approx([slope])
    assert len(axes.lines) == 2


def test_the_groundwater_example_writes_three_reports(tmp_path, capsys):
    example = runpy.run_path(ROOT / "examples" / "groundwater.py")
    assert example["simulate"]().to_csv(index=False) == GROUNDWATER.read_text()
    example["main"](tmp_path)
    said = capsys.readouterr().out
    assert "rising in 1 (MW-3)" in said and "MW-6 against BG-1" in said and "utl95" in said
    assert sorted(x.stem for x in tmp_path.iterdir()) == ["background", "contrast", "trends"]


def test_duplicates_make_a_trend_no_clearer():
    values = np.exp(np.random.default_rng(3).normal(0.03 * np.arange(20)))
    once = series(values)
    alone, twice = trend(once), trend(pd.concat([once, once.assign(result=values * 1.01)]))
    z = [
        stats.norm.isf(row(x, p, "kendall").estimate / 2)
        for x, p in ((alone, "p"), (twice, "p"), (twice, "p_corrected"))
    ]
    assert z[1] > 1.3 * z[0] and z[2] == pytest.approx(z[0], rel=0.1)
    slopes = [interval(x, "slope", "kendall") for x in (alone, twice)]
    assert slopes[1] == pytest.approx(slopes[0], abs=0.02)
    assert "close in time are alike" in " ".join(twice.findings()) and "p_corrected" in repr(twice)


def test_steady_wells_that_are_sampled_often_seldom_show_a_trend():
    logs = np.random.default_rng(0).normal(size=(200, 100))
    for day in range(1, 100):
        logs[:, day] = 0.8 * logs[:, day - 1] + 0.6 * logs[:, day]
    well, day = np.indices(logs.shape).reshape(2, -1)
    data = pd.DataFrame({"well": well, "year": 2000 + day / 52, "result": np.exp(logs).ravel()})
    table = trend(data, by="well", method="kendall").summary()
    found = (table["estimate"] < 0.05).groupby(table["quantity"]).mean()
    assert found["p"] > 0.35 and found["p_corrected"] < 0.15


def test_a_smooth_fall_that_levels_off_is_still_a_fall():
    assert trend(series(1 + 100 * 0.8 ** np.arange(40))).directions() == {"": "falling"}
