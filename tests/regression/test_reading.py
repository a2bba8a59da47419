"""Tables as laboratories write them give the answer of a clean one."""

import numpy as np
import pandas as pd
import pytest

import nondetect as nd
from regression.simulated import COLUMNS, logs, survey
from support import interval, row

CLEAN = survey(40)[["job", "thc", "xylene"]]
(LOG_X, X_SEEN), (LOG_Y, Y_SEEN) = logs(CLEAN.thc), logs(CLEAN.xylene)
X, Y = np.exp(LOG_X), np.exp(LOG_Y)
PLAIN = CLEAN.assign(thc=X, xylene=Y)
IN_PPM = np.arange(40) % 3 == 0
SCALE, UNITS = np.where(IN_PPM, 1e-3, 1), np.where(IN_PPM, "ppm", "ppb")
FLAGS = {"thc_flag": np.where(X_SEEN, "", "U"), "xylene_flag": np.where(Y_SEEN, "", "<")}
LONG = CLEAN.assign(id=range(40)).melt(["id", "job"], var_name="analyte", value_name="result")
MIXED = PLAIN.assign(thc=X * SCALE, xylene=Y * SCALE, unit=UNITS, **FLAGS)


def line(table, **options):
    result = nd.regress(table, method="mle", **COLUMNS | options)
    return [interval(result, name) for name in ("intercept", "slope")]


@pytest.fixture(scope="module")
def clean():
    return line(CLEAN)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (PLAIN.assign(**FLAGS), {}),
        (PLAIN.assign(thc_detected=X_SEEN, flag=~Y_SEEN), {"y_flag": "flag"}),
        (CLEAN.assign(xylene=CLEAN.xylene.where(Y_SEEN, "ND"), xylene_lod=Y / (1 + Y_SEEN)), {}),
        (
            CLEAN.assign(xylene=np.where(Y_SEEN, Y, np.nan), lod=Y / (1 + Y_SEEN)),
            {"y_limit": "lod", "codes": "empty=below"},
        ),
        (
            CLEAN.assign(xylene=CLEAN.xylene.where(Y_SEEN, "ND"), lod=Y / (1 + Y_SEEN) / 1000),
            {"y_limit": "lod", "y_unit": "ppb", "y_limit_unit": "ppm"},
        ),
        (
            PLAIN.assign(thc=X / (2 - X_SEEN), xylene=Y / (2 - Y_SEEN), a=~X_SEEN, b=Y_SEEN),
            {"x_flag": "a", "y_detected": "b", "filled": "half"},
        ),
        (MIXED, {}),
        (MIXED, {"y_unit": "unit"}),
        (MIXED.assign(thc=X).rename(columns={"thc": "thc (ppb)"}), {}),
        (PLAIN.assign(thc=X / 1000, **FLAGS), {"x_unit": "ppm", "y_unit": "ppb", "to_unit": "ppb"}),
        (PLAIN.assign(flag="U", **FLAGS), {"drop_columns": "flag"}),
        (LONG.sample(frac=1, random_state=0), {"sample": "id"}),
        (LONG.replace("thc", "1,3-butadiene"), {"sample": "id", "x": ["1,3-butadiene"]}),
        (
            LONG.assign(result=np.r_[X, Y], wind=3.5, flag=~np.r_[X_SEEN, Y_SEEN] * 1),
            {"sample": "id", "value": "result", "x_flag": "flag", "y_flag": "flag"},
        ),
        (CLEAN.rename(columns={"job": "agent"}), {"group": "agent"}),
        (CLEAN.rename(columns={"thc": "1,3-butadiene"}), {"x": ["1,3-butadiene"]}),
    ],
)
def test_flags_limits_and_units_read_like_signs(clean, table, options):
    np.testing.assert_allclose(line(table, **options), clean, atol=1e-4)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PLAIN.assign(flag=FLAGS["xylene_flag"]), {}, 'may give the flag of "thc".*x_flag='),
        (PLAIN, {"filled": "half"}, "needs flags or detection limits"),
        (LONG, {}, 'a row for each "analyte".*sample='),
        (LONG, {"sample": "job"}, "thc: rows 1 and 5 are of one sample"),
        (LONG, {"sample": "id", "y": "xylen"}, 'Did you mean "xylene"'),
        (LONG.assign(job=range(80)), {"sample": "id", "group": "job"}, "another row of its sample"),
        (
            LONG.assign(id=LONG.id.where(LONG.id > 0)),
            {"sample": "id"},
            "row 1.*does not say which sample",
        ),
        (MIXED.replace("ppm", "mg/m3"), {}, "cannot be converted"),
        (MIXED, {"method": "gibbs", "oel": 50}, "that of oel= is unclear"),
    ],
)
def test_an_unclear_table_is_refused(table, options, message):
    with pytest.raises(nd.InputError, match=message):
        nd.regress(table, **COLUMNS | options)


