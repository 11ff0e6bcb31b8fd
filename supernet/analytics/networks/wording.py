"""Figures as they stand in sentences, and property names as they stand in the graph."""

from collections.abc import Iterable

import pandas as pd

from supernet.model.errors import listing
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.origin import same_source


def circularity(
    interests: Incidence | None, layers: Iterable[Layer], effect: str = "tied pairs may look more alike than they are"
) -> list[str]:
    """Notes on how the interests may repeat the ties that they are set against, and with what effect."""
    if interests is None:
        return []
    notes = []
    if interests.from_actions:
        notes.append(
            "These interests were partly reached through actions. An action can be the very event that made a tie, "
            f"so {effect}. Use declared interests then."
        )
    if derived := [layer.name for layer in layers if same_source(layer.origins, interests.origins)]:
        notes.append(f"The ties of {listing(derived)} were derived from the same data as these interests, so {effect}.")
    return notes


def number(value: float) -> str:
    """Two decimals, or two digits of a value that those would hide.

    >>> number(0.317), number(-0.00412), number(12345.6)
    ('0.32', '-0.0041', '12,346')
    """
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.2f}" if abs(value) >= 0.095 or value == 0 else f"{value:.2g}"


def with_error(value: float, error: float) -> str:
    """A value, and its standard error if it is an estimate."""
    return number(value) + (f" (standard error {number(error)})" if error > 0 else "")


def properties(frame: pd.DataFrame, name: str, command: str) -> pd.DataFrame:
    """The frame with each column but `id` prefixed by a result's name, unless that is its command's."""
    prefix = "" if name == command else f"{name}_"
    return frame.rename(columns=lambda column: column if column == "id" else prefix + column)
