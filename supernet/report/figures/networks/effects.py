"""Figures of tested effects: regression terms, and structure beside rewired layers."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from supernet.analytics.networks.explained import Regression
from supernet.analytics.networks.permutations import LEVEL
from supernet.analytics.networks.significance import Significance
from supernet.report.figures import figure
from supernet.report.figures.networks.parts import label, name_axes
from supernet.report.figures.style import NULL_COLOUR, PALETTE, panels


@figure(Regression, "terms", when=lambda result: result.table["standardised"].notna().any())
def terms(result: Regression) -> Figure:
    """Each term's standardised coefficient, given the others. A grey bar is not shown to be beyond chance."""
    table = result.table.dropna(subset="standardised").sort_values("standardised", key=np.abs).tail(30)
    drawn, (axes,) = panels(height=1.2 + 0.28 * len(table))
    colours = np.where(table["p_value"] <= LEVEL, PALETTE[0], NULL_COLOUR)
    bars = axes.barh(range(len(table)), table["standardised"], color=colours)
    axes.bar_label(bars, ["" if np.isnan(p) else f"p = {p:.2g}" for p in table["p_value"]], padding=3, fontsize=8)
    axes.set_yticks(range(len(table)), [label(term, 36) for term in table["term"]])
    axes.axvline(0, color="black", linewidth=0.7)
    axes.use_sticky_edges = False
    axes.margins(x=0.2)
    axes.set(xlabel="standardised coefficient", title=f"{label(result.layer)}: R² = {result.r_squared:.3f}")
    return drawn


@figure(Regression, "categories", when=lambda result: len(result.categories) > 0)
def categories(result: Regression) -> Figure:
    """The share of tied pairs among those who have a value in common, beside the share among pairs whose
    values differ. It allows for no other term."""
    table = result.categories.head(30)
    drawn, (axes,) = panels(height=1.2 + 0.28 * len(table))
    places = range(len(table))
    axes.barh(places, 100 * table["density"])
    axes.plot(100 * table["mixed_density"], places, "|", markersize=16, color="black", label="mixed pairs")
    axes.set_yticks(places, [label(term, 36) for term in table["term"]])
    axes.invert_yaxis()
    name_axes(drawn, f"pairs tied in {label(result.layer)}, %", "")
    return drawn


@figure(Significance, "measures", when=lambda result: result.table["null_mean"].notna().any())
def measures(result: Significance) -> Figure:
    """Each measure beside the middle 95% of its values in rewired layers with the same degrees."""
    table = result.table.dropna(subset="null_mean")
    names, groups = list(table["layer"].unique()), table.groupby("measure", sort=False)
    drawn, shown = panels(len(groups), height=1.4 + 0.25 * len(names), sharey=True)
    for axes, (measure, rows) in zip(shown, groups, strict=True):
        places = [names.index(name) for name in rows["layer"]]
        nulls = (result.null_distributions[name, measure] for name in rows["layer"])
        low, high = np.transpose([np.quantile(null, [0.025, 0.975]) for null in nulls])
        axes.hlines(places, low, high, color=NULL_COLOUR, linewidth=5, alpha=0.6)
        axes.plot(rows["null_mean"], places, "|", markersize=9, color="#555555", label="rewired")
        axes.plot(rows["observed"], places, "o", color=PALETTE[4], markersize=5, label="observed")
        axes.set_yticks(range(len(names)), [label(name, 24) for name in names])
        axes.set(title=measure.replace("_", " "), ylim=(len(names) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(4))
    name_axes(drawn, "", "")
    return drawn
