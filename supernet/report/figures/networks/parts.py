"""Pieces that the figures of layers share."""

import textwrap
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from supernet.report.figures.style import NULL_COLOUR, PALETTE, log_axes, panels, short

MOST_PANELS = 12


def label(name: str, most: int = 28) -> str:
    """A name cut in the middle, since time windows differ only at their ends."""
    return name if len(name) <= most else short(name, most - most // 2) + name[-(most // 2) :]


def facets(table: pd.DataFrame, by: list[str], joint: str = " and ") -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A titled panel for each of the first groups of rows."""
    groups = list(table.groupby(by, sort=False))
    shown = groups[:MOST_PANELS]
    figure, axes = panels(len(shown), columns=2 if len(shown) == 4 else 3, height=3.2 if len(shown) < 3 else 2.2)
    for panel, (names, _) in zip(axes, shown, strict=True):
        panel.set_title(textwrap.fill(joint.join(label(name) for name in names), 27))
    if len(groups) > len(shown):
        axes[-1].annotate(
            f"{len(groups) - len(shown):,} more are in the table",
            (1, 0),
            (0, -32),
            "axes fraction",
            "offset points",
            ha="right",
            color=NULL_COLOUR,
        )
    return figure, [(panel, rows) for panel, (_, rows) in zip(axes, shown, strict=True)]


def name_axes(figure: Figure, x: str, y: str) -> None:
    """One label for each direction, and one legend for the labelled lines of all panels."""
    figure.supxlabel(x, fontsize=9)
    figure.supylabel(y, fontsize=9)
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    if lines:
        figure.legend(handles=list(lines.values()), loc="outside upper center", ncols=len(lines))


def curves(axes: Axes, table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict]]:
    """Each layer's rows, with a line style of its own. The legend follows the last."""
    groups = list(table.groupby("layer", sort=False))
    for place, (_, rows) in enumerate(groups):
        dashes = ("-", "--", ":", "-.")[place // len(PALETTE) % 4]
        yield rows, {"color": PALETTE[place % len(PALETTE)], "linestyle": dashes}
    names = [label(name) for name, _ in groups][:36]
    lines = axes.get_lines()[: len(names)]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + (len(names) > 18), fontsize=8)


def plain_log(axes: Axes, which: str) -> None:
    """Logarithmic axes, with ticks at 2 and 5 too where the range is short."""
    log_axes(axes, which)
    for letter in which:
        low, high = getattr(axes, f"get_{letter}lim")()
        steps = (1,) if high > 150 * low else (1, 2, 5)
        getattr(axes, f"{letter}axis").set_major_locator(LogLocator(subs=steps))
