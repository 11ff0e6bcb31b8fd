"""Where in a database a layer or an incidence came from."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """One loaded part as it was read, so that a result can tell when its input has changed.

    `key` is "layer:NAME", a relation such as "interests", or "attributes".
    """

    key: str
    generation: int
    fingerprint: str


def same_source(first: Iterable[Origin], second: Iterable[Origin]) -> bool:
    """Whether two things were made from one loaded part, so that neither is evidence for the other."""
    keys = {origin.key for origin in first} & {origin.key for origin in second}
    return bool(keys - {"attributes"})
