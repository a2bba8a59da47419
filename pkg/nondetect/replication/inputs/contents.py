"""A document with several models, sets of data or tables of results, and the choice among them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from nondetect.errors import InputError, OpenQuestion
from nondetect.measurements import Floats
from nondetect.replication.inputs.values import Named, as_array, merge

KINDS = {"model": "models", "data": "sets of data", "results": "tables of results"}


@dataclass(frozen=True)
class Choices:
    """For each kind, the number of the one that was asked for."""

    numbers: dict[str, int]
    asked: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, words: Sequence[object]) -> Self:
        numbers = {}
        for word in map(str, words):
            if not (found := re.fullmatch(rf"({'|'.join(KINDS)})? ?(\d{{1,6}})", word.lower())):
                raise InputError(f'`choose` takes words such as model2 or data1, not "{word}".')
            numbers[found[1] or "model"] = int(found[2])
        return cls(numbers)

    def pick(self, kind: str, described: Sequence[str]) -> int:
        """The index of the one that is meant."""
        self.asked.add(kind)
        if 1 <= self.numbers.get(kind, 0) <= len(described):
            return self.numbers[kind] - 1
        if kind not in self.numbers and len(described) == 1:
            return 0
        answers = {words: f"{kind}{number}" for number, words in enumerate(described, 1)}
        asking = f"Two or more {KINDS[kind]} are given."
        if len(described) == 1:
            asking = f"There is no {kind}{self.numbers[kind]}."
        listing = "".join(f"\n  {word}: {words}" for words, word in answers.items())
        error = InputError(f"{asking} Name one, as in `choose={kind}1`.{listing}")
        error.questions = [OpenQuestion(asking, "choose", answers)]
        raise error

    def check_all_used(self) -> None:
        for kind in self.numbers.keys() - self.asked:
            if self.numbers[kind] != 1:
                raise InputError(f"There are not several {KINDS[kind]}. Leave out `choose`.")


@dataclass
class DataSet:
    lines: list[int]
    values: Named

    def describe(self) -> str:
        return f"line {self.lines[0]}, with {', '.join(list(self.values)[:8])}"


def data_sets(blocks: Sequence[tuple[int, Named]], used: Collection[str]) -> list[DataSet]:
    """One, if the blocks agree. Otherwise a new set starts wherever a name comes again."""
    try:
        return [_joined(blocks)] if blocks else []
    except InputError:
        groups: list[list[tuple[int, Named]]] = []
    for line, values in blocks:
        names = values.keys() & set(used)
        if not groups or any(names & earlier.keys() for _, earlier in groups[-1]):
            groups.append([])
        groups[-1].append((line, {name: values[name] for name in values if name in names}))
    return list(map(_joined, groups))


def _joined(blocks: Sequence[tuple[int, Named]]) -> DataSet:
    joined: Named = {}
    for _, values in blocks:
        for name, value in values.items():
            if name in joined and _is_variant(as_array(name, joined[name]), as_array(name, value)):
                raise InputError(f"{name} is given twice, with different gaps.")
            merge(joined, name, value)
    return DataSet([line for line, _ in blocks], joined)


def _is_variant(old: Floats, new: Floats) -> bool:
    """The same data with other values missing, and not two parts of one array."""
    if old.shape != new.shape:
        return False
    return bool((np.isnan(old) != np.isnan(new)).any() and (~np.isnan(old + new)).any())
