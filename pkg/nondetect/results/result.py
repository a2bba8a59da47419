"""What every verb returns: plain data, of which findings, tables and plots are functions."""

import os
import pkgutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from nondetect.errors import InputError, spelt
from nondetect.options import choice
from nondetect.results import display
from nondetect.results.citations import Paragraph
from nondetect.results.draws import Draws
from nondetect.results.notes import Cells, with_note_text
from nondetect.results.provenance import Call
from nondetect.results.register import Register

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from nondetect.results.sampling import Recipe

type FilePath = str | os.PathLike[str]
type Plots = Mapping[str, Callable[[], "Figure"]]


@dataclass(frozen=True, kw_only=True)
class Wording[R: Result]:
    """The functions that put one kind of result into words. Displays and reports call them.

    Attributes:
        findings: What it means, in plain sentences. The first gives the answer.
        details: How it was reached: the rows read, the model, the prior, the sampler.
        paragraph: The methods paragraph of a report.
        views: The table, arranged for reading, and cut to `display.most_rows()`.
        plots: The plots on offer, by name.
        register: For a verb that judges groups.
        told: The codes of the notes that findings or views already give.
    """

    findings: Callable[[R], list[str]] = lambda _: []
    details: Callable[[R], list[str]] = lambda _: []
    paragraph: Callable[[R], Paragraph] = lambda _: Paragraph()
    views: Callable[[R], list[display.View]] = lambda x: [display.by_row(x.noted, x.level)]
    plots: Callable[[R], Plots] = lambda _: {}
    register: Callable[[R], Register | None] = lambda _: None
    told: Collection[str] = ()


def drawn_by(function: str) -> Callable[[Any], Plots]:
    """For `Wording.plots`: "module:function", so that matplotlib loads only for a plot."""
    return lambda result: pkgutil.resolve_name(function)(result)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """A subclass adds data, and names its `Wording`. It imports none of its wording.

    Attributes:
        table: The long table. Give it with `Notes` in its column `note`.
        notes: Those, for each row. The table then holds their text.
        level: Of the intervals.
        call: How the verb was called.
        written: Sentences on the files that the call wrote.
    """

    wording: ClassVar[str]  # as "module:NAME"
    public: ClassVar[tuple[str, ...]] = ()  # The subclass's fields that users are offered.

    title: str
    table: pd.DataFrame
    notes: Cells = field(default=None)  # type: ignore[arg-type]
    level: float = 0.95
    call: Call | None = None
    written: Sequence[str] = ()

    def __post_init__(self) -> None:
        if "note" in self.table and self.table["note"].dtype == object:
            object.__setattr__(self, "notes", self.table["note"].to_numpy())
            object.__setattr__(self, "table", with_note_text(self.table))

    def __getattribute__(self, name: str) -> Any:
        """Tables go out as lazy copies, so that changing one cannot change the result."""
        value = object.__getattribute__(self, name)
        return value.copy(deep=False) if isinstance(value, pd.DataFrame) else value

    def __dir__(self) -> list[str]:
        own = {each.name for each in fields(self)} - {"title", "table", "level", *self.public}
        hidden = {*own, "wording", "public", "noted", "of", "page", "views", "recipes"}
        hidden |= {"handover", "models"}
        return [name for name in super().__dir__() if name not in hidden]

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the saved format, which later releases open."""
        from nondetect.saving.archive import from_bytes, to_bytes

        return from_bytes, (to_bytes(self),)

    def summary(self) -> pd.DataFrame:
        """The long table: method, quantity, estimate, lower, upper, mean, sd, rhat, ess, note."""
        return self.table

    def save(self, path: FilePath) -> None:
        """Write the result to a .nd file, which `load` opens in Python, R or a shell."""
        from nondetect.saving.archive import SAVE

        SAVE.write(self, path)

    def report(self, path: FilePath) -> None:
        """Write one self-contained HTML page: findings, plots, tables and methods."""
        from nondetect.results.report import REPORT

        REPORT.write(self, path)

    def plot(self, kind: str | None = None) -> "Figure":
        """One of `plots()` as a matplotlib figure; by default the first."""
        plots = self.plots()
        if not plots:
            raise InputError("This result has nothing to plot.")
        from nondetect.results.plotting import styled

        with styled():
            return plots[choice("The plot", kind or next(iter(plots)), plots)]()

    def plots(self) -> Plots:
        """The plots on offer, by name."""
        return self._wording.plots(self)

    def findings(self) -> list[str]:
        """What the result means, in plain sentences."""
        return [*map(spelt, self._wording.findings(self)), *filter(None, self.written)]

    def details(self) -> list[str]:
        """How it was reached: the rows read, the model, the prior, the sampler."""
        return [*map(spelt, self._wording.details(self))]

    def paragraph(self) -> Paragraph:
        """The methods paragraph of a report."""
        return self._wording.paragraph(self)

    def views(self) -> list[display.View]:
        return self._wording.views(self)

    def handover(self) -> Register | None:
        return self._wording.register(self)

    def page(self, full: bool = False) -> display.Page:
        """A `full` one is for a report."""
        notes = [] if self.notes is None else display.notes(self.noted, self._wording.told)
        with display.uncut() if full else nullcontext():
            views = self.views()
        return display.Page(self.title, self.details(), views, notes, self.findings())

    @property
    def noted(self) -> pd.DataFrame:
        """The table with `Notes` in place of their text."""
        return self.table.assign(note=self.notes)

    @property
    def _wording(self) -> Wording[Any]:
        return pkgutil.resolve_name(self.wording)

    def __repr__(self) -> str:
        return self.page().text()

    def _repr_html_(self) -> str:
        return self.page().html()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BayesianResult(Result):
    def draws(self) -> Draws:
        """Posterior draws of each quantity, as chain x draw x its own named dimensions."""
        raise NotImplementedError

    def recipes(self) -> Mapping[str, "Recipe"]:
        """The JAGS run that defines this result: one for each group, or one named ""."""
        raise NotImplementedError

    def export(self, directory: FilePath) -> None:
        """Write the JAGS model, data, initial values and seeds, and a script for rjags."""
        from nondetect.results.export import EXPORT

        EXPORT.write(self, directory)

    def to_arviz(self) -> Any:
        """The draws as an xarray DataTree, for ArviZ."""
        return self.draws().to_arviz()
