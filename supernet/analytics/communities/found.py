"""The result of guided mining."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.communities.meaning import SHOWN
from supernet.analytics.communities.rating import rate_checked
from supernet.analytics.communities.writeback import rated_on
from supernet.analytics.networks.wording import properties
from supernet.model.allocations import Allocations, community_ids, members_graph
from supernet.model.errors import listing
from supernet.model.graph import MAX_MEMBERS, TOP, Graph, Nodes, Ties
from supernet.model.layer import Layer
from supernet.model.result import Result

BASELINES = ("plain Leiden", "profiles only")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Communities(Result):
    """One row for each entity. Communities are numbered from 1, the largest first.

    Attributes:
        layer_table: Each layer's weight, and its signal: modularity on its own pairs left out while tuning.
        hidden: Each method's modularity on each layer's hidden pairs. A missing layer marks the mean.
        trials: The settings that were tried.
        stability: Each community's best Jaccard match in a single Leiden run on `fused`, averaged over seeds.
        mixing: The share of the weighted layers' ties between each two communities.
        fused: The layer that was mined.
        resolution: That of the modularity which the communities maximise. `trials` has the tuned one.
    """

    title = "Communities"
    method = (
        "The consensus of Leiden runs on the layers and similar profiles, with weights and resolution "
        "chosen on hidden pairs."
    )

    layer_table: pd.DataFrame
    hidden: pd.DataFrame
    trials: pd.DataFrame
    stability: np.ndarray
    interests: pd.DataFrame
    interest_label: str
    mixing: sp.csr_array
    layers: tuple[Layer, ...]
    fused: Layer
    similarity: float
    resolution: float

    @cached_property
    def allocations(self) -> Allocations:
        """These communities as one mined allocation, named "communities"."""
        codes = {"communities": self.table.community.to_numpy() - 1}
        return replace(Allocations.from_codes(pd.Index(self.table.entity), codes), mined=frozenset(codes))

    def summary(self, top: int = TOP) -> pd.DataFrame:
        """The largest communities: size, stability, distinctive interests and central members."""
        rows = self.table[self.table.community <= top]
        central = rows.sort_values("centrality", ascending=False, kind="stable").groupby("community").head(SHOWN)
        sizes = rows.community.value_counts().sort_index()
        frame = pd.DataFrame({"size": sizes, "stability": self.stability[: len(sizes)]})
        for column, source, values in (
            ("central_members", central, "entity"),
            ("central_names", central, "name"),
            ("interests", self.interests[self.interests.community <= top], "name"),
        ):
            lists = {label: part.tolist() for label, part in source.groupby("community")[values]}
            frame[column] = [lists.get(label, []) for label in frame.index]
        return frame.reset_index()

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return {
            "communities": self.to_pandas(),
            "summary": self.summary(top),
            "layers": self._by_layer(),
            "hidden_scores": self.hidden.copy(),
            "interests": self.interests.copy(),
            "settings": self.trials.copy(),
        }

    def preview(self) -> dict[str, pd.DataFrame]:
        summary = self.summary()
        shown = summary[["community", "size", "stability"]].assign(
            interests=summary.interests.map(", ".join), central_members=summary.central_names.map(", ".join)
        )
        return {
            "The largest communities": shown.drop(columns="interests") if self.interests.empty else shown,
            "Each layer's weight, and each method's modularity on its hidden pairs": self._by_layer().drop(
                columns=["signal", "signal_error"]
            ),
        }

    def findings(self) -> list[str]:
        sizes = self.table.community.value_counts().sort_index()
        main = int(np.searchsorted(sizes.cumsum(), 0.95 * len(self.table))) + 1
        count = f"{len(sizes):,} communities" if len(sizes) > 1 else "one community"
        first = f"{len(self.table):,} entities fall into {count}"
        if 2 * main < len(sizes):
            first += f", {main:,} of which hold 95% of them"
        means = self.hidden[self.hidden.layer.isna()].set_index("method").dropna(subset="standard_error")
        if len(means):
            others = " and ".join(f"{means.modularity[name]:.3f} for {name}" for name in means.index[1:])
            first += (
                f". On hidden ties the method has modularity {means.modularity['guided']:.3f} "
                f"(standard error {means.standard_error['guided']:.3f}), against {others}"
            )
        sentences = [first + ".", *self._weak_layers()]
        if self.similarity:
            sentences.append(f"The similarity of profiles has {self.similarity:.0%} of the weight.")
        interests = self.interests.name[self.interests.community == 1][:3]
        sentences.append(
            f"The largest community has {sizes[1]:,} members"
            + (f", stands out for {listing(interests)}" if len(interests) else "")
            + f" and has a stability of {self.stability[0]:.2f}: its mean match in single Leiden runs at other seeds, "
            "where 1 is identical."
        )
        return sentences[:4]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        sizes = self.table.community.value_counts().sort_index()
        count = max(1, min(top, int(np.searchsorted(sizes.cumsum(), MAX_MEMBERS, side="right"))))
        rows = self.table[self.table.community <= count]
        members = rows.nlargest(MAX_MEMBERS, "centrality").sort_index()
        graph = members_graph(members.assign(allocation=name))
        summary = self.summary(count).drop(columns="central_names")
        summary["id"] = community_ids(name, summary.pop("community"))
        summary["interests"] = [found or None for found in summary.interests]
        described = graph.nodes[1].frame.drop(columns="size").merge(summary, on="id")

        layers = [layer for layer in self.layers if layer.n_nodes]
        rating = rate_checked(self.allocations, layers, ["coverage", "modularity"], (), 0)
        guided = self.hidden[self.hidden.method == "guided"]
        scores = rating.table[["layer", "coverage", "modularity"]].merge(self.layer_table[["layer", "weight"]])
        scores["hidden_modularity"] = scores.layer.map(guided.dropna(subset="layer").set_index("layer").modularity)
        allocation = graph.nodes[0].frame.assign(
            mined=True,
            communities=len(sizes),
            modularity=scores.modularity.mean(),
            hidden_modularity=scores.hidden_modularity.mean(),
            resolution=self.resolution,
            similarity=self.similarity,
        )
        each = rating.community_scores()
        each = each[each.community.astype(int) <= count]
        tags = self.interests[self.interests.community <= count]
        tagged = pd.DataFrame(
            {"source": community_ids(name, tags.community), "target": tags.interest, "score": tags.score}
        )
        chosen = pd.DataFrame({"id": self.table.entity, "community": self.table.community})
        notes = []
        if left_out := len(self.table) - len(members):
            notes.append(
                f"The {count:,} largest of {len(sizes):,} communities are written as nodes. "
                f"{left_out:,} entities have their community only as a property."
            )
        return Graph(
            nodes=(
                Nodes("Allocation", allocation),
                Nodes("Community", described),
                Nodes("Entity", properties(chosen, name, "communities"), create=False),
            ),
            ties=(
                *graph.ties,
                rated_on("Allocation", name, scores),
                rated_on("Community", community_ids(name, each.community), each),
                Ties("TAGGED", "Community", self.interest_label, tagged.assign(share=tags.share)),
            ),
            notes=tuple(notes),
        )

    def _by_layer(self) -> pd.DataFrame:
        table = self.layer_table.copy()
        for method, rows in self.hidden.dropna(subset="layer").groupby("method", sort=False):
            table[method.lower().replace(" ", "_")] = table.layer.map(rows.set_index("layer").modularity)
        return table

    def _weak_layers(self) -> list[str]:
        """One sentence on the layers that got no weight or are no better than chance."""
        table = self.layer_table.sort_values("weight", kind="stable")
        clauses = []
        for row in table[table.no_better_than_chance | (table.weight == 0)].itertuples():
            verdicts = ["is no better than chance"] * row.no_better_than_chance
            verdicts += ["got no weight"] * (row.weight == 0)
            figure = f" (modularity {row.signal:.3f} on its hidden pairs, standard error {row.signal_error:.3f})"
            clauses.append(f'"{row.layer}" {" and ".join(verdicts)}{figure if pd.notna(row.signal) else ""}')
        more = f"; the table has {len(clauses) - 3} more" if len(clauses) > 3 else ""
        return [f"The layer {'; '.join(clauses[:3])}{more}."] if clauses else []
