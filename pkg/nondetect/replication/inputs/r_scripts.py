"""The data, initial values and monitors that an R script spells out."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from nondetect.errors import InputError
from nondetect.replication.inputs.files import beside, read_r, read_text
from nondetect.replication.inputs.graph import Graph, Ragged, Unresolved
from nondetect.replication.inputs.parsing import template
from nondetect.replication.inputs.pasted import Block
from nondetect.replication.inputs.r_code import ASSIGNMENT, NAME, Piece, statements
from nondetect.replication.inputs.r_tables import READERS, read_frame
from nondetect.replication.inputs.scripts import Fit, Unread, as_names, as_sets
from nondetect.replication.inputs.syntax import Expr, Program
from nondetect.replication.inputs.values import Frame, Named, from_block

CHANGES_IN_PLACE = re.compile(r"%<>%|:=|(?<![\w.])(?:data|rm|fix|set[A-Za-z]*)\s*+\(")
DEFINITION = re.compile(r"\s*+(?:function\b|nimbleCode\b|(?i:model)\s*+[;{]|(?:data|var)\s++[\w{])")
CHANGES_ANYTHING = re.compile(
    r"(?<![\w.])(?:load|source|assign|eval|list2env|attach(?:\.\w+)?)\s*+\("
)
# The positions of each function's data, initial values and monitors, and whose language it takes.
FITTING = {
    **dict.fromkeys(("bugs", "openbugs", "nd_bugs"), ((0, 1, 2), "bugs")),
    **dict.fromkeys(("jags", "jags.parallel", "jags.basic", "autojags"), ((0, 1, 2), "jags")),
    **dict.fromkeys(("jags.model", "jags.parfit"), ((1, 2, None), "jags")),
    **dict.fromkeys(("nimbleModel", "nimbleMCMC"), ((2, 3, None), "jags")),
    "run.jags": ((2, 4, 1), "jags"),
    "BRugsFit": ((1, 2, None), "bugs"),
    "bugsData": ((0, None, None), "bugs"),
}
CALL = re.compile(rf"(?<![\w.$])({'|'.join(map(re.escape, FITTING))})\s*+\(")
SAMPLING = re.compile(r"\b(?:(?:coda|jags)\.samples|(?P<first>samplesSet))\s*+\(")
FILE_READERS = ("load", "source", "readRDS", "read.jagsdata", *READERS)
PATH_MAKERS = ("file.path", "here")
SHOWING = ("str", "print", "summary")  # as in str(data <- list(...))
ARROW = re.compile(rf"[^(]*+\(\s*+{NAME}\s*+<-")
COLUMN = re.compile(
    rf"""({NAME})\s*+\[\s*+(?:,\s*+(?:["']({NAME})["']|(\d{{1,4}}))|\[\s*+["']({NAME})["']\s*+\])"""
    r"\s*+\]"
)
MONITORS = ("parameters.to.save", "parametersToSave", "variable.names", "monitors")
# These mean the same in R and in a model. == does not, as it reads a factor by its labels.
OPERATORS = ("+", "-", "*", "/", "^", "<", "<=", ">", ">=")
OF_ONE_VECTOR = ("log", "exp", "sqrt", "abs", "sum", "mean", "sd", "length", "max", "min")
AS_NUMBERS = ("as.numeric", "as.double")
MEMBER = "._."  # stands for $, which a model's names cannot hold
MOST_NESTING = 20


def read_fit(pieces: list[Piece], model_line: int, next_line: float, folder: Path | None) -> Fit:
    """Up to the first call that fits a model and ends between these lines."""
    session = _Session(folder)
    fit = Fit(session.variables, absent=session.absent)
    for piece in pieces:
        if piece.line >= next_line:
            break
        call = CALL.search(piece.shape)
        if fit.data is not None:
            if sampling := SAMPLING.search(piece.shape):
                place = 0 if sampling["first"] else 1
                fit.monitor += as_names(session.argument(piece[sampling.end() :], MONITORS, place))
        elif call and piece.line + piece.text.count("\n") >= model_line:
            session.forget(piece[: call.start()])
            fit = session.fit(call[1], piece[call.end() :])
        session.take(piece)
    return fit


@dataclass
class _Session:
    """Files that the script reads are looked for in its own `folder`."""

    folder: Path | None
    variables: Named = field(default_factory=dict)
    attached: Named = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)

    def take(self, piece: Piece) -> None:
        function, arguments = piece.call()
        if function in SHOWING and len(arguments) == 1 and ARROW.match(piece.shape):
            name, value = arguments[0]
            self.forget(value)
            self.variables[name] = self.value(value)
            return
        if function in ("attach", "detach"):
            self._attach(self.value(arguments[0][1]) if len(arguments) == 1 else None, piece)
            return
        assignment = ASSIGNMENT.match(piece.text)
        rest = piece[assignment.end() :] if assignment else piece
        if not assignment and self._take_file(piece):
            return
        if not DEFINITION.match(rest.shape):
            self.forget(rest)
        if assignment:
            self.variables[assignment[1]] = self.value(rest)

    def _attach(self, table: Any, piece: Piece) -> None:
        """The script's own variables hide attached ones. Those attached before may be hidden."""
        for name, value in self.attached.items():
            if self.variables[name] is value:
                self.variables[name] = Unread(piece.line)
        columns = table if isinstance(table, dict) and piece.call()[0] == "attach" else {}
        self.attached = {name: x for name, x in columns.items() if name not in self.variables}
        self.variables |= self.attached

    def _take_file(self, piece: Piece) -> bool:
        function, file, options = self._file_read_by(piece)
        with suppress(InputError):
            if file and function == "load" and not options:
                self.variables |= read_r(file)
                return True
            if file and function == "source" and not options:
                _dumped(file, self.variables)
                return True
        return False

    def _file_read_by(self, piece: Piece) -> tuple[str, Path | None, dict[str, Piece]]:
        """The function, its file and its other arguments."""
        function, arguments = piece.call()
        if function not in FILE_READERS or len(options := dict(arguments)) < len(arguments):
            return "", None, {}
        place = options.pop("file") if "file" in options else options.pop("", None)
        name = self._path(place) if place else ""
        file = beside(self.folder, name) if name and self.folder else None
        if name and not file and function != "source":
            self.absent.append(PureWindowsPath(name).name)
        return function, file, options

    def _path(self, piece: Piece) -> str:
        function, arguments = piece.call()
        parts = [x for _, x in arguments] if function in PATH_MAKERS else [piece]
        words = [self._literal(part) for part in parts]
        if not (words and isinstance(words[-1], str)):
            return ""
        return "/".join(word if isinstance(word, str) else ".." for word in words)

    def _read(self, piece: Piece) -> Any:
        """What a call that reads a file or a table gives, or None."""
        function, file, given = self._file_read_by(piece)
        options = {name: self._literal(each) for name, each in given.items()}
        text = read_text(file) if file and function in READERS else options.pop("text", None)
        if function in READERS and isinstance(text, str):
            known = not any(x is None for x in options.values())
            return read_frame(function, text, options) if known else None
        if file and not options and function in ("readRDS", "read.jagsdata"):
            return read_r(file) if function == "readRDS" else _dumped(file)
        return None

    def _literal(self, piece: Piece) -> Any:
        """A value that is written down or named, or None."""
        text = piece.text.strip()
        if re.fullmatch(r'"\s*+"', piece.shape.strip()):
            return text[1:-1]
        with suppress(InputError):
            return from_block(Block("assignment", text, piece.line, "x", ""), self._known)[0]["x"]
        return None

    def forget(self, piece: Piece) -> None:
        """Whatever this code may change: x[1], x$a, names(x), a counter, or anything."""
        shape = piece.shape
        changed = set(re.findall(rf"(?:->>?|\bfor\s*+\()\s*+({NAME})", shape))
        # Without braces, a line break inside a call starts no statement.
        for part in re.split(r"[\n;{}]|\belse\b" if "{" in shape else r"\belse\b", shape):
            target, arrow, _ = part.rpartition("<-")
            if not arrow:  # Outside brackets, = assigns too.
                places = (sign.start() for sign in re.finditer(r"(?<![=<>!])=(?!=)", part[:300]))
                closed = (at for at in places if part.count("(", 0, at) == part.count(")", 0, at))
                target = part[: next(closed, 0)]
            target = re.sub(r"\[[^][]*\]|^\s*(?:for|if)\s*\([^()]*\)", " ", target)
            changed |= set(re.findall(rf"(?<![\w.$])({NAME})", target))
        if CHANGES_IN_PLACE.search(shape):
            changed |= set(re.findall(NAME, piece.text))
        if CHANGES_ANYTHING.search(shape):
            changed |= self.variables.keys()
        self.variables |= dict.fromkeys(changed, Unread(piece.line))

    def fit(self, function: str, call: Piece) -> Fit:
        (data_at, inits_at, monitor_at), dialect = FITTING[function]
        data = self.argument(call, ("data",), data_at)
        if names := as_names(data):
            data = {name: self.variables.get(name, Unread(call.line)) for name in names}
        if function.startswith("nimble"):
            constants = self.argument(call, ("constants",), 1) or {}
            parts = [constants, data or {}]
            data = parts[0] | parts[1] if all(isinstance(x, dict) for x in parts) else None
        return Fit(
            dict(self.variables),
            data if isinstance(data, dict) else Unread(call.line),
            as_sets(self.argument(call, ("inits",), inits_at)),
            as_names(self.argument(call, MONITORS, monitor_at)),
            dialect,
            [*self.absent],
        )

    def argument(self, call: Piece, names: tuple[str, ...], position: int | None) -> Any:
        """R matches the start of a name, and then fills the places that are left."""
        arguments = call.arguments()
        for key, piece in arguments:
            if len(key) > 2 and any(name.startswith(key) for name in names):
                return self.value(piece)
        leading = position is not None and position < len(arguments)
        if position is None or not leading or arguments[position][0]:
            return None
        earlier = {key for key, _ in arguments[:position]}
        in_order = earlier <= {"", "data", "inits", "file", "model", "code", "constants"}
        return self.value(arguments[position][1]) if in_order else None

    def value(self, piece: Piece, depth: int = 0) -> Any:
        text = piece.text.strip()
        if text in self.variables:
            return self.variables[text]
        with suppress(InputError, ValueError):
            if (found := self._read(piece)) is not None:
                return found
        function, arguments = piece.call()
        if function == "with" and len(arguments) == 2 and depth < MOST_NESTING:
            table, inner = (each for _, each in arguments)
            if isinstance(columns := self.value(table, depth + 1), dict):
                return replace(self, variables=self.variables | columns).value(inner, depth + 1)
        # A function that only gives a list, as for initial values, stands for that list.
        opening = re.match(r"\s*+(?:function\s*+\(\s*+\)[\s{(]*+)?list\s*+\(", piece.shape)
        if opening and depth < MOST_NESTING and piece.closes_at_end(opening.end()):
            items = [
                (key, self.value(x, depth + 1)) for key, x in piece[opening.end() :].arguments()
            ]
            return dict(items) if all(key for key, _ in items) else [x for _, x in items]
        text = COLUMN.sub(self._column, text) if "[" in text else text
        with suppress(InputError):
            return from_block(Block("assignment", text, piece.line, "x", ""), self._known)[0]["x"]
        with suppress(InputError, Unresolved, Ragged):
            return self._worked_out(text)
        return Unread(piece.line)

    def _column(self, found: re.Match[str]) -> str:
        """d[, "y"], d[["y"]] and d[, 2] are d$y."""
        table, name = self.variables.get(found[1]), found[2] or found[4]
        if not isinstance(table, Frame) or found.string[: found.start()].endswith("$"):
            return found[0]
        name = name or dict(enumerate(table, 1)).get(int(found[3]), "")
        return f"{found[1]}${name}" if re.fullmatch(NAME, name) else found[0]

    def _known(self, name: str) -> Any:
        value = self.variables.get(name)
        if isinstance(value, dict) and any(isinstance(x, Unread) for x in value.values()):
            return None
        return None if isinstance(value, Unread) else value

    def _vector(self, name: str) -> Any:
        block = Block("assignment", name.replace(MEMBER, "$"), 0, "x", "")
        return from_block(block, self._known)[0]["x"]

    def _worked_out(self, text: str) -> Any:
        """Plain arithmetic on vectors, by the rules that a model's constants follow."""
        vectors: Named = {}

        def in_model(node: Expr) -> Expr:
            called = node.text if node.kind == "call" and len(node.parts) == 1 else ""
            if node.kind == "variable":
                value = vectors[node.text] = self._vector(node.text)
                plain = isinstance(value, np.ndarray) and value.ndim == 1 and not node.parts
            elif called in AS_NUMBERS:
                return node.parts[0]
            elif node.kind == "call":
                plain = node.text == "c" or called in OF_ONE_VECTOR
            else:
                plain = node.kind != "operator" or node.text in OPERATORS
            if not plain:
                raise Unresolved
            return node

        expression = template(text.replace("$", MEMBER)).rewrite(in_model)
        found = np.atleast_1d(Graph(Program([]), vectors).evaluate(expression, {})[0])
        gaps = any(np.isnan(x).any() for x in vectors.values())
        if not found.size or (np.isnan(found).any() and not gaps):
            raise Unresolved
        return found


def _dumped(file: Path, variables: Named | None = None) -> Named:
    """The variables after a file of R code, whose own files are not followed."""
    session = _Session(None, {} if variables is None else variables)
    for piece in statements(read_text(file)):
        session.take(piece)
    return session.variables
