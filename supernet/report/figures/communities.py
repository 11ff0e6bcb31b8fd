"""Figures of communities, ratings and the consistency of rankings."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from supernet.analytics.communities.agreement import Agreement
from supernet.analytics.communities.candidates import Candidates
from supernet.analytics.communities.consistency import Consistency
from supernet.analytics.communities.found import Communities
from supernet.analytics.communities.rating import Rating
from supernet.report.figures import figure
from supernet.report.figures.style import NULL_COLOUR, PALETTE, log_axes, panels, short

_ROWS = 15
_LAYERS = 8


@figure(Communities, "sizes")
def sizes(result: Communities) -> Figure:
    """The largest communities, with the interests or members that mark them, and their stability."""
    rows = result.summary(_ROWS)
    drawing, (left, right) = panels(2, height=_height(len(rows)), sharey=True, width_ratios=[3, 1])
    marks = [", ".join((row.interests or row.central_names)[:3]) for row in rows.itertuples()]
    left.barh(range(len(rows)), rows["size"])
    _name_rows(left, [f"{label}: {mark}" for label, mark in zip(rows.community, marks, strict=True)], 48)
    left.set_xlabel("Members")
    right.barh(range(len(rows)), rows.stability, color=NULL_COLOUR)
    right.set(xlabel="Stability", xlim=(0, 1))
    return drawing


@figure(Communities, "hidden", when=lambda result: len(result.hidden) > 0)
def hidden(result: Communities) -> Figure:
    """Modularity on each layer's hidden pairs beside the baselines, with two standard errors either way."""
    weights = result.layer_table.set_index("layer").weight
    rows = result.hidden if result.hidden.layer.nunique() > 1 else result.hidden.dropna(subset="layer")
    layers = rows.layer[rows.method == "guided"]
    drawing, (axes,) = panels(height=_height(1.6 * len(layers) + 1))
    for at, (method, part) in enumerate(rows.groupby("method", sort=False)):
        places = np.arange(len(part)) + 0.22 * (at - 1)
        axes.errorbar(part.modularity, places, xerr=2 * part.standard_error, fmt="o", label=method)
    names = ["mean" if pd.isna(name) else f"{short(name)} (weight {weights[name]:.2f})" for name in layers]
    _name_rows(axes, names, 48)
    axes.axvline(0, color=NULL_COLOUR, linewidth=0.8)
    axes.set_xlabel("Modularity on hidden pairs")
    drawing.legend(loc="outside upper center", ncols=3)
    return drawing


@figure(Communities, "mixing", when=lambda result: result.mixing.shape[0] > 1)
def mixing(result: Communities) -> Figure:
    """Where the ties of each of the largest communities lead, as shares of its row."""
    totals = np.maximum(result.mixing.sum(axis=1)[:_ROWS, None], 1e-300)
    shares = result.mixing[:_ROWS, :_ROWS].toarray() / totals
    drawing, (axes,) = panels(height=min(5.5, 1.5 + 0.4 * len(shares)))
    _heat(axes, shares, [str(at + 1) for at in range(len(shares))], signed=False)
    axes.set(xlabel="To community", ylabel="From community")
    return drawing


@figure(Rating, "best", when=lambda result: result.table[result.main_measure].notna().any())
def best_rated(result: Rating) -> Figure:
    """The best allocations' scores on each layer. Those that were mined from ties stand last."""
    measure, names = result.main_measure, result.summary.index[:_ROWS]
    scores = result.table.pivot(index="allocation", columns="layer", values=measure).loc[names]
    drawing, (axes,) = panels(height=_height(len(names) + 2))
    few = scores.shape[1] <= len(PALETTE)
    dots = [axes.plot(scores[name], range(len(names)), "o", color=None if few else NULL_COLOUR)[0] for name in scores]
    _name_rows(axes, [f"{short(name, 40)}{' (mined)' * (name in result.allocations.mined)}" for name in names], 48)
    axes.grid(axis="y", linewidth=0.4)
    axes.set_xlabel(_title(measure))
    if few:
        drawing.legend(dots, [short(name, 20) for name in scores], loc="outside upper center", ncols=5)
    return drawing


