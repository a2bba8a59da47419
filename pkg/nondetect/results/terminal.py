"""Sentences and tables as lines of plain text that fit a terminal."""

import re
import shutil
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
GAP = 2  # spaces between columns
NARROWEST = 4  # letters in a column


def line_width() -> int:
    return min(shutil.get_terminal_size((100, 24)).columns, 120)


def wrapped(text: str, width: int) -> list[str]:
    return _broken(CONTROL_CHARACTERS.sub(" ", text), width)


def _broken(text: str, width: int) -> list[str]:
    return [text] if len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False)


def table_lines(
    header: Sequence[str], rows: Sequence[Sequence[str]], labels: int, width: int
) -> list[str]:
    """If it is too wide, intervals go below their estimates, and then the widest columns wrap."""
    room = width - GAP * (len(header) - 1)
    cells = [[[CONTROL_CHARACTERS.sub(" ", cell)] for cell in row] for row in (header, *rows)]
    if sum(_widths(cells)) > room:
        for row in cells[1:]:
            row[labels:] = [re.split(r" (?=\()", cell) for (cell,) in row[labels:]]
    widths = _widths(cells)
    if sum(widths) > room:
        words = _widths([[" ".join(cell).split() for cell in row] for row in cells])
        # No word is broken in two while there is room for the longest of each column.
        widths = _narrowed(widths, words if sum(words) <= room else [NARROWEST] * len(words), room)
    head, *body = (_row_lines(row, widths) for row in cells)
    rule = "-" * (sum(widths) + width - room)
    return [*head, rule, *(line for row in body for line in row)]


def _widths(cells: list[list[list[str]]]) -> list[int]:
    return [
        max([1, *(cell_len(line) for cell in column for line in cell)])
        for column in zip(*cells, strict=True)
    ]


def _narrowed(widths: list[int], least: list[int], room: int) -> list[int]:
    widths = [min(own, max(room, low)) for own, low in zip(widths, least, strict=True)]
    while sum(widths) > room and (spare := [i for i, low in enumerate(least) if widths[i] > low]):
        widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _row_lines(row: list[list[str]], widths: list[int]) -> list[str]:
    columns = [
        [line for text in cell for line in _broken(text, width)]
        for cell, width in zip(row, widths, strict=True)
    ]
    return [
        "".join(
            text + " " * (max(width - cell_len(text), 0) + GAP)
            for text, width in zip(line, widths, strict=True)
        )
        for line in zip_longest(*columns, fillvalue="")
    ]
