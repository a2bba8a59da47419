"""CSV, TSV and their kin."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from nondetect.errors import InputError
from nondetect.reading import sizes
from nondetect.reading.decimals import MAYBE_COMMA
from nondetect.reading.grid import Grid, Opening, trimmed
from nondetect.reading.margins import SAMPLED_ROWS, header_index, header_under_heading, is_value

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
ONE_COLUMN = "\x1f"  # a separator that no file has
FENCE = re.compile(rb"(?m)^```\w* *(?=\r?$)")  # around a table pasted from Markdown
COMMENTS = re.compile(rb"(?:[\r\n]*#(?!\d)[^\r\n]*)+")
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_delimited(content: bytes, opening: Opening) -> Grid:
    content, encoding = _decoded(content, opening.encoding)
    content = content.removeprefix(b"\xef\xbb\xbf")
    content = content.removesuffix(b"\x1a").replace(b"\0", b"")  # the padding of old exports
    if b"`" in content:
        content = FENCE.sub(b"", content)
    # Of the comments at the top, only the last can be a header.
    comments = COMMENTS.match(content)
    ignored = comments[0].splitlines(keepends=True)[:-1] if comments else []
    if opening.header_row:
        ignored = content.splitlines(keepends=True)[: opening.header_row - 1]
    content, skipped = content[sum(map(len, ignored)) :], len(ignored)
    separator = max([*SEPARATORS, ONE_COLUMN], key=lambda candidate: _fit(content, candidate))
    top = _top(content, separator)
    if not any(map(any, top)):
        raise InputError("The data have no rows.")
    header, names = _header(top, separator)
    above = top[:header]
    if opening.header_row:
        header, names = 0, top[0] + [""] * (max(map(len, top)) - len(top[0]))
        above = _top(b"".join(ignored), separator)
    if len(names) > 100 or len(content) > sizes.MOST_CELLS:  # Counting lines takes time.
        sizes.check_table(max(content.count(b"\n"), content.count(b"\r")), len(names))
    columns = None if separator == " " else _regular(content, separator, header, len(names))
    columns = columns or _irregular(content, separator, header, len(names), skipped)
    # Exports write ="007" to stop a spreadsheet from making it 7.
    if b'"' in content and b'="' in content:
        columns = [pc.replace_substring_regex(x, '^="(.*)"$', r"\1") for x in columns]
    decimal = _decimal_mark(top[header + 1 :], separator)
    remarks = []
    if separator not in (",", ONE_COLUMN):
        remarks.append(f"Columns are separated by {SEPARATORS[separator]}.")
    if decimal == ",":
        remarks.append("Numbers have a decimal comma.")
    columns = [trimmed(column) for column in columns]
    said = [f"The text was read as {encoding}; `encoding` names another."]
    said = [] if encoding.startswith("utf-8") else said
    return Grid(names, columns, skipped + header + 1, decimal, remarks, above=above, assumed=said)


def _decimal_mark(rows: list[list[str]], separator: str) -> str:
    """The one that these rows suggest, if any."""
    cells = "\n".join(cell for row in rows for cell in row)
    for mark in ".,":
        if re.search(rf"(?m)^[<> ]*-?(0[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}}))$", cells):
            return mark
    return "" if separator != ";" else "," if re.search(r"\d,\d", cells) else MAYBE_COMMA


def _header(top: list[list[str]], separator: str) -> tuple[int, list[str]]:
    """Its place and its names. R's write.table gives its row numbers no cell in the header."""
    first, body = top[0], [row for row in top[1:] if any(row)]
    numbered = all(len(row) == len(first) + 1 and row[0].isdecimal() for row in body)
    if numbered and any(first) and separator != "," and any(row[-1] for row in body):
        return 0, ["", *first]
    if (index := header_under_heading(top)) is not None:
        return index, top[index] + [""] * (max(map(len, top)) - len(top[index]))
    index = header_index(top)
    # Unquoted decimal commas make the rows below the true header look like a wider table.
    if index == 1 and separator == "," and len(first) > 1 and any(map(is_value, top[1])):
        index -= len(first) < len(top[1]) and top[1][-1].isdecimal() and ":" not in "".join(first)
    return index, top[index]


def as_utf8(content: bytes) -> bytes:
    return _decoded(content, None)[0]


