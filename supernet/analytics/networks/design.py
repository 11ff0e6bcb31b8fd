"""The sums of products between a regression's matrices, without ever forming a dense one.

The variables are numbered: the response, then the predictor layers, then the factored terms.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
import scipy.sparse as sp
from numba import njit, uint32, uint64

from supernet.analytics.networks.matrices import pattern, with_values
from supernet.analytics.networks.products import Cells, Filter, shared_cells
from supernet.analytics.networks.terms import Term
from supernet.model.cells import canonical


class Design:
    """The variables on n nodes, over their n (n - 1) ordered pairs."""

    def __init__(self, response: sp.csr_array, layers: Sequence[sp.csr_array], terms: Sequence[Term]) -> None:
        self.n = n = response.shape[0]
        self.pairs = n * (n - 1)
        self.moved, self.fixed = _overlaid(layers, n), _overlaid([response, *layers], n)
        self.sieve = Filter.of(self.fixed)
        self.response_squares = np.square(response.data).sum()
        sums = [matrix.data.sum() for matrix in (response, *layers)]
        self.steps = len(self.moved.indices)
        self.diagonals = np.zeros((n, len(terms)))
        for place, term in enumerate(terms):
            self.diagonals[:, place] = term.left.multiply(term.right).sum(axis=1)
            sums.append((term.left.sum(axis=0) * term.right.sum(axis=0)).sum() - self.diagonals[:, place].sum())
        if terms:
            left = canonical(sp.hstack([term.left for term in terms]))
            right = canonical(sp.hstack([term.right for term in terms]))
            self.rows = _arrays(left), _arrays(right)
            self.columns = _arrays(left.tocsc()), _arrays(right.tocsc())
            self.term_of = np.repeat(np.arange(len(terms)), [term.left.shape[1] for term in terms])
            self.steps += right.nnz * (2 * len(self.fixed.indices) + 3 * left.nnz) // n + n * len(terms) ** 2
        self.sums = np.array(sums)
        self.means = self.sums / self.pairs + np.array([0] * (1 + len(layers)) + [term.offset for term in terms])


def cross_products(orders: np.ndarray, design: Design) -> np.ndarray:
    """Sums of products by permutation, by permuted predictor and by variable left in place."""
    layers, terms = design.moved.values.shape[1], design.diagonals.shape[1]
    sums = np.empty((orders.shape[1], layers + terms, 1 + layers + terms))
    sums[:, :layers, : 1 + layers] = shared_cells(orders, design.moved, design.fixed, design.sieve)[0]
    if terms:
        forward = orders.T.copy()
        backward = np.empty_like(forward)
        np.put_along_axis(backward, forward, np.arange(design.n, dtype=np.uint32), axis=1)
        factors = *design.rows, design.term_of
        sums[:, :layers, 1 + layers :] = _cells_by_factors(forward, tuple(design.moved), factors, terms)
        sums[:, layers:, : 1 + layers] = _cells_by_factors(backward, tuple(design.fixed), factors, terms).mT
        sums[:, layers:, 1 + layers :] = _factors_by_factors(forward, design.columns, factors, design.diagonals)
    return sums


def _overlaid(matrices: Sequence[sp.csr_array], n: int) -> Cells:
    """The cells of any of the matrices, with each matrix's values on them."""
    cells = canonical(reduce(add, map(pattern, matrices), sp.csr_array((n, n))))
    values = np.zeros((cells.nnz, len(matrices)))
    numbered = with_values(cells, np.arange(1, cells.nnz + 1, dtype=np.int32))
    for place, matrix in enumerate(matrices):
        values[numbered.multiply(pattern(matrix, np.int32)).data - 1, place] = matrix.data
    return Cells(cells.indptr, cells.indices, values)


def _arrays(matrix: sp.sparray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


@njit(cache=True, nogil=True)
def _cells_by_factors(orders: np.ndarray, cells: tuple, factors: tuple, terms: int) -> np.ndarray:
    """For each permutation p, a row of `orders`: the sums of layer[i, j] x term[p(i), p(j)]."""
    (indptr, indices, values), (left, right, term_of) = cells, factors
    (left_starts, left_factors, left_values), (right_starts, right_factors, right_values) = left, right
    sums = np.zeros((len(orders), values.shape[1], terms))
    spread = np.zeros(len(term_of))
    for lane in range(len(orders)):
        for row in range(len(indptr) - 1):
            sender = orders[lane, row]
            for entry in range(left_starts[sender], left_starts[sender + 1]):
                spread[left_factors[entry]] = left_values[entry]
            for cell in range(indptr[row], indptr[row + 1]):
                receiver = orders[lane, uint32(indices[cell])]
                entry, last = uint64(right_starts[receiver]), uint64(right_starts[receiver + 1])
                while entry < last:
                    term, product = term_of[right_factors[entry]], 0.0
                    while entry < last and term_of[right_factors[entry]] == term:
                        product += spread[right_factors[entry]] * right_values[entry]
                        entry += uint64(1)
                    for layer in range(values.shape[1]):
                        sums[lane, layer, term] += values[cell, layer] * product
            for entry in range(left_starts[sender], left_starts[sender + 1]):
                spread[left_factors[entry]] = 0
    return sums


@njit(cache=True, nogil=True)
def _factors_by_factors(orders: np.ndarray, columns: tuple, factors: tuple, diagonals: np.ndarray) -> np.ndarray:
    """The sums of one[i, j] x other[p(i), p(j)] for each two terms: for each two of their factor columns,
    the product of the left ones times that of the right ones, less what the diagonals add."""
    (left_columns, right_columns), (left, right, term_of) = columns, factors
    terms = diagonals.shape[1]
    sums = np.zeros((len(orders), terms, terms))
    lefts, rights = np.zeros(len(term_of)), np.zeros(len(term_of))
    left_met, right_met = np.empty(len(term_of) + 1, np.uint32), np.empty(len(term_of) + 1, np.uint32)
    seen = np.zeros(len(term_of), np.uint8)
    for lane in range(len(orders)):
        for factor in range(len(term_of)):
            left_count = _column_products(factor, orders[lane], left_columns, left, lefts, left_met, seen)
            right_count = _column_products(factor, orders[lane], right_columns, right, rights, right_met, seen)
            for other in left_met[:left_count]:
                sums[lane, term_of[factor], term_of[other]] += lefts[other] * rights[other]
                lefts[other] = 0
            for other in right_met[:right_count]:
                rights[other] = 0
        for node in range(len(diagonals)):
            for one in range(terms):
                if diagonals[node, one]:
                    for term in range(terms):
                        sums[lane, one, term] -= diagonals[node, one] * diagonals[orders[lane, node], term]
    return sums


@njit(cache=True, nogil=True)
def _column_products(
    factor: int, order: np.ndarray, columns: tuple, rows: tuple, products: np.ndarray, met: np.ndarray, seen: np.ndarray
) -> np.int64:
    """Add one permuted column's product with each column to `products`, and list those it meets in `met`."""
    (column_starts, nodes, column_values), (row_starts, factors, row_values) = columns, rows
    count = uint64(0)
    for held in range(column_starts[factor], column_starts[factor + 1]):
        node = order[nodes[held]]
        for entry in range(uint64(row_starts[node]), uint64(row_starts[node + 1])):
            other = factors[entry]
            products[other] += column_values[held] * row_values[entry]
            met[count] = other
            count += uint64(seen[other] == 0)
            seen[other] = 1
    for place in range(count):
        seen[met[place]] = 0
    return np.int64(count)
