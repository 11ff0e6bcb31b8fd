"""Whether the layers agree on which allocations are good, and which one is best."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supernet.analytics.communities.hiding import split
from supernet.analytics.communities.measures import Measure
from supernet.analytics.communities.rankings import compare_rankings, informative
from supernet.analytics.communities.rating import Rating, rate_checked
from supernet.analytics.communities.trials import Trial
from supernet.analytics.communities.writeback import BEST_FEW, allocations_graph
from supernet.model.allocations import Allocations, as_allocations
from supernet.model.errors import InputError, listing
from supernet.model.graph import TOP, Graph
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Natural, Seed
from supernet.model.result import Result, analysis
from supernet.model.streams import as_seed

_FEWEST_UNMINED = 10


@analysis
def consistency(
    allocations: Any,
    layers: Layers,
    *,
    measures: Sequence[Measure] | None = None,
    nulls: Count = 5,
    k: Count | None = None,
    members: Sequence[str] = (),
    max_cut_ties: Natural = 500_000,
    rng: Seed = 0,
) -> "Consistency":
    """Rank allocations on each layer, compare those rankings, and name the best allocation.

    Two layers' rankings are compared by Kendall's tau-b and by the overlap of their top k, beside the same
    against rewired layers. The best allocation has the highest modularity above its null, averaged over
    the layers. No allocation is ranked on ties that it was mined from: if some were mined without a set of
    hidden pairs, all are ranked on those pairs; one that was mined from all ties is scored but not ranked.
    A layer that was derived from the same groups or interests as an allocation is left out.

    Args:
        measures: The measures to rank by. All by default; modularity is always among them.
        nulls: How many rewired layers to average over.
        k: The size of the top whose overlap is given. A tenth of the allocations by default.
        members: Allocations whose members are written back. The best three by default.
        max_cut_ties: The most ties, in one allocation and layer, among which intra-conductance seeks a cut.
        rng: The seed.
    """
    given, found, notes = _independent(as_allocations(allocations), as_layers(layers))
    wanted: Sequence[str] | None = measures and [*measures, "modularity", *["shen_modularity" for _ in given.covers]]
    rating = rate_checked(given, found, wanted, members, max_cut_ties)
    options = rating.measures, nulls, max_cut_ties, as_seed(rng)
    names, layer_names = pd.Index(given.names), [layer.name for layer in found]
    unmined = ~names.isin(given.mined)
    whole = Trial.of(given, unmined, found, *options)
    trials = [whole] if unmined.any() else []
    if given.held_out:
        seed, _ = Counter(given.held_out.values()).most_common(1)[0]
        fair = unmined | np.array([given.held_out.get(name) == seed for name in names])
        hidden = [split(layer, seed)[1] for layer in found]
        if any(layer.n_edges > 1 for layer in hidden):
            trials.append(Trial.of(given, fair, hidden, *options))
    if not trials:
        raise InputError(
            f"Every allocation ({listing(names, 3)}) was mined from ties, and none are left to rank it on. "
            "Add allocations with sweep (--sweep) or attribute (--attribute), or load your own."
        )
    deciding, compared = trials[-1], trials[0] if unmined.sum() >= _FEWEST_UNMINED else trials[-1]
    counts = given.sizes().communities.to_numpy()
    best = deciding.ranking()
    best.insert(1, "communities", counts[names.get_indexer(best.allocation)])

    rows = np.flatnonzero(compared.fair)
    rows = rows[np.argsort(names[rows])]
    pairs, curves, by_measure = [], [], []
    for measure in (measure for measure in rating.measures if measure not in ("coverage", "shen_modularity")):
        real, null = compared.real[measure][rows], compared.null[measure][rows]
        pair, curve, own = compare_rankings(measure, layer_names, real, null, counts[rows], k)
        varies = pd.array([informative(column) for column in real.T], dtype="boolean")
        pairs.append(pair)
        curves.append(curve)
        by_measure.append(
            pd.DataFrame({"measure": measure, "layer": layer_names, "tau_own_null": own, "informative": varies})
        )
    p_value = np.minimum(1, len(trials) * np.fmin.reduce([trial.p_values() for trial in trials]))
    excess = deciding.excess[names.get_loc(best.allocation[0])]
    verdicts = pd.DataFrame({"layer": layer_names, "excess_of_best": excess, "p_value": p_value})
    null_scores = {f"null_{name}": whole.null[name].ravel() for name in rating.measures if name != "coverage"}

    notes += [note for note in rating.notes if not note.startswith("Mined")]
    if len(untested := verdicts.layer[verdicts.p_value.isna()]):
        notes.append(f"Too few ties for a test against the null, so there is no verdict on: {listing(untested)}.")
    if deciding is not whole:
        scope = "The best allocations and the taus" if compared is deciding else "The best allocations"
        notes.append(f"{scope} come from the fifth of the pairs that was hidden from the mined candidates.")
    if not deciding.fair.all():
        notes.append(f"Mined from all ties, so scored but not ranked: {listing(names[~deciding.fair], 3)}.")
    measured = pd.concat(by_measure, ignore_index=True)
    valued = measured.groupby("measure", sort=False).informative.count()
    if len(rows) > 1 and not valued.all():
        notes.append(
            f"No ranking by {listing(map(_words, valued.index[valued == 0]))}: fewer than two allocations have "
            "a value. The table of ratings says why."
        )
    if len(found) < 2:
        notes.append("There is only one layer, so there are no rankings to compare.")
    return Consistency(
        table=pd.concat(pairs, ignore_index=True),
        notes=tuple(notes),
        best=best,
        verdicts=verdicts.assign(no_better_than_null=verdicts.p_value.astype("Float64") > 0.05),
        by_measure=measured,
        overlaps=pd.concat(curves, ignore_index=True),
        ratings=rating.table.assign(**null_scores),
        rating=rating,
        on_hidden_pairs=deciding is not whole,
    )


def _independent(given: Allocations, layers: list[Layer]) -> tuple[Allocations, list[Layer], list[str]]:
    """Without the layers that share a source with an allocation or, if all do, without those allocations."""
    akin = {layer.name: found for layer in layers if (found := given.sharing_source(layer.origins))}
    if not akin:
        return given, layers, []
    names = dict.fromkeys(name for found in akin.values() for name in found)
    why = f"The ties of {listing(akin)} were derived from the same data as {listing(names, 3)}"
    others = [layer for layer in layers if layer.name not in akin]
    if any(layer.n_edges for layer in others):
        return given, others, [f"{why}, so those ties are left out."]
    if len(names) == len(given):
        raise InputError(f"{why}, so they are no evidence. Add another layer, or other allocations.")
    rest = given.select(name for name in given.names if name not in names)
    return rest, layers, [f"{why}. There are no other ties, so those allocations are left out."]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Consistency(Result):
    """One row for each measure and pair of layers.

    Attributes:
        best: The ranked allocations: mean modularity above the null, with its 95% interval.
        verdicts: Whether each layer fits any allocation better than its null does.
        by_measure: For each measure and layer, tau against its own null and whether the scores vary.
        overlaps: The top-k overlap of each pair of layers, over k.
        ratings: Each allocation's scores on each layer, and their means on its nulls.
    """

    title = "Which grouping is real"
    method = (
        "Each layer ranks the allocations; rankings are compared by Kendall's tau-b and top-k overlap, "
        "beside rewired layers. Intervals come from a jackknife over pairs."
    )

    best: pd.DataFrame
    verdicts: pd.DataFrame
    by_measure: pd.DataFrame
    overlaps: pd.DataFrame
    ratings: pd.DataFrame
    rating: Rating
    on_hidden_pairs: bool

    @property
    def informative_measures(self) -> list[str]:
        """The measures that tell allocations apart on at least half of the layers where they have values."""
        share = self.by_measure.groupby("measure", sort=False).informative.mean().dropna()
        return list(share.index[share >= 0.5])

    def tau_matrix(self, measure: str = "modularity") -> pd.DataFrame:
        """Above the diagonal, tau between two layers. Elsewhere, the column's against the row's null."""
        own = self.by_measure[self.by_measure.measure == measure]
        matrix = pd.DataFrame(np.diag(own.tau_own_null), index=own.layer.array, columns=own.layer.array)
        for row in self.table[self.table.measure == measure].itertuples():
            matrix.loc[row.layer_a, row.layer_b] = row.tau
            matrix.loc[row.layer_b, row.layer_a] = row.tau_a_null_b
        return matrix

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        tables = {"consistency": self.table, "best": self.best, "layers": self.verdicts}
        tables |= {"measures": self.by_measure, "overlaps": self.overlaps, "ratings": self.ratings}
        return {name: table.copy() for name, table in tables.items()}

    def preview(self) -> dict[str, pd.DataFrame]:
        best = self.best[["rank", "allocation", "communities", "excess", "low", "high", "as_good_as_best"]]
        shown = {
            "The best allocations: modularity above the null, with its 95% interval": best,
            "Each layer against its null": self.verdicts,
        }
        if len(self.table):
            columns = ["tau", "tau_equal_counts", "k", "overlap", "overlap_null", "overlap_expected", "tau_top"]
            pairs = self.table.loc[self.table.measure == "modularity", ["layer_a", "layer_b", *columns]]
            shown["Agreement of the layers' rankings by modularity"] = pairs.sort_values("tau", ascending=False)
        for measure in self.informative_measures:
            caption = f"Kendall's tau by {_words(measure)}: between layers above the diagonal, else against nulls"
            shown[caption] = self.tau_matrix(measure).reset_index(names="layer", allow_duplicates=True)
        return shown

    def findings(self) -> list[str]:
        first, rivals = self.best.iloc[0], int(self.best.as_good_as_best[1:].sum())
        where = " on hidden ties" if self.on_hidden_pairs else ""
        sentences = [
            f'The best of {len(self.best):,} allocations is "{first.allocation}", with {first.communities:,} '
            f"communities: its modularity{where} is {first.excess:.3f} above "
            f"the null's (95% interval {first.low:.3f} to {first.high:.3f})"
            + (f", and {rivals:,} more cannot be told from it." if rivals else ".")
        ]
        weak = self.verdicts[self.verdicts.no_better_than_null]
        if len(weak):
            named = listing(f'"{row.layer}" (p = {row.p_value:z.2f})' for row in weak.itertuples())
            subject = f"The layer {named} is no better than its null"
            subject = subject if len(weak) == 1 else f"The layers {named} are no better than their nulls"
            sentences.append(f"{subject} for these allocations.")
        pairs = self.table[self.table.measure == "modularity"].dropna(subset="tau")
        sound = pairs[~pairs.layer_a.isin(weak.layer) & ~pairs.layer_b.isin(weak.layer)]
        if len(pairs):
            which, pairs = ("other layers", sound) if 0 < len(sound) < len(pairs) else ("layers", pairs)
            null, within = (pairs[["tau_a_null_b", "tau_b_null_a"]].stack().mean(), pairs.tau_equal_counts.mean())
            sentences.append(
                f"By modularity, the {which}' rankings have a mean Kendall's tau of {pairs.tau.mean():z.2f}"
                + (f" (from {pairs.tau.min():z.2f} to {pairs.tau.max():z.2f})" if len(pairs) > 1 else "")
                + (f", against {null:z.2f} with rewired layers" if pd.notna(null) else "")
                + (f"; within equal cluster counts it is {within:z.2f}." if pd.notna(within) else ".")
            )
        valued = self.by_measure.dropna(subset="informative").measure.unique()
        flat = [_words(name) for name in valued if name not in self.informative_measures]
        if flat and len(self.best) > 1:
            sentences.append(f"Uninformative here, as nine scores in ten are all but equal: {listing(flat)}.")
        return sentences

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        ranked = self.best.set_index("allocation").drop(columns=["communities", "modularity"])
        ranked = ranked.astype({"rank": "Int64", "as_good_as_best": "boolean"})
        described = self.rating.summary.drop(columns="mined").join(ranked)
        scores = self.ratings.drop(columns="mined")
        scores["rank"] = scores.allocation.map(described["rank"])
        listed = self.rating.members or list(self.best.allocation[:BEST_FEW])
        each = self.rating.community_scores(listed)
        return allocations_graph(name, self.rating.allocations, described, listed, scores, each)


def _words(measure: str) -> str:
    return measure.replace("_", "-")
