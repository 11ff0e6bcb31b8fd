"""The shape of a graph, without its data."""

from collections.abc import Mapping
from dataclasses import dataclass

from supernet.model.graph import Relation


@dataclass(frozen=True, kw_only=True)
class Outline:
    """What a graph holds.

    Attributes:
        labels: Each label in use, with its properties and their Cypher types, such as STRING or INTEGER.
        relations: Each kind of relationship in use, with its properties and their types.
        counts: How many nodes each label has, and how many relationships each type.
        layers: The layers' relationship types.
        communities: The values of the entities' `community`, the largest community first.
        degrees: The lowest and the highest `degree` of an entity, if they have one.
    """

    labels: Mapping[str, Mapping[str, str]]
    relations: Mapping[Relation, Mapping[str, str]]
    counts: Mapping[str, int]
    layers: list[str]
    communities: list[object]
    degrees: tuple[float, float] | None
