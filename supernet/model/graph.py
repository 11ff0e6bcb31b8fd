"""Tables of nodes and relationships: all that the store is ever asked to write."""

from dataclasses import dataclass

import pandas as pd

LABELS = (
    "Entity",
    "Action",
    "Interest",
    "Hobby",
    "Group",
    "Layer",
    "Allocation",
    "Community",
    "Bicluster",
    "Tricluster",
)


@dataclass(frozen=True)
class Relation:
    """A built-in kind of loaded relationship."""

    type: str
    source_label: str
    target_label: str


RELATIONS = {
    "actions": Relation("PERFORMED", "Entity", "Action"),
    "action-interests": Relation("REFLECTS", "Action", "Interest"),
    "hobbies": Relation("PART_OF", "Interest", "Hobby"),
    "interests": Relation("INTERESTED_IN", "Entity", "Interest"),
    "groups": Relation("MEMBER_OF", "Entity", "Group"),
}

RESULT_TYPES = (
    "SIMILAR_TO",  # Entity -> Entity
    "CORRELATES_WITH",  # Layer -> Layer
    "PREDICTS",  # Layer -> Layer
    "IN_COMMUNITY",  # Entity -> Community
    "IN_ALLOCATION",  # Community -> Allocation
    "RATED_ON",  # Allocation or Community -> Layer
    "CONTAINS",  # Bicluster or Tricluster -> Entity, Action, Interest or Group
    "TAGGED",  # Group or Community -> Interest
    "RECOMMENDED",  # Entity -> Entity, Action, Interest or Group
)

TOP = 100
"""How many clusters or allocations a table or a write-back takes, unless asked otherwise."""

MAX_MEMBERS = 250_000
"""The most member relationships that one result writes back."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes of one label: a column `id` without repeats, and a column for each property.

    A missing cell sets no property. With `create=False` the properties only annotate nodes that others own.
    """

    label: str
    frame: pd.DataFrame
    create: bool = True


@dataclass(frozen=True, eq=False)
class Ties:
    """Relationships of one type: columns `source` and `target`, no pair twice, and one for each property."""

    type: str
    source_label: str
    target_label: str
    frame: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Graph:
    """What one source or result owns in the database, with notes on what it left out."""

    nodes: tuple[Nodes, ...] = ()
    ties: tuple[Ties, ...] = ()
    notes: tuple[str, ...] = ()
