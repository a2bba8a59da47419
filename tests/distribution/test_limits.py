"""Upper limits, the advice on them, and several distributions side by side."""

import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nondetect as nd
from nondetect.distribution.methods import choosing
from nondetect.words import rounded
from support import MANGANESE, as_cells, in_r, interval, r_vector, row

SKEWED = np.random.default_rng(1).gamma(0.4, size=100)


def said(data, **options):
    return " ".join(nd.fit(data, seed=1, **options).findings())


def test_the_conventional_limits_are_envstats():
    expected = in_r(f"""
        suppressMessages(library(EnvStats)); cells <- read.csv("{MANGANESE}")[[1]]
        obs <- as.numeric(sub("<", "", cells)); below <- grepl("<", cells)
        upper <- function(x) x$interval$limits[2]
        list(
          upper(tolIntLnormCensored(obs, below, ti.type = "upper")),
          upper(tolIntLnormCensored(obs, below, coverage = 0.99, ti.type = "upper")),
          upper(predIntLnorm(elnormCensored(obs, below), pi.type = "upper")),
          upper(elnormAltCensored(obs, below, ci = TRUE, ci.type = "upper")),
          eqlnormCensored(obs, below, p = 0.025)$quantiles)""")
    names = ["utl95", "utl99", "upl95", "ucl95", "p2.5"]
    result = nd.fit(MANGANESE, method="mle", quantities=names, level=0.5)
    assert [row(result, name).estimate for name in names] == pytest.approx(expected, rel=1e-4)


def test_with_complete_normal_data_the_posterior_gives_the_textbooks_limits():
    values = np.random.default_rng(2).normal(50, 4, 40)
    result = nd.fit(values, dist="normal", quantities="UCL95, utl95,upl95,p95")
    t, root = stats.t.ppf(0.95, 39), np.sqrt(40)
    k = stats.nct.ppf(0.95, 39, stats.norm.ppf(0.95) * root) / root
    for name, factor in {"ucl95": t / root, "utl95": k, "upl95": t * np.sqrt(41 / 40)}.items():
        found = (row(result, name).estimate - values.mean()) / values.std(ddof=1)
        assert found == pytest.approx(factor, rel=0.005)


def test_the_advice_follows_the_data():
    result = nd.fit(MANGANESE, method="exact,km", quantities="ucl95")
    assert f"use {rounded(row(result, 'ucl95', 'exact').estimate)} ppb: the lognormal" in " ".join(
        result.findings()
    )
    assert 'which method="exact" gives' in said(MANGANESE, method="mle", quantities="utl95")
    chebyshev = SKEWED.mean() + np.sqrt(19) * stats.sem(SKEWED)
    misfit = said(SKEWED, quantities="ucl95,utl95")
    assert f"use {rounded(chebyshev)}: Chebyshev" in misfit and "do not look lognormal" in misfit
    assert f"use {rounded(np.sort(SKEWED)[-2])}: the upper limit from the ranks" in misfit
    assert "the gamma posterior" in said(SKEWED, dist="lognormal,gamma", quantities="ucl95")
    assert "no safe utl95" in said([*range(10, 30), 9000], quantities="utl95")
    assert "highest detection limit, 5.00" in said(["<2", "<5"], quantities="utl95")
    assert "cannot check" in said(["<2", 3, 5, 4], quantities="upl95")


def test_a_normal_mean_below_what_was_measured_is_never_advised():
    cells = ["<1"] * 80 + [2, 9, 14, 30]
    assert row(nd.fit(cells, dist="normal", quantities="ucl95"), "ucl95").estimate < 0
    assert "Chebyshev" in said(cells, dist="normal", quantities="ucl95")


def test_a_censored_normal_means_limit_is_never_below_the_profile_likelihoods():
    cells = ["<10"] * 4 + ["<11"] * 3 + [10.5, 11.4, 12.6]
    result = nd.fit(cells, dist="normal", method="exact,mle", quantities="ucl95", seed=1)
    exact = row(result, "ucl95", "exact")
    assert exact.estimate == row(result, "ucl95", "mle").estimate and "profile" in exact.note
    assert np.quantile(result.draws()["am"], 0.95) < exact.estimate


def test_each_group_gets_its_own_advice():
    cells = [*SKEWED, *np.exp(stats.norm.ppf(np.arange(1, 20) / 20)), "<1", "<2"]
    table = {"x": cells, "well": ["A"] * 100 + ["B"] * 19 + ["C"] * 2}
    text = said(table, by="well", quantities="ucl95")
    for part in ('(method="exact") in 1 group (B)', '(method="km") in 1 group (A)', "(C)"):
        assert part in text


