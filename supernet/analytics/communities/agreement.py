"""How alike allocations are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numba import njit

from supernet.analytics.similarity.kernels import Arrays
from supernet.analytics.similarity.search import arrays
from supernet.model.allocations import Allocations, as_allocations
from supernet.model.errors import InputError
from supernet.model.parallel import map_blocks
from supernet.model.result import Result, analysis

_MAX_ROWS = 10_000_000
_MAX_STEPS = 50_000_000_000
_MAX_SHARED_PAIRS = 30_000_000


@analysis
def agreement(allocations: Any, *, against: Sequence[str] = ()) -> "Agreement":
    """Compare allocations with each other by NMI, the adjusted Rand index and omega.

    Each pair is compared on the entities that both assign. NMI is the mutual information over the mean of
    the two entropies. Omega is the share of entity pairs that have equally many communities in common in
    both, adjusted for chance; it serves overlapping allocations, and for two partitions it equals ARI.

    >>> halves = [{"a", "b"}, {"c", "d"}]
    >>> agreement({"one": halves, "two": halves[::-1]}).table.ari.tolist()
    [1.0]

    Args:
        against: Compare only these allocations with all the others. By default, every pair.
    """
    given = as_allocations(allocations)
    if len(given) < 2:
        raise InputError(f"It takes two allocations to compare, and there {'is one' if given else 'are none'}.")
    firsts = [given.position(name) for name in dict.fromkeys(against)] or list(range(len(given)))
    count = len(firsts) * (2 * len(given) - len(firsts) - 1) // 2
    if count > _MAX_ROWS or count * len(given.ids) > _MAX_STEPS:
        raise InputError(
            f"{count:,} pairs of allocations of {len(given.ids):,} entities are too many to compare. "
            "Name a few with against (--against)."
        )
    order = np.array([*firsts, *np.setdiff1d(np.arange(len(given)), firsts)])
    shared = order, np.ascontiguousarray(given.labels.T), given
    parts = map_blocks(_compare_with_later, range(len(firsts)), *shared, description="Comparing allocations")
    entities, nmi, ari, omega = np.concatenate(list(parts)).T
    later = [order[at + 1 :] for at in range(len(firsts))]
    names = pd.Index(given.names, dtype="str")
    table = pd.DataFrame(
        {
            "allocation_a": names[np.repeat(firsts, [len(each) for each in later])],
            "allocation_b": names[np.concatenate(later)],
            "entities": entities.astype(np.int64),
            "nmi": nmi,
            "ari": ari,
            "omega": omega,
        }
    )
    note = pd.Series(None, index=table.index, dtype="str")
    note[table.nmi.isna()] = "overlapping: see omega"
    note[table.omega.isna()] = f"over {_MAX_SHARED_PAIRS:,} pairs of entities share a group"
    note[table.entities < 2] = "fewer than two entities in common"
    return Agreement(table=table.assign(note=note))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Agreement(Result):
    """One row for each pair of allocations."""

    title = "Agreement between allocations"
    method = "Normalised mutual information, adjusted Rand index and omega, on the entities that both assign."

    def preview(self) -> dict[str, pd.DataFrame]:
        return {"The most alike pairs": self.table.nlargest(1000, "omega").drop(columns="note")}

    def findings(self) -> list[str]:
        known = self.table.dropna(subset="omega")
        if known.empty:
            return [f"No pair of allocations could be compared: {self.table.note.iloc[0]}."]
        best = known.loc[known.omega.idxmax()]
        scores = f"omega {best.omega:.2f}" if pd.isna(best.nmi) else f"ARI {best.ari:.2f} and NMI {best.nmi:.2f}"
        pair = f'"{best.allocation_a}" and "{best.allocation_b}"'
        if len(known) == 1:
            return [f"{pair} have {scores} on {best.entities:,} entities."]
        low, middle, high = known.omega.quantile([0.25, 0.5, 0.75])
        return [
            f"Over {len(known):,} pairs of allocations the median omega is {middle:.2f} "
            f"(quartiles {low:.2f} and {high:.2f}), where 0 is chance and 1 is identity.",
            f"The most alike are {pair}, with {scores} on {best.entities:,} entities.",
        ]


def _compare_with_later(at: int, order: np.ndarray, labels: np.ndarray, given: Allocations) -> np.ndarray:
    """Entities, NMI, ARI and omega of one allocation against each that follows it in `order`."""
    first, later = order[at], order[at + 1 :]
    scores = np.full((len(later), 4), np.nan)
    nodes = np.argsort(labels[first], kind="stable")
    starts = np.cumsum(np.bincount(labels[first] + 1, minlength=1))
    _compare_partitions(nodes, starts, labels, later, max(map(len, given.communities)), scores)
    if given.covers:
        for row, other in enumerate(later):
            names = sorted((given.names[first], given.names[other]), key=lambda name: name not in given.covers)
            if names[0] in given.covers:
                scores[row, [0, 3]] = _omega(*(given.membership(name) for name in names))
    return scores


def _omega(cover: sp.csr_array, other: sp.csr_array) -> tuple[int, float]:
    """The number of entities in both, and omega. Only pairs that share a group of `cover` are visited."""
    common = (np.diff(cover.indptr) > 0) & (np.diff(other.indptr) > 0)
    cover, other, size = cover[common], other[common], int(common.sum())
    partition = other.nnz == size
    listed = [cover] if partition else [cover, other]
    if size < 2 or max(min((each.sum(axis=0) ** 2).sum(), size**2) for each in listed) > 2 * _MAX_SHARED_PAIRS:
        return size, np.nan
    pairs = math.comb(size, 2)
    own, equal, in_both = _count_sharing(cover, other)
    sizes = other.sum(axis=0)
    tally = np.array([0, (sizes * (sizes - 1) / 2).sum()]) if partition else _count_sharing(other, cover)[0]
    observed = (equal + pairs - own.sum() - tally.sum() + in_both) / pairs
    own[0], tally[0] = pairs - own.sum(), pairs - tally.sum()
    expected = sum((one / pairs) * (two / pairs) for one, two in zip(own, tally, strict=False))
    return size, 1.0 if expected == 1 else (observed - expected) / (1 - expected)


def _count_sharing(cover: sp.csr_array, other: sp.csr_array) -> tuple[np.ndarray, int, int]:
    groups, members, others = (arrays(matrix)[:2] for matrix in (cover, cover.T.tocsr(), other))
    return _sharing_pairs(groups, members, others, np.zeros(np.diff(cover.indptr).max() + 1, np.int64), other.shape[1])


@njit(cache=True, nogil=True)
def _sharing_pairs(
    groups: Arrays, members: Arrays, others: Arrays, tally: np.ndarray, width: int
) -> tuple[np.ndarray, int, int]:
    """Of the pairs that share a group: how many share each number, as many of `others`, and any of `others`."""
    size, equal, in_both = len(groups[0]) - 1, 0, 0
    shared, met, held = np.zeros(size, np.int64), np.empty(size, np.uint32), np.zeros(width, np.int64)
    for node in range(size):
        count, own = 0, others[1][others[0][node] : others[0][node + 1]]
        for group in groups[1][groups[0][node] : groups[0][node + 1]]:
            for member in members[1][members[0][group] : members[0][group + 1]]:
                if member >= node:
                    break
                met[count] = member
                count += shared[member] == 0
                shared[member] += 1
        held[own] = 1
        for member in met[:count]:
            beside = 0
            for cell in range(others[0][member], others[0][member + 1]):
                beside += held[others[1][cell]]
            tally[shared[member]] += 1
            equal += beside == shared[member]
            in_both += beside > 0
            shared[member] = 0
        held[own] = 0
    return tally, equal, in_both


@njit(cache=True, nogil=True)
def _compare_partitions(
    nodes: np.ndarray, starts: np.ndarray, labels: np.ndarray, others: np.ndarray, most: int, scores: np.ndarray
) -> None:
    """Count each contingency table one row at a time. `starts` cuts `nodes` into the first's communities.

    For cells, rows and columns, `logs` sums x ln x and `pairs` sums x (x - 1) / 2.
    """
    cells, columns = np.zeros(most, np.int64), np.zeros(most, np.int64)
    for row, other in enumerate(others):
        second, logs, pairs, size = labels[other], np.zeros(3), np.zeros(3), 0
        for community in range(len(starts) - 1):
            members, count = nodes[starts[community] : starts[community + 1]], 0
            for node in members:
                if second[node] >= 0:
                    cells[second[node]] += 1
                    columns[second[node]] += 1
                    count += 1
            for node in members:
                if second[node] >= 0:
                    _add(cells[second[node]], logs, pairs, 0)
                    cells[second[node]] = 0
            _add(count, logs, pairs, 1)
            size += count
        for label in range(most):
            _add(columns[label], logs, pairs, 2)
            columns[label] = 0
        scores[row, 0] = size
        if size > 1:
            joint, one, two = np.log(size) - logs / size
            chance = pairs[1] * pairs[2] / (size * (size - 1) / 2)
            identical = pairs[0] == pairs[1] == pairs[2]
            scores[row, 1] = 1.0 if identical else max(0.0, 2 - 2 * joint / (one + two))
            scores[row, 2:] = 1.0 if identical else (pairs[0] - chance) / ((pairs[1] + pairs[2]) / 2 - chance)


@njit(cache=True, nogil=True, inline="always")
def _add(count: int, logs: np.ndarray, pairs: np.ndarray, at: int) -> None:
    if count > 1:
        logs[at] += count * np.log(count)
        pairs[at] += count * (count - 1) / 2
