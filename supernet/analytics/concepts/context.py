"""A binary context, and the density of the OA-bicluster of each of its cells."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numba import njit

from supernet.analytics.similarity.kernels import Arrays, int64
from supernet.analytics.similarity.search import arrays, blocks_of
from supernet.analytics.similarity.vectors import distinct_rows
from supernet.model.cells import canonical, row_of_cells
from supernet.model.errors import InputError
from supernet.model.parallel import map_blocks

MAX_STEPS = 10**12
"""The most steps that counting filled cells may take."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Context:
    """Which rows have which columns. Equal rows are one kind, and so are equal columns.

    Attributes:
        by_row, by_column: The filled cells, and their transpose.
        row_kind, column_kind: The kind of each row and column.
        first_row, first_column: The first of each kind.
        filled: Kinds of rows by kinds of columns, one cell for each distinct bicluster: its filled cells.
    """

    by_row: sp.csr_array
    by_column: sp.csr_array
    row_kind: np.ndarray
    column_kind: np.ndarray
    first_row: np.ndarray
    first_column: np.ndarray
    filled: sp.csr_array

    @classmethod
    def of(cls, matrix: sp.csr_array) -> "Context":
        by_row = sp.csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), shape=matrix.shape)
        by_column = by_row.T.tocsr()
        (row_kind, first_row), (column_kind, first_column) = distinct_rows(by_row), distinct_rows(by_column)
        kinds = by_row[first_row][:, first_column]
        return cls(
            by_row=by_row,
            by_column=by_column,
            row_kind=row_kind,
            column_kind=column_kind,
            first_row=first_row,
            first_column=first_column,
            filled=_filled(kinds, np.bincount(row_kind), np.bincount(column_kind)),
        )

    @property
    def row_sizes(self) -> np.ndarray:
        return np.diff(self.by_row.indptr).astype(np.int64)

    @property
    def column_sizes(self) -> np.ndarray:
        return np.diff(self.by_column.indptr).astype(np.int64)

    def generators(self) -> Arrays:
        """The row, the column and the density of each distinct bicluster, in the order of `filled`."""
        rows, columns = self.first_row[row_of_cells(self.filled)], self.first_column[self.filled.indices]
        return rows, columns, self.filled.data / (self.row_sizes[rows] * self.column_sizes[columns])

    def large(self, rows: np.ndarray, columns: np.ndarray, min_rows: int, min_columns: int) -> np.ndarray:
        """Which of these filled cells generate a bicluster that is large enough."""
        return (self.column_sizes >= min_rows)[columns] & (self.row_sizes >= min_columns)[rows]

    def density(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The densities of the biclusters that these filled cells generate."""
        if not len(rows):
            return np.zeros(0)
        filled = self.filled[self.row_kind[rows], self.column_kind[columns]]
        return filled / (self.row_sizes[rows] * self.column_sizes[columns])


def cell_densities(matrix: sp.csr_array) -> sp.csr_array:
    """The density of each cell's bicluster."""
    density = Context.of(matrix).density(row_of_cells(matrix), matrix.indices)
    return canonical(sp.csr_array((density, matrix.indices, matrix.indptr), shape=matrix.shape))


def _filled(kinds: sp.csr_array, row_counts: np.ndarray, column_counts: np.ndarray) -> sp.csr_array:
    """A At A at the cells of A, by whichever of A At and At A has fewer terms."""
    sides = [(kinds, row_counts), (kinds.T.tocsr(), column_counts)]
    steps = [np.square(np.diff(matrix.indptr), dtype=np.float64).sum() for matrix, _ in sides]
    if min(steps) > MAX_STEPS:
        raise InputError(
            f"Measuring these biclusters takes {min(steps):.1e} steps, and the limit is {MAX_STEPS:.0e}. "
            "Take a subset of the entities with where (--where)."
        )
    turned = steps[0] < steps[1]
    (matrix, counts), (transpose, other_counts) = sides[::-1] if turned else sides
    blocks = blocks_of(matrix.shape[0], 256 if min(steps) > 5e6 else matrix.shape[0] + 1)
    copies = (counts[transpose.indices] * np.repeat(other_counts, np.diff(transpose.indptr))).astype(np.uint32)
    shared = arrays(matrix)[:2], (*arrays(transpose)[:2], copies)
    data = np.concatenate(list(map_blocks(_count_filled, blocks, *shared, description="Measuring biclusters")))
    filled = sp.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
    return filled.T.tocsr() if turned else filled


@njit(cache=True, nogil=True)
def _count_filled(span: tuple[int, int], by_row: Arrays, by_column: Arrays) -> np.ndarray:
    """For each cell (g, m) of these rows, the columns that g shares with each row that has m, summed.

    A cell of `by_column` stands for as many equal ones as its value says.
    """
    indptr, columns = by_row
    starts, holders, copies = by_column
    filled = np.empty(indptr[span[1]] - indptr[span[0]], np.int64)
    shared, done = np.zeros(len(indptr), np.uint32), 0
    for row in range(span[0], span[1]):
        own, work = columns[indptr[row] : indptr[row + 1]], 0
        for column in own:
            for cell in range(starts[column], starts[column + 1]):
                shared[holders[cell]] += copies[cell]
        for column in own:
            total = 0
            for cell in range(starts[column], starts[column + 1]):
                total += int64(shared[holders[cell]])
            filled[done] = total
            done += 1
            work += starts[column + 1] - starts[column]
        if work * 16 > len(shared):
            shared[:] = 0
        else:
            for column in own:
                for cell in range(starts[column], starts[column + 1]):
                    shared[holders[cell]] = 0
    return filled
