"""The words of vocabulary.toml, as sets and patterns."""

import re
import tomllib
from pathlib import Path
from typing import Any


def knowledge(name: str) -> dict[str, Any]:
    """One of the TOML files in this folder."""
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


VOCABULARY = knowledge("vocabulary")


def _words(name: str) -> frozenset[str]:
    listed = VOCABULARY["words"][name].split()
    return frozenset(
        x for word in listed for x in (_words(word.lower()) if word.isupper() else [word])
    )


WORDS = {name: _words(name) for name in VOCABULARY["words"]}


def pattern(name: str) -> str:
    text = "|".join(VOCABULARY["patterns"][name])
    return "(?:{})".format(re.sub("[A-Z]{4,}", lambda found: pattern(found[0].lower()), text))
