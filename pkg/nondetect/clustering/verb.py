"""`cluster`."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

import pandas as pd

from nondetect.clustering.inputs.answers import Answers
from nondetect.clustering.inputs.spec import Spec, as_toml
from nondetect.clustering.methods.evaluation import evaluate, rating_columns, read_ratings
from nondetect.clustering.methods.raters import agreement_rows
from nondetect.clustering.methods.review import Review, read_sheets
from nondetect.clustering.methods.selection import select
from nondetect.clustering.methods.study import Cut, JobRoles, Jobs, Study
from nondetect.clustering.result import Clustering
from nondetect.clustering.wording import files
from nondetect.clustering.wording.findings import remarks
from nondetect.errors import InputError
from nondetect.options import Choice, Column, Count, InputFile, Number, Switch, listed
from nondetect.reading import Source, chosen_part, open_table
from nondetect.reading.options import TableOptions
from nondetect.results.formats import to_csv
from nondetect.results.notes import with_account
from nondetect.results.outputs import OutputFile
from nondetect.verbs import verb
from nondetect.words import counted

Columns = partial(Column, many=True)
AS_BEFORE = (
    "The sheets were made by version 0.1.0, whose draft missed a follow-up that stands before its "
    "leading question. That draft was used, so that they match their clusters."
)


@verb(
    draft=OutputFile(
        "Write the coding to this .toml file, to be checked and edited.",
        lambda result, _: as_toml(result.chosen.study.spec).encode(),
        endings=[".toml"],
        edited=True,
        what="the coding",
    ),
    workbook=OutputFile(
        "Write a row for each cluster to this .xlsx file, for the experts to rate.",
        files.first_sheet,
        endings=[".xlsx"],
        edited=True,
        what="the clusters to rate",
    ),
    second_sheet=OutputFile(
        "Write the jobs of mixed clusters to this .xlsx file. It needs `reviewed`.",
        files.second_sheet,
        endings=[".xlsx"],
        edited=True,
        what="jobs that await a review of their own",
    ),
    disagreements=OutputFile(
        "Write what the experts differ on to this .xlsx file, to be settled. It needs `reviewed`.",
        files.disagreements,
        endings=[".xlsx"],
        edited=True,
        what="the ratings on which the experts differ",
    ),
    labels=OutputFile(
        "Write each job's cluster, and any final rating, to this .csv file.",
        lambda result, _: to_csv(result.jobs).encode(),
        endings=[".csv"],
        loses=files.lost_columns,
        what="a row for each job",
    ),
    profiles=OutputFile(
        "Write each cluster's mean answers to this .csv file.",
        lambda result, _: to_csv(result.profiles()).encode(),
        endings=[".csv"],
        loses=files.lost_columns,
        what="each cluster's mean answers",
    ),
)
def cluster(
    data: Annotated[
        Source,
        InputFile("A file or a DataFrame, with a row for each job and a column for each question."),
    ],
    /,
    *,
    id: Annotated[
        Sequence[str],
        Columns("The column that names each job, or several that do so together.", section="main"),
    ] = (),
    clusters: Annotated[
        Sequence[int],
        Count(
            "How many: one number, or one for each subset. By default, the suggested number.",
            least=1,
            section="main",
            many=True,
        ),
    ] = (),
    coding: Annotated[
        str | Path | Mapping[str, Any] | None,
        InputFile(
            "A TOML file that says how to code each question. By default one is drafted.",
            section="main",
        ),
    ] = None,
    questions: Annotated[
        Sequence[str],
        Columns("The columns to draft a coding for; * stands for any letters. By default, all."),
    ] = (),
    ignore: Annotated[Sequence[str], Columns("Columns to leave out of the draft.")] = (),
    by: Annotated[
        Sequence[str], Columns("Columns that divide the jobs into subsets, each with its own tree.")
    ] = (),
    signs: Annotated[
        Sequence[str],
        Columns("The questions whose answers can be a sign of exposure. By default, all."),
    ] = (),
    set_aside: Annotated[
        bool, Switch("Put the jobs that have no sign of exposure in cluster 0.")
    ] = True,
    ratings: Annotated[
        Sequence[Source],
        InputFile(
            "Earlier ratings to judge the clusters by: the columns of probability (0 to 3), "
            "intensity and frequency, or a table that has the id and columns of those names.",
            many=True,
        ),
    ] = (),
    counts: Annotated[
        Sequence[int],
        Count(
            "The numbers of clusters to compare. By default, up to four times the suggested one.",
            least=1,
            many=True,
        ),
    ] = (),
    homogeneity: Annotated[
        float,
        Number("The share of a cluster's jobs that must agree for it to be homogeneous.", 0.5),
    ] = 0.75,
    new: Annotated[
        Source | None, InputFile("A table of further jobs, to be assigned to the clusters.")
    ] = None,
    period: Annotated[
        str | None,
        Column("A column with each job's period. Clusters are then rated for each period."),
    ] = None,
    show: Annotated[
        Sequence[str],
        Columns("Columns, such as the job title, for the experts to see. They are not clustered."),
    ] = (),
    reviewed: Annotated[
        Sequence[Source],
        InputFile(
            "Filled-in workbooks, of either stage, from which jobs get final ratings.", many=True
        ),
    ] = (),
    method: Annotated[str, Choice("The linkage: ward.", ["ward"])] = "ward",
    **reading: Unpack[TableOptions],
) -> Clustering:
    """Group jobs by their questionnaire answers, so that experts can rate each group once."""
    if homogeneity > 1:
        raise InputError(f"`homogeneity` is a share: above 0.5 and at most 1, not {homogeneity}.")
    table = chosen_part(open_table(data, reading), reading)
    roles = JobRoles([*id], [*by], listed(period), [*show]).found_in(table)
    rated = rating_columns(ratings, table)
    chosen = partial(select, table, coding, questions, ignore, signs, roles, rated)

    def clustered(spec: Spec, columns: Mapping[str, Answers]) -> Review:
        study = Study.of(table, Jobs.of(table, columns, spec, roles), spec, roles, set_aside)
        return Review.of(Cut.of(study, [*clusters]), new, [*table.columns])

    spec, columns = chosen()
    try:
        earlier, strays = read_ratings(ratings, table, roles.id) if ratings else (None, 0)
        review = clustered(spec, columns)
    except InputError as error:
        error.draft = as_toml(spec).encode()  # It may be the coding that needs mending.
        raise
    sheets, as_before = read_sheets(reviewed), False
    if sheets and not review.fits(sheets) and (old := chosen(by_position=True))[0] != spec:
        before = clustered(*old)
        if as_before := before.fits(sheets):
            review, spec = before, old[0]
    review, cut = review.filled_in(sheets), review.cut

    named = {*spec, *rated, *cut.study.jobs.frame}
    unused = [] if coding is None else [name for name in table.columns if name not in named]
    said = [*remarks(spec, unused, table.left_out), *table.remarks, *table.assumed]
    if as_before:
        said.append(AS_BEFORE)
    if strays:
        said.append(f"Left out: {counted(strays, 'row')} of the ratings, whose id is of no job.")
    summary = evaluate(cut, earlier, [*counts], homogeneity)
    agreement = review.agreement()
    if len(agreement):
        summary = pd.concat([summary, agreement_rows(agreement)], ignore_index=True)
    return Clustering(
        title="Jobs grouped by their answers",
        table=with_account(summary, said),
        chosen=cut,
        jobs=review.merged() if reviewed else review.jobs,
        ratings=earlier,
        homogeneity=homogeneity,
        remarks=said,
        agreement=agreement if len(agreement) else None,
        review=review,
    )
