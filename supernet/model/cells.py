"""Weighted cells as sparse matrices: the rules that layers, incidences and the loader share."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.errors import InputError, unknown
from supernet.model.ids import positions


def merge(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple[int, int]) -> sp.csr_array:
    """Add up repeated cells, to the same last digit in any order. Cells of weight 0 stay."""
    cells = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    weights = np.asarray(weights, dtype=np.float64)
    matrix = sp.coo_array((weights, cells), shape=shape).tocsr()
    if matrix.nnz < len(weights) and (weights != np.floor(weights)).any():
        order = np.lexsort((weights, cells[1]))
        matrix = sp.coo_array((weights[order], (cells[0][order], cells[1][order])), shape=shape).tocsr()
    return matrix


def fold(matrix: sp.csr_array) -> tuple[sp.csr_array, bool]:
    """Each undirected tie once, in the upper triangle, and whether the matrix was mirrored.

    a-b and b-a add up, unless every pair stands both ways with equal weights.
    """
    rows, columns, weights = row_of_cells(matrix), matrix.indices, matrix.data
    if 0 < np.count_nonzero(rows < columns) == np.count_nonzero(rows > columns) and not (matrix != matrix.T).nnz:
        keep = (rows <= columns) | (weights == 0)
        rows, columns, weights = rows[keep], columns[keep], weights[keep]
    mirrored = len(weights) < matrix.nnz
    return merge(np.minimum(rows, columns), np.maximum(rows, columns), weights, matrix.shape), mirrored


def row_of_cells(matrix: sp.csr_array) -> np.ndarray:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def canonical(matrix: Any) -> sp.csr_array:
    """A CSR array as kernels expect it: float64 weights, no zeros, sorted int32 indices."""
    matrix = sp.csr_array(matrix, dtype=np.float64)
    if not matrix.has_canonical_format or not matrix.data.all():
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    matrix.indices, matrix.indptr = sp.safely_cast_index_arrays(matrix, np.int32)
    return matrix


def reindex(matrix: sp.csr_array, ids: pd.Index, onto: pd.Index, axis: int) -> sp.csr_array:
    """The matrix with the `ids` of one axis replaced by `onto`; ids that it lacks are empty."""
    if ids is onto or ids.equals(onto):
        return matrix
    shape = list(matrix.shape)
    shape[axis] += 1  # position -1 is this extra, empty row or column
    indptr = np.append(matrix.indptr, matrix.indptr[-1]) if axis == 0 else matrix.indptr
    padded = sp.csr_array((matrix.data, matrix.indices, indptr), shape=shape)
    found = positions(onto, ids)
    return canonical(padded[found] if axis == 0 else padded[:, found])


def to_frame(matrix: sp.csr_array, rows: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """The stored cells as source, target (both categorical) and weight."""
    return pd.DataFrame(
        {
            "source": pd.Categorical.from_codes(row_of_cells(matrix), rows, validate=False),
            "target": pd.Categorical.from_codes(matrix.indices, columns, validate=False),
            "weight": matrix.data,
        },
        copy=False,
    )


def column_of(frame: pd.DataFrame, name: str) -> pd.Series:
    """The column, or an error that lists the frame's own."""
    if name not in frame.columns:
        raise unknown("column", str(name), map(str, frame.columns))
    return frame[name]


def weights_of(frame: pd.DataFrame, name: str | None) -> np.ndarray:
    """The named weights; without a name the column "weight", or 1 for each row."""
    if name is None and "weight" not in frame.columns:
        return np.ones(len(frame))
    column = column_of(frame, name or "weight")
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f'Column "{column.name}" should hold numbers: {error}.') from None


def check_weights(
    weights: np.ndarray, rows: np.ndarray, columns: np.ndarray, row_ids: pd.Index, column_ids: pd.Index
) -> None:
    """Refuse a negative or non-finite weight, naming its cell."""
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        first = bad[0]
        raise InputError(
            f'The weight from "{row_ids[rows[first]]}" to "{column_ids[columns[first]]}" is '
            f"{weights[first]:g}, but weights are finite and 0 or more. Signed ties go into two layers."
        )


def fingerprint(matrix: sp.csr_array, *ids: pd.Index) -> str:
    """A hash of a matrix and its ids."""
    digest = hashlib.sha256()
    hashed = (pd.util.hash_array(index.to_numpy(dtype=object), categorize=False) for index in ids)
    for array in (matrix.indptr.astype(np.int64), matrix.indices, matrix.data, *hashed):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]
