"""A table as R's `read.table` and its kin give it."""

from collections.abc import Mapping
from io import StringIO
from typing import Any

import pandas as pd

from nondetect.replication.inputs.values import Frame

SPACES = ""  # R's separator for any run of blanks
READERS: dict[str, dict[str, Any]] = {
    "read.table": {"sep": SPACES, "dec": ".", "header": None, "comment.char": "#"},
    "read.csv": {"sep": ",", "dec": ".", "header": True},
    "read.csv2": {"sep": ";", "dec": ",", "header": True},
    "read.delim": {"sep": "\t", "dec": ".", "header": True},
}
NO_EFFECT_ON_NUMBERS = {"stringsAsFactors", "as.is", "strip.white", "fileEncoding", "encoding"}
FOLLOWED = {"header", "sep", "dec", "na.strings", "comment.char"}


def read_frame(function: str, text: str, given: Mapping[str, Any]) -> Frame:
    """Raises ValueError for an option that is not followed, as it might change the values."""
    options = {"na.strings": "NA", "comment.char": "", **READERS[function], **given}
    if options.keys() - FOLLOWED - NO_EFFECT_ON_NUMBERS:
        raise ValueError
    missing = options["na.strings"]
    missing = missing if isinstance(missing, list) else [missing]
    marks = [options["sep"], options["dec"], options["comment.char"]]
    if not all(isinstance(word, str) for word in (*marks, *missing)):
        raise ValueError
    separator, decimal, comment = (mark.replace(r"\t", "\t") for mark in marks)
    if len(separator) > 1:
        raise ValueError

    def read(header: bool) -> pd.DataFrame:
        return pd.read_csv(
            StringIO(text),
            sep=separator or r"\s+",
            decimal=decimal,
            comment=comment or None,
            header=0 if header else None,
            keep_default_na=False,
            na_values=[*missing, ""],
        )

    try:
        table = read(header := bool(options["header"]))
    except pd.errors.ParserError:
        if options["header"] is not None:
            raise
        table = read(header := True)  # R takes a first line that is one short as the header.
    names = map(str, table) if header else (f"V{at}" for at in range(1, table.shape[1] + 1))
    return Frame({name: table[own].to_numpy() for name, own in zip(names, table, strict=True)})
