"""A layout: how one producer's files are read. layouts/ has the built-in ones."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from nondetect.errors import InputError, about
from nondetect.options import listed
from nondetect.options.kinds import is_file
from nondetect.reading.codes import Codes, code_key
from nondetect.reading.qualifiers import BETWEEN, Mark
from nondetect.reading.vocabulary import knowledge
from nondetect.reading.words import letters
from nondetect.words import suggestion

VERSION = 1
MOST_BYTES = 1_000_000
MEANINGS = {
    "quality_control": Mark.CONTROL,
    "rejected": Mark.REJECTED,
    "missing": Mark.ABSENT,
    "below": Mark.BELOW,
    "less_than": Mark.BELOW | Mark.STATED,
    "unquantified": Mark.BELOW | Mark.UNQUANTIFIED,
    "between": BETWEEN,
    "trace": Mark.UNQUANTIFIED | Mark.PRESENT,
    "above": Mark.ABOVE,
    "detect": Mark.QUALIFIED,
}
SCHEMA = knowledge("layout")
LIMIT_KINDS = tuple(SCHEMA["limit_kinds"])
TYPES = {"text": str, "whole": int, "names": str | list, "lists": list, "table": dict}


@dataclass(frozen=True, eq=False)
class CodeList:
    """The codes of one column: an entry of a layout's `flags`."""

    entry: Mapping[str, Any]

    @cached_property
    def marks(self) -> dict[str, Mark]:
        lists = ((mark, listed(self.entry.get(name))) for name, mark in MEANINGS.items())
        return {code_key(str(code)): mark for mark, codes in lists for code in codes}

    def parts(self, cell: str) -> list[str]:
        separators = self.entry.get("separators")
        if not separators or code_key(cell) in self.marks:
            return [cell]
        return [x.strip() for x in re.split(f"[{re.escape(separators)}]", cell) if x.strip()]

    def mark(self, code: str) -> Mark | None:
        """In a listed code, * and ? stand for any letters, unless they are all that it has."""
        if (key := code_key(code)) in self.marks:
            return self.marks[key]
        wild = (m for x, m in self.marks.items() if x.strip("*?") and fnmatchcase(key, x))
        return next(wild, MEANINGS.get(self.entry.get("other", "")))

    @property
    def has_controls(self) -> bool:
        return "quality_control" in (*self.entry, self.entry.get("other"))

    def is_control(self, cell: str) -> bool:
        return any(self.mark(part) == Mark.CONTROL for part in self.parts(cell) if part)


@dataclass(frozen=True, eq=False)
class Layout:
    """The content of a layout file. With none, it is empty.

    Attributes:
        own: What the user's file says, without what it takes from its base.
        producer: The title of the built-in layout, if this is one or is based on one. Such a layout
            knows every column that matters, so no other is taken for a flag or a limit.
    """

    content: Mapping[str, Any]
    own: Mapping[str, Any]
    producer: str = ""

    def __getitem__(self, section: str) -> Any:
        return self.content.get(section, {})

    def names(self, role: str) -> list[str]:
        return listed(self["columns"].get(role))

    def values(self, columns: Collection[str]) -> dict[str, str]:
        """The columns of results, each with the part of its name that stands for {}."""
        found: dict[str, str] = {}
        for name in self.names("value"):
            found = dict(matching(name, columns)) | found
            if found and "{" not in name:
                break
        return {column: found[column] for column in columns if column in found}

    def code_lists(self, columns: Collection[str], value: str = "") -> dict[str, CodeList]:
        """For one column of results; without one, those that all share."""
        found, part = {}, self.values(columns).get(value, "") if value else ""
        following = dict(zip(columns, list(columns)[1:], strict=False)).get(value, "")
        for entry in self["flags"]:
            name = first_of(entry.get("column"), columns, part)
            beside = any(fnmatchcase(following.upper(), x) for x in listed(entry.get("next")))
            if name or beside:
                found[name or following] = CodeList(entry)
        return found

    def identifies(self, columns: Collection[str]) -> bool:
        known = (all(any(matching(x, columns)) for x in names) for names in self["identify"])
        return any(known) and bool(self.values(columns) or self.names("lower"))


