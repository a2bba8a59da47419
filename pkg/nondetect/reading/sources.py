"""Open a file, standard input, a DataFrame or a list. A file is known by its content."""

import hashlib
import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from nondetect.errors import InputError, OpenQuestion
from nondetect.reading import sizes
from nondetect.reading.delimited import read_delimited
from nondetect.reading.grid import Grid, Opening, as_column, cell_text, chosen_sheet

type Source = str | os.PathLike[str] | pd.DataFrame | Iterable[object]

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
RDS, RDATA, PARQUET = b"X\n\0\0", (b"RDX2\n", b"RDX3\n"), b"PAR1"
STATISTICAL = {
    rb"HEADER RECORD\*{7}LIB": "xport",
    rb"\0{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"\$FL[23]": "sav",
    rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01": "dta",
}
COMPRESSED = {b"\x1f\x8b": "gzip", b"BZh9": "bz2", b"\xfd7zXZ": "lzma"}

stream_checksums: ContextVar[dict[str, str]] = ContextVar("stream_checksums")
"""A pipe can be read only once. A caller that wants its SHA-256 sets a dictionary here."""


def open_grid(source: Source, opening: Opening) -> Grid:
    content = _content(source)
    with _undamaged("an archive or a workbook"):
        content = content and _unpacked(content)
    start = (content or b"")[:1000]
    is_xml = start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and b"office:spreadsheet" in start
    if opening.sheet is not None and not (is_xml or start.startswith(WORKBOOK + RDATA)):
        raise InputError("`sheet` is only for workbooks and .RData files.")
    if content is None:
        return _in_memory(source)
    if is_xml or content.startswith(WORKBOOK):
        from nondetect.reading.workbooks import read_workbook, read_xml_workbook

        with _undamaged("a workbook"):
            return (read_xml_workbook if is_xml else read_workbook)(content, opening)
    if content.startswith((RDS, PARQUET)):
        with _undamaged("Parquet or .rds"):
            return _in_memory(_rds(content) if content.startswith(RDS) else _parquet(content))
    if content.startswith(RDATA):
        with _undamaged(".RData"):
            return _rdata(_rds(content, ".rda"), opening.sheet)
    for signature, kind in STATISTICAL.items():
        if re.match(signature, start, re.S):
            with _undamaged("a file of SAS, SPSS or Stata"):
                return _in_memory(_statistical(content, kind, opening.encoding))
    if re.match(rb"(?i)\W*(!doctype html|html|table)[ >]", start) and b"<td" in content.lower():
        raise InputError("This is a web page. Open it in a spreadsheet, and save it as CSV.")
    return read_delimited(content, opening)


def unpacked_bytes(source: Any) -> bytes:
    """What a file or an R object holds, for a reader of something other than a table."""
    content = _content(source) or b""
    with _undamaged("an archive"):
        return _unpacked(content)


@contextmanager
def _undamaged(kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has its own errors for a damaged file.
        raise InputError(f"The file cannot be read as {kind}: {error}") from None


def _content(source: Source) -> bytes | None:
    if isinstance(source, io.IOBase):
        return _streamed("the stream", source)
    if hasattr(source, "__sexp__"):  # An object of rpy2's pickles as an .rds.
        state: Any = source.__getstate__()
        return state if isinstance(state, bytes) else state[0]
    if not isinstance(source, str | os.PathLike):
        return None
    if source == "-":
        return _streamed("standard input", sys.stdin.buffer)
    try:
        path = Path(source).expanduser()
        if path.stat().st_size > sizes.MOST_BYTES:
            raise InputError(sizes.TOO_LARGE)
        with path.open("rb") as file:
            return file.read() if path.is_file() else _streamed(str(source), file)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{str(source)[:200]} cannot be read: {reason}.") from None


def _unpacked(content: bytes) -> bytes:
    """An .rds is compressed, and the Water Quality Portal sends a zip archive of one file."""
    stream: Any = None
    if content.startswith(WORKBOOK[0]):
        import zipfile

        archive = zipfile.ZipFile(io.BytesIO(content))
        stream = archive.open(archive.infolist()[0]) if len(archive.infolist()) == 1 else None
    for start, library in COMPRESSED.items():
        if content.startswith(start):
            stream = import_module(library).open(io.BytesIO(content))
    return sizes.read_at_most(stream, sizes.MOST_UNPACKED, sizes.TOO_PACKED) if stream else content


def _streamed(name: str, stream: IO[bytes] | io.IOBase) -> bytes:
    content = sizes.read_at_most(stream, sizes.MOST_BYTES, sizes.TOO_LARGE)
    stream_checksums.get({})[name] = hashlib.sha256(content).hexdigest()
    return content


def _in_memory(data: Any) -> Grid:
    if isinstance(data, pd.DataFrame):
        if any(name is not None and name not in data.columns for name in data.index.names):
            data = data.reset_index(allow_duplicates=True)
        pairs = list(data.items())
    elif isinstance(data, Mapping):
        pairs = list(data.items())
    elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        table = pa.table(data)
        pairs = list(zip(table.column_names, table.columns, strict=True))
    elif isinstance(data, Iterable) and not isinstance(data, bytes):
        pairs = [(getattr(data, "name", None) or "value", data)]
    else:
        raise InputError("The data must be a file's path, a DataFrame or a list of values.")
    columns = [as_column(values) for _, values in pairs]
    if len({len(column) for column in columns}) > 1:
        raise InputError("The columns differ in length.")
    orders = {
        str(name).strip(): list(map(cell_text, values.dtype.categories))
        for name, values in pairs
        if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype)
    }
    return Grid([str(name).strip() for name, _ in pairs], columns, orders=orders)


def _parquet(content: bytes) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(content))
    sizes.check_table(file.metadata.num_rows, file.metadata.num_columns)
    table = file.read()
    return table.drop_columns([name for name in table.column_names if "__index_level" in name])


def _statistical(content: bytes, kind: str, encoding: str | None) -> pd.DataFrame:
    """Codes that have labels are read as those."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    _, about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)
    sizes.check_table(about.number_rows or 0, about.number_columns)
    labels = {"apply_value_formats": True} if kind in ("sav", "dta") else {}
    return read(io.BytesIO(content), encoding=encoding, **labels)[0]


def _rdata(objects: Mapping[str, Any], wanted: str | int | None) -> Grid:
    names = [str(name) for name, x in objects.items() if isinstance(x, pd.DataFrame)]
    if wanted is None and len(names) > 1:
        asked = OpenQuestion("Which table is it?", "sheet", {name: name for name in names})
        said = f"The file has several tables. Choose one with `sheet`: {', '.join(names)}."
        raise InputError(said).asking(asked)
    if not names:
        raise InputError("The file has no data frame.")
    name = chosen_sheet(wanted or 1, names)
    return replace(_in_memory(objects[name]), remarks=[f'Read the table "{name}".'])


def _rds(content: bytes, extension: str = ".rds") -> Any:
    import rdata

    def times(seconds: Any, attributes: Any) -> Any:
        zone = str(attributes.get("tzone", [""])[0]) or "UTC"
        return pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone).array

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(pd.array(days, "Float64"), unit="D").array,
        "POSIXct": times,
    }
    with warnings.catch_warnings(action="ignore"):  # It warns of each class, such as a tibble's.
        parsed = rdata.parser.parse_data(content, extension=extension)
        return rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
