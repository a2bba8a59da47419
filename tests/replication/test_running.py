"""Code that BUGS runs must start here too, and give BUGS's posterior."""

import signal

import click
import numpy as np
import pytest
from scipy import stats

import nondetect as nd
from nondetect.cli.command import command_for
from nondetect.results import outlook, sampling
from nondetect.results.notes import NOT_CONVERGED, having
from replicating import assert_posterior, moments, run, translated, values_of
from support import command, row


def test_functions_follow_the_source_of_bugs():
    data = {"v": [30, 10, 20], "x": [1, 2, 4], "y": [10, 20, 60], "z": 0.1 * 3}
    expected = {
        "ranked(v[], 2.85)": 20,
        "rank(v[], 1.5)": 3,
        "v[7 / 2]": 20,
        "v[3 - 3 / 2 * 2]": 30,
        "sum(v[1:5/2])": 40,
        "v[(0 - 1) / 2 + 2]": 30,
        "7 / 2": 3.5,
        "interp.lin(0, x[], y[])": 0,
        "interp.lin(3, x[], y[])": 40,
        "interp.lin(5, x[], y[])": 80,
        "equals(z, 0.3)": 1,
        "trunc(-1.5)": -1,
        "logfact(3.9)": np.log(6),
        "softplus(1)": np.log1p(np.e),
    }
    assert values_of(expected, data, dialect="bugs") == pytest.approx([*expected.values()])
    assert values_of(["interp.lin(0, x, y)"], data, dialect="jags") == [10]


def test_a_subscript_with_two_readings_needs_the_dialect():
    model = "model { for (i in 1:3) { y[i] ~ dnorm(mu[i - (i - 1) / 2 * 2], 1) }\n"
    model += "for (k in 1:2) { mu[k] ~ dnorm(0, 1) } }"
    with pytest.raises(nd.InputError, match="rounded down in BUGS but not in JAGS"):
        translated(model, {"y": [1, 2, 3]})
    assert not translated("model { y ~ dnorm(v[4 / 2], 1) }", {"v": [1, 2]}).changes


def test_the_other_distribution_functions():
    expected = {
        "cdf.unif(3, 2, 6)": 0.25,
        "cdf.cat(2, p[])": 0.7,
        "cdf.geom1(2, 0.3)": stats.geom.cdf(2, 0.3),
        "pdf.geom1(2, 0.3)": stats.geom.pmf(2, 0.3),
        "cdf.gev(3, 1, 2, 0.2)": stats.genextreme.cdf(3, -0.2, 1, 2),
        "cdf.gev(30, 1, 2, -0.2)": 1,
        "cdf.gpar(3, 1, 2, 0.2)": stats.genpareto.cdf(3, 0.2, 1, 2),
        "cdf.f(3, 4, 5, 1, 4)": stats.f.cdf(3, 4, 5, 1, 0.5),
        "cdf.weib3(3, 2, 0.25, 1)": stats.weibull_min.cdf(3, 2, 1, 2),
        "cdf.gumbel(3, 1, 2)": stats.gumbel_r.cdf(3, 1, 0.5),
        "cdf.inv.gauss(3, 2, 4)": stats.invgauss.cdf(3, 0.5, scale=4),
        "cdf.log.logis(3, 2, 4)": stats.fisk.cdf(3, 2, scale=4),
        "cdf.ggamma(3, 2, 0.5, 1.5)": stats.gengamma.cdf(3, 2, 1.5, scale=2),
        **{f"cdf.triang({x}, 1, 2, 5)": stats.triang.cdf(x, 0.25, 1, 4) for x in (0, 1.5, 3, 6)},
        **{
            f"cdf.trap({x}, 0, 1, 3, 5)": stats.trapezoid.cdf(x, 0.2, 0.6, 0, 5)
            for x in (0.5, 2, 4)
        },
        "pdf.trap(4, 0, 1, 3, 5)": stats.trapezoid.pdf(4, 0.2, 0.6, 0, 5),
    }
    assert values_of(expected, {"p": [0.2, 0.5, 0.3]}) == pytest.approx([*expected.values()])


