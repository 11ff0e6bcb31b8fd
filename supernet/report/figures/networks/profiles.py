"""Figures of curves by degree and by distance."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from supernet.analytics.networks.profile import Profile, pooled
from supernet.report.figures import figure
from supernet.report.figures.networks.parts import curves, facets, name_axes, plain_log
from supernet.report.figures.style import NULL_COLOUR, PALETTE, panels


@figure(Profile, "degrees", when=lambda result: len(result.table) > 0)
def degrees(result: Profile) -> Figure:
    """The share of each layer's nodes that have at least a given degree. Rewiring leaves it as it is."""
    drawn, (axes,) = panels(height=3.6)
    for rows, style in curves(axes, result.table[result.table["degree"] > 0]):
        marker = "o" if len(rows) < 20 else ""
        axes.plot(rows["degree"], rows["share_at_least"], drawstyle="steps-pre", marker=marker, markersize=3, **style)
    plain_log(axes, "xy")
    axes.set(xlabel=f"degree ({result.parameters['mode']})", ylabel="share with this degree or more")
    return drawn


@figure(Profile, "neighbour_degree", when=lambda result: len(result.neighbour_degree) > 0)
def neighbour_degree(result: Profile) -> Figure:
    """The mean degree of a node's neighbours, by its own degree. Where the line rises above that of the
    rewired layers, nodes have better-connected partners than the degrees explain. Rare degrees are pooled."""
    drawn, shown = facets(result.neighbour_degree, ["layer"])
    for axes, rows in shown:
        _by_degree(axes, rows, {"neighbour_degree": "observed"}, "rewired")
    name_axes(drawn, "degree", "mean degree of neighbours")
    return drawn


@figure(Profile, "similarity", when=lambda result: len(result.similarity) > 0)
def similarity(result: Profile) -> Figure:
    """The mean cosine of two nodes' interests, by the distance between them. A point's size grows with the
    logarithm of its number of pairs; a bar is two standard errors of a sampled mean."""
    drawn, shown = facets(result.similarity, ["layer"])
    for axes, rows in shown:
        rows = rows.iloc[:: len(rows) // 60 + 1]
        distance = rows["distance"]
        axes.axhline(rows["global_mean"].iloc[0], color="black", linewidth=0.7, linestyle=":", label="all pairs")
        axes.plot(distance, rows["null_similarity"], "--", color=NULL_COLOUR, label="interests shuffled")
        axes.plot(distance, rows["similarity"], color=PALETTE[0], label="observed")
        axes.scatter(distance, rows["similarity"], 2 + 1.5 * np.log10(rows["pairs"]) ** 2, zorder=3)
        if not rows["exact"].all():
            axes.errorbar(distance, rows["similarity"], 2 * rows["error"], fmt="none", color=PALETTE[0])
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.set_ylim(bottom=0)
    name_axes(drawn, "distance", "mean cosine of interests")
    return drawn


@figure(Profile, "neighbourhoods", when=lambda result: len(result.neighbourhoods) > 0)
def neighbourhoods(result: Profile) -> Figure:
    """How far a node's neighbours in the first layer are also its neighbours in the second, by its degree in
    the first. Precision is the share of them that are; the pairs furthest above chance come first. Rare
    degrees are pooled."""
    keys = ["layer_a", "layer_b"]
    drawn, shown = facets(result.pairs()[keys].merge(result.neighbourhoods), keys, " in ")
    for axes, rows in shown:
        _by_degree(
            axes,
            rows,
            {"precision": "precision", "jaccard": "Jaccard", "cosine": "cosine"},
            "precision, second layer rewired",
        )
    name_axes(drawn, "out-degree in the first layer, among the common nodes", "mean score")
    return drawn


def _by_degree(axes: Axes, rows: pd.DataFrame, columns: dict[str, str], null_words: str) -> None:
    """The columns, and the first one's null, pooled into bins of degrees."""
    main = next(iter(columns))
    rows = pooled(rows.assign(bin=_bins(rows)), ["bin"], ["degree", *columns, f"null_{main}"])
    for (column, words), colour in zip(columns.items(), PALETTE, strict=False):
        width, size, order = (1.5, 3, 3) if column == main else (0.8, 1.5, 2)
        axes.plot(
            rows["degree"],
            rows[column],
            "o-",
            color=colour,
            linewidth=width,
            markersize=size,
            zorder=order,
            label=words,
        )
    axes.plot(rows["degree"], rows[f"null_{main}"], "o--", markersize=2, color=NULL_COLOUR, label=null_words)
    plain_log(axes, "x")
    axes.set_ylim(bottom=0)


def _bins(rows: pd.DataFrame) -> list[int]:
    """A bin for each of the rising degrees: about 40% wide, and wider where it would hold few nodes."""
    least = min(8, rows["nodes"].sum() // 8)
    bins, first, held = [], 0, least
    for degree, nodes in zip(rows["degree"], rows["nodes"], strict=True):
        if held >= least and degree > 1.4 * first:
            first, held = degree, 0
        bins.append(first)
        held += nodes
    return bins
