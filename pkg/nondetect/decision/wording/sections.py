"""Each group's own part of a report: its findings, its figures and its samples."""

from functools import partial

import numpy as np

from nondetect.decision.inputs.question import Question
from nondetect.decision.result import Decision
from nondetect.decision.wording import findings, register, views
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.results.register import Register, Section
from nondetect.results.sketches import MOST_LABELS, Sketch, Ticks, kinds_of, round_ticks
from nondetect.univariate.adequacy import Completed
from nondetect.univariate.population import Population
from nondetect.words import in_unit

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def register_of(result: Decision) -> Register:
    return Register(
        register.frame(result),
        register.headings(result.answers[0]),
        partial(register.view, result),
        partial(section, result),
        [findings.key(result.answers[0]), register.about_categories(result.answers[0])],
    )


def section(result: Decision, group: int) -> Section:
    answer = result.answers[0]
    said = findings.of_group(result, group)
    if answer.assessment.verdicts[group] not in ("", "undecided"):
        said.append(f"Next step: {register.next_step(answer, group)}")
    elif group in answer.question.high_but_unused:
        said.append(register.HIGH_BUT_UNUSED)
    return Section(
        answer.question.data.names[group],
        answer.assessment.verdicts[group],
        said,
        [view for view in [views.estimates(result, group)] if view.rows],
        partial(sketches, answer.question, group),
    )


def sketches(question: Question, group: int) -> list[Sketch]:
    """The samples by date, as a Q-Q plot, and by worker, as far as those are known."""
    places = question.places[group]
    if not len(places):
        return []
    data = question.data.take(places)
    kinds, unit = kinds_of(data), data.unit_of(group)
    sketch = partial(Sketch, on_logs=question.family.on_logs, limit=float(question.oel[group]))

    def against(title: str, x: Floats, label: str, ticks: Ticks) -> Sketch:
        known = ~np.isnan(x)
        return sketch(
            in_unit(title, unit), x[known], data.recorded[known], kinds[known], label, ticks
        )

    if question.dates is not None and not np.isnan(dates := question.dates[places]).all():
        found = [against("By date", dates, "", _date_ticks(np.nanmin(dates), np.nanmax(dates)))]
    else:
        order = np.arange(1.0, len(places) + 1)
        ticks = [(x, f"{x:g}") for x in round_ticks(0, len(places) + 1) if x.is_integer() and x]
        found = [against("In the file's order", order, "sample", ticks)]
    mu, sigma = (float(x[group]) for x in question.likeliest)
    if not np.isnan(mu):
        alone = Measurements.between(data.lower, data.upper)
        own = Population(alone, question.dist, question.level)
        filled, link = Completed.of(own, mu, sigma), question.family.from_scale
        scores = filled.normal_scores
        line = [(z, float(link(mu + sigma * z))) for z in scores[[0, -1]]]
        ticks = [(z, f"{z:g}") for z in round_ticks(scores[0], scores[-1])]
        points = scores, link(filled.values), kinds[filled.place]
        found.append(
            sketch(
                f"Q-Q plot: {question.dist} is straight", *points, "normal score", ticks, line=line
            )
        )
    if question.workers:
        present, place = np.unique(question.workers.codes[places], return_inverse=True)
        names = question.workers.names[present]
        found.append(
            against("By worker", place.astype(float), "", _worker_ticks(list(names), place))
        )
    return found


def _date_ticks(first: float, last: float) -> Ticks:
    """Years, or else months."""
    start, end = int(np.floor(first * 12)), int(np.ceil(last * 12))
    step = next((x for x in (1, 2, 3, 6, 12, 24, 60) if (end - start) / x <= 4), 240)
    months = range(start + -start % step, end + 1, step)
    return [(m / 12, f"{MONTHS[m % 12]} {m // 12}" if step < 12 else str(m // 12)) for m in months]


def _worker_ticks(names: list[str], place: Ints) -> Ticks:
    """Of many workers, only some are named."""
    every = -(-len(names) // MOST_LABELS)
    room = 44 // len(names[::every])
    short = [name if len(name) <= room else f"{name[: room - 1]}…" for name in names]
    return [(-0.5, ""), *list(enumerate(short))[::every], (place.max() + 0.5, "")]
