"""`replicate`."""

import math
import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from nondetect.bridges import jags
from nondetect.errors import InputError, NondetectWarning
from nondetect.options import Choice, Count, InputFile, Option, Switch
from nondetect.options.shared import Level
from nondetect.reading import Source
from nondetect.replication.inputs.draft import Draft
from nondetect.replication.inputs.given import Given
from nondetect.replication.inputs.published import Printed, compare_nearest, read_published
from nondetect.replication.inputs.sources import Inputs
from nondetect.replication.methods import dialect as dialects
from nondetect.replication.methods.bounds import is_data
from nondetect.replication.methods.checks import check_names
from nondetect.replication.methods.deviance import add_deviance, plug_in_parents
from nondetect.replication.methods.equivalents import needed_modules, refuse_what_has_none
from nondetect.replication.methods.intervals import intervals
from nondetect.replication.methods.monitors import Monitors, select
from nondetect.replication.methods.running import Job
from nondetect.replication.methods.starts import Starts
from nondetect.replication.methods.translation import translate
from nondetect.replication.result import CRITERIA, NO_DRAWS_YET, Replication, tabulate
from nondetect.results.sampling import Recipe, Sampling
from nondetect.verbs import verb
from nondetect.words import some

MODULES = ("glm", "mix", "msm", "none")
LEAST_FOR_TRIAL = 1000  # draws a chain, below which a trial of the glm module would not pay


@verb()
def replicate(
    model: Annotated[
        str | os.PathLike[str],
        InputFile("A text file, an .odc document, a script, a working folder, or the text itself."),
    ],
    /,
    *,
    data: Annotated[
        Sequence[Given],
        InputFile(
            "Files or text (BUGS list, rectangular, R dump, .RData, .rds, JSON, CSV), "
            "dicts or DataFrames.",
            section="main",
            many=True,
        ),
    ] = (),
    inits: Annotated[
        Sequence[Given],
        InputFile(
            "Initial values, in the same forms. The chains take the sets in turn.",
            section="main",
            many=True,
        ),
    ] = (),
    monitor: Annotated[
        Sequence[str],
        Option(
            "Nodes such as beta, beta[2] or deviance. By default, the unobserved parameters.",
            section="main",
            many=True,
        ),
    ] = (),
    against: Annotated[
        Source | None,
        InputFile("A table of published means, SDs or intervals to compare with.", section="main"),
    ] = None,
    choose: Annotated[
        Sequence[str],
        Option(
            "Where a document has several: which to take, as in model2, data1 or results3.",
            many=True,
        ),
    ] = (),
    dialect: Annotated[
        str | None,
        Choice(
            "bugs or jags. By default it is told from the code and the data.", dialects.DIALECTS
        ),
    ] = None,
    modules: Annotated[
        Sequence[str],
        Choice(
            "JAGS modules to load: glm, mix, msm or none. By default, glm if a trial favours it.",
            MODULES,
            many=True,
        ),
    ] = (),
    run: Annotated[
        bool, Switch("Sample. Without it, the model is only translated and checked.")
    ] = True,
    level: Level = 0.95,
    sampling: Sampling,
    adapt: Annotated[
        int | None,
        Count(
            "Iterations in which JAGS tunes its samplers, before burn-in. By default 500, or "
            "more if they need it.",
            0,
            10**7,
            section="running",
        ),
    ] = None,
    thin: Annotated[
        int, Count("Keep one iteration in this many, to save memory.", 1, 10**6, section="running")
    ] = 1,
) -> Replication:
    """Run a WinBUGS, OpenBUGS or JAGS model as it was printed."""
    if run:
        jags.warm_up(sampling.workers)
    inputs = Inputs.of(model, data, inits, choose)
    sources = {run.line: run.frame() for run in inputs.results} if against is None else {0: against}
    tables = {line: read_published(source, level) for line, source in sources.items()}
    printed = [figure for table in tables.values() for figure in table]
    refuse_what_has_none(inputs.program)
    draft = Draft(inputs.program, inputs.values.for_model())
    check_names(draft.program, draft.data, inputs.unused)
    inputs.values.check_columns(draft.program, lambda: draft.graph)
    dialect, why = dialects.decide(draft, dialect, inputs.values.hints)
    translate(draft, dialect)
    named = [str(node) for node in monitor if node]
    monitors, dic = _monitors(draft, named, [] if named else inputs.monitor, printed)
    starts = Starts.of(draft, inputs.inits, sampling)
    loaded = [x for x in dict.fromkeys([*modules, *needed_modules(draft.program)]) if x != "none"]
    parents = plug_in_parents(draft) if dic else []
    job = Job(draft, starts, monitors, sampling, adapt, loaded, parents, thin)
    cautions = _cautions(draft, inputs, sampling)
    for caution in cautions:
        warnings.warn(caution, NondetectWarning, stacklevel=3)
    long_enough = (sampling.draws or LEAST_FOR_TRIAL) >= LEAST_FOR_TRIAL
    try:
        finished = job.run(long_enough and not modules and "glm" not in loaded) if run else None
    except KeyboardInterrupt:
        warnings.warn(NO_DRAWS_YET, NondetectWarning, stacklevel=3)
        finished = None
    translated = (finished and finished.model) or job.model()
    dhat = job.deviance_at_means() if finished and parents else math.nan
    comparison, chosen = compare_nearest(tables, finished) if tables and finished else (None, [])
    account = [why, *starts.account(len(inputs.inits)), *job.account]
    if inputs.read:
        account.insert(1, f"Beside the model: {', '.join(inputs.read)}.")
    if thin > 1:
        account.append(f"One iteration in {thin:,} was kept.")
    if monitors.left_out:
        account.append(f"Not monitored unless named: {', '.join(monitors.left_out)}.")
    censoring = [
        found.account()
        for found in intervals(draft.graph)
        if found.censored.any() and found.relation.name not in draft.constraints
    ]
    recipe = Recipe.of(translated, sampling, finished)
    return Replication(
        title=f"{inputs.name}: replication",
        table=tabulate(finished, level, comparison, dhat if dic else None),
        level=level,
        recipe=replace(recipe, draws=recipe.draws * thin),
        run=finished,
        dialect=dialect,
        changes=sorted([*inputs.repairs, *draft.changes], key=lambda change: change.line),
        comparison=comparison,
        lines=[line for _, line in draft.program.lines()],
        account=account,
        remarks=[*chosen, *cautions, *censoring],
        fixed=monitors.fixed(draft.graph),
        has_dic=dic and finished is not None,
        interrupted=run and finished is None,
    )


