"""Finding one cell of a sparse matrix from compiled code."""

from typing import Any

import numpy as np
from numba import njit, uint64


@njit(cache=True, nogil=True)
def find_cell(indptr: np.ndarray, indices: np.ndarray, row: int, column: int) -> int:
    """The cell's position among the stored ones, or -1."""
    place: Any = np.int64(indptr[row])
    size = indptr[row + 1] - place
    while size > 1:
        half = size >> 1
        place += half * (indices[uint64(place + half)] <= column)
        size -= half
    return place if size == 1 and indices[uint64(place)] == column else -1
