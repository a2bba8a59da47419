"""The model, its data and its initial values, from wherever the user has them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Self

from nondetect.errors import InputError
from nondetect.replication.inputs import odc, python_scripts, r_code, r_scripts, scripts
from nondetect.replication.inputs.contents import Choices, data_sets
from nondetect.replication.inputs.files import Bundle, Text, beside, holds_model, path_of, read_text
from nondetect.replication.inputs.given import Given, Values
from nondetect.replication.inputs.parsing import parse
from nondetect.replication.inputs.pasted import Block, Change, Code, Document
from nondetect.replication.inputs.printed import Results, printed_results
from nondetect.replication.inputs.roles import Roles
from nondetect.replication.inputs.scripts import Fit, Unread
from nondetect.replication.inputs.syntax import Program, Refusal
from nondetect.replication.inputs.values import Named
from nondetect.words import some

LAST_LINE = 10**9
FILE_NAME = re.compile(r"""["']([^"'\n]{1,200}\.(?:txt|bugs?|jags?|odc|R))["']""", re.IGNORECASE)
MODEL_FILE = r"""(?i)["']([^"'\n]{1,200}\.(?:bugs?|jags?))["']"""
NAMED_VALUES = r"(?<![\w.])([A-Za-z][\w.]*+)[\"'`]?\s*+[=\[]"


@dataclass(eq=False)
class Inputs:
    """Attributes:
    read: How each thing that came with the model was taken.
    monitor, results: What its script monitored, and what was printed with it.
    """

    name: str
    program: Program
    repairs: list[Change]
    values: Values
    inits: list[Named] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    monitor: list[str] = field(default_factory=list)
    results: list[Results] = field(default_factory=list)
    _with_data: range = range(LAST_LINE)  # the lines under the chosen set of data

    @classmethod
    def of(
        cls, model: Text, data: Sequence[Given], inits: Sequence[Given], choose: Sequence[str] = ()
    ) -> Self:
        if not isinstance(model, str | os.PathLike):
            raise InputError("The model must be a file's path, or the code itself.")
        given = path_of(model, "{~")
        bundle, choices = given and Bundle.of(given), Choices.of(choose)
        path = bundle.model if bundle else None
        document = Document.of(scripts.notebook_code(read_text(path)) if path else str(model))
        models = document.models()
        code, within = _chosen_model(document, models, path, choices)
        program = parse(code.text)
        repairs = [x for x in document.repairs if code.line <= x.line <= code.text.count("\n") + 1]
        repairs = repairs if len(models) > 1 else document.repairs
        inputs = cls(path.name if path else "model", program, repairs, Values(Roles.of(program)))
        if len(models) > 1:
            inputs.read.append(f"line {code.line} as the model")

        waiting = inputs.values.read_data(data)
        fit = _fit_of(document, code.embedded or not models, path, within)
        if fit:
            inputs._take_script(fit, asked_to_supply=not data and not (bundle and bundle.data))
        else:
            inputs._take_document(document, models, within, choices)
        if bundle:
            inputs._take_bundle(bundle, bool(data), bool(inits))
        inputs.values.read_data(waiting, last_try=True)
        if fit:
            inputs._check_script(fit)
        if inputs.values.starts:
            inputs.read.append("some lists among the data as initial values")
        inputs.inits = inputs.values.read_inits(inits) or inputs.values.starts or inputs.inits
        if not inputs.results:
            inputs._take_results(document, within, choices)
        choices.check_all_used()
        return inputs

    @property
    def unused(self) -> list[str]:
        return sorted(self.values.names() - self.values.roles.used)

    def _take_bundle(self, bundle: Bundle, has_data: bool, has_inits: bool) -> None:
        values = self.values
        if bundle.model.suffix.lower() == ".jags":
            values.hints["jags"] = "the file's name ends in .jags"
        lacking = values.roles.constants - values.names() or not values.given
        if bundle.dialect or (lacking and not has_data):
            values.read_data(bundle.data, last_try=True)
            self.read += [f"{file.name} as data" for file in bundle.data]
            if not (has_inits or self.inits):
                self.inits = values.read_inits(bundle.inits)
                self.read += [f"{file.name} as initial values" for file in bundle.inits]
        if bundle.dialect:
            values.hints = {bundle.dialect: f"its script is for {bundle.dialect.upper()}"}
        self.monitor += bundle.monitor
        if bundle.log and len(runs := printed_results(read_text(bundle.log))) == 1:
            self.results = runs
            self.read.append(f"{bundle.log.name} as the published results")

    def _take_script(self, fit: Fit, asked_to_supply: bool) -> None:
        roles = self.values.roles
        if fit.data is None:
            wanted = roles.constants | roles.outcomes
            lists = [x for x in fit.variables.values() if type(x) is dict and wanted & x.keys()]
            loose = {name: x for name, x in fit.variables.items() if name in wanted}
            fitting = [x for x in lists if roles.constants <= x.keys()]
            fit.data = fitting[0] if len(fitting) == 1 else loose
            if len(fitting) > 1 and asked_to_supply:
                raise InputError(f"Several lists of the script could be the data. {fit.remedy}")
        if isinstance(fit.data, Unread):
            if asked_to_supply:
                raise Refusal(f"the script works out its data. {fit.remedy}", fit.data.line)
        elif known := {name: x for name, x in fit.data.items() if not isinstance(x, Unread)}:
            self.values.add(known)
            self.read.append(f"the script's {some(list(known))} as data")
        if fit.dialect:
            self.values.hints = {fit.dialect: "the script hands it to that program"}
        self.inits, self.monitor = fit.inits, fit.monitor

    def _check_script(self, fit: Fit) -> None:
        """An outcome that is left out would make a run from the prior."""
        needed = self.values.roles.used - self.values.names()
        data = fit.data if isinstance(fit.data, dict) else {}
        if lacking := [name for name in data if name in needed]:
            said = f"the script works out {some(lacking)}. {fit.remedy}"
            raise Refusal(said, data[lacking[0]].line)

    def _take_document(
        self, document: Document, models: Sequence[Code], within: range, choices: Choices
    ) -> None:
        """Values under the model go first. Those elsewhere supply what they lack."""
        roles, values = self.values.roles, self.values
        blocks = self._readable(list(document.blocks(models)), within)
        data: list[tuple[int, Named]] = []
        inits: list[tuple[Block, Named]] = []
        for (block, own), is_data in zip(blocks, roles.are_data(blocks, values.given), strict=True):
            if not is_data:
                inits.append((block, own))
            elif len(models) == 1 or roles.used & own.keys():
                data.append((block.line, own))
        near = [each for each in data if each[0] in within]
        if len(models) > 1 and roles.random == roles.outcomes:
            # It only simulates, so another model's outcomes are not meant for it.
            far = [(line, _among(x, roles.constants)) for line, x in data if line not in within]
            data = [*near, *(each for each in far if each[1])]
        sets = data_sets(near or data, roles.used)
        if sets:
            at = choices.pick("data", [each.describe() for each in sets])
            values.add(sets[at].values)
            self.read += [f"line {line} as data" for line in sets[at].lines]
            if len(sets) > 1:
                end = sets[at + 1].lines[0] if sets[at + 1 :] else LAST_LINE
                self._with_data = range(sets[at].lines[0], end)
                inits = [x for x in inits if x[0].line in self._with_data] or inits
        lacking = (roles.constants | roles.outcomes) - values.names()
        rest = [(line, _among(x, lacking)) for line, x in data]
        if others := data_sets([each for each in rest if each[1]], roles.used):
            if len(others) > 1:
                lines = some([str(each.lines[0]) for each in others])
                raise InputError(
                    f"Lines {lines} give different values for {some(list(others[0].values))}. "
                    "Copy those that are meant to a file, and give it as `data`."
                )
            values.add(others[0].values)
            self.read += [f"line {line} for further data" for line in others[0].lines]
        for block, own in [x for x in inits if x[0].line in within or len(models) == 1]:
            self.read.append(f"line {block.line} as initial values")
            if self.inits and block.kind != "list":
                self.inits[-1] |= own
            else:
                self.inits.append(own)

    def _readable(self, blocks: list[Block], within: range) -> list[tuple[Block, Named]]:
        """Prose has equations too. Beside lists, a single number counts only if they lack it."""
        values, found = self.values, []
        listed = [block for block in blocks if block.kind != "assignment"]
        own_lists = any(block.line in within for block in listed)
        for block in listed:
            try:
                found += [(block, each) for each in values.from_block(block)]
            except InputError:
                concerns = values.roles.used & set(re.findall(NAMED_VALUES, block.text))
                if (concerns or len(listed) == 1) and (block.line in within or not own_lists):
                    raise
        roles, known = values.roles, values.names() | {name for _, own in found for name in own}
        lacking = (roles.constants | roles.outcomes) - known
        is_dump = not listed and any(block.name in lacking for block in blocks)
        for block in (block for block in blocks if block.kind == "assignment"):
            is_array = re.match(r"(?:c|structure|matrix|array|rep)\s*\(", block.text)
            is_number = re.fullmatch(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?L?", block.text.strip())
            wanted = block.name in lacking or (is_dump and block.name in roles.random)
            if is_array or (is_number and wanted) or (block.has_arrow and block.name in lacking):
                found.append((block, values.from_block(block)[0]))
        return sorted(found, key=lambda each: each[0].line)

    def _take_results(self, document: Document, within: range, choices: Choices) -> None:
        """The tables under the model and its data that name its nodes, or the one chosen."""
        used = self.values.roles.used
        runs = [
            run
            for run in printed_results(document.plain)
            if run.line in within and any(node.partition("[")[0] in used for node in run.cells)
        ]
        self.results = [run for run in runs if run.line in self._with_data]
        if runs and "results" in choices.numbers:
            self.results = [runs[choices.pick("results", [f"line {run.line}" for run in runs])]]
        self.read += [f"line {run.line} as published results" for run in self.results]


def _chosen_model(
    document: Document, models: Sequence[Code], path: Path | None, choices: Choices
) -> tuple[Code, range]:
    """The model, and the lines that belong to it. A script may name files that hold its models."""
    found = [(code.line, code) for code in models]
    if path and not models and path.suffix.lower() in scripts.SUFFIXES:
        for name in FILE_NAME.finditer(document.text):
            if (file := beside(path.parent, name[1])) and holds_model(file):
                line = document.text.count("\n", 0, name.start()) + 1
                found += [(line, code) for code in Document.of(read_text(file)).models()[:1]]
    if not found and (names := re.findall(MODEL_FILE, document.text)):
        wanted = some([PureWindowsPath(name).name for name in names])
        raise Refusal(f"There is no model in this text. It names {wanted}: put that in its folder.")
    if not found and path and odc.DRAWN_MODEL in path.read_bytes():
        raise Refusal("The model is a drawing. In BUGS, choose Write Code from the Doodle menu.")
    if not found:
        raise Refusal('There is no model in this text. One starts with "model {".')
    described = [f"line {line}, {_sketch(code)}" for line, code in found]
    at = choices.pick("model", described)
    first = found[at][0] if len(found) > 1 or not models or found[at][1].embedded else 0
    return found[at][1], range(first, found[at + 1][0] if found[at + 1 :] else LAST_LINE)


def _among(values: Named, names: set[str]) -> Named:
    return {name: x for name, x in values.items() if name in names}


def _sketch(code: Code) -> str:
    nodes = re.findall(r"([\w.]++)\s*+(?:\[[^]~]*+\])?\s*+~\s*+([\w.]++)", code.text)
    return "with " + some([f"{name} ~ {kind}" for name, kind in dict.fromkeys(nodes)], 5)


def _fit_of(document: Document, embedded: bool, path: Path | None, within: range) -> Fit | None:
    """None for a text that is not a script, or that also has BUGS's own lists."""
    if not (embedded or (path and path.suffix.lower() in scripts.SUFFIXES)):
        return None
    script = scripts.without_prose(document.original)
    if module := python_scripts.parse_python(script):
        return python_scripts.read_fit(module, within.start, within.stop)
    statements = r_code.statements(script)
    fit = r_scripts.read_fit(statements, within.start, within.stop, path and path.parent)
    in_bugs = any(re.match(r"\s*(?:list\s*\(|[\w.]+\[\]\s+[\w.]+\[)", x.text) for x in statements)
    return None if in_bugs and fit.data is None else fit
