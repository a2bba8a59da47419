"""The text of a BlackBox compound document (.odc), with what its folds hide.

A document is a tree of typed stores. A text is a store of runs, each some characters or a view.
"""

import struct
from dataclasses import dataclass, field

from nondetect.errors import InputError

SIGNATURE = b"CDOo"
DRAWN_MODEL = b"DoodleViews"
MOST_NESTING = 100
NIL, LINK, STORE, ELEMENT, NEW_LINK = range(0x80, 0x85)
NEW_BASE, NEW_EXTENSION, OLD_TYPE = range(0xF0, 0xF3)
TEXT = "TextModels.StdModel"
WITH_TEXT = ("StdFolds.Fold", "TextViews.StdView")  # Other views are drawings and controls.
TEXT_VERSIONS, LAST_RUN = 6, 0xFF
REMEMBERED_STYLES = 32
# BlackBox's own paragraph mark, spaces and hyphens.
SHORT_CHARACTERS = bytes.maketrans(b"\x0e\x8b\x8f\x90\x91", b"\r\xad --")


class _Damaged(Exception):
    pass


@dataclass
class _Store:
    """`start` and `end` are those of its body. An empty store or a link has no `kind`."""

    kind: str
    start: int
    end: int
    following: int | None
    children: dict[int, "_Store"] = field(default_factory=dict)


def text_of(content: bytes) -> str:
    reader = _Reader(content)
    try:
        return reader.text(reader.store(len(SIGNATURE) + 4, len(content), 0)).replace("\r", "\n")
    except InputError:
        raise
    except (_Damaged, struct.error, IndexError, KeyError, ValueError):
        raise InputError(
            "This .odc document is damaged or cut short. Get it again, or save it as text in BUGS."
        ) from None


@dataclass
class _Reader:
    content: bytes
    kinds: list[str] = field(default_factory=list)

    def store(self, at: int, limit: int, depth: int) -> _Store:
        """Every store must be read in order, since later ones name their types by number."""
        if depth > MOST_NESTING:
            raise InputError(f"An .odc document may nest {MOST_NESTING} deep.")
        tag = self.content[at]
        if tag in (NIL, LINK, NEW_LINK):
            end = at + (9 if tag == NIL else 13)
            remark, gap = struct.unpack_from("<2I", self.content, end - 8)
            return _Store("", end, end, end + gap if gap or remark % 2 else None)
        if tag not in (STORE, ELEMENT):
            raise _Damaged
        kind, at = self._kind(at + 1)
        _, gap, down, length = struct.unpack_from("<4I", self.content, at)
        found = _Store(kind, at + 16, at + 16 + length, at + 8 + gap if gap else None)
        if found.end > limit:
            raise _Damaged
        place, reached = at + 12 + down if down else None, found.start
        while place is not None:
            if not reached <= place < found.end:
                raise _Damaged
            child = found.children[place] = self.store(place, found.end, depth + 1)
            place, reached = child.following, child.end
        return found

    def text(self, store: _Store) -> str:
        if not store.kind.startswith(TEXT):
            return "".join(map(self.text, store.children.values()))
        (length,) = struct.unpack_from("<I", self.content, store.start + TEXT_VERSIONS)
        at = store.start + TEXT_VERSIONS + 4
        characters, styles, parts = at + length, 0, []
        while (style := self.content[at]) != LAST_RUN:
            at += 1
            if style == styles:  # A style is written out where it is first used.
                at, styles = store.children[at].end, min(styles + 1, REMEMBERED_STYLES)
            (size,) = struct.unpack_from("<i", self.content, at)
            at += 4
            if characters + abs(size) > store.end or style > styles:
                raise _Damaged
            run = self.content[characters : characters + abs(size)]
            if size > 0:
                parts.append(run.translate(SHORT_CHARACTERS).decode("cp1252", "replace"))
            elif size < 0:
                parts.append(run.decode("utf-16-le", "replace").replace("\x0e", "\r"))
            else:
                view = store.children[at + 8]  # after its width and height
                at, inner = view.end, self.text(view) if view.kind.startswith(WITH_TEXT) else ""
                parts.append(f"\r{inner}\r" if inner else "")
            characters += abs(size) or 1
        if characters != store.end:
            raise _Damaged
        return "".join(parts)

    def _kind(self, at: int) -> tuple[str, int]:
        """A type is named with its ancestors, as far as one that is known."""
        first = len(self.kinds)
        while (tag := self.content[at]) in (NEW_EXTENSION, NEW_BASE):
            end = self.content.index(0, at)
            self.kinds.append(self.content[at + 1 : end].decode("latin-1"))
            at = end + 1
            if tag == NEW_BASE:
                return self.kinds[first], at
        if tag != OLD_TYPE:
            raise _Damaged
        (known,) = struct.unpack_from("<I", self.content, at + 1)
        return self.kinds[first if len(self.kinds) > first else known], at + 5
