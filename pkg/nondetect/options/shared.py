"""The options that several verbs take. Those of reading and sampling stand with their code."""

from typing import Annotated

from nondetect.options.kinds import Amount, Number, Text

Level = Annotated[float, Number("The probability of the intervals.", 0, 1)]
ExposureLimit = Annotated[
    float | str | None,
    Amount(
        "The exposure limit: a number, which may have a unit; a column; or a table of agents and "
        "their exposure limits.",
        section="main",
    ),
]
Scheduler = Annotated[
    str | None,
    Text("The address of a Dask scheduler, whose workers then run the groups.", section="running"),
]
