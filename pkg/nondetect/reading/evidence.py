"""What a column evidently is, going by its name, its place and its cells."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa

from nondetect.reading.cells import Cells
from nondetect.reading.codes import code_key
from nondetect.reading.grid import as_text
from nondetect.reading.headers import (
    header_words,
    is_bare_result,
    names_analytes,
    says,
    says_only,
    subject,
)
from nondetect.reading.layout import first_of
from nondetect.reading.margins import COMMON_ANALYTE, is_result
from nondetect.reading.qualifiers import EMPTY, FALSE, MAYBE_CONTROL, REMARK, TRUE, Mark, mark_of
from nondetect.reading.table import Table
from nondetect.reading.units import is_unit, split_header
from nondetect.reading.vocabulary import WORDS, knowledge
from nondetect.reading.words import distinct, folded

EVIDENCE = knowledge("evidence")
SAMPLED_CELLS = 300
# Numbers of one shape are of one kind, apart from 0 and 1.
NUMBER, NINES = re.compile(r"[\d.]{2,}"), str.maketrans("012345678", "9" * 9)
NO_CODE = EMPTY | {"-", "'-"}
MOST_CODES = 12  # in a column of statuses
MOST_LIMITS = 8  # among the results that have one code


def role_of(table: Table, name: str) -> str:
    """One of those in evidence.toml, or "limit_unit"."""
    if not (facts := _facts(table, name)):
        return ""
    role = _role(facts | ({"truth"} if true_means(table, name) else set()))
    if role not in ("control", "prose") and _is_explained(table, name):
        return "flag"
    if role == "status":  # That of a worker or a site is no concern of the results.
        about = {word for word in subject(name) if not word.isdecimal()}
        ours = not about or any(subject(name) == subject(x) for x in table.columns if x != name)
        return "flag" if ours and name not in table.chosen else ""
    return "limit_unit" if role == "unit" and says(name, "limit") else role


@lru_cache(maxsize=4096)
def _role(facts: frozenset[str]) -> str:
    for role in EVIDENCE["roles"]:
        for line in role["when"]:
            if all((x.lstrip("!") in facts) != x.startswith("!") for x in line.split()):
                return role["is"]
    return ""


def _facts(table: Table, name: str) -> frozenset[str]:
    """Those that evidence.toml asks about. An empty column has none."""

    def facts() -> frozenset[str]:
        cells, gaps = different_cells(table, name), table.columns[name].null_count > 0
        found = {
            "bare": not subject(name),
            "affixed": re.search("(?i)(cens?|censored|flag)$", name),
            "gaps": gaps,
            "few": len(cells) <= MOST_CODES,
            "constant": len(cells) == 1 and not gaps,
        }
        found |= {each: header_words(name) & words for each, words in WORDS.items()}
        shapes = (x.translate(NINES) if NUMBER.fullmatch(x) else x for x in cells)
        for kind, n in Counter(kind for cell in shapes for kind in _kinds(cell)).items():
            found |= {f"any:{kind}": n, f"most:{kind}": 2 * n > len(cells)}
            found[f"all:{kind}"] = n == len(cells)
        return frozenset(fact for fact, holds in found.items() if holds and cells)

    return table.remembered(name, facts)


@lru_cache(maxsize=1 << 14)
def _kinds(cell: str) -> list[str]:
    digits = re.search(r"\d", cell)
    mark = Mark.UNKNOWN if digits else mark_of(cell)
    found = {
        "result": is_result(cell),
        "number": digits and is_result(cell),
        "unit": is_unit(cell),
        "boolean": cell in TRUE or cell in FALSE,
        "known": mark != Mark.UNKNOWN or cell in ("r", "e"),
        "censoring": mark & (Mark.BELOW | Mark.ABOVE),
        "detect": mark == Mark.DETECT,
        "remark": REMARK.search(cell),
        "control": MAYBE_CONTROL.fullmatch(cell),
    }
    found |= {kind: re.fullmatch(text, cell) for kind, text in EVIDENCE["cells"].items()}
    return [kind for kind, holds in found.items() if holds]


def different_cells(table: Table, name: str) -> set[str]:
    """A column of flags or units has few different cells; a sample tells the rest apart."""

    def cells() -> set[str]:
        found = as_text(sampled(table.columns[name]).unique())
        if len(found) <= SAMPLED_CELLS // 3 and len(table.row) >= SAMPLED_CELLS:
            found = table.coded(name)[0][:SAMPLED_CELLS]
        return {code_key(cell[:200]) for cell in found.drop_null().to_pylist()} - NO_CODE

    return table.remembered(name, cells)


def sampled(column: pa.Array, size: int = SAMPLED_CELLS) -> pa.Array:
    step = len(column) // size + 1
    return column if step == 1 else column.take(np.arange(0, len(column), step))


def _is_explained(table: Table, name: str) -> bool:
    """Whether `codes` speaks of this column, or of all that it holds."""
    meanings = table.codes.meanings
    if not meanings or is_bare_result(name):
        return False
    scoped = any(code.startswith(code_key(f"{name}:")) for code in meanings)
    if "any:result" in (facts := _facts(table, name)):
        return scoped and {"few", "all:short"} <= facts and "any:decimal" not in facts
    said = {meanings.get(cell) for cell in different_cells(table, name)}
    return scoped or (None not in said and bool(said & {"below", "above"}))


def true_means(table: Table, name: str) -> Mark:
    """Going by the header. ProUCL marks the detects of Lead with a 1 in D_Lead."""
    negated = "not" in header_words(name)
    if says(name, "censored") and not says(name, "right_side"):
        return Mark.DETECT if negated else Mark.BELOW
    if says(name, "detected") and not says(name, "limit"):
        return Mark.BELOW if negated else Mark.DETECT
    if says(name, "rejected") and not negated:
        return Mark.REJECTED
    above = "above" in header_words(name) and says(name, "named_limit")
    of_proucl = name[:2] in ("d_", "D_") and table.named(name[2:])
    return Mark.DETECT if above or of_proucl else Mark.NONE


def may_be_status(table: Table, name: str, value: str, flagged: bool) -> bool:
    """Whether a few codes under any name are placed, or line up, as a status of `value` would.

    `flagged` says that another column already tells which results are non-detects.
    """
    facts = _facts(table, name)
    if "few" not in facts or facts & {"constant", "any:decimal"} or name in table.chosen:
        return False
    about, ours, names = subject(name), subject(value), list(table.columns)
    if says(name, "full_status") and about <= ours:
        return not (flagged or {"any:signed", "any:censoring"} & _facts(table, value))
    if "any:number" not in facts:
        terse, sparse = "all:short" in facts, "gaps" in facts
    elif about == ours and not says(name, "describing"):
        return False  # the same results over again
    else:  # 1, 2 and 10 over and over are codes, unlike small whole results.
        size, sparse = len(different_cells(table, name)), False
        terse = "all:small" in facts and size < 6
        terse = terse and (size < len(table.row) or says(name, "maybe_flag"))
    if ours:
        named = ours <= about and not is_analyte(" ".join(about - ours))
    else:
        named = says(name, "result") and all(len(word) < 3 for word in about)
    coded = says(name, "maybe_flag") and not about and ("gaps" in facts or name != names[0])
    if terse and (named or coded):
        return True
    if flagged or says(name, "label", "of_blocks"):
        return False
    beside = abs(names.index(name) - names.index(value)) == 1
    return (terse and sparse and beside) or _lines_up(table, name, value)


def _lines_up(table: Table, name: str, value: str) -> bool:
    """Whether a code has the lowest or highest results to itself, and they repeat like limits."""
    results = Cells.of(sampled(table.columns[value], 5000), table.decimal)
    plain = (results.marks == 0) & ~np.isnan(results.number)
    number, code = results.number[plain], distinct(sampled(table.columns[name], 5000))[1][plain]
    for rows in (code == each for each in np.unique(code)):
        own, others = np.unique(number[rows]), number[~rows]
        repeated = len(own) <= min(MOST_LIMITS, 2 * rows.sum() / 3)
        if repeated and len(own) < len(np.unique(others)):
            extreme = own[0] <= others.min() or (len(own) == 1 and own[0] > others.max())
            if extreme and 4 * np.isin(others, own).sum() <= rows.sum():
                return True
    return False


def belongs(
    table: Table, name: str, value: str, role: str, alone: bool, given: bool
) -> bool | None:
    """Whether a flag, limit or unit column describes `value`; None if nothing tells.

    `alone` says that no other is being measured, and `given` that an option has filled the role.
    """
    about = subject(name) if subject(name) == subject(value) else subject(name) - WORDS["analyte"]
    others = [n for n in table.columns if n not in (name, value)]
    if len(about) == 1 and len(stem := min(about)) > 3:  # LindCen, for Lindane
        subjects = {subject(x) for x in (value, *others) if not says(x, "describing")}
        longer = [its for its in subjects if len(its) == 1 and min(its).startswith(stem)]
        about = longer[0] if len(longer) == 1 else about
    if about and about == subject(value):
        return True
    plain = (subject(n) for n in others if about and not says(n, "describing"))
    if any(about == its or (about < its and not about <= subject(value)) for its in plain):
        return False
    if owners := _owners_by_place(table, name):
        return value in owners and (len(owners) == 1 or (False if given else None))
    if about <= subject(value) and (about or alone or "unit" in role):
        return True
    if says(name, "right_side") and role == "flag" and alone:
        return True
    if about and about <= WORDS["of_sampling"]:
        return False
    # With no name to go by, it can only be trusted if there is nothing else that it could describe.
    rivals = (x for x in others if not subject(x) or subject(x) != subject(value))
    if not any(may_be_results(table, other) for other in rivals):
        return not (given and role == "limit")
    return False if given else None


def _owners_by_place(table: Table, name: str) -> list[str]:
    """Columns with one name, as in Lead, Q, Zinc, Q, each follow or each precede their results."""
    names = list(table.columns)
    stems = [{word for word in header_words(x) if not word.isdecimal()} for x in names]
    places = [i for i, stem in enumerate(stems) if stem == stems[names.index(name)]]
    owners = []
    for step in (-1, 1) if len(places) > 1 else ():
        sides = ((x for x in names[i::step][1:] if not _describes(table, x)) for i in places)
        nearest = [next(side, "") for side in sides]
        results = {x for x in nearest if x and may_be_results(table, x)}
        if len(results) == len(places):
            owners.append(nearest[places.index(names.index(name))])
    return owners


def _describes(table: Table, name: str) -> bool:
    return says(name, "describing") or bool(role_of(table, name))


def may_be_results(table: Table, name: str) -> bool:
    """A column that is named for results is never passed over because it cannot be read."""
    if is_bare_result(name):
        return True
    if role_of(table, name) or not (cells := different_cells(table, name)):
        return False
    said = header_words(name)
    if says(name, "label", "exposure_limit") and not says(name, "result") and said != {"cd"}:
        return False  # Alone, Cd is cadmium.
    if says(name, "standard") and len(said) > 1 and len(cells) == 1:
        return False
    named = (says(name, "result") and not says(name, "about_results")) or is_analyte(name)
    digits = named and any(re.search(r"\d", cell) for cell in cells)
    sure = split_header(name)[1] or (len(name) > 2 and COMMON_ANALYTE.fullmatch(folded(name)))
    return bool(digits or sure) or "any:result" in _facts(table, name)


def text_twin(table: Table, name: str, among: Iterable[str]) -> str | None:
    """An export may have each result twice: as the bare number, and as text such as "<1"."""
    for other in among:
        if other == name or not table.is_text(other) or "any:number" not in _facts(table, other):
            continue
        own, twin = (Cells.of(sampled(table.columns[x]), table.decimal) for x in (name, other))
        plain = (twin.marks == 0) & ~np.isnan(twin.number)
        same = len(set(own.number[plain])) > 1 and (twin.number == own.number)[plain].all()
        if same and not own.marks.any() and table.matches(other, r"\s*[<>≤≥a-z].*|.*u").any():
            return other
    return None


def analyte_columns(table: Table, wide: bool = False) -> list[str]:
    """Columns that say what was measured, so that rows which differ in them must not be pooled.

    In a `wide` table the headers name the analytes, so "Copper" in a cell is a material or a place.
    """
    names = table.layout.names("separate") + table.layout.names("statistic")
    listed = [first_of(x, table.columns) for x in names]
    by_cells = not wide and not (table.layout.producer and any(listed))
    for name in table.columns:
        headed = names_analytes(name) or says_only(name, "of_material", "of_analyte")
        headed |= says(name, "analyte") and says(name, "identifying") and not role_of(table, name)
        headed = headed and (says(name, "naming") or "any:result" not in _facts(table, name))
        if headed or name in table.parts or (by_cells and _has_analytes(table, name)):
            listed.append(name)
    return list(dict.fromkeys(filter(None, listed)))


def is_analyte(name: str) -> bool:
    return any(len(word) > 2 and COMMON_ANALYTE.fullmatch(word) for word in subject(name))


def _has_analytes(table: Table, name: str) -> bool:
    cells = different_cells(table, name) if table.is_text(name) else set()
    known = [cell for cell in cells if COMMON_ANALYTE.fullmatch(cell)]
    # Pairs of letters are also initials and states, so those must be most of the column.
    return len(known) > 1 and (max(map(len, known)) > 2 or 3 * len(known) >= 2 * len(cells))