def of(distribution):
    return distribution.mean(), distribution.std()


GRID = np.linspace(-12, 6, 20_001)
POSTERIORS = {
    "uniform": ("x ~ dunif(0, 10) I(5, )", {}, of(stats.uniform(5, 5))),
    "triangle": ("x ~ dtriang(10, 11, 14)", {}, of(stats.triang(0.25, 10, 4))),
    "right triangle": ("x ~ dtriang(1, 1, 2)", {}, of(stats.triang(0, 1, 1))),
    "geometric": ("x ~ dgeom1(0.3)", {}, of(stats.geom(0.3))),
    "censored geometric": (
        "for (i in 1:2) { y[i] ~ dgeom1(x) C(c[i], ) }\n x ~ dbeta(1, 1)",
        {"y": [3, None], "c": [1, 5]},
        of(stats.beta(2, 7)),
    ),
    "partly derived": (
        "for (i in 1:3) { t[i] <- d[i+1] - d[i] }\n"
        "for (i in 1:4) { t[i] ~ dexp(x) I(c[i], ) }\n x ~ dgamma(1, 1)",
        {"d": [0, 2, 5, 6], "c": [0, 0, 0, 3]},
        of(stats.gamma(4, scale=0.1)),
    ),
    "log of censored": (
        "for (i in 1:3) { u[i] <- c[i] / 2\n z[i] <- log(u[i])\n z[i] ~ dnorm(x, 1) I(, 0) }\n"
        "x ~ dflat()",
        {"c": [4, None, 6]},
        moments(
            GRID, stats.norm.logpdf(np.log([[2], [3]]), GRID).sum(0) + stats.norm.logcdf(-GRID)
        ),
    ),
    "halves": (
        "for (i in 1:3) { r[i] ~ dbin(x, 21) }\n x ~ dbeta(1, 1)",
        {"r": [0.5, 3, None]},
        of(stats.beta(4.5, 39.5)),
    ),
    "poisson halves": ("r ~ dpois(x)\n x ~ dgamma(1, 1)", {"r": 2.5}, of(stats.gamma(3.5, 0, 0.5))),
    "cycle": ("y ~ dnorm(m, 1)\n m <- y - x\n x ~ dnorm(2, 1)", {"y": 4}, (1, 0.5**0.5)),
    "impossible start": (
        "z ~ dbern(pexp(160, exp(x)))\n x ~ dnorm(0, 0.25)",
        {"z": 0},
        moments(GRID, stats.norm.logpdf(GRID, 0, 2) - 160 * np.exp(GRID)),
    ),
    "module": ("x ~ dbetabin(2, 3, 10)", {}, of(stats.betabinom(10, 2, 3))),
}


@pytest.mark.parametrize("case", POSTERIORS)
def test_what_bugs_accepts_gives_its_posterior(case):
    body, data, (mean, sd) = POSTERIORS[case]
    assert_posterior(run(f"model {{ {body} }}", data, monitor="x"), "x", mean, sd)


def test_a_gap_that_the_transformation_makes_is_not_taken_as_missing():
    model = "model { for (i in 1:3) { z[i] <- log(c[i])\n z[i] ~ dnorm(x, 1) }\n x ~ dflat() }"
    with pytest.raises(nd.InputError, match=r"z\[2\] has both"):
        translated(model, {"c": [1, -1, None]})


def test_starts_on_a_boundary_and_unused_nodes_that_are_undefined():
    model = "model { t ~ dexp(x)\n x ~ dgamma(1, 0.001)\n S <- exp(-x * t)\n h <- S / S }"
    for start in (0, 1):
        result = run(model, {"t": 900}, inits={"x": start}, monitor="x")
        assert_posterior(result, "x", *of(stats.gamma(2, scale=1 / 900.001)))


