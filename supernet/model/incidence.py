"""A two-mode table, such as entities by interests or entities by groups."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model import cells
from supernet.model.ids import as_ids, encode, encode_axis, positions
from supernet.model.origin import Origin


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Incidence:
    """Weights of rows on columns. Make one with `from_pandas` or `from_scipy`.

    Attributes:
        rows, columns: The ids, sorted. A row or a column may be empty.
        matrix: Weights by position, all above 0.
        row_names, column_names: What to call each id in sentences and figures.
        row_label, column_label: The labels of the rows' and the columns' nodes in the graph.
        from_actions: Whether any weight was reached through actions, which may also have made ties.
    """

    name: str
    rows: pd.Index
    columns: pd.Index
    matrix: sp.csr_array
    row_names: pd.Index
    column_names: pd.Index
    row_label: str = "Entity"
    column_label: str = "Interest"
    from_actions: bool = False
    origins: tuple[Origin, ...] = ()

    @classmethod
    def from_codes(
        cls,
        rows: pd.Index,
        columns: pd.Index,
        row: np.ndarray,
        column: np.ndarray,
        weight: np.ndarray,
        *,
        name: str,
        column_label: str = "Interest",
    ) -> "Incidence":
        """An incidence from cells given as positions in the sorted ids. Repeated cells add up."""
        cells.check_weights(weight, row, column, rows, columns)
        matrix = cells.canonical(cells.merge(row, column, weight, (len(rows), len(columns))))
        return cls(
            name=name,
            rows=rows,
            columns=columns,
            matrix=matrix,
            row_names=rows,
            column_names=columns,
            column_label=column_label,
        )

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        *,
        name: str = "incidence",
        source: str = "source",
        target: str = "target",
        weight: str | None = None,
        column_label: str = "Interest",
    ) -> "Incidence":
        """An incidence from one row a cell: `source` holds the row ids and `target` the column ids."""
        rows, (row,) = encode(cells.column_of(frame, source))
        columns, (column,) = encode(cells.column_of(frame, target))
        weights = cells.weights_of(frame, weight)
        return cls.from_codes(rows, columns, row, column, weights, name=name, column_label=column_label)

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        *,
        rows: Iterable[Any] | None = None,
        columns: Iterable[Any] | None = None,
        name: str = "incidence",
        column_label: str = "Interest",
    ) -> "Incidence":
        """An incidence from a matrix, sparse or dense, with the ids of its rows and columns (0, 1, ...)."""
        given = sp.coo_array(matrix)
        height, width = given.shape
        row_ids, row = encode_axis(np.arange(height) if rows is None else rows, height, "rows")
        column_ids, column = encode_axis(np.arange(width) if columns is None else columns, width, "columns")
        return cls.from_codes(
            row_ids, column_ids, row[given.row], column[given.col], given.data, name=name, column_label=column_label
        )

    @cached_property
    def fingerprint(self) -> str:
        return cells.fingerprint(self.matrix, self.rows, self.columns)

    def on(self, rows: pd.Index | None = None, columns: pd.Index | None = None) -> sp.csr_array:
        """The matrix for these ids, in their order; an id that is absent here is empty."""
        matrix = self.matrix if rows is None else cells.reindex(self.matrix, self.rows, rows, 0)
        return matrix if columns is None else cells.reindex(matrix, self.columns, columns, 1)

    def subset(self, rows: Iterable[Any]) -> "Incidence":
        """The incidence of those of `rows` that it has."""
        keep = positions(self.rows, as_ids(rows)) >= 0
        return replace(self, rows=self.rows[keep], row_names=self.row_names[keep], matrix=self.matrix[keep])

    def ties(self) -> pd.DataFrame:
        """The filled cells, as source, target (both categorical) and weight."""
        return cells.to_frame(self.matrix, self.rows, self.columns)

    def to_scipy(self) -> sp.csr_array:
        """A copy of the matrix, ordered by `rows` and `columns`."""
        return self.matrix.copy()

    def to_pandas(self) -> pd.DataFrame:
        """The filled cells: source, target, weight."""
        return self.ties().astype({"source": "str", "target": "str"}).copy()

    def __repr__(self) -> str:
        height, width = self.matrix.shape
        return f"<Incidence {self.name!r}: {height:,} rows, {width:,} columns, {self.matrix.nnz:,} cells>"
