"""A result as one HTML page that works offline and prints well."""

import base64
import datetime
import platform
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import pandas as pd

from nondetect.bridges import jags, r
from nondetect.errors import NondetectError, spelt
from nondetect.results import display
from nondetect.results.citations import METHODS
from nondetect.results.draws import ESS_ABOVE, RHAT_BELOW
from nondetect.results.labels import QUANTITIES
from nondetect.results.outputs import OutputFile, picture
from nondetect.results.register import VERDICT_COLOURS

if TYPE_CHECKING:
    from nondetect.results.result import Result

MOST_ROWS = 5000  # of the full table
TEMPLATE = files(__package__).joinpath("report.html").read_text(encoding="utf-8")


def to_html(result: "Result", pictures: bool = True) -> str:
    """Without `pictures`, it has the same words and tables, and is far quicker to make."""
    drawn = {kind: _picture(result, kind) for kind in (result.plots() if pictures else ())}
    return _template().render(
        contents(result),
        traces=drawn.pop("traces", None),
        pictures=list(drawn.values()),
        sketched=pictures,
        colours=VERDICT_COLOURS,
        group_address="#group-{}".format,
    )


def contents(result: "Result") -> dict[str, Any]:
    """The words and tables that report.html shows."""
    page, register = result.page(full=True), result.handover()
    groups = [] if register is None else register.frame.index.tolist()
    return {
        "page": page,
        "date": datetime.date.today().isoformat(),
        "register": register and register.view(),
        "categories": register.key[-1] if register else "",
        "sections": [(x, register.section(x)) for x in groups] if register else [],
        "paragraph": result.paragraph(),
        "terms": _terms(page),
        "diagnostics": _diagnostics(result.table),
        "everything": None if len(groups) > 1 else _everything(result, page),
        "call": result.call,
        "versions": _versions(result),
    }


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["spelt"] = spelt
    return environment.from_string(TEMPLATE)


REPORT = OutputFile(
    "Write a report to this .html file.",
    lambda result, _: to_html(result).encode(),
    name="report",
    endings=[".html", ".htm"],
)


def _picture(result: "Result", kind: str) -> dict[str, object]:
    """The attributes of its image."""
    figure = result.plot(kind)
    titles = [
        figure.get_suptitle(),
        *(a.get_title(loc) for a in figure.axes for loc in ("left", "center")),
    ]
    return {
        "src": "data:image/png;base64,"
        + base64.b64encode(picture(figure, "png", dpi=160)).decode(),
        "alt": next((title for title in titles if title), kind),
        "width": round(figure.get_figwidth() * 100),
    }


def _diagnostics(table: pd.DataFrame) -> str:
    if "rhat" not in table or table["rhat"].isna().all():
        return "No figure here comes from a Markov chain, so there is no convergence to check."
    rhat, ess = table["rhat"].max(), table["ess"].min()
    verdict = (
        "have converged" if rhat < RHAT_BELOW and ess > ESS_ABOVE else "have NOT all converged"
    )
    return (
        f"The chains {verdict}. R-hat is at most {rhat:.3f} (it should be below {RHAT_BELOW}), and "
        f"the effective sample size at least {ess:,.0f} (it should be above {ESS_ABOVE:,})."
    )


def _everything(result: "Result", page: display.Page) -> display.View | None:
    """The whole result table, unless the page already shows just that."""
    if "quantity" not in result.table:
        return None
    view = display.by_row(result.noted, result.level, MOST_ROWS)
    return None if view in page.views or not view.rows else view


def _terms(page: display.Page) -> dict[str, str]:
    headers = " ".join(name for view in page.views for name in view.header).lower()
    used = {cell for view in page.views for row in view.rows for cell in row}
    used.update(re.findall(r"[a-z0-9]+", headers))
    terms = {name: each.meaning for name, each in QUANTITIES.items() if each.meaning} | METHODS
    return {term: meaning for term, meaning in terms.items() if term in used}


def _versions(result: "Result") -> str:
    found = [f"{name} {version(name)}" for name in ("nondetect", "numpy", "scipy", "pandas")]
    found.append(f"Python {platform.python_version()}")
    methods = set(result.table.get("method", ()))
    for engine, its_methods in ((jags, {"jags"}), (r, {"nada", "ros"})):
        if methods & its_methods:
            with suppress(NondetectError):
                found.append(engine.version())
    return ", ".join(found)
