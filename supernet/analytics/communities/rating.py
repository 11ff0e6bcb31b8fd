"""How well allocations fit the evidence of each layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from supernet.analytics.communities.cuts import EXACT_NODES
from supernet.analytics.communities.measures import MEASURES, Measure, score_allocations, score_communities
from supernet.analytics.communities.writeback import BEST_FEW, allocations_graph
from supernet.model.allocations import Allocations, as_allocations
from supernet.model.errors import InputError, listing
from supernet.model.graph import TOP, Graph
from supernet.model.ids import positions
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Natural
from supernet.model.result import Result, analysis


@analysis
def rate(
    allocations: Any,
    layers: Layers,
    *,
    measures: Sequence[Measure] | None = None,
    members: Sequence[str] = (),
    max_cut_ties: Natural = 500_000,
) -> "Rating":
    """Score allocations of entities to communities on each layer.

    Modularity is the sum over communities of inside(C)/m - out(C) in(C)/m², with each unassigned node a
    community of its own. Shen's form, for overlapping groups, weighs a node by 1/(its number of groups).
    The rest take the layer as undirected. Segregation is the mean of max(0, 1 - cut(C)/expected cut).
    Inter-conductance is 1 - max cut(C)/min(vol(C), vol(rest)). Intra-conductance is the lowest conductance
    of a cut inside any community: exact up to 16 nodes, and an upper bound above.

    >>> import networkx as nx
    >>> barbell = Layer.from_networkx(nx.barbell_graph(3, 0))
    >>> float(round(rate([{0, 1, 2}, {3, 4, 5}], barbell).table.modularity[0] * 14, 9))
    5.0

    Args:
        measures: The measures to give. All by default.
        members: Allocations whose communities are scored and written back. The best three by default.
        max_cut_ties: The most ties, in one allocation and layer, among which intra-conductance seeks a cut.
    """
    given, found = as_allocations(allocations), as_layers(layers)
    return rate_checked(given, found, measures, members, max_cut_ties)


def rate_checked(
    allocations: Allocations,
    layers: list[Layer],
    measures: Sequence[str] | None,
    members: Sequence[str],
    max_cut_ties: int,
) -> "Rating":
    """`rate`, for options that have been checked."""
    if not len(allocations) or not layers:
        raise InputError(f"There is no {'allocation to rate' if layers else 'layer to rate on'}. Load one first.")
    chosen = _chosen_measures(allocations, measures)
    allocations.select(members)
    missed = _missed_entities(allocations, layers)
    frames = []
    for layer in layers:
        scores = score_allocations(allocations, layer, chosen, max_cut_ties)
        columns = {column: scores[column] for column in [*chosen, "communities"]}
        frames.append(pd.DataFrame({"allocation": allocations.names, "layer": layer.name, **columns}))
    table = pd.concat(frames).assign(missed=np.tile(missed, len(layers))).sort_index(kind="stable")
    table = table.assign(mined=table.allocation.isin(allocations.mined)).reset_index(drop=True)
    table["note"] = _reasons(table, allocations)
    return Rating(
        table=table,
        notes=_notes(table, allocations, layers, missed),
        allocations=allocations,
        layers=tuple(layers),
        measures=chosen,
        members=tuple(dict.fromkeys(members)),
        max_cut_ties=max_cut_ties,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rating(Result):
    """One row for each allocation and layer. `community_scores` gives one for each community."""

    title = "Allocations rated on the evidence"
    method = "Modularity, segregation and conductance of each allocation on each layer, with weights."

    allocations: Allocations
    layers: tuple[Layer, ...]
    measures: tuple[str, ...]
    members: tuple[str, ...]
    max_cut_ties: int

    @property
    def main_measure(self) -> str:
        """The measure that orders the allocations: modularity, if it was asked for."""
        order = "shen_modularity", "modularity", "segregation", "inter_conductance", "intra_conductance"
        return next((measure for measure in order if measure in self.measures), "coverage")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each allocation's means over the layers, best first. Mined ones stand last, in their own order."""
        grouped = self.table.groupby("allocation", sort=False)
        means = grouped[list(self.measures)].mean()
        means = means.assign(communities=grouped.communities.max(), mined=grouped.mined.first())
        fair = means[~means.mined].sort_index().sort_values(self.main_measure, ascending=False, kind="stable")
        return pd.concat([fair, means[means.mined]])

    def community_scores(self, allocations: Sequence[str] | str | None = None) -> pd.DataFrame:
        """Each community of these allocations (by default `members`, or the best three) on each layer."""
        names = [allocations] if isinstance(allocations, str) else allocations or self._listed
        cut_ties = self.max_cut_ties if "intra_conductance" in self.measures else None
        frames = []
        for name in names:
            labels = self.allocations.communities[self.allocations.position(name)].astype("str")
            for layer in (layer for layer in self.layers if layer.n_nodes):
                scores = score_communities(self.allocations.membership(name, layer.ids), layer, cut_ties)
                frame = pd.DataFrame({"allocation": name, "community": labels, "layer": layer.name, **scores})
                frames.append(frame[frame.nodes > 0])
        return pd.concat(frames, ignore_index=True)

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return {"ratings": self.to_pandas(), "community_scores": self._listed_scores.copy()}

    def preview(self) -> dict[str, pd.DataFrame]:
        rank = pd.Series(np.arange(len(self.summary)), index=self.summary.index)
        rows = self.table.iloc[np.argsort(self.table.allocation.map(rank).to_numpy(), kind="stable")]
        shown = ["allocation", "layer", "communities", *self.measures, *(["mined"] * rows.mined.any().item())]
        return {"Scores on each layer, best allocation first": rows[shown].reset_index(drop=True)}

    def findings(self) -> list[str]:
        measure, summary = self.main_measure, self.summary.dropna(subset=self.main_measure)
        fair = summary[~summary.mined]
        sentences = []
        if len(fair):
            lead = f"Of {len(fair):,} allocations, the best is" if len(fair) > 1 else "The allocation is"
            sentences.append(f'{lead} "{fair.index[0]}", with {self._score(fair.index[0], measure)}.')
        for name in summary.index[summary.mined][:1]:
            sentences.append(
                f'"{name}" has {self._score(name, measure)}, but it was mined from ties, which flatters it.'
            )
        return sentences

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        scores = self.table.drop(columns="mined")
        properties = self.summary.drop(columns="mined")
        return allocations_graph(name, self.allocations, properties, self._listed, scores, self._listed_scores)

    @property
    def _listed(self) -> Sequence[str]:
        return self.members or list(self.summary.index[:BEST_FEW])

    @cached_property
    def _listed_scores(self) -> pd.DataFrame:
        return self.community_scores()

    def _score(self, name: str, measure: str) -> str:
        rows = self.table[self.table.allocation == name].dropna(subset=measure)
        values = rows[measure]
        if measure == "shen_modularity":
            measure = "Shen's modularity" if name in self.allocations.covers else "modularity"
        text = f"{measure.replace('_', '-')} {values.mean():.3f}"
        if len(rows) == 1:
            return f"{text} on {rows.layer.iloc[0]}"
        return f"{text} over {len(rows)} layers (from {values.min():.3f} to {values.max():.3f})"


