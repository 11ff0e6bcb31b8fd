"""Sums of products between sparse matrices, one side permuted: the work of QAP and MRQAP."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numba import njit, uint32

from supernet.analytics.networks.lookup import find_cell
from supernet.analytics.networks.machine import prefetch

_AHEAD = 32
"""How many cells ahead of the pass their memory is asked for."""
_WAITING = 128
"""How many cells wait to be searched for together, so that their reads from memory overlap."""


class Cells(NamedTuple):
    """The cells of a CSR matrix, with a row of `values` for each: one value for each layer on them."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: sp.csr_array) -> "Cells":
        return cls(matrix.indptr, matrix.indices, matrix.data.reshape(-1, 1))


class Filter(NamedTuple):
    """A Bloom filter for each row of a matrix, sized to the row: it rejects nearly every empty cell."""

    starts: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, cells: Cells) -> "Filter":
        sizes = 1 << np.frexp(np.maximum(np.diff(cells.indptr) - 1, 0) // 2)[1]  # 16 bits a cell, or more
        starts = np.append(0, np.cumsum(sizes)).astype(np.uint32)
        words = np.zeros(starts[-1], dtype=np.uint32)
        _fill_filter(cells.indptr, cells.indices, starts, words)
        return cls(starts, words)


def shared_cells(orders: np.ndarray, moved: Cells, fixed: Cells, sieve: Filter) -> tuple[np.ndarray, np.ndarray]:
    """For each permutation p, the sums of moved[i, j] x fixed[p(i), p(j)], and how many cells they share.

    The sums are indexed by permutation, moved layer and fixed layer. The time is that of a pass over `moved`.
    """
    return _sum_shared_cells(orders, tuple(moved), tuple(fixed), *sieve)


@njit(cache=True, nogil=True)
def _sum_shared_cells(orders: np.ndarray, moved: tuple, fixed: tuple, starts: np.ndarray, words: np.ndarray) -> tuple:
    (indptr, indices, values), lanes = moved, orders.shape[1]
    sums, shared = np.zeros((lanes, values.shape[1], fixed[2].shape[1])), np.zeros(lanes)
    passed, count = np.empty((_WAITING + lanes, 4), np.uint32), np.int64(0)
    first, mask = np.empty(lanes, np.uint32), np.empty(lanes, np.uint32)
    word, bits = np.empty(lanes, np.uint32), np.empty(lanes, np.uint32)
    for row in range(len(orders)):
        if row + 4 < len(orders):
            for lane in range(lanes):
                prefetch(starts, orders[row + 4, lane])
                prefetch(words, starts[orders[row + 2, lane]])
                prefetch(words, starts[orders[row + 2, lane] + uint32(1)] - 1)
        if indptr[row] == indptr[row + 1]:
            continue
        for lane in range(lanes):
            first[lane] = starts[orders[row, lane]]
            mask[lane] = starts[orders[row, lane] + uint32(1)] - first[lane] - uint32(1)
        for cell in range(indptr[row], indptr[row + 1]):
            column = uint32(indices[cell])
            prefetch(orders, indices[min(cell + _AHEAD, len(indices) - 1)] * lanes)
            for lane in range(lanes):
                word[lane] = first[lane] + (orders[column, lane] & mask[lane])
                bits[lane] = _bits(orders[column, lane])
            for lane in range(lanes):
                if not bits[lane] & ~words[word[lane]]:
                    passed[count, 0], passed[count, 1] = lane, cell
                    passed[count, 2], passed[count, 3] = orders[row, lane], orders[column, lane]
                    count += 1
            if count >= _WAITING:
                _add_found(passed, count, values, fixed, sums, shared)
                count = np.int64(0)
    _add_found(passed, count, values, fixed, sums, shared)
    return sums, shared


@njit(cache=True, nogil=True)
def _add_found(
    passed: np.ndarray, count: np.int64, values: np.ndarray, fixed: tuple, sums: np.ndarray, shared: np.ndarray
) -> None:
    """Search for the cells that passed the filter, and add the products of those that are there."""
    indptr, indices, fixed_values = fixed
    for place in range(count):
        first, last = indptr[passed[place, 2]], indptr[passed[place, 2] + 1]
        for quarter in range(5):
            prefetch(indices, first + (last - first) * quarter // 4)
    for place in range(count):
        lane, cell = passed[place, 0], passed[place, 1]
        found = find_cell(indptr, indices, passed[place, 2], passed[place, 3])
        if found >= 0:
            shared[lane] += 1
            for one in range(values.shape[1]):
                for other in range(fixed_values.shape[1]):
                    sums[lane, one, other] += values[cell, one] * fixed_values[found, other]


@njit(cache=True, nogil=True)
def _fill_filter(indptr: np.ndarray, indices: np.ndarray, starts: np.ndarray, words: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        mask = uint32(starts[row + 1] - starts[row] - 1)
        for cell in range(indptr[row], indptr[row + 1]):
            words[starts[row] + (indices[cell] & mask)] |= _bits(uint32(indices[cell]))


@njit(cache=True, nogil=True)
def _bits(column: np.uint32) -> np.integer:
    """The four bits that stand for a column in its word of a row's filter."""
    mixed, bits = uint32(column * uint32(0x9E3779B1)), uint32(0)
    for shift in range(12, 32, 5):
        bits = uint32(bits | uint32(uint32(1) << (mixed >> uint32(shift) & uint32(31))))
    return bits
