"""Figures of how layers agree with each other."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from supernet.analytics.networks.correlation import Correlations
from supernet.report.figures import figure
from supernet.report.figures.networks.parts import facets, label, name_axes
from supernet.report.figures.style import NULL_COLOUR, PALETTE, panels


def _any_correlation(result: Correlations) -> bool:
    return bool(result.null_distributions)


@figure(Correlations, "heatmap", when=_any_correlation)
def heatmap(result: Correlations) -> Figure:
    """The correlation of each pair of layers, weighted below the diagonal and binary above it.
    Layers that agree stand together, and a grey cell has no value."""
    return _heatmap(result, "correlation", "binary_correlation", "r (weighted below, binary above)")


@figure(Correlations, "null", when=_any_correlation)
def null(result: Correlations) -> Figure:
    """The observed correlation beside those of the same layers with their nodes permuted, strongest first."""
    drawn, shown = facets(result.ranked().dropna(subset="correlation"), ["layer_a", "layer_b"])
    for axes, rows in shown:
        row = rows.iloc[0]
        counts, edges = np.histogram(result.null_distributions[row["layer_a"], row["layer_b"]].round(12), bins=25)
        axes.stairs(
            counts, edges, fill=True, facecolor=NULL_COLOUR, edgecolor=NULL_COLOUR, linewidth=0.8, label="permuted"
        )
        axes.axvline(row["correlation"], color=PALETTE[4], label="observed")
        axes.set_title(f"{axes.get_title()}\nr = {row['correlation']:.2g}, p = {row['p_value']:.2g}", fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(4))
    name_axes(drawn, "correlation", "permutations")
    return drawn


@figure(Correlations, "drift", when=lambda result: result.drift["correlation"].notna().any())
def drift(result: Correlations) -> Figure:
    """Correlation by time window, each panel on one set of nodes. A trend counts only if both lines show it.
    A hollow point involves a partial window."""
    drawn, shown = facets(result.drift, ["series", "against"], " against ")
    measured = result.drift[["correlation", "binary_correlation"]]
    for axes, rows in shown:
        starts = list(
            dict.fromkeys(result.drift.loc[result.drift["series"] == rows["series"].iloc[0], "start"].sort_values())
        )
        places, partial = (np.array([starts.index(start) for start in rows["start"]]), rows["partial"].to_numpy())
        for column, words, colour in zip(measured, ("weighted", "binary"), PALETTE, strict=False):
            axes.plot(places, rows[column], "o-", markersize=4, color=colour, label=words)
            axes.plot(places[partial], rows[column][partial], "o", color=colour, markerfacecolor="white")
        ticks = range(0, len(starts), len(starts) // 6 + 1)
        axes.set_xticks(ticks, [_moment(starts[tick]) for tick in ticks], rotation=30, ha="right", fontsize=8)
        axes.set_ylim(min(measured.min(axis=None), 0) - 0.02, max(measured.max(axis=None), 0) + 0.05)
    name_axes(drawn, "start of the window", "correlation")
    return drawn


@figure(Correlations, "overlap", when=lambda result: result.table["node_overlap"].gt(0).any())
def overlap(result: Correlations) -> Figure:
    """What each pair of layers shares, as a part of what either has: nodes below the diagonal, and ties
    among the compared nodes above it."""
    return _heatmap(result, "node_overlap", "tie_overlap", "overlap (nodes below, ties above)")


def _moment(start: str | float) -> str:
    return start.split("T00:00:00")[0] if isinstance(start, str) else f"day {start / 86_400:,g}"


def _heatmap(result: Correlations, below: str, above: str, words: str) -> Figure:
    lower = result.matrix(below)
    count = len(lower)
    values = np.where(np.tri(count, dtype=bool), lower, result.matrix(above))
    drawn, (axes,) = panels(height=min(2.4 + 0.35 * count, 7.5))
    limit = max(np.nanmax(np.abs(values)), 0.01)
    colours = colormaps["RdBu"].with_extremes(bad="#e4e4e4")
    image = axes.imshow(values, cmap=colours, vmin=-limit, vmax=limit, interpolation="none")
    bar = drawn.colorbar(image, cax=axes.inset_axes((1.04, 0.1, 0.04, 0.8)), label=words)
    bar.ax.set_ylim(min(np.nanmin(values), 0), limit)
    ticks = range(0, count, count // 45 + 1)
    names, size = [label(lower.index[tick], 24) for tick in ticks], 9 if count <= 15 else 7
    axes.set_xticks(ticks, names, rotation=45, ha="right", rotation_mode="anchor", fontsize=size)
    axes.set_yticks(ticks, names, fontsize=size)
    axes.spines[:].set_visible(False)
    if count <= 12:
        for row, column in np.argwhere(~np.isnan(values)):
            value = values[row, column]
            colour = "white" if abs(value) > 0.6 * limit else "black"
            text = f"{value:z.{2 if limit >= 0.1 else 3}f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    return drawn
