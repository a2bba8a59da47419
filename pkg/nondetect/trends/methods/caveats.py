"""What a series cannot tell, and the rows that every method fills alike."""

import numpy as np

from nondetect.measurements import Bools, Floats
from nondetect.ranks.order import Order
from nondetect.ranks.significance import benjamini_hochberg
from nondetect.results.notes import NO_VALUES, Note
from nondetect.results.table import INTERVAL, Rows
from nondetect.trends.inputs.series import Series

NO_ORDER = Note(
    "no_order",
    "No result is certainly higher than another: they are all the same, or the detection "
    "limits lie above the detects.",
)
TOO_FEW = Note("too_few", "There are too few different detects to fit a line.")
DEPENDENT = Note(
    "dependent",
    "Samples that are close in time are alike, so p is too small. p_corrected and this method's "
    "interval allow for that, and the other methods do not.",
)
TIED_TO_TIME = Note(
    "tied_to_time", "The covariates change in step with time, so no trend can be told from them."
)


def obstacles(series: Series) -> list[tuple[Bools, Note | str]]:
    """Reasons why a group has no trend by any method, of which the first that applies is given."""
    data, (block, group_of_block) = series.data, series.blocks
    n, size = data.count(), data.n_groups

    def any_below(order: Order) -> Bools:
        return np.bincount(group_of_block[block], order.n_below(block), size) > 0

    one_time = "No season has samples from two different times." if series.season_name else ""
    return [
        (n == 0, NO_VALUES),
        (data.count(data.below) == n, Note("no_detects", "No detects, so no trend can be seen.")),
        (~any_below(Order.of(series.time)), one_time or "All samples are from one time."),
        (~any_below(Order.of((data.lower, data.upper))), NO_ORDER),
    ]


def empty_rows(series: Series, method: str, tests: list[str], effects: bool = False) -> Rows:
    """With several groups, a p-value is followed by its adjusted form."""
    adjusted = ["p_adjusted"] if "p" in tests and series.data.labels else []
    terms = [f"effect[{term}]" for term in series.terms] if effects else []
    return Rows.empty(method, [*tests, *adjusted, *series.slopes, *terms], series.data.n_groups)


def explain(rows: Rows, reasons: list[tuple[Bools, Note | str]]) -> None:
    """Empty each group to which a reason applies, and give the first."""
    for applies, reason in reversed(reasons):
        rows.figures[..., applies] = np.nan
        rows.note_only(reason, applies)


def trusted_p(rows: Rows) -> Floats:
    return rows.get("p_corrected" if "p_corrected" in rows.quantities else "p")


def adjust(rows: Rows) -> None:
    if "p_adjusted" in rows.quantities:
        rows.fill("p_adjusted", estimate=benjamini_hochberg(trusted_p(rows)))


def per_cent(slope: Floats) -> Floats:
    """The change in one unit of time, from a slope of the logs."""
    with np.errstate(over="ignore"):
        return 100 * np.expm1(slope)


def fill_slopes(rows: Rows, slope: Floats) -> None:
    """From (estimate, lower, upper) x group. Without an estimate, only a finite bound is kept."""
    bounded = ~np.isfinite(slope[0])
    slope = np.where(bounded & np.isinf(slope), np.nan, slope)
    rows.figures[INTERVAL, rows.quantities.index("slope")] = slope
    if "change" in rows.quantities:
        change = per_cent(slope)
        vast = (np.isinf(change) & np.isfinite(slope)).any(axis=0)
        rows.figures[INTERVAL, rows.quantities.index("change")] = np.where(vast, np.nan, change)
        rows.note("The slope is too steep to give in per cent.", vast, ["change"])
