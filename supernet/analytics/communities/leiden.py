"""Leiden's method, from igraph."""

import random
import threading
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

_random_source = threading.Lock()


class Pairs(NamedTuple):
    """Undirected ties among `size` nodes, each once, the lower position first."""

    size: int
    source: np.ndarray
    target: np.ndarray

    def matrix(self, weights: np.ndarray) -> sp.csr_array:
        """The symmetric matrix of the pairs whose weight is above 0."""
        keep = weights > 0
        upper = sp.csr_array((weights[keep], (self.source[keep], self.target[keep])), shape=(self.size,) * 2)
        return upper + upper.T


def pairs_of(matrix: sp.csr_array) -> tuple[Pairs, np.ndarray]:
    """The pairs of a matrix and their weights, a->b and b->a added."""
    upper = sp.triu(matrix + matrix.T, 1, format="csr")
    upper.sort_indices()
    return Pairs(matrix.shape[0], *upper.tocoo().coords), upper.data


def leiden(
    pairs: Pairs, weights: np.ndarray, resolution: float, stream: np.random.Generator, iterations: int = 2
) -> np.ndarray:
    """Each node's community, at a local maximum of modularity. A node without ties is one of its own.

    igraph has one random source for the whole process, so runs take turns with it.
    """
    import igraph

    keep = weights > 0
    if not keep.any():
        return np.arange(pairs.size, dtype=np.int32)
    graph = igraph.Graph(pairs.size, zip(pairs.source[keep].tolist(), pairs.target[keep].tolist(), strict=True))
    scaled = (weights[keep] / weights[keep].mean()).tolist()
    with _random_source:
        igraph.set_random_number_generator(random.Random(int(stream.integers(2**63))))
        try:
            found = graph.community_leiden("modularity", scaled, resolution=resolution, n_iterations=iterations)
        finally:
            igraph.set_random_number_generator(random)
    return np.array(found.membership, dtype=np.int32)


def by_size(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Labels renumbered from 0, the largest community first, equal ones by their first node. -1 stays.

    >>> by_size(np.array([7, -1, 3, 5, 5]))
    array([ 1, -1,  2,  0,  0], dtype=int32)
    """
    assigned = labels >= 0
    _, first, codes = np.unique(labels[assigned], return_index=True, return_inverse=True)
    size = np.bincount(codes, None if weights is None else weights[assigned])
    renumbered = np.full(len(labels), -1, dtype=np.int32)
    renumbered[assigned] = np.argsort(np.lexsort((first, -size)))[codes]
    return renumbered
