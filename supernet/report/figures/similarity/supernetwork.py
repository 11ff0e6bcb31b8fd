"""Figures of the supernetwork: hobbies, a pair's reasons, and the drawing of a few entities."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from supernet.analytics.similarity.excerpt import Excerpt
from supernet.analytics.similarity.explanation import PLURALS, Explanation
from supernet.analytics.similarity.hobbies import Hobbies
from supernet.report.figures import figure
from supernet.report.figures.style import NULL_COLOUR, PALETTE, panels, short

_MARKS = {"entity": ("^", 70), "action": ("s", 30), "interest": ("o", 22), "hobby": ("o", 150)}
_LABEL_WIDTH = 0.5


@figure(Hobbies, "degrees", when=lambda result: not result.entities.empty)
def degrees(result: Hobbies) -> Figure:
    """The hobbies with the highest degree, and how many entities have each as their top hobby."""
    table = result.table.head(20)
    drawing, (left, right) = panels(2, height=1.0 + 0.22 * len(table), sharey=True)
    places = np.arange(len(table))
    left.barh(places, table.degree)
    right.barh(places, table.top_for, color=PALETTE[1])
    left.set_yticks(places, [short(name, 40) for name in table["name"]])
    left.invert_yaxis()
    left.set_xlabel("Degree")
    right.set_xlabel("Entities with it as top hobby")
    return drawing


@figure(Explanation, "reasons", when=lambda result: any(result.cosines.values()))
def reasons(result: Explanation) -> Figure:
    """What the two have in common at each level, and the part of that level's cosine that each carries."""
    levels = [level for level, cosine in result.cosines.items() if cosine]
    drawing, axes = panels(len(levels), height=2.6)
    for level, panel in zip(levels, axes, strict=True):
        rows = result.rows(level).head(8)
        panel.barh(range(len(rows)), rows.value)
        panel.set_yticks(range(len(rows)), [short(name, 18) for name in rows["name"]])
        panel.set(title=f"{PLURALS[level].capitalize()}: {result.cosines[level]:.2f}", ylim=(7.6, -0.6))
    return drawing


@figure(Explanation, "supernetwork", when=lambda result: len(result.excerpt.names) > 1)
@figure(Hobbies, "supernetwork", when=lambda result: len(result.excerpt.names) > 1)
def supernetwork(result: Hobbies | Explanation) -> Figure:
    """Entities with their heaviest actions and interests, and those interests' hobbies.

    Arcs join friends, and dashed lines lead to declared interests.
    """
    names, heights = result.excerpt.names, _heights(result.excerpt)
    across = {kind: place for place, kind in enumerate(names)}
    drawing, (panel,) = panels(height=1.0 + 0.24 * max(map(len, names.values())))
    for (left, right), weights in result.excerpt.links.items():
        if left == right:
            _arcs(panel, heights[left], weights)
            continue
        rows, columns = np.nonzero(weights)
        start = across[left] + (0 if left == "entity" else _LABEL_WIDTH)
        lines = [
            [(start, heights[left][row]), (across[right], heights[right][column])]
            for row, column in zip(rows, columns, strict=True)
        ]
        strength = weights[rows, columns] / weights.max(axis=1)[rows]
        colours = [PALETTE[row % len(PALETTE)] if left == "entity" else NULL_COLOUR for row in rows]
        style = "dashed" if (left, right) == ("entity", "interest") else "solid"
        alpha = 0.15 + (0.3 if style == "dashed" else 0.6) * strength
        if lines:
            panel.add_collection(
                LineCollection(lines, colors=colours, alpha=alpha, linewidths=0.3 + strength, linestyles=style)
            )
    for kind, labels in names.items():
        marker, size = _MARKS[kind]
        colours = [PALETTE[row % len(PALETTE)] if kind == "entity" else "#444444" for row in range(len(labels))]
        panel.scatter(np.full(len(labels), across[kind]), heights[kind], size, colours, marker=marker, zorder=3)
        panel.text(across[kind], -0.04, kind.capitalize(), weight="bold", va="bottom")
        side = -1 if kind == "entity" else 1
        for label, height in zip(labels, heights[kind], strict=True):
            panel.annotate(
                short(label, 30 if kind == "hobby" else 16),
                (across[kind], height),
                (9 * side, 0),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=7.5,
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 0.6},
            )
    panel.set(xlim=(-0.6, len(names) - 0.1), ylim=(1, -0.08))
    panel.set_axis_off()
    return drawing


def _arcs(panel: Axes, heights: np.ndarray, friends: np.ndarray) -> None:
    turn = np.linspace(0, np.pi, 24)
    for first, second in heights[np.argwhere(np.triu(friends))]:
        radius = abs(first - second) / 2
        x, y = -(0.15 + radius * 0.8) * np.sin(turn), (first + second) / 2 + radius * np.cos(turn)
        panel.plot(x, y, color="#444444", linewidth=0.7)


def _heights(excerpt: Excerpt) -> dict[str, np.ndarray]:
    """Each node's height from 0 to 1: evenly spaced, in the order of its neighbours' mean height."""
    heights = {kind: (np.arange(len(names)) + 0.5) / len(names) for kind, names in excerpt.names.items()}
    for kind in [*heights][1:]:
        pull, weight = heights[kind] * 1e-9, np.full(len(heights[kind]), 1e-9)
        for (left, right), links in excerpt.links.items():
            if right == kind:
                shares = links / links.max(axis=1, keepdims=True).clip(1e-300)
                pull, weight = pull + heights[left] @ shares, weight + shares.sum(axis=0)
        heights[kind] = (np.argsort(np.argsort(pull / weight, kind="stable")) + 0.5) / len(pull)
    return heights
