"""Text as it comes out of a PDF or an appendix: repaired, and cut into model, data and prose."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Literal, Self

from nondetect.records import record
from nondetect.replication.inputs.syntax import Refusal

TYPOGRAPHY = {
    "-": "\u2010\u2011\u2012\u2013\u2014\u2212",
    "<-": "\u2190\u27f5",
    "~": "\u223c\u02dc\u2053\u301c\u0303",
    "*": "\u2217\u00d7\u204e\u22c6\u00b7\u22c5",
    "^": "\u02c6\u2227",
    "/": "\u2044\u2215",
    ":": "\u2236",
    "<=": "\u2264",
    ">=": "\u2265",
    '"': "\u201c\u201d",
    "'": "\u2018\u2019",
    "": "\u00ad\u200b\u200c\u200d\u2060\ufeff",
}
PLAIN = {odd: plain for plain, group in TYPOGRAPHY.items() for odd in group}
MOST_MODELS, MOST_BRACES = 500, 100
HEADING_LINES, LONGEST_HEADING = 4, 80
COMMENT = re.compile(r"#[^\n]*|(?<![\w\"'./])/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
SPLIT_EXPONENT = re.compile(
    r"(?<![\w.])([0-9.]++)(?:[ \t]++([eE])[ \t]*+([-+])|([eE])\s*+([-+]))\s*+(?=[0-9])"
)
DECLARED = r"[\w.]++\s*+(?:\[[^]{}]{0,200}+\]\s*+)?"
OPENING = re.compile(
    rf"(?:\bvar\s++{DECLARED}(?:,\s*+{DECLARED})*+;?\s*+)?"
    r"\b(?:(?P<data>data\s*+)"
    r"|(?P<model>(?i:model)(?: ?\d{1,2})?(?:[ \t]++[\w.]++\s*+;|\s*+;?)\s*+)"
    r"|(?P<function>function\s*+\(\s*+\)\s*+|nimbleCode\s*+\(\s*+))\{"
)
DISTRIBUTED = re.compile(r"~\s*+[A-Za-z][\w.]*+\s*+\(")
# Where one string of a script ends and the next begins.
BETWEEN_STRINGS = re.compile(r"""["']\s*+,?\s*+["']""")
ESCAPED_LINES = re.compile(r"""["']\s*+model\s*+\{[^\n]*""")
FENCE = re.compile(r"^[ \t]*+(?:```|~~~).*", re.MULTILINE)
NAMED = r"""["'`]?(?P<name>[A-Za-z.][\w.]*+)["'`]?[ \t]*+(?:<-|=)\s*+"""
COLUMN = re.compile(r"([A-Za-z][\w.]*+)[ \t]*+\[([\d, \t]*+)\]")
BLOCK = re.compile(
    rf"(?:(?:^|(?<=[;,]))[ \t]*+{NAMED}|\b(?=list\s*+\(\s*+(?:list\b|[^()=\s]++\s*+=)))"
    rf"|^(?P<columns>(?:[ \t]*+{COLUMN.pattern})++)[ \t]*+$",
    re.MULTILINE,
)
IN_SENTENCE = re.compile(r"[A-Za-z]")
ENDS_LINE = re.compile(rf"[ \t;,]*+(?:\n|\Z|{NAMED.replace('?P<name>', '')})")
VALUE_CALL = re.compile(
    r"(?:c|structure|matrix|array|rep|[cr]bind|data\.frame|as\.\w+|length|n[rc]o[wl])\s*\("
)
TABLE_END = re.compile(r"\bEND\b|^[ \t]*+(?!NA\b)[A-Za-z]{2}|\Z", re.MULTILINE | re.IGNORECASE)
NOT_PROSE = re.compile(
    r"~\s*+d\w+\s*+\(|<-|\bc\(|^\W*(?:[-+\d.eE]++|NA)(?:[\s,;]++(?:[-+\d.eE]++|NA))++\W*$"
)


@record
@dataclass(frozen=True)
class Change:
    line: int
    what: str
    reason: str


type Kind = Literal["list", "assignment", "table"]


@dataclass(frozen=True)
class Code:
    """A model, on the lines that it has in its text. It is `embedded` if it stands in a script."""

    text: str
    line: int
    start: int
    end: int
    embedded: bool


@dataclass(frozen=True)
class Block:
    """Values in one notation. `heading` is the name that they are given, or the text above."""

    kind: Kind
    text: str
    line: int
    name: str
    heading: str
    has_arrow: bool = False


@dataclass(frozen=True)
class Document:
    """Repaired text without comments, whose lines are still those of `original`."""

    original: str
    text: str
    repairs: list[Change]

    @classmethod
    def of(cls, text: str) -> Self:
        original = re.sub(r"\r\n?|[\x85\u2028\u2029]", "\n", text)
        bare = ESCAPED_LINES.sub(_unescaped, FENCE.sub("", original))
        bare = COMMENT.sub(lambda comment: _blank(comment[0]), bare)
        lines, repairs = bare.split("\n"), []
        for at, line in enumerate(lines):
            if not line.isascii():
                odd = {c: plain for c in line if (plain := _plain(c)) != c}
                lines[at] = line.translate(str.maketrans(odd))
                if shown := [f"{c} is {plain}" for c, plain in odd.items() if plain.strip()]:
                    repairs.append(Change(at + 1, ", ".join(shown), "Typeset characters."))
        return cls(original, SPLIT_EXPONENT.sub(_joined, "\n".join(lines)), repairs)

    @property
    def plain(self) -> str:
        """Repaired, but with its comments, in which results are often pasted."""
        return self.original.translate(str.maketrans(PLAIN))

    def models(self) -> list[Code]:
        """Each piece of text that is set out as a model."""
        found: list[Code] = []
        at = 0
        while opening := OPENING.search(self.text, at):
            at, start = opening.end(), opening.start()
            try:
                end = _closed(self.text, at - 1, "{}")
            except Refusal:
                if opening["model"]:
                    raise
                break
            heading = opening
            if opening["data"]:
                after = OPENING.match(self.text, end + _space(self.text, end))
                if not (after and after["model"]):
                    continue
                heading, end = after, _closed(self.text, after.end() - 1, "{}")
            body = self.text[heading.end() : end]
            if opening["function"] and (OPENING.search(body) or not _is_model(body)):
                continue
            keyword = heading.start("model" if heading["model"] else "function")
            code = self.text[start:keyword] + "model {" + _blank(self.text[keyword : heading.end()])
            code += BETWEEN_STRINGS.sub(lambda gap: _blank(gap[0]), body)
            quoted = self.text[max(0, start - 200) : start].rstrip().endswith(("'", '"'))
            line = self.text.count("\n", 0, start) + 1
            embedded = quoted or bool(opening["function"])
            found.append(Code("\n" * (line - 1) + code, line, start, end, embedded))
            at = end
            if len(found) > MOST_MODELS:
                raise Refusal(f"A text may hold {MOST_MODELS} models.")
        return [code for code in found if "~" in code.text] or found[:1]

    def blocks(self, models: Sequence[Code] = ()) -> Iterator[Block]:
        """Those outside the models. Prose is passed over, but not what a stray bracket cut off."""
        text, lines = self.text, self.original.split("\n")
        edges = [0, *(edge for code in models for edge in (code.start, code.end)), len(text)]
        for at, stop in batched(edges, 2):
            line, after_values = text.count("\n", 0, at) + 1, at > 0
            after_model, cut_off = at > 0, False  # A list or a table shows that a model has ended.
            while True:
                found = BLOCK.search(text, at, stop)
                between = text[at : found.start() if found else stop].split("\n")
                _check_prose(between, line, after_values or not models, cut_off)
                if not found:
                    break
                first = line + len(between) - 1
                above = [*lines[line - (at == 0) : first - 1][-HEADING_LINES:], between[-1]]
                heading = next((words for words in reversed(above) if _is_heading(words)), "")
                kind, start, end = _extent(text, found, stop)
                name = found["name"] or ""
                line = first + text.count("\n", found.start(), start)
                in_sentence = IN_SENTENCE.search(between[-1][-80:]) or not ENDS_LINE.match(
                    text, end
                )
                if kind != "assignment" or not in_sentence or "(" in text[start:end]:
                    yield Block(
                        kind, text[start:end], line, name, name or heading, "<-" in found[0]
                    )
                at, line = end, line + text.count("\n", start, end)
                after_values = kind != "assignment"
                after_model &= not after_values
                cut_off = after_model


def _is_model(body: str) -> bool:
    """A function of R's may hold formulas too."""
    return bool(DISTRIBUTED.search(body)) and not re.search(r"[$\"']|\b(?:if|return)\s*\(", body)


def _space(text: str, at: int) -> int:
    return len(ahead := text[at : at + 5000]) - len(ahead.lstrip())


def _is_heading(words: str) -> bool:
    return len(words.strip()) < LONGEST_HEADING and bool(
        re.search("(?i)data|init|start|chain", words)
    )


def _check_prose(lines: Sequence[str], first: int, after_values: bool, has_code: bool) -> None:
    """Code or numbers must not follow straight on from a model or values."""
    depth = 0
    for line, words in enumerate(lines, first):
        depth += words.count("{") - words.count("}")
        has_code |= bool(DISTRIBUTED.search(words[:200])) or "<-" in words
        stray = depth < 0 and has_code
        if (after_values and NOT_PROSE.search(words[:200])) or stray:
            raise Refusal(
                f'"{words.strip()[:60]}" is outside the model and any list of values. '
                "Check the brackets above it, or start it with # if it is a remark.",
                line,
            )
        after_values &= not re.search(r"\w", words.strip().removeprefix("END"))


def _extent(text: str, found: re.Match[str], stop: int) -> tuple[Kind, int, int]:
    if found["columns"]:
        ending = TABLE_END.search(text, found.end(), stop)
        assert ending
        return "table", found.start(), ending.start()
    start = found.end()
    if re.match(r"list\s*\(", text[start : start + 99]):
        return "list", start, min(stop, _value_end(text, start))
    stop = min(stop, line_end if (line_end := text.find("\n", start)) >= 0 else stop)
    value = re.compile(r"[^(;,\n]*+\(").match(text, start, stop)
    if value and not VALUE_CALL.fullmatch(value[0]):  # It may be prose, whose brackets are loose.
        return "assignment", start, stop
    return "assignment", start, _value_end(text, start)


def _unescaped(line: re.Match[str]) -> str:
    """A model in a string of one line."""
    return re.sub(r"#.*?\\n|\\[nt]", " ", line[0])


def _plain(character: str) -> str:
    """Superscripts and fractions are left to be refused: as plain digits they would mislead."""
    if character in PLAIN:
        return PLAIN[character]
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>")):
        return character
    return unicodedata.normalize("NFKC", character)


def _joined(split: re.Match[str]) -> str:
    """`1.0E - 6`, which may even run over two lines."""
    return "\n" * split[0].count("\n") + "".join(part or "" for part in split.groups())


def _blank(text: str) -> str:
    return "\n" * text.count("\n") or " "


def _closed(text: str, opening: int, pair: str) -> int:
    """Just past the bracket that closes the one at `opening`."""
    depth = 0
    for bracket in re.compile(f"[{pair}]").finditer(text, opening):
        depth += 1 if bracket[0] == pair[0] else -1
        if pair == "{}" and depth > MOST_BRACES:
            raise Refusal(f"braces may nest {MOST_BRACES} deep.", text.count("\n", 0, opening) + 1)
        if not depth:
            return bracket.end()
    raise Refusal(f'this "{pair[0]}" is never closed.', text.count("\n", 0, opening) + 1)


def _value_end(text: str, start: int) -> int:
    stop = re.compile(r"(?<!list)\n|[(;]|,(?![0-9])|\Z").search(text, start)
    assert stop
    if stop[0] != "(":
        return stop.start()
    end = _closed(text, stop.start(), "()")
    # Arithmetic on a value must reach the parser, which refuses it.
    more = re.compile(r"[ \t]*+[-+*/^%\[][^\n]*").match(text, end)
    return more.end() if more else end
