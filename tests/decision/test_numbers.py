"""The posterior against published figures, a plain grid, closed forms and R."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import nondetect as nd
from decision.plain_grid import worst_error
from support import in_r, interval, r_vector, row

WEBEXPO = [24.7, 64.1, 13.8, 43.7, 19.9, 133, 32.1, 15, 53.7]
PRIORS = ["expostats", "uniform", "banerjee", "area", "hewett"]
INF = np.inf
# Ends on the log scale: detects, non-detects, a value above the range and an interval.
MIXED = [-2.1, -1.2, -0.4, -INF, -INF, -0.7, -2.0], [-2.1, -1.2, -0.4, -2.5, -1.8, INF, -1.4]


def categories(result, prefix="", **where):
    names = result.answers[0].question.categories.names(prefix)
    return [row(result, name, **where).estimate for name in names]


def test_webexpo_default_prior():
    result = nd.decide(WEBEXPO, oel=100)
    assert interval(result, "gm") == pytest.approx([34.3, 21.7, 54.2], rel=0.01)
    assert interval(result, "p95") == pytest.approx([123, 72.5, 301], rel=0.01)
    assert row(result, "risk").estimate == pytest.approx(0.71, abs=0.005)
    assert result.verdicts() == {"": "problematic"}


def test_webexpo_past_data_and_riskband():
    past = nd.decide(WEBEXPO, oel=100, past=[5, 2.4, 5])
    assert interval(past, "p95") == pytest.approx([123, 63.7, 338], rel=0.03)
    bounds = {"gm_range": [0.001, 100], "gsd_range": [1.05, 10]}
    banded = nd.decide(WEBEXPO, oel=100, prior="area", judgement=[1, 2, 5, 1, 1], **bounds)
    assert row(banded, "category[3]").estimate == pytest.approx(0.74, abs=0.015)


def test_past_data_count_as_more_detects():
    logs = np.log([3.0, 9.0, 4.0, 20.0])
    past = [np.exp(logs.mean()), np.exp(logs.std(ddof=1)), 4]
    summarised = nd.decide([*WEBEXPO, "<10"], oel=100, past=past)
    pooled = nd.decide([*WEBEXPO, "<10", *np.exp(logs)], oel=100)
    assert interval(summarised, "p95") == pytest.approx(interval(pooled, "p95"), rel=1e-4)


def test_one_call_shows_every_prior():
    result = nd.decide([0.2, 0.05, 0.1], oel=1, prior="all")
    assert list(dict.fromkeys(result.summary()["prior"])) == ["", *PRIORS]
    for prior, expected in {
        "banerjee": [0.001, 0.531, 0.428, 0.040],
        "area": [0.001, 0.526, 0.423, 0.050],
        "hewett": [0.002, 0.660, 0.229, 0.109],
    }.items():
        assert categories(result, prior=prior) == pytest.approx(expected, abs=0.001)
    assert "The verdict depends on the prior" in result.findings()[0]


def test_the_posterior_is_prior_times_likelihood():
    result = nd.decide([0.2, 0.05, 0.1], oel=1, judgement=[0, 20, 50, 30])
    assert categories(result, "prior_") == pytest.approx([0, 0.2, 0.5, 0.3])
    likelihood = np.array(categories(result, "likelihood_"))
    assert likelihood == pytest.approx([0.001, 0.531, 0.428, 0.040], abs=0.001)
    product = likelihood * [0, 2, 5, 3]
    assert categories(result) == pytest.approx(product / product.sum())


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(
    ("ends", "statistic"), [(MIXED, "p95"), (MIXED, "am"), (([-INF] * 4, [-2] * 4), "p95")]
)
def test_integration_matches_a_plain_grid(prior, ends, statistic):
    assert worst_error(*ends, prior, statistic, rows=200) < 0.003


def test_upper_limits_are_quantiles_of_the_posterior():
    result = nd.decide(WEBEXPO, oel=100, level=0.8)
    for name in ("p95", "am"):
        for end, risk in (("ucl70", 0.3), ("ucl95", 0.05)):
            at_limit = nd.decide(WEBEXPO, oel=row(result, f"{name}_{end}").estimate, statistic=name)
            assert row(at_limit, "risk").estimate == pytest.approx(risk, abs=0.001)


def test_normal_data_with_a_uniform_sigma_give_students_t():
    noise = np.array([80, 82, 85.5, 79, 77, 83, 81.5, 84])
    n, squares = len(noise), noise.var() * len(noise)
    mean = stats.t(n - 2, noise.mean(), np.sqrt(squares / (n * (n - 2))))
    result = nd.decide(noise, oel=83, dist="normal", statistic="am", prior="uniform")
    assert interval(result, "am") == pytest.approx(mean.ppf([0.5, 0.05, 0.95]), abs=0.01)
    assert row(result, "risk").estimate == pytest.approx(mean.sf(83), abs=0.001)


def test_own_cuts_and_percentile():
    result = nd.decide(WEBEXPO, oel=100, statistic="p90", cuts=[0.8, 1.5])
    risks = [
        row(nd.decide(WEBEXPO, oel=oel, statistic="p90"), "risk").estimate for oel in (80, 150)
    ]
    assert categories(result) == pytest.approx(-np.diff([1, *risks, 0]), abs=0.001)


def test_the_mixture_for_measurement_error_is_the_stated_model():
    from nondetect.decision.methods.error import error_mixture

    cv, sigma = 0.3, 0.5
    log_weight, mean, variance = error_mixture(cv)
    for value in (0.2, 1.0, 3.0):

        def density(y, value=value):
            true = np.exp(y)
            return stats.norm.pdf(y, 0, sigma) * stats.norm.pdf(value, true, cv * true)

        direct = integrate.quad(density, -4, 4, points=[np.log(value)])[0] / stats.norm.cdf(1 / cv)
        parts = stats.norm.pdf(np.log(value), mean, np.sqrt(variance + sigma**2))
        assert np.exp(log_weight) @ parts / value == pytest.approx(direct, rel=0.02)


def test_en689_thresholds_and_statistic_match_r():
    for n, published in ((6, 2.187), (10, 2.005), (30, 1.820)):
        result = nd.decide(np.linspace(1, 5, n), oel=10)
        assert row(result, "ut").estimate == pytest.approx(published, abs=0.0006)
    complete, censored = in_r(
        f"""x <- log({r_vector(WEBEXPO)})
        fit <- survival::survreg(survival::Surv(pmax(x, log(18)), x > log(18), type = "left") ~ 1,
                                 dist = "gaussian")
        c((log(200) - mean(x)) / sd(x), (log(200) - coef(fit)) / fit$scale * sqrt(8 / 9))"""
    )
    result = nd.decide(WEBEXPO, oel=200)
    assert (row(result, "ur").estimate, row(result, "statistical").estimate) == (
        pytest.approx(complete),
        1,
    )
    result = nd.decide([x if x > 18 else "<18" for x in WEBEXPO], oel=200)
    assert row(result, "ur").estimate == pytest.approx(censored, rel=1e-5)
    assert "maximum likelihood" in row(result, "statistical").note


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        ([0.09, 0.05, 0.02], 1),
        ([0.1, 0.05, 0.02], np.nan),
        ([0.14, 0.05, 0.02, "<0.15"], 1),
        ([0.19, 0.1, 0.1, 0.02, 0.03], 1),
        ([0.21, 0.1, 0.1, 0.02, 0.03], np.nan),
        ([1.1, 0.05, 0.02], 0),
        (["<2", 0.05, 0.02], np.nan),
        ([0.01, 0.02], np.nan),
    ],
)
def test_en689_preliminary_test(values, outcome):
    np.testing.assert_equal(row(nd.decide(values, oel=1), "preliminary").estimate, outcome)


def test_further_samples_against_refitting_simulated_campaigns():
    values, campaigns = [0.12, 0.3, 0.2, 0.07], 1500
    result = nd.decide(values, oel=1, further=[3, 12], seed=1)
    draws, rng = result.draws(), np.random.default_rng(2)
    mu, sigma = (draws[name].ravel()[:campaigns, None] for name in ("meanlog", "sdlog"))
    for size in (3, 12):
        more = rng.lognormal(mu, sigma, (campaigns, size))
        table = np.hstack([np.tile(values, (campaigns, 1)), more])
        frame = pd.DataFrame({"g": np.indices(table.shape)[0].ravel(), "x": table.ravel()})
        risk = nd.decide(frame, oel=1, by="g").answers[0].rows.get("risk")
        # Three standard errors of the difference between two simulated shares.
        for name, settled in (
            ("settle", (risk < 0.05) | (risk > 0.95)),
            ("settle_acceptable", risk < 0.05),
        ):
            assert row(result, f"{name}[{size}]").estimate == pytest.approx(
                settled.mean(), abs=0.052
            )


def test_a_settled_decision_needs_no_further_samples():
    result = nd.decide(WEBEXPO, oel=5000, further=3)
    assert np.isnan(row(result, "settle[3]").estimate)
    assert "further samples" not in " ".join(result.findings())


def test_contrasts_of_a_scaled_copy():
    frame = pd.DataFrame(
        {"when": ["before"] * 9 + ["after"] * 9, "x": [*WEBEXPO, *(x / 2 for x in WEBEXPO)]}
    )
    result = nd.decide(frame, oel=100, by="when", baseline="Before", seed=1)
    for name in ("gm", "am", "p95"):
        ratio, lower, upper = interval(result, f"{name}_ratio", when="after")
        assert ratio == pytest.approx(0.5, rel=0.02)
        assert lower * upper == pytest.approx(0.25, rel=0.06)
        assert row(result, f"{name}_halved", when="after").estimate == pytest.approx(0.5, abs=0.012)
    # Given each sigma, the difference of the log GMs is normal.
    sigma = result.draws()["sdlog"].reshape(-1, 2)
    expected = stats.norm.cdf(np.log(2) / np.sqrt((sigma**2).sum(axis=1) / 9)).mean()
    assert row(result, "gm_lower", when="after").estimate == pytest.approx(expected, abs=0.006)
    assert row(result, "gm_ratio", when="before").note == "This is the baseline."


def test_a_contrast_without_detects_is_only_a_bound():
    frame = {"when": ["before"] * 9 + ["after"] * 5, "x": [*map(str, WEBEXPO), *["<5"] * 5]}
    result = nd.decide(frame, oel=100, by="when", baseline="before", seed=1)
    ratio, lower, upper = interval(result, "p95_ratio", when="after")
    assert np.isnan([ratio, lower]).all()
    assert upper < 0.1


@given(
    st.lists(st.tuples(st.integers(1, 3000), st.booleans()), min_size=1, max_size=8),
    st.sampled_from([1e-6, 0.125, 1e3]),
    st.sampled_from(PRIORS),
    st.randoms(),
)
def test_unit_and_row_order_change_nothing(samples, unit, prior, random):
    def decided(unit):
        cells = [f"{'<' * hidden}{value * unit!r}" for value, hidden in samples]
        return nd.decide(cells, oel=1000.5 * unit, prior=prior)

    plain = decided(1)
    random.shuffle(samples)
    np.testing.assert_allclose(categories(decided(unit)), categories(plain), atol=1e-4)


def test_an_interval_holds_when_the_posterior_is_pressed_against_a_users_bound():
    upper = np.repeat([-5.7478, -5.5436, -5.1713, -5.1470, -5.1125, -2.5994], [45, 1, 1, 1, 1, 1])
    lower = np.where(np.arange(50) < 45, -np.inf, upper)
    weights = [0.2558681, 0.20245565, 0.02695303, 0.29165409, 0.22306911]
    bounds = {"gm_range": (0.0005, 5), "gsd_range": (1.05, 4)}
    assert worst_error(lower, upper, "hewett", "am", weights, rows=300, **bounds) < 0.003
