"""What `model` does with awkward data, and what follows from a fit."""

import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nondetect as nd
from support import ROOT, interval, row

SILICA = pd.read_csv(ROOT / "examples" / "simulated_silica.csv")
SILICA["year"] = SILICA["date"].str[:4].astype(int)
FIGURES = ["estimate", "lower", "upper"]


def model(right, data=SILICA, **options):
    return nd.model(data, formula=f"silica ~ {right}", **{"seed": 1} | options)


@pytest.fixture(scope="module")
def mixed():
    return model("task + ventilation + date + (1|plant)")


@pytest.mark.parametrize(
    ("right", "said"),
    [
        ("system('ls')", 'no function "system"'),
        ("log(__import__('os'))", 'no function "__import__"'),
        ("task +", "ends too soon"),
        ("task; 1", 'goes wrong at "; 1"'),
        ("year^2", r"I\(year\^2\)"),
        ("year - 2000", r"inside I\(\)"),
        ("0 + task", "without an intercept"),
        (".", "Name each term"),
        ("tsak", 'Did you mean "task"'),
        ("log(task)", "numbers are needed"),
        ("log(year - 2015)", r"row \d+: .* year is 2015"),
        ("relevel(task, ref='Cuting')", 'Did you mean "Cutting"'),
        ("year + I(2 * year)", r"I\(2\*year\) is collinear with year"),
        ("plant + (1|plant)", "both a fixed and a random"),
        ("(1|unit)", "one level"),
        ("task * (1|plant)", "by itself"),
        ("season(year)", "needs dates"),
        ("silica", "both sides"),
        ("(" * 500 + "task" + ")" * 500, "at most"),
        ("plant:worker:task:factor(year)", "over 300 coefficients"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_formula_is_refused(right, said):
    with pytest.raises(nd.InputError, match=said):
        model(right)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            [
                "task",
                "year",
                "date",
                "plant",
                "1",
                "0",
                "2",
                "+",
                "+",
                "*",
                ":",
                "/",
                "-",
                "^",
                "(",
                ")",
                ")",
                "|",
                ",",
                "log(",
                "I(",
                "ns(",
                "poly(",
                "factor(",
                "relevel(",
                "season(",
                "(1|",
                "df=",
                "'a'",
                "pi",
                ">",
            ]
        ),
        max_size=8,
    )
)
def test_any_formula_gives_a_result_or_a_clear_refusal(pieces):
    try:
        assert "rows read" in repr(model(" ".join(pieces), SILICA.head(60), method="mle"))
    except nd.InputError as error:
        assert str(error).endswith((".", "?"))


def test_units_origins_and_the_order_of_rows_change_nothing():
    right = "task * year + I(year^2) + (year|plant)"
    first = model(right, draws=3000)
    moved = SILICA.assign(year=12 * (SILICA["year"] - 2000)).sample(frac=1, random_state=1)
    second = model(right, moved, draws=3000, to_unit="ug/m3")
    np.testing.assert_allclose(
        first.problem.standardised.design.x, second.problem.standardised.design.x, atol=1e-6
    )
    for name, factor in (("effect[task=Cutting:year]", 12), ("sd[year|plant]", 12), ("sigma", 1)):
        one, other = (row(x, name, "hmc") for x in (first, second))
        assert other["mean"] * factor == pytest.approx(one["mean"], abs=0.1 * one["sd"])
    assert "one random intercept" in row(first, "sigma", "mle").note


@pytest.mark.parametrize(("hidden", "end"), [("Grinding", "upper"), ("Assembly", "lower")])
@pytest.mark.parametrize("random", ["", " + (1|plant)"])
def test_a_level_with_no_detects_gets_only_a_bound(hidden, end, random):
    data = SILICA.assign(silica=SILICA["silica"].mask(SILICA["task"] == hidden, "<0.005"))
    result = model(f"task + ventilation{random}", data)
    for method in ("hmc", "mle"):
        found = row(result, "ratio[task=Grinding]", method)
        assert found[FIGURES].dropna().index.tolist() == [end] and "no detects" in found.note
        assert np.isfinite(interval(result, "ratio[ventilation=local]", method)).all()
    gm = result.predict({"task": [hidden, "Cutting"], "ventilation": ["local"] * 2}).iloc[[0, 3]]
    assert gm[FIGURES].isna().to_numpy().tolist() == [[True, True, False], [False] * 3]
    assert all(result.plot(kind).axes for kind in result.plots())


def test_a_pair_of_levels_that_never_met_is_left_empty():
    data = SILICA.query("task != 'Grinding' or ventilation != 'local'")
    result = model("task * ventilation", data)
    for method in ("hmc", "mle"):
        assert np.isnan(interval(result, "effect[task=Grinding:ventilation=local]", method)).all()
        assert np.isfinite(interval(result, "effect[task=Grinding]", method)).all()
        found = result.predict(
            {"task": ["Grinding"] * 2, "ventilation": ["local", "general"]}, None, method
        )
        assert found["estimate"].isna().tolist() == [True] * 3 + [False] * 3


