"""The checks behind a verdict, against closed forms, simulation and R."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nondetect as nd
from nondetect.results.report import to_html
from support import in_r, r_vector, row

BULK = 0.03 * np.exp(0.45 * stats.norm.ppf((np.arange(36) + 0.5) / 36))
FOUR_OF_FORTY = [*BULK, 1.1, 1.2, 1.4, 1.6]
ONE_HUGE = ["<5"] * 3 + [6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 19, 22, 25, 30, 38, 9000]
RISING = pd.DataFrame(
    {"date": pd.date_range("2023-01-01", periods=16, freq="QS"), "x": np.geomspace(0.02, 0.4, 16)}
)


def test_four_of_forty_above_the_limit_is_undecided():
    result = nd.decide(FOUR_OF_FORTY, oel=1)
    assert row(result, "risk").verdict == "undecided"
    assert set(result.summary().query("quantity != 'risk'")["verdict"]) == {""}
    assert row(result, "free_risk").estimate == pytest.approx(stats.beta.sf(0.05, 4.5, 36.5))
    assert row(result, "free_exceedance").upper == pytest.approx(stats.beta.ppf(0.95, 4.5, 36.5))
    assert np.isnan(row(result, "statistical").estimate)
    said = " ".join(result.findings())
    assert "do not look lognormal" in said and "have in common" in said
    assert "most likely in" not in said and "compliant" not in said


def test_counting_overrules_a_fit_that_censoring_leaves_untested():
    result = nd.decide([x if x > 0.042 else "<0.042" for x in FOUR_OF_FORTY], oel=1)
    assert row(result, "risk").estimate < 0.3 and row(result, "p_fit").estimate > 0.01
    assert result.verdicts() == {"": "undecided"}


@pytest.mark.parametrize(
    ("below", "detects", "verdict"),
    [
        (58, [12, 15], "undecided"),
        (55, [1.3, 2, 11, 12, 15], "undecided"),
        (199, [12], "acceptable"),
    ],
)
def test_a_few_high_detects_among_non_detects_are_judged_by_counting(below, detects, verdict):
    result = nd.decide(["<1"] * below + detects, oel=10)
    assert row(result, "risk").estimate < 0.05
    assert result.verdicts() == {"": verdict}
    assert verdict == "acceptable" or "compliant" not in " ".join(result.findings())


def test_rounding_is_no_misfit():
    values = 0.1 * np.exp(0.8 * stats.norm.ppf((np.arange(200) + 0.5) / 200))
    assert nd.decide([f"{x:.1g}" for x in values], oel=2).verdicts() == {"": "acceptable"}


def test_a_mean_above_the_limit_is_not_acceptable():
    result = nd.decide(ONE_HUGE, oel=400, statistic="am")
    assert result.verdicts() == {"": "undecided"}
    assert row(result, "free_mean").estimate == pytest.approx(9256 / 20)


def test_a_problematic_verdict_stands_and_so_does_one_far_below_the_limit():
    for oel, word in ((0.1, "problematic"), (20, "acceptable")):
        result = nd.decide(FOUR_OF_FORTY, oel=oel)
        assert result.verdicts() == {"": word}
        assert "do not look lognormal" in row(result, "risk").note


def test_a_rise_counts_and_a_fall_does_not():
    result = nd.decide(RISING, oel=1)
    assert result.verdicts() == {"": "undecided"}
    sd = np.sqrt(16 * 15 * 37 / 18)
    assert row(result, "p_rise").estimate == pytest.approx(stats.norm.sf(119 / sd))
    falling = RISING.assign(x=RISING["x"][::-1].to_numpy())
    for table in (falling, RISING.rename(columns={"date": "date analysed"})):
        assert nd.decide(table, oel=1, value="x").verdicts() == {"": "acceptable"}


def test_dates_that_cannot_be_read_stop_nothing():
    result = nd.decide(RISING.assign(date=RISING["date"].dt.strftime("%m/%d/%Y")), oel=1)
    assert result.verdicts() == {"": "undecided"} and "date_order" in " ".join(result.details())
    result = nd.decide(RISING.assign(date="spring"), oel=1)
    assert "could not be looked for" in " ".join(result.details())


def test_noise_is_near_its_limit_within_ten_decibels():
    levels = RISING.assign(x=np.linspace(66, 74, 16))
    assert nd.decide(levels, oel=85, unit="dBA").verdicts() == {"": "acceptable"}
    assert nd.decide(levels, oel=82, unit="dBA").verdicts() == {"": "undecided"}


def test_the_test_of_fit_is_envstats_s():
    values = np.random.default_rng(3).gamma(2, size=(3, 25))
    table = {"g": np.repeat(list("abc"), 25), "x": values.ravel()}
    found = nd.decide(table, by="g", oel=9).summary().query("quantity == 'p_fit'")["estimate"]
    tests = (f"EnvStats::gofTest({r_vector(np.log(x))}, test = 'sf')$p.value" for x in values)
    np.testing.assert_allclose(found, in_r(f"c({', '.join(tests)})"), rtol=1e-3)


def test_the_predictive_probabilities_agree_with_simulation():
    rng, logs = np.random.default_rng(1), np.log(FOUR_OF_FORTY)
    sigma = np.sqrt(40 * logs.var() / rng.chisquare(39, (100_000, 1)))
    again = rng.lognormal(rng.normal(logs.mean(), sigma / 40**0.5), sigma, (100_000, 40))
    many = row(nd.decide(FOUR_OF_FORTY, oel=1), "p_over").estimate
    high = row(nd.decide(FOUR_OF_FORTY, oel=1, statistic="am"), "p_mean").estimate
    assert many == pytest.approx(((again > 1).sum(axis=1) >= 4).mean(), rel=0.5)
    assert high == pytest.approx((again.mean(axis=1) >= np.mean(FOUR_OF_FORTY)).mean(), rel=0.5)


def test_lognormal_groups_keep_their_verdict_and_mixed_ones_lose_it():
    rng = np.random.default_rng(15)
    values = rng.lognormal(np.log(0.05), 0.8, (700, 40))
    values[600:] = np.c_[rng.lognormal(np.log(0.03), 0.45, (100, 36)), rng.uniform(1, 2, (100, 4))]
    table = {"g": np.arange(700).repeat(40), "year": np.tile(np.arange(1980, 2020), 700)}
    cells = np.where(values < 0.02, "<0.02", values.astype(str)).ravel()
    words = np.array([*nd.decide(table | {"x": cells}, by="g", oel=1).verdicts().values()])
    assert (words[:600] == "undecided").mean() <= 0.03
    assert set(words[600:]) == {"undecided"}


def test_workers_at_different_levels_are_no_misfit():
    rng = np.random.default_rng(2)
    worker = np.arange(4).repeat(15)
    table = {"who": worker.astype(str), "x": rng.lognormal(np.array([0, 0.1, 0, 2])[worker], 0.2)}
    options = {"value": "x", "oel": 60, "seed": 1}
    assert row(nd.decide(table, **options), "p_fit").estimate < 0.01
    assert row(nd.decide(table, worker="who", **options), "p_fit").estimate > 0.01


def test_a_workers_mean_does_not_hide_a_lone_high_day():
    table = {"who": list("ABCD" * 4)[:14], "x": [*BULK[1::3], 0.03, 2]}
    assert row(nd.decide(table, oel=1, worker="who", seed=1), "p_fit").estimate < 0.01


@pytest.mark.parametrize("dist", ["lognormal", "gamma"])
def test_fit_checks_each_group_and_ranks_it_by_its_samples(dist):
    table = {"area": ["A"] * 20 + ["B"] * 10, "lead": [*ONE_HUGE, *np.geomspace(40, 260, 10)]}
    result = nd.fit(table | {"lead": list(map(str, table["lead"]))}, by="area", dist=dist)
    assert f"do not look {dist}" in row(result, "am", area="A").note
    assert "do not look" not in row(result, "am", area="B").note
    assert result.views()[0].rows[0][0] == "A"
    assert "the samples' own is at least 463" in result.findings()[1]


def test_an_undecided_group_ranks_above_a_tolerable_one():
    table = {"g": ["mixed"] * 40 + ["plain"] * 16, "x": [*FOUR_OF_FORTY, *1.5 * RISING["x"]]}
    register = nd.decide(table, by="g", oel=1).register()
    assert list(register["verdict"]) == ["undecided", "tolerable"]


def test_regress_makes_the_same_checks():
    thc = np.random.default_rng(1).lognormal(size=40)
    result = nd.regress({"y": FOUR_OF_FORTY, "x": thc}, y="y", x="x", oel=1, seed=1)
    assert row(result, "risk").verdict == "undecided"
    assert "do not look lognormal" in row(result, "risk").note


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        (["<0.5"] * 6, "tolerable"),
        (["<0.5"] * 3, "undecided"),
        (["<0.5"] * 30, "acceptable"),
        (["<0.1"] * 3, "acceptable"),
        (["<0.2"] * 3, "tolerable"),
        (["<0.2"] * 6, "acceptable"),
    ],
)
def test_non_detects_pass_on_their_cautious_chance_or_far_below_the_limit(cells, verdict):
    result = nd.decide(cells, oel=1)
    assert row(result, "risk").verdict == result.register()["verdict"][0] == verdict
    regardless = verdict == "acceptable" and row(result, "risk_cautious").estimate >= 0.05
    assert ("all the same" in " ".join(result.findings())) == regardless


def crew(levels, days=10):
    scores = stats.norm.ppf((np.arange(days) + 0.5) / days)
    result = np.exp(np.add.outer(levels, 0.3 * scores)).ravel()
    names = np.repeat([f"Private {i}" for i in range(len(levels))], days)
    return pd.DataFrame({"Worker ID": names, "result": result})


def test_workers_who_differ_take_away_a_verdict_that_assumes_they_do_not():
    table = crew([0, 0.7, 1.4])
    result = nd.decide(table, oel=11)
    assert result.verdicts() == {"": "undecided"} and "with worker=" in " ".join(result.findings())
    logs = np.log(table["result"]).to_numpy().reshape(3, -1)
    assert row(result, "p_workers").estimate == pytest.approx(stats.f_oneway(*logs).pvalue)
    assert nd.decide(table, oel=11, drop_columns="Worker ID").verdicts() == {"": "acceptable"}
    assert nd.decide(table, oel=11, worker="Worker ID", seed=1).verdicts() == {"": "tolerable"}
    assert b"Private" not in pickle.dumps(result) and "Private" not in to_html(result)


def test_workers_who_differ_are_passed_over_where_it_changes_nothing():
    result = nd.decide(crew(0.6 * stats.norm.ppf((np.arange(30) + 0.5) / 30), 3), oel=8)
    assert row(result, "p_workers").estimate < 0.001
    assert result.register()[["verdict", "failed_checks"]].values.tolist() == [["acceptable", ""]]


def test_the_order_of_non_detects_makes_no_workers_differ():
    table = crew([0, 0, 0, 0])
    cells = table["result"].astype(str).where(table["result"] > 1.15, "<1.15")
    assert row(nd.decide(table.assign(result=cells), oel=3), "p_workers").estimate > 0.99


def test_without_detects_nothing_is_shown_that_only_the_prior_says():
    result = nd.decide(["<0.5"] * 6, oel=1)
    cautious = row(result, "risk_cautious").estimate
    assert result.findings()[0].endswith(f"is {cautious:.0%}.")
    assert np.isnan([row(result, f"p95_ucl{x}").estimate for x in (70, 95)]).all()
    assert (result.views(), list(result.plots())) == ([], ["samples"])
    (line,) = result.register().to_dict("records")
    assert (line["risk"], line["category"]) == (cautious, "2 or below")
    assert (line["highest_sign"], line["highest"]) == ("<", 0.5)
