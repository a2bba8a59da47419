"""`nada`: NADA's cenken, with a note wherever it misleads."""

from functools import partial

import numpy as np

from nondetect.bridges import r
from nondetect.measurements import Bools
from nondetect.ranks.kendall import kendall
from nondetect.ranks.significance import p_cell
from nondetect.results.groups import each_group, place_groups
from nondetect.results.table import Rows
from nondetect.trends.inputs.series import Series
from nondetect.trends.methods.caveats import empty_rows, fill_slopes
from nondetect.words import rounded

MOST_ROWS = 1500  # Its time and memory grow with the square of the rows; these take a minute.
AGREE_WITHIN = 0.05  # of p


def fit_nada(series: Series, possible: Bools, jobs: int | None, scheduler: str | None) -> Rows:
    rows, groups = empty_rows(series, "nada", ["tau", "p"]), np.flatnonzero(possible).tolist()
    if series.season_name or series.terms:
        rows.note("NADA's cenken takes neither seasons nor covariates; see kendall.")
    elif series.data.labels:
        tasks = [series.only(group) for group in groups]
        fit_one = partial(_cenken, rows.quantities, here=True)
        answers = each_group("nada", fit_one, tasks, jobs, scheduler)
        place_groups(rows, dict(zip(groups, answers, strict=True)))
    elif groups:
        rows = _cenken(rows.quantities, series.only(0))
    return rows


def _cenken(quantities: tuple[str, ...], series: Series, here: bool = False) -> Rows:
    rows, data = Rows.empty("nada", quantities), series.normal
    if not (data.detected | data.below).all():
        rows.note(r.ONLY_NON_DETECTS)
        return rows
    if len(data) > MOST_ROWS:
        rows.note(f"NADA's cenken is not run on more than {MOST_ROWS:,} rows; see kendall.")
        return rows
    obs, censored = r.nada_columns(data)
    # cenken lowers each limit by a thousandth of the least value, which must be above zero.
    if series.family.on_logs or obs.min() <= 0:
        obs = obs - obs.min() + (np.ptp(obs) or 1) / 1000
    answer = r.call("nada_kendall", here=here, obs=obs, censored=censored, time=series.time)
    tau, p, slope = (answer.values[name][0] for name in ("tau", "p", "slope"))
    rows.fill("tau", estimate=tau)
    rows.fill("p", estimate=p)
    fill_slopes(rows, np.array([[slope], [np.nan], [np.nan]]))
    for said in answer.remarks:
        rows.note(said)
    rows.note("NADA gives no interval for the slope.", quantities=series.slopes)
    ours = kendall(series.time, (data.lower, data.upper))
    if not abs(p - ours.p[0]) <= AGREE_WITHIN * ours.p[0] + 1e-12:
        rows.note(
            "NADA's p misleads here: its variance of S is not that of these ties and "
            f"detection limits. With the right variance, p is {p_cell(ours.p[0])}.",
            quantities=["p"],
        )
    if not abs(tau - ours.tau[0]) < 1e-9:
        said = f"NADA miscounts the pairs here; tau is {rounded(ours.tau[0])}."
        rows.note(said, quantities=["tau"])
    if data.detected.sum() < 2:
        rows.note(
            "With one detect, NADA's slope only reflects the detection limits.", 0, series.slopes
        )
    return rows