def test_too_few_detects():
    result = nd.model({"x": [1, 2, 3, 4], "y": ["<1", "<1", "<1", 2]}, formula="y ~ x")
    assert result.summary().query("method != 'data'")["estimate"].isna().all()
    assert "Too few detects" in result.findings()[0]


def test_data_without_error_and_a_tiny_unit():
    exact = nd.model({"x": [1, 2, 3, 4], "y": [1, 2, 4, 8]}, formula="y ~ x")
    assert "fit every detect exactly" in exact.findings()[0]
    tiny = nd.model({"x": [1e-9, 2e-9, 3e-9, 5e-9], "y": [1, 3, 2, 6]}, formula="y ~ x", seed=1)
    assert np.isnan(interval(tiny, "ratio[x]", "hmc")).all() and "rise of 1e-09" in repr(tiny)


def test_no_row_vanishes():
    data = SILICA.copy()
    data.loc[[0, 1, 2], ["task", "silica"]] = [[None, "0.5"], [None, "<0.01"], ["Cutting", None]]
    result = model("task + (1|plant)", data)
    assert "1 with no value, 2 with no task" in result.details()[0]
    copies = result.completed(3)
    assert len(copies) == 3 * len(data) and set(data) < set(copies)
    np.testing.assert_equal(copies["completed"][:3].to_numpy(), [0.5, np.nan, np.nan])
    assert result.augmented()["fitted"].isna().tolist() == [True] * 3 + [False] * (len(data) - 3)


@pytest.mark.parametrize(
    "options", [{"formula": "y ~ x"}, {"formula": "y ~ x", "method": "mle"}, {}]
)
def test_completed_data_recover_what_censoring_hid(options):
    rng = np.random.default_rng(1)
    x = rng.normal(size=3000)
    y = np.exp(x + rng.normal(size=3000))
    data = {"x": x, "y": np.maximum(y, 1), "censored": y < 1}
    result = nd.model(data, seed=1, **options) if options else nd.fit(data, value="y", seed=1)
    copies = result.completed(5)
    assert copies["imputed"].tolist() == [*(y < 1)] * 5
    assert (copies.query("imputed")["completed"] < 1).all()
    assert (copies.query("not imputed")["completed"] == np.tile(y[y >= 1], 5)).all()
    logs = np.log(copies["completed"])
    assert [logs.mean(), logs.std()] == pytest.approx([0, 2**0.5], abs=0.1)
    assert not options or np.polyfit(copies["x"], logs, 1)[0] == pytest.approx(1, abs=0.08)


def test_fit_completes_other_distributions_in_groups():
    rng = np.random.default_rng(1)
    y = np.concatenate([rng.gamma(2, 1, 2000), [0.1, 0.2]])
    data = {"well": ["a"] * 2000 + ["b"] * 2, "y": np.maximum(y, 1.5), "censored": y < 1.5}
    copies = nd.fit(data, by="well", dist="gamma", seed=1).completed(1)
    assert stats.kstest(copies["completed"][:2000], stats.gamma(2).cdf).pvalue > 0.001
    assert copies["completed"][2000:].isna().all()


def test_predictions_for_known_new_and_unseen_levels(mixed):
    new = {"task": ["cutting", "Cutting", "Sanding", None], "plant": ["A", "Z", "A", "A"]}
    found = mixed.predict(pd.DataFrame(new).assign(ventilation="general", date="2020-01-01"), 0.05)
    draws, by_row = mixed.draws(), found.set_index(["row", "quantity"])
    mu = draws["intercept"] + draws["effect[task=Cutting]"]
    known, total = mu + draws["random[plant]"][..., 0], np.hypot(draws["sigma"], draws["sd[plant]"])
    expected = {
        (1, "am"): np.exp(known + draws["sigma"] ** 2 / 2),
        (2, "p95"): np.exp(mu + 1.6449 * total),
        (2, "exceedance"): stats.norm.sf(np.log(0.05), mu, total),
    }
    for key, values in expected.items():
        ends = np.quantile(values, [0.5, 0.025, 0.975])
        assert by_row.loc[key, FIGURES].tolist() == pytest.approx(ends, rel=0.01)
    assert by_row.loc[[3, 4], "estimate"].isna().all()
    assert (
        '"Sanding"' in by_row.loc[(3, "gm"), "note"] and "no task" in by_row.loc[(4, "gm"), "note"]
    )


def test_maximum_likelihood_predicts_a_known_level_as_bayes_does(mixed):
    one, other = (mixed.predict(SILICA.head(8), method=x)[FIGURES] for x in ("hmc", "mle"))
    np.testing.assert_allclose(one, other, 0.08)


