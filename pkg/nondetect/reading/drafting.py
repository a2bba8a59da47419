"""Write down how a table was read, as a layout for its owner to check and keep."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from nondetect.errors import InputError, OpenQuestion
from nondetect.reading.codes import UNANSWERED
from nondetect.reading.layout import SCHEMA, VERSION
from nondetect.reading.measuring import plan
from nondetect.reading.options import ReadOptions, given
from nondetect.reading.roles import Roles
from nondetect.reading.table import Table

PREAMBLE = """\
# How nondetect reads these files. Check it, and give it to any verb as its layout.
# A code means "detect", "below", "above" or "missing". Put one in place of each "?".

"""


def drafted(table: Table, options: ReadOptions, questions: Sequence[OpenQuestion] = ()) -> str:
    """What the table's layout said, with the options that were given and the columns found."""
    import tomlkit

    layout: dict[str, Any] = {"version": VERSION, **table.layout.own}
    own = {key: x for key, x in given(options).items() if key in SCHEMA["options"]}
    layout["options"] = layout.get("options", {}) | {
        key: np.asarray(x).tolist() for key, x in own.items()
    }
    if table.places:
        layout["file"] = layout.get("file", {}) | {"samples_in": "columns"}
    with suppress(InputError):  # The questions say what is wrong.
        _, roles, _ = plan(table, options)
        if len(roles) == 1 and not table.layout.names("value"):
            layout |= _sections(roles[0], layout)
    inherited = table.layout["codes"].items() - table.layout.own.get("codes", {}).items()
    codes = tomlkit.table()
    codes.update({code: x for code, x in table.codes.written.items() if (code, x) not in inherited})
    for question in (each for each in questions if each.option == "codes"):
        code = next(iter(question.answers.values())).rpartition("=")[0]
        codes[code] = tomlkit.item(UNANSWERED).comment(re.sub(r"[\0- \x7f]+", " ", question.text))
    return PREAMBLE + tomlkit.dumps({key: x for key, x in layout.items() if x} | {"codes": codes})


def _sections(roles: Roles, layout: dict[str, Any]) -> dict[str, Any]:
    """A column that is still in doubt is left to be found again, and asked about."""
    options = {key: x for key, x in layout["options"].items() if key != "value"}
    columns = {"value": roles.value} | ({"unit": roles.unit} if roles.unit else {})
    flags = [{"column": x.name} for x in roles.flags if x.role == "flag" and not x.listed]
    limits = [
        {"column": x.name, "kind": x.kind} | ({"unit": x.unit} if x.unit else {})
        for x in roles.limits
        if not roles.rivals
    ]
    return {
        "options": options,
        "columns": layout.get("columns", {}) | columns,
        "flags": [*layout.get("flags", []), *flags],
        "limits": layout.get("limits") or limits,
    }
