"""Choosing the reader for a path or a DataFrame."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from supernet.loader import files
from supernet.loader.files import File
from supernet.loader.formats import delimited, frames, mpx
from supernet.loader.options import Reading
from supernet.loader.table import Network, Table
from supernet.model.errors import InputError

Data = str | os.PathLike[str] | pd.DataFrame

_NETWORKS: dict[str, Callable[[File, Reading], Network]] = {".mpx": mpx.read}


@dataclass(frozen=True)
class Source:
    """What was read, the name of where it came from, and that name without extensions."""

    content: Table | Network
    name: str
    stem: str


def read(data: Data, options: Reading, columns: Iterable[object] = (), pairs: bool = True) -> Source:
    """Open the data by its extension. `columns` are those that the user gave, which help to find a header."""
    if isinstance(data, pd.DataFrame):
        return Source(frames.read(data, pairs), "DataFrame", "layer")
    file = files.find(path_of(data), options.get("member"))
    asked = [column for column in columns if isinstance(column, str) and not column.isdecimal()]
    content: Table | Network
    if reader := _NETWORKS.get(file.suffix):
        content = reader(file, options)
    else:
        content = delimited.read(file, options, asked, pairs)
    return Source(content, file.name, file.plain.stem)


def path_of(data: Data) -> Path:
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"Expected a path, or a DataFrame for a table, and got {type(data).__name__}.")
    return Path(data).expanduser()