NO_LAYOUT = Layout({}, {})


def matching(name: str, columns: Collection[str]) -> Iterator[tuple[str, str]]:
    """The columns that a name fits, in which {} stands for any letters and {n} for digits."""
    if name in columns:
        yield name, ""
    elif "{" in name:
        before, kind, after = map(letters, [*re.split("[{}]", name), ""][:3])
        shape = re.compile(f"{before}({r'\d{3,}' if kind else '.+'}){after}")
        yield from ((x, found[1]) for x in columns if (found := shape.fullmatch(letters(x))))
    elif column := _by_letters(tuple(columns)).get(letters(name)):
        yield column, ""


@lru_cache(maxsize=8)
def _by_letters(columns: tuple[str, ...]) -> dict[str, str]:
    return {letters(column): column for column in reversed(columns)}


def first_of(names: Any, columns: Collection[str], part: str = "") -> str | None:
    """The first of these that the table has, with `part` in place of {}."""
    wanted = (re.sub(r"\{n?\}", part, name) for name in listed(names) if part or "{" not in name)
    return next((column for name in wanted for column, _ in matching(name, columns)), None)


@cache
def built_in() -> dict[str, Layout]:
    found = {}
    for path in sorted(Path(__file__).with_name("layouts").glob("*.toml")):
        content = knowledge(f"layouts/{path.stem}")
        producer = content["title"] if "identify" in content else ""
        found[path.stem] = Layout(content, {"base": path.stem}, producer)
    return found


def identified(columns: Collection[str]) -> Layout:
    return next((x for x in built_in().values() if x.identifies(columns)), NO_LAYOUT)


def layout_named(given: Any) -> Layout:
    """`none`, a built-in layout's name, or a file."""
    known = {**built_in(), "none": Layout({}, {"base": "none"})}
    if (name := str(given).casefold()) in known:
        return known[name]
    if not is_file(given):
        raise InputError(f'`layout` "{given}" is no file, nor built in. {suggestion(name, known)}')
    with about(f"The layout {given}"):
        own = _loaded(Path(given).expanduser())
        if (name := own.get("base", "none")) not in known:
            raise InputError(f'There is no base "{name}". {suggestion(name, known)}')
        content = dict(known[name].content)
        for key, value in own.items():
            if isinstance(value, dict):
                value = content.get(key, {}) | value
            content[key] = [*content.get(key, []), *value] if isinstance(value, list) else value
        return Layout(content, own, known[name].producer)


def _loaded(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError("It is larger than 1 MB, which is the limit.")
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"It cannot be read as TOML in UTF-8: {error}.") from None
    if content.get("version") != VERSION:
        raise InputError(f'It must say "version = {VERSION}". A later one needs a later nondetect.')
    check(content, SCHEMA, "the file")
    if content.get("file", {}).get("header_row", 1) < 1:
        raise InputError("header_row counts from 1.")
    Codes.of(content.get("codes"))
    return content


def check(value: Any, schema: Any, where: str) -> None:
    """Refuse a key that the schema lacks, since a slip in one would lose its codes."""
    if isinstance(schema, dict) and isinstance(value, dict):
        for key, inner in value.items():
            if key not in schema:
                raise InputError(f'There is no key "{key}" in {where}. {suggestion(key, schema)}')
            check(inner, schema[key], f'"{key}"')
    elif isinstance(schema, list) and not isinstance(schema[0], dict):
        if value not in schema:
            raise InputError(f"{where} must be one of {', '.join(map(str, schema))}.")
    elif isinstance(schema, list) and isinstance(value, list):
        for entry in value:
            check(entry, schema[0], where)
    elif not isinstance(schema, str) or not isinstance(
        value, TYPES.get(schema, str | int | float | list)
    ):
        raise InputError(f"{where} cannot be {value!r:.60}. Write names and codes in quotes.")
    elif schema in ("names", "table"):
        for item in value.values() if isinstance(value, dict) else listed(value):
            check(item, "text", where)
