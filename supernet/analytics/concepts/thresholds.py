"""How many clusters each threshold leaves, and how much of the data they cover."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.concepts.context import Context
from supernet.analytics.concepts.pairing import Contexts, Pairing
from supernet.analytics.concepts.subsets import attribute_values, restrict
from supernet.model.errors import InputError
from supernet.model.incidence import Incidence
from supernet.model.options import Count, Share
from supernet.model.result import Result, analysis

MAX_SUBSETS = 50
COVERAGE = ["entity_coverage", "interest_coverage", "group_coverage"]
_COLUMNS = ["subset", "entities", "kind", "min_density", "min_similarity", "clusters", *COVERAGE]


@analysis
def thresholds(
    interests: Incidence | None = None,
    groups: Incidence | None = None,
    attributes: pd.DataFrame | None = None,
    *,
    densities: Sequence[Share] = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    similarities: Sequence[Share] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    min_rows: Count = 2,
    min_columns: Count = 2,
    min_density: Share = 0.25,
    min_users: Count = 3,
    pairing: Pairing = "generator",
    where: Mapping[str, str] | None = None,
    by: str | None = None,
) -> "Thresholds":
    """Count biclusters by density and triclusters by similarity, with what they cover.

    Coverage is the share of the entities, interests or groups with a filled cell that are in some cluster.

    Args:
        densities: The least densities at which to count biclusters.
        similarities: The least similarities at which to count triclusters.
        min_rows: The fewest entities in a bicluster.
        min_columns: The fewest interests or groups in a bicluster.
        min_density: The least density of a tricluster's two biclusters.
        min_users: The fewest entities in a tricluster.
        pairing: Pair two biclusters of one generator, or any two, whoever generated them.
        where: Use only the entities with these attribute values, such as city=Oslo.
        by: Count within each value of this attribute, to compare them.
    """
    given = {"interest": interests, "group": groups}
    parts = {kind: restrict(part, attributes, where) for kind, part in given.items() if part is not None}
    if not parts:
        raise InputError("Thresholds need interests or groups (supernet load interests, supernet load groups).")
    if not densities or not similarities:
        raise InputError("densities (--densities) and similarities (--similarities) each need a value.")
    rows = []
    for subset, found in _subsets(parts, attributes, by):
        if len(found) == 2:
            both = Contexts.of(*found.values())
            contexts = {"interest": both.interests, "group": both.groups}
        else:
            contexts = {kind: Context.of(part.matrix) for kind, part in found.items()}
        counts = [
            row
            for kind, context in contexts.items()
            for row in _biclusters(context, kind, sorted(set(densities)), min_rows, min_columns)
        ]
        if len(found) == 2:
            counts += _triclusters(both, min_density, sorted(set(similarities)), min_users, pairing)
        rows += [row | {"subset": subset} for row in counts]
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(["min_similarity", *COVERAGE], float))
    notes = () if len(parts) == 2 else ("Triclusters need both interests and groups, and were not counted.",)
    return Thresholds(table=table, notes=notes)


def _subsets(
    parts: dict[str, Incidence], attributes: pd.DataFrame | None, by: str | None
) -> Iterator[tuple[str, dict[str, Incidence]]]:
    if by is None:
        yield "all", parts
        return
    values = attribute_values(attributes, by)
    if not 1 <= values.nunique() <= MAX_SUBSETS:
        raise InputError(f'"{by}" has {values.nunique():,} values, and by (--by) takes 1 to {MAX_SUBSETS}.')
    for value, members in values.groupby(values):
        yield str(value), {kind: part.subset(members.index) for kind, part in parts.items()}


def _biclusters(context: Context, kind: str, densities: list[float], min_rows: int, min_columns: int) -> Iterator[dict]:
    rows, columns, density = context.generators()
    large = context.large(rows, columns, min_rows, min_columns)
    entities = np.count_nonzero(context.row_sizes)
    for least in densities:
        kept = large & (density >= least)
        yield {
            "entities": entities,
            "kind": f"{kind} biclusters",
            "min_density": least,
            "clusters": np.count_nonzero(kept),
            "entity_coverage": _coverage(context.by_column, columns[kept], entities),
            f"{kind}_coverage": _coverage(context.by_row, rows[kept], np.count_nonzero(context.column_sizes)),
        }


def _triclusters(
    both: Contexts, min_density: float, similarities: list[float], min_users: int, pairing: Pairing
) -> Iterator[dict]:
    candidates = both.candidates(min_density, similarities[0], min_users, pairing)
    frame = candidates.frame.sort_values("similarity", ascending=False)
    frame = frame[~pd.Index(both.identities(frame)).duplicated()]
    entities = np.count_nonzero(both.interests.row_sizes + both.groups.row_sizes)
    for least in similarities:
        kept = frame[frame.similarity >= least]
        sides = ("interest", both.interests, kept.interest_user), ("group", both.groups, kept.group_user)
        yield {
            "entities": entities,
            "kind": "triclusters",
            "min_density": min_density,
            "min_similarity": least,
            "clusters": len(kept),
            "entity_coverage": _coverage(candidates.user_sets, kept.users, entities),
        } | {
            f"{kind}_coverage": _coverage(context.by_row, users, np.count_nonzero(context.column_sizes))
            for kind, context, users in sides
        }


def _coverage(sets: sp.csr_array, which: np.ndarray, total: np.integer) -> float:
    """The members of these rows of `sets`, as a share of `total`."""
    used = np.bincount(which, minlength=sets.shape[0]) > 0
    return np.count_nonzero(used @ sets) / total if total else np.nan


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Thresholds(Result):
    """A row for each subset, kind of cluster and threshold."""

    title: ClassVar[str] = "Cluster thresholds"
    method: ClassVar[str] = "Biclusters are counted at each least density, and triclusters at each least similarity."

    def sweeps(self) -> Iterator[tuple[str, str, pd.DataFrame]]:
        """Each kind of cluster, the threshold that varies for it, and its rows."""
        for kind, rows in self.table.groupby("kind", sort=False):
            yield str(kind), "min_similarity" if kind == "triclusters" else "min_density", rows

    def preview(self) -> dict[str, pd.DataFrame]:
        first = [] if self.parameters["by"] is None else ["subset", "entities"]
        return {
            kind.capitalize(): rows[[*first, varied, "clusters", *COVERAGE]].dropna(axis=1, how="all")
            for kind, varied, rows in self.sweeps()
        }

    def findings(self) -> list[str]:
        found = []
        for kind, varied, rows in self.sweeps():
            measure, usual = ("similarity", 0.2) if kind == "triclusters" else ("density", 0.5)
            least = rows[varied][(rows[varied] - usual).abs().idxmin()]
            rows = rows[(rows[varied] == least) & (rows.entities > 0)].sort_values("entity_coverage", kind="stable")
            start = f"At a {measure} of {least:g} or more,"
            if not rows.clusters.any():
                found.append(f"{start} there are no {kind}.")
                continue
            low, high = rows.iloc[0], rows.iloc[-1]
            if len(rows) == 1:
                found.append(f"{start} {high.clusters:,} {kind} cover {high.entity_coverage:.0%} of the entities.")
            elif f"{low.entity_coverage:.0%}" == f"{high.entity_coverage:.0%}":
                found.append(f"{start} {kind} cover {high.entity_coverage:.0%} of every subset's entities.")
            else:
                found.append(
                    f"{start} {kind} cover from {low.entity_coverage:.0%} of the {low.entities:,} entities "
                    f'whose {self.parameters["by"]} is "{low.subset}" to {high.entity_coverage:.0%} of the '
                    f'{high.entities:,} with "{high.subset}".'
                )
        return found
