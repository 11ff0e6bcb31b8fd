"""Profiles as weighted unit vectors."""

from typing import Literal

import numpy as np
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
    cells = np.rec.fromarrays([matrix.indices, matrix.data])
    offsets = matrix.indptr.astype(np.int64) * cells.itemsize
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(cells.view(np.uint8))]
    texts = pa.Array.from_buffers(pa.large_binary(), matrix.shape[0], buffers)
    labels = texts.dictionary_encode().indices.to_numpy(zero_copy_only=False, writable=True)
    return labels, np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))