def test_car_normal_has_the_covariance_of_its_map():
    """A chain of three areas, and an island."""
    model = """model { b[1:4] ~ car.normal(adj[], w[], num[], tau)
        for (k in 1:4) { w[k] <- 1 }\n tau ~ dgamma(6, 5)\n total <- sum(b[]) }"""
    result = run(model, {"adj": [2, 1, 3, 2], "num": [1, 2, 1, 0]}, monitor=["b", "total", "tau"])
    variances = np.diag(np.linalg.pinv([[1, -1, 0], [-1, 2, -1], [0, -1, 1]]))
    for area, variance in enumerate(variances, 1):
        assert_posterior(result, f"b[{area}]", 0, variance**0.5)
    assert_posterior(result, "tau", *of(stats.gamma(6, scale=0.2)))
    assert row(result, "b[4]").sd == 0
    assert abs(result.draws()["total"]).max() < 1e-9


def test_pd_is_that_of_bugs_and_is_withheld_for_discrete_parents():
    model = "model { for (i in 1:10) { y[i] ~ dnorm(theta[i], 1)\n theta[i] ~ %s } }"
    result = run(model % "dnorm(0, 1)", {"y": [2, -2] * 5}, monitor="DIC")
    assert row(result, "Dhat").estimate == pytest.approx(10 * np.log(2 * np.pi) + 10, abs=0.3)
    assert row(result, "pD").estimate == pytest.approx(5, abs=0.3)
    assert row(result, "DIC").estimate == pytest.approx(38.38, abs=0.6)
    assert row(result, "pV").estimate == pytest.approx(12.5, abs=1.5)
    discrete = run(model % "dpois(1)", {"y": [2, -2] * 5}, monitor="DIC")
    assert np.isnan(row(discrete, "DIC").estimate)
    assert np.isfinite(row(discrete, "DIC_pV").estimate)


def test_the_deviance_of_counts_with_fractions():
    result = run("model { r ~ dpois(x)\n x ~ dgamma(1, 1) }", {"r": 2.5}, monitor=["x", "DIC"])
    draws = result.draws()
    np.testing.assert_allclose(draws["deviance"], -2 * stats.gamma.logpdf(draws["x"], 3.5))


@pytest.mark.parametrize("prior", ["dnorm(1, 1.0E-4)", "dunif(-5, 6)", "dflat()"])
def test_a_second_mode_is_seen_and_the_run_stops_early(prior):
    model = f"model {{ y ~ dnorm(x * x, 100)\n x ~ {prior} }}"
    result = run(model, {"y": 9}, chains=4, draws=None, adapt=1000)
    if result.run.converged:  # A sampler that crosses between the modes is right too.
        assert row(result, "x").lower < -2.8 < 2.8 < row(result, "x").upper
    else:
        assert "several modes" in " ".join(result.findings())
        assert result.run.length < 20_000
        assert np.isnan(row(result, "x").estimate)


REGRESSION = """model { for (i in 1:20) { y[i] ~ dnorm(a + b * x[i], 1) }
  a ~ dnorm(0, 1.0E-6)\n b ~ dnorm(0, 1.0E-6) }"""


@pytest.mark.parametrize(("centre", "modules"), [(0, []), (100, ["glm"])])
def test_glm_is_used_only_where_it_mixes_better(centre, modules):
    x = centre + np.arange(20) - 9.5
    result = run(REGRESSION, {"x": x, "y": x / 2})
    assert list(result.recipe.model.modules) == modules
    assert_posterior(result, "b", 0.5, 665**-0.5)


def test_a_slow_run_says_what_it_would_need(capsys, monkeypatch):
    monkeypatch.setattr(outlook, "LONG_WAIT", 0)
    monkeypatch.setattr(outlook, "LEAST_TIMED", 0)
    x = 3000 + np.arange(20)
    result = run(REGRESSION, {"x": x, "y": x / 2}, modules="none", draws=None)
    assert result.run.ended.code == outlook.OUT_OF_REACH
    assert result.run.length < 100_000
    assert not result.run.converged
    assert "will take about" in capsys.readouterr().err


