"""Breadth-first search from 512 sources at once, one bit each, and sampling of those sources."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from numba import njit, uint32, uint64

from supernet.analytics.networks.machine import aligned_zeros, count_bits, prefetch
from supernet.model.options import Seed
from supernet.model.parallel import map_blocks, spans
from supernet.model.streams import stream

WORDS = 8
BATCH = 64 * WORDS
SAMPLE = 4 * BATCH
"""How many sources a sampled search starts from."""
QUICK = 2_000_000_000
"""The most steps that count as quick: some seconds."""


@dataclass(frozen=True)
class Sweep:
    """Sums over the pairs at each distance, as `totals[distance, replicate, quantity]`.

    A search from every source has one replicate. A sampled one has a replicate for each 64 sources, which
    are a row of `sample`, and each estimates the sums over the whole `population` of sources.
    """

    totals: np.ndarray
    population: int
    sample: np.ndarray | None = None

    @property
    def exact(self) -> bool:
        return self.sample is None

    def error(self, replicates: np.ndarray) -> np.ndarray:
        """The standard error of the mean over the last axis."""
        if self.sample is None:
            return np.zeros(replicates.shape[:-1])
        unsampled = 1 - self.sample.size / self.population
        return replicates.std(axis=-1, ddof=1) * np.sqrt(unsampled / len(self.sample))

    def ratio(self, above: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ratio of two means over the last axis, and its standard error by the delta method."""
        with np.errstate(invalid="ignore"):
            value = above.mean(axis=-1) / below.mean(axis=-1)
            return value, self.error(above - value[..., None] * below) / below.mean(axis=-1)


def sweep(
    search: Callable[..., tuple[np.ndarray, int]], sources: np.ndarray, *shared: Any, exact: bool | None, rng: Seed
) -> Sweep:
    """Run `search` from all of `sources`, or from a sample if `exact` is False or, for None, all are slow.

    The sample comes first, and the steps that it took say what the rest would take.
    """

    def run(chosen: np.ndarray) -> Iterable[tuple[np.ndarray, int]]:
        batches = [chosen[start:stop] for start, stop in spans(max(len(chosen), 1), BATCH)]
        return map_blocks(search, batches, *shared, description="Searching paths")

    population = len(sources)
    if exact or population <= SAMPLE:
        return Sweep(_added(sums for sums, _ in run(sources)), population)
    sources = stream(rng, "sources").permutation(sources)
    parts, steps = zip(*run(sources[:SAMPLE]), strict=True)
    if exact is None and sum(steps) * (population / SAMPLE - 1) <= QUICK:
        rest = _added(sums for sums, _ in run(np.sort(sources[SAMPLE:])))
        return Sweep(_added([*parts, rest]), population)
    depth = max(len(part) for part in parts)
    totals = np.concatenate([_deepened(part, depth) for part in parts], axis=1) * (population / 64)
    return Sweep(totals, population, sources[:SAMPLE].reshape(-1, 64))


def count_pairs(sources: np.ndarray, indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, int]:
    """A search for `sweep`. Its one quantity is the number of pairs."""
    pairs, steps = _pairs_by_distance(indptr, indices, len(sources), _start(sources, len(indptr) - 1))
    return pairs[:, :, None].copy(), steps


def sum_cosines(
    sources: np.ndarray, indptr: np.ndarray, indices: np.ndarray, profiles: sp.csr_array
) -> tuple[np.ndarray, int]:
    """A search for `sweep`. Its quantities are the pairs that end at a unit profile, and their cosines."""
    holders = profiles[sources].tocsc()
    arrays = [(matrix.indptr, matrix.indices, matrix.data) for matrix in (profiles, holders)]
    state = _start(sources, len(indptr) - 1)
    sums, steps = _cosines_by_distance(indptr, indices, len(sources), state, *arrays)
    return sums.copy(), steps


def _added(parts: Iterable[np.ndarray]) -> np.ndarray:
    total = np.zeros((1, 1, 1), dtype=np.int64)
    for part in parts:
        depth = max(len(total), len(part))
        total = _deepened(total, depth) + _deepened(part.sum(axis=1, keepdims=True), depth)
    return total


