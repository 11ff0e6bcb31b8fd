"""Lists of cells that are kept short, row by row."""

import numpy as np


def heaviest(rows: np.ndarray, weights: np.ndarray, most: int) -> np.ndarray:
    """The positions of each row's `most` heaviest cells, by row and then by weight.

    >>> heaviest(np.array([1, 0, 1, 1]), np.array([1.0, 1.0, 3.0, 2.0]), 2).tolist()
    [1, 2, 3]
    """
    order = np.lexsort((-weights, rows))
    ordered = rows[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < most]


def steps(rows: np.ndarray) -> list[int]:
    """Sorted numbers as the differences between them, which compress to almost nothing."""
    return np.diff(rows, prepend=0).tolist()
