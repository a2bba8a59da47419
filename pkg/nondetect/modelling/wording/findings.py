"""What a model means, in plain sentences."""

import calendar
import re

import numpy as np

from nondetect.linear.posterior import SAMPLERS
from nondetect.measurements import Floats
from nondetect.modelling.inputs.coding import Coefficient
from nondetect.modelling.inputs.terms import Term
from nondetect.modelling.inputs.variables import numbers
from nondetect.modelling.methods import quantities
from nondetect.modelling.result import ModelFit
from nondetect.numerics.quantities import exp
from nondetect.results.checks import FAILS_BELOW
from nondetect.results.table import Rows
from nondetect.univariate.adequacy import shapiro_francia
from nondetect.words import counted, estimated, joined, rounded, share, some

MOST_SENTENCES = 12  # on effects
APART = 0.5  # standard errors, beyond which two methods are said to differ
DOUBLING = {"log": np.log(2), "log2": 1.0, "log10": np.log10(2)}
YEARS = re.compile(r"(I\()?(calendar|sampl(e|ing))?[_. ]?(years?|yr)([-+][\d.]+\))?", re.I)


def findings(result: ModelFit) -> list[str]:
    rows = result.parts[result.method].rows
    if np.isnan(rows.get("sigma")).all():
        return [f"The model could not be fitted. {rows.reason()}"]
    if result.problem.data.labels:
        return _of_groups(result, rows)
    effects = [
        said for term in result.problem.coding.places for said in _of_term(result, rows, term)
    ]
    if len(effects) > MOST_SENTENCES:
        effects[MOST_SENTENCES:] = ["The table has the other effects."]
    checks = [*_misfit(result), *_agreement(result, rows)]
    return [_overall(result, rows), *effects, *_variance(result, rows), *checks]


def _misfit(result: ModelFit) -> list[str]:
    """The check of `fit` and `decide`, on the residuals."""
    residuals = result.residuals()
    residuals = np.sort(residuals[~np.isnan(residuals)])
    if not (p := shapiro_francia(residuals, np.zeros(len(residuals), np.intp), 1)[0]) < FAILS_BELOW:
        return []
    return [
        f"The scatter about the model does not look {result.problem.family} (Shapiro-Francia "
        f"p {'< 0.001' if p < 0.001 else f'= {rounded(p, 2)}'}), so high values and "
        "predictions can be far off. See the plot residuals."
    ]


def _centre(result: ModelFit) -> str:
    return "geometric mean" if result.problem.family.on_logs else "mean"


def _overall(result: ModelFit, rows: Rows) -> str:
    problem = result.problem
    name, coding = problem.data.name, problem.coding
    if not coding.places:
        figures = problem.family.from_scale(rows.interval("intercept")[:, 0])
        return f"The {_centre(result)} is {estimated(figures, result.level, problem.data.unit)}."
    clear = [coding.name_of(term) for term in coding.places if _is_clear(result, rows, term)]
    unclear = [name for name in map(coding.name_of, coding.places) if name not in clear]
    said = [f"{name} clearly varies with {joined(clear)}."] if clear else []
    if unclear:
        said.append(
            f"The data show no clear effect of {joined(unclear, 'or')}, which is not to say that "
            "there is none."
        )
    if len(coding.places) > 1:
        said.append("Each effect below holds the other terms fixed.")
    return " ".join(said)


def _is_clear(result: ModelFit, rows: Rows, term: Term) -> bool:
    """A lone coefficient is judged by the interval that is quoted, and several by a joint test."""
    problem, mle = result.problem, result.parts.get("mle")
    names = [quantities.effect_names(problem)[j] for j in problem.coding.places[term]]
    estimate, lower, upper = np.transpose([rows.interval(name)[:, 0] for name in names])
    alone = not problem.coding.containing(term)
    p = mle.rows.get(f"p[{problem.coding.name_of(term)}]")[0] if mle else np.nan
    if (len(names) > 1 or not alone) and not np.isnan(p):
        return bool(p < 1 - result.level)
    if alone and (len(names) == 1 or np.isnan(estimate).any()):
        return bool(((lower > 0) | (upper < 0)).any())
    return _wald_p(result, term) < 1 - result.level


