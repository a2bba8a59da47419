"""Words that a reader could take two ways stay out of what users are told."""

import ast
import re

import pytest

from support import ROOT

PACKAGE = ROOT / "pkg" / "nondetect"
QUALIFIED = "detection|exposure|upper|confidence|tolerance|prediction|reporting"
BARE = {
    "limit": re.compile(rf"(?i)\b(?!(?:{QUALIFIED})\b)[a-z']+ limits?\b(?! of (det|quant|\{{))"),
    "risk": re.compile(r"(?i)\brisks?\b(?! to health)"),
}
# Values of a column that programs read, and a limit of size.
ALLOWED = {"below limit", "above limit", "It is larger than 1 MB, which is the limit."}


def sentences(path):
    """Its strings of several words, without docstrings and marked options."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    parts = {x for node in nodes if isinstance(node, ast.JoinedStr) for x in node.values}
    parts |= {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in (x for x in nodes if x not in parts):
        if isinstance(node, ast.JoinedStr | ast.Constant):
            pieces = getattr(node, "values", [node])
            text = "".join(str(x.value) if isinstance(x, ast.Constant) else "{}" for x in pieces)
            if " " in text and text not in ALLOWED:
                yield re.sub(r"`[^`]*`", "OPTION", text)


@pytest.mark.parametrize("word", BARE)
def test_no_message_has_the_bare_word(word):
    # The bounds of any BUGS model are limits of neither kind.
    paths = [path for path in PACKAGE.rglob("*.py") if "replication" not in path.parts]
    assert [x for path in paths for x in sentences(path) if BARE[word].search(x)] == []
