"""Degrees, neighbours' degrees, similarity by distance and common neighbourhoods, beside null models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from supernet.analytics.networks import curves
from supernet.analytics.networks.curves import Mode
from supernet.analytics.networks.rewiring import null_layer
from supernet.analytics.networks.search import SAMPLE
from supernet.analytics.networks.wording import circularity, number, with_error
from supernet.model.errors import listing
from supernet.model.graph import TOP
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Seed
from supernet.model.parallel import map_blocks
from supernet.model.result import Result, analysis

_SCORES = ["jaccard", "precision", "cosine"]
_NULL_SCORES = [f"null_{score}" for score in _SCORES]


@analysis
def profile(
    layers: Layers,
    interests: Incidence | None = None,
    *,
    mode: Mode = "total",
    n_resamples: Count = 5,
    exact: bool | None = None,
    rng: Seed = 0,
) -> "Profile":
    """Trace degrees, similarity by distance and common neighbourhoods, each beside its null model.

    With N1 and N2 a node's out-neighbours in two layers, among their common nodes: Jaccard is
    |N1 & N2| / |N1 | N2|, precision is |N1 & N2| / |N1|, and cosine is that of its two rows of weights.
    Similarity is the cosine of two nodes' interests, averaged by the distance between them. The mean degree
    of a node's neighbours is averaged by its own degree.

    Args:
        mode: Which ties make a degree in a directed layer.
        n_resamples: How many rewired layers each null curve is the mean of.
        exact: For similarity, search from every node (true) or from a sample (false). By default from every
            node while that is quick.
        rng: The seed of the rewiring, the shuffling and the sample.
    """
    given = as_layers(layers)
    tied = [layer for layer in given if layer.n_nodes]
    degrees, neighbours, similar = {}, {}, {}
    common: dict[tuple[str, str], pd.DataFrame] = {}
    for layer in tied:
        others = [other for other in tied if other is not layer]
        shared = layer, curves.facing(layer, mode), others, rng
        real, *nulls = map_blocks(_traced, [None, *range(n_resamples)], *shared, description=f"Rewiring {layer.name}")
        degrees[layer.name,] = curves.degree_distribution(layer, mode)
        neighbours[layer.name,], *pairs = (_beside(*tables) for tables in zip(real, *nulls, strict=True))
        common |= {(other.name, layer.name): pair for other, pair in zip(others, pairs, strict=True)}
        if interests is not None:
            similar[layer.name,] = curves.similarity_by_distance(layer, interests, exact, rng)
    by_distance = ["distance", "pairs", "similarity", "error", "null_similarity", "global_mean", "exact"]
    similarity = _stacked(similar, ["layer"], by_distance)
    notes = [f"{layer.name} has no ties." for layer in given if not layer.n_nodes]
    if unmatched := [name for (name,), table in similar.items() if table.empty]:
        notes.append(f"No similarity by distance in {listing(unmatched)}: no two connected nodes have interests.")
    if sampled := [name for (name,), table in similar.items() if not table["exact"].all()]:
        notes.append(f"Similarity by distance in {listing(sampled)} is estimated from {SAMPLE:,} sources.")
    if apart := [" and ".join(pair) for pair, table in common.items() if table.empty]:
        notes.append(f"No common neighbourhood for {listing(apart)}: the first has no tie among their common nodes.")
    notes += circularity(interests, tied)
    return Profile(
        table=_stacked(degrees, ["layer"], ["degree", "nodes", "share_at_least"]),
        neighbour_degree=_stacked(
            neighbours, ["layer"], ["degree", "nodes", "neighbour_degree", "null_neighbour_degree"]
        ),
        similarity=similarity,
        neighbourhoods=_stacked(common, ["layer_a", "layer_b"], ["degree", "nodes", *_SCORES, *_NULL_SCORES]),
        notes=tuple(notes),
    )


def _traced(draw: int | None, layer: Layer, facing: Layer, others: list[Layer], rng: Seed) -> list[pd.DataFrame]:
    """The curves that change when this layer is rewired: in one draw, or as it is for None."""

    @cache
    def drawn(real: Layer) -> Layer:
        return real if draw is None else null_layer(real, draw, rng)

    pairs = (curves.common_neighbourhood(other, drawn(layer)) for other in others)
    return [curves.neighbour_degrees(drawn(facing)), *pairs]


def _beside(real: pd.DataFrame, *nulls: pd.DataFrame) -> pd.DataFrame:
    means = np.mean([null.to_numpy() for null in nulls], axis=0)[:, 2:]
    return real.join(pd.DataFrame(means, columns=real.columns[2:]).add_prefix("null_"))


def _stacked(tables: dict[Any, pd.DataFrame], keys: list[str], columns: list[str]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=[*keys, *columns]).astype(dict.fromkeys(columns, "float64"))
    return pd.concat(tables, names=keys).reset_index(keys).reset_index(drop=True)[[*keys, *columns]]


def pooled(table: pd.DataFrame, by: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """Means by degree as means over all the nodes of each group of rows."""
    weighted = table[list(columns)].mul(table["nodes"], axis=0).assign(nodes=table["nodes"])
    sums = weighted.groupby([table[key] for key in by], sort=False).sum()
    return sums[["nodes"]].join(sums[list(columns)].div(sums["nodes"], axis=0)).reset_index()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Profile(Result):
    """The degree distribution of each layer, and three more tables of curves.

    Attributes:
        neighbour_degree: The mean degree of a node's neighbours, by layer and degree.
        similarity: The mean cosine of interests, by layer and distance.
        neighbourhoods: How far neighbours in `layer_a` are neighbours in `layer_b`, by degree in `layer_a`.
    """

    title = "Degrees, neighbourhoods and interests"
    method = "Curves by degree and by distance, each beside rewired layers or shuffled interests."

    neighbour_degree: pd.DataFrame
    similarity: pd.DataFrame
    neighbourhoods: pd.DataFrame

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        more = {name: getattr(self, name) for name in ("neighbour_degree", "similarity", "neighbourhoods")}
        return super().tables(top) | {name: table.copy() for name, table in more.items() if len(table)}

    def layers(self) -> pd.DataFrame:
        """Each layer's mean and highest degree and number of neighbours, and the mean number that a neighbour has.

        The two differ for the total degree in a directed layer, where a returned tie counts twice.
        """
        table = pooled(self.table, ["layer"], ["degree"]).rename(columns={"degree": "mean_degree"})
        table["max_degree"] = self.table.groupby("layer", sort=False)["degree"].max().to_numpy()
        counts = self.neighbour_degree.eval("ends = degree * nodes").groupby("layer", sort=False)
        table["mean_neighbours"] = counts["ends"].sum().to_numpy() / table["nodes"]
        table["max_neighbours"] = counts["degree"].max().to_numpy()
        neighbours = pooled(self.neighbour_degree, ["layer"], ["neighbour_degree", "null_neighbour_degree"])
        return table.merge(neighbours.drop(columns="nodes"), on="layer")

    def pairs(self) -> pd.DataFrame:
        """Each ordered pair's mean scores over its nodes, those furthest above their null first."""
        table = pooled(self.neighbourhoods, ["layer_a", "layer_b"], [*_SCORES, *_NULL_SCORES])
        lead = (table["precision"] - table["null_precision"]) * table["nodes"] / (table["nodes"] + 10)
        return table.loc[lead.sort_values(ascending=False, kind="stable").index]

    def preview(self) -> dict[str, pd.DataFrame]:
        near = self.similarity[self.similarity["distance"] <= 3].sort_values("distance", kind="stable")
        more = {
            "Similarity of interests at short distances": near.drop(columns=["error", "exact"]),
            "Common neighbourhood": self.pairs().drop(columns=["null_jaccard", "null_cosine"]),
        }
        return {"Degrees": self.layers()} | {caption: table for caption, table in more.items() if len(table)}

    def findings(self) -> list[str]:
        if self.table.empty:
            return ["No layer has a tie."]
        found = []
        tied = self.similarity[self.similarity["distance"] == 1]
        for row in tied.loc[(tied["similarity"] - tied["null_similarity"]).nlargest(1).index].itertuples():
            found.append(
                f"The interests of pairs tied in {row.layer} have a mean cosine of "
                f"{with_error(row.similarity, row.error)} over {row.pairs:,} ordered pairs, against "
                f"{number(row.null_similarity)} when shuffled"
                + (": the largest lead of any layer." if len(tied) > 1 else ".")
            )
        for row in self.pairs().head(1).itertuples():
            found.append(
                f"On average {row.precision:.1%} of a node's neighbours in {row.layer_a} are its neighbours "
                f"in {row.layer_b} too ({row.nodes:,} nodes), against {row.null_precision:.1%} with "
                f"{row.layer_b} rewired."
            )
        layers = self.layers()
        for row in layers.loc[(layers["max_neighbours"] / layers["mean_neighbours"]).nlargest(1).index].itertuples():
            found.append(
                f"In {row.layer} the highest number of neighbours is {row.max_neighbours:,} and the mean "
                f"{number(row.mean_neighbours)}; a node's neighbours average {number(row.neighbour_degree)}, "
                f"against {number(row.null_neighbour_degree)} when rewired."
            )
        return found
