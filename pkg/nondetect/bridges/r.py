"""Call the functions in r_helpers/nada.R. R runs in a worker, apart from any R of the user's."""

import importlib.util
from concurrent.futures import Future

from nondetect.bridges import r_worker, workers
from nondetect.bridges.r_worker import INSTALL, RAnswer
from nondetect.errors import SetupError
from nondetect.measurements import Bools, Floats, Measurements

ONLY_NON_DETECTS = "NADA takes only non-detects, not values above a range or in an interval."


def warm_up() -> Future[RAnswer]:
    """Start R, which takes over a second, without waiting for it."""
    return _submit("versions", {})


def version() -> str:
    return ", ".join(f"{name} {value[0]}" for name, value in call("versions").values.items())


def call(helper: str, *, here: bool = False, **arguments: Floats | Bools | float) -> RAnswer:
    """Run a helper. `here` runs it in this process, for callers that are workers themselves."""
    if here:
        return r_worker.call(helper, arguments)
    with workers.supervising("R"):
        return _submit(helper, arguments).result()


def nada_columns(data: Measurements) -> tuple[Floats, Bools]:
    """NADA's `obs` and `censored`: the limit in place of a non-detect, and TRUE beside it."""
    if not (data.detected | data.below).all():
        raise ValueError("NADA would take these censored values for detects.")
    return data.upper, data.below


def _submit(helper: str, arguments: r_worker.Arguments) -> Future[RAnswer]:
    if importlib.util.find_spec("rpy2") is None:
        raise SetupError(INSTALL)
    return workers.submit("r", r_worker.call, helper, arguments)
