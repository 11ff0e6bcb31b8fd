"""Figures of recommendations and of their evaluation."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from supernet.analytics.recommendation.evaluation import MEASURES, Evaluation
from supernet.analytics.recommendation.lists import Recommendations
from supernet.report.figures import figure
from supernet.report.figures.style import NULL_COLOUR, PALETTE, panels


@figure(Evaluation, "methods")
def methods(result: Evaluation) -> Figure:
    """How much of the hidden data each method finds again, with 95% intervals. The default is in blue."""
    table = result.table.dropna(subset="recall").sort_values("recall")
    drawing, axes = panels(len(MEASURES), height=2.3, sharey=True)
    colours = [PALETTE[0] if method == "blend" else NULL_COLOUR for method in table["method"]]
    for panel, measure, title in zip(axes, MEASURES, ("Recall", "Precision", "nDCG"), strict=True):
        margins = result.margin(measure)[table.index].fillna(0)
        bars = panel.barh(table["method"], table[measure], xerr=margins, color=colours)
        panel.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
        panel.set(title=f"{title} at {result.parameters['k']}", xlim=(0, 1.25 * (table[measure] + margins).max() or 1))
    return drawing


@figure(Recommendations, "reasons", when=lambda result: not result.table.empty)
def reasons(result: Recommendations) -> Figure:
    """The share of the recommendations for which each kind of evidence is the main reason."""
    signals = result.signals().iloc[::-1]
    drawing, (panel,) = panels(height=0.9 + 0.28 * len(signals))
    bars = panel.barh(signals["signal"], signals["share"])
    panel.bar_label(bars, [f"{count:,}" for count in signals["recommendations"]], padding=3, fontsize=8)
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panel.set(xlabel=f"Share of the recommended {result.noun}", xlim=(0, 1.08))
    return drawing
