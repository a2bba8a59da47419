"""The options that say how rows add up. Every verb that reads results has them."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict, cast

from nondetect.options import Amount, Choice, Column, InputFile
from nondetect.reading import ReadOptions
from nondetect.reading.options import UngroupedOptions, ValueOptions


class SampleOptions(TypedDict, total=False):
    """How rows make shifts and totals."""

    sample: Annotated[
        Sequence[str],
        Column(
            "The columns that identify a sample or a shift, such as worker,date. Its rows are "
            "joined by `duration`, by `total`, or in a mixture.",
            section="reading",
            many=True,
        ),
    ]
    duration: Annotated[
        str | float | None,
        Amount(
            "How long each row was sampled: a column, two columns of start and end, or one time "
            "such as 12 h. Give none if the results already stand for eight hours.",
            section="reading",
        ),
    ]
    overlap: Annotated[
        str | None,
        Choice(
            "yes or no: whether the rows of a shift ran at the same time, where their durations "
            "add up to more than a shift is likely to last.",
            ("yes", "no"),
            section="reading",
        ),
    ]
    period: Annotated[
        str | float | None,
        Amount(
            "The time that results are averaged over, such as 15 min for a short-term exposure "
            "limit. By default 8 h.",
            section="reading",
        ),
    ]
    volume: Annotated[
        str | None,
        Amount(
            "For results that are masses: the column of air volumes or of flows, or one for all "
            "rows such as 2 L/min. A flow needs `duration`.",
            section="reading",
        ),
    ]
    total: Annotated[
        str | None,
        Column(
            "The column, such as congener, whose rows each `sample` adds up.", section="reading"
        ),
    ]
    factors: Annotated[
        Any,
        InputFile(
            "The weights of `total`, such as toxic equivalents: a table of names and factors, or "
            "a column.",
            section="reading",
        ),
    ]


class DataOptions(ReadOptions, SampleOptions, total=False):
    """Everything that `Dataset.read` takes."""


class UngroupedDataOptions(UngroupedOptions, SampleOptions, total=False):
    """The same, without `by`."""


class PairedOptions(ValueOptions, SampleOptions, total=False):
    """For a verb that reads several results of each sample."""


def for_reader(options: DataOptions) -> ReadOptions:
    """Those that say how single rows are read."""
    own = SampleOptions.__optional_keys__
    return cast(ReadOptions, {name: x for name, x in options.items() if name not in own})