@figure(Rating, "distributions", when=lambda result: len(result.allocations) >= 10)
def rated_distributions(result: Rating) -> Figure:
    """How the allocations' scores are distributed, for each measure and each of the first layers."""
    return _distributions(result.table, result)


@figure(Consistency, "best")
def best(result: Consistency) -> Figure:
    """The best allocations: modularity above the null on ties that they never saw, with 95% intervals."""
    rows = result.best.head(_ROWS)
    drawing, (axes,) = panels(height=_height(len(rows)))
    axes.errorbar(rows.excess, range(len(rows)), xerr=rows.high - rows.excess, fmt="o")
    _name_rows(axes, list(rows.allocation), 44)
    axes.axvline(0, color=NULL_COLOUR, linewidth=0.8)
    axes.set_xlabel("Modularity above the null, mean over layers")
    return drawing


@figure(Consistency, "tau", when=lambda result: len(result.table) > 0 and bool(result.informative_measures))
def tau(result: Consistency) -> Figure:
    """Kendall's tau between rankings. Above the diagonal: two layers. On and below it: the column's layer
    against the row's rewired layers."""
    measures, size = result.informative_measures, len(result.verdicts)
    drawing, axes = panels(len(measures), columns=2 if size <= 8 else 1, height=3.6 if size <= 8 else 7)
    for panel, measure in zip(axes, measures, strict=True):
        matrix = result.tau_matrix(measure)
        _heat(panel, matrix.to_numpy(), list(matrix.index), signed=True)
        edge = np.arange(size + 1) - 0.5
        panel.step(edge, edge, where="post", color="black", linewidth=1)
        panel.set_title(_title(measure))
    return drawing


@figure(Consistency, "distributions", when=lambda result: len(result.rating.allocations) >= 10)
def distributions(result: Consistency) -> Figure:
    """How the scores are distributed on each of the first layers, and in outline on its nulls."""
    return _distributions(result.ratings, result.rating)


@figure(Consistency, "overlap", when=lambda result: len(result.overlaps) > 0)
def overlap(result: Consistency) -> Figure:
    """How many allocations two layers share among their top k, beyond the k²/n of chance, for the
    pairs of layers that agree most. Dashed: with one layer rewired. Grey: the most that is possible."""
    pairs = result.table[result.table.measure == "modularity"].sort_values("tau", ascending=False).head(9)
    drawing, axes = panels(len(pairs), height=2.3, sharey=True)
    colours = dict(zip(result.table.measure.unique(), PALETTE, strict=False))
    lines = {}
    for panel, pair in zip(axes, pairs.itertuples(), strict=True):
        curves = result.overlaps[(result.overlaps.layer_a == pair.layer_a) & (result.overlaps.layer_b == pair.layer_b)]
        for measure, rows in curves.groupby("measure", sort=False):
            if measure not in ["modularity", *result.informative_measures]:
                continue
            colour = colours[measure]
            (lines[_title(measure)],) = panel.plot(rows.k, rows.overlap - rows.overlap_expected, color=colour)
            panel.plot(rows.k, rows.overlap_null - rows.overlap_expected, "--", color=colour, linewidth=0.9)
        k = np.linspace(0, pair.allocations)
        panel.plot(k, k - k**2 / max(pair.allocations, 1), k, 0 * k, color=NULL_COLOUR, linewidth=0.7)
        panel.set_title(f"{short(pair.layer_a, 15)} and {short(pair.layer_b, 15)}")
    drawing.supxlabel("k", fontsize=9)
    drawing.supylabel("Overlap beyond chance", fontsize=9)
    drawing.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=4)
    return drawing