def _decoded(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """As UTF-8, and the name of the encoding that it had."""
    if not encoding and content.isascii():  # Two copies of a large file are slow.
        return content, "utf-8"
    if not encoding:
        # Short tables mislead its guess by language, so it is only to see which encoding fits.
        fits = from_bytes(content, 1, 1, 9, cp_isolation=ENCODINGS, preemptive_behaviour=False)
        if (text := fits.best()) is None:
            raise InputError("The file is not text or another known kind. Name any `encoding`.")
        return text.output(), codecs.lookup(text.encoding).name
    try:
        return content.decode(encoding).encode(), codecs.lookup(encoding).name
    except (LookupError, UnicodeError) as error:
        raise InputError(f'The file is not in the `encoding` "{encoding}": {error}.') from None


def _rows(content: bytes, separator: str, strict: bool = False) -> Iterator[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)


def _top(content: bytes, separator: str) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):  # Reading the whole file will name the row.
        for row in islice(_rows(content, separator), SAMPLED_ROWS):
            rows.append([cell.strip() for cell in row])
    return rows


def _fit(content: bytes, separator: str) -> float:
    """How well a separator gives every row the header's width."""
    if separator == ONE_COLUMN:
        return 0.01
    if separator.encode() not in content[:1_000_000] or not (rows := _top(content, separator)):
        return 0
    index, header = _header(rows, separator)
    body = [len(row) for row in rows[index + 1 :] if any(row)]
    if separator == " ":  # Text and results have spaces too, so only a perfect fit will do.
        named = len(header) > 1 and not any(map(is_value, header))
        return 0.02 if named and set(body) == {len(header)} and not index else 0
    # Split at its decimal commas, a single column has no header.
    split_number = separator == "," and len(header) == 2 and index and all(map(is_value, header))
    if len(header) < 2 or split_number or max(body, default=2) < 2:
        return 0
    fits = [1 if width == len(header) else 0.5 if width > 1 else 0.1 for width in body]
    # Commas are also decimal marks and punctuation, so they must fit perfectly or clearly better.
    if separator == "," and not index and len(header) > 2 and set(fits) == {1}:
        return 0.95
    return (sum(fits) + 1) / (len(fits) + 1) * (0.7 if separator == "," else 0.9 if index else 1)


def _regular(content: bytes, separator: str, header: int, width: int) -> list[pa.Array] | None:
    """The quick way, for files whose rows are equally long and whose quotes are in order."""
    quoted = b'"' in content
    if quoted and (content.count(b'"') % 2 or f'{separator} "'.encode() in content):
        return None
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows_after_names=header + 1),
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, newlines_in_values=quoted
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
                column_types=dict.fromkeys(names, pa.string()),
            ),
        )
    except pa.ArrowInvalid:
        return None
    # A cell over several lines may be two stray quotes that have swallowed the rows between.
    if quoted and content.rstrip().count(b"\n") > header + len(table):
        return None
    return [column.combine_chunks() for column in table.columns]


def _irregular(
    content: bytes, separator: str, header: int, width: int, skipped: int
) -> list[pa.Array]:
    """`skipped` rows of the file lie above this content."""
    lengths = {len(row) for row in _top(content, separator)[header + 1 :] if any(row)}

    def overflows(row: list[str]) -> bool:
        """The comma in 0,5 pushes every later cell along, even if the last of them is empty."""
        split = any(a[-1:].isdecimal() and b.isdecimal() for a, b in pairwise(row))
        return bool("".join(row[width:]).strip()) or (
            separator == "," and width in lengths and split
        )

    def swallows(cell: str) -> bool:
        """Between two stray quotes, each line has a row's separators."""
        breaks = len(re.findall(r"\n\s*\S", cell))
        return breaks > 0 and cell.count(separator) >= breaks * (width - 1)

    columns: list[list[str]] = [[] for _ in range(width)]
    number, header_row = skipped, skipped + header + 1
    try:
        for number, row in enumerate(_rows(content, separator, strict=True), skipped + 1):
            if number <= header_row:
                continue
            if "\n" in "".join(row) and any(map(swallows, row)):
                number -= 1
                raise csv.Error("a cell holds whole rows")
            if len(row) > width and row[0][:1] != "#" and overflows(row):
                raise InputError(
                    f'row {number}: "{separator.join(row)[:60]}" has more cells than the header '
                    f'in row {header_row}. Put quotes around any cell that holds "{separator}".'
                )
            for column, cell in zip(columns, row + [""] * (width - len(row)), strict=False):
                column.append(cell)
    except csv.Error as error:
        raise InputError(
            f"row {number + 1} cannot be read ({error}). Look for a stray quotation mark."
        ) from None
    return [pa.array(column, pa.string()) for column in columns]
