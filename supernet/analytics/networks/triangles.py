"""Transitivity: triangles counted, or wedges sampled where counting is slow."""

import numpy as np
import scipy.sparse as sp
from numba import njit, uint32, uint64

from supernet.analytics.networks.lookup import find_cell
from supernet.analytics.networks.search import QUICK
from supernet.model.options import Seed
from supernet.model.parallel import map_blocks, spans
from supernet.model.streams import stream

_WEDGES, _DRAWS = 250_000, 16
_BLOCK = 20_000_000


def transitivity(graph: sp.csr_array, exact: bool | None, rng: Seed) -> tuple[float, float]:
    """The share of a symmetric graph's wedges (paths of two ties) that are closed, and its standard error."""
    degrees = np.diff(graph.indptr).astype(np.int64)
    wedges = np.cumsum(degrees * (degrees - 1) // 2)
    if not wedges.any():
        return np.nan, np.nan
    starts, higher, steps = _ties_to_higher_degree(graph.indptr, graph.indices)
    if exact or steps <= QUICK:
        blocks = spans(len(degrees), max(len(degrees) // (steps // _BLOCK + 1), 1))
        counts = map_blocks(_count_triangles, blocks, starts, higher, description="Counting triangles")
        return 3 * sum(counts) / wedges[-1], 0.0
    shared = graph.indptr, graph.indices, wedges, rng
    closed = sum(map_blocks(_sample_wedges, range(_DRAWS), *shared, description="Sampling wedges"))
    drawn = _WEDGES * _DRAWS
    smoothed = (closed + 0.5) / (drawn + 1)  # so that a sample without a triangle still has an error
    return closed / drawn, np.sqrt(smoothed * (1 - smoothed) / drawn)


def _sample_wedges(draw: int, indptr: np.ndarray, indices: np.ndarray, wedges: np.ndarray, rng: Seed) -> int:
    random = stream(rng, "wedges", draw)
    centres = np.searchsorted(wedges, np.sort(random.integers(wedges[-1], size=_WEDGES)), side="right")
    starts, degrees = indptr[centres], indptr[centres + 1] - indptr[centres]
    one = random.integers(degrees)
    other = (one + random.integers(1, degrees)) % degrees
    return _count_tied(indptr, indices, indices[starts + one], indices[starts + other])


@njit(cache=True, nogil=True)
def _ties_to_higher_degree(indptr: np.ndarray, indices: np.ndarray) -> tuple:
    """Each tie once, pointing at its end of higher degree, and the steps that counting on those takes."""
    n = len(indptr) - 1
    starts, higher = np.zeros(n + 1, np.int64), np.empty(len(indices) // 2 + 1, np.uint32)
    kept = steps = 0
    for node in range(n):
        degree = indptr[node + 1] - indptr[node]
        for cell in range(indptr[node], indptr[node + 1]):
            other = indices[cell]
            lead = indptr[other + 1] - indptr[other] - degree
            higher[kept] = other
            kept += (lead > 0) | ((lead == 0) & (other > node))
        starts[node + 1] = kept
        upward = kept - starts[node]
        steps += upward * (degree - upward)
    return starts, higher, steps


@njit(cache=True, nogil=True)
def _count_triangles(span: tuple[int, int], starts: np.ndarray, higher: np.ndarray) -> int:
    marked = np.zeros(len(starts), np.uint8)
    triangles = 0
    for node in range(span[0], span[1]):
        for cell in range(starts[node], starts[node + 1]):
            marked[higher[cell]] = 1
        for cell in range(starts[node], starts[node + 1]):
            other = higher[cell]
            for onward in range(uint64(starts[other]), uint64(starts[other + uint32(1)])):
                triangles += marked[higher[onward]]
        for cell in range(starts[node], starts[node + 1]):
            marked[higher[cell]] = 0
    return triangles


@njit(cache=True, nogil=True)
def _count_tied(indptr: np.ndarray, indices: np.ndarray, ones: np.ndarray, others: np.ndarray) -> int:
    tied = 0
    for pair in range(len(ones)):
        tied += find_cell(indptr, indices, ones[pair], others[pair]) >= 0
    return tied
