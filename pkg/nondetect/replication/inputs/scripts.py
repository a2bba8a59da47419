"""What a script gives its model, as far as that is written down. Nothing is run: a value that
only running could tell is `Unread`, and so is any that the script may have changed."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nondetect.replication.inputs.pasted import FENCE
from nondetect.replication.inputs.values import Named
from nondetect.words import some

SUFFIXES = (".r", ".rmd", ".qmd", ".py", ".ipynb")
FROM_R = "Scripts are read, not run. Save the data from R with saveRDS and give `data=FILE`."


@dataclass(frozen=True)
class Unread:
    line: int


@dataclass
class Fit:
    """`data` is None if no call hands any over; `variables` are then all that there is."""

    variables: Named
    data: Named | Unread | None = None
    inits: list[Named] = field(default_factory=list)
    monitor: list[str] = field(default_factory=list)
    dialect: str = ""
    absent: list[str] = field(default_factory=list)  # files that it reads, and that are not there

    @property
    def remedy(self) -> str:
        """For data that could not be read."""
        if self.absent:
            return f"It reads {some(self.absent)}: put that in its folder. {FROM_R}"
        in_r = "run the script in R with nd_bugs in place of bugs"
        in_r = in_r if self.dialect == "bugs" else "give them to nd_replicate in R"
        return f"{FROM_R.removesuffix('.')}, or {in_r}."


def as_sets(inits: Any) -> list[Named]:
    """Initial values matter little, so those that can be read will do."""
    sets = inits if isinstance(inits, list) else [inits]
    readable = (
        {name: x for name, x in each.items() if not isinstance(x, Unread)}
        for each in sets
        if isinstance(each, Mapping)
    )
    return [each for each in readable if each]


def as_names(value: Any) -> list[str]:
    names = value if isinstance(value, list) else [value]
    return names if all(isinstance(name, str) for name in names) else []


def notebook_code(text: str) -> str:
    """The code cells of a Jupyter notebook; any other text as it is."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        cells = json.loads(text)["cells"]
        return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return text


def without_prose(text: str) -> str:
    """Of Markdown, only the fenced code, on its own lines."""

    def lines() -> Iterator[str]:
        inside = False
        for line in text.split("\n"):
            fence = bool(FENCE.match(line))
            yield line if inside and not fence else ""
            inside ^= fence

    return "\n".join(lines()) if re.search(r"(?m)^[ \t]*```", text) else text
