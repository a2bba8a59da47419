"""What holds for every verb: the same file, labels, units, limits and lists are read alike."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import nondetect as nd
from nondetect.options import SECTIONS
from nondetect.results.report import to_html
from nondetect.results.result import BayesianResult
from nondetect.verbs import verb_of
from samples import SAMPLES
from support import command

RNG = np.random.default_rng(1)
LEVEL = np.exp(RNG.normal(size=48))
TABLE = pd.DataFrame(
    {
        "plant": np.repeat(["North", "South"], 24),
        "task": np.repeat(["Cut", "Grind", "Weld", "Pack"], 12),
        "thc": (10 * LEVEL).round(2),
        "m,p-xylene": (LEVEL * np.exp(RNG.normal(0, 0.3, 48))).round(3),
        "shift": np.tile(["day", "night"], 24),
        "sampled by": "Private Name",
    }
)
COLUMN = "m,p-xylene"
# How each verb is told the column of results, and the columns of its groups.
NAMING = {
    "read": lambda value, by: {"value": value, "by": by},
    "fit": lambda value, by: {"value": value, "by": by},
    "compare": lambda value, by: {"value": value, "by": by, "method": "exact,mle"},
    "decide": lambda value, by: {"value": value, "by": by, "oel": 5},
    "audit": lambda value, by: {"value": value, "by": by, "oel": 5, "judgement": "1,2,4,3"},
    "model": lambda value, by: {"formula": f"{value} ~ 1", "by": by},
    "trend": lambda value, by: {"value": value, "by": by, "time": "thc", "method": "kendall,hmc"},
    "contrast": lambda value, by: {"value": value, "by": by, "group": "shift"},
    "regress": lambda value, by: {"y": value, "x": "thc", "group": by},
    "impute": lambda value, by: {"value": value, "levels": by},
}
WITHOUT_RESULTS = {"replicate", "cluster", "summarise", "show", "doctor"}
WITH_LIMIT = [name for name in NAMING if name not in ("read", "trend", "contrast")]


def options_of(verb):
    return {option.name: option for option in verb_of(getattr(nd, verb)).options}


def run(verb, data=TABLE, value=COLUMN, groups=("plant", "task"), **more):
    seed = {"seed": 1} if "seed" in options_of(verb) else {}
    return getattr(nd, verb)(data, **NAMING[verb](value, groups) | seed | more)


def assert_same_figures(one, other):
    first, second = (result.summary().drop(columns="note") for result in (one, other))
    pd.testing.assert_frame_equal(first, second, rtol=1e-9)


def test_every_verb_is_in_this_test():
    assert {*NAMING, *WITHOUT_RESULTS} == set(nd.VERBS)
    assert {*SAMPLES, "summarise", "show", "doctor"} == set(nd.VERBS)


@pytest.mark.parametrize("verb", NAMING)
def test_a_file_a_spelling_or_a_way_to_list_changes_nothing(verb, tmp_path):
    expected = run(verb)
    TABLE.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    assert_same_figures(run(verb, tmp_path / "a.csv"), expected)
    assert_same_figures(run(verb, groups="Plant, task"), expected)
    untidy = TABLE.copy()
    untidy.loc[[0, 13], "task"] = ["cut ", "GRIND"]
    assert_same_figures(run(verb, untidy), expected)


@pytest.mark.parametrize("verb", WITH_LIMIT)
def test_a_limit_is_read_alike(verb):
    data = TABLE.rename(columns={COLUMN: "xylene (ppb)"})
    expected = run(verb, data, "xylene", oel=1.5)
    assert_same_figures(run(verb, data, "xylene", oel="0,0015 ppm"), expected)
    assert_same_figures(run(verb, data, "xylene", oel="1,5 ppb"), expected)
    with pytest.raises(nd.InputError, match="oel= must be a positive number"):
        run(verb, data, "xylene", oel=-1)


@pytest.mark.parametrize("verb", [name for name in WITH_LIMIT if name != "regress"])
def test_decibels_choose_the_normal_distribution_and_values_never_do(verb):
    levels = TABLE[["plant", "task"]].assign(level=(82 + 3 * np.log(LEVEL)).round(1))
    normal = run(verb, levels, "level", oel=85, unit="dBA", dist="normal")
    assert_same_figures(run(verb, levels, "level", oel=85, unit="dBA"), normal)
    assert_same_figures(run(verb, levels, "level", oel="85 dBA"), normal)
    named = levels.rename(columns={"level": "noise"})
    assert_same_figures(run(verb, named, "noise", oel=85), normal)
    lognormal = run(verb, levels, "level", oel=85, dist="lognormal")
    assert_same_figures(run(verb, levels, "level", oel=85), lognormal)
    with pytest.raises(nd.InputError, match="already logarithms"):
        run(verb, levels, "level", oel=85, unit="dBA", dist="lognormal")


@pytest.mark.parametrize("verb", [name for name in NAMING if name not in ("impute", "audit")])
def test_groups_keep_a_factors_order_and_draws_their_names(verb):
    order = ["Weld", "Cut", "Pack", "Grind"]
    result = run(verb, TABLE.assign(task=pd.Categorical(TABLE["task"], order)), groups="task")
    assert list(result.summary()["task"].dropna().unique()) == order
    if isinstance(result, BayesianResult):
        names = result.to_arviz().posterior["group"].values
        assert list(dict.fromkeys(name.split(" / ")[0] for name in names)) == order


@pytest.mark.parametrize("verb", ["decide", "regress"])
def test_a_verdict_never_passes_over_a_sample_above_the_limit(verb):
    data = TABLE.copy()
    data.loc[0, COLUMN] = 500
    assert (
        "1 of 48 samples is above the exposure limit: 500."
        in run(verb, data, groups=(), oel=100).findings()
    )
    assert (
        "Samples above the exposure limit: North (1, up to 500)."
        in run(verb, data, groups="plant", oel=100).findings()
    )


@pytest.mark.parametrize("verb", NAMING)
def test_only_the_columns_that_were_used_are_saved(verb):
    content = pickle.dumps(run(verb))
    assert b"sampled by" not in content and b"Private Name" not in content


@pytest.mark.parametrize("verb", SAMPLES)
def test_a_result_cannot_be_changed_and_opens_whole_once_saved(verb, tmp_path):
    result = SAMPLES[verb].run()
    table, text = result.summary(), repr(result)
    result.table.loc[1, "estimate"] = -1
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.title = ""
    result.save(tmp_path / "x.nd")
    for copy in (result, nd.load(tmp_path / "x.nd"), pickle.loads(pickle.dumps(result))):
        pd.testing.assert_frame_equal(copy.summary(), table)
        assert (repr(copy), list(copy.plots())) == (text, list(result.plots()))
    if isinstance(result, BayesianResult):
        np.testing.assert_equal(dict(copy.draws()), dict(result.draws()))
    assert "`" not in text


@pytest.mark.parametrize("verb", nd.VERBS)
def test_options_have_help_and_the_few_main_ones_come_first(verb):
    options = options_of(verb).values()
    sections = [option.section for option in options]
    assert sections == sorted(sections, key=[*SECTIONS].index) and sections.count("main") <= 7
    assert all(option.help.endswith(".") for option in options)


@pytest.mark.parametrize("verb", [name for name in nd.VERBS if "method" in options_of(name)])
def test_a_list_of_methods_may_be_all(verb):
    option = options_of(verb)["method"]
    assert option.parsed("ALL" if option.many else option.choices[0].upper()) == (
        list(option.choices) if option.many else option.choices[0]
    )


def test_an_error_spells_an_option_as_its_caller_would(csv):
    path = csv("result,unit\n1,mg/L\n2,ug/L\n3,ug/L\n")
    with pytest.raises(nd.InputError, match=r'with to_unit=, .* oel="5 ug/L"') as caught:
        nd.fit(path, oel=5)
    assert caught.value.options == ["oel", "to_unit", "oel"]
    assert (
        'with --to-unit, or write it out, as in --oel "5 ug/L"'
        in command("fit", path, "--oel", "5").stderr
    )


def test_users_own_backticks_stay_as_they_are():
    with pytest.raises(nd.InputError, match='"`by`"'):
        nd.fit(TABLE, value="`by`")


def test_a_pair_of_arrays_is_read_as_nada_reads_it():
    values, flags = np.array([12.1, 5, 16.9, 2, 7.7]), np.array([False, True, False, True, False])
    expected = nd.fit([12.1, "<5", 16.9, "<2", 7.7])
    assert_same_figures(nd.fit(values, censored=flags), expected)
    assert_same_figures(nd.fit(list(values), censored=[0, 1, 0, 1, 0]), expected)
    for wrong, said in [([True], "length 1"), ([0, None, 0, 1, 0], "row 2"), ([2] * 5, "row 1")]:
        with pytest.raises(nd.InputError, match=said):
            nd.fit(values, censored=wrong)


def test_a_covariate_has_the_levels_that_by_would_give():
    place = np.tile(["Indoors", "indoors", "outdoors", "outdoors ", "n/a", "NA"], 8)
    result = run("regress", TABLE.assign(place=place), groups=(), covariates="place", method="mle")
    effects = [name for name in result.summary()["quantity"] if name.startswith("effect")]
    assert effects == ["effect[place=outdoors]"]
    assert "16 without a covariate" in result.details()[0]


def test_grouped_draws_are_those_behind_the_table():
    result = run("fit", groups="plant", method="jags", draws=2000)
    table = result.summary().query("quantity == 'meanlog'")
    np.testing.assert_allclose(result.draws()["meanlog"].mean(axis=(0, 1)), table["mean"])


@pytest.mark.parametrize(
    ("given", "limits"),
    [("85,90", [85, 90]), ("0,5", [0.5]), ("1, 5", [1, 5]), ("0.05,0.1 ppm", [50, 100])],
)
def test_a_list_of_limits(given, limits):
    table = run("impute", unit="ppb", oel=given).summary()
    assert {q for q in table["quantity"] if "risk" in q} == {f"risk[{x}]" for x in limits}


def test_a_list_that_could_be_one_number_is_refused():
    with pytest.raises(nd.InputError, match="one number or two"):
        run("impute", oel="1,5")


def in_parts(scale, **columns):
    """Each row of `TABLE` as two, from which `scale` leads back to it."""
    parts = TABLE.assign(id=range(len(TABLE))).loc[TABLE.index.repeat(2)]
    parts[COLUMN] *= np.tile(scale, len(TABLE))
    return parts.assign(**{name: np.tile(x, len(TABLE)) for name, x in columns.items()})


SUMS = {
    "shift": (in_parts([2, 0.5], minutes=[160, 320]), {"duration": "minutes"}),
    "total": (in_parts([0.25, 0.75], part=["a", "b"]), {"total": "part"}),
    "factors": (
        in_parts([1, 5], part=["a", "b"]),
        {"total": "part", "factors": {"a": 0.5, "b": 0.1}},
    ),
}


@pytest.mark.parametrize("kind", SUMS)
@pytest.mark.parametrize("verb", NAMING)
def test_rows_add_up_alike(verb, kind):
    parts, options = SUMS[kind]
    if verb == "regress":  # It adds up x too, which the other verbs take as a plain column.
        parts = parts.assign(thc=parts["thc"] * parts[COLUMN] / TABLE[COLUMN][parts.index])
    found, expected = (
        result.summary().drop(columns=["note", "rhat", "ess"], errors="ignore")
        for result in (run(verb, parts, sample="id", **options), run(verb))
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6)


@pytest.mark.parametrize("verb", [name for name in WITH_LIMIT if name != "impute"])
def test_a_table_of_limits_is_read_alike(verb):
    data = TABLE.rename(columns={COLUMN: "xylene (ppb)"})
    limits = pd.DataFrame({"agent": ["benzene", "Xylene"], "oel": [1, 0.0015], "unit": "ppm"})
    assert_same_figures(run(verb, data, "xylene", oel=limits), run(verb, data, "xylene", oel=1.5))


@pytest.mark.parametrize("verb", WITH_LIMIT)
def test_durations_are_never_passed_over_beside_a_limit(verb):
    data = TABLE.assign(minutes=720)
    if verb in ("decide", "audit", "regress"):
        with pytest.raises(nd.InputError, match='duration="minutes"'):
            run(verb, data, oel=5)
    else:
        assert 'duration="minutes"' in " ".join(run(verb, data, oel=5).details())
    assert_same_figures(run(verb, data, oel=5, duration="none"), run(verb, oel=5))


@pytest.mark.parametrize("verb", NAMING)
def test_area_samples_and_overlapping_pumps_stop_every_verb(verb):
    with pytest.raises(nd.InputError, match="not pooled"):
        run(verb, TABLE.assign(type=np.tile(["personal", "personal", "area"], 16)))
    with pytest.raises(nd.InputError, match="time twice"):
        run(verb, in_parts([1, 1], minutes=[480, 470]), sample="id", duration="minutes")


@pytest.mark.parametrize("verb", [name for name in NAMING if name != "read"])
def test_the_remedy_for_real_zeros_works(verb):
    data = TABLE.assign(**{COLUMN: TABLE[COLUMN] - TABLE[COLUMN].min()})
    groups = () if verb != "impute" else ("plant", "task")
    with pytest.raises(nd.InputError, match='dist="normal"') as caught:
        run(verb, data, groups=groups)
    assert ("km" in str(caught.value)) == (verb in ("fit", "compare"))
    assert run(verb, data, groups=groups, dist="normal").summary()["estimate"].notna().any()


@pytest.mark.parametrize("verb", ["fit", "decide", "model", "trend", "contrast", "regress"])
def test_a_report_cuts_no_group(verb):
    many = pd.concat([TABLE[:8].assign(plant=f"plant {i}") for i in range(65)])
    quick = {"model": "mle", "trend": "kendall", "contrast": "peto"}
    result = run(verb, many, groups="plant", **({"method": quick[verb]} if verb in quick else {}))
    assert "the result table has all" in " ".join(repr(result).split())
    page = to_html(result, pictures=False).partition("The whole result table")[0]
    assert "the result table has all" not in page
    assert all(f">plant {i}<" in page for i in range(65))


@pytest.mark.parametrize("verb", [*NAMING, "cluster"])
def test_what_was_assumed_or_left_out_is_in_the_table(verb, tmp_path):
    path, where = tmp_path / "a.csv", "site!=Süd"
    table = pd.read_csv(SAMPLES[verb].path) if verb == "cluster" else TABLE
    table.assign(site=["Süd"] + ["Nord"] * (len(table) - 1)).to_csv(
        path, index=False, encoding="cp1252"
    )
    options = {"where": where, "drop_columns": "site"}
    result = SAMPLES[verb].run(path, **options) if verb == "cluster" else run(verb, path, **options)
    notes = " ".join(result.summary().note)
    assert "cp1252" in notes
    assert "not selected" in notes
