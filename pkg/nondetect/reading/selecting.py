"""Which rows are samples: not blanks or spikes, nor limits or summaries."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from nondetect.measurements import Floats
from nondetect.reading.cells import Cells
from nondetect.reading.codes import Fault
from nondetect.reading.headers import names_analytes, says
from nondetect.reading.margins import MAYBE_SUMMARY, SUMMARY, is_result, like_ids
from nondetect.reading.qualifiers import Mark, mark_of
from nondetect.reading.table import Table
from nondetect.reading.vocabulary import pattern
from nondetect.reading.words import folded

CONTROL = "for quality control"
NO_SAMPLE = "that are not samples"
ENDS = 15  # rows at the head, and at the foot
ODD = "is unlike the samples, and may be an exposure limit or a summary."
ROUND = re.compile(r"\d5?")  # the digits of limits such as 50, 0.1, 2.5 and 85


def field_results(table: Table) -> Table:
    """Without quality-control rows and summaries, unless `where` asked for them."""
    for name, listed in table.layout.code_lists(table.columns).items():
        if name not in table.chosen and listed.has_controls:
            cells, which = table.distinct(name)
            said = [table.codes.meaning(name, f"{name}:{cell}") for cell in cells]
            control = [not own and listed.is_control(x) for x, own in zip(cells, said, strict=True)]
            table = table.without(np.array(control, bool)[which], CONTROL)
    if table.layout.producer or len(table.columns) < 2:
        return table
    for name in (x for x in table.columns if table.is_text(x) and x not in table.chosen):
        if says(name, "of_samples"):
            table = table.without(table.matches(name, pattern("quality_control")), CONTROL)
        # A mean may follow each group. Under "workload", though, average is a category.
        if name in _labels(table) and says(name, "label"):
            summaries = table.matches(name, pattern("statistic"))
            table = table.without(summaries & (summaries.mean() <= 0.5), NO_SAMPLE)
    return table


def without_odd_rows(
    table: Table, whole: Table, values: Sequence[str]
) -> tuple[Table, list[Fault]]:
    """A row at the head or foot of `whole` that is unlike the samples is a question."""
    names = [name for name in _labels(whole) if name not in {*values, *table.chosen}]
    faults: dict[int, Fault] = {}
    for name in [] if whole.layout.producer or whole.places else names:
        for index in _odd_places(whole, name, values):
            row = whole.row[index]
            code = whole.text(name)[index].as_py() or f"row {row}"
            faults.setdefault(row, Fault(name, ODD, np.zeros(0, bool), code, ("detect", "missing")))
    said = {row: table.codes.meaning(x.column, x.code) for row, x in faults.items()}
    gone = [row for row in said if said[row] == "missing"]
    table = table.without(np.isin(table.row, gone), NO_SAMPLE) if gone else table
    return table, [x._replace(rows=table.row == row) for row, x in faults.items() if not said[row]]


def _odd_places(table: Table, name: str, values: Sequence[str]) -> list[int]:
    size = len(table.row)
    ends = sorted({*range(min(size, ENDS)), *range(max(size - ENDS, 0), size)})
    lines = [dict(zip(table.columns, line, strict=True)) for line in table.lines(ends)]
    labels = [line[name] for line in lines]
    counts, ids = Counter(labels), like_ids(labels)
    stems = [re.sub(r"[\W\d_]", "", label.casefold()) for label in labels]
    by_ids = sum(ids) >= max(3, len(ids) / 3)
    # What samples have, and limits lack: dates, tasks and the like.
    texts = [x for x in table.columns if x not in (name, *values) and table.is_text(x)]
    usual = [x for x in texts if sum(bool(line[x]) for line in lines) >= max(3, 0.7 * len(ends))]
    usual = [x for x in usual if not any(is_result(line[x]) for line in lines)]
    details = [x for x in usual if not says(x, "describing", "analyte")]
    varied = [x for x in details if len({line[x] for line in lines}) > 2]
    leads = name == next(iter(table.columns)) or says(name, "of_samples")

    def is_odd(i: int) -> bool:
        label, others = folded(labels[i]), labels[:i] + labels[i + 1 :]
        if counts[labels[i]] > 1 and (label or not by_ids):
            return False
        worded = SUMMARY.fullmatch(label) or says(label, "standard", "named_limit")
        worded = (worded or "limit" in label) and len(label) > 2 and mark_of(label) == Mark.UNKNOWN
        if (worded and (by_ids or not ids[i])) or (by_ids and MAYBE_SUMMARY.fullmatch(label)):
            return True
        if not leads or names_analytes(name):
            return False
        if varied and all(re.search(r"\w", lines[i][x]) for x in varied):
            return by_ids and not ids[i] and _stands_apart(table, values[0], ends[i])
        if ids[i] and by_ids:  # "EN689" below S1 to S9
            lone = len({*stems[:i], *stems[i + 1 :]}) == 1 and stems.count(stems[i]) == 1
            return lone and (
                not any(lines[i][x] for x in details) or _stands_apart(table, values[0], ends[i])
            )
        bare = details and not any(re.search(r"\w", lines[i][x]) for x in details)
        long = size > 2 and len(label) > 2 * max(map(len, others), default=0) + 2
        return bool(
            by_ids or bare or long or (len(label) > 2 and _stands_apart(table, values[0], ends[i]))
        )

    found: set[int] = set()
    for run in (range(len(ends)), reversed(range(len(ends)))):
        found |= {*takewhile(is_odd, run)}
    cells = {i: "".join(lines[i][x] for x in values) for i in sorted(found)}
    return [ends[i] for i, text in cells.items() if re.search(r"\d", text) and "<" not in text]


def _stands_apart(table: Table, name: str, index: int) -> bool:
    """Whether a row's place or number is that of a limit or a summary, whatever it is called."""
    if not 3 < len(table.row) < 10_000:
        return False
    cells = Cells.of(table.columns[name], table.decimal)
    own, rest = cells.number[index], np.arange(len(table.row)) != index
    others = cells.number[rest & (cells.number > 0)]
    if not own > 0 or len(others) < 3:
        return False
    if table.gaps and table.gaps[0] == table.gaps[-1] - len(table.gaps) + 1:
        beyond = (table.row > table.gaps[0]) == (table.row[index] > table.gaps[0])
        if beyond.sum() <= len(table.row) / 4:  # The only gap sets it off.
            return True
    detects = cells.number[rest & (cells.number > 0) & (cells.marks == 0)]
    return len(detects) > 2 and (_is_like_a_limit(own, detects) or _sums_up(own, others, detects))


