"""Which columns hold the results, and which their flags, limits and units.

A layout says so, or an option. Any other column that evidently has such a role is used, or asked
about.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nondetect.errors import InputError, OpenQuestion
from nondetect.reading.evidence import (
    belongs,
    different_cells,
    may_be_results,
    may_be_status,
    role_of,
    text_twin,
    true_means,
)
from nondetect.reading.flags import Flag
from nondetect.reading.headers import header_words, is_bare_result, names_analytes, says, subject
from nondetect.reading.layout import first_of
from nondetect.reading.margins import is_value
from nondetect.reading.options import ReadOptions
from nondetect.reading.qualifiers import FALSE, TRUE, Mark
from nondetect.reading.table import Table
from nondetect.reading.units import is_unit

ROLES = ("flag", "limit", "unit", "limit_unit")


@dataclass(frozen=True)
class LimitColumn:
    """`kind` is one of `LIMIT_KINDS`, unless `kind_column` gives each row its own."""

    name: str
    unit: str | None = None
    kind: str = "any"
    kind_column: str | None = None


@dataclass(frozen=True)
class Roles:
    """`unit` and `limit_unit` are columns; an option may give a constant instead.

    Attributes:
        names_limit: Whether the option `limit` named the first of `limits`.
        rivals: Columns that could each be the limit. That is a question only if one is needed.
        questions: About the columns that may or may not describe these results.
    """

    value: str
    flags: list[Flag]
    limits: list[LimitColumn]
    unit: str | None
    limit_unit: str | None
    names_limit: bool
    rivals: Sequence[str] = ()
    questions: Sequence[InputError] = ()

    @property
    def parts(self) -> dict[str, list[str]]:
        parts: dict[str, Sequence[str | None]] = {
            "Results": [self.value],
            "flags": [flag.name for flag in self.flags],
            "detection limits": [] if self.rivals else [limit.name for limit in self.limits],
            "units": [self.unit],
            "units of detection limits": [self.limit_unit, *(limit.unit for limit in self.limits)],
        }
        return {role: list(dict.fromkeys(filter(None, names))) for role, names in parts.items()}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.parts.values() for name in names))

    def describe(self) -> str:
        quoted = {role: " and ".join(f'"{n}"' for n in names) for role, names in self.parts.items()}
        return ", ".join(f"{role} from {names}" for role, names in quoted.items() if names) + "."


def is_none(given: object) -> bool:
    """`flag="none"` says that the table has no such column, whatever it seems."""
    return isinstance(given, str) and given.casefold() == "none"


def which_column(role: str, names: Sequence[str], whose: str) -> InputError:
    asked = f"Which column gives the {role.replace('_', ' ')} of {whose}?"
    message = f"{asked} Choose one of {', '.join(names)} with `{role}=COLUMN`."
    return InputError(message).asking(OpenQuestion(asked, role, {name: name for name in names}))


def _whose(name: str, role: str, value: str) -> InputError:
    asked = f'The column "{name}" may give the {role.replace("_", " ")} of "{value}", or of another'
    answers = {f'Of "{value}"': name, "Of another column": "none"}
    return InputError(
        f"{asked} column. If it is of this one, give `{role}={name}`, and otherwise "
        f"`drop_columns={name}`. In a wide table, call each one after its results, as in "
        f'"{value} {role}".'
    ).asking(OpenQuestion(f"{asked} column.", role, answers))


def value_columns(table: Table, options: ReadOptions, taken: Collection[str]) -> list[str]:
    if names := table.names(options.get("value")):
        return list(dict.fromkeys(map(table.find, names)))
    candidates = [name for name in table.layout.values(table.columns) if name not in taken]
    others = candidates or _possible_results(table, options, taken)
    if len(others) == 1:
        return others
    candidates = candidates or [name for name in others if may_be_results(table, name)]
    if len(candidates) == 2:
        candidates = [x for x in candidates if text_twin(table, x, table.columns) not in candidates]
    if len(chosen := [name for name in candidates if is_bare_result(name)] or candidates) == 1:
        return chosen
    names = candidates or others
    asked = OpenQuestion("Which column holds the results?", "value", {x: x for x in names})
    message = f"Name the column of results with `value`: {', '.join(names[:30])}."
    if any(map(names_analytes, table.columns)) and len(candidates) > 1:
        message += " If each of these is a sample, give `layout=samples_in_columns`."
    raise InputError(message).asking(asked)


def _possible_results(table: Table, options: ReadOptions, taken: Collection[str]) -> list[str]:
    for name in filter(is_value, table.columns):
        if re.search(r"\d", name) or role_of(table, name) != "flag" or len(table.columns) == 1:
            raise InputError(
                f'The first row has a value, "{name}". Add a header row above it, '
                "or name the column of results with `value`."
            )
    named = {*taken, *_named(table, options).values(), *_named_flags(table, options)}
    if not (others := [name for name in table.columns if name not in named]):
        raise InputError("The data have no column of results.")
    return others


def options_for_each(table: Table, values: list[str], options: ReadOptions) -> list[ReadOptions]:
    """For a wide table, `flag`, `detected` and `limit` may have an item for each column."""
    each: list[Any] = [dict(options) for _ in values]
    for role in ("flag", "detected", "limit") if len(values) > 1 else ():
        given: Any = options.get(role)
        if role == "limit" and re.fullmatch(r"\d+,\d+( \D.*)?", str(given)):
            if given[0] != "0" and len(values) == 2:
                raise InputError(
                    f'`limit` "{given}" could be one number or two. Write 1.5 or 1.0,5.0.'
                )
            continue
        items = table.names(given)
        if len(items) == len(values):
            for own, item in zip(each, items, strict=True):
                own[role] = item
        elif len(items) > 1 or (items and role != "limit" and not is_none(items[0])):
            raise InputError(
                f"`{role}` needs an item for each of {', '.join(values)}, in that order."
            )
    return each


def roles_of(
    table: Table, value: str, options: ReadOptions, taken: Collection[str], alone: bool
) -> Roles:
    """`taken` columns have another use. `alone` says that no other column is being measured."""
    named, flags = _named(table, options), _named_flags(table, options)
    listed = _in_layout(table, value)
    denied = {role for role in ROLES if any(map(is_none, table.names(options.get(role))))}
    found: dict[str, list[str]] = {role: [] for role in ROLES}
    questions, others = [], []
    if not (table.layout.producer and value in table.layout.values(table.columns)):
        used = {value, *taken, *named.values(), *flags, *listed.columns}
        others = [name for name in table.columns if name not in used]
    evident = {name: role_of(table, name) for name in others}
    for name, role in evident.items():
        role = "flag" if role in ("doubtful", "prose") else role
        if role == "control":
            found["flag"] += [] if name in table.chosen else [name]
        elif role and role not in denied and (role not in named or role == "limit"):
            given = flags if role == "flag" else role == "limit" and options.get("limit")
            if ours := belongs(table, name, value, role, alone, bool(given)):
                found[role].append(name)
            elif ours is None:
                questions.append(_whose(name, role, value))
    for flag in listed.flags if "flag" not in denied else ():
        # An option may say what true means in such a column.
        flags[flag.name] = replace(flag, true=flags.get(flag.name, flag).true)
    flags |= {name: _flag(table, name, value, role=evident[name]) for name in found["flag"]}
    flagged = any(x.role == "flag" and x.true != Mark.REJECTED for x in flags.values())
    for name in others if "flag" not in denied else ():
        if evident[name] in ("", "prose") and may_be_status(table, name, value, flagged):
            flags[name] = Flag(name)
    for role in ("unit", "limit_unit"):
        if len(found[role]) > 1 and (role == "unit" or found["limit"] or "limit" in named):
            questions.append(which_column(role, found[role], f'"{value}"'))
    unit = named.get("unit") or (None if "unit" in denied else listed.unit)
    limit_unit = named.get("limit_unit") or next(iter(found["limit_unit"]), None)
    limits, rivals = _limit_columns(named.get("limit"), found["limit"], listed.limits)
    limits = [replace(limit, unit=limit_unit or limit.unit) for limit in limits]
    limits = [] if "limit" in denied else limits
    unit = unit or next(iter(found["unit"]), None)
    every = list(flags.values())
    return Roles(value, every, limits, unit, limit_unit, "limit" in named, rivals, questions)


def _flag(table: Table, name: str, value: str, **how: Any) -> Flag:
    """A yes or no under "below ground" or "smoke detected" need not be about the results."""
    ours = all(any(word.startswith(x) for word in subject(value)) for x in subject(name))
    ours = ours and not (table.layout.producer and "listed" in how)
    return Flag(name, true_means(table, name) if ours else Mark.NONE, **how)


def _in_layout(table: Table, value: str) -> Roles:
    layout, columns = table.layout, table.columns
    values = layout.values(columns)
    if value not in values and layout.names("value"):
        return Roles(value, [], [], None, None, False)
    flags = [
        _flag(table, x, value, listed=its) for x, its in layout.code_lists(columns, value).items()
    ]

    def column(names: Any) -> str | None:
        return first_of(names, columns, values.get(value, ""))

    limits = [
        LimitColumn(name, column(x.get("unit")), x.get("kind", "any"), column(x.get("kind_column")))
        for x in layout["limits"]
        if (name := column(x.get("column")))
    ]
    return Roles(value, flags, limits, column(layout.names("unit")), None, False)


def _limit_columns(
    named: str | None, found: list[str], listed: list[LimitColumn]
) -> tuple[list[LimitColumn], list[str]]:
    """In order of preference, and any rivals. ND is below the LOD, and <LOQ below the LOQ."""
    seen = [LimitColumn(name, kind=_kind_of_limit(name)) for name in found]
    if named:
        higher = [x for x in (*listed, *seen) if x.kind == "quantitation" and x.name != named]
        kind = "detection" if higher and _kind_of_limit(named) == "detection" else "any"
        own = next((x for x in listed if x.name == named), LimitColumn(named))
        return [replace(own, kind=kind), *(higher[:1] if kind == "detection" else [])], []
    pair = sorted("".join(header_words(name) & {"lod", "loq"}) for name in found) == ["lod", "loq"]
    rivals = found if len(found) > 1 and not pair and not listed else []
    return listed or sorted(seen, key=lambda limit: limit.kind != "detection"), rivals


def _kind_of_limit(name: str) -> str:
    if says(name, "of_quantitation"):
        return "quantitation"
    return "detection" if says(name, "of_detection") else "any"


def _named_flags(table: Table, options: ReadOptions) -> dict[str, Flag]:
    flags = {} if options.get("censored") is None else {"censored": Flag("censored", Mark.BELOW)}
    for option, opposite in (("flag", "detected"), ("detected", "flag")):
        for name in (table.find(x) for x in table.names(options.get(option)) if not is_none(x)):
            if name in flags:
                raise InputError(f'Name "{name}" with `flag` or `detected`, not both.')
            flags[name] = Flag(name, Mark.BELOW if option == "flag" else Mark.DETECT)
            contrary = true_means(table, name) | flags[name].true == Mark.BELOW | Mark.DETECT
            if contrary and different_cells(table, name) <= TRUE | FALSE:
                meaning = "non-detect" if option == "flag" else "detect"
                raise InputError(
                    f"With `{option}`, true means a {meaning}, but the name "
                    f'"{name}" says the opposite. Use `{opposite}`, or rename the column.'
                )
    return flags


def _named(table: Table, options: ReadOptions) -> dict[str, str]:
    """The options that name a column, rather than give a constant."""
    named = {}
    for role in ROLES[1:]:
        given = options.get(role)
        if isinstance(given, str) and given and not is_none(given):
            if role == "limit":
                constant = re.match(r"\s*[-+]?[.,]?\d", given) is not None
            else:
                constant = "unit" in role and (is_unit(given) or bool(re.search("[/°]", given)))
            if given in table.columns or not constant:
                named[role] = table.find(given)
    return named
