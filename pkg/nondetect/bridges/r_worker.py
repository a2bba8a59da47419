"""The part of the R bridge that runs inside a worker. The only importer of rpy2."""

import os
import signal
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nondetect.bridges.files import shipped
from nondetect.errors import EngineError, SetupError
from nondetect.measurements import Bools, Floats

# conda-forge has no rpy2 for Windows.
WITH_CONDA = (
    "" if sys.platform == "win32" else " Or run `conda install -c conda-forge r-nada rpy2`."
)
INSTALL = (
    "R with NADA is not available. Install R, run `pip install rpy2` and, in R, "
    f"install.packages('NADA').{WITH_CONDA}"
)

type Arguments = Mapping[str, Floats | Bools | float]


@dataclass(frozen=True)
class RAnswer:
    values: dict[str, NDArray[Any]]
    warnings: tuple[str, ...]

    @property
    def remarks(self) -> list[str]:
        """The warnings, as sentences for a note."""
        return [f"R warns: {' '.join(said.split()).rstrip('.')}." for said in self.warnings]


@cache
def _helpers() -> Any:
    """An R environment that holds the functions of nada.R; None if R or NADA is missing."""
    beside_python = Path(sys.prefix, "lib", "R")
    if beside_python.is_dir():
        os.environ["R_HOME"] = str(beside_python)  # for a conda environment that is not activated
    os.environ["LANGUAGE"] = "en"
    os.environ["R_PROFILE_USER"] = os.devnull
    os.environ["R_DEFAULT_PACKAGES"] = "utils,stats"  # rpy2 starts R three times.
    os.environ["R_NSIZE"] = "2M"  # Room for NADA, or R collects garbage while it loads.
    try:
        from rpy2 import rinterface

        rinterface.initr()
        base = rinterface.baseenv
        if not len(base["find.package"]("NADA", quiet=True)):
            return None
    except Exception:  # Without R, rpy2 raises errors of many types.
        return None
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # rpy2 has just installed its own handler.
    helpers = base["new.env"](parent=rinterface.globalenv)
    base["sys.source"](str(shipped("r_helpers", "nada.R")), envir=helpers)
    return helpers


def call(helper: str, arguments: Arguments) -> RAnswer:
    helpers = _helpers()
    if helpers is None:
        raise SetupError(INSTALL)
    from rpy2 import rinterface

    def to_r(value: Floats | Bools | float) -> Any:
        array = np.atleast_1d(value)
        vector = rinterface.FloatSexpVector.from_memoryview(array.astype(float).data)
        return rinterface.baseenv["as.logical"](vector) if array.dtype == bool else vector

    def from_r(vector: Any) -> NDArray[Any]:
        if isinstance(vector, rinterface.StrSexpVector):
            return np.array(list(vector))
        numbers = np.array(rinterface.baseenv["as.double"](vector).memoryview())
        return np.where(np.isnan(numbers), np.nan, numbers)  # R's NA is a NaN that signals.

    listed = rinterface.baseenv["list"](**{name: to_r(x) for name, x in arguments.items()})
    returned = helpers["observed"](helpers[helper], listed)
    outcome = dict(zip(returned.names, returned, strict=True))
    if "error" in outcome:
        raise EngineError(f"R stopped: {outcome['error'][0]}")
    value = outcome["value"]
    values = {name: from_r(vector) for name, vector in zip(value.names, value, strict=True)}
    return RAnswer(values, tuple(outcome["warnings"]))
