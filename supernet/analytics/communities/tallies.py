"""Passes over a layer's ties that count what lies inside communities."""

import numpy as np
import scipy.sparse as sp
from numba import njit


def tally_partitions(
    matrix: sp.csr_array, out: np.ndarray, into: np.ndarray, labels: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Size, out-degree, in-degree and inner weight of the communities of all partitions, end to end.

    Also, for each partition, the sum of out-degree times in-degree over its unassigned nodes.
    """
    totals, alone = np.zeros((counts.sum(), 4)), np.zeros(len(counts))
    starts = (np.cumsum(counts) - counts).astype(np.uint32)
    _add_nodes(matrix.indptr, matrix.indices, matrix.data, out, into, labels, starts, totals, alone)
    return totals.T, alone


def tally_communities(
    matrix: sp.csr_array, members: sp.csr_array, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each row of `members`: inner weight, the same times both ends' `share`, inner cells, and pieces."""
    totals = np.zeros((members.shape[0], 4))
    starts, nodes = members.indptr.astype(np.int64), members.indices.astype(np.int32)
    _add_communities(matrix.indptr, matrix.indices, matrix.data, starts, nodes, share, totals, False)
    return totals[:, 0], totals[:, 1], totals[:, 2].astype(np.int64), totals[:, 3].astype(np.int64)


def all_connected(matrix: sp.csr_array, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each partition, whether every one of its communities is in one piece."""
    connected, share = np.empty(len(counts), dtype=bool), np.ones(len(labels))
    for position, column in enumerate(np.ascontiguousarray(labels.T)):
        nodes = np.argsort(column, kind="stable").astype(np.int32)
        starts = np.cumsum(np.bincount(column + 1, minlength=counts[position] + 1))
        totals = np.zeros((counts[position], 4))
        _add_communities(matrix.indptr, matrix.indices, matrix.data, starts, nodes, share, totals, True)
        connected[position] = totals[:, 3].max() <= 1
    return connected


@njit(cache=True, nogil=True)
def _add_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
    into: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    totals: np.ndarray,
    alone: np.ndarray,
) -> None:
    """Compare whole rows of labels along each tie, four ties at a time, in loops that vectorise."""
    width = labels.shape[1]
    inside = np.zeros(width)
    for node in range(len(out)):
        own = labels[node]
        tie, stop = indptr[node], indptr[node + 1]
        while tie + 4 <= stop:
            first, second = labels[indices[tie]], labels[indices[tie + 1]]
            third, fourth = labels[indices[tie + 2]], labels[indices[tie + 3]]
            w1, w2, w3, w4 = weights[tie], weights[tie + 1], weights[tie + 2], weights[tie + 3]
            for a in range(width):
                inside[a] += ((w1 if first[a] == own[a] else 0.0) + (w2 if second[a] == own[a] else 0.0)) + (
                    (w3 if third[a] == own[a] else 0.0) + (w4 if fourth[a] == own[a] else 0.0)
                )
            tie += 4
        for last in range(tie, stop):
            other, weight = labels[indices[last]], weights[last]
            for a in range(width):
                inside[a] += weight if other[a] == own[a] else 0.0
        leaving, arriving = out[node], into[node]
        for a in range(width):
            if own[a] < 0:
                alone[a] += leaving * arriving
            else:
                community, within = np.uint32(starts[a] + own[a]), inside[a]
                totals[community, 0] += 1.0
                totals[community, 1] += leaving
                totals[community, 2] += arriving
                totals[community, 3] += within
            inside[a] = 0.0


@njit(cache=True, nogil=True)
def _add_communities(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    nodes: np.ndarray,
    share: np.ndarray,
    totals: np.ndarray,
    until_broken: bool,
) -> None:
    """Walk each community's ties, joining its pieces by union-find. `parent` is -1 outside the community."""
    parent = np.full(len(share), -1, dtype=np.int32)
    for community in range(len(totals)):
        members = nodes[starts[community] : starts[community + 1]]
        for node in members:
            parent[node] = node
        inside, shared, cells, pieces = 0.0, 0.0, 0, len(members)
        for node in members:
            for tie in range(indptr[node], indptr[node + 1]):
                other = indices[tie]
                if parent[other] >= 0:
                    inside += weights[tie]
                    shared += weights[tie] * share[node] * share[other]
                    cells += 1
                    if pieces > 1:
                        one, two = _root(parent, node), _root(parent, other)
                        parent[max(one, two)] = min(one, two)
                        pieces -= one != two
        totals[community, 0], totals[community, 1] = inside, shared
        totals[community, 2], totals[community, 3] = cells, pieces
        if until_broken and pieces > 1:
            return
        for node in members:
            parent[node] = -1


@njit(cache=True, nogil=True)
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
