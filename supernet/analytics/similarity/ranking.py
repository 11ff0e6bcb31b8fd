"""Each entity's best scores, from its nearest profiles and its friends.

Whoever is not a friend and among the k best scores is among the k best cosines, whatever alpha is.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from supernet.analytics.similarity.kernels import Arrays, best_scores
from supernet.analytics.similarity.search import Index, arrays, blocks_of
from supernet.model.errors import InputError
from supernet.model.parallel import map_blocks

MAX_PAIRS = 50_000_000
"""The most pairs that a search may be expected to return, counted from both ends."""

_SAMPLE = 64


class Pairs(NamedTuple):
    """Scored pairs of positions: by source, then the best first, then by target."""

    source: np.ndarray
    target: np.ndarray
    score: np.ndarray
    friend: np.ndarray
    interest: np.ndarray


def top_cosine(unit: sp.csr_array, k: int) -> sp.csr_array:
    """For each row of length 1, its cosines with the k nearest other rows. Ties go to the lower position."""
    size = unit.shape[0]
    pairs = Scorer(unit, sp.csr_array((size, size))).best(np.arange(size), [0.0], k)[0]
    return sp.csr_array((pairs.score, (pairs.source, pairs.target)), shape=(size, size))


def spread(size: int, count: int) -> np.ndarray:
    """Up to `count` positions below `size`, evenly spaced."""
    count = min(size, count)
    return np.arange(count) * size // max(count, 1)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Unit profiles and a symmetric matrix of friends, on the same entities."""

    unit: sp.csr_array
    friends: sp.csr_array
    exclude_friends: bool = False

    @cached_property
    def index(self) -> Index:
        return Index.of(self.unit)

    def best(self, sources: np.ndarray, alphas: list[float], k: int, floor: float = 0.0) -> list[Pairs]:
        """For each alpha, the sources' k best scores that are above 0 and reach `floor`."""
        k = min(k, self.unit.shape[0])
        if len(sources) > _SAMPLE and len(sources) * k > MAX_PAIRS:
            sample = self.best(sources[spread(len(sources), _SAMPLE)], alphas[:1], k, floor)[0]
            if (expected := len(sample.source) * len(sources) // _SAMPLE) > MAX_PAIRS:
                remedy = "Lower k (--k)" if k < self.unit.shape[0] else "Raise threshold (--threshold), or set k"
                raise InputError(f"This would give about {expected:,} pairs, and the limit is {MAX_PAIRS:,}. {remedy}.")
        wanted = np.full(len(sources), k + 1)
        if self.exclude_friends:
            wanted += np.diff(self.friends.indptr)[sources]
        lists, nearest = self.index.nearest(sources, wanted, floor / max(1 - min(alphas), 1e-9))
        blocks = [(sources[start:stop], lists[start:stop]) for start, stop in blocks_of(len(sources), 8192)]
        shared = nearest, arrays(self.friends)[:2], arrays(self.unit), self.unit.shape[1]
        found = []
        for alpha in alphas:
            options = float(alpha), k, float(floor), not self.exclude_friends
            parts = map_blocks(_score, blocks, *shared, *options, description="Ranking neighbours")
            counts, *columns = map(np.concatenate, zip(*parts, strict=True))
            found.append(Pairs(np.repeat(sources.astype(np.int32), counts), *columns))
        return found


def _score(block: Arrays, *shared: Any) -> Arrays:
    return best_scores(block[0], block[1], *shared)