def test_ctrl_c_gives_the_draws_so_far(monkeypatch, tmp_path):
    advance, done = outlook.Clock.advance, []

    def interrupting(clock, iterations):
        done.append(iterations)
        if sum(done) > 3000:
            raise KeyboardInterrupt
        advance(clock, iterations)

    monkeypatch.setattr(outlook.Clock, "advance", interrupting)
    result = run("model { x ~ dnorm(3, 1) }", draws=10**6)
    assert sampling.LEAST_UNFINISHED <= result.run.length <= 3000
    assert_posterior(result, "x", 3, 1)
    result.save(tmp_path / "run.nd")
    for each in (result, nd.load(tmp_path / "run.nd")):
        assert having(each.notes, outlook.UNFINISHED).all()
        assert "UNFINISHED" in repr(each)
    shown = command("show", tmp_path / "run.nd")
    assert (shown.returncode, "UNFINISHED" in shown.stdout) == (0, True)


def test_ctrl_c_in_burn_in_gives_the_translation(monkeypatch):
    def interrupting(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(outlook.Clock, "advance", interrupting)
    result = run("model { x ~ dflat()\n y ~ dnorm(x, 1) }", {"y": 1}, monitor=["x", "DIC"])
    assert "UNFINISHED" in repr(result)
    assert "dnorm(0, 1.0E-100)" in repr(result)
    with pytest.raises(nd.InputError, match="interrupted"):
        result.draws()


@pytest.mark.parametrize("length", ["--burn", "--draws"])
def test_an_interrupted_command_prints_and_fails(length, monkeypatch, capsys):
    advance, done = outlook.Clock.advance, []

    def interrupting(clock, iterations):
        done.append(iterations)
        if sum(done) > 3000:
            signal.raise_signal(signal.SIGINT)
        advance(clock, iterations)

    monkeypatch.setattr(outlook.Clock, "advance", interrupting)
    words = [
        "model { x ~ dnorm(3, 1) y ~ dnorm(x, 1) } list(y = 1)",
        length,
        "1000000",
        "--jobs",
        "1",
    ]
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # Test runners may ignore it.
    try:
        with pytest.raises(click.Abort), pytest.warns(nd.NondetectWarning, match="UNFINISHED"):
            command_for("replicate").main(words, standalone_mode=False)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert "UNFINISHED" in capsys.readouterr().out


@pytest.mark.parametrize(
    "trick",
    [
        "z <- 0\n z ~ dpois(phi)\n phi <- pow(x, 2) / 2 - 1",
        "z <- 1\n z ~ dbern(p)\n p <- exp(1 - pow(x, 2) / 2)",
    ],
)
def test_a_trick_whose_constant_is_too_small_loses_nothing(trick):
    result = run(f"model {{ {trick}\n x ~ dunif(-9, 9) }}", monitor=["x", "deviance"])
    assert_posterior(result, "x", 0, 1)
    draws = result.draws()
    np.testing.assert_allclose(draws["deviance"], draws["x"] ** 2 - 2, atol=1e-9)


def test_dic_is_marked_where_the_deviance_has_not_converged():
    result = run("model { x ~ dflat()\n y ~ dnorm(x, 1) }", {"y": 1}, monitor="DIC", draws=100)
    assert having(result.notes, NOT_CONVERGED).all()


def test_a_vector_that_was_tuned_far_from_its_posterior_is_tuned_again():
    model = """model { b[1:3] ~ dmnorm(zero[], prec[,])
      for (j in 1:3) { y[j] ~ dt(b[j], tau[j], 1.0E6) } }"""
    data = {"zero": [0, 0, 0], "prec": np.eye(3) / 1e8, "y": [0, 0, 0], "tau": [1e-4, 1, 1e2]}
    result = run(model, data, inits={"b": [900, 50, 9]}, chains=2, draws=None, adapt=None)
    assert "began again" in " ".join(result.account)
    assert result.recipe.model.adapt > 1000
    assert_posterior(result, "b[1]", 0, 100)
