"""Counts, lists and figures in words. Every message, finding and table takes them from here."""

import difflib
import math
from collections.abc import Callable, Collection, Iterable, Sequence

# Expostats reads a risk below the first as acceptable, and from the second as problematic.
ACCEPTABLE_BELOW, PROBLEMATIC_FROM = 0.05, 0.30


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 8, total: int | None = None) -> str:
    """The first few names: "a, b and 5 more". `total` counts names that are not even given."""
    others = (len(names) if total is None else total) - most
    return ", ".join(names[:most]) + (f" and {others:,} more" if others > 0 else "")


def joined(items: Sequence[str], word: str = "and") -> str:
    """All the items: "a, b and c"."""
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def suggestion(word: str, known: Collection[str]) -> str:
    """A sentence offering the nearest of `known`, or else listing them."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if close:
        return f'Did you mean "{by_folded[close[0]]}"?'
    more = ", ..." if len(known) > 20 else "."
    return f"Choose from: {', '.join(list(known)[:20])}{more}"


def in_unit(label: str, unit: str) -> str:
    """A heading with its unit, if that is known and not already in it."""
    return f"{label} ({unit})" if unit and f"({unit})" not in label else label


def amount(value: float, unit: str) -> str:
    """A value as it was given, with any unit: "0.05 mg/L"."""
    return f"{value:g} {unit}".strip()


def percent(probability: float, brief: bool = False) -> str:
    """A probability, never rounded to a certainty, nor up to the border of a verdict."""
    if math.isnan(probability):
        return "-"
    probability = round(probability, 12)  # A weight of 5 in 100 can come out just under 0.05.
    if probability < 0.001:
        return "<0.1%" if brief else "under 0.1%"
    if probability > 0.999:
        return ">99.9%" if brief else "over 99.9%"
    places = 1 if probability < 0.0995 or probability >= 0.99 else 0
    for border in (ACCEPTABLE_BELOW, PROBLEMATIC_FROM):
        if probability < border <= round(probability, places + 2):
            return f"{min(probability, border - 0.001):.1%}"
    return f"{probability:.{places}%}"


def share(fraction: float) -> str:
    """A percentage for a table, a plot or an interval."""
    return percent(fraction, brief=True)


def rounded(value: float, digits: int = 3) -> str:
    """With significant figures, but whole numbers in full."""
    if math.isnan(value):
        return ""
    if math.isinf(value) or not (1e-4 <= abs(value) < 1e7 or value == 0):
        return f"{value:.{digits}g}"
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:.{max(digits - 1 - magnitude, 0)}f}"


def with_interval(estimate: float, lower: float, upper: float) -> str:
    """`23.0 (14.1, 52.7)`, with more digits if three would not tell the ends apart."""
    if math.isnan(estimate):
        if not math.isnan(upper):
            return f"below {rounded(upper)}"
        return "-" if math.isnan(lower) else f"above {rounded(lower)}"
    if math.isnan(lower) and math.isnan(upper):
        return (
            f"{estimate:.0f}"
            if estimate.is_integer() and abs(estimate) < 1e9
            else rounded(estimate)
        )
    digits = 3
    while digits < 7 and 0 < upper - lower < abs(estimate) * 10.0 ** (1.5 - digits):
        digits += 1
    shown = (rounded(float(f"{x:.{digits}g}"), digits) for x in (estimate, lower, upper))
    return "{} ({}, {})".format(*shown)


def share_with_interval(estimate: float, lower: float, upper: float) -> str:
    """`with_interval` in percent."""
    if math.isnan(estimate):
        if not math.isnan(upper):
            return f"below {share(upper).lstrip('<')}"
        return "-" if math.isnan(lower) else f"above {share(lower).lstrip('>')}"
    if math.isnan(lower) or upper < 0.001:
        return share(estimate)
    return f"{share(estimate)} ({share(lower)}, {share(upper)})"


def estimated(
    figures: Iterable[float], level: float, unit: str = "", show: Callable[[float], str] = rounded
) -> str:
    """An estimate and its interval, to follow "is"; empty if there is no figure.

    Such as "estimated at 23.0 ug/L (95% interval 14.1 to 52.7)", or "at most 5.00 (97.5% bound)".
    """
    estimate, lower, upper = ("" if math.isnan(x) else show(x) for x in figures)
    unit = f" {unit}".rstrip()
    if estimate:
        interval = f" ({level * 100:g}% interval {lower} to {upper})" if lower and upper else ""
        return f"estimated at {estimate}{unit}{interval}"
    if not (lower or upper):
        return ""
    bound = f"at most {upper.lstrip('<')}" if upper else f"at least {lower.lstrip('>')}"
    return f"{bound}{unit} ({50 + 50 * level:g}% bound)"
