"""The interests that describe each group."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.concepts.pairing import Contexts, overlaps
from supernet.analytics.concepts.subsets import restrict
from supernet.model.errors import listing
from supernet.model.graph import TOP, Graph, Ties
from supernet.model.incidence import Incidence
from supernet.model.options import Count, Share
from supernet.model.result import Result, analysis

_PREVIEW = 200


@analysis
def tag_groups(
    interests: Incidence,
    groups: Incidence,
    attributes: pd.DataFrame | None = None,
    *,
    k: Count = 5,
    min_holders: Count = 2,
    min_density: Share = 0.25,
    min_similarity: Share = 0.2,
    min_users: Count = 3,
    where: Mapping[str, str] | None = None,
) -> "GroupTags":
    """Tag each group with the interests that set its members apart.

    score = p ln(p / q), where p is the share of the group's members that have the interest and q the share
    of all entities, both among those with any interest; so an interest that everyone has scores 0.
    A group that generates triclusters gets the best of their interests (method "tricluster"), and any
    other the best of its members' interests (method "members").

    Args:
        k: The most tags for a group.
        min_holders: The fewest members of the group that have a tag.
        min_density: The least density of a tricluster's two biclusters.
        min_similarity: The least Jaccard index of a tricluster's interest and group.
        min_users: The fewest entities in a tricluster.
        where: Use only the entities with these attribute values, such as city=Oslo.
    """
    both = Contexts.of(restrict(interests, attributes, where), restrict(groups, attributes, where))
    found = both.candidates(min_density, min_similarity, min_users, "generator").frame
    cells = np.ones(len(found), bool), (found.group, found.interest_user)
    generated = sp.csr_array(cells, shape=both.groups.by_column.shape) @ both.interests.by_row
    generated.sort_indices()
    first_alike = both.groups.first_column[both.groups.column_kind]

    interested = (both.interests.row_sizes > 0).astype(np.int64)
    members, overall = (both.groups.by_column @ interested, both.interests.column_sizes / max(interested.sum(), 1))
    parts = []
    for group, interest, holders in overlaps(both.groups.by_column, both.interests.by_column, min_holders):
        share = holders / members[group]
        score = share * np.log(share / overall[interest])
        part = pd.DataFrame({"group": group, "interest": interest, "score": score, "holders": holders})[score > 0]
        part["method"] = generated[first_alike[part.group], part.interest.to_numpy()] if len(part) else False
        part = part[part.method == part.groupby("group").method.transform("max")]
        ranked = part.sort_values(["group", "score", "interest"], ascending=[True, False, True])
        parts.append(ranked.groupby("group").head(k))
    tags = pd.concat(parts, ignore_index=True)
    table = tags.assign(
        group=groups.columns[tags.group],
        interest=interests.columns[tags.interest],
        method=pd.Index(["members", "tricluster"])[tags.method.astype(int)],
        members=members[tags.group],
        overall_share=overall[tags.interest],
        group_name=groups.column_names[tags.group],
        interest_name=interests.column_names[tags.interest],
    )
    n_groups = int(np.count_nonzero(both.groups.column_sizes))
    notes = []
    if untagged := n_groups - tags.group.nunique():
        notes.append(
            f"{untagged:,} of {n_groups:,} groups have no tag: no interest that {min_holders} or more of "
            "their members have (min_holders) is commoner among them than overall."
        )
    first = ["group", "interest", "score", "method"]
    return GroupTags(table=table[[*first, *table.columns.drop(first)]], notes=tuple(notes), n_groups=n_groups)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupTags(Result):
    """A row for each group and tag, a group's best tag first."""

    title: ClassVar[str] = "Group tags"
    method: ClassVar[str] = (
        "A group's tags are the interests of its triclusters, or else of its members, "
        "scored by p ln(p / q) for a share p inside the group and q overall."
    )

    n_groups: int

    def largest(self, count: int) -> pd.DataFrame:
        """The tags of the groups with the most members, the largest first."""
        ordered = self.table.sort_values("members", ascending=False, kind="stable")
        return ordered[ordered.group.isin(ordered.group.unique()[:count])]

    def preview(self) -> dict[str, pd.DataFrame]:
        rows = [
            (
                tags.group_name.iloc[0],
                tags.members.iloc[0],
                listing(tags.interest_name, 8),
                tags.score.iloc[0],
                tags.method.iloc[0],
            )
            for _, tags in self.largest(_PREVIEW).groupby("group", sort=False)
        ]
        columns = ["group", "members", "tags", "best score", "method"]
        return {"The largest groups and their tags": pd.DataFrame(rows, columns=columns)}

    def findings(self) -> list[str]:
        if self.table.empty:
            return ["No group has an interest that sets its members apart."]
        best = self.table.iloc[(self.table.score * self.table.members).argmax()]
        methods = self.table.drop_duplicates("group").method
        return [
            f"{len(methods):,} of {self.n_groups:,} groups got tags, {(methods == 'tricluster').sum():,} "
            "of them from triclusters and the rest from their members.",
            f'The best-supported tag is "{best.interest_name}" for {best.group_name}: '
            f"{best.holders / best.members:.0%} of its {best.members:,} members with interests have it, "
            f"against {best.overall_share:.0%} overall.",
        ]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        frame = self.table[["group", "interest", "score", "method"]]
        ties = frame.rename(columns={"group": "source", "interest": "target"})
        return Graph(ties=(Ties("TAGGED", "Group", "Interest", ties),))
