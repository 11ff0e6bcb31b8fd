"""The look that all figures share."""

import io
import math
from typing import Any

from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b4fa3", "#8c6d31", "#b5b800", "#333333")
NULL_COLOUR = "#8a8f98"
WIDTH = 8.0

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs is text; see `log_axes`
    "axes.formatter.use_mathtext": False,
}


class _Figure(Figure):
    """A figure that pyplot does not hold on to, and that a notebook shows all the same."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def panels(count: int = 1, *, columns: int = 3, height: float = 2.8, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure with `count` axes in rows of `columns`, each row `height` inches high."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = _Figure(figsize=(WIDTH, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def log_axes(axes: Axes, which: str = "xy") -> None:
    """Make axes logarithmic, with ticks as plain numbers."""
    for letter in which:
        getattr(axes, f"set_{letter}scale")("log")
        axis = getattr(axes, f"{letter}axis")
        axis.set_major_formatter(lambda value, _: f"{value:,.12g}")
        axis.set_minor_formatter("")


def short(name: str, most: int = 28) -> str:
    """A name cut to fit a tick or a legend."""
    return name if len(name) <= most else name[: most - 1] + "…"
