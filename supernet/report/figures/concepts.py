"""Figures of biclusters, triclusters and group tags."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure

from supernet.analytics.concepts.biclusters import Biclusters
from supernet.analytics.concepts.clusters import Clusters
from supernet.analytics.concepts.tagging import GroupTags
from supernet.analytics.concepts.thresholds import Thresholds
from supernet.analytics.concepts.triclusters import Triclusters
from supernet.analytics.similarity.ranking import spread
from supernet.model.result import Result
from supernet.report.figures import figure
from supernet.report.figures.style import NULL_COLOUR, PALETTE, log_axes, panels, short

_ROWS, _COLUMNS = 120, 10


def _any(result: Result) -> bool:
    return not result.table.empty


@figure(Biclusters, "blocks", when=_any)
def best_biclusters(result: Biclusters) -> Figure:
    """The best biclusters that repeat no other: which entities (across) have their commonest columns."""
    shown = result.folded.index[:6]
    drawing, axes = panels(len(shown), columns=2, height=1.9)
    for cluster, panel in zip(shown, axes, strict=True):
        row = result.table.iloc[cluster]
        _block(panel, result, cluster, "columns", PALETTE[0])
        panel.set_title(f"#{cluster + 1}: {row.n_rows:,} x {row.n_columns:,}, density {row.density:.2f}")
    return drawing


@figure(Biclusters, "sizes", when=_any)
def bicluster_sizes(result: Biclusters) -> Figure:
    """Biclusters by size and density. Small ones are dense by construction: a row and a column are full."""
    drawing, (panel,) = panels(height=3.2)
    area = (result.table.n_rows * result.table.n_columns).to_numpy()
    _counts(panel, area, result.table.density.to_numpy(), np.geomspace(area.min() / 1.5, area.max() * 1.5, 41))
    log_axes(panel, "x")
    panel.set(xlabel="Cells (rows x columns)", ylabel="Density")
    return drawing


@figure(Triclusters, "blocks", when=_any)
def best_triclusters(result: Triclusters) -> Figure:
    """The best distinct triclusters: which users (across) have their commonest interests and groups."""
    shown = result.folded.index[:3]
    drawing, axes = panels(2 * len(shown), columns=2, height=1.9)
    for cluster, left, right in zip(shown, axes[::2], axes[1::2], strict=True):
        row = result.table.iloc[cluster]
        _block(left, result, cluster, "interests", PALETTE[0])
        _block(right, result, cluster, "groups", PALETTE[2])
        left.set_title(f"#{cluster + 1}: {row.n_users:,} users, interests ({row.n_interests:,})")
        right.set_title(f"groups ({row.n_groups:,}), density {row.density:.2f}")
    return drawing


@figure(Triclusters, "estimate", when=_any)
def estimated_density(result: Triclusters) -> Figure:
    """Triclusters by estimated and true density. Below the line, the estimate is too high."""
    drawing, (panel,) = panels(height=3.2)
    _counts(panel, result.table.density_estimate.to_numpy(), result.table.density.to_numpy(), np.linspace(0, 1, 41))
    panel.plot([0, 1], [0, 1], color=NULL_COLOUR, linewidth=1)
    panel.set(xlabel="Estimated density", ylabel="True density")
    return drawing


@figure(Thresholds, "sweep")
def sweep(result: Thresholds) -> Figure:
    """How many clusters each threshold leaves, and the share of entities in them; for up to 10 subsets."""
    sweeps = list(result.sweeps())
    subsets = result.table.groupby("subset").entities.max().nlargest(len(PALETTE)).index
    drawing, axes = panels(2 * len(sweeps), columns=len(sweeps), height=2.3, sharex="col")
    for (kind, varied, rows), counts, cover in zip(sweeps, axes, axes[len(sweeps) :], strict=False):
        for subset in subsets:
            own = rows[rows.subset == subset]
            counts.plot(own[varied], own.clusters, marker=".", clip_on=False)
            cover.plot(own[varied], own.entity_coverage, marker=".", clip_on=False)
        counts.set_yscale("symlog", linthresh=1, linscale=0.4)
        counts.yaxis.set_major_formatter("{x:,g}")
        counts.set(title=kind.capitalize(), ylim=(0, 2 * max(rows.clusters.max(), 5)))
        cover.set(xlabel=varied.replace("min_", "Least "), ylim=(0, 1))
    axes[0].set_ylabel("Clusters")
    axes[len(sweeps)].set_ylabel("Entities covered")
    if len(subsets) > 1:
        drawing.legend(axes[0].lines, [short(name, 16) for name in subsets], loc="outside lower center", ncols=5)
    return drawing


@figure(GroupTags, "tags", when=_any)
def tags(result: GroupTags) -> Figure:
    """The largest groups' tags: the share of members that have each, and of all entities (the black mark)."""
    groups = result.largest(9).groupby("group", sort=False)
    drawing, axes = panels(groups.ngroups, height=1.6, sharex=True)
    for (_, rows), panel in zip(groups, axes, strict=True):
        rows = rows.head(6)
        places = np.arange(len(rows))
        panel.barh(places, rows.holders / rows.members, color=PALETTE[5])
        panel.plot(rows.overall_share, places, "|", color="black", markersize=9)
        panel.set_yticks(places, [short(name, 16) for name in rows.interest_name])
        panel.set(title=short(rows.group_name.iloc[0], 22), xlim=(0, 1), ylim=(max(len(rows), 3) - 0.4, -0.6))
    return drawing


def _block(panel: Axes, result: Clusters, cluster: int, name: str, colour: str) -> None:
    members, side = result.typical(cluster), result.sides[name]
    rows, columns = next(iter(members.values())), members[name][:_COLUMNS]
    cells = side.sets[rows[spread(len(rows), _ROWS)]][:, columns].toarray().T
    colours = ListedColormap(["#eef0f3", colour])
    panel.imshow(cells, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    panel.set_yticks(range(len(columns)), [short(text, 20) for text in side.names[columns]], fontsize=7.5)
    panel.set_xticks([])
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)


def _counts(panel: Axes, x: np.ndarray, y: np.ndarray, bins: np.ndarray) -> None:
    heights = np.linspace(0, 1, 26)
    counts = np.histogram2d(y, x, [heights, bins])[0]
    norm = LogNorm(1, max(counts.max(), 10))
    mesh = panel.pcolormesh(bins, heights, np.ma.masked_equal(counts, 0), norm=norm, rasterized=True)
    log_axes(panel.figure.colorbar(mesh, ax=panel, label="Clusters").ax, "y")
