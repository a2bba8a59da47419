"""What a file's own codes mean, as its owner says; and the questions that ask for that."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from nondetect.errors import InputError, OpenQuestion
from nondetect.measurements import Bools, Ints
from nondetect.options import choice, listed, split
from nondetect.reading.words import folded
from nondetect.words import joined

IN_WORDS = {
    "detect": "a measured value",
    "below": "below a detection limit",
    "above": "above the measuring range",
    "missing": "no result",
}
# These stand for a kind of cell, each with the meanings that it can have.
SPECIAL = {
    "empty": ("below", "missing"),
    "zero": ("detect", "below", "missing"),
    "negative": ("detect", "below", "missing"),
    "under": ("detect", "below"),
    "equal": ("detect", "below"),
    "unquantified": ("below",),
}
UNANSWERED = "?"
BOUND = re.compile(r"[<>] ?(?:[\d.]+(?:e[-+]?\d+)?|loq)", re.I)
MOST_QUESTIONS = 20  # about one column


def code_key(code: str) -> str:
    """pandas writes 1 as 1.0, and takes the zero of a SAS file for 5.4e-79."""
    text = re.sub(r" ?([,:]) ?", r"\1", folded(code))
    return re.sub(r"^(-?\d+)\.0+$", r"\1", re.sub(r"^5\.39\d*e-79$", "0", text))


@dataclass(frozen=True, eq=False)
class Codes:
    """Each code's meaning. `COLUMN:CODE` holds in that column alone.

    Attributes:
        written: With the codes as they were typed.
    """

    written: Mapping[str, str]
    meanings: Mapping[str, str]

    @classmethod
    def of(cls, *lists: Any) -> Self:
        """From lists of `CODE=MEANING`, or dictionaries. A later one overrules an earlier."""
        written = {}
        for code, said in (pair for given in lists for pair in _pairs(given)):
            if said != UNANSWERED:
                known = SPECIAL.get(code_key(code), IN_WORDS)
                bound = BOUND.fullmatch(said) and code_key(code) not in SPECIAL
                written[code] = said if bound else choice(f'In `codes`, "{code}"', said, known)
        return cls(written, {code_key(code): said for code, said in written.items()})

    def meaning(self, column: str, code: str) -> str | None:
        scoped = self.meanings.get(code_key(f"{column}:{code}"))
        return scoped or self.meanings.get(code_key(code))

    def special(self, kind: str) -> str | None:
        return self.meanings.get(kind)

    def among_results(self, column: str) -> dict[str, str]:
        """A small number such as 1 is a flag's code, and would be a true value among results."""
        scope, found = code_key(f"{column}:"), {}
        for code, said in self.meanings.items():
            if code.startswith(scope):
                found[code.removeprefix(scope)] = said
            elif code not in SPECIAL and not re.fullmatch(r"\d\d?", code):
                found.setdefault(code, said)
        return found


def _pairs(given: Any) -> Iterator[tuple[str, str]]:
    for item in listed(given):
        if isinstance(item, Mapping):
            yield from ((str(code), str(said).strip()) for code, said in item.items())
            continue
        code = ""  # It may have commas of its own, as "J,B" has.
        for piece in split(str(item)):
            code, equals, said = f"{code}{piece},".rpartition("=")
            if code and equals:
                yield code.strip(), said[:-1].strip()
            code = "" if code and equals else equals + said
        if code.strip(","):
            raise InputError(f'`codes` must look like CODE=MEANING, not "{item}".')


class Fault(NamedTuple):
    """Rows that spoil their groups, and the rule that their cell in a column breaks.

    Attributes:
        code: If `codes` can settle it, the code to explain with one of `meanings`.
    """

    column: str
    rule: str
    rows: Bools
    code: str = ""
    meanings: Sequence[str] = tuple(IN_WORDS)

    def refusal(self, text: str) -> InputError:
        """`text` says what is wrong, and where."""
        answers = {IN_WORDS[x].capitalize(): f"{self.code}={x}" for x in self.meanings}
        questions = [OpenQuestion(text, "codes", answers)] if self.code else []
        return InputError(f"{text} {self.advice}".strip()).asking(*questions)

    @property
    def advice(self) -> str:
        if not self.code:
            return ""
        if len(self.meanings) == 1:
            (only,) = self.meanings
            return f"If it is {IN_WORDS[only]}, give `codes={self.code}={only}`."
        return f"Give `codes={self.code}=MEANING`, with {joined(self.meanings, 'or')}."


def by_code(codes: Iterable[str], which: Ints, wanted: Bools) -> Iterator[tuple[str, Bools]]:
    """The wanted rows of each code, commonest first. If there are many, "" has the rest."""
    if not wanted.any():
        return
    names, place = np.unique(list(codes), return_inverse=True)
    code = place[which]
    counts = np.bincount(code[wanted], minlength=len(names))
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    for i in ranked[:MOST_QUESTIONS]:
        yield str(names[i]), wanted & (code == i)
    if len(ranked) > MOST_QUESTIONS:
        yield "", wanted & np.isin(code, ranked[MOST_QUESTIONS:])
