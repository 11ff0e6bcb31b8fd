"""The distribution of shortest-path lengths."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.networks.measures import pairs_by_distance, search_paths
from supernet.analytics.networks.search import SAMPLE, Sweep
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Seed
from supernet.model.result import Result, analysis


@analysis
def path_lengths(layer: Layers, *, exact: bool | None = None, rng: Seed = 0) -> "PathLengths":
    """Count the ordered pairs of nodes at each shortest-path distance.

    Paths follow direction and ignore weights. In an undirected layer each pair counts both ways.

    Args:
        exact: Search from every node (true) or from a sample (false). By default from every node while that
            is quick. Sampled counts come with standard errors.
        rng: The seed of the sample.
    """
    searched = [(one, search_paths(one, exact, rng)) for one in as_layers(layer)]
    notes = [f"{one.name}: It has no ties, so no paths." for one, _ in searched if not one.n_nodes]
    notes += [
        f"{one.name}: Estimated from {SAMPLE:,} of {paths.population:,} sources; longer paths may exist."
        for one, paths in searched
        if not paths.exact
    ]
    return PathLengths(table=distance_table(searched), notes=tuple(notes))


def distance_table(searched: Iterable[tuple[Layer, Sweep]]) -> pd.DataFrame:
    """A row for each layer and distance."""
    types = {"layer": "str", "distance": int, "pairs": int, "share": float, "error": float, "exact": bool}
    frames = [pd.DataFrame(columns=list(types)).astype(types)]
    for layer, paths in searched:
        replicates = pairs_by_distance(layer, paths)
        pairs = replicates.mean(axis=1)
        columns = {
            "layer": layer.name,
            "distance": np.arange(1, len(pairs) + 1),
            "pairs": pairs.round().astype(np.int64),
            "share": pairs / pairs.sum(),
            "error": paths.error(replicates),
            "exact": paths.exact,
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PathLengths(Result):
    """Pairs by layer and distance. `error` is the standard error of `pairs`."""

    title = "Path lengths"
    method = "Breadth-first search along the direction of ties, over ordered pairs."

    def preview(self) -> dict[str, pd.DataFrame]:
        exact = self.table["exact"].all()
        return {"Pairs at each distance": self.table.drop(columns=["error", "exact"] if exact else [])}

    def findings(self) -> list[str]:
        found = []
        for name, rows in self.table.groupby("layer", sort=False):
            usual, exact = rows.loc[rows["pairs"].idxmax()], rows["exact"].all()
            count = f"{usual['pairs']:,}" + ("" if exact else f", standard error {usual['error']:,.0f}")
            found.append(
                f"In {name} the most common distance is {usual['distance']}, for {usual['share']:.0%} of the "
                f"connected pairs ({count}), and the longest is {'' if exact else 'at least '}{len(rows):,}."
            )
        return found[:4] or ["No layer has a tie."]
