"""The correlation of two layers on given nodes, weighted and binary, and its permutation test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.networks.matrices import NodeSet, chosen_nodes, pattern, scaled
from supernet.analytics.networks.permutations import Alternative, enumerates, identity, p_value, permuted
from supernet.analytics.networks.products import Cells, Filter, shared_cells
from supernet.model.layer import Layer
from supernet.model.options import Seed
from supernet.model.parallel import map_blocks

COLUMNS = [
    "nodes",
    "correlation",
    "p_value",
    "binary_correlation",
    "binary_p_value",
    "transposed_correlation",
    "transposed_binary_correlation",
    "transposed_p_value",
    "covariance",
    "shared_ties",
    "tie_overlap",
    "null_mean",
    "null_sd",
    "note",
]
_SMALL = 20_000
"""Ties up to which a core takes a whole pair of layers, and not a share of its permutations."""

Pair = tuple[Layer, Layer, tuple[pd.Index, pd.Index]]
"""Two layers, and for each the ids from which the nodes to compare them on are chosen."""


@dataclass(frozen=True, kw_only=True)
class Qap:
    """The settings of a test."""

    nodes: NodeSet
    binary: bool
    diagonal: bool
    alternative: Alternative
    n_resamples: int
    rng: Seed

    def compare(self, pairs: Sequence[Pair]) -> tuple[pd.DataFrame, list[np.ndarray]]:
        """A row of `COLUMNS` for each pair, and each one's correlations under permutation."""
        if len(pairs) > 3 and all(min(one.n_edges, other.n_edges) <= _SMALL for one, other, _ in pairs):
            found = list(map_blocks(self._compare, pairs, description="Comparing layers"))
        else:
            found = [self._compare(pair) for pair in pairs]
        types = dict.fromkeys(COLUMNS, "float64") | {"nodes": "int64", "shared_ties": "int64", "note": "str"}
        table = pd.DataFrame([row for row, _ in found], columns=COLUMNS).astype(types)
        return table, [null for _, null in found]

    def _compare(self, pair: Pair) -> tuple[dict[str, Any], np.ndarray]:
        one, other, indexes = pair
        ids = chosen_nodes(self.nodes, indexes)
        n = len(ids)
        if n < 2:
            empty = [layer.name for layer in (one, other) if not layer.n_nodes]
            why = f"{empty[0]} has no ties" if empty else f"there is {'one' if n else 'no'} common node"
            return {"nodes": n, "shared_ties": 0, "note": f"No correlation: {why}."}, np.empty(0)
        pairs = n * n if self.diagonal else n * (n - 1)
        sides = (_Side(layer, ids, pairs, self.binary) for layer in (one, other))
        sparse, dense = sorted(sides, key=lambda side: (side.matrix.nnz, side.name))
        times = 1 if one.directed or other.directed else 2
        moved = Cells.of(sparse.matrix if times == 1 else sp.triu(sparse.matrix, format="csr"))
        fixed = Cells.of(dense.matrix)
        against = fixed, Filter.of(fixed), times, sparse.sums * dense.sums / pairs
        spread = sparse.spread * dense.spread

        shared = int(shared_cells(identity(n), moved, *against[:2])[1][0])
        either = (sparse.matrix.nnz + dense.matrix.nnz) // times - shared
        row = {"nodes": n, "shared_ties": shared, "tie_overlap": shared / either if either else np.nan}
        if flat := next((side for side in (sparse, dense) if np.isnan(side.spread[0])), None):
            state = "the same tie between every pair" if flat.matrix.nnz else "no tie"
            why = f"{flat.name} has {state} among these {n:,} nodes, so it does not vary"
            return row | {"covariance": 0.0, "note": f"No correlation: {why}."}, np.empty(0)

        def observe(cells: Cells) -> np.ndarray:
            return np.clip(_centred_products(identity(n), cells, *against)[0] / spread, -1, 1)

        def test(cells: Cells, observed: np.ndarray) -> tuple[list[float], np.ndarray]:
            size: dict[str, Any] = {
                "n": n,
                "steps": len(cells.indices),
                "n_resamples": self.n_resamples,
                "rng": self.rng,
            }
            null = np.clip(permuted(_centred_products, cells, *against, **size) / spread, -1, 1)
            exact = enumerates(n, self.n_resamples)
            return [p_value(observed[k], null[:, k], self.alternative, exact) for k in (0, 1)], null[:, 0]

        observed = observe(moved)
        p_values, null = test(moved, observed)
        row |= {"correlation": observed[0], "binary_correlation": observed[1]}
        row |= {"p_value": p_values[0], "binary_p_value": p_values[1]}
        row |= {"null_mean": null.mean(), "null_sd": null.std()}
        row["covariance"] = float(observed[0] * spread[0]) / (pairs - 1) * sparse.unit * dense.unit
        notes = []
        if np.isnan(observed[1]):
            notes.append("No binary correlation: one of them ties every pair.")
        if one.directed and other.directed:
            reverse = Cells.of(sparse.matrix.T.tocsr())
            turned = observe(reverse)
            row |= {"transposed_correlation": turned[0], "transposed_binary_correlation": turned[1]}
            if _far_better(turned, observed):
                row["transposed_p_value"] = np.nanmax(test(reverse, turned)[0])
                notes.append(f"They fit far better with one reversed: r = {turned[0]:.2f}.")
        return row | {"note": " ".join(notes)}, null


class _Side:
    """A layer on the chosen nodes. `sums` and `spread`, the root of its centred squares, are each
    (weighted, binary), and `spread` is NaN where nothing varies."""

    def __init__(self, layer: Layer, ids: pd.Index, pairs: int, binary: bool) -> None:
        self.name = layer.name
        self.matrix, self.unit = scaled(pattern(layer.on(ids)) if binary else layer.on(ids))
        weights, ties = self.matrix.data, self.matrix.nnz
        self.sums = np.array([weights.sum(), ties])
        mean = self.sums[0] / pairs
        squares = np.array([np.square(weights - mean).sum() + (pairs - ties) * mean**2, ties * (1 - ties / pairs)])
        self.spread = np.sqrt(np.where(squares > 0, squares, np.nan))


def _far_better(turned: np.ndarray, observed: np.ndarray) -> bool:
    """Whether reversing a layer doubles r and adds 0.1 to it, both weighted and binary."""
    return bool(((turned >= np.maximum(2 * observed, observed.clip(0) + 0.1)) | np.isnan(turned)).all())


def _centred_products(
    orders: np.ndarray, moved: Cells, fixed: Cells, sieve: Filter, times: int, expected: np.ndarray
) -> np.ndarray:
    sums, shared = shared_cells(orders, moved, fixed, sieve)
    return times * np.column_stack([sums[:, 0, 0], shared]) - expected
