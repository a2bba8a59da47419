"""The options that say how a table of measurements is read. Every verb shares them."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Annotated, Any, TypedDict

from nondetect.options import Amount, Choice, Column, InputFile, Option, Text, listed
from nondetect.reading.sources import Source

_Columns = partial(Column, section="reading", many=True)
_Text = partial(Text, section="reading")

Data = Annotated[
    Source, InputFile('A file ("-" for standard input), a DataFrame, or a list of results.')
]


class TableOptions(TypedDict, total=False):
    """Which part of a file is the table."""

    sheet: Annotated[
        str | int | None,
        Option("The sheet of a workbook, by name or by number from 1.", section="reading"),
    ]
    where: Annotated[
        Sequence[str],
        _Text("Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE. Repeat it.", many=True),
    ]
    drop_columns: Annotated[
        Sequence[str], _Columns("Columns to pay no attention to, whatever they seem to hold.")
    ]
    layout: Annotated[
        str | PathLike[str] | None,
        InputFile(
            "A known format's name, or a TOML file that says how a laboratory's files are read.",
            section="reading",
        ),
    ]
    codes: Annotated[
        Sequence[str],
        _Text(
            "What the file's own codes mean, as CODE=MEANING: detect, below, above or missing. "
            "empty, zero and negative count as codes.",
            many=True,
        ),
    ]
    encoding: Annotated[str | None, _Text("A text file's old encoding, such as cp1250.")]
    date_order: Annotated[
        str | None,
        Choice("dmy or mdy, for dates such as 03/04/2024.", ("dmy", "mdy"), section="reading"),
    ]


class ValueOptions(TableOptions, total=False):
    """What holds for all the results of a table."""

    to_unit: Annotated[str | None, _Text("Convert everything to this unit.")]
    filled: Annotated[
        str | None,
        _Text(
            "half or sqrt2, if each non-detect was entered as its detection limit divided by that."
        ),
    ]


class UngroupedOptions(ValueOptions, total=False):
    """How to find the results, and their flags, limits and units."""

    value: Annotated[
        Sequence[str],
        _Columns("The column of results, if several could be. Several columns become groups."),
    ]
    censored: Annotated[
        Any,
        Option(
            "Beside a list of results, as in NADA: true for each non-detect, whose value is then "
            "its detection limit.",
            section="reading",
        ),
    ]
    flag: Annotated[
        Sequence[str],
        _Columns(
            "A column of signs or qualifiers, or one that is true for a non-detect. With several "
            "columns of results, one for each."
        ),
    ]
    detected: Annotated[Sequence[str], _Columns("A column that is true for a detect.")]
    limit: Annotated[
        str | float | None,
        Amount("The detection limit: a column, or one number for all rows.", section="reading"),
    ]
    unit: Annotated[str | None, _Text("The unit of the results: a column, or one such as mg/L.")]
    limit_unit: Annotated[
        str | None, _Text("The unit of the detection limits, if it differs: a column or a unit.")
    ]


class ReadOptions(UngroupedOptions, total=False):
    """The same, for a verb that analyses groups apart."""

    by: Annotated[
        Sequence[str],
        Column("Columns that divide the rows into groups.", section="main", many=True),
    ]


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that were left out, which a verb passes as None or as an empty list."""
    return {key: x for key, x in options.items() if listed(x)}