def _wald_p(result: ModelFit, term: Term) -> float:
    """That a term has no effect on average over the data, whatever its interactions."""
    from scipy.special import chdtrc

    own, coding = result._only(None), result.problem.coding
    x, places = result.problem.design.x, coding.places[term]
    above = [j for other in coding.containing(term) for j in coding.places[other]]
    effects = own.effects[:, places]
    if above:
        others = np.setdiff1d(np.arange(x.shape[1]), above)
        mixed = np.linalg.lstsq(x[:, others], x[:, above])[0][np.searchsorted(others, places)]
        effects = effects + own.effects[:, above] @ mixed.T
    scores = effects / effects.std(axis=0).clip(min=1e-300)
    mean, correlation = scores.mean(axis=0), np.atleast_2d(np.cov(scores.T))
    return float(chdtrc(len(places), mean @ np.linalg.lstsq(correlation, mean)[0]))


def _of_term(result: ModelFit, rows: Rows, term: Term) -> list[str]:
    problem, coding = result.problem, result.problem.coding
    columns = [coding.fixed[j] for j in coding.places[term]]
    name, first = coding.name_of(term), coding.covariate(term[0])
    if len(term) > 1:
        parts = [coding.covariate(node).name for node in term]
        clearly = "depends" if _is_clear(result, rows, term) else "does not clearly depend"
        return [f"The effect of {parts[-1]} {clearly} on {joined(parts[:-1])}; see {name}."]
    if first.shape == "season" and len(columns) == 2 and not coding.containing(term):
        return _season(result, rows, columns) if _is_clear(result, rows, term) else []
    shared = [
        x for x in coding.places if x != term and len(x) == 1 and _moves_with(result, x, term)
    ]
    if quantities.is_curve(problem, columns[0]) or shared:
        earlier = shared and coding.places[shared[0]][0] < coding.places[term][0]
        curve = f"The effect of {joined(first.keys)} is a curve, which the plot partial shows."
        return [] if earlier else [curve]
    if (where := _where(result, term)) is None:
        return []
    return [said for own in columns if (said := _of_coefficient(result, rows, own, where))]


def _moves_with(result: ModelFit, one: Term, other: Term) -> bool:
    """As x does with its square, so that neither can change alone. A season averages out."""
    a, b = (result.problem.coding.covariate(term[0]) for term in (one, other))
    return "season" not in (a.shape, b.shape) and bool(set(a.keys) & set(b.keys))


def _where(result: ModelFit, term: Term) -> str | None:
    """Where the effect of a term in an interaction holds; None if that is far from the data."""
    coding, said = result.problem.coding, []
    partners = [node for other in coding.containing(term) for node in other if node not in term]
    for node in dict.fromkeys(partners):
        own = coding.covariate(node)
        if own.shape == "factor":
            said.append(f"{own.name} is {own.labels[0]}")
        elif own.shape in ("date", "scale") and own.constants is not None:
            at = f"the start of {own.constants[0]:.0f}" if own.shape == "date" else "0"
            said.append(f"{own.name} is {at}")
        elif own.shape == "number" and np.ptp(np.sign(numbers(node, result.problem.frame))):
            said.append(f"{own.name} is 0")
        else:
            return None
    return f" where {joined(said)}" if said else ""


def _of_coefficient(result: ModelFit, rows: Rows, column: Coefficient, where: str) -> str:
    problem, (node,), centre = result.problem, column.term, _centre(result)
    own, on_logs, level = problem.coding.covariate(node), problem.family.on_logs, result.level
    effect, unit = rows.interval(quantities.effect_name(column))[:, 0], problem.data.unit
    if np.isnan(effect).all():
        return ""

    def size(figures: Floats) -> str:
        return (
            estimated(exp(figures), level) if on_logs else estimated(figures, level, unit, _signed)
        )

    change = f"the ratio of {centre}s" if on_logs else "the difference in means"
    if own.shape == "factor":
        pair = f"{own.name} {own.labels[column.picks[0]]} against {own.labels[0]}"
        return f"For {pair}{where}, {change} is {size(effect)}."
    if own.shape == "date" or YEARS.fullmatch(own.name):
        per_cent = estimated(100 * (exp(effect) - 1), level, show=lambda x: f"{_signed(x)}%")
        return (
            f"The change a year in the {centre}{where} is {per_cent if on_logs else size(effect)}."
        )
    if node.is_call(*DOUBLING):
        doubled = size(effect * DOUBLING[node.text])
        return f"For each doubling of {node.parts[0]}{where}, {change} is {doubled}."
    step = step_of(result, column)
    return f"For each rise of {step:g} in {own.name}{where}, {change} is {size(effect * step)}."


