"""A column of results, once its own codes have their meanings; and the cells that are suspect."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nondetect.measurements import Bools
from nondetect.reading.cells import FOOTNOTE, Cells, Marks, has
from nondetect.reading.codes import Fault, by_code, code_key
from nondetect.reading.qualifiers import REMARK, Mark
from nondetect.reading.table import UNCLEAR, Table
from nondetect.reading.units import is_unit
from nondetect.reading.words import distinct, folded, matches, truths
from nondetect.words import counted

AROUND = re.compile(r"(\D*?)([-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)(\D*|\s\D*\d)", re.S)
MISSING_CODES = [-999, -9999, -99999, -999999, -999.9, -999.99]
WITHOUT_NUMBER = ("below", "above", "missing")
UNREADABLE = "is not a result such as 1.2, <0.5, >10, ND, 0.5 U or [2-5]. Correct any slip."
SAS_ZERO = (5.39e-79, 5.4e-79)  # as pandas reads it


def read_results(table: Table, name: str, flags: Marks) -> tuple[Cells, list[Fault], list[str]]:
    """The cells, what they leave open, and what was assumed. `flags` are those of their rows."""
    column, codes = table.columns[name], table.codes.among_results(name)
    cells = Cells.of(column, table.decimal)
    if codes and (marked := cells.marks != 0).any():
        texts, which = distinct(table.text(name).filter(marked))
        recoded = pa.array([_recoded(text, codes) for text in texts], pa.string()).take(which)
        column = pc.replace_with_mask(table.text(name), marked, recoded)
        cells = Cells.of(column, table.decimal)
    number, marks, faults, assumed = cells.number, cells.marks, [], []
    if (torn := has(marks, Mark.ABSENT) & has(flags, Mark.BELOW)).any():
        texts, which = table.distinct(name)
        rule = "is no result, but is flagged as a non-detect."
        for cell, rows in by_code(texts, which, torn):
            if code_key(cell) not in codes:
                faults.append(Fault(name, rule, rows, cell, ("below", "missing")))
    number[(number > SAS_ZERO[0]) & (number < SAS_ZERO[1])] = 0
    numeric = {float(code): x for code, x in codes.items() if re.fullmatch(r"-?\d+(\.\d+)?", code)}
    for code in {*numeric, *(MISSING_CODES if (number < -998).any() else ())}:
        rows = (number == code) & (marks == 0)
        if (said := numeric.get(code)) != "detect":
            number[rows] = np.nan
            rows &= ~has(flags, Mark.BELOW | Mark.ABOVE)  # The flag says what it stands for.
            if said:
                meant = Cells.of(pa.array([_recoded("?", {"?": said})]))
                number[rows], marks[rows] = meant.number[0], meant.marks[0]
            else:
                marks[rows] = Mark.ABSENT
                faults.append(Fault(name, "looks like a code.", rows, f"{code:g}", WITHOUT_NUMBER))
    if (unknown := has(marks, Mark.UNKNOWN)).any():
        faults += _unreadable(table, name, unknown)
    if (qualified := marks == Mark.QUALIFIED).any():
        if (noted := qualified & matches(column, FOOTNOTE)).any():
            assumed.append(f"Footnote marks on {counted(int(noted.sum()), 'result')} were ignored.")
        for note in filter(REMARK.search, map(folded, table.footnotes)):
            if sign := re.match(r"[*†‡]+", note):
                rows = noted & matches(column, f"[^*†‡]{re.escape(sign[0])}$")
                faults.append(Fault(name, f'has the footnote "{note[:60]}".', rows, sign[0]))
    return cells, [*faults, Fault(name, UNCLEAR, cells.unclear)], assumed


def suspect_cells(table: Table, name: str, cells: Cells, used: Bools) -> list[Fault]:
    bare, faults = used & (cells.marks == 0) & ~np.isnan(cells.number), []
    equals = cells.marks == Mark.DETECT
    if equals.any() and bare.any() and not has(cells.marks, Mark.BELOW).any():
        rule = 'may have been "≤", which Excel turns into "=" in a plain CSV.'
        rows = equals & matches(table.text(name), "^=")
        faults.append(Fault(name, rule, rows, "=", ("detect", "below")))
    if cells.units is not None and (percent := truths(pc.equal(cells.units, "%"))).any():
        plain = bare & ~percent
        if (cells.number[plain] <= 1).all():
            rule = "stands among percentages, and a spreadsheet stores 5% as 0.05. Add % to it."
            faults.append(Fault(name, rule, plain))
    return faults


def _unreadable(table: Table, name: str, unknown: np.ndarray) -> list[Fault]:
    texts, which = table.distinct(name)
    wrong = set(which[unknown])
    codes = [_code_in(text) if i in wrong else "" for i, text in enumerate(texts)]
    faults = []
    for code, rows in by_code(codes, which, unknown):
        if code != (text := texts[which[rows.argmax()]]):
            rule = f'has the code "{code}", whose meaning is not known.'
            faults.append(Fault(name, rule, rows, code))
        else:
            meanings = ["missing"] if re.search(r"\d|^#", text) else WITHOUT_NUMBER
            faults.append(Fault(name, UNREADABLE, rows, code, meanings))
    return faults


def _code_in(cell: str) -> str:
    """The letters beside a number, or else the whole cell."""
    found = AROUND.fullmatch(cell)
    words = f"{found[1]} {found[3]}".strip("<> ").split() if found else []
    code = " ".join(word for word in words if not is_unit(word)).strip("()[]")
    return code if re.fullmatch(r"[^\W\d][^\d]*", code) else cell


def _recoded(cell: str, codes: Mapping[str, str]) -> str:
    """The cell in words that have one meaning everywhere."""
    found, before, number, after = AROUND.fullmatch(cell), "", "", ""
    said = codes.get(code_key(cell))
    if found and not said:
        before, number, after = found.groups()
        code = _code_in(cell) if _code_in(cell) != cell else after.strip()
        said = codes.get(code_key(code)) if code else None
        without = re.compile(rf"[(\[]?(?<![^\W\d]){re.escape(code)}(?![^\W\d])[)\]]?")
        before, after = without.sub("", before), without.sub("", after)
    rest = f"{before}{number}{after}".strip()
    if not said or (said == "detect" and not rest):
        return cell
    words = {"detect": f"{rest} J", "below": f"{rest} U", "above": f">{rest}", "missing": "n/a"}
    return words.get(said, said).strip()
