"""`read`: show how a table was understood, without fitting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from nondetect.errors import InputError, OpenQuestion
from nondetect.measurements import Floats, Measurements
from nondetect.reading import (
    Data,
    Table,
    analytes_in,
    open_table,
)
from nondetect.reading.decibels import with_decibels
from nondetect.reading.drafting import drafted
from nondetect.records import record
from nondetect.results import display
from nondetect.results.citations import Paragraph
from nondetect.results.outputs import OutputFile
from nondetect.results.result import Result, Wording
from nondetect.results.sentences import describe_data
from nondetect.results.table import Rows, long_table
from nondetect.shifts.options import DataOptions
from nondetect.shifts.samples import read_exposures
from nondetect.verbs import verb
from nondetect.words import counted

EXAMPLES = 5  # rows of each kind
KINDS = np.array(["detect", "below limit", "above limit", "interval"], dtype=object)


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reading(Result):
    """`analytes` are the columns by which the rows were grouped unasked. `layout` is in TOML."""

    wording = "nondetect.inspection:READING"

    data: Measurements
    examples: display.View
    analytes: list[str]
    layout: str = ""

    def measurements(self) -> pd.DataFrame:
        """Each row that was used, as an interval from `lower` to `upper`, with its group."""
        data = self.data
        own = {"row": data.row, "kind": KINDS[_kinds(data)], "lower": data.lower}
        own |= {"upper": data.upper, "unit": "" if data.units is None else data.units[data.group]}
        labels = pd.DataFrame({name: values[data.group] for name, values in data.labels.items()})
        return pd.concat([labels, pd.DataFrame(own)], axis=1)


@verb(
    draft=OutputFile(
        "Write how the file was read to this .toml file, to be edited and given as `layout`.",
        lambda result, _: result.layout.encode(),
        endings=[".toml"],
        edited=True,
        what="the layout",
    )
)
def read(data: Data, /, **reading: Unpack[DataOptions]) -> Reading:
    """Show how a file is understood, without fitting it.

    If the file has several analytes and `by` is not given, each is shown as a group.
    """
    table = open_table(data, reading)
    analytes = [] if reading.get("by") else analytes_in(table, reading)
    analytes = [name for name in analytes if name != table.named(reading.get("total") or "")]
    reading["by"] = reading.get("by") or analytes
    try:
        measured = with_decibels(read_exposures(table, reading, lenient=True))
    except InputError as error:
        error.draft = drafted(table, reading, error.questions).encode()
        raise
    counts = Rows.counting(measured)
    for group, fault in measured.faults.items():
        counts.note_only(fault, group)
    return Reading(
        title=f"{measured.name}: as it was read",
        table=long_table([counts], measured.labels),
        data=measured,
        examples=_examples(table, measured),
        analytes=analytes,
        layout=drafted(table, reading, _open_questions(table, reading) if measured.faults else ()),
    )


def _open_questions(table: Table, reading: DataOptions) -> Sequence[OpenQuestion]:
    """Those of the groups that were set aside."""
    try:
        read_exposures(table, reading, lenient=False)
    except InputError as error:
        return error.questions
    return ()


def _details(result: Reading) -> list[str]:
    return list(result.data.remarks)


def _paragraph(result: Reading) -> Paragraph:
    censored = " Censored values were kept as ranges; no number was put in their place."
    return Paragraph(describe_data(result.data) + censored * (not result.data.detected.all()))


def _views(result: Reading) -> list[display.View]:
    data = result.data
    shown = range(min(data.n_groups, display.MOST_ROWS))
    lines = []
    for group in shown:
        own = data.group == group
        lines.append(
            [
                *(str(values[group]) for values in data.labels.values()),
                f"{np.count_nonzero(own):,}",
                f"{np.count_nonzero(own & ~data.detected):,}",
                _span(data.recorded.compress(own & data.detected)),
                _span(data.recorded.compress(own & (data.below | data.above))),
                "" if data.units is None else data.units[group],
            ]
        )
    caption = f"The first {len(shown)} of {data.n_groups:,} groups"
    header = [*data.labels, "n", "censored", "detects", "detection limits", "unit"]
    caption = caption if len(shown) < data.n_groups else "Measurements"
    return [display.View(caption, header, lines, len(data.labels)), result.examples]


def _findings(result: Reading) -> list[str]:
    data, said = result.data, [result.data.account()]
    if result.analytes:
        said.append(
            f"The table has several analytes. To fit it, give `by={','.join(result.analytes)}` "
            "or choose one with `where`."
        )
    if (wrong := data.not_positive).any():
        said.append(
            f"Zero or negative: {counted(int(wrong.sum()), 'row')}, first row "
            f"{data.row[wrong.argmax()]}. For a lognormal fit, give their `limit`, or say what "
            "they mean, as in `codes=zero=missing`."
        )
    faults = [f"{data.names[group]} cannot be used: {why}" for group, why in data.faults.items()]
    return said + faults[: display.MOST_NOTES]


def _kinds(data: Measurements) -> np.ndarray:
    return np.select([data.detected, data.below, data.above], [0, 1, 2], 3)


def _span(values: Floats) -> str:
    ends = dict.fromkeys([values.min(), values.max()]) if len(values) else {}
    return " to ".join(f"{end:g}" for end in ends)


def _examples(table: Table, data: Measurements) -> display.View:
    """The first rows of each kind, as they were written and as they were understood."""
    kinds = _kinds(data)
    firsts = [np.flatnonzero(kinds == kind)[:EXAMPLES] for kind in range(len(KINDS))]
    places = np.sort(np.concatenate(firsts))
    rows = table.at(data.row[places])
    cells = zip(*(rows.text(name).fill_null("").to_pylist() for name in data.columns), strict=True)
    lines = []
    for i, written in zip(places, cells, strict=True):
        low, high = f"{data.lower[i]:.7g}", f"{data.upper[i]:.7g}"
        meaning = [high, f"below {high}", f"above {low}", f"from {low} to {high}"][kinds[i]]
        unit = "" if data.units is None else data.units[data.group[i]]
        lines.append([str(data.row[i]), *written, f"{meaning} {unit}".strip()])
    added = ", with the shift or total that each begins" if data.joined else ""
    return display.View(
        f"The first rows of each kind{added}", ["row", *data.columns, "read as"], lines
    )


READING = Wording(findings=_findings, details=_details, paragraph=_paragraph, views=_views)
