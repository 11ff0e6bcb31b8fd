"""Parts of a sparse product `left @ right`: a row's strongest cells, chosen cells, and a cell's terms.

Chosen cells are an array of columns with a row for each row of `left`, where -1 chooses none.
"""

import heapq

import numpy as np
import scipy.sparse as sp
from numba import njit

from supernet.analytics.similarity.kernels import Arrays, int64
from supernet.analytics.similarity.search import arrays
from supernet.model.cells import row_of_cells


def strongest(
    left: sp.csr_array,
    right: sp.csr_array,
    k: int,
    barred: sp.csr_array | None = None,
    *,
    standing: np.ndarray | None = None,
    largest: bool = False,
) -> sp.csr_array:
    """Each row's k highest cells above 0 that are not `barred`, unordered.

    Ties go to the higher `standing`, then to the lower column. With `largest`, a cell is its largest term.
    """
    shape = left.shape[0], right.shape[1]
    barred = sp.csr_array(shape) if barred is None else barred
    standing = np.zeros(shape[1], np.int64) if standing is None else standing
    found = _strongest(arrays(left), arrays(right), arrays(barred), standing, min(k, shape[1]), largest)
    return sp.csr_array(found, shape=shape)


def heaviest(matrix: sp.csr_array, k: int, standing: np.ndarray | None = None) -> sp.csr_array:
    """Each row's k highest cells."""
    if np.diff(matrix.indptr).max(initial=0) <= k:
        return matrix
    return strongest(sp.eye_array(matrix.shape[0], format="csr"), matrix, k, standing=standing)


def cells_at(left: sp.csr_array, right: sp.csr_array, chosen: np.ndarray, largest: bool = False) -> np.ndarray:
    """The values of the chosen cells."""
    return _cells_at(arrays(left), arrays(right), right.shape[1], chosen, largest)


def terms_at(left: sp.csr_array, right: sp.csr_array, chosen: np.ndarray) -> Arrays:
    """For the chosen cells: their values, how many terms are above 0, and the two highest terms' places.

    It looks each term up, so the length of `right`'s rows hardly matters. Their indices must be sorted.
    """
    return _terms_at(arrays(left), arrays(right), chosen)


def as_chosen(matrix: sp.csr_array, width: int) -> np.ndarray:
    """The columns of each row's cells, of which there are `width` at most."""
    chosen = np.full((matrix.shape[0], width), -1, np.int32)
    rows = row_of_cells(matrix)
    chosen[rows, np.arange(matrix.nnz) - matrix.indptr[rows]] = matrix.indices
    return chosen


@njit(cache=True, nogil=True)
def _add_row(sums: np.ndarray, row: int, left: Arrays, right: Arrays, largest: bool) -> float:
    """Add one row of the product to `sums`, and count its terms."""
    starts, columns, weights = right
    terms = 0.0
    for cell in range(left[0][row], left[0][row + 1]):
        first, last, factor = starts[left[1][cell]], starts[left[1][cell] + 1], left[2][cell]
        terms += last - first
        if largest:
            for other in range(first, last):
                sums[columns[other]] = max(sums[columns[other]], factor * weights[other])
        else:
            for other in range(first, last):
                sums[columns[other]] += factor * weights[other]
    return terms


@njit(cache=True, nogil=True)
def _drain_row(
    sums: np.ndarray, row: int, left: Arrays, right: Arrays, terms: float, found: np.ndarray, values: np.ndarray
) -> int:
    """Move the sums above 0 into `found` and `values`, clear the rest, and count them."""
    count = 0
    if terms > len(sums):
        for column in range(len(sums)):
            found[count], values[count] = column, sums[column]
            count += sums[column] > 0
            sums[column] = 0.0
        return count
    starts, columns, _ = right
    for cell in range(left[0][row], left[0][row + 1]):
        for other in range(starts[left[1][cell]], starts[left[1][cell] + 1]):
            found[count], values[count] = columns[other], sums[columns[other]]
            count += values[count] > 0
            sums[columns[other]] = 0.0
    return count


@njit(cache=True, nogil=True)
def _most_cells(left: Arrays, right: Arrays, k: int) -> int:
    """A bound on the cells that are kept: for each row k, or its terms if those are fewer."""
    starts, total = right[0], 0
    for row in range(len(left[0]) - 1):
        terms = 0
        for cell in range(left[0][row], left[0][row + 1]):
            terms += int64(starts[left[1][cell] + 1] - starts[left[1][cell]])
        total += min(terms, k)
    return total


@njit(cache=True, nogil=True)
def _strongest(left: Arrays, right: Arrays, barred: Arrays, standing: np.ndarray, k: int, largest: bool) -> Arrays:
    rows, width = len(left[0]) - 1, len(standing)
    sums, found, values = np.zeros(width), np.empty(width + 1, np.int32), np.empty(width + 1)
    room = _most_cells(left, right, k)
    data, indices, indptr = np.empty(room), np.empty(room, np.int32), np.zeros(rows + 1, np.int32)
    used = 0
    for row in range(rows):
        terms = _add_row(sums, row, left, right, largest)
        for cell in range(barred[0][row], barred[0][row + 1]):
            sums[barred[1][cell]] = 0.0
        count = _drain_row(sums, row, left, right, terms, found, values)
        heap = [(values[at], standing[found[at]], -np.int64(found[at])) for at in range(min(count, k))]
        if count > k:
            heapq.heapify(heap)
            bar = heap[0][0]
            for at in range(k, count):
                if values[at] >= bar:
                    heapq.heappushpop(heap, (values[at], standing[found[at]], -np.int64(found[at])))
                    bar = heap[0][0]
        for value, _, column in heap:
            data[used], indices[used] = value, -column
            used += 1
        indptr[row + 1] = used
    return data[:used].copy(), indices[:used].copy(), indptr


@njit(cache=True, nogil=True)
def _cells_at(left: Arrays, right: Arrays, width: int, chosen: np.ndarray, largest: bool) -> np.ndarray:
    sums, found, values = np.zeros(width), np.empty(width + 1, np.int32), np.empty(width + 1)
    cells = np.zeros(chosen.shape)
    for row in range(len(chosen)):
        terms = _add_row(sums, row, left, right, largest)
        for slot in range(chosen.shape[1]):
            if chosen[row, slot] >= 0:
                cells[row, slot] = sums[chosen[row, slot]]
        _drain_row(sums, row, left, right, terms, found, values)
    return cells


@njit(cache=True, nogil=True)
def _terms_at(left: Arrays, right: Arrays, chosen: np.ndarray) -> Arrays:
    starts, columns, weights = right
    cells, counts = np.zeros(chosen.shape), np.zeros(chosen.shape, np.int32)
    firsts, seconds = np.zeros(chosen.shape, np.int32), np.zeros(chosen.shape, np.int32)
    for row in range(len(chosen)):
        for slot in range(chosen.shape[1]):
            column, best, next_best = chosen[row, slot], 0.0, 0.0
            if column < 0:
                continue
            for cell in range(left[0][row], left[0][row + 1]):
                via = left[1][cell]
                at = starts[via] + np.searchsorted(columns[starts[via] : starts[via + 1]], np.uint32(column))
                if at == starts[via + 1] or columns[at] != column:
                    continue
                term = left[2][cell] * weights[at]
                cells[row, slot] += term
                counts[row, slot] += term > 0
                if term > best:
                    firsts[row, slot], seconds[row, slot], best, next_best = (via, firsts[row, slot], term, best)
                elif term > next_best:
                    seconds[row, slot], next_best = via, term
    return cells, counts, firsts, seconds
