"""A result's data as JSON, arrays and Parquet tables, and back. Nothing in them is ever run."""

import io
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nondetect.records import RECORDS
from nondetect.results.notes import Note

type Tree = Any  # what JSON can hold


class Encoder:
    """Makes a tree for JSON, and collects the files to which it refers."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._seen: dict[int, tuple[int, object]] = {}  # Holding the object keeps its id its own.

    def encode(self, thing: Any) -> Tree:
        match thing:
            case np.generic():
                return self.encode(thing.item())
            case float() if not math.isfinite(thing):
                return {"float": str(thing)}
            case None | bool() | int() | float() | str():
                return thing
            case Note():
                return {"note": list(thing)}
            case list():
                return list(map(self.encode, thing))
            case tuple():
                return {"tuple": list(map(self.encode, thing))}
            case set() | frozenset():
                return {"set": list(map(self.encode, sorted(thing)))}
            case dict() | Counter():
                return {"map": [list(map(self.encode, pair)) for pair in thing.items()]}
        if id(thing) in self._seen:
            return {"same": self._seen[id(thing)][0]}
        self._seen[id(thing)] = number, _ = len(self._seen), thing
        return {"id": number, **self._large(thing)}

    def _large(self, thing: Any) -> dict[str, Tree]:
        match thing:
            case np.ndarray() if thing.dtype == object:
                codes, _ = pd.factorize(thing.ravel(), use_na_sentinel=False)
                first = np.unique(codes, return_index=True)[1]  # factorize turns None into NaN
                values = thing.ravel()[first]
                return {"values": self.encode(list(values))} | self._large(
                    codes.reshape(thing.shape)
                )
            case np.ndarray():
                content = io.BytesIO()
                np.save(content, thing, allow_pickle=False)
                return {"array": self._file("arrays/{}.npy", content.getvalue())}
            case pa.Array():
                return {"column": self._parquet(pa.table({"values": thing}))}
            case pd.DataFrame():
                mixed = {name: x.to_numpy() for name, x in thing.items() if x.dtype == object}
                plain = pa.Table.from_pandas(thing.drop(columns=list(mixed)), nthreads=1)
                order, more = self.encode(list(thing)), self.encode(mixed)
                return {"table": self._parquet(plain), "order": order, "mixed": more}
        name = type(thing).__name__
        if RECORDS.get(name) is not type(thing):
            raise TypeError(f"{name} cannot be saved. Mark it with @record.")
        thing = thing.for_saving() if hasattr(thing, "for_saving") else thing
        own = [
            each.name for each in fields(thing) if each.init and each.metadata.get("saved", True)
        ]
        return {"record": name, "fields": {key: self.encode(vars(thing)[key]) for key in own}}

    def _parquet(self, table: pa.Table) -> str:
        from pyarrow.parquet import write_table

        content = pa.BufferOutputStream()
        write_table(table, content)
        return self._file("tables/{}.parquet", content.getvalue().to_pybytes())

    def _file(self, pattern: str, content: bytes) -> str:
        self.files[name := pattern.format(len(self.files))] = content
        return name


class Decoder:
    """The reverse. `read` gives a file's content; a damaged tree raises errors of many types."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = read
        self._seen: dict[int, Any] = {}

    def decode(self, tree: Tree) -> Any:
        match tree:
            case list():
                return list(map(self.decode, tree))
            case {"float": str(text)}:
                return float(text)
            case {"note": [str(code), str(text)]}:
                return Note(code, text)
            case {"tuple": items}:
                return tuple(map(self.decode, items))
            case {"set": items}:
                return frozenset(map(self.decode, items))
            case {"map": pairs}:
                return dict(map(self.decode, pairs))
            case {"same": number}:
                return self._seen[number]
            case dict():
                self._seen[tree["id"]] = found = self._large(tree)
                return found
        return tree

    def _large(self, tree: Mapping[str, Tree]) -> Any:
        match tree:
            case {"array": name}:
                array = np.lib.format.read_array(io.BytesIO(self.read(name)), allow_pickle=False)
                if "values" not in tree:
                    return array
                return np.fromiter(self.decode(tree["values"]), object)[array]
            case {"column": name}:
                return self._parquet(name)["values"].combine_chunks()
            case {"table": name, "order": order, "mixed": mixed}:
                frame = self._parquet(name).to_pandas()
                for key, values in self.decode(mixed).items():
                    frame[key] = pd.Series(values, frame.index, object)
                return frame[self.decode(order)]
        own = {key: self.decode(value) for key, value in tree["fields"].items()}
        return RECORDS[tree["record"]](**own)

    def _parquet(self, name: str) -> pa.Table:
        from pyarrow.parquet import ParquetFile

        return ParquetFile(pa.BufferReader(self.read(name))).read(use_threads=False)
