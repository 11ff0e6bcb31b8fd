"""The curves of `profile`: each is a table for one layer or one pair of layers."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.networks.matrices import pattern, simple_graph
from supernet.analytics.networks.search import Sweep, sum_cosines, sweep
from supernet.model.ids import intersection
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Seed
from supernet.model.streams import stream
from supernet.model.supernetwork import unit_rows

Mode = Literal["in", "out", "total"]


def degree_distribution(layer: Layer, mode: Mode) -> pd.DataFrame:
    """How many nodes have each degree, and the share that has it or more."""
    outgoing, incoming = (np.diff(layer.matrix.indptr), np.bincount(layer.matrix.indices, minlength=layer.n_nodes))
    by_mode = {"out": outgoing, "in": incoming, "total": outgoing + incoming * layer.directed}
    degrees, counts = np.unique(by_mode[mode].astype(np.int64), return_counts=True)
    at_least = counts[::-1].cumsum()[::-1] / max(layer.n_nodes, 1)
    return pd.DataFrame({"degree": degrees, "nodes": counts, "share_at_least": at_least})


def facing(layer: Layer, mode: Mode) -> Layer:
    """The layer in which a node's row lists its neighbours in that mode: for "total", the undirected one."""
    if mode == "out" or not layer.directed:
        return layer
    if mode == "in":
        return replace(layer, matrix=layer.matrix.T.tocsr())
    return replace(layer, matrix=pattern(simple_graph(layer.matrix, True)), directed=False)


def neighbour_degrees(layer: Layer) -> pd.DataFrame:
    """The mean out-degree of a node's out-neighbours, by its own."""
    degrees = np.diff(layer.matrix.indptr)
    means = pattern(layer.matrix) @ degrees.astype(np.float64) / np.maximum(degrees, 1)
    return _by_degree(degrees, {"neighbour_degree": means})


def common_neighbourhood(one: Layer, other: Layer) -> pd.DataFrame:
    """How far each common node's out-neighbours in `one` are those in `other`, by its degree in `one`."""
    ids = intersection([one.ids, other.ids])
    first, second = one.on(ids), other.on(ids)
    sizes, other_sizes = np.diff(first.indptr), np.diff(second.indptr)
    shared = np.diff(pattern(first, np.bool_).multiply(pattern(second, np.bool_)).indptr)
    scores = {
        "jaccard": shared / np.maximum(sizes + other_sizes - shared, 1),
        "precision": shared / np.maximum(sizes, 1),
        "cosine": unit_rows(first).multiply(unit_rows(second)).sum(axis=1),
    }
    return _by_degree(sizes, scores)


def similarity_by_distance(layer: Layer, interests: Incidence, exact: bool | None, rng: Seed) -> pd.DataFrame:
    """The mean cosine of the ordered pairs at each distance in which both have interests."""
    profiles = unit_rows(interests.on(layer.ids))
    holders = np.flatnonzero(np.diff(profiles.indptr))
    sources = holders[np.diff(layer.matrix.indptr)[holders] > 0]
    shuffled = np.arange(layer.n_nodes)
    shuffled[holders] = stream(rng, "profiles").permutation(holders)

    def search(rows: sp.csr_array) -> tuple[Sweep, pd.DataFrame]:
        found = sweep(sum_cosines, sources, layer.matrix.indptr, layer.matrix.indices, rows, exact=exact, rng=rng)
        pairs, cosines = found.totals[..., 0], found.totals[..., 1]
        similarity, error = found.ratio(cosines, pairs)
        columns = {"pairs": pairs.mean(axis=1).round().astype(np.int64), "similarity": similarity, "error": error}
        return found, pd.DataFrame(columns).rename_axis("distance")

    found, table = search(profiles)
    exact = found.exact  # so that the shuffled curve is on the same pairs
    table["null_similarity"] = search(profiles[shuffled])[1]["similarity"]
    all_pairs = len(holders) * (len(holders) - 1)
    overall = max(np.square(profiles.sum(axis=0)).sum() - len(holders), 0) / all_pairs if all_pairs else np.nan
    return table[table["pairs"] > 0].assign(global_mean=overall, exact=found.exact).reset_index()


def _by_degree(degrees: np.ndarray, scores: dict[str, np.ndarray]) -> pd.DataFrame:
    """The mean of each score over the nodes of each degree from 1."""
    counts = np.bincount(degrees)
    found = np.flatnonzero(counts[1:]) + 1
    means = {name: np.bincount(degrees, score)[found] / counts[found] for name, score in scores.items()}
    return pd.DataFrame({"degree": found, "nodes": counts[found]} | means)
