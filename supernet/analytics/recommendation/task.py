"""All that a method may know, on one set of ids, and how a share of it is hidden."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.recommendation.walks import cells_at
from supernet.model.allocations import indicator
from supernet.model.cells import canonical, row_of_cells
from supernet.model.incidence import Incidence


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """What entities have, of which more is to be recommended, and what else is known about them.

    Attributes:
        held: Entities by items. When friends are recommended, the items are the entities.
        mutual: Whether the items are entities and every tie is returned.
        friends: Who is whose friend, when other items are recommended.
        sides: Other incidences, on the same rows, that were not built from the cells of `held`.
    """

    held: Incidence
    mutual: bool = False
    friends: sp.csr_array | None = None
    sides: tuple[Incidence, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def of_friends(self) -> bool:
        return self.held.column_label == "Entity"

    @property
    def noun(self) -> str:
        """What is recommended, in the plural."""
        return "friends" if self.of_friends else plural(self.held)

    @property
    def names(self) -> pd.Index:
        return self.held.row_names

    @cached_property
    def has(self) -> sp.csr_array:
        """`held` without its weights."""
        return self.held.matrix.sign()

    @cached_property
    def popularity(self) -> np.ndarray:
        """How many entities have each item."""
        return np.bincount(self.has.indices, minlength=self.has.shape[1])

    def barred(self, rows: np.ndarray) -> sp.csr_array:
        """What these entities cannot be recommended: what they have, and themselves."""
        return self.has[rows] + indicator(rows, len(self.names)) if self.of_friends else self.has[rows]

    def hide(self, share: float, random: np.random.Generator, newcomers: float = 0.0) -> tuple["Task", sp.csr_array]:
        """The task without a random share of its cells, and those cells. A mutual tie is hidden both ways.

        A further share of the entities, the `newcomers`, lose all that they have.
        """
        matrix = sp.triu(self.held.matrix, format="csr") if self.mutual else self.held.matrix
        chosen = random.permutation(matrix.nnz) < round(share * matrix.nnz)
        new = random.random(matrix.shape[0]) < newcomers
        chosen |= new[row_of_cells(matrix)]
        if self.mutual:
            chosen |= new[matrix.indices]
        hidden = canonical(sp.csr_array((chosen, matrix.indices, matrix.indptr), shape=matrix.shape))
        if self.mutual:
            hidden = hidden + hidden.T
        visible = canonical(self.held.matrix - self.held.matrix * hidden)
        return replace(self, held=replace(self.held, matrix=visible)), hidden


def plural(incidence: Incidence) -> str:
    """What an incidence's columns are, as in "similar groups"."""
    return {"Hobby": "hobbies", "Entity": "ties"}.get(incidence.column_label, f"{incidence.column_label.lower()}s")


def sample_rows(matrix: sp.csr_array, most: int, random: np.random.Generator) -> np.ndarray:
    """Up to `most` of the rows that are not empty, in order."""
    return np.sort(random.permutation(np.flatnonzero(np.diff(matrix.indptr)))[:most])


def holds(matrix: sp.csr_array, rows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Whether each of these rows has each of its chosen columns, where -1 is none."""
    return cells_at(indicator(rows, matrix.shape[0]), matrix, chosen) > 0
