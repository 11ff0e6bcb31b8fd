"""Ids: text, sorted by code point, and the one place that aligns them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.errors import InputError


def as_ids(values: Iterable[Any]) -> pd.Index:
    """Values as text without outer spaces. A whole float, as pandas makes of 7 beside a gap, is "7".

    >>> list(as_ids([7.0, 12.0])), list(as_ids([" a", 7]))
    (['7', '12'], ['a', '7'])
    """
    index = pd.Index(values if hasattr(values, "dtype") else list(values), tupleize_cols=False)
    if index.hasnans:
        raise InputError(f"The id at position {np.flatnonzero(index.isna())[0]} is missing.")
    if index.dtype.kind == "f" and (index == np.floor(index)).all():
        if (np.abs(index) >= 2 ** (np.finfo(index.to_numpy().dtype).nmant + 1)).any():
            raise InputError("These ids are floats so large that digits were lost. Read them as text.")
        index = index.astype(np.int64)
    ids = index.astype("str").str.strip().rename(None)
    if (ids == "").any():
        raise InputError(f"The id at position {np.flatnonzero(ids == '')[0]} is empty.")
    return ids


def union(indexes: Iterable[pd.Index]) -> pd.Index:
    """The sorted distinct ids of all the indexes."""
    distinct = pc.unique(pa.chunked_array([_arrow(index) for index in indexes], pa.large_string()))
    return pd.Index(pd.array(distinct.sort(), dtype="str"))


def intersection(indexes: Iterable[pd.Index]) -> pd.Index:
    """The ids that are in all the indexes, in the first one's order."""
    common, *others = indexes
    for other in others:
        common = common[positions(common, other) >= 0]
    return common


def positions(ids: pd.Index, within: pd.Index) -> np.ndarray:
    """Where each of `ids` stands in `within`; -1 where it is absent."""
    if ids is within or ids.equals(within):
        return np.arange(len(ids), dtype=np.int32)
    found = pc.index_in(_arrow(ids), value_set=_arrow(within)).fill_null(-1)
    return found.to_numpy(zero_copy_only=False, writable=True)


def encode(*columns: pd.Series) -> tuple[pd.Index, list[np.ndarray]]:
    """The sorted ids in the columns, and each column as positions among them."""
    factors = []
    for column in columns:
        codes, values = pd.factorize(column)
        if (codes < 0).any():
            raise InputError(f'Row {column.index[np.argmin(codes)]}: "{column.name}" is missing.')
        factors.append((codes, as_ids(values)))
    ids = union(values for _, values in factors)
    return ids, [positions(values, ids)[codes] for codes, values in factors]


def encode_axis(values: Iterable[Any], length: int, what: str) -> tuple[pd.Index, np.ndarray]:
    """The sorted ids of a matrix's axis, and the position of each given one among them."""
    given = as_ids(values)
    if len(given) != length:
        raise InputError(f"{what} has {len(given):,} ids, but the matrix needs {length:,}.")
    ids = union([given])
    if len(ids) < len(given):
        raise InputError(f'{what} has "{given[given.duplicated()][0]}" more than once.')
    return ids, positions(given, ids)


def _arrow(index: pd.Index) -> pa.Array:
    values = pa.array(index.astype("str").array, pa.large_string())
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
