"""A paper's printed figures, and whether a run reproduces them."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from nondetect.errors import InputError, spelt
from nondetect.measurements import Floats
from nondetect.reading import Source, Table, read_table
from nondetect.replication.inputs.files import path_of, read_text
from nondetect.replication.inputs.pasted import Document
from nondetect.replication.inputs.printed import printed_results
from nondetect.results.draws import HOPELESS_ESS, HOPELESS_RHAT, scalars
from nondetect.results.sampling import Run
from nondetect.words import some

ERRORS_ALLOWED = 4
PRINTED_SUFFIXES = (".txt", ".odc", ".log", ".out", ".rout", ".md", "")
BUGS_DIGITS = 4
ROUNDING_NOISE, BUGS_LEAST_SD = 1e-13, 1e-10
ASSUMED_ESS = 1000  # of the paper's run, unless it prints that or its Monte Carlo error
# Headings, without spaces and punctuation, and the figures that their cells hold.
HEADINGS = {
    r"(node|parameter|quantity|variable|name|term)s?|": ("node",),
    r"(posterior)?mean|muvect": ("mean",),
    r"(posterior)?(sd|stddev|standarddeviation)|sdvect": ("sd",),
    r"(posterior)?meansd": ("mean", "sd"),
    r"(posterior)?median|estimate": ("median",),
    r"lower.*|l\d+%?cr?i": ("lower",),
    r"upper.*|u\d+%?cr?i": ("upper",),
    r"(\d+%)?(cr?i|(credible)?interval)": ("lower", "upper"),
    r"mean\d+%(cr?i|interval)": ("mean", "lower", "upper"),
    r"median\d+%(cr?i|interval)": ("median", "lower", "upper"),
    r"mcerror|mcse(mean)?|timeseriesse": ("error",),
    r"ess(bulk)?|neff": ("ess",),
}
PERCENTILE = re.compile(r"(?:val|q|x)?(\d+(?:[.,]\d+)?)(?:%|pc)|q(\d+(?:\.\d+)?)")
NUMBER = re.compile(r"(?<![\d.])-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
COLUMNS = ["quantity", "figure", "published", "found", "allowed", "verdict"]


@dataclass(frozen=True)
class Printed:
    """One figure. `probability` is set for a quantile; `ess` and `error` are the paper's own."""

    node: str
    figure: str
    text: str
    probability: float | None
    ess: float | None
    error: float | None


def read_published(source: Source, level: float) -> list[Printed]:
    table = read_table(_unless_printed(source))
    meanings = {heading: _meaning(heading) for heading in table.columns}
    label = next((h for h, m in meanings.items() if m == ("node",)), next(iter(table.columns)))
    columns = {h: table.text(h).to_pylist() for h, m in meanings.items() if m and h != label}
    decimal_point = any("." in (cell or "") for cells in columns.values() for cell in cells)
    printed = []
    for row, node in enumerate(table.text(label).to_pylist()):
        figures: dict[str, tuple[str, float | None]] = {}
        for heading, cells in columns.items():
            if node and cells[row] and meanings[heading] != ("node",):
                numbers = _numbers(table, heading, row, meanings[heading], decimal_point)
                for figure, text in zip(meanings[heading], numbers, strict=False):
                    figures[figure] = text, _probability(figure, heading, level)
        ess, error = (float(figures.pop(key, ("0",))[0]) or None for key in ("ess", "error"))
        name = "".join(str(node).split())
        printed += [Printed(name, key, *figure, ess, error) for key, figure in figures.items()]
    if not printed:
        raise InputError(
            "The published table needs a column of nodes, and one or more of mean, sd, median, "
            f"lower, upper or a percentile such as 2.5%. It has: {', '.join(table.columns)}."
        )
    return printed


def _unless_printed(source: Source) -> Source:
    """A table that was printed in a log or a console becomes a DataFrame."""
    if not isinstance(source, str | os.PathLike):
        return source
    path = path_of(source, "\n")
    if path and path.suffix.lower() not in PRINTED_SUFFIXES:
        return source
    runs = printed_results(Document.of(read_text(path) if path else str(source)).plain)
    if len(runs) > 1:
        lines = some([str(run.line) for run in runs])
        raise InputError(f"`against` has tables of several runs, on lines {lines}. Keep one.")
    return runs[0].frame() if runs else source


def compare(printed: list[Printed], run: Run) -> pd.DataFrame:
    """A row for each printed figure. `allowed` is the largest difference that would pass."""
    return pd.DataFrame(list(_rows(printed, dict(scalars(run.draws)), run)), columns=COLUMNS)


def compare_nearest(
    tables: Mapping[int, list[Printed]], run: Run
) -> tuple[pd.DataFrame, list[str]]:
    """A document often prints the results of variants too. Also says which line's were taken."""
    each = {line: compare(table, run) for line, table in tables.items()}
    line = max(each, key=lambda line: (each[line]["verdict"] == "reproduced").mean())
    said = (
        f"Of {len(each)} printed tables, that of line {line} agrees best, and is the one compared. "
        "Name another as in `choose=results1`."
    )
    return each[line], [spelt(said)] if len(each) > 1 else []


def gap_shares(comparison: pd.DataFrame) -> pd.Series:
    """Found less published, as a share of the gap that is allowed."""
    return (comparison["found"] - comparison["published"].astype(float)) / comparison["allowed"]


