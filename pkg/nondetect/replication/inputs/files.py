"""Files as text or as R's objects, and the files of a working folder."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import numpy as np
import pandas as pd

from nondetect.errors import InputError
from nondetect.reading.delimited import as_utf8
from nondetect.reading.sources import unpacked_bytes
from nondetect.replication.inputs import odc, scripts
from nondetect.replication.inputs.pasted import Document
from nondetect.replication.inputs.values import Frame
from nondetect.words import some

MOST_BYTES = 200_000_000
MOST_SEARCHED_BYTES = 2_000_000  # of a file in a folder that may be its script or its model
TEXT_SUFFIXES = (".txt", ".odc", ".bug", ".bugs", ".jags", ".jag", ".cmd", ".jmd", ".r", ".py", "")
VALUE_SUFFIXES = (*TEXT_SUFFIXES, ".dat", ".rdata", ".rda", ".rds", ".csv", ".json", ".dump", ".in")
# What WinBUGS, OpenBUGS and JAGS call each step of a script.
COMMANDS = {
    "model": r"check|modelCheck|model\s+in",
    "data": r"data\s+in|data|modelData",
    "inits": r"(?:parameters|inits)\s+in|inits|modelInits",
    "monitor": r"set|samplesSet|monitor(?:\s+set)?",
    "log": r"save|modelSaveLog",
}
ARGUMENT = (
    r"[ \t]*+(?:\((?:\s*+\d++\s*+,)?\s*+)?"
    r"""(?:["']([^"'\n]++)["']|(?<=[ \t(])([\w./-]++(?:\[[\d,: ]*+\])?))"""
)

type Text = str | os.PathLike[str]


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than {MOST_BYTES // 10**6} MB, which is the limit.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if content.startswith(odc.SIGNATURE):
        return odc.text_of(content)
    return as_utf8(content).decode("utf-8-sig")


def path_of(source: Text, signs_of_text: str) -> Path | None:
    """None if `source` is itself the text."""
    is_text = isinstance(source, str) and any(sign in source for sign in signs_of_text)
    return None if is_text and not os.path.exists(source) else Path(source)  # noqa: PTH110 (long text)


@contextmanager
def naming(source: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not error.message.startswith(str(source)):
            error.message = f"{source}: {error.message}"
            error.args = (error.message,)
        raise


def read_r(path: Path) -> Any:
    """The object of an .rds file, or a dict of those in a workspace."""
    import rdata

    def converted(part: Any) -> Any:
        return _plain(
            rdata.conversion.convert(replace(parsed, object=part), default_encoding="utf-8")
        )

    content, extension = unpacked_bytes(path), ".rds" if path.suffix.lower() == ".rds" else ".rda"
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of each class that it lacks.
            parsed = rdata.parser.parse_data(content, extension=extension)
            if extension == ".rds":
                return converted(parsed.object)
            # A workspace also holds functions and fitted models, which must not stop the rest.
            objects, rest = {}, parsed.object
            while rest.tag is not None:
                (value, following), name = rest.value, str(converted(rest.tag))
                objects[name], rest = "an object that cannot be read", following
                with suppress(Exception):
                    objects[name] = converted(value)
            return objects
    except MemoryError:
        raise
    except Exception:  # It has errors of many types for what is not R's.
        raise InputError(
            "This cannot be read as a file of R's. Save the data alone, as a list, with saveRDS."
        ) from None


def _plain(value: Any) -> Any:
    """A factor gives its codes, as it does in R's interfaces to BUGS and JAGS."""
    if isinstance(value, pd.DataFrame):
        return Frame({str(name): _plain(column.array) for name, column in value.items()})
    if isinstance(value, pd.Categorical):
        return np.where(value.codes < 0, np.nan, value.codes + 1.0)
    if isinstance(value, dict):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.to_numpy() if hasattr(value, "dims") else value


def beside(folder: Path, name: str) -> Path | None:
    """Scripts hold their author's paths. Unless one leads down from this folder, only the name
    counts, in any letter case."""
    given = PureWindowsPath(name)
    below = folder.joinpath(*given.parts)
    if not given.anchor and ".." not in given.parts and os.path.isfile(below):  # noqa: PTH113
        return below
    wanted = given.name.casefold()
    found = (path for path in _files_in(folder) if path.name.casefold() == wanted)
    return next(found, None)


def holds_model(path: Path) -> bool:
    with suppress(InputError):
        return any("~" in code.text for code in Document.of(_head(path)).models())
    return False


@dataclass
class Bundle:
    """A model's file, and what comes with it in other files."""

    model: Path
    data: list[Path] = field(default_factory=list)
    inits: list[Path] = field(default_factory=list)
    monitor: list[str] = field(default_factory=list)
    log: Path | None = None
    dialect: str = ""

    @classmethod
    def of(cls, path: Path) -> Self:
        """From a working folder, its script, or a model's own file."""
        if not path.is_dir():
            return cls._scripted(path) if _is_script(path) else cls._by_name(path)
        files = _files_in(path)
        texts = [file for file in files if file.suffix.lower() in TEXT_SUFFIXES]
        scripted = list(filter(_is_script, texts))
        found = scripted or list(filter(holds_model, texts))
        if len(found) != 1:
            names = f": {some([file.name for file in found], 20)}" if found else ""
            kinds = "scripts" if scripted else "models"
            raise InputError(f"{path} holds {len(found)} {kinds}{names}. Give the file of one.")
        if scripted:
            return cls._scripted(scripted[0])
        others = [f for f in files if f != found[0] and f.suffix.lower() in VALUE_SUFFIXES]
        inits = [file for file in others if "init" in file.stem.lower()]
        data = [file for file in others if "data" in file.name.lower() and file not in inits]
        return cls(found[0], data, inits)

    @classmethod
    def _by_name(cls, path: Path) -> Self:
        """The examples of BUGS lie side by side, as Rats, Ratsmodel, Ratsdata and Ratsinits."""
        if path.suffix.lower() != ".odc":
            return cls(path)
        stem = path.stem.removesuffix("model").removesuffix("_Ex")

        def files(*endings: str) -> list[Path]:
            named = (path.with_name(f"{stem}{ending}.odc") for ending in endings)
            return [file for file in named if file.is_file()]

        return cls(path, files("data"), files("inits", "inits1", "inits2"))

    @classmethod
    def _scripted(cls, script: Path) -> Self:
        text = _head(script)
        # R2OpenBUGS writes its folder below the one that has the model.
        above = {PureWindowsPath(name).parent.parent for name in _arguments(text, "data")}

        def found(name: str) -> Path | None:
            given = PureWindowsPath(name)
            one_up = given.anchor and given.parent in above
            nearby = beside(script.parent, name)
            return nearby or (beside(script.resolve().parent.parent, name) if one_up else None)

        def files(step: str) -> Iterator[Path]:
            for name in dict.fromkeys(_arguments(text, step)):
                if file := found(name):
                    yield file
                elif step != "log":
                    raise InputError(f'{script} needs "{name}". Put that file in the same folder.')

        if len(_arguments(text, "model")) > 1:
            raise InputError(f"{script} runs several models. Give the files of one.")
        dialect = "jags" if re.search(r"model\s+in\b", text) else "bugs"
        monitor = _arguments(text, "monitor")
        if monitor and re.search(r"(?m)^\s*dic(\.set|Set)\b", text):
            monitor.append("deviance")
        (model,), log = files("model"), next(files("log"), None)
        return cls(model, [*files("data")], [*files("inits")], monitor, log, dialect)


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.is_file())
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _head(path: Path) -> str:
    """The text of a small file, or else none."""
    with suppress(InputError, OSError):
        return read_text(path) if path.stat().st_size < MOST_SEARCHED_BYTES else ""
    return ""


def _arguments(script: str, step: str) -> list[str]:
    command = rf"(?m)^[ \t]*+(?:{COMMANDS[step]})(?![\w.])(?!\s+(?:to|clear)\b)"
    found = re.findall(command + ARGUMENT, script)
    bare = step == "monitor" or re.search(r"model\s+in\b", script)
    return [quoted or word for quoted, word in found if quoted or bare]


def _is_script(path: Path) -> bool:
    text = _head(path)
    compiles = re.search(r"(?m)^[ \t]*+(?:compile|modelCompile)\b", text)
    in_r = path.suffix.lower() in scripts.SUFFIXES  # BRugs has the same commands.
    return bool(compiles and not in_r and _arguments(text, "model"))
