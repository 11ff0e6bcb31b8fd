"""The lowest conductance of any cut inside a community."""

import numpy as np
import scipy.sparse as sp
from numba import njit

from supernet.model.cells import row_of_cells
from supernet.model.layer import Layer

EXACT_NODES = 16
_DENSE_NODES = 128
_FLOW_UNITS = 2**29


def lowest_conductances(
    layer: Layer, members: sp.csr_array, cells: np.ndarray, pieces: np.ndarray, max_ties: int
) -> np.ndarray:
    """For each row of `members`: 0 if it is in pieces, 1 for one node, exact to 16 nodes, else a bound.

    Bounds are sought from the smallest community up, until they hold `max_ties` ties. The rest are missing.
    """
    size = np.diff(members.indptr)
    lowest = np.select([pieces > 1, size == 1], [0.0, 1.0], np.nan)
    indptr, indices, weights = layer.matrix.indptr, layer.matrix.indices, layer.matrix.data
    place = np.full(layer.n_nodes, -1, dtype=np.int32)
    budget = max_ties * (1 if layer.directed else 2)
    whole = np.flatnonzero((pieces == 1) & (size > 1))
    for community in whole[np.argsort(cells[whole], kind="stable")]:
        nodes = members.indices[members.indptr[community] : members.indptr[community + 1]]
        if len(nodes) > EXACT_NODES and (budget := budget - cells[community]) < 0:
            continue
        source, target, weight = _inner_ties(indptr, indices, weights, nodes, place, cells[community])
        if len(nodes) <= EXACT_NODES:
            lowest[community] = _lowest_of_all_cuts(source, target, weight, len(nodes))
        else:
            inner = sp.csr_array((weight, (source, target)), shape=(len(nodes), len(nodes)))
            lowest[community] = bound_conductance(inner + inner.T)
    return lowest


def bound_conductance(graph: sp.csr_array) -> float:
    """An upper bound for a connected, symmetric graph: sweep cuts, each improved by max-flow (MQI).

    One sweep follows the Fiedler vector. The other is breadth-first, for the long thin graphs on which
    that vector converges too slowly.
    """
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    degree = graph.sum(axis=1)
    orders = np.argsort(_fiedler(graph, degree), kind="stable"), reverse_cuthill_mckee(graph, True)
    return min(_improve(graph, degree, _sweep(graph, degree, order)) for order in orders)


def _fiedler(graph: sp.csr_array, degree: np.ndarray) -> np.ndarray:
    from scipy.sparse.linalg import LinearOperator, eigsh

    root = np.sqrt(degree)
    if len(degree) <= _DENSE_NODES:
        return np.linalg.eigh(graph.toarray() / np.outer(root, root))[1][:, -2] / root
    first = root / np.sqrt(degree.sum())

    def lazy_walk(vector: np.ndarray) -> np.ndarray:
        return vector + graph @ (vector / root) / root - 2 * first * (first * vector).sum()

    operator = LinearOperator(graph.shape, lazy_walk, dtype=np.float64)
    return eigsh(operator, k=1, which="LA", tol=1e-4, rng=0)[1][:, 0] / root


def _sweep(graph: sp.csr_array, degree: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The nodes on the lighter side of the best cut between a prefix of `order` and the rest."""
    rank = np.argsort(order)
    row = rank[row_of_cells(graph)]
    change = np.bincount(row, np.where(row < rank[graph.indices], graph.data, -graph.data))
    before, after = np.cumsum(degree[order])[:-1], np.cumsum(degree[order][::-1])[-2::-1]
    best = np.argmin(np.cumsum(change)[:-1] / np.minimum(before, after))
    return np.sort(order[: best + 1] if before[best] <= after[best] else order[best + 1 :])


def _improve(graph: sp.csr_array, degree: np.ndarray, side: np.ndarray) -> float:
    """Lang and Rao's MQI: the lowest conductance of a subset of `side`, by repeated minimum cuts.

    Capacities are rounded to whole numbers, but each subset is measured with the true weights.
    """
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    best = np.inf
    while len(side):
        outside = np.ones(len(degree))
        outside[side] = 0
        rows = graph[side]
        boundary = rows @ outside
        conductance = boundary.sum() / degree[side].sum()
        if conductance >= best:
            break
        best, source, sink = conductance, len(side), len(side) + 1
        inner, every = rows[:, side].tocoo(), np.arange(len(side))
        capacity = np.concatenate([inner.data, boundary, best * degree[side]]) / boundary.sum()
        tails = np.concatenate([inner.row, np.full(len(side), source), every]).astype(np.int32)
        heads = np.concatenate([inner.col, every, np.full(len(side), sink)]).astype(np.int32)
        units = np.ceil(np.minimum(capacity, 1.5) * _FLOW_UNITS).astype(np.int32)
        network = sp.csr_array((units, (tails, heads)), shape=(sink + 1, sink + 1))
        residual = network - maximum_flow(network, source, sink).flow
        reached = breadth_first_order(residual > 0, source, return_predecessors=False)
        side = np.delete(side, reached[reached < source])
    return float(best)


@njit(cache=True, nogil=True)
def _inner_ties(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, nodes: np.ndarray, place: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `count` cells among `nodes`, by their positions in it. `place` is all -1, before and after."""
    source, target, weight = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count)
    for position, node in enumerate(nodes):
        place[node] = position
    found = 0
    for node in nodes:
        for tie in range(indptr[node], indptr[node + 1]):
            if place[indices[tie]] >= 0:
                source[found], target[found], weight[found] = place[node], place[indices[tie]], weights[tie]
                found += 1
    for node in nodes:
        place[node] = -1
    return source, target, weight


@njit(cache=True, nogil=True)
def _lowest_of_all_cuts(source: np.ndarray, target: np.ndarray, weight: np.ndarray, size: int) -> float:
    """Try every cut. `volume` and `inside` of each subset come from the subset without its last node."""
    graph, degree = np.zeros((size, size)), np.zeros(size)
    for tie in range(len(weight)):
        graph[max(source[tie], target[tie]), min(source[tie], target[tie])] += weight[tie]
        degree[source[tie]] += weight[tie]
        degree[target[tie]] += weight[tie]
    volume, inside, towards = np.zeros(1 << size), np.zeros(1 << size), np.zeros(1 << size)
    for node in range(size):
        for other in range(node):
            for subset in range(1 << other):
                towards[subset + (1 << other)] = towards[subset] + graph[node, other]
        for subset in range(1 << node):
            volume[subset + (1 << node)] = volume[subset] + degree[node]
            inside[subset + (1 << node)] = inside[subset] + towards[subset]
    lowest, everyone = 1.0, (1 << size) - 1
    for subset in range(1, everyone):
        if volume[subset] <= volume[everyone - subset]:
            lowest = min(lowest, 1 - 2 * inside[subset] / volume[subset])
    return max(lowest, 0.0)