def worst_first(comparison: pd.DataFrame) -> pd.DataFrame:
    order = gap_shares(comparison).abs().sort_values(ascending=False, na_position="first")
    return comparison.loc[order.index]


def _rows(
    printed: list[Printed], draws: Mapping[str, Floats], run: Run
) -> Iterator[tuple[object, ...]]:
    for each, rounding in zip(printed, _roundings(printed), strict=True):
        if each.node not in draws:
            yield each.node, each.figure, each.text, np.nan, np.nan, "no such node"
            continue
        values, diagnosis = draws[each.node].ravel(), run.diagnoses[each.node]
        sd, wanted = values.std(ddof=1), float(each.text)
        theirs = each.ess or (sd and each.error and (sd / each.error) ** 2) or ASSUMED_ESS
        # The error of the difference between the two runs, in units of one draw's.
        scale = ERRORS_ALLOWED * np.sqrt(1 / np.fmin(diagnosis.ess, values.size) + 1 / theirs)
        if (p := each.probability) is not None:
            reach = scale * np.sqrt(p * (1 - p))
            levels = np.clip([p, p - reach, p + reach], 0, 1)
            found, low, high = np.quantile(values, levels, method="inverted_cdf")
            allowed = high - found if wanted > found else found - low
        elif each.figure == "sd":
            found, allowed = sd, scale * ((values - values.mean()) ** 2).std() / (2 * sd or 1)
            allowed += sd * scale**2 / 2  # from the error of the mean, which a fair coin's SD has
        else:
            found, allowed = values.mean(), scale * sd
        if p is None and not sd and values[0] in (0, 1):  # an event too rare to have come up
            allowed = scale if each.figure == "sd" else scale**2
        allowed += rounding
        if np.abs(values).max() < ROUNDING_NOISE:  # as in a sum that is constrained to be zero
            allowed = max(allowed, BUGS_LEAST_SD)
        verdict = "reproduced" if abs(wanted - found) <= allowed else "differs"
        if diagnosis.rhat > HOPELESS_RHAT or diagnosis.ess < HOPELESS_ESS:
            found, allowed, verdict = np.nan, np.nan, "not converged"
        yield each.node, each.figure, each.text, found, allowed, verdict


def _roundings(printed: list[Printed]) -> Floats:
    """Half of each figure's last place. Spreadsheets and DataFrames drop trailing zeros, so they
    are put back as far as the column's decimal places and significant figures both reach."""
    numbers = [Decimal(each.text).as_tuple() for each in printed]
    own = pd.DataFrame([(x.exponent, len(x.digits)) for x in numbers], columns=["place", "digits"])
    columns = own.groupby(np.array([each.figure for each in printed]))
    by_digits = own["place"] + own["digits"] - columns["digits"].transform("max")
    place = np.maximum(columns["place"].transform("min").to_numpy(), by_digits)
    # BUGS prints four significant digits, and pads them: 1889.7 becomes 1890.0.
    if all(
        len(Decimal(each.text).normalize().as_tuple().digits) <= BUGS_DIGITS for each in printed
    ):
        padded = own["digits"] + own["place"] >= BUGS_DIGITS
        place = np.where(
            padded, np.maximum(place, own["place"] + own["digits"] - BUGS_DIGITS), place
        )
    return 10.0**place / 2


def _meaning(heading: str) -> tuple[str, ...]:
    if found := PERCENTILE.fullmatch("".join(heading.casefold().split())):
        percent = float((found[1] or found[2]).replace(",", "."))
        return (f"{percent:g}%",) * (0 < percent < 100)
    word = re.sub(r"[^a-z0-9%]", "", heading.casefold())
    return next((held for pattern, held in HEADINGS.items() if re.fullmatch(pattern, word)), ())


def _probability(figure: str, heading: str, level: float) -> float | None:
    if figure.endswith("%"):
        return float(figure[:-1]) / 100
    if stated := re.search(r"(?<![\d.])([5-9]\d)(?![\d.])", heading):
        level = int(stated[1]) / 100
    return {"median": 0.5, "lower": (1 - level) / 2, "upper": (1 + level) / 2}.get(figure)


def _numbers(
    table: Table, heading: str, row: int, figures: tuple[str, ...], decimal_point: bool
) -> list[str]:
    """A number alone must be plain: accountants write a minus as brackets, or after it."""
    text = Document.of(table.text(heading)[row].as_py()).text
    text = re.sub(r"(^|[(\[,;]|to)(\s*-)\s+", r"\1\2", text)
    if len(figures) == 1:
        text = text.rstrip("* ").strip("()" if figures in (("sd",), ("error",)) else " ")
        thousands = decimal_point and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
        text = text.replace(",", "" if thousands else ".")
        numbers = [text] if NUMBER.fullmatch(text.removeprefix("+")) else []
    else:
        numbers = [] if re.search("[<>]", text) else NUMBER.findall(text)
    if len(numbers) != len(figures) and text.casefold() not in ("na", "nan", "-", "n/a"):
        count = "one number" if len(figures) == 1 else f"{len(figures)} numbers"
        at = np.arange(len(table.row)) == row
        table.refuse(heading, at, f'under "{heading}" is not {count}.')
    return numbers
