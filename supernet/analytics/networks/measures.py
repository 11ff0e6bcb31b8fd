"""The structure measures of one layer, each computed when it is first asked for."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, connected_components

from supernet.analytics.networks import triangles
from supernet.analytics.networks.matrices import pattern, simple_graph
from supernet.analytics.networks.search import Sweep, count_pairs, sweep
from supernet.model.layer import Layer
from supernet.model.options import Seed

Measure = Literal[
    "scc_count",
    "largest_scc",
    "largest_wcc",
    "bowtie_in",
    "bowtie_out",
    "bowtie_other",
    "diameter",
    "mean_path_length",
    "transitivity",
    "reciprocity",
    "hierarchy",
    "assortativity",
    "assortativity_out_in",
]

UNDEFINED = {
    "transitivity": "no two ties share a node",
    "assortativity": "the degrees at the ends of its ties do not vary",
    "assortativity_out_in": "its senders' out-degrees or its receivers' in-degrees do not vary",
}
"""Why a measure can be missing in a layer that has ties."""


class Estimate(NamedTuple):
    """A value and its standard error, which is 0 if it is exact."""

    value: float
    error: float


class Shape:
    """The measures of a layer that has ties, as attributes by their names."""

    def __init__(self, layer: Layer, exact: bool | None, rng: Seed) -> None:
        self.layer, self.matrix, self.exact, self.rng = layer, layer.matrix, exact, rng

    def measure(self, name: str) -> Estimate:
        found = getattr(self, name)
        return found if isinstance(found, Estimate) else Estimate(found, 0.0)

    @cached_property
    def _simple(self) -> sp.csr_array:
        return simple_graph(self.matrix, self.layer.directed)

    @cached_property
    def _components(self) -> np.ndarray:
        return connected_components(self.matrix, connection="strong")[1]

    @cached_property
    def _component_sizes(self) -> np.ndarray:
        """The size of each node's strong component."""
        return np.bincount(self._components)[self._components]

    @cached_property
    def paths(self) -> Sweep:
        return search_paths(self.layer, self.exact, self.rng)

    @property
    def scc_count(self) -> int:
        return int(self._components.max()) + 1

    @property
    def largest_scc(self) -> int:
        return int(self._component_sizes.max())

    @property
    def largest_wcc(self) -> int:
        if not self.layer.directed:
            return self.largest_scc
        return int(np.bincount(connected_components(self.matrix, connection="weak")[1]).max())

    @cached_property
    def bowtie_in(self) -> int:
        return self._beyond_core(self.matrix.T)

    @cached_property
    def bowtie_out(self) -> int:
        return self._beyond_core(self.matrix)

    @property
    def bowtie_other(self) -> int:
        return self.layer.n_nodes - self.largest_scc - self.bowtie_in - self.bowtie_out

    def _beyond_core(self, matrix: sp.sparray) -> int:
        """How many others the largest strong component reaches; of equal ones, that with the first id."""
        if not self.layer.directed:
            return 0
        start = int(self._component_sizes.argmax())
        return len(breadth_first_order(matrix, start, return_predecessors=False)) - self.largest_scc

    @property
    def diameter(self) -> int:
        return len(self.paths.totals) - 1

    @property
    def mean_path_length(self) -> Estimate:
        pairs = pairs_by_distance(self.layer, self.paths)
        lengths = np.arange(1.0, len(pairs) + 1) @ pairs
        return Estimate(*map(float, self.paths.ratio(lengths, pairs.sum(axis=0))))

    @property
    def hierarchy(self) -> Estimate:
        if not self.layer.directed:
            return Estimate(0.0, 0.0)
        paths, mutual = self.paths, self._component_sizes - 1
        returned = mutual.sum() if paths.sample is None else mutual[paths.sample].mean(axis=1) * paths.population
        one_way = np.maximum(paths.totals.sum(axis=(0, 2)) - returned, 0)
        return Estimate(*map(float, paths.ratio(one_way, one_way + mutual.sum() / 2)))

    @cached_property
    def transitivity(self) -> Estimate:
        return Estimate(*triangles.transitivity(self._simple, self.exact, self.rng))

    @property
    def reciprocity(self) -> float:
        return (2 * self.matrix.nnz - self._simple.nnz) / self.matrix.nnz

    @property
    def assortativity(self) -> float:
        return _degree_correlation(self._simple)

    @property
    def assortativity_out_in(self) -> float:
        return _degree_correlation(pattern(self.matrix))


def search_paths(layer: Layer, exact: bool | None, rng: Seed) -> Sweep:
    senders = np.flatnonzero(np.diff(layer.matrix.indptr))
    return sweep(count_pairs, senders, layer.matrix.indptr, layer.matrix.indices, exact=exact, rng=rng)


def pairs_by_distance(layer: Layer, paths: Sweep) -> np.ndarray:
    """Pairs by distance from 1 and by replicate. Those at 1 are the ties, which need no estimate."""
    pairs = paths.totals[1:, :, 0].copy()
    pairs[:1] = layer.matrix.nnz
    return pairs


def _degree_correlation(ties: sp.csr_array) -> float:
    """Pearson's r, over ties, of the source's out-degree and the target's in-degree."""
    scores = []
    for degrees in np.diff(ties.indptr), np.bincount(ties.indices, minlength=ties.shape[0]):
        degrees = degrees.astype(np.float64)
        if np.ptp(degrees[degrees > 0]) == 0:
            return np.nan
        centred = degrees - (degrees**2).sum() / ties.nnz
        scores.append(centred / np.sqrt((degrees * centred**2).sum()))
    return float((scores[0] * (ties @ scores[1])).sum())
