"""Pairs of entities set aside as evidence, both ways and in all layers at once."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.communities.measures import score_allocations
from supernet.model.allocations import Allocations
from supernet.model.cells import row_of_cells
from supernet.model.layer import Layer
from supernet.model.streams import stream

FOLDS = 5
HIDDEN = 0
"""The fold that judges a method, and that it may not see."""
GROUPS = 20
"""The parts that the jackknife leaves out in turn."""


def pair_groups(ids: pd.Index, source: np.ndarray, target: np.ndarray, rng: int, count: int = FOLDS) -> np.ndarray:
    """A number below `count` for each pair. It depends on the two ids and the seed alone."""
    salt = stream(rng, "pairs", count).integers(2**64, dtype=np.uint64)
    keys = pd.util.hash_array(pd.util.hash_array(ids.to_numpy(dtype=object), categorize=False) ^ salt)
    return (pd.util.hash_array(keys[source] + keys[target]) % np.uint64(count)).astype(np.int8)


def split(layer: Layer, rng: int) -> tuple[Layer, Layer]:
    """The layer without its hidden pairs, and those alone."""
    hidden = _cell_groups(layer, rng, FOLDS) == HIDDEN
    return _tied_only(_keep(layer, ~hidden)), _tied_only(_keep(layer, hidden))


def jackknife(allocations: Allocations, layer: Layer, rng: int) -> np.ndarray:
    """Groups by allocations: modularity (Shen's, if overlapping) without each group of pairs in turn."""
    groups = _cell_groups(layer, rng, GROUPS)
    replicates = np.full((GROUPS, len(allocations)), np.nan)
    for group in range(GROUPS):
        if (keep := groups != group).any():
            replicates[group] = score_allocations(allocations, _keep(layer, keep))["shen_modularity"]
    return replicates


def standard_error(replicates: np.ndarray) -> np.ndarray:
    """The jackknife's standard error, from replicates along the first axis."""
    return np.sqrt(GROUPS - 1) * replicates.std(axis=0)


def _cell_groups(layer: Layer, rng: int, count: int) -> np.ndarray:
    return pair_groups(layer.ids, row_of_cells(layer.matrix), layer.matrix.indices, rng, count)


def _keep(layer: Layer, cells: np.ndarray) -> Layer:
    matrix = layer.matrix
    indptr = np.append(np.int32(0), np.cumsum(cells, dtype=np.int32))[matrix.indptr]
    return replace(layer, matrix=sp.csr_array((matrix.data[cells], matrix.indices[cells], indptr), matrix.shape))


def _tied_only(layer: Layer) -> Layer:
    tied = layer.matrix.sum(axis=0) + layer.matrix.sum(axis=1) > 0
    return replace(layer, ids=layer.ids[tied], names=layer.names[tied], matrix=layer.on(layer.ids[tied]))