def _monitors(
    draft: Draft, named: list[str], scripted: list[str], printed: list[Printed]
) -> tuple[Monitors, bool]:
    """Also whether the deviance is ours. A node that the model lacks is reported later."""
    published = list(dict.fromkeys([*scripted, *(figure.node for figure in printed)]))
    named = ["deviance" if name in set(CRITERIA) - draft.own else name for name in named]
    if "deviance" in named and "deviance" not in draft.own:
        add_deviance(draft)
    elif "deviance" in published and "deviance" not in draft.own:
        with suppress(InputError):  # The comparison then says that it is missing.
            add_deviance(draft)
    for node in published:
        with suppress(InputError):
            select(draft.graph, node)
            named.append(node)
    monitors = Monitors.named(draft.graph, named) if named else Monitors.default(draft)
    return monitors, "deviance" in monitors.chosen.keys() - draft.own


def _cautions(draft: Draft, inputs: Inputs, sampling: Sampling) -> list[str]:
    said = list(draft.cautions)
    if not any(
        is_data(draft, r) for r in draft.program.relations if r.name not in draft.constraints
    ):
        said.append("No node with a distribution has data, so these are draws from the prior.")
    if unused := inputs.unused:
        said.append(f"Data that the model does not use: {some(unused, 20)}.")
    if len(inputs.inits) > sampling.chains:
        said.append(f"Only the first {sampling.chains} sets of initial values have a chain.")
    return said
