"""The structure table: size, components, bow-tie, paths and closure of each layer."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd

from supernet.analytics.networks.measures import UNDEFINED, Measure, Shape
from supernet.analytics.networks.paths import distance_table
from supernet.analytics.networks.search import SAMPLE
from supernet.analytics.networks.wording import number, properties, with_error
from supernet.model.graph import TOP, Graph, Nodes
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Seed
from supernet.model.result import Result, analysis

_COUNTS = ["scc_count", "largest_scc", "largest_wcc", "bowtie_in", "bowtie_out", "bowtie_other"]
_ESTIMATED = ["mean_path_length", "transitivity", "hierarchy"]
_COLUMNS = [
    *["layer", "directed", "nodes", "edges", "density", *get_args(Measure), "exact"],
    *[f"{measure}_error" for measure in _ESTIMATED],
    "note",
]


@analysis
def describe(layers: Layers, *, exact: bool | None = None, rng: Seed = 0) -> "Structure":
    """Measure each layer's structure: components, bow-tie, paths, transitivity and hierarchy.

    Weights play no part. Density is ties / possible ties. Paths follow direction, over the ordered pairs
    that have one. Transitivity (3 x triangles / wedges) and assortativity are those of the undirected simple
    graph. Reciprocity is the share of ties that are returned. Hierarchy is Krackhardt's: the share of the
    connected unordered pairs that are reachable one way only.

    Args:
        exact: Search from every node and count every triangle, however long it takes. By default that is
            done while it is quick, and larger layers get estimates with standard errors.
        rng: The seed of the samples.
    """
    rows, distances, notes = [], [], []
    for layer in as_layers(layers):
        shape = Shape(layer, exact, rng)
        rows.append(_measured(layer, shape))
        distances.append((layer, shape.paths))
        if rows[-1]["note"]:
            notes.append(f"{layer.name}: {rows[-1]['note']}")
    types = dict.fromkeys(["density", *get_args(Measure)], "float64") | dict.fromkeys(_COUNTS, "int64")
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(types)
    return Structure(table=table, distances=distance_table(distances), notes=tuple(notes))


def _measured(layer: Layer, shape: Shape) -> dict[str, Any]:
    n = layer.n_nodes
    row: dict[str, Any] = {"layer": layer.name, "directed": layer.directed, "nodes": n, "edges": layer.n_edges}
    if not n:
        return row | dict.fromkeys(_COUNTS, 0) | {"exact": True, "note": "It has no ties to measure."}
    found = {name: shape.measure(name) for name in get_args(Measure)}
    notes = [f"No {name}: {why}." for name, why in UNDEFINED.items() if np.isnan(found[name].value)]
    if not shape.paths.exact:
        notes.append(f"Paths are estimated from {SAMPLE:,} sources, so the diameter is a lower bound.")
    if sampled_wedges := found["transitivity"].error > 0:
        notes.append("Transitivity is estimated from a sample of wedges.")
    return (
        row
        | {name: estimate.value for name, estimate in found.items()}
        | {f"{name}_error": found[name].error for name in _ESTIMATED}
        | {"density": layer.matrix.nnz / (n * (n - 1)), "note": " ".join(notes)}
        | {"exact": shape.paths.exact and not sampled_wedges}
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Structure(Result):
    """A row of measures for each layer, and in `distances` the table of `path_lengths`."""

    title = "Structure of the layers"
    method = "Components, bow-tie, shortest paths, closure and hierarchy of each layer, without weights."

    distances: pd.DataFrame

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return super().tables(top) | {"distances": self.distances.copy()}

    def preview(self) -> dict[str, pd.DataFrame]:
        paths = ["diameter", "mean_path_length", "transitivity", "reciprocity", "hierarchy", "assortativity"]
        table = self.table.astype({"diameter": "Int64"})
        return {
            "Size and components": table[["layer", "nodes", "edges", "density", *_COUNTS]],
            "Paths, closure and hierarchy": table[["layer", *paths, "exact"]],
        }

    def findings(self) -> list[str]:
        table = self.table[self.table["nodes"] > 0]
        if table.empty:
            return ["No layer has a tie."]
        top = table.loc[table["edges"].idxmax()]
        found = [
            f"{top['layer']}{' is the largest layer: it' if len(table) > 1 else ''} has {top['edges']:,} "
            f"ties among {top['nodes']:,} nodes, {top['largest_scc'] / top['nodes']:.0%} of which can all "
            "reach each other, and a mean path length of "
            f"{with_error(top['mean_path_length'], top['mean_path_length_error'])}."
        ]
        directed = table[table["directed"]]
        for measure, rows in ("transitivity", table), ("reciprocity", directed), ("hierarchy", directed):
            ranked = rows.dropna(subset=measure).sort_values(measure, kind="stable").to_dict("records")
            said = [f"{with_error(row[measure], row.get(f'{measure}_error', 0))} in {row['layer']}" for row in ranked]
            if len({number(row[measure]) for row in ranked}) > 1:
                found.append(f"{measure.capitalize()} runs from {said[0]} to {said[-1]}.")
            elif said:
                found.append(f"{measure.capitalize()} is {said[0]}.")
        return found

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        frame = self.table.drop(columns=["directed", "nodes", "edges", "note"]).astype({"diameter": "Int64"})
        frame = properties(frame.rename(columns={"layer": "id"}), name, "describe")
        return Graph(nodes=(Nodes("Layer", frame, create=False),))