def _digits(number: float) -> str:
    return f"{number:.5e}"[:7].replace(".", "").rstrip("0")


def _is_like_a_limit(own: float, detects: Floats) -> bool:
    """Round, and the higher above the results the rounder that they are."""
    share = np.mean([bool(ROUND.fullmatch(_digits(x))) for x in detects])
    precise = len(detects) > 3 and not share and np.median([len(_digits(x)) for x in detects]) > 2
    factor = 1 if share <= 0.25 and len(detects) > 3 else 3 if share <= 0.5 else 10
    return bool(ROUND.fullmatch(_digits(own)) and (precise or own >= factor * detects.max()))


def _sums_up(own: float, *lists: Floats) -> bool:
    """A spreadsheet leaves out the cells with "<". Two digits could match by chance."""
    size = len(_digits(own))
    rounding = 0.51 * 10 ** (np.floor(np.log10(own)) + 1 - size)
    found = [y for x in lists for y in (x.mean(), np.exp(np.log(x).mean()), x.max(), x.min())]
    total = any(len(x) > 3 and np.isclose(own, x.sum()) for x in lists)
    return total or (size > 2 and any(abs(own - x) <= rounding for x in found))


def _labels(table: Table) -> list[str]:
    """Those of the first two columns that have text."""
    return list(filter(table.is_text, list(table.columns)[:2])) if len(table.columns) > 1 else []
