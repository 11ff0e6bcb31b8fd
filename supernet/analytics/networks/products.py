"""Sums of products between sparse matrices, one side permuted: the work of QAP and MRQAP."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numba import njit, uint32, uint64

from supernet.analytics.networks.lookup import find_cell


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
        sizes = 1 << np.frexp(np.maximum(np.diff(cells.indptr) - 1, 0) // 4)[1]  # 16 bits a cell, or more
        starts = np.append(0, np.cumsum(sizes)).astype(np.uint32)
        return cls(starts, _fill_filter(cells.indptr, cells.indices, starts))


def shared_cells(
    orders: np.ndarray, moved: Cells, fixed: Cells, sieve: Filter
) -> tuple[np.ndarray, np.ndarray]:
    """For each permutation p, the sums of moved[i, j] x fixed[p(i), p(j)], and how many cells they share.

    The sums are indexed by permutation, moved layer and fixed layer. The time is that of a pass over `moved`.
    """
    return _sum_shared_cells(orders, *moved, *fixed, *sieve)


@njit(cache=True, nogil=True)
def _sum_shared_cells(
    orders: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    fixed_indptr: np.ndarray,
    fixed_indices: np.ndarray,
    fixed_values: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
) -> tuple:
    lanes = orders.shape[1]
    sums, shared = np.zeros((lanes, values.shape[1], fixed_values.shape[1])), np.zeros(lanes)
    first, mask, passed = np.empty(lanes, np.uint32), np.empty(lanes, np.uint32), np.empty(lanes, np.uint32)
    for row in range(len(orders)):
        if indptr[row] == indptr[row + 1]:
            continue
        for lane in range(lanes):
            first[lane] = starts[orders[row, lane]]
            mask[lane] = starts[orders[row, lane] + uint32(1)] - first[lane] - uint32(1)
        for cell in range(indptr[row], indptr[row + 1]):
            column, count = uint32(indices[cell]), uint64(0)
            for lane in range(lanes):
                word, bits = _probe(orders[column, lane])
                passed[count] = lane
                count += uint64(words[first[lane] + (word & mask[lane])] & bits == bits)
            for place in range(count):
                hit = passed[place]
                found = find_cell(fixed_indptr, fixed_indices, orders[row, hit], orders[column, hit])
                if found >= 0:
                    shared[hit] += 1
                    for one in range(values.shape[1]):
                        for other in range(fixed_values.shape[1]):
                            sums[hit, one, other] += values[cell, one] * fixed_values[found, other]
    return sums, shared


@njit(cache=True, nogil=True)
def _fill_filter(indptr: np.ndarray, indices: np.ndarray, starts: np.ndarray) -> np.ndarray:
    words = np.zeros(starts[-1], np.uint64)
    for row in range(len(indptr) - 1):
        mask = uint32(starts[row + 1] - starts[row] - 1)
        for cell in range(indptr[row], indptr[row + 1]):
            word, bits = _probe(uint32(indices[cell]))
            words[starts[row] + (word & mask)] |= bits
    return words


@njit(cache=True, nogil=True)
def _probe(column: int) -> tuple[int, int]:
    """Which word of a row's filter stands for a column, and which bits of it."""
    mixed = uint64(column) * uint64(0x9E3779B97F4A7C15)
    bits = uint64(1) << (mixed >> uint64(58)) | uint64(1) << (mixed >> uint64(52) & uint64(63))
    return mixed >> uint64(28), bits
