"""Columns of flags, as marks for each row."""

import re
from dataclasses import dataclass

import numpy as np

from nondetect.measurements import Bools
from nondetect.reading.cells import Marks, has
from nondetect.reading.codes import Fault, by_code, code_key
from nondetect.reading.layout import MEANINGS, CodeList
from nondetect.reading.qualifiers import EMPTY, FALSE, MAYBE_CONTROL, REMARK, TRUE, Mark, mark_of
from nondetect.reading.table import Table
from nondetect.reading.vocabulary import pattern

ONLY_AS_FLAGS = {
    "left": Mark.BELOW,
    "right": Mark.ABOVE,
    rf"(>=?|≥|above) ?{pattern('acronym')}": Mark.DETECT,  # the opposite of <LOD
    r"(>|above) ?(the )?(detection|reporting) limit": Mark.UNKNOWN,  # a detect, or off the scale
}
FALSE_MEANS = {Mark.BELOW: Mark.DETECT, Mark.DETECT: Mark.BELOW, Mark.REJECTED: Mark.QUALIFIED}


@dataclass(frozen=True)
class Flag:
    """How a column of flags is read. `role` is one of those in evidence.toml."""

    name: str
    true: Mark = Mark.NONE
    listed: CodeList | None = None
    role: str = "flag"


def read_flags(table: Table, flags: list[Flag], valued: Bools) -> tuple[Marks, list[Fault]]:
    """What all the columns together say of each row, and what they leave open."""
    marks, faults = np.zeros(len(table.row), np.uint16), []
    for flag in flags:
        name, (cells, which) = flag.name, table.distinct(flag.name)
        truths, meanings, unknown = _truths(flag, cells), np.zeros(len(cells), np.uint16), []
        for i, cell in enumerate(cells):
            whole = not flag.listed or table.codes.meaning(name, cell)
            parts = flag.listed.parts(cell) if flag.listed and not whole else [cell]
            each = {code: _meaning(table, flag, code, truths) for code in parts}
            meanings[i] = np.bitwise_or.reduce([0, *each.values()])
            unknown.append(next((code for code in each if each[code] is Mark.UNKNOWN), ""))
        if name in table.chosen:  # The user asked for these very rows.
            meanings &= np.uint16(~Mark.REJECTED)
        said = meanings.take(which)
        absent = np.array([mark_of(cell) == Mark.ABSENT for cell in cells]) & (meanings == 0)
        if absent.any() and not flag.listed:  # "not sampled" beside an empty cell
            said[absent[which] & ~valued] = Mark.ABSENT
        for code, rows in by_code(unknown, which, has(said, Mark.UNKNOWN)):
            plain = code.isalpha() and code_key(code) not in TRUE | FALSE - {"n"}
            alone = plain and len(flags) == 1 and flag.role == "flag"
            rule = f'in "{name}" is a code whose meaning is not known.'
            code = code if alone or not code else f"{name}:{code}"
            if flag.role == "control":
                rule = f'in "{name}" may be a blank or a spike, which is no result.'
            elif not flag.listed:
                rule += f" If that column is not about the results, give `drop_columns={name}`."
            faults.append(Fault(name, rule, rows, code))
        # A blank is a detect only in a column that has no other way to say so.
        words = set(map(code_key, cells)) if truths and flag.true != Mark.REJECTED else set()
        if words & TRUE and (words & FALSE or flag.true == Mark.DETECT):
            rule = f'in "{name}" says neither true nor false. Fill it in.'
            faults.append(Fault(name, rule, (said == 0) & valued))
        marks |= said
    return marks, faults


def _truths(flag: Flag, cells: list[str]) -> dict[str, Mark]:
    """What true and false mean. Among other qualifiers, T and N are no such words."""
    others = map(mark_of, set(map(code_key, cells)) - TRUE - FALSE)
    mixed = flag.true == Mark.BELOW and any(x & (Mark.QUALIFIED | Mark.UNKNOWN) for x in others)
    if mixed or not flag.true:
        return {}
    true = TRUE | {"d"} if flag.true == Mark.DETECT else TRUE
    return dict.fromkeys(true, flag.true) | dict.fromkeys(FALSE, FALSE_MEANS[flag.true])


def _meaning(table: Table, flag: Flag, code: str, truths: dict[str, Mark]) -> Mark:
    if (key := code_key(code)) in EMPTY:
        return Mark.NONE
    listed = flag.listed.mark(code) if flag.listed else None
    # A producer's own meaning gives way only to one for this very column.
    said = table.codes.meanings.get(code_key(f"{flag.name}:{code}"))
    said = said or (None if listed and table.layout.producer else table.codes.meanings.get(key))
    if said:
        return MEANINGS.get(said, Mark.UNKNOWN)
    if listed:
        return listed
    if flag.role == "prose":
        speaks = REMARK.search(key) or mark_of(key) & (Mark.BELOW | Mark.ABOVE | Mark.REJECTED)
        return Mark.UNKNOWN if speaks else Mark.NONE
    if flag.role == "control":
        return Mark.UNKNOWN if MAYBE_CONTROL.fullmatch(key) else Mark.NONE
    if flag.role == "doubtful":
        return Mark.UNKNOWN
    special = (mark for text, mark in ONLY_AS_FLAGS.items() if re.fullmatch(text, key))
    mark = truths.get(key) or next(special, mark_of(key))
    return Mark.NONE if mark == Mark.ABSENT else mark  # It is the flag that is missing.
