"""The notes of a result. Code asks for a note's code; only people read its text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nondetect.errors import spelt
from nondetect.measurements import Bools


class Note(NamedTuple):
    code: str
    text: str


type Notes = tuple[Note, ...]
type Cells = NDArray[np.object_]
"""An array with `Notes` in each cell."""

NOT_CONVERGED = "not_converged"
ACCOUNT = "account"  # Findings and details give these, so they are not printed as notes.
NO_MOMENTS = Note("no_moments", "No mean or sd: the posterior's far tail would decide them.")
NO_VALUES = Note("no_values", "There are no measurements.")


def as_note(note: Note | str) -> Note:
    """Plain text is a remark, on which no code depends."""
    return Note("remark", note) if isinstance(note, str) else note


def cells(notes: Iterable[Notes]) -> Cells:
    return np.fromiter(notes, object)


def cell(*notes: Note | str) -> Cells:
    """One cell, which adds to or fills an array of them. Empty text is no note."""
    return cells([tuple(as_note(note) for note in notes if note)]).reshape(())


def having(notes: Cells | pd.Series, code: str) -> Bools:
    """Which cells have a note with this code."""
    which, distinct = pd.factorize(np.ravel(notes))
    found = np.array([any(note.code == code for note in each) for each in distinct], bool)
    return found[which].reshape(np.shape(notes))


def in_words(notes: Notes) -> str:
    return " ".join(note.text for note in notes)


def with_account(table: pd.DataFrame, account: Iterable[str]) -> pd.DataFrame:
    """With what was assumed or left out in its first note, where CSV, JSON and R show it."""
    notes = table["note"].to_numpy(copy=True)
    notes[0] = (*notes[0], *(Note(ACCOUNT, sentence) for sentence in account))
    return table.assign(note=notes)


def with_note_text(table: pd.DataFrame, column: str = "note") -> pd.DataFrame:
    """A table for users, whose column of notes is text."""
    which, distinct = pd.factorize(table[column].to_numpy())
    texts = pd.array([spelt(in_words(each)) for each in distinct], "str")
    return table.assign(**{column: texts.take(which)})