def test_several_distributions_have_the_rows_of_each_and_kaplan_meiers_once(tmp_path):
    options = {"method": "exact,km", "quantities": "p50,ucl95", "oel": 50, "seed": 1}
    result = nd.fit(MANGANESE, dist="gamma,lognormal", **options)
    table = result.summary()
    assert table.columns[0] == "dist" and len(table.query("quantity == 'n'")) == 1
    assert set(table.query("method == 'km'").dist) == {"none"}
    for dist in ("gamma", "lognormal"):
        alone = nd.fit(MANGANESE, dist=dist, **options | {"method": "exact,mle"}).summary()[2:]
        own = table[table.dist == dist].drop(columns="dist")
        pd.testing.assert_frame_equal(own.reset_index(drop=True), alone.reset_index(drop=True))
    means = [rounded(row(result, "am", "exact", dist=x).estimate) for x in ("gamma", "lognormal")]
    text = " ".join(result.findings())
    assert "gamma distribution fits best" in text and "mean from {} to {}".format(*means) in text
    assert "use 63.4 ppb: the lognormal" in text  # the higher of two that both fit
    for panel in result.plot("qq").axes:
        drawn = {line.get_label(): line.get_ydata() for line in panel.lines}
        assert drawn["detect"][[0, -1]] == pytest.approx([3.3, 106.3])
    assert [x.get_title("left") for x in result.plot("qq").axes] == [
        "gamma: AIC 186.7",
        "lognormal: AIC 187.9",
    ]
    result.save(tmp_path / "x.nd")
    assert repr(nd.load(tmp_path / "x.nd")) == repr(result)
    result.report(tmp_path / "x.html")
    result.export(tmp_path / "export")
    assert np.median(result.draws()["am[gamma]"]) == pytest.approx(float(means[0]), rel=0.03)
    assert result.distribution("Gamma").title.endswith("gamma distribution")


@pytest.mark.parametrize("cells", [["<1", "<2"], [3], [3, 3, 3], [">4", ">5"], [1, 2, "<9"]])
@pytest.mark.parametrize("by", [None, "g"])
def test_several_distributions_of_sparse_data_give_answers_or_reasons(cells, by):
    table = {"x": [*cells, *([1, 2, 4, 9] if by else [])]}
    table |= {"g": ["a"] * len(cells) + ["b"] * 4} if by else {}
    result = nd.fit(table, by=by, dist="all", quantities="utl95")
    assert (result.table.estimate.notna() | (result.table.note != "")).all()
    assert "nan" not in repr(result)
    assert all(result.plot(kind).axes for kind in result.plots())


def test_a_group_may_not_be_called_dist():
    with pytest.raises(nd.InputError, match='own column "dist"'):
        nd.fit({"x": [1, 2, 3, 4], "dist": [*"aabb"]}, by="dist", dist="all")


def test_verbs_with_normal_models_refuse_gamma():
    with pytest.raises(nd.InputError, match="lognormal, normal"):
        nd.decide(MANGANESE, oel=50, dist="gamma")


def test_many_different_limits_change_no_answer():
    rng = np.random.default_rng(3)
    values, limits = rng.lognormal(size=2000).round(3), rng.uniform(0.3, 1.5, 2000).round(4)
    limits[:3] = 500, values[3], values[4]
    obs, below = np.fmax(values, limits), values < limits
    cells = as_cells(np.where(below, -np.inf, obs), obs)
    result = nd.fit(cells, method="jags,exact,ros", seed=1)
    assert 0 < result.recipes()[""].model.data["n_points"] < 100
    for name in ("meanlog", "sdlog"):
        exact, jags = row(result, name, "exact"), row(result, name, "jags")
        assert jags["mean"] == pytest.approx(exact["mean"], abs=4 * exact.sd / np.sqrt(jags.ess))
        assert jags.sd == pytest.approx(exact.sd, rel=4 / np.sqrt(2 * jags.ess))
    expected = in_r(
        f"""suppressMessages(library(NADA))
        fit <- suppressWarnings(ros({r_vector(obs)}, as.logical({r_vector(below)})))
        list(mean(fit), quantile(fit, 0.95), mean(log(fit$modeled)))""".replace(", ", ",\n")
    )
    assert "nondetect did the same" in row(result, "am", "ros").note
    found = [interval(result, name, "ros")[0] for name in ("am", "p95", "meanlog")]
    assert found == pytest.approx(expected, rel=1e-9)


def test_a_slow_method_says_what_it_holds_back(monkeypatch, capsys):
    def wait_for_the_notice(problem):
        while not heard:
            heard.extend(capsys.readouterr().err.splitlines())
            time.sleep(0.01)
        return problem.empty_rows("exact")

    heard = []
    monkeypatch.setattr(choosing, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(choosing, "fit_exact", wait_for_the_notice)
    nd.fit(MANGANESE, method="exact,mle")
    assert heard[0].startswith("exact has run") and 'give method="mle"' in heard[0]
