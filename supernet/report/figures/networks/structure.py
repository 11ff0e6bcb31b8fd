"""Figures of each layer's structure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from supernet.analytics.networks.paths import PathLengths
from supernet.analytics.networks.structure import Structure
from supernet.report.figures import figure
from supernet.report.figures.networks.parts import curves, label
from supernet.report.figures.style import NULL_COLOUR, PALETTE, log_axes, panels

_BOWTIE = {
    "bowtie_in": ("reach the core", PALETTE[1]),
    "largest_scc": ("core", PALETTE[0]),
    "bowtie_out": ("reached from the core", PALETTE[2]),
    "bowtie_other": ("other", NULL_COLOUR),
}


@figure(Structure, "bowtie", when=lambda result: result.table["nodes"].any())
def bowtie(result: Structure) -> Figure:
    """Each layer's nodes around its core, the largest set in which everyone can reach everyone else."""
    table = result.table[result.table["nodes"] > 0]
    drawn, (axes,) = panels(height=1.1 + 0.28 * len(table))
    places, left = np.arange(len(table)), np.zeros(len(table))
    for column, (words, colour) in _BOWTIE.items():
        shares = (table[column] / table["nodes"]).to_numpy()
        bars = axes.barh(places, shares, left=left, color=colour, label=words)
        texts = [f"{share:.0%}" if share >= 0.06 else "" for share in shares]
        axes.bar_label(bars, texts, label_type="center", color="white", fontsize=8)
        left += shares
    axes.set_yticks(places, [label(name) for name in table["layer"]])
    axes.set(xlim=(0, 1), ylim=(len(table) - 0.5, -0.5), xlabel="share of the layer's nodes")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    drawn.legend(loc="outside upper center", ncols=4)
    return drawn


@figure(Structure, "distances", when=lambda result: len(result.distances) > 0)
def distances(result: Structure) -> Figure:
    """Ordered pairs at each shortest-path distance. A band is two standard errors of a sampled count."""
    return _distances(result.distances)


@figure(PathLengths, "distances", when=lambda result: len(result.table) > 0)
def path_lengths(result: PathLengths) -> Figure:
    """Ordered pairs at each shortest-path distance. A band is two standard errors of a sampled count."""
    return _distances(result.table)


def _distances(table: pd.DataFrame) -> Figure:
    drawn, (axes,) = panels(height=3.6)
    for rows, style in curves(axes, table):
        rows = rows.iloc[:: len(rows) // 300 + 1]
        axes.plot(rows["distance"], rows["pairs"], marker="o" if len(rows) < 40 else "", markersize=3, **style)
        if not rows["exact"].all():
            low, high = (rows["pairs"] - 2 * rows["error"]).clip(lower=1), rows["pairs"] + 2 * rows["error"]
            axes.fill_between(rows["distance"], low, high, color=style["color"], alpha=0.15, linewidth=0)
    log_axes(axes, "y")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="distance", ylabel="pairs")
    return drawn
