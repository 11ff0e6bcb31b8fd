"""Entities across layers: degree, strength, PageRank, and what only one layer shows."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.networks.matrices import scaled, simple_graph, with_values
from supernet.analytics.networks.wording import properties
from supernet.model.errors import InputError
from supernet.model.graph import TOP, Graph, Nodes
from supernet.model.ids import positions, union
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Share
from supernet.model.parallel import map_blocks
from supernet.model.result import Result, analysis
from supernet.model.supernetwork import named_union

_IN_LAYER = {
    "entity": "str",
    "layer": "str",
    "degree": "int64",
    "in_degree": "int64",
    "out_degree": "int64",
    "strength": "float64",
    "pagerank": "float64",
    "exclusive": "int64",
    "exclusive_share": "float64",
}
_WRITTEN = ["degree", "strength", "pagerank", "exclusive_share"]
_MOST_DAMPING = 0.99


@analysis
def centrality(layers: Layers, *, damping: Share = 0.85) -> "Centrality":
    """Measure each entity in each layer: degree, strength, PageRank, and the neighbours that only it shows.

    `degree` counts distinct neighbours, whichever way the tie runs, and `strength` adds the weights of all
    ties. `exclusive` counts the neighbours that the entity has in no other layer. PageRank follows ties by
    weight, and adds up to 1 in each layer.

    Args:
        damping: The chance that PageRank's walker follows a tie, and does not jump to a random node.
    """
    if damping > _MOST_DAMPING:
        raise InputError(f"damping (--damping) is {damping}: above {_MOST_DAMPING} PageRank may never settle.")
    given = as_layers(layers)
    tied = [layer for layer in given if layer.n_nodes]
    ids = union(layer.ids for layer in tied)
    counter = np.min_scalar_type(len(given))
    graphs = [simple_graph(layer.on(ids), layer.directed).astype(counter) for layer in tied]
    showing = reduce(add, graphs, sp.csr_array((len(ids), len(ids)), dtype=counter))
    once = with_values(showing, showing.data == 1)
    ranks = map_blocks(_pagerank, tied, damping, description="PageRank")
    _, names = named_union((ids, ids), *((layer.ids, layer.names) for layer in tied))
    layer_count = np.zeros(len(ids), dtype=np.int64)
    frames = [pd.DataFrame(columns=list(_IN_LAYER)).astype(_IN_LAYER)]
    for layer, graph, rank in zip(tied, graphs, ranks, strict=True):
        places, matrix = positions(layer.ids, ids), layer.matrix
        degree, exclusive = (np.diff(ties.indptr)[places] for ties in (graph, graph.multiply(once)))
        layer_count[places] += 1
        columns = [
            *(layer.ids, layer.name, degree),
            *(np.bincount(matrix.indices, minlength=layer.n_nodes), np.diff(matrix.indptr)),
            matrix.sum(axis=1) + (matrix.sum(axis=0) if layer.directed else 0),
            *(rank, exclusive, exclusive / degree),
        ]
        frames.append(pd.DataFrame(dict(zip(_IN_LAYER, columns, strict=True))))
    neighbours = np.diff(showing.indptr).astype(np.int64)
    overall = {"entity": ids, "name": names, "degree": neighbours, "layer_count": layer_count}
    return Centrality(
        table=pd.concat(frames, ignore_index=True),
        entities=pd.DataFrame(overall | {"exclusive_share": once.sum(axis=1) / neighbours}),
        notes=tuple(f"{layer.name} has no ties." for layer in given if not layer.n_nodes),
    )


def _pagerank(layer: Layer, damping: float) -> np.ndarray:
    """Power iteration. A node without outgoing ties passes its rank to all alike."""
    matrix, n = scaled(layer.matrix)[0], layer.n_nodes
    leaving = matrix.sum(axis=1)
    passed = np.divide(damping, leaving, out=np.zeros(n), where=leaving > 0)
    rank, change = np.full(n, 1 / n), 1.0
    while change > 1e-11:
        arrived = matrix.T @ (rank * passed)
        arrived += (1 - arrived.sum()) / n
        rank, change = arrived, np.abs(arrived - rank).sum()
    return rank


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Centrality(Result):
    """A row for each entity in each layer where it has a tie, and in `entities` one over all layers."""

    title = "Who is central, and where?"
    method = "Degree, strength and PageRank in each layer, and the neighbours that only one layer shows."

    entities: pd.DataFrame

    def layers(self) -> pd.DataFrame:
        """For each layer: its tied pairs, the share of them tied in no other, and its top PageRank."""
        grouped = self.table.groupby("layer", sort=False)
        sums, leaders = grouped[["degree", "exclusive"]].sum(), self.table.loc[grouped["pagerank"].idxmax()]
        places = positions(pd.Index(leaders["entity"]), pd.Index(self.entities["entity"]))
        columns = {
            "tied_pairs": sums["degree"] // 2,
            "exclusive_share": sums["exclusive"] / sums["degree"],
            "leader": self.entities["name"].iloc[places].to_numpy(),
            "pagerank": leaders["pagerank"].to_numpy(),
        }
        return pd.DataFrame(columns).reset_index()

    def leaders(self, count: int) -> pd.DataFrame:
        """The entities with the most neighbours over all layers."""
        return self.entities.nlargest(count, "degree")

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return super().tables(top) | {"entities": self.entities.copy()}

    def preview(self) -> dict[str, pd.DataFrame]:
        return {
            "The entities with the most neighbours": self.leaders(TOP).drop(columns="entity"),
            "What only one layer shows, and its highest PageRank": self.layers(),
        }

    def findings(self) -> list[str]:
        if self.entities.empty:
            return ["No layer has a tie."]
        top, layers = self.leaders(1).iloc[0], self.layers()
        typical = f"the median entity has {self.entities['degree'].median():,g}"
        found = [f"{top['name']} has the most neighbours, {top['degree']:,}; {typical}."]
        if len(layers) > 1:
            least, *_, most = layers.sort_values("exclusive_share", kind="stable").itertuples()
            found.append(
                f"{most.exclusive_share:.0%} of the pairs tied in {most.layer} are tied in no other layer, "
                f"against {least.exclusive_share:.0%} of those in {least.layer}."
            )
            everywhere = int((self.entities["layer_count"] == len(layers)).sum())
            found.append(f"{everywhere:,} of {len(self.entities):,} entities have ties in all {len(layers)} layers.")
        return found

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        frame = self.entities.drop(columns="name").rename(columns={"entity": "id"}).set_index("id")
        parts = [
            rows.set_index("entity")[_WRITTEN].astype({"degree": "Int64"}).add_suffix(f"_{layer}")
            for layer, rows in self.table.groupby("layer", sort=False)
        ]
        frame = pd.concat([frame, *(part.reindex(frame.index) for part in parts)], axis=1).reset_index()
        return Graph(nodes=(Nodes("Entity", properties(frame, name, "centrality"), create=False),))