def _chosen_measures(allocations: Allocations, measures: Sequence[str] | None) -> tuple[str, ...]:
    if measures is None:
        return tuple(name for name in MEASURES if name != "shen_modularity" or allocations.covers)
    if not measures:
        raise InputError(f"measures is empty. Leave it out, or choose among {', '.join(MEASURES)}.")
    if "modularity" in measures and "shen_modularity" not in measures:
        if len(allocations.covers) == len(allocations):
            raise InputError(f"{_overlap(allocations, allocations.names[0])} Ask for shen_modularity.")
        measures = [*measures, *(["shen_modularity"] if allocations.covers else [])]
    return tuple(name for name in MEASURES if name in measures)


def _overlap(allocations: Allocations, name: str) -> str:
    counts = np.diff(allocations.covers[name].indptr)
    first = np.argmax(counts > 1)
    return (
        f'"{name}" is no partition, as "{allocations.ids[first]}" is in {counts[first]} of its communities, '
        "so it has no modularity."
    )


def _missed_entities(allocations: Allocations, layers: list[Layer]) -> np.ndarray:
    """How many of each allocation's entities are in no layer. It is an error if that is all of them."""
    known = np.zeros(len(allocations.ids), dtype=bool)
    for layer in layers:
        known |= positions(allocations.ids, layer.ids) >= 0
    missed = (allocations.labels[~known] >= 0).sum(axis=0)
    matched = allocations.labels.max(axis=0, where=known[:, None], initial=-1) >= 0
    for name, cover in allocations.covers.items():
        position, assigned = allocations.position(name), np.diff(cover.indptr) > 0
        missed[position], matched[position] = (assigned & ~known).sum(), (assigned & known).any()
    if not matched.all():
        name = allocations.names[np.argmin(matched)]
        named = allocations.ids[np.diff(allocations.membership(name).indptr) > 0]
        raise InputError(
            f'No entity of the allocation "{name}" has a tie in the layers. '
            f"It names {listing(named, 3) or 'none'}, and the layers have "
            f"{listing(max((layer.ids for layer in layers), key=len), 3) or 'none'}. "
            "Use the same ids in both; a DataFrame has them as its index."
        )
    return missed


def _reasons(table: pd.DataFrame, allocations: Allocations) -> pd.Series:
    """Why a row has a missing value."""
    reasons = pd.Series(None, index=table.index, dtype="str")
    if "modularity" in table:
        reasons[table.allocation.isin(allocations.covers)] = "overlapping: see shen_modularity"
    if "intra_conductance" in table:
        reasons[table.intra_conductance.isna()] = "too many ties to cut: raise max_cut_ties (--max-cut-ties)"
    reasons[table.communities == 0] = "no member has a tie in this layer"
    return reasons


def _notes(table: pd.DataFrame, allocations: Allocations, layers: list[Layer], missed: np.ndarray) -> tuple[str, ...]:
    notes = [
        f'The layer "{layer.name}" flatters what was made from the same data: {listing(akin, 3)}.'
        for layer in layers
        if (akin := allocations.sharing_source(layer.origins))
    ]
    if missed.any():
        counts = (f'{missed[at]:,} of "{allocations.names[at]}"' for at in np.flatnonzero(missed))
        notes.append(f"Entities that have no tie in any layer are not scored: {listing(counts, 3)}.")
    if "modularity" in table:
        notes += [f"{_overlap(allocations, name)} See shen_modularity." for name in list(allocations.covers)[:3]]
    if allocations.mined:
        notes.append(
            f"Mined from ties, and so scored but not ranked: {listing(sorted(allocations.mined), 3)}. "
            "`consistency` compares allocations on ties that they never saw."
        )
    if "intra_conductance" in table:
        if (table.intra_conductance > 0).any():
            notes.append(f"Intra-conductance is an upper bound where a community has over {EXACT_NODES} nodes.")
        if uncut := (table.intra_conductance.isna() & (table.communities > 0)).sum():
            notes.append(f"Intra-conductance is missing in {uncut:,} rows. Raise max_cut_ties (--max-cut-ties).")
    return tuple(notes)
