"""Where the table lies in a file: below any title, and above any totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from nondetect.reading.headers import describes_another, is_bare_result, names_analytes
from nondetect.reading.qualifiers import Mark, mark_of
from nondetect.reading.units import is_unit
from nondetect.reading.vocabulary import pattern
from nondetect.reading.words import folded

SAMPLED_ROWS = 200  # The header must be among these.

VALUE = re.compile(
    r"[<>≤≥\[\s]*[-+]?[.,]?\d[\d.,\s]*(?:[eE][-+]?\d+)?(?:-[\d.,]+\]|\s?[UJuj]{1,2}|±[\d.,\s]+|\*+)?"
)
TITLE = re.compile(r"#.*|sep=.?|.*:.*|\S+(?: \S+){2,}|.*\breport\b.*", re.I | re.S)
SUMMARY, MAYBE_SUMMARY = (re.compile(f"{pattern(x)}:?") for x in ("summary", "maybe_summary"))
COMMON_ANALYTE = re.compile(pattern("analyte"))
LEGEND = re.compile(r":$|^\S{1,5}( ?[=:]| -) [^\W\d]")  # "Notes:" and "U = undetected"
SENTENCE = re.compile(r"^[*#]|^\w+ ?[=:]|:$|(?<!\betc)(?<!\.\w)\.$")  # not "..., n.e.c."

type Row = Sequence[str]


def is_value(cell: str) -> bool:
    if cell[:1].isalpha() and len(cell) > 1 and len(cell) < 20:
        return cell[0] in "nNbB" and Mark.BELOW in mark_of(re.sub(r"[\d.,]+\)?$", "", cell))
    return VALUE.fullmatch(cell) is not None or cell[:2].lower() in ("<l", "<d", "<m", "<r")


def is_result(cell: str) -> bool:
    """Such as 1.2, <0.5, ND or 2 mg/L, but not 31.03.2024."""
    unit = cell.lstrip("<>0123456789., ")
    dated = re.match(r"\d+\.\d\d?\.\d", cell)
    return not dated and (is_value(cell) or (unit != cell and is_unit(unit)))


def like_ids(labels: Sequence[str]) -> list[bool]:
    """Which are like S12, a date, or "Site 1" beside "Site 2". "95% UCL" is not."""
    stems = [re.findall(r"[^\W\d_]{3,}", label.casefold())[:1] for label in labels]
    counts = Counter(stem[0] for stem in stems if stem)
    digits = [len(re.findall(r"\d", label)) for label in labels]
    return [
        n > 0 and (not stem or counts[stem[0]] > 1 or n > 4 or not re.search("[ %]", label))
        for label, stem, n in zip(labels, stems, digits, strict=True)
    ]


def header_under_heading(rows: Sequence[Row]) -> int | None:
    """A laboratory's heading may name the samples, above a header that describes the analytes."""
    for index, row in enumerate(rows[:40]):
        if index and not any(map(is_value, row)) and any(map(names_analytes, row[:3])):
            own = (
                j for j, x in enumerate(row) if row.count(x) == 1 and x and not is_bare_result(x)
            )
            last = max(own, default=len(row))
            headed = any(sum(map(bool, line[last + 1 :])) > 1 for line in rows[:index])
            return index if headed and any(map(describes_another, row)) else None
    return None


def header_index(rows: Sequence[Row]) -> int:
    """The first row that names the columns in use, unless it proves to be part of a preamble."""
    if (index := header_under_heading(rows)) is not None:
        return index
    filled = {
        i: {j for j, cell in enumerate(row) if cell} for i, row in enumerate(rows) if any(row)
    }
    order = list(filled)
    body = order[len(order) // 2 :]
    uses = Counter(column for i in body for column in filled[i])
    usual = {column for column, count in uses.items() if 2 * count > len(body)}
    if len(usual) > 1:
        usual.discard(0)  # R and pandas give their row names no header.
    covering = [i for i in order if len(filled[i] & usual) >= 0.8 * len(usual)] or order or [0]
    header = covering[0]
    for later, following in pairwise(covering[1:30]):
        if _supersedes(rows[header:later], rows[later], rows[following]):
            header = later
    return header


def _supersedes(above: Sequence[Row], row: Row, below: Row) -> bool:
    """Whether `row` is the header, and the rows `above` are titles or lines like "Client, Acme"."""
    if any(map(is_value, row)) or is_units_row(row, below):
        return False
    earlier = [line for line in above if any(line)]
    numeric = [j for j, cell in enumerate(below) if is_value(cell)]
    data = sum(any(is_value(line[j]) for j in numeric if j < len(line)) for line in earlier[1:])
    if 2 * data >= len(earlier):
        return False
    widest, width = max(sum(map(bool, line)) for line in earlier), sum(map(bool, row))
    if width > widest and (widest == 1 or not any(above[-1])):
        return True
    named = numeric and all(j < len(row) and mark_of(row[j]) & Mark.UNKNOWN for j in numeric)
    first = next(filter(None, earlier[0]))
    title = TITLE.fullmatch(first) and (widest == 1 or first[0] == "#" or first[-1] == ":")
    return bool(named and width >= widest and (title or not any(above[-1])))


def is_units_row(row: Row, below: Row) -> bool:
    """Whether a row has units, and nothing else, above the numbers of the next."""
    over = [cell.strip("()[]") for cell, x in zip(row, below, strict=False) if is_value(x)]
    return any(map(is_unit, over)) and not any(map(is_value, row))


def is_name(row: Row) -> bool:
    """Whether a row could list something by its name alone, however many words that has."""
    first, *others = filter(None, row)
    return not (others or SENTENCE.search(first) or SUMMARY.fullmatch(folded(first)))


def footer(rows: Sequence[Row]) -> int:
    """How many of these last rows are totals or footnotes."""
    full = (row for row in rows if sum(map(bool, row)) > 1)
    wordiest = max((len(next(filter(None, row)).split()) for row in full), default=0)
    notes, totals = 0, []
    for i in reversed(range(2, len(rows))):
        cells = [(j, cell) for j, cell in enumerate(rows[i]) if cell]
        (column, first), label = cells[0], folded(cells[0][1])
        prose = len(first.split()) > max(3, 2 * wordiest) or LEGEND.search(first)
        # "Total" is also a sample's fraction, but then it recurs, or follows "Dissolved".
        new = not any(folded(row[column]) in (label, "dissolved") for row in rows[:i])
        if len(cells) == 1 and (
            re.match(r"\*|#(?!N/A|[A-Z/0]+[!?])", first) or (len(rows[i]) > 1 and prose)
        ):
            notes += 1
        elif new and (SUMMARY.fullmatch(label) or MAYBE_SUMMARY.fullmatch(label)):
            totals.append((label, notes))
        else:
            break
    if len(totals) == 1 and MAYBE_SUMMARY.fullmatch(totals[0][0]):
        return totals[0][1]  # only the notes below it
    return notes + len(totals)
