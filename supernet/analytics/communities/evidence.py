"""Layers and the similarity graph, side by side on one list of pairs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.communities.hiding import pair_groups
from supernet.analytics.communities.leiden import Pairs, pairs_of
from supernet.analytics.similarity.ranking import top_cosine
from supernet.analytics.similarity.vectors import distinct_rows, unit_vectors
from supernet.model.errors import InputError
from supernet.model.ids import union
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer

_SIMILAR_PAIRS = 200_000
_MAX_PRODUCTS = 5e10
_FEW_COLUMNS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """What communities are mined from.

    Attributes:
        ties: Pairs by layers: each layer's weights, a->b and b->a added.
        similar: Each pair's share of the similarity graph; all 0 without one.
        folds: Each pair's fold.
    """

    ids: pd.Index
    layers: tuple[str, ...]
    pairs: Pairs
    ties: sp.csc_array
    similar: np.ndarray
    folds: np.ndarray
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, layers: list[Layer], profiles: Incidence | None, rng: int, max_ties: int) -> "Evidence":
        count = sum(layer.n_edges for layer in layers)
        if not count:
            raise InputError("There are no ties to find communities in. Load a layer first.")
        if count > max_ties:
            raise InputError(
                f"The layers have {count:,} ties, and mining takes about 400 bytes and 0.05 ms for each. "
                "Choose fewer layers, or raise max_ties (--max-ties)."
            )
        described = [] if profiles is None else [profiles.rows[np.diff(profiles.matrix.indptr) > 0]]
        ids = union([*(layer.ids for layer in layers), *described])
        matrices = [layer.on(ids) * (1 if layer.directed else 0.5) for layer in layers]
        similar, notes = sp.csr_array((len(ids), len(ids))), []
        if profiles is not None:
            unit = unit_vectors(profiles.on(ids), "log")
            if searchable(unit):
                similar = similarity_graph(unit, int(np.clip(_SIMILAR_PAIRS // len(ids), 5, 30)))
            else:
                notes.append("The similarity graph is left out: too many profiles overlap to compare them all.")
        parts = [pairs_of(matrix) for matrix in [*matrices, similar]]
        keys = np.concatenate([pairs.source.astype(np.int64) * len(ids) + pairs.target for pairs, _ in parts])
        distinct, rows = np.unique(keys, return_inverse=True)
        source, target = (end.astype(np.int32) for end in np.divmod(distinct, len(ids)))
        starts = np.cumsum([0, *(len(weights) for _, weights in parts)])
        table = sp.csc_array((np.concatenate([w for _, w in parts]), rows, starts), (len(distinct), len(parts)))
        return cls(
            ids=ids,
            layers=tuple(layer.name for layer in layers),
            pairs=Pairs(len(ids), source, target),
            ties=table[:, :-1],
            similar=shares(table[:, [-1]].toarray().ravel()),
            folds=pair_groups(ids, source, target, rng),
            notes=tuple(notes),
        )

    @property
    def n_tied(self) -> int:
        """The number of pairs that have a tie."""
        return int(np.count_nonzero(self.ties.sum(axis=1)))

    def without(self, fold: int) -> "Evidence":
        """The evidence with no tie between the pairs of this fold. Their similarity stays."""
        ties = self.ties.copy()
        ties.data[self.folds[ties.indices] == fold] = 0
        ties.eliminate_zeros()
        return replace(self, ties=ties)

    def fused(self, weights: np.ndarray, similarity: float = 0.0) -> np.ndarray:
        """Each pair's weight, when the layers have `weights` and the similarity graph has this share."""
        totals = self.ties.sum(axis=0)
        scale = np.divide(weights, totals, out=np.zeros(len(totals)), where=totals > 0)
        return (1 - similarity) * shares(self.ties @ scale) + similarity * self.similar


def shares(weights: np.ndarray) -> np.ndarray:
    """The weights scaled to add up to 1, unless all are 0."""
    return weights / (weights.sum() or 1.0)


def similarity_graph(unit: sp.csr_array, neighbours: int) -> sp.csr_array:
    """Each profile's ties to its nearest ones: their cosines, scaled to add up to 1."""
    nearest = top_cosine(unit, neighbours)
    nearest.data /= np.repeat(nearest.sum(axis=1), np.diff(nearest.indptr))
    return nearest


def searchable(unit: sp.csr_array) -> bool:
    """Whether all the nearest profiles can be found in a few minutes."""
    holders = np.bincount(unit[distinct_rows(unit)[1]].indices).astype(np.float64)
    return unit.shape[1] <= _FEW_COLUMNS or (holders**2).sum() <= _MAX_PRODUCTS
