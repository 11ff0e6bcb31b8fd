"""The quality measures of allocations and of their communities, on one layer."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import scipy.sparse as sp

from supernet.analytics.communities.cuts import lowest_conductances
from supernet.analytics.communities.tallies import all_connected, tally_communities, tally_partitions
from supernet.model.allocations import Allocations
from supernet.model.ids import positions
from supernet.model.layer import Layer
from supernet.model.parallel import map_blocks

Measure = Literal["coverage", "modularity", "shen_modularity", "segregation", "intra_conductance", "inter_conductance"]
MEASURES: tuple[str, ...] = get_args(Measure)
Columns = dict[str, np.ndarray]

_BLOCK_ALLOCATIONS = 256
_BLOCK_COMMUNITIES = 1 << 21


def score_allocations(
    allocations: Allocations, layer: Layer, measures: Sequence[str] = ("modularity",), max_cut_ties: int = 0
) -> Columns:
    """Each measure for each allocation, with its number of `communities` that have a node in the layer.

    Intra-conductance, which can cost more than a pass over the ties, is there only if it is in `measures`.
    """
    scores = {measure: np.full(len(allocations), np.nan) for measure in MEASURES}
    scores["communities"] = np.zeros(len(allocations), dtype=np.int64)
    if not layer.n_nodes:
        return scores
    matrix, intra = layer.matrix, "intra_conductance" in measures
    counts = np.array([len(found) for found in allocations.communities])
    rows = positions(layer.ids, allocations.ids)
    blocks = _blocks(counts)
    shared = allocations.labels, rows, counts, matrix, *_degrees(matrix), intra
    parts = map_blocks(_score_partitions, blocks, *shared, description=f"Rating on {layer.name}")
    for (start, stop), part in zip(blocks, parts, strict=True):
        for measure, values in part.items():
            scores[measure][start:stop] = values
    for name in allocations.covers:
        position = allocations.position(name)
        for measure, value in _score_cover(allocations.membership(name, layer.ids), layer).items():
            scores[measure][position] = value
    if intra:
        uncut = np.flatnonzero(np.isnan(scores["intra_conductance"]) & (scores["communities"] > 0))
        names = [allocations.names[position] for position in uncut]
        lowest = map_blocks(_intra_conductance, names, allocations, layer, max_cut_ties, description="Cutting")
        scores["intra_conductance"][uncut] = list(lowest)
    return scores


def score_communities(membership: sp.csr_array, layer: Layer, max_cut_ties: int | None = None) -> Columns:
    """The scores of each column of a 0/1 matrix of the layer's nodes by communities.

    `modularity` is the community's term of the sum, in Shen's form. Intra-conductance needs `max_cut_ties`.
    """
    matrix, members = layer.matrix, membership.T.tocsr()
    out, into = _degrees(matrix)
    total = out.sum()
    share = 1 / np.maximum(np.diff(membership.indptr), 1)
    inside, shared_inside, ties, pieces = tally_communities(matrix, members, share)
    size = np.diff(members.indptr)
    segregation, conductance = _separation(size, members @ (out + into), inside, layer.n_nodes, total)
    expected = (members @ (out * share)) * (members @ (into * share)) / total
    scores = {
        "nodes": size,
        "pieces": pieces,
        "modularity": (shared_inside - expected) / total,
        "segregation": segregation,
        "conductance": conductance,
    }
    if max_cut_ties is not None:
        scores["intra_conductance"] = lowest_conductances(layer, members, ties, pieces, max_cut_ties)
    return scores


def _score_partitions(
    block: tuple[int, int],
    labels: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    matrix: sp.csr_array,
    out: np.ndarray,
    into: np.ndarray,
    intra: bool,
) -> Columns:
    labels, counts = labels[rows, slice(*block)], np.maximum(counts[slice(*block)], 1)
    labels[rows < 0] = -1
    starts = np.cumsum(counts) - counts
    (size, leaving, arriving, inside), alone = tally_partitions(matrix, out, into, labels, counts)
    nodes, total, filled = len(rows), out.sum(), size > 0
    segregation, conductance = _separation(size, leaving + arriving, inside, nodes, total)
    communities = np.add.reduceat(filled, starts, dtype=np.int64)
    defined = np.where(communities > 0, 1.0, np.nan)
    modularity = (np.add.reduceat(inside - leaving * arriving / total, starts) - alone / total) / total
    scores = {
        "communities": communities,
        "coverage": np.add.reduceat(size, starts) / nodes,
        "modularity": modularity,
        "shen_modularity": modularity,
        "segregation": np.add.reduceat(segregation, starts) * defined / communities,
        "inter_conductance": (1 - np.maximum.reduceat(conductance, starts)) * defined,
    }
    if intra:
        scores["intra_conductance"] = np.where(all_connected(matrix, labels, counts), np.nan, 0.0)
    return scores


def _score_cover(membership: sp.csr_array, layer: Layer) -> dict[str, float]:
    scores = score_communities(membership, layer)
    filled, alone = scores["nodes"] > 0, np.diff(membership.indptr) == 0
    out, into = _degrees(layer.matrix)
    return {
        "communities": filled.sum(),
        "coverage": 1 - alone.mean(),
        "modularity": np.nan,
        "shen_modularity": scores["modularity"].sum() - (out * into)[alone].sum() / out.sum() ** 2,
        "segregation": scores["segregation"][filled].mean() if filled.any() else np.nan,
        "inter_conductance": 1 - scores["conductance"].max() if filled.any() else np.nan,
        "intra_conductance": 0.0 if (scores["pieces"] > 1).any() else np.nan,
    }


def _intra_conductance(name: str, allocations: Allocations, layer: Layer, max_cut_ties: int) -> float:
    members = allocations.membership(name, layer.ids).T.tocsr()
    *_, ties, pieces = tally_communities(layer.matrix, members, np.ones(layer.n_nodes))
    return lowest_conductances(layer, members, ties, pieces, max_cut_ties)[pieces > 0].min()


def _separation(
    size: np.ndarray, volume: np.ndarray, inside: np.ndarray, nodes: int, total: float
) -> tuple[np.ndarray, np.ndarray]:
    """Segregation and conductance, 0 for an empty community. A symmetric matrix doubles all terms alike."""
    cut = volume - 2 * inside
    cut[cut <= 1e-12 * volume] = 0
    expected = 2 * total * size * (nodes - size) / (nodes * (nodes - 1))
    segregation = np.maximum(0, 1 - np.divide(cut, expected, out=np.ones_like(cut), where=expected > 0))
    smaller = np.maximum(np.minimum(volume, 2 * total - volume), cut)
    conductance = np.divide(cut, smaller, out=np.zeros_like(cut), where=cut > 0)
    conductance[size == nodes] = 1
    return segregation, conductance


def _degrees(matrix: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    return matrix.sum(axis=1), matrix.sum(axis=0)


def _blocks(counts: np.ndarray) -> list[tuple[int, int]]:
    """Runs of allocations whose tallies fit in memory together."""
    keys = np.arange(len(counts)) // _BLOCK_ALLOCATIONS + np.cumsum(counts) // _BLOCK_COMMUNITIES
    starts = np.flatnonzero(np.diff(keys, prepend=-1)).tolist()
    return list(zip(starts, [*starts[1:], len(counts)], strict=False))
