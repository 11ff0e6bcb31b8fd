"""Checked tables, as the loader hands them to the store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from supernet.model.graph import Nodes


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

    `table` is the layer's or the relation's name. Rows are `left_out` on purpose, as by a time filter.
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
