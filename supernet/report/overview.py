"""What a study's data holds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from supernet.model.layer import Layer
from supernet.model.supernetwork import Supernetwork

_EVIDENCE = {True: "declared", False: "behaviour", None: None}
_RELATIONS = {
    "interests": "entities to declared interests",
    "actions": "entities to actions",
    "action_interests": "actions to interests",
    "hobbies": "interests to hobbies",
    "groups": "entities to groups",
}


def overview(layers: Sequence[Layer], network: Supernetwork, attributes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table each for the layers, the relations and the attributes, where there are any."""
    tables = {"Layers": _layers(layers), "Relations": _relations(network), "Attributes": _attributes(attributes)}
    return {caption: frame for caption, frame in tables.items() if len(frame)}


def _layers(layers: Sequence[Layer]) -> pd.DataFrame:
    rows = [
        {
            "layer": layer.name,
            "directed": layer.directed,
            "evidence": _EVIDENCE[layer.explicit],
            "entities": layer.n_nodes,
            "ties": layer.n_edges,
            "weight": layer.weight,
            "self-ties, not counted": layer.self_ties or None,
            "ties of weight 0, not counted": layer.zero_ties or None,
        }
        for layer in layers
    ]
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _relations(network: Supernetwork) -> pd.DataFrame:
    rows = [
        (meaning, np.count_nonzero(np.diff(part.matrix.indptr)), len(np.unique(part.matrix.indices)), part.matrix.nnz)
        for key, meaning in _RELATIONS.items()
        if (part := getattr(network, key))
    ]
    return pd.DataFrame(rows, columns=["relation", "distinct sources", "distinct targets", "links"])


def _attributes(attributes: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (name, values.count(), values.dropna().astype("str").nunique())
        for name, values in attributes.items()
        if name != "name"
    ]
    return pd.DataFrame(rows, columns=["attribute", "entities with a value", "distinct values"])
