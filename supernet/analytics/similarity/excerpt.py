"""A few entities with their heaviest actions, interests and hobbies: as much as one drawing holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from supernet.analytics.similarity.entities import friendships
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.supernetwork import Supernetwork, unit_rows

_ROOM = 20


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Part of a supernetwork.

    Attributes:
        names: For each of entity, action, interest and hobby that has any, the nodes' names.
        links: For two of these kinds, the weights between their nodes.
    """

    names: Mapping[str, pd.Index]
    links: Mapping[tuple[str, str], np.ndarray]


def only(network: Supernetwork, ids: pd.Index) -> Supernetwork:
    """The supernetwork of these entities alone."""
    actions, interests, groups = (
        part and part.subset(ids) for part in (network.actions, network.interests, network.groups)
    )
    return replace(network, actions=actions, interests=interests, groups=groups)


def excerpt(network: Supernetwork, friends: Layer | None, ids: pd.Index, names: pd.Index) -> Excerpt:
    """Each entity's heaviest actions and interests, and those interests' hobbies."""
    network, each = only(network, ids), max(2, min(8, _ROOM // max(len(ids), 1)))
    nodes = {"entity": (ids, names)}
    if network.actions is not None:
        nodes["action"] = _heaviest(network.actions, ids, each)
    if "interest" in network.levels:
        nodes["interest"] = _heaviest(network.profiles(level="interest"), ids, each)
        if network.hobbies is not None:
            nodes["hobby"] = _heaviest(network.hobbies, nodes["interest"][0], 2)
    nodes = {kind: found for kind, found in nodes.items() if len(found[0])}
    mappings = {
        ("entity", "action"): network.actions,
        ("action", "interest"): network.action_interests,
        ("entity", "interest"): network.interests,
        ("interest", "hobby"): network.hobbies,
    }
    links = {
        (left, right): part.on(nodes[left][0], nodes[right][0]).toarray()
        for (left, right), part in mappings.items()
        if part is not None and left in nodes and right in nodes
    }
    links["entity", "entity"] = friendships(friends, ids).toarray()
    return Excerpt({kind: found[1] for kind, found in nodes.items()}, links)


def _heaviest(part: Incidence, rows: pd.Index, each: int) -> tuple[pd.Index, pd.Index]:
    """The ids and names of each row's heaviest columns, counting more those that the other rows have too."""
    cells = unit_rows(part.on(rows)).tocoo()
    weights = cells.data * np.bincount(cells.col)[cells.col] ** 2
    order = np.lexsort((cells.col, -weights))
    heaviest = pd.Series(cells.col[order]).groupby(cells.row[order]).head(each).unique()
    return part.columns[heaviest], part.column_names[heaviest]