def test_an_empty_cell_beside_marked_non_detects_is_missing_even_with_a_limit():
    frame = CLEAN.assign(xylene=CLEAN.xylene.where(Y_SEEN, "ND"))
    frame.loc[np.flatnonzero(Y_SEEN)[:3], "xylene"] = None
    result = nd.regress(frame, y_limit=Y.min(), method="mle", **COLUMNS)
    assert [row(result, q).estimate for q in ("n_missing", "n_censored")] == [3, (~Y_SEEN).sum()]


def test_units_reach_the_limit_the_predictions_and_the_completed_data():
    result = nd.regress(MIXED, group="job", oel="0.05 ppm", **COLUMNS)
    expected = nd.regress(CLEAN, group="job", oel=50, **COLUMNS)
    risks = [r.summary().query("quantity == 'risk'").estimate for r in (result, expected)]
    np.testing.assert_allclose(*risks, atol=0.03)
    assert "limit of 50 ppb" in " ".join(result.findings())
    assert "thc and xylene: Converted ppm to ppb." in result.details()

    new = result.predict(pd.DataFrame({"THC (ppm)": [0.2], "Job": "JOB  1"}))
    assert new.estimate[0] == pytest.approx(result.predict(["200 ppb"], "job 1").estimate[0])
    assert new.note[0] == ""
    with pytest.raises(nd.InputError, match="unit of the new rows"):
        result.predict([200])

    filled = result.completed(1)
    assert list(filled)[:4] == ["imputation", "job", "thc (ppb)", "xylene (ppb)"]
    assert list(filled)[4:] == ["thc_imputed", "xylene_imputed"]
    np.testing.assert_allclose(filled["thc (ppb)"][~filled.thc_imputed], X[X_SEEN])


def test_a_table_with_a_row_for_each_chemical_is_paired_by_sample():
    table = LONG.assign(
        result=np.r_[X * SCALE, Y],
        qualifier=np.concatenate([*FLAGS.values()]),
        units=np.r_[UNITS, ["ppb"] * 40],
        oel=np.repeat([9999, 50], 40),
    )
    table = pd.concat([table.drop([0, 41]), table[:5].assign(analyte="benzene")])
    result = nd.regress(table, sample="id", group="job", oel="oel", **COLUMNS)
    wide = CLEAN.copy()
    wide.loc[0, "thc"] = wide.loc[1, "xylene"] = None
    expected = nd.regress(wide, group="job", oel=50, **COLUMNS)
    ours, theirs = (r.problem.sample.in_order() for r in (result, expected))
    for name in ("lower", "upper", "group"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-12)
    assert list(result.problem.oel) == [50] * 4
    assert result.details()[0].startswith("83 rows read, 78 used as 40 samples in 4 groups")
    assert result.details()[0].endswith("Left out: 5 of other analytes.")
    new = result.predict(["0.2 ppm"]).estimate
    np.testing.assert_allclose(new, expected.predict([200]).estimate, 0.2)
    filled = result.completed(1).set_index("id").sort_index()
    np.testing.assert_allclose(filled["thc (ppb)"][1:][X_SEEN[1:]], X[1:][X_SEEN[1:]])
