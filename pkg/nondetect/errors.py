"""What nondetect raises and warns, in words that are written for the user.

A message marks an option with backticks, as in "Give `to_unit=mg/L`." Each front end then spells
it as its callers would: `--to-unit mg/L` in a shell, and `to_unit="mg/L"` in Python and R.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal, Self

type Caller = Literal["python", "r", "shell", "page"]

# Users' own text stands in double quotes, and is passed over.
MARKED = re.compile(r'"[^"]*"|`(?P<option>[a-z][a-z_]*)(?:=(?P<value>[^`]*))?`')
UNQUOTED = re.compile(r"[-+]?[\d.]+|[A-Z]+")  # a number, or a placeholder such as COLUMN
TRUE = {"python": "True", "r": "TRUE"}

caller: ContextVar[Caller] = ContextVar("caller", default="python")


class NondetectError(Exception):
    """A failure with a plain explanation.

    Attributes:
        message: The explanation, with its options still marked. Build on this, not on `str()`.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return spelt(self.message)

    @property
    def options(self) -> list[str]:
        """The options that the message names."""
        return [found["option"] for found in MARKED.finditer(self.message) if found["option"]]


@dataclass(frozen=True)
class OpenQuestion:
    """Something about a file that only its owner can say.

    Attributes:
        text: The question, with the number of rows that it concerns.
        option: The option that takes the answer.
        answers: Each possible answer in words, and the value or list item that it gives `option`.
    """

    text: str
    option: str
    answers: Mapping[str, str]


class InputError(NondetectError, ValueError):
    """The data or an option cannot be used as given.

    Attributes:
        draft: A file for the user to mend, which is written if the option `draft` was given.
        questions: What must be answered before the data can be read.
        parts: The refusals that it joins, if it was made by `together`.
    """

    draft: bytes | None = None
    questions: Sequence[OpenQuestion] = ()
    parts: Sequence["InputError"] = ()

    @classmethod
    def together(cls, errors: Iterable["InputError"]) -> Self:
        """One refusal for them all, which says each thing once."""
        parts = {part.message: part for error in errors for part in error.parts or [error]}
        heading = [f"{len(parts)} things must be settled."] if len(parts) > 1 else []
        error = cls("\n- ".join([*heading, *parts]))
        error.parts = list(parts.values())
        return error.asking(*(question for part in error.parts for question in part.questions))

    @property
    def words_to_complete(self) -> list[str]:
        """What a command lacks, with a word in capitals in place of each answer."""
        words = []
        for question in self.questions:
            code, equals, _ = next(iter(question.answers.values())).rpartition("=")
            blank = f"{code}=MEANING" if equals and question.option == "codes" else "ANSWER"
            words += [f"--{question.option.replace('_', '-')}", blank]
        return words

    def asking(self, *questions: OpenQuestion) -> Self:
        self.questions = questions
        return self


class SetupError(NondetectError):
    """A part of the installation is missing. The message gives the command that mends it."""


class EngineError(NondetectError):
    """JAGS or R refused a job or crashed."""


class NondetectWarning(UserWarning):
    """The result needs a second look. Its notes say the same."""


def spelt(text: str) -> str:
    """The text with its marked options as the current caller would type them."""
    return MARKED.sub(_spelling, text) if "`" in text else text


def _spelling(found: re.Match[str]) -> str:
    option, value, language = found["option"], found["value"], caller.get()
    if not option:
        return found[0]
    if language == "page":
        field = f"“{option.replace('_', ' ')}”"
        return field if value in (None, "true") else f"{field} as {value}"
    if language == "shell":
        flag = f"--{option.replace('_', '-')}"
        if value in (None, "true"):
            return flag
        return f"{flag} {value}" if re.fullmatch(r"[\w./,+-]+", value) else f'{flag} "{value}"'
    if value in (None, "true"):
        return f"{option}={TRUE[language] if value else ''}"
    return f"{option}={value}" if UNQUOTED.fullmatch(value) else f'{option}="{value}"'


@contextmanager
def called_from(language: Caller) -> Iterator[None]:
    token = caller.set(language)
    try:
        yield
    finally:
        caller.reset(token)


@contextmanager
def about(subject: str, renamed: Mapping[str, str] | None = None) -> Iterator[None]:
    """Say what an error within is about, and give its options the names that this verb has."""

    def rename(found: re.Match[str]) -> str:
        old = found["option"]
        return found[0].replace(old, renamed[old], 1) if renamed and old in renamed else found[0]

    try:
        yield
    except InputError as error:
        error.message = f"{subject}: {MARKED.sub(rename, error.message)}"
        error.args = (error.message,)
        names = renamed or {}
        error.asking(*(replace(q, option=names.get(q.option, q.option)) for q in error.questions))
        raise
