"""Units as laboratories spell them, and the factors between them."""

import re
from functools import cache, lru_cache
from typing import Any

import numpy as np

from nondetect.measurements import Floats
from nondetect.reading.vocabulary import knowledge
from nondetect.reading.words import folded

SPELLINGS = knowledge("units")
PER = r"[mdu]?l|\w*m[23]|[cdn]?m|cc|(?:ft|in)[23]|[mk]?g|sample|filter|wipe"
RATIO = rf"[^\W\d]{{1,9}} ?/ ?(?:\d+ ?)?(?:{PER})"
NAMED = r"pp[mbt]v?|%|percent|db ?\(?[ac]?\)?|[nf]tu|fnu|[pnum]g|(?:deg |°)[cf]"
UNIT = re.compile(rf"(?:{RATIO}|{NAMED})(?: (?:as \w+|dry|wet|dw|ww|creatinine)(?: weight| wt)?)?")
ID = re.compile(r"[^/]*\d\d\d[^/]*|[-<>.,\d ]*")
IN_BRACKETS = re.compile(r"(.*?)[\s,]*[(\[]\s*(.+?)\s*[)\]]")
AMOUNT = r"(mcg|[pnuµμm]g)[ _./]{0,3}(?:per[ _.])?([md]?l|m[\^.]?[3³]|k?g)"
SUFFIX = re.compile(rf"(.+?)[ _.,]+(?:in )?(?:(pp[mb])|{AMOUNT})[ _.]*", re.I)
WITHIN = re.compile(r"(?<![^\W_])(?:mcg|[pnuµμm]g) ?/ ?(?:[md]?l|m\^?[3³]|k?g)(?![^\W_])", re.I)
NOISE = re.compile(r"(?:(.+?)[ _.,]+)?(dB ?(?:[AC]|\([AC]\))?)")  # In this case: DBA is a chemical.


@lru_cache(maxsize=4096)
def spelled(unit: str) -> str:
    """One spelling for µg/m³, UG/M3, ug/m^3, µg m-3 and micrograms per cubic metre."""
    for pattern, replacement in SPELLINGS["cased"].items():
        unit = re.sub(pattern, replacement, unit.strip())
    text = folded(unit)
    for pattern, replacement in SPELLINGS["respellings"].items():
        text = re.sub(pattern, replacement, text)
    return text


def is_unit(text: str) -> bool:
    return len(text) < 50 and not ID.fullmatch(text) and UNIT.fullmatch(spelled(text)) is not None


@lru_cache(maxsize=1 << 14)
def split_header(name: str) -> tuple[str, str]:
    """`Lead (mg/L)` and `lead_mg_L` give a name and a unit. Most headers give no unit."""
    if (found := IN_BRACKETS.fullmatch(name)) and is_unit(found[2]):
        return found[1], found[2]
    if found := SUFFIX.fullmatch(name):
        return found[1], found[2] or f"{found[3]}/{found[4].replace('.', '')}"
    if found := NOISE.fullmatch(name):
        return found[1] or name, found[2]
    if found := WITHIN.search(name):
        return name[: found.start()].rstrip(" ,_([") or name[found.end() :].strip(), found[0]
    return name, ""


@cache
def factor(unit: str, target: str) -> float:
    """What a value in `unit` is multiplied by to be in `target`; NaN if it cannot be."""
    if spelled(unit) == spelled(target):
        return 1.0
    if not (unit and target):  # pint takes a while to load.
        return np.nan
    (size, kind), (target_size, target_kind) = _parsed(unit), _parsed(target)
    return float(f"{size / target_size:.14g}") if kind == target_kind else np.nan


def converted(values: Floats, factors: Floats) -> Floats:
    """Rounded to 14 digits, so that 9 ug/L and 0.009 mg/L become the very same number."""
    result, changed = values.copy(), np.flatnonzero((factors != 1) & np.isfinite(values))
    if not len(changed):
        return result
    with np.errstate(all="ignore"):
        product = values[changed] * factors[changed]
        places = np.fmin(np.fmax(13 - np.floor(np.log10(np.abs(product))), 0), 300)
        scale = (10.0 ** np.arange(301))[places.astype(np.intp)]
        result[changed] = np.round(product * scale) / scale
    return result


def _parsed(unit: str) -> tuple[float, object]:
    """A size, and what must match for a conversion: the dimensions and a basis such as "as N"."""
    text = spelled(unit).replace("%", "percent")
    found = re.fullmatch(r"([a-z_]+[23]?)(?:/([1-9]\d{0,5})?([a-z_]+[23]?))?( .+)?", text)
    parts = [_quantity(x) for x in found.group(1, 3) if x] if found else []
    if not found or any(x is None for x in parts):
        return 1.0, text
    top, *bottom = parts
    amount = top / (float(found[2] or 1) * bottom[0]) if bottom else top
    return amount.to_root_units().magnitude, (top.dimensionality, amount.dimensionality, found[4])


def _quantity(word: str) -> Any:
    """One of a unit such as dm2, or None. A power takes in the prefix."""
    name, power = word.rstrip("23"), int(word[-1]) if word[-1] in "23" else 1
    readings = _registry().parse_unit_name(name)
    known = [x + unit for x, unit, _ in readings if not x or unit in SPELLINGS["prefixed"]]
    # To pint a last s is a plural, but "ms" is not metres.
    exact = [x for x in known if x == name] or ([] if name in ("ms", "gs") else known)
    return _registry().Quantity(1.0, exact[0]) ** power if exact else None


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(None)
    registry.load_definitions(SPELLINGS["definitions"].splitlines())
    return registry
