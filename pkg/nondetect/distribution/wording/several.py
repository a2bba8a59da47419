"""Several distributions side by side, in words and tables."""

from collections import Counter

import numpy as np

from nondetect.distribution.result import Fits
from nondetect.distribution.wording import findings as one
from nondetect.distribution.wording import paragraph as methods
from nondetect.distribution.wording.advice import ALIKE_WITHIN, Advice, aic_behind
from nondetect.distribution.wording.checking import MISFIT_P, p_values
from nondetect.distribution.wording.leading import leader
from nondetect.distribution.wording.views import in_unit_of, upper_limits
from nondetect.measurements import Bools, Floats
from nondetect.results import display
from nondetect.results.citations import Paragraph
from nondetect.results.display import View
from nondetect.results.labels import described
from nondetect.words import counted, joined, rounded, some

LITTLE = 0.1  # of the estimate


def findings(result: Fits) -> list[str]:
    fits = list(result.fits.values())
    said = _of_groups(result) if fits[0].problem.data.labels else _of_one(result)
    return said + Advice(fits, result.km).sentences()


def _of_one(result: Fits) -> list[str]:
    fits = list(result.fits.values())
    behind, names = aic_behind(fits)[:, 0], _names(result)
    if np.isnan(behind).all():
        why = fits[0].parts["mle"].reason("aic")
        return [f"These data cannot choose among the distributions. {why}"]
    best = int(np.nanargmin(behind))
    others = [place for place in np.argsort(behind) if place != best]
    alike = [names[place] for place in others if behind[place] <= ALIKE_WITHIN]
    worse = [names[place] for place in others if behind[place] > ALIKE_WITHIN]
    choice = f"The {names[best]} distribution fits best, by AIC."
    choice += f" The data hardly tell it from the {joined(alike, 'or')}." if alike else ""
    choice += f" They count clearly against the {joined(worse)}." if worse else ""
    if p_values(fits[best])[0] < MISFIT_P:
        choice += " Even the best fails its check: see the Q-Q plots, and `method=km`."
    first, *rest = one.answer(fits[best].problem, leader(fits[best]))
    under = f"Under the {names[best]}, {first[0].lower()}{first[1:]}"
    return [choice, under, *rest, *_dependence(result, behind <= ALIKE_WITHIN)]


def _dependence(result: Fits, alike: Bools) -> list[str]:
    """How far the distributions disagree, and then those that the data cannot tell apart."""
    problem = next(iter(result.fits.values())).problem
    each = {name: _estimates(result, name)[:, 0] for name in ("am", *problem.percentiles)}
    each = {name: found for name, found in each.items() if np.isfinite(found).all()}
    if not each:
        return []

    def ranges(which: Bools | slice) -> str:
        return joined(
            [
                f"the {described(name).words} from {rounded(found[which].min())} to "
                f"{rounded(found[which].max())}"
                for name, found in each.items()
            ]
        )

    little = all(np.ptp(found) <= LITTLE * np.abs(found).max() for found in each.values())
    said = f"The answer depends {'little ' if little else ''}on the choice: the fits put "
    said += f"{ranges(slice(None))}."
    if not little and 1 < alike.sum() < len(alike):
        said += f" Those that fit about equally well put {ranges(alike)}."
    return [said]


def _of_groups(result: Fits) -> list[str]:
    fits, names = list(result.fits.values()), _names(result)
    behind, data = aic_behind(fits), fits[0].problem.data
    known = ~np.isnan(behind).all(axis=0)
    if not known.any():
        return ["No group has enough detects to choose among the distributions."]
    wins = Counter(np.nanargmin(behind[:, known], axis=0).tolist()).most_common()
    alike = behind <= ALIKE_WITHIN
    clear = int((alike.sum(axis=0) == 1).sum())
    said = [
        f"Of {counted(data.n_groups, 'group')}, the best fit by AIC is "
        f"{joined([f'{names[place]} in {count:,}' for place, count in wins])}. The choice is "
        f"clear in {clear or 'none'}."
    ]
    p95 = np.where(alike, _estimates(result, "p95"), np.nan)
    low, high = np.fmin.reduce(p95), np.fmax.reduce(p95)
    apart = np.flatnonzero(high - low > LITTLE * np.abs(high))
    listed = some([data.names[group] or "no label" for group in apart[:3]], 3, len(apart))
    where = f"in {counted(len(apart), 'group')} ({listed})" if len(apart) else "in no group"
    return [
        *said,
        "Among the distributions that fit about equally well, the 95th percentile depends on the "
        f"choice by more than {LITTLE:.0%} {where}.",
    ]


def _names(result: Fits) -> list[str]:
    return [str(fit.problem.family) for fit in result.fits.values()]


def _estimates(result: Fits, name: str) -> Floats:
    """Distribution x group."""
    return np.array([leader(fit).get(name) for fit in result.fits.values()])


def views(result: Fits) -> list[View]:
    first = next(iter(result.fits.values()))
    shared = [x for x in first.problem.quantities if x not in first.problem.family.quantities]
    view = display.side_by_side(result.noted, result.level, ["am", "p95", *shared])
    return [_goodness(result), in_unit_of(first, view), *upper_limits(first, result.noted)]


def _goodness(result: Fits) -> View:
    fits = list(result.fits.values())
    data = fits[0].problem.data
    groups = np.arange(min(data.n_groups, display.most_rows() // len(fits)))
    labels = display.label_columns(data, groups.repeat(len(fits)))
    columns = {
        name: np.array([fit.parts["mle"].get(name) for fit in fits]) for name in ("loglik", "aic")
    } | {"aic - best": aic_behind(fits)}
    figures = {
        name: ["-" if np.isnan(x) else f"{x:.2f}" for x in table[:, groups].T.ravel()]
        for name, table in columns.items()
    }
    caption = "How well each fits; a lower AIC is better"
    caption += display.first_of(len(groups), data.n_groups, "groups")
    return View.of(caption, {**labels, "dist": [*result.fits] * len(groups)}, figures)


def details(result: Fits) -> list[str]:
    """What the fits share is said once."""
    each = [methods.details(fit) for fit in result.fits.values()]
    shared = [line for line in each[0] if all(line in lines for lines in each)]
    own = [
        f"{name}: {line}"
        for name, lines in zip(result.fits, each, strict=True)
        for line in lines
        if line not in shared
    ]
    first = next(iter(result.fits.values()))
    return [*shared, *own, *methods.bootstrap(first, result.km)]


def paragraph(result: Fits) -> Paragraph:
    return methods.of_fits(list(result.fits.values()), result.km)
