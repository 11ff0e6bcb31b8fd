"""Checked tables, as the loader hands them to the store."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from supernet.model.errors import unknown
from supernet.model.graph import RELATIONS, Nodes
from supernet.model.ids import positions, union
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer

NOUNS = {
    "Entity": "entities",
    "Action": "action names",
    "Interest": "interest names",
    "Hobby": "hobby names",
    "Group": "group names",
}
"""What a table of nodes is called, by its label."""


@dataclass(frozen=True, eq=False)
class LayerTable:
    """One layer's ties, self-ties and ties of weight 0 included.

    `frame` is `cells.to_frame` of the merged ties: source and target over the same sorted ids, and weight.
    An undirected tie stands once, its lower id first. `properties` go onto the layer's node.
    """

    name: str
    frame: pd.DataFrame
    directed: bool
    explicit: bool | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Account:
    """What became of the rows of one table: read = loaded + merged + rejected + left_out.

    `table` is the layer's or the relation's name, or one of `NOUNS`.
    Rows are `left_out` on purpose, as by a time filter.
    """

    table: str
    read: int
    loaded: int
    merged: int = 0
    rejected: int = 0
    left_out: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """All that one file, folder or DataFrame holds.

    Attributes:
        file: The file's name without its folder, or "DataFrame".
        nodes: Listed nodes and their attributes, one table a label. Ties may name others.
        relations: `cells.to_frame` of the merged cells, by key of `graph.RELATIONS`.
        allocations: Columns entity, allocation and community, all text, no row twice.
        rejected: With `skip_bad_rows`, the rows that were not loaded: file, line, column, value, cause, row.
    """

    file: str
    nodes: tuple[Nodes, ...] = ()
    layers: tuple[LayerTable, ...] = ()
    relations: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    allocations: pd.DataFrame | None = None
    accounts: tuple[Account, ...] = ()
    rejected: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()

    def to_layers(self, *named: "Dataset") -> list[Layer]:
        """The layers, for analysis without a database. Other datasets may give the entities' names."""
        layers = []
        for table in self.layers:
            source, target = table.frame["source"].array, table.frame["target"].array
            weight = table.frame["weight"].to_numpy()
            layer = Layer.from_codes(
                source.categories, source.codes, target.codes, weight, name=table.name, directed=table.directed
            )
            names = _names(layer.ids, "Entity", (self, *named))
            layers.append(replace(layer, names=names, explicit=table.explicit, properties=table.properties))
        return layers

    def to_incidence(self, relation: str, *named: "Dataset") -> Incidence:
        """One of `relations`, with a row and a column for each listed node too. Others may give names."""
        if relation not in self.relations:
            raise unknown("relation", relation, self.relations)
        frame, labels = self.relations[relation], RELATIONS[relation]
        axes, codes = [], []
        for end, label in (("source", labels.source_label), ("target", labels.target_label)):
            listed = [pd.Index(nodes.frame["id"]) for nodes in self.nodes if nodes.label == label]
            ends = frame[end].array
            axes.append(union([ends.categories, *listed]))
            codes.append(positions(ends.categories, axes[-1])[ends.codes])
        incidence = Incidence.from_codes(
            axes[0], axes[1], codes[0], codes[1], frame["weight"].to_numpy(), name=relation
        )
        return replace(
            incidence,
            row_label=labels.source_label,
            column_label=labels.target_label,
            row_names=_names(axes[0], labels.source_label, (self, *named)),
            column_names=_names(axes[1], labels.target_label, (self, *named)),
        )

    def attributes(self) -> pd.DataFrame:
        """The listed entities' names and attributes, indexed by id."""
        listed = (nodes.frame for nodes in self.nodes if nodes.label == "Entity")
        return next(listed, pd.DataFrame({"id": []}, dtype="str")).set_index("id")


def _names(ids: pd.Index, label: str, datasets: tuple[Dataset, ...]) -> pd.Index:
    """Each id's caption in the last dataset that names such nodes, or else the id."""
    for nodes in reversed([nodes for dataset in datasets for nodes in dataset.nodes]):
        if nodes.label == label and "name" in nodes.frame:
            captions = nodes.frame.set_index("id")["name"].reindex(ids)
            return pd.Index(np.where(captions.isna(), ids, captions), dtype="str")
    return ids
