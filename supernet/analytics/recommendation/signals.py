"""A signal: one kind of evidence that an entity would take up an item, which can say what it rests on."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.recommendation import walks
from supernet.model.allocations import indicator


class Signal(Protocol):
    """One kind of evidence, ready for any entity."""

    @property
    def name(self) -> str: ...

    def on(self, rows: np.ndarray) -> "Evidence":
        """The signal for these entities."""


class Evidence(Protocol):
    """A signal for a block of entities. `chosen` holds a row of items for each, where -1 is none."""

    def propose(self, count: int, barred: sp.csr_array, standing: np.ndarray) -> sp.csr_array:
        """Each entity's strongest items that are not barred, and their strength."""

    def strength(self, chosen: np.ndarray) -> np.ndarray:
        """The evidence for each chosen item, 0 or more."""

    def reasons(self, chosen: np.ndarray) -> list[str]:
        """What the evidence for each chosen item rests on, row by row."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Path:
    """Evidence that flows from an entity over go-betweens to an item: `start @ onward`.

    Attributes:
        through, nearest: If given, the go-betweens are the `nearest` other entities by `start @ through`,
            each weighted by that product to the `power`.
        whole: If `onward` was thinned, what it was before. It then only proposes items.
        largest: Whether the strongest way counts in place of the sum.
        phrase: The reason, with {all} for the go-betweens, {two} for the strongest two, {one} for the
            strongest and {s} for a plural.
    """

    name: str
    phrase: str
    between: pd.Index
    start: sp.csr_array
    onward: sp.csr_array
    through: sp.csr_array | None = None
    nearest: int = 100
    power: float = 1.0
    whole: sp.csr_array | None = None
    largest: bool = False

    def __post_init__(self) -> None:
        for matrix in self.onward, self.whole:
            if matrix is not None:
                matrix.sort_indices()

    def terms(self, rows: np.ndarray) -> float:
        """A bound on the terms that these entities' evidence adds up."""
        onward = np.diff(self.onward.indptr)
        steps = onward if self.through is None else self.through.sign() @ (onward + 1)
        most = self.onward.nnz + (0 if self.through is None else self.through.nnz)
        return np.minimum(self.start[rows].sign() @ steps, most).sum()

    def on(self, rows: np.ndarray) -> "_Paths":
        left = self.start[rows]
        if self.through is not None:
            themselves = indicator(rows, self.through.shape[1])
            left = walks.strongest(left, self.through, self.nearest, themselves, largest=self.largest)
            left.data **= self.power
        return _Paths(self, left)


@dataclass(frozen=True, eq=False)
class _Paths:
    path: Path
    left: sp.csr_array

    def propose(self, count: int, barred: sp.csr_array, standing: np.ndarray) -> sp.csr_array:
        return walks.strongest(self.left, self.path.onward, count, barred, standing=standing, largest=self.path.largest)

    def strength(self, chosen: np.ndarray) -> np.ndarray:
        if self.path.whole is not None:
            return walks.terms_at(self.left, self.path.whole, chosen)[0]
        return np.maximum(walks.cells_at(self.left, self.path.onward, chosen, self.path.largest), 0)

    def reasons(self, chosen: np.ndarray) -> list[str]:
        right = self.path.onward if self.path.whole is None else self.path.whole
        _, *terms = walks.terms_at(self.left, right, chosen)
        return phrases(self.path.phrase, self.path.between, *(part[chosen >= 0] for part in terms))


def phrases(phrase: str, names: pd.Index, counts: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> list[str]:
    """The phrase for each count of go-betweens, with the names of the strongest two."""
    filled = []
    for count, first, second in zip(counts.tolist(), names[firsts].tolist(), names[seconds].tolist(), strict=True):
        two = f"{first} and {second}" if count > 1 else first
        every = f"{first}, {second} and {count - 2:,} more" if count > 2 else two
        filled.append(phrase.format(one=first, two=two, all=every, s="s" * (count > 1)))
    return filled