@figure(Candidates, "counts")
def counts(result: Candidates) -> Figure:
    """How many communities the candidates of each kind have."""
    kinds = result.table.method.fillna(result.table.source)
    tally = result.table.communities.clip(lower=1).groupby(kinds, sort=False).value_counts()
    names = list(kinds.unique())
    drawing, (axes,) = panels(height=_height(len(names)))
    for at, name in enumerate(names):
        axes.scatter(tally[name].index, np.full(len(tally[name]), at), s=14 * np.sqrt(tally[name]), alpha=0.6)
    _name_rows(axes, names, 28)
    log_axes(axes, "x")
    axes.set_xlabel("Communities")
    return drawing


@figure(Agreement, "omega", when=lambda result: result.table.omega.notna().any())
def omega(result: Agreement) -> Figure:
    """Omega (for partitions, the adjusted Rand index) between allocations; for many, its distribution."""
    table = result.table
    names = pd.Index(pd.concat([table.allocation_a, table.allocation_b]).unique())
    if len(names) > 20:
        drawing, (axes,) = panels()
        axes.hist(table.omega.dropna(), bins=40, histtype="stepfilled")
        axes.set(xlabel="Omega", ylabel="Pairs of allocations")
        return drawing
    matrix = np.where(np.eye(len(names)), 1, np.nan)
    one, two = names.get_indexer(table.allocation_a), names.get_indexer(table.allocation_b)
    matrix[one, two] = matrix[two, one] = table.omega
    drawing, (axes,) = panels(height=2.5 + 0.22 * len(names))
    _heat(axes, matrix, list(names), signed=True, width=32)
    return drawing


def _distributions(table: pd.DataFrame, rating: Rating) -> Figure:
    table = table if table.mined.mean() > 0.5 else table[~table.mined]
    layers = table.layer.unique()[:_LAYERS]
    measures = [name for name in rating.measures if name not in ("coverage", "shen_modularity")]
    measures = measures or list(rating.measures)
    drawing, axes = panels(len(layers) * len(measures), columns=len(measures), height=1.2 + 1 / len(layers))
    for at, panel in enumerate(axes):
        layer, measure = layers[at // len(measures)], measures[at % len(measures)]
        columns = [name for name in (measure, f"null_{measure}") if name in table]
        bins = np.histogram_bin_edges(table[columns].stack().dropna().round(9), 30)
        bins = bins if table[columns].stack().round(9).nunique() > 1 else np.linspace(min(0, bins[15]), 1, 31)
        for name, colour in zip(columns, (PALETTE[0], "black"), strict=False):
            panel.stairs(
                np.histogram(table[name][table.layer == layer].dropna().round(9), bins)[0],
                bins,
                color=colour,
                fill=name == measure,
            )
        panel.tick_params(labelsize=7)
        if at < len(measures):
            panel.set_title(_title(measure))
        if at % len(measures) == 0:
            panel.set_ylabel(short(layer, 16))
    return drawing


def _heat(axes: Axes, values: np.ndarray, names: list[str], *, signed: bool, width: int = 16) -> None:
    image = axes.imshow(values, cmap="RdBu" if signed else "Blues", vmin=-1 if signed else 0, vmax=1)
    labels = [short(name, width) for name in names]
    slant: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if max(map(len, labels)) > 3 else {}
    )
    axes.set_xticks(range(len(names)), labels, **slant)
    axes.set_yticks(range(len(names)), labels)
    if len(names) > 12:
        axes.figure.colorbar(image, ax=axes, shrink=0.7)
        return
    for (row, column), value in np.ndenumerate(values):
        if np.isfinite(value):
            colour = "white" if abs(value) > 0.6 else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, fontsize=7)


def _name_rows(axes: Axes, names: list[str], width: int) -> None:
    axes.set_yticks(range(len(names)), [short(name, width) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _height(rows: float) -> float:
    return 0.9 + 0.24 * rows


def _title(measure: str) -> str:
    return "Modularity" if measure == "shen_modularity" else measure.replace("_", "-").capitalize()