def _deepened(sums: np.ndarray, depth: int) -> np.ndarray:
    return sums if len(sums) == depth else np.pad(sums, ((0, depth - len(sums)), (0, 0), (0, 0)))


def _start(sources: np.ndarray, n: int) -> tuple:
    """The nodes of the front and the sources that just reached each, then what `_advance` keeps."""
    front, seen, arriving = aligned_zeros((3, n, WORDS), np.uint64)
    nodes, queue = np.zeros((2, n + 1), dtype=np.uint32)
    places = np.arange(len(sources))
    nodes[places] = sources
    front[places, places // 64] = seen[sources, places // 64] = 1 << (places % 64).astype(np.uint64)
    return nodes, front, seen, arriving, queue, np.zeros(n, dtype=np.uint8)


@njit(cache=True, nogil=True)
def _pairs_by_distance(indptr: np.ndarray, indices: np.ndarray, size: int, state: tuple) -> tuple:
    front = state[1]
    pairs = np.empty((len(indptr), WORDS), np.int64)
    distance, steps = 0, len(indptr)
    pairs[0] = 0
    while size:
        size, taken = _advance(indptr, indices, size, state)
        steps += taken
        distance += 1
        pairs[distance] = 0
        for place in range(size):
            for word in range(WORDS):
                pairs[distance, word] += count_bits(front[place, word])
    return pairs[: max(distance, 1)], steps


@njit(cache=True, nogil=True)
def _cosines_by_distance(
    indptr: np.ndarray, indices: np.ndarray, size: int, state: tuple, profiles: tuple, holders: tuple
) -> tuple:
    starts, interests, weights = profiles
    holder_starts, holder, holder_weights = holders
    nodes, front = state[0], state[1]
    sums = np.empty((len(indptr), WORDS, 2))
    distance, steps = 0, len(indptr)
    sums[0] = 0
    while size:
        size, taken = _advance(indptr, indices, size, state)
        steps += taken
        distance += 1
        sums[distance] = 0
        for place in range(size):
            node = nodes[place]
            if starts[node] == starts[node + 1]:
                continue
            for word in range(WORDS):
                sums[distance, word, 0] += count_bits(front[place, word])
            for cell in range(starts[node], starts[node + 1]):
                first, last = holder_starts[interests[cell]], holder_starts[interests[cell] + 1]
                steps += last - first
                for held in range(uint64(first), uint64(last)):
                    word, bit = uint32(holder[held] >> 6), uint64(holder[held] & 63)
                    reached = np.int64((front[place, word] >> bit) & uint64(1))
                    sums[distance, word, 1] += reached * weights[cell] * holder_weights[held]
    return sums[: max(distance, 1)], steps


@njit(cache=True, nogil=True)
def _advance(indptr: np.ndarray, indices: np.ndarray, size: int, state: tuple) -> tuple:
    """Move the front on by one tie. Returns its new size and the steps taken, a tie being one."""
    nodes, front, seen, arriving, queue, queued = state
    touched, steps = uint64(0), 0
    for place in range(size):
        first, last = indptr[nodes[place]], indptr[nodes[place] + 1]
        steps += last - first + WORDS
        prefetch(indices, indptr[nodes[min(place + 4, size - 1)]])
        for cell in range(uint64(first), uint64(last)):
            target = uint32(indices[cell])
            prefetch(arriving, indices[min(cell + uint64(8), uint64(last - 1))] * WORDS)
            for word in range(WORDS):
                arriving[target, word] |= front[place, word]
            queue[touched] = target
            touched += uint64(queued[target] == 0)
            queued[target] = 1
    kept = uint64(0)
    for place in range(touched):
        target, anything = queue[place], uint64(0)
        later = np.int64(queue[min(place + uint64(12), touched)]) * WORDS
        prefetch(arriving, later)
        prefetch(seen, later)
        for word in range(WORDS):
            new = arriving[target, word] & ~seen[target, word]
            front[kept, word] = new
            seen[target, word] |= new
            arriving[target, word] = 0
            anything |= new
        queued[target] = 0
        nodes[kept] = target
        kept += uint64(anything != 0)
    return np.int64(kept), steps
