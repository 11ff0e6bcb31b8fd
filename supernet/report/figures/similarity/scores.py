"""Figures of similarity scores."""

import numpy as np
from matplotlib.figure import Figure

from supernet.analytics.similarity.neighbours import Similarity
from supernet.report.figures import figure
from supernet.report.figures.style import PALETTE, panels, short

_LINES = 20


def _one_entity(result: Similarity) -> bool:
    return result.parameters["entity"] is not None and not result.table.empty


def _moves(result: Similarity) -> bool:
    return result.rankings is not None and not result.table.empty


@figure(Similarity, "matrix", when=lambda result: result.matrix is not None)
def heat_map(result: Similarity) -> Figure:
    """The score of every pair of the chosen entities."""
    scores, size = np.asarray(result.matrix), len(result.ids)
    drawing, (panel,) = panels(height=min(7.0, 2.5 + 0.35 * size))
    image = panel.imshow(scores, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    drawing.colorbar(image, ax=panel, label="Score", shrink=0.8)
    ticks = np.arange(0, size, -(-size // 40))
    names = [short(name, 18) for name in result.names[ticks]]
    panel.set_xticks(ticks, names, rotation=60, ha="right", rotation_mode="anchor")
    panel.set_yticks(ticks, names)
    if size <= 15:
        for row, column in np.argwhere(np.isfinite(scores)):
            score = scores[row, column]
            colour = "white" if score > 0.6 else "black"
            panel.text(column, row, f"{score:.2f}", ha="center", va="center", fontsize=7.5, color=colour)
    return drawing


@figure(Similarity, "neighbours", when=_one_entity)
def neighbours(result: Similarity) -> Figure:
    """The entity's nearest neighbours, and what profile and friendship add to each score."""
    best = result.table.head(_LINES)
    drawing, (panel,) = panels(height=1.2 + 0.22 * len(best))
    places, profile = np.arange(len(best)), (1 - result.alpha) * best.interest
    panel.barh(places, profile, label="Profile")
    if best.friend.any():
        panel.barh(places, result.alpha * best.friend, left=profile, label="Friendship")
    panel.set_yticks(places, [short(name) for name in result.named(best.target)])
    panel.invert_yaxis()
    panel.set(xlim=(0, 1), xlabel=f"Similarity to {short(result.named(best.source)[0])}")
    drawing.legend(loc="outside upper center", ncols=2)
    return drawing


@figure(Similarity, "scores", when=lambda result: result.parameters["entity"] is None and not result.table.empty)
def scores(result: Similarity) -> Figure:
    """The scores of the listed pairs."""
    drawing, (panel,) = panels()
    bins, below, table = np.arange(41) / 40, np.zeros(40), result.table
    for friend, label in enumerate(["Not friends", "Friends"]):
        above = below + np.histogram(table.score[table.friend == friend], bins)[0]
        panel.stairs(above, bins, baseline=below, fill=True, label=label)
        below = above
    if table.friend.any():
        panel.legend()
    panel.set(xlabel="Score", ylabel="Pairs", xlim=(0, 1))
    return drawing


@figure(Similarity, "ranks", when=lambda result: _one_entity(result) and _moves(result))
def ranks(result: Similarity) -> Figure:
    """The rank of each neighbour as the weight of friendship grows. Friends are orange, others blue."""
    assert result.rankings is not None
    shown = result.rankings[result.rankings["rank"] <= _LINES]
    table = shown.pivot(index="alpha", columns="target", values="rank")
    friend = shown.groupby("target").friend.max()
    drawing, (panel,) = panels(height=1.4 + 0.25 * shown["rank"].max())
    for target, name in zip(table.columns, result.named(table.columns), strict=True):
        line, colour = table[target], PALETTE[friend[target]]
        panel.plot(line, marker="o", markersize=3, color=colour)
        end = line.last_valid_index() if friend[target] else line.first_valid_index()
        offset, align = (5, "left") if friend[target] else (-5, "right")
        panel.annotate(
            short(name, 14), (end, line[end]), (offset, 0), textcoords="offset points", ha=align, va="center"
        )
    panel.axvline(result.alpha, color="black", linewidth=0.6, linestyle=":")
    panel.set(xlabel="Alpha", ylabel="Rank", xlim=(-0.18, table.index.max() + 0.18), xticks=np.linspace(0, 1, 6))
    panel.set_yticks(range(1, shown["rank"].max() + 1))
    panel.invert_yaxis()
    return drawing


@figure(Similarity, "alpha", when=_moves)
def alpha(result: Similarity) -> Figure:
    """How the neighbours change with alpha, the weight of friendship; from up to 500 entities."""
    shares = result.by_alpha()
    drawing, (panel,) = panels()
    panel.plot(shares.alpha, shares.kept, marker="o", label=f"Still listed, of those at alpha {result.alpha:g}")
    panel.plot(shares.alpha, shares.friends, marker="o", label="Friends")
    panel.set(xlabel="Alpha", ylabel="Share of neighbours", ylim=(0, 1.05))
    drawing.legend(loc="outside upper center", ncols=2)
    return drawing
