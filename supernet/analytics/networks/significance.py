"""Structure measures against layers with the same degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supernet.analytics.networks.matrices import pattern
from supernet.analytics.networks.measures import UNDEFINED, Measure, Shape
from supernet.analytics.networks.permutations import LEVEL, Alternative, p_value
from supernet.analytics.networks.rewiring import null_layer
from supernet.analytics.networks.wording import number, properties
from supernet.model.errors import InputError, listing
from supernet.model.graph import TOP, Graph, Nodes
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Seed
from supernet.model.parallel import map_blocks
from supernet.model.result import Result, analysis

_NUMBERS = ["observed", "null_mean", "null_sd", "z_score", "p_value", "error", "ties_kept"]
_MOST_TIES = 3_000_000_000


@analysis
def significance(
    layers: Layers,
    *,
    measures: Sequence[Measure] = ("transitivity", "reciprocity", "assortativity"),
    n_resamples: Count = 99,
    alternative: Alternative = "two-sided",
    exact: bool | None = None,
    rng: Seed = 0,
) -> "Significance":
    """Test whether a layer's structure is more than its degrees explain.

    Each measure is set against its values in rewired layers, which keep every in- and out-degree.
    p = (1 + rewired layers at least as extreme) / (1 + n_resamples); two-sided is twice the smaller side.
    A rewired layer in which the measure has no value is not counted.

    Args:
        measures: Which of the columns of `describe` to test.
        n_resamples: How many rewired layers to draw for each layer.
        alternative: Whether to look for a "greater" value than the degrees explain, a "less" one, or either.
        exact: Measure each layer exactly, however long it takes. By default large ones are sampled.
        rng: The seed of the rewiring.
    """
    given, measures = as_layers(layers), list(dict.fromkeys(measures))
    if (ties := sum(layer.n_edges for layer in given)) * n_resamples > _MOST_TIES:
        raise InputError(
            f"Rewiring {ties:,} ties {n_resamples:,} times would take hours. Lower n_resamples "
            f"(--n-resamples) to {_MOST_TIES // ties:,} or less, or choose fewer layers."
        )
    rows: list[dict[str, Any]] = []
    nulls: dict[tuple[str, str], np.ndarray] = {}
    partial = []
    for layer in given:
        if not layer.n_nodes:
            rows += [{"layer": layer.name, "measure": name, "note": "It has no ties."} for name in measures]
            continue
        shape, shared = Shape(layer, exact, rng), (layer, measures, exact, rng)
        draws = map_blocks(_measure_rewired, range(n_resamples), *shared, description=f"Rewiring {layer.name}")
        *columns, kept = np.array(list(draws)).T
        for name, drawn in zip(measures, columns, strict=True):
            null = drawn[np.isfinite(drawn)]
            observed, error = shape.measure(name)
            if np.isfinite(observed) and 0 < len(null) < n_resamples:
                partial.append(f"{name} in {layer.name} ({len(null):,} of {n_resamples:,})")
            row = {"layer": layer.name, "measure": name, "observed": observed, "error": error}
            rows.append(row | {"ties_kept": kept.mean()} | _tested(name, observed, null, alternative))
            nulls[layer.name, name] = null
    table = pd.DataFrame(rows, columns=["layer", "measure", *_NUMBERS, "note"])
    table = table.astype(dict.fromkeys(_NUMBERS, "float64"))
    lowest = (2 if alternative == "two-sided" else 1) / (n_resamples + 1)
    return Significance(table=table, null_distributions=nulls, notes=_notes(table, lowest, partial))


def _measure_rewired(draw: int, layer: Layer, measures: list[str], exact: bool | None, rng: Seed) -> list[float]:
    """The measures of one rewired layer, then the share of the real ties that it has."""
    rewired = null_layer(layer, draw, rng)
    shape = Shape(rewired, exact, rng)
    kept = pattern(rewired.matrix, np.bool_).multiply(pattern(layer.matrix, np.bool_)).nnz / layer.matrix.nnz
    return [*(shape.measure(name).value for name in measures), kept]


def _tested(name: str, observed: float, null: np.ndarray, alternative: Alternative) -> dict[str, Any]:
    if np.isnan(observed):
        return {"note": f"It has no value: {UNDEFINED[name]}."}
    if not len(null):
        return {"note": f"It has no value in any rewired layer: {UNDEFINED[name]}."}
    if np.allclose(null, observed, rtol=1e-12, atol=1e-14):
        return {"null_mean": observed, "null_sd": 0.0, "note": "No rewired layer has another value."}
    sides = {side: p_value(observed, null, side) for side in ("greater", "less")}
    spread = null.std(ddof=1) if np.ptp(null) > 1e-14 else 0.0
    return {
        "null_mean": null.mean(),
        "null_sd": spread,
        "z_score": (observed - null.mean()) / spread if spread else np.nan,
        "p_value": sides.get(alternative, min(2 * min(sides.values()), 1)),
        "note": "",
    }


def _notes(table: pd.DataFrame, lowest: float, partial: list[str]) -> tuple[str, ...]:
    notes = []
    if partial:
        notes.append(f"Only the rewired layers in which a measure has a value are counted: {listing(partial)}.")
    if lowest > LEVEL:
        notes.append(f"No p-value can be under {lowest:.2g} here. Raise n_resamples (--n-resamples).")
    for (why, measure), rows in table[table["note"] != ""].groupby(["note", "measure"], sort=False):
        notes.append(f"No test of {measure} in {listing(rows['layer'])}. {why}")
    if len(rigid := table.loc[table["ties_kept"] > 0.5, "layer"].unique()):
        notes.append(f"The degrees of {listing(rigid)} leave little to chance: rewiring keeps most of the ties.")
    return tuple(notes)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Significance(Result):
    """A row for each layer and measure, and the values in rewired layers by (layer, measure)."""

    title = "Is the structure more than the degrees explain?"
    method = "Each measure against rewired layers that keep every node's in- and out-degree."

    null_distributions: dict[tuple[str, str], np.ndarray]

    def preview(self) -> dict[str, pd.DataFrame]:
        ranked = self.table.sort_values("z_score", key=np.abs, ascending=False, kind="stable")
        return {"Each measure beside rewired layers": ranked.drop(columns=["error", "ties_kept", "note"])}

    def findings(self) -> list[str]:
        tested = self.table.dropna(subset="p_value")
        found = []
        for measure, rows in tested.groupby("measure", sort=False):
            clear = rows[rows["p_value"] <= LEVEL]
            pool = clear if len(clear) else rows
            row = pool.loc[(pool["observed"] - pool["null_mean"]).abs().idxmax()]
            higher = row["observed"] > row["null_mean"]
            alike = clear.loc[(clear["observed"] > clear["null_mean"]) == higher, "layer"]
            verdict = f"{'higher' if higher else 'lower'} than the degrees explain in {listing(alike)}"
            if clear.empty:
                verdict = f"not shown to differ from what the degrees explain in {listing(rows['layer'])}"
            found.append(
                f"{measure.replace('_', ' ').capitalize()} is {verdict}: {row['layer']} has "
                f"{number(row['observed'])} against {number(row['null_mean'])} when rewired "
                f"(standard deviation {number(row['null_sd'])}, p = {row['p_value']:.2g})."
            )
        return found[:4] or ["No measure could be tested: each is undefined, or the same in every rewired layer."]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        wide = self.table.pivot(index="layer", columns="measure", values=["null_mean", "z_score", "p_value"])
        wide.columns = [f"{measure}_{column}" for column, measure in wide.columns]
        frame = properties(wide.rename_axis("id").reset_index(), name, "significance")
        return Graph(nodes=(Nodes("Layer", frame, create=False),))