def test_loo_counts_a_censored_row_by_its_interval(mixed):
    tree, draws = mixed.to_arviz(), mixed.draws()
    first = SILICA.query("task == 'Assembly' and ventilation == 'general'")
    for place, cell in first.groupby(first["silica"].str.startswith("<")).head(1).iterrows():
        date = pd.Timestamp(cell["date"])
        years = date.year - 2020 + (date.day_of_year - 1) / (365 + date.is_leap_year)
        mu = draws["intercept"] + years * draws["effect[date]"]
        mu += draws["random[plant]"][..., "ABCDEFGH".index(cell["plant"])]
        law = stats.lognorm(draws["sigma"], scale=np.exp(mu))
        term = law.logcdf if cell["silica"].startswith("<") else law.logpdf
        expected = term(float(cell["silica"].lstrip("<")))
        np.testing.assert_allclose(tree.log_likelihood["y"][..., place], expected, 1e-6, 1e-8)
    ranked = model("ventilation + (1|plant)").compare(mixed)
    assert ranked["formula"][0] == mixed.formula
    assert ranked["elpd_difference"][1] == pytest.approx(-ranked["aic_difference"][1] / 2, rel=0.1)


def test_a_test_of_a_term_is_that_of_the_two_models(mixed):
    smaller = model("ventilation + date + (1|plant)", method="mle")
    assert smaller.anova(mixed)["p"][1] == pytest.approx(
        row(mixed, "p[task]", "mle").estimate, rel=1e-4
    )
    assert mixed.anova()["df"].tolist() == [2, 1, 1]
    with pytest.raises(nd.InputError, match="no special case"):
        smaller.anova(model("task", method="mle"))
    with pytest.raises(nd.InputError, match="same results"):
        mixed.compare(model("task", SILICA.head(100), method="mle"))


def test_groups_are_fitted_as_if_alone():
    result = model("task + year", by="plant")
    alone = model("task + year", where="plant=C", method="mle")
    for name in ("ratio[task=Cutting]", "sigma"):
        expected = interval(alone, name, "mle")
        assert interval(result, name, "mle", plant="C") == pytest.approx(expected, rel=1e-4)
    own = interval(result.group("C"), "sigma", "hmc")
    assert interval(result, "sigma", "hmc", plant="C") == pytest.approx(own)
    found = result.predict(SILICA.query("plant == 'C'"), method="mle").query("quantity == 'gm'")
    assert found["estimate"].tolist() == pytest.approx(alone.fitted())


@pytest.mark.parametrize(
    "run",
    [
        nd.fit,
        lambda data, **named: nd.decide(data, oel=1, **named),
        lambda data, value: nd.model(data, formula=f"{value} ~ task", method="mle"),
        lambda data, value: nd.regress(data, y=value, x="year", method="mle"),
        lambda data, **named: nd.impute(data, levels="plant", **named),
    ],
)
def test_verbs_say_that_they_ignored_survey_weights(run):
    def says(**columns):
        return "survey weights" in " ".join(run(SILICA.assign(**columns), value="silica").details())

    assert says(WTMEC2YR=5000.0) and says(weight=5000.0, psu=1)
    assert not says(weight=80.0, WTEMP=12.0)


def test_plots_draw_the_fit(mixed):
    def drawn(axes, gid):
        return next(x for x in axes.collections if x.get_gid() == gid).get_offsets()

    expected = [row(mixed, "ratio[task=Cutting]", method).estimate for method in ("hmc", "mle")]
    assert drawn(mixed.plot("effects").axes[0], "estimates")[:2, 0].tolist() == pytest.approx(
        expected
    )
    levels = np.sort(np.exp(mixed.random_effects()["estimate"]))
    np.testing.assert_allclose(drawn(mixed.plot("random").axes[0], "estimates")[:, 0], levels)
    x, y = mixed.plot("partial").axes[2].lines[0].get_data()
    slope = row(mixed, "effect[date]", "hmc").estimate
    assert np.polyfit(x, np.log(y), 1)[0] == pytest.approx(slope, rel=0.05)
    fitted, residual = drawn(mixed.plot("residuals").axes[0], "non-detect").T
    limits = SILICA["silica"].str.extract("<(.*)")[0].dropna().astype(float)
    assert (fitted * np.exp(residual * row(mixed, "sigma", "hmc")["mean"]) < limits).all()
    assert stats.kstest(mixed.residuals(), "norm").pvalue > 0.01


def test_findings_give_per_cent_a_year_and_shares(mixed):
    said = " ".join(mixed.findings())
    assert f"{100 * (row(mixed, 'ratio[date]', 'hmc').estimate - 1):.2f}%" in said
    assert f"{row(mixed, 'share[plant]', 'hmc').estimate:.0%} lies between levels of plant" in said
    assert "Bayes and maximum likelihood agree" in said


def test_the_example_runs_on_the_data_that_it_simulates(capsys):
    example = runpy.run_path(ROOT / "examples" / "silica_survey.py")
    assert example["simulate"]().to_csv(index=False) == example["SURVEY"].read_text()
    example["main"]()
    assert "clearly varies with task, ventilation and date" in capsys.readouterr().out
