"""Say so when a table has evident survey weights, and an analysis ignores them."""

import re
from collections.abc import Collection
from dataclasses import replace

from nondetect.measurements import Measurements
from nondetect.reading import Table
from nondetect.reading.words import letters
from nondetect.words import some

# Matched against a header's letters and digits, in lower case.
SURE = re.compile(
    r"(survey|svy|sampling|design|person|p|post?strat)(weight|wgt|wt)s?\d*"
    r"|perwt|finalwt|llcpwt|wtfa\w?|wt[a-z0-9]+(\dyr?|prp)"
)
# A weight may also be a filter's, a sample's or a body's. These count only beside a design.
POSSIBLE = re.compile(r"(sample|final|exam|analysis)?(weight|wgt|wt)s?\d*|wt(mec|int|dr|s)\w+")
OF_DESIGN = re.compile(r"(sdmv)?psu(id)?|sdmvstra|seqn")
STRATA = re.compile(r"strat(um|a)(id)?")


def noting_weights(data: Measurements, table: Table, used: Collection[str] = ()) -> Measurements:
    """With a remark, if need be. `used` are the columns that the analysis has another use for."""
    plain = {name: letters(name) for name in table.columns}
    designed = any(OF_DESIGN.fullmatch(x) or STRATA.fullmatch(x) for x in plain.values())
    found = [
        name
        for name, x in plain.items()
        if SURE.fullmatch(x) or (designed and POSSIBLE.fullmatch(x))
    ]
    if not found or set(found) & set(map(table.named, used)):
        return data
    said = (
        f"The table seems to have survey weights ({some(found, 3)}), which were ignored: these "
        "figures describe the sample, not the population. The verb model takes them as `weights`."
    )
    return replace(data, remarks=[*data.remarks, said], assumed=[*data.assumed, said])
