"""What the view can draw at once: a small network whole, or one community's core."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from supernet.model.layer import Layer
from supernet.model.streams import stream
from supernet.report.explorer.census import Census

WHOLE = 700
"""The most entities that are drawn together."""
COMMUNITIES = 20
"""How many communities of a larger network can be opened."""
CORE = 120
"""How many members an opened community shows."""
_LEADERS = 300  # drawn together, from all communities of a larger network
_SLIGHT = 0.02  # of the largest community: smaller ones would only crowd the overview
_FEWEST = 4


def casts(census: Census, by_degree: np.ndarray) -> dict[int, np.ndarray]:
    """The entities of each scene, by community; -1 is the scene of the network as a whole."""
    tied = by_degree[census.degree[by_degree] > 0]
    if len(tied) <= WHOLE or len(census.communities) < 2:
        return {-1: tied[:WHOLE]}
    community = census.community[by_degree]
    sizes = census.communities.to_numpy()
    count = min(COMMUNITIES, len(sizes), max(_FEWEST, int((sizes >= _SLIGHT * sizes[0]).sum())))
    cores = {number: by_degree[community == number][:CORE] for number in range(count)}
    return {-1: tied[:_LEADERS]} | cores


def scene(members: np.ndarray, ties: sp.csr_array, community: np.ndarray) -> dict[str, list[int]]:
    """Members and their places in a square of side 1,000. Ties within a community pull harder."""
    import networkx as nx

    if len(members) == 1:
        return {"members": members.tolist(), "x": [500], "y": [500]}
    own = community[members]
    pull = (ties[members][:, members].toarray() > 0) * np.where(own[:, None] == own, 1.0, 0.1)
    graph = nx.from_numpy_array(np.maximum(pull, pull.T))
    distinct, codes = np.unique(own, return_inverse=True)
    angle = 2 * np.pi * codes / len(distinct)
    start = np.c_[np.sin(angle), -np.cos(angle)] + stream(0, "scene").normal(0, 0.25, (len(own), 2))
    start = dict(enumerate(3 * np.sqrt(len(own)) * start))  # communities around a ring settle quickly
    found = nx.forceatlas2_layout(graph, start, weight="weight", max_iter=70, strong_gravity=True, gravity=0.1)
    places = _gathered(np.array(list(found.values())))
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    x, y = np.rint(1000 * places).astype(int).T.tolist()
    return {"members": members.tolist(), "x": x, "y": y}


def _gathered(places: np.ndarray) -> np.ndarray:
    """The outermost tenth moved closer, so that a few loose members do not shrink the rest."""
    places = places - places.mean(axis=0)
    radius = np.linalg.norm(places, axis=1)
    beyond = np.maximum(0, radius - np.quantile(radius, 0.9))
    return places * (1 - 0.85 * beyond / np.maximum(radius, 1e-9))[:, None]


def bridges(layers: Sequence[Layer], census: Census, count: int) -> list[Any]:
    """For each layer, the number of ties between each two of the first `count` communities."""
    found = []
    for layer, place in zip(layers, census.places, strict=True):
        own = census.community[place]
        shown = np.flatnonzero((own >= 0) & (own < count))
        member = sp.csr_array((np.ones(len(shown)), (shown, own[shown])), shape=(layer.n_nodes, count))
        between = (member.T @ ((layer.matrix != 0) @ member)).toarray().astype(int)
        found.append((between + between.T if layer.directed else between).tolist())
    return found
