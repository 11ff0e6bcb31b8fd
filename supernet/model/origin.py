"""Where in a database a layer or an incidence came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """One loaded part as it was read, so that a result can tell when its input has changed.

    `key` is "layer:NAME", a relation such as "interests", or "attributes".
    """

    key: str
    generation: int
    fingerprint: str
