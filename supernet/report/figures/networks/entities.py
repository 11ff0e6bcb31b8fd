"""Figures of entities across layers."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from supernet.analytics.networks.centrality import Centrality
from supernet.report.figures import figure
from supernet.report.figures.networks.parts import label
from supernet.report.figures.style import panels


@figure(Centrality, "leaders", when=lambda result: len(result.table) > 0)
def leaders(result: Centrality) -> Figure:
    """The entities with the most neighbours, and their degree in each layer. The darkest cell of a column is
    that layer's highest degree."""
    top, table = result.leaders(15), result.table
    highest = table.groupby("layer", sort=False)["degree"].max().head(30)
    degrees = table[table["entity"].isin(top["entity"])].pivot(index="entity", columns="layer", values="degree")
    values = np.column_stack([top["degree"], degrees.reindex(index=top["entity"], columns=highest.index).fillna(0)])
    shares = values / np.append(top["degree"].max(), highest)
    drawn, (axes,) = panels(height=1.6 + 0.24 * len(top))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    if len(highest) <= 14:
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column, row, f"{value:,.0f}", ha="center", va="center", color=colour, fontsize=8)
    names = ["all layers", *(label(name, 24) for name in highest.index)]
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(top)), [label(name) for name in top["name"]])
    axes.spines[:].set_visible(False)
    return drawn


@figure(Centrality, "exclusive", when=lambda result: result.table["layer"].nunique() > 1)
def exclusive(result: Centrality) -> Figure:
    """The share of each layer's tied pairs that are tied in no other layer: what would be lost without it."""
    table = result.layers().sort_values("exclusive_share", kind="stable")
    drawn, (axes,) = panels(height=0.9 + 0.26 * len(table))
    axes.barh(range(len(table)), table["exclusive_share"])
    axes.set_yticks(range(len(table)), [label(name) for name in table["layer"]])
    axes.set(xlim=(0, 1), xlabel="tied pairs that only this layer shows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return drawn
