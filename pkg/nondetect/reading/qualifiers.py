"""The signs and qualifiers that have one meaning everywhere, alone or beside a number."""

import re
from enum import IntFlag
from functools import lru_cache

from nondetect.reading.vocabulary import VOCABULARY, WORDS, pattern
from nondetect.reading.words import folded


class Mark(IntFlag):
    NONE = 0
    DETECT = 1  # said outright, so it contradicts BELOW
    QUALIFIED = 2  # J and the like: a detect, unless something else says otherwise
    BELOW = 4
    ABOVE = 8
    REJECTED = 16
    ABSENT = 32  # not sampled or not analysed, so never a non-detect
    UNKNOWN = 64
    UNQUANTIFIED = 128  # Its limit is that of quantitation. Without BELOW, a number is an estimate.
    PRESENT = 256  # above the limit of detection, though
    STATED = 512  # Its number is its limit, whatever a column of limits says.
    CONTROL = 1024  # a blank, a spike or the like


BETWEEN = Mark.BELOW | Mark.UNQUANTIFIED | Mark.PRESENT
TRUE, FALSE, EMPTY = WORDS["true"], WORDS["false"], WORDS["empty"] | {""}
REMARK = re.compile(pattern("remark"))
MAYBE_CONTROL = re.compile(pattern("maybe_control"))
PHRASES = {
    BETWEEN: pattern("between"),
    Mark.BELOW: pattern("below"),
    Mark.ABOVE: pattern("above"),
    Mark.DETECT: pattern("detect"),
    Mark.QUALIFIED: pattern("qualified"),
    Mark.REJECTED: pattern("rejected"),
    Mark.ABSENT: pattern("absent"),
}
AFTER_A_SIGN = f"{pattern('limit')}|=|at"
QUANTITATION = pattern("quantitation")


@lru_cache(maxsize=1 << 14)
def mark_of(text: str) -> Mark:
    """Of one qualifier or several: `U`, `ND<`, `Not Detected`, `J, E`."""
    text = folded(text).strip("* ") or folded(text)
    for written, sign in VOCABULARY["signs"].items():
        text = text.replace(written, sign)
    if text in EMPTY:
        return Mark.NONE
    if (mark := _single(text)) is Mark.UNKNOWN:
        mark = Mark.NONE
        for phrase in map(str.strip, re.findall(r"[<>]=?|[≤≥=]|[^,;:|()[\]@<>≤≥=]+", text)):
            for part in phrase.split() if _single(phrase) is Mark.UNKNOWN else [phrase]:
                if not (mark & (Mark.BELOW | Mark.ABOVE) and re.fullmatch(AFTER_A_SIGN, part)):
                    mark |= _single(part)
    if not mark or mark & Mark.UNKNOWN or Mark.BELOW | Mark.ABOVE in mark:
        return Mark.UNKNOWN
    return mark | Mark.UNQUANTIFIED if mark & Mark.BELOW and re.search(QUANTITATION, text) else mark


def _single(text: str) -> Mark:
    return next((m for m, phrases in PHRASES.items() if re.fullmatch(phrases, text)), Mark.UNKNOWN)
