"""Graph correlation between layers, with the QAP test."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.networks import drift, verdicts
from supernet.analytics.networks.matrices import NodeSet, check_nodes
from supernet.analytics.networks.permutations import LEVEL, Alternative, enumerates, holm
from supernet.analytics.networks.qap import Qap
from supernet.model.graph import TOP, Graph, Ties
from supernet.model.ids import intersection
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Seed
from supernet.model.result import Result, analysis

_PAIR = ["layer_a", "layer_b"]


@analysis
def correlate(
    layers: Layers,
    *,
    n_resamples: Count = 999,
    binary: bool = False,
    diagonal: bool = False,
    nodes: NodeSet = "common",
    alternative: Alternative = "greater",
    rng: Seed = 0,
) -> "Correlations":
    """Correlate each pair of layers, and test each correlation by permuting the nodes (QAP).

    r is Pearson's, between the two weighted adjacency matrices, over ordered pairs of nodes.
    p = (1 + permutations with r* >= r) / (1 + n_resamples), or the exact share where n! <= n_resamples.
    Layers that are time windows are also followed from window to window, on one set of nodes.

    Args:
        n_resamples: How many random permutations to draw.
        binary: Count every tie as 1. The binary correlation is given in either case.
        diagonal: Count each node paired with itself, as a pair without a tie.
        nodes: Compare a pair on its "common" nodes, on the "union" of its nodes, or on the listed ids.
        alternative: Which correlations count as extreme; "two-sided" compares absolute values.
        rng: The seed of the permutations.
    """
    given = as_layers(layers)
    check_nodes(nodes, [layer.ids for layer in given])
    qap = Qap(nodes=nodes, binary=binary, diagonal=diagonal, alternative=alternative, n_resamples=n_resamples, rng=rng)
    pairs = list(itertools.combinations(given, 2))
    table, nulls = qap.compare([(one, other, (one.ids, other.ids)) for one, other in pairs])
    names = [(one.name, other.name) for one, other in pairs]
    table = pd.concat([pd.DataFrame(names, columns=_PAIR, dtype="str"), table], axis=1)
    table.insert(5, "p_holm", holm(table["p_value"]))
    table.insert(8, "agreement", verdicts.agreement(table, n_resamples))
    table.insert(table.columns.get_loc("shared_ties"), "node_overlap", [_node_overlap(*pair) for pair in pairs])
    windows = drift.follow(given, qap)
    return Correlations(
        table=table,
        null_distributions={pair: null for pair, null in zip(names, nulls, strict=True) if len(null)},
        drift=windows,
        notes=(*_notes(table, n_resamples), *drift.notes(windows)),
    )


def _node_overlap(one: Layer, other: Layer) -> float:
    common = len(intersection([one.ids, other.ids]))
    return common / (one.n_nodes + other.n_nodes - common) if one.n_nodes + other.n_nodes else np.nan


def _notes(table: pd.DataFrame, n_resamples: int) -> list[str]:
    missing, tested = table[table["correlation"].isna()], table[table["p_value"].notna()]
    notes = [f"{row.layer_a} and {row.layer_b}: {row.note}" for row in missing.head(5).itertuples()]
    if len(missing) > 5:
        notes.append(f"{len(missing) - 5:,} more pairs have no correlation; the column note says why.")
    if exact := sum(enumerates(n, n_resamples) for n in tested["nodes"]):
        notes.append(f"Every permutation was taken for {exact} of the pairs, so their p-values are exact.")
    if len(tested) / (n_resamples + 1) > LEVEL:
        notes.append(
            f"With {n_resamples:,} permutations and {len(tested):,} tests, p_holm cannot reach {LEVEL}: "
            f"raise n_resamples (--n-resamples) to {round(len(tested) / LEVEL):,}. Until then a pair "
            f"agrees only if no permutation, of at least {verdicts.ENOUGH}, matched it."
        )
    return notes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Correlations(Result):
    """A row for each pair of layers.

    Attributes:
        null_distributions: The correlations under permutation, by (layer_a, layer_b).
        drift: Correlations by time window; empty unless some layers are windows.
    """

    title = "Do the layers agree?"
    method = "Pearson's r between adjacency matrices, tested by permuting the nodes (QAP)."

    null_distributions: Mapping[tuple[str, str], np.ndarray]
    drift: pd.DataFrame

    def ranked(self) -> pd.DataFrame:
        """The table with the pairs that agree most, both weighted and binary, first."""
        return self.table.loc[verdicts.strength(self.table).sort_values(ascending=False, kind="stable").index]

    def matrix(self, column: str = "correlation") -> pd.DataFrame:
        """One column as a symmetric layer-by-layer table, in which layers that agree stand together."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        names = pd.unique(self.table[_PAIR].to_numpy().ravel())
        square = np.full((len(names), len(names)), np.nan)
        above = np.triu_indices(len(names), 1)
        square[above] = square.T[above] = self.table[column]
        frame = pd.DataFrame(square, index=names, columns=names)
        if len(names) < 3:
            return frame
        distances = 1 - verdicts.strength(self.table).fillna(0).to_numpy()
        order = leaves_list(linkage(distances, "average", optimal_ordering=True))
        return frame.iloc[order, order]

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return super().tables(top) | ({"drift": self.drift.copy()} if len(self.drift) else {})

    def preview(self) -> dict[str, pd.DataFrame]:
        ranked = self.ranked()
        tested = ["nodes", "correlation", "binary_correlation", "p_value"]
        turned = ["transposed_correlation"] if ranked["transposed_p_value"].notna().any() else []
        shown = {"Correlation of each pair": ranked[[*_PAIR, *tested, "p_holm", *turned, "agreement"]]}
        if len(self.drift):
            shown["Drift, each series on one set of nodes"] = self.drift[["window", "against", "partial", *tested]]
        overlap = ["node_overlap", "shared_ties", "tie_overlap"]
        return shown | {"Overlap of each pair": ranked[[*_PAIR, *overlap]]}

    def findings(self) -> list[str]:
        first, *rest = verdicts.findings(self.ranked(), self.parameters["alternative"])
        return [first, *drift.findings(self.drift)[:2], *rest][:4]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        frame = self.table.dropna(subset="correlation").drop(columns=["note", "null_mean", "null_sd"])
        frame = frame.rename(columns={"layer_a": "source", "layer_b": "target"})
        return Graph(ties=(Ties("CORRELATES_WITH", "Layer", "Layer", frame),))
