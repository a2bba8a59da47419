"""What is handed over: a row for each group, and a section on each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from nondetect.results.display import View
from nondetect.results.sketches import Sketch

# Pale, so that black text stays legible. The word always says the same as the colour.
VERDICT_COLOURS = {
    "problematic": "#F6CDB8",
    "undecided": "#E4DDF0",
    "tolerable": "#FCEBC0",
    "acceptable": "#CDEBDF",
}


@dataclass(frozen=True)
class Section:
    """One group, in full. Its pictures are drawn only if `sketches` is called."""

    name: str
    verdict: str
    sentences: Sequence[str]
    views: Sequence[View]
    sketches: Callable[[], Sequence[Sketch]]


@dataclass(frozen=True, eq=False)
class Register:
    """One row for each group, worst first.

    Attributes:
        frame: Plain figures and words. Its index is the group's number, which `section` takes.
        headings: For readers, of the columns that do not name the group.
        view: The same rows as text.
        key: Sentences on how to read them.
    """

    frame: pd.DataFrame
    headings: Mapping[str, str]
    view: Callable[[], View]
    section: Callable[[int], Section]
    key: Sequence[str] = ()
