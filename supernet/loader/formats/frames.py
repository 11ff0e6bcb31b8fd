"""pandas DataFrames."""

from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from supernet.loader.table import Chunk, Table, array_of, as_text, decoded, numbered, sample_of
from supernet.model.errors import InputError

_ROWS = 1_000_000


def read(frame: pd.DataFrame, pairs: bool) -> Table:
    """The frame's table, led by its index if that holds ids. Rows count from 1."""
    if not frame.shape[1]:
        raise InputError("The DataFrame has no columns.")
    index = frame.index
    counts_rows = index.dtype.kind in "iu" and (pairs or index.equals(pd.RangeIndex(len(index))))
    square = len(index) > 3 and index.equals(frame.columns)
    levels = [
        level
        for level, name in enumerate(index.names)
        if (name not in frame.columns if name is not None else square or not counts_rows)
    ]
    names = [as_text(name) for name in (*(index.names[level] for level in levels), *frame.columns)]
    header = bool(levels) or not frame.columns.equals(pd.RangeIndex(frame.shape[1]))

    def chunk(start: int) -> Chunk:
        part = frame.iloc[start : start + _ROWS]
        columns = [*(part.index.get_level_values(level) for level in levels), *(c for _, c in part.items())]
        return Chunk([_array(column) for column in columns], start + 1 + np.arange(len(part)))

    first = chunk(0)
    chunks = chain([first], map(chunk, range(_ROWS, len(frame), _ROWS)))
    names = names if header else numbered(len(names))
    return Table("DataFrame", names, chunks, sample_of(first), header, unit="row", typed=True)


def _array(column: pd.Series | pd.Index) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return array_of([None if gap else value for value, gap in zip(column, column.isna(), strict=True)])
    return decoded(array)