def step_of(result: ModelFit, column: Coefficient) -> float:
    """A rise in a covariate that is a round number within the data's spread; 1 if there is a more
    natural one, as for a level, a year or a log."""
    (node, *others), coding = column.term, result.problem.coding
    own = coding.covariate(node)
    if others or own.shape != "number" or YEARS.fullmatch(own.name) or node.is_call(*DOUBLING):
        return 1.0
    values = np.unique(own.columns(node, result.problem.frame))
    return 10 ** np.floor(np.log10(np.ptp(values) / (2 if len(values) > 2 else 1) or 1))


def _signed(value: float) -> str:
    return f"+{rounded(value)}" if value > 0 else rounded(value)


def _season(result: ModelFit, rows: Rows, columns: list[Coefficient]) -> list[str]:
    sine, cosine = (rows.get(quantities.effect_name(own))[0] for own in columns)
    if np.isnan(height := 2 * np.hypot(sine, cosine)):
        return []
    month = calendar.month_name[int(np.arctan2(sine, cosine) / (2 * np.pi) * 12 % 12) % 12 + 1]
    size = f"{rounded(height)} {result.problem.data.unit}".strip() + " above"
    if result.problem.family.on_logs:
        size = f"{rounded(float(exp(height)))} times"
    return [f"The season peaks in {month}, at about {size} its lowest."]


def _variance(result: ModelFit, rows: Rows) -> list[str]:
    terms = result.problem.coding.random
    if not terms:
        return []
    parts = []
    for term in terms:
        slope, _, grouping = term.name.rpartition("|")
        what = f"in the slopes of {slope} between" if slope else "between"
        parts.append(
            f"{share(rows.get(f'share[{term.name}]')[0])} lies {what} levels of {grouping}"
        )
    rest = f"{share(rows.get(quantities.RESIDUAL)[0])} between samples within those"
    return [f"Of the variance that the terms leave, about {joined([*parts, rest])}."]


def _gaps(result: ModelFit, rows: Rows) -> tuple[list[str], Floats] | None:
    """Effect x group: how many standard errors lie between Bayes and maximum likelihood."""
    other = result.parts.get("mle") or result.parts.get("nada")
    if rows.method not in SAMPLERS or not other:
        return None
    columns = result.problem.coding.fixed[1:] or result.problem.coding.fixed
    names = list(map(quantities.effect_name, columns))
    gaps = np.array([(rows.get(x) - other.rows.get(x)) / other.rows.get(x, "sd") for x in names])
    labels = [own.name or "the intercept" for own in columns]
    return None if np.isnan(gaps).all() else (labels, np.abs(gaps))


def _agreement(result: ModelFit, rows: Rows) -> list[str]:
    if not (found := _gaps(result, rows)):
        return []
    names, gaps = found
    data, apart = result.problem.data, gaps > APART
    if not apart.any():
        return ["Bayes and maximum likelihood agree: no effect differs by half a standard error."]
    where = f"on {some([name for name, x in zip(names, apart, strict=True) if x.any()], 4)}"
    if data.labels:
        where = f"in {some([data.names[g] for g in np.flatnonzero(apart.any(axis=0))], 4)}"
    return [
        f"Bayes and maximum likelihood differ by over half a standard error {where}. The data say "
        "little there, so the prior matters."
    ]


def _of_groups(result: ModelFit, rows: Rows) -> list[str]:
    problem, names = result.problem, result.problem.data.names
    fitted = int((~np.isnan(rows.get("sigma"))).sum())
    said = [f"The model was fitted in {fitted:,} of {counted(len(names), 'group')}, each alone."]
    columns = [own for own in problem.coding.fixed[1:] if not quantities.is_curve(problem, own)]
    for own in columns[:MOST_SENTENCES]:
        _, lower, upper = rows.interval(quantities.effect_name(own))
        sides = []
        for word, where in (("positive", lower > 0), ("negative", upper < 0)):
            if groups := [names[group] for group in np.flatnonzero(where)]:
                sides.append(f"clearly {word} in {len(groups):,} ({some(groups, 3)})")
        said.append(f"The effect of {own.name} is {joined(sides) or 'clear in no group'}.")
    if columns and fitted * (1 - result.level) >= 0.5:
        chance = fitted * (1 - result.level)
        said.append(f"By chance alone, an effect would seem clear in about {chance:,.0f} of them.")
    return [*said, *_agreement(result, rows)]
