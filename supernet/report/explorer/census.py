"""Every entity of a study, with its name, its ties and its community."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.communities.found import Communities
from supernet.model.ids import as_ids, positions, union
from supernet.model.layer import Layer
from supernet.model.result import Result
from supernet.model.supernetwork import Supernetwork


@dataclass(frozen=True, eq=False)
class Census:
    """Arrays by position in `ids`.

    Attributes:
        degree: Ties in all layers together, in either direction.
        community: A position in `communities`, or -1.
        communities: The size of each community by its label, the largest first.
        marks: The interests that set a community apart, by its label.
        places: For each layer, where its own ids stand in `ids`.
    """

    ids: pd.Index
    names: np.ndarray
    degree: np.ndarray
    community: np.ndarray
    communities: pd.Series
    marks: dict[int, str]
    places: list[np.ndarray]


def take_census(
    layers: Sequence[Layer], network: Supernetwork, attributes: pd.DataFrame, partition: Result | None
) -> Census:
    incidences = [part for part in (network.interests, network.actions, network.groups) if part]
    named = [(layer.ids, layer.names) for layer in layers] + [(part.rows, part.row_names) for part in incidences]
    if "name" in attributes:
        given = attributes["name"].dropna()
        named.append((as_ids(given.index), pd.Index(given.astype("str"))))
    assigned = (
        pd.DataFrame(columns=["entity", "community"])
        if partition is None
        else partition.table.dropna(subset="community")
    )
    members = as_ids(assigned["entity"])
    ids = union([members, as_ids(attributes.index), *(own for own, _ in named)])

    names = ids.to_numpy(dtype=object, copy=True)
    for own, captions in named:
        differs = np.asarray(own != captions)
        names[positions(own[differs], ids)] = captions[differs]

    places = [positions(layer.ids, ids) for layer in layers]
    degree = np.zeros(len(ids), dtype=np.int64)
    for layer, place in zip(layers, places, strict=True):
        degree[place] += np.diff(layer.matrix.indptr)
        if layer.directed:
            degree[place] += np.bincount(layer.matrix.indices, minlength=layer.n_nodes)

    sizes = assigned.groupby("community").size().sort_values(ascending=False, kind="stable")
    community = np.full(len(ids), -1)
    community[positions(members, ids)] = sizes.index.get_indexer(assigned["community"])
    return Census(ids, names, degree, community, sizes, _marks(partition), places)


def _marks(partition: Result | None) -> dict[int, str]:
    if not isinstance(partition, Communities):
        return {}
    return partition.interests.groupby("community").head(3).groupby("community")["name"].agg(", ".join).to_dict()
