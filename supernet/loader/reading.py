"""Choosing the reader for a path or a DataFrame."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from supernet.loader import files
from supernet.loader.files import File
from supernet.loader.formats import (
    cxt,
    delimited,
    frames,
    gexf,
    graphml,
    jsons,
    konect,
    mpx,
    muxviz,
    pajek,
    parquet,
    ucinet,
    workbook,
)
from supernet.loader.options import Reading
from supernet.loader.table import Network, Table
from supernet.model.errors import InputError

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_NETWORKS: dict[str, Callable[[File, Reading], Network]] = {
    ".mpx": mpx.read,
    ".net": pajek.read,
    ".paj": pajek.read,
    ".dl": ucinet.read,
    ".graphml": graphml.read,
    ".xml": graphml.read,
    ".gexf": gexf.read,
    ".cxt": cxt.read,
}
_NOT_READ = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".rds", ".rda", ".rdata", ".sav", ".dta", ".mat", ".pkl"), "Export it as CSV"),
    **dict.fromkeys((".gml", ".dot", ".gv", ".gephi", ".gdf", ".vna"), "Export it as GraphML or CSV"),
    **dict.fromkeys((".##h", ".##d"), "Export it from UCINET as DL"),
    **dict.fromkeys((".tar", ".tgz", ".rar", ".zip", ".zst"), "Unpack it first"),
    ".mtx": "Read it with scipy.io.mmread, and pass the matrix to Layer.from_scipy",
    ".7z": "Load a Stack Exchange dump as stackexchange, and unpack anything else first",
}


@dataclass(frozen=True)
class Opened:
    """What was read, the name of where it came from, and that name without extensions."""

    content: Table | Network
    name: str
    stem: str


def read(data: Data, options: Reading, columns: Iterable[object] = (), pairs: bool = True) -> Opened:
    """Open the data by its extension. `columns` are those that the user gave, which help to find a header."""
    if isinstance(data, pd.DataFrame):
        return Opened(frames.read(data, pairs), "DataFrame", "layer")
    file = files.find(path_of(data), options.get("member"))
    asked = [column for column in columns if isinstance(column, str) and not column.isdecimal()]
    return Opened(read_file(file, options, asked, pairs), file.name, file.plain.stem)


def read_file(file: File, options: Reading, asked: list[str], pairs: bool) -> Table | Network:
    if file.suffix in _NOT_READ:
        raise InputError(f"{file.name} is in a format that is not read here. {_NOT_READ[file.suffix]}.")
    if file.suffix in _NETWORKS:
        return _NETWORKS[file.suffix](file, options)
    match file.suffix:
        case ".xlsx" | ".xlsm":
            return workbook.read(file, options, asked, pairs)
        case ".parquet" | ".pq":
            return parquet.read(file)
        case ".jsonl" | ".ndjson":
            return jsons.read_lines(file, options, pairs)
        case ".json":
            return jsons.read(file, options, pairs)
    if muxviz.is_multiplex(file):
        return muxviz.read(file, options)
    if konect.is_konect(file):
        return konect.read(file, options)
    return delimited.read(file, options, asked, pairs)


def path_of(data: Data) -> Path:
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"Expected a path, or a DataFrame for a table, and got {type(data).__name__}.")
    return Path(data).expanduser()
