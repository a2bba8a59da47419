"""R code, cut into statements and arguments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

QUOTED = re.compile(r"""#[^\n]*|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", re.DOTALL)
NAME = r"[A-Za-z.][\w.]*+"
ASSIGNMENT = re.compile(rf"""\s*+["'`]?({NAME})["'`]?\s*+(?:<<?-|=(?!=))\s*+""")
CALLED = re.compile(rf"\s*+(?:\w++::)?({NAME})\s*+\(")
# After it, the statement goes on in the next line.
UNFINISHED = re.compile(r"(?:[-+*/^,=<>&|~%$]|\belse)\s*+\Z")
BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
HEADER = re.compile(rf"\b(?:function|for|if|while)\s*+{BRACKETED}\s*+\Z")


@dataclass(frozen=True)
class Piece:
    """Code without comments. In `shape`, the insides of strings are blank."""

    text: str
    shape: str
    line: int

    def __getitem__(self, cut: slice) -> "Piece":
        line = self.line + self.text.count("\n", 0, cut.start or 0)
        return Piece(self.text[cut], self.shape[cut], line)

    def split(self, separators: str) -> Iterator["Piece"]:
        """At those outside brackets, and up to a bracket that was opened before it."""
        depth, start, line, end = 0, 0, self.line, len(self.text)
        for mark in re.finditer(rf"[][(){{}}{separators}]", self.shape):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth < 0 and separators == ",":
                end = mark.start()
                break
            depth = max(depth, 0)
            if depth or mark[0] in ")]}":
                continue
            shape = self.shape[start : mark.start()]
            if mark[0] == "\n" and (UNFINISHED.search(shape[-80:]) or HEADER.search(shape[-300:])):
                continue
            yield Piece(self.text[start : mark.start()], shape, line)
            start, line = mark.end(), line + self.text.count("\n", start, mark.end())
        yield Piece(self.text[start:end], self.shape[start:end], line)

    def call(self) -> tuple[str, list[tuple[str, "Piece"]]]:
        """The function and its arguments, if this is one call and no more."""
        opening = CALLED.match(self.shape)
        if not (opening and self.closes_at_end(opening.end())):
            return "", []
        return opening[1], self[opening.end() :].arguments()

    def closes_at_end(self, inside: int) -> bool:
        """Whether only brackets follow the call that was opened just before `inside`."""
        depth = 1
        for mark in re.finditer(r"[()]", self.shape[inside:]):
            depth += 1 if mark[0] == "(" else -1
            if not depth:
                return not self.shape[inside + mark.end() :].strip(" \t\n)}")
        return False

    def arguments(self) -> list[tuple[str, "Piece"]]:
        """Of a call whose opening bracket came just before."""
        pieces = [(ASSIGNMENT.match(x.text), x) for x in self.split(",") if x.text.strip()]
        return [(name[1], x[name.end() :]) if name else ("", x) for name, x in pieces]


def statements(script: str) -> list[Piece]:
    def blank(found: re.Match[str], inside: bool) -> str:
        if found[0][0] == "#":
            return " " * len(found[0])
        return f'"{" " * (len(found[0]) - 2)}"' if inside else found[0]

    text, shape = (QUOTED.sub(lambda x, own=own: blank(x, own), script) for own in (False, True))  # type: ignore[misc]
    return [piece for piece in Piece(text, shape, 1).split("\n;") if piece.text.strip()]
