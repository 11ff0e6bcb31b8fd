"""Profiles as weighted unit vectors."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from supernet.model.supernetwork import unit_rows

Weighting = Literal["none", "binary", "log", "tfidf"]


def unit_vectors(matrix: sp.csr_array, weighting: Weighting = "none") -> sp.csr_array:
    """The rows, weighted and then scaled to length 1. An empty row stays empty.

    A weight w becomes 1 (binary), ln(1 + w) (log) or w ln((n + 1) / d) (tfidf), where d of the n rows
    that have anything have its column.
    """
    data = matrix.data
    if weighting == "binary":
        data = np.ones(matrix.nnz)
    elif weighting == "log":
        data = np.log1p(data)
    elif weighting == "tfidf":
        holders = np.bincount(matrix.indices)[matrix.indices]
        data = data * np.log((np.count_nonzero(np.diff(matrix.indptr)) + 1) / holders)
    return unit_rows(sp.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape))


def distinct_rows(matrix: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """A label for each row, the same for equal rows, and the first row with each label.

    Indices must be sorted. Labels count up in the order of their first rows.

    >>> distinct_rows(sp.csr_array([[0, 1], [2, 0], [0, 1], [0, 3]]))
    (array([0, 1, 0, 2], dtype=int32), array([0, 1, 3]))
    """
    sums = pd.Series(matrix @ np.sin(np.arange(1, matrix.shape[1] + 1)))
    suspects = np.flatnonzero(sums.duplicated(keep=False))  # only these can equal another row
    rows = matrix[suspects]
    cells = np.rec.fromarrays([rows.indices, rows.data])
    buffers = [None, pa.py_buffer(rows.indptr.astype(np.int64) * cells.itemsize), pa.py_buffer(cells.view(np.uint8))]
    texts = pa.Array.from_buffers(pa.large_binary(), len(suspects), buffers)
    keys = np.arange(matrix.shape[0])
    keys[suspects] = -1 - texts.dictionary_encode().indices.to_numpy()
    labels = pd.factorize(keys)[0].astype(np.int32)
    return labels, np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))
