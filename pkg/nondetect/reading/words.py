"""Comparing text as people do: without regard to letter case, spacing or Unicode form."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nondetect.measurements import Bools, Ints

INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"  # They come with text that is pasted in.
BLANK = {"", "na", "n/a", "#n/a", "n.a.", "nan", "nat", "null", "<na>"}
CAPITAL = "A-ZÀ-ÖØ-Þ"
WORD = re.compile(rf"[A-Z]+s\b|[{CAPITAL}]+(?![a-zß-öø-ÿ])|[^\W\d_][^\W\d{CAPITAL}_]*|\d+")
# In capitals these are compounds, and otherwise cobalt, hafnium, caesium and copernicium.
COMPOUND = re.compile(r"(?<![^\W_])(?:CO|HF|CS|CN)(?![^\W_])")


def folded(text: str) -> str:
    if not text.isascii():
        text = re.sub(f"[{INVISIBLE}]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().split())


def label_key(label: str) -> str:
    """What labels that are one have in common. Co is not CO."""
    return label.strip() if COMPOUND.fullmatch(label.strip()) else folded(label)


def is_blank(cell: str) -> bool:
    """Whether a cell of categories or dates is empty, or says that it is."""
    return folded(cell) in BLANK


def words(name: str) -> list[str]:
    """`PbDetectionLimit` and `pb_detection_limit` both give pb, detection, limit."""
    return [word.casefold() for word in WORD.findall(unicodedata.normalize("NFKC", name))]


@lru_cache(maxsize=1 << 16)
def letters(name: str) -> str:
    """A name without case, spaces or punctuation, which R and spreadsheets rewrite."""
    return re.sub(r"[\W_]", "", folded(name))


def matches(text: pa.Array, pattern: str) -> Bools:
    return truths(pc.match_substring_regex(text, pattern))


def truths(answers: pa.Array) -> Bools:
    return answers.fill_null(False).to_numpy(zero_copy_only=False, writable=True)


def distinct(text: pa.Array) -> tuple[list[str], Ints]:
    """The different cells, with "" for an empty one, and which of them each row has."""
    coded = text.dictionary_encode(null_encoding="encode")
    return [cell or "" for cell in coded.dictionary.to_pylist()], coded.indices.to_numpy()


def renumbered(codes: Ints) -> tuple[Ints, Ints]:
    """Each code's place among the different ones, and those in order."""
    if codes.max(initial=0) > 2 * len(codes):
        return pd.factorize(codes, sort=True)
    present = np.bincount(codes) > 0  # Counting is quicker than hashing.
    return (np.cumsum(present) - 1)[codes], np.flatnonzero(present)
