"""What a column's name says about it. The lists of words are in vocabulary.toml."""

import re
from functools import lru_cache

from nondetect.reading.units import split_header
from nondetect.reading.vocabulary import VOCABULARY, WORDS
from nondetect.reading.words import COMPOUND, words

# For words that were run together, as in DETECTIONLIMIT.
LONG_WORDS = sorted((x for x in WORDS["known"] if len(x) > 2), key=lambda x: (-len(x), x))
PART = "|".join([*LONG_WORDS, "is", "lt"])


@lru_cache(maxsize=1 << 16)
def header_words(name: str) -> frozenset[str]:
    name = re.sub(r" \(column \d+\)$", "", name[:200])
    text = " ".join(map(_parted, words(split_header(name)[0])))
    for pattern, word in VOCABULARY["same_as"].items():
        text = re.sub(pattern, word, text)
    return frozenset(text.split()) | ({"below"} if "<" in name else set())


def _parted(word: str) -> str:
    parts = [word] if word in WORDS["known"] else re.findall(PART, word)
    return " ".join(parts) if "".join(parts) == word else word


@lru_cache(maxsize=1 << 16)
def says(name: str, *lists: str) -> bool:
    """Whether it has a word of any of these lists."""
    return any(header_words(name) & WORDS[each] for each in lists)


@lru_cache(maxsize=1 << 16)
def says_only(name: str, main: str, *others: str) -> bool:
    """Whether it has a word of the `main` list, and none that is on no list."""
    rest = header_words(name).difference(*(WORDS[each] for each in (main, *others)))
    return says(name, main) and not rest


@lru_cache(maxsize=1 << 16)
def subject(name: str) -> frozenset[str]:
    """What a column is about: lead, for `Lead`, `lead_result` and `LeadDetectionLimit` alike."""
    about = header_words(re.sub("^[dD]_", "", name)) - WORDS["no_subject"]
    return about | set(COMPOUND.findall(name))


def describes_another(name: str) -> bool:
    """Whether it is a bare `Flag`, `LOD`, `Unit` or the like."""
    return says(name, "describing") and not subject(name)


def is_bare_result(name: str) -> bool:
    """Whether it says "result", "value" or the like, and no more."""
    return says_only(name, "result", "of_result")


def names_analytes(name: str) -> bool:
    return says_only(name, "analyte", "of_analyte")
